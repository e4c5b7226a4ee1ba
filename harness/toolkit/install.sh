#!/usr/bin/env bash
# install.sh TOOLKIT PREFIX: copies the assembled toolkit. It replaces an earlier fakenpu there, and nothing else.
set -euo pipefail

fail() {
  echo "fakenpu: $*" >&2
  exit 125
}

[[ $# == 2 && -n $2 && $2 != -* ]] || fail "usage: tools/bazel run //:install -- PREFIX"
# Bazel may show the folder as a tree of links to its files.
toolkit=$(dirname "$(dirname "$(realpath "$1/bin/fakenpu")")")
cd "${BUILD_WORKING_DIRECTORY:-.}"
prefix=$(realpath -m "$2")
[[ $prefix != *[:\;]* ]] || fail "the loader splits search paths at ':' and ';', so $prefix will not do"

readonly manifest=share/fakenpu/installed-files
mapfile -t files < <(find "$toolkit" ! -type d -printf '%P\n' | LC_ALL=C sort)
declare -A earlier=()
if [[ -f $prefix/$manifest ]]; then
  while read -r file; do earlier[$file]=1; done <"$prefix/$manifest"
fi
for file in "${files[@]}"; do
  [[ ! -e $prefix/$file && ! -L $prefix/$file || -n ${earlier[$file]:-} ]] ||
    fail "$prefix/$file is not from an earlier fakenpu, so nothing was installed; choose another PREFIX"
done

umask 022
mkdir -p "$prefix/share/fakenpu" || fail "cannot install in $prefix"
cd "$prefix"
# Removed rather than overwritten, since a running program may have them mapped.
rm -f -- "${!earlier[@]}"
printf '%s\n' "${files[@]}" >"$manifest"
cp -RP --no-preserve=mode "$toolkit/." .
for file in "${files[@]}"; do
  [[ $file != bin/fakenpu && $file != libexec/* ]] || chmod a+x "$file"
done
# Some programs refuse to load a library from a folder that others can write to.
chmod go-w lib64
echo "Installed fakenpu in $prefix" >&2
