#!/usr/bin/env bash
# demo.sh FAKENPU PROGRAM SCENARIO: runs the program clean, and then with the scenario's fault.
set -euo pipefail

show() {
  echo "\$ fakenpu ${*:2}"
  "$@"
}

echo "A transfer program, with no NPU:"
show "$1" run -- "$2"
echo
echo "The same program when its third copy fails. The scenario expects it to release everything and exit with 1:"
show "$1" run -s "$3" -- "$2"
