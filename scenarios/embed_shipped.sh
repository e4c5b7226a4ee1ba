#!/usr/bin/env bash
# Usage: embed_shipped.sh FILE...
# Prints the definition of ShippedScenarios(). Each file has its description on one line, indented by two spaces.
set -euo pipefail

echo '#include "scenarios/shipped.h"'
echo 'std::vector<fakenpu::scenario::Shipped> fakenpu::scenario::ShippedScenarios() { return {'
printf '%s\n' "${@%.json}" | LC_ALL=C sort | while read -r stem; do
  printf '{"%s", %s, R"json(' "${stem##*/}" "$(sed -n 's/^  "description": \(".*"\),$/\1/p' "$stem.json")"
  cat "$stem.json"
  echo ')json"},'
done
echo '}; }'
