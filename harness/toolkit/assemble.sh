#!/usr/bin/env bash
# assemble.sh ROOT [FILE PLACE]...: copies files to their places, and adds the other names that builds look for.
set -euo pipefail

root=$1
shift
while (($#)); do
  install -D "$1" "$root/$2"
  shift 2
done
cd "$root"

ln -s fakenpu bin/npu-smi
ln -s ../set_env.sh bin/setenv.bash
ln -s include pkg_inc
architecture=$(uname -m)-linux
mkdir "$architecture"
ln -s ../bin ../include ../lib64 ../pkg_inc ../tikcpp "$architecture"

bin/fakenpu list functions --markdown >share/fakenpu/functions.md
