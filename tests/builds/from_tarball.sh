#!/usr/bin/env bash
# Runs the demo from the release tarball, outside the checkout: read-only, not as root, with no compiler on PATH.
set -euo pipefail

tools/bazel build //:release
tarball=$(tools/bazel cquery --output=starlark --starlark:expr='target.files.to_list()[0].basename' //:release)
folder=$(mktemp -d /tmp/fakenpu.XXXXXX)
trap 'chmod -R u+w "$folder" && rm -rf "$folder"' EXIT
toolkit="$folder/any place"
mkdir "$toolkit" "$folder/path"
tar -xzf "bazel-bin/$tarball" -C "$toolkit" --strip-components=1
cp examples/{demo.sh,copy-fails.json} "$folder"
g++ -g examples/transfer.cc -o "$folder/transfer" -I"$toolkit/include" -L"$toolkit/lib64" -lascendcl
ln -s "$(command -v bash)" "$(command -v dirname)" "$(command -v realpath)" "$folder/path"
chmod -R a+rX,a-w "$folder"

as_user=()
((EUID != 0)) || as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
cd "$folder"
"${as_user[@]}" env -i PATH="$folder/path" bash -euc '
  source "$0/set_env.sh"
  fakenpu --version
  ./demo.sh fakenpu ./transfer copy-fails.json
  fakenpu suite copy-fails.json -- ./transfer' "$toolkit"
