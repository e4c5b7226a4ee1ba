#!/usr/bin/env bash
# release.sh INSTALLER TOOLKIT NAME.tar.gz: packs the toolkit as the folder NAME. The same files give the same bytes.
set -euo pipefail

name=$(basename "$3" .tar.gz)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"$1" "$2" "$folder/$name" 2>"$folder/log" || { cat "$folder/log" >&2 && exit 1; }
tar --create --directory="$folder" --format=gnu --sort=name --mtime='2020-01-01 00:00 UTC' --owner=0 --group=0 \
  --numeric-owner --mode=u=rwX,go=rX,a-s "$name" | gzip --no-name >"$3"
