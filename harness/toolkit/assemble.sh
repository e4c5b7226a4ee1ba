#!/usr/bin/env bash
# assemble.sh ROOT VERSION [FILE PLACE]...: copies files to their places, and adds the other names that builds look for.
set -euo pipefail

root=$1 version=$2
shift 2
while (($#)); do
  install -D "$1" "$root/$2"
  shift 2
done
cd "$root"

ln -s fakenpu bin/npu-smi
ln -s ../set_env.sh bin/setenv.bash
ln -s include pkg_inc
# The ELF header names the processor, which in a cross-build is not this machine's.
declare -A processors=([62]=x86_64 [183]=aarch64)
processor=${processors[$(($(od -An -tu2 -j18 -N2 bin/fakenpu)))]}
mkdir "$processor-linux"
ln -s ../bin ../include ../lib64 ../pkg_inc ../tikcpp "$processor-linux"

mkdir lib64/pkgconfig
for library in lib64/lib*.so; do
  [[ $library != lib64/libfakenpu_* ]] || continue # These are the harness's own.
  name=$(basename "${library#lib64/lib}" .so)
  cat >"lib64/pkgconfig/fakenpu-${name/#fakenpu/testing}.pc" <<END
prefix=\${pcfiledir}/../..
libdir=\${prefix}/lib64
includedir=\${prefix}/include

Name: fakenpu-${name/#fakenpu/testing}
Description: fakenpu's lib$name.so
Version: $version
Cflags: -I\${includedir}
Libs: -L\${libdir} -l$name
END
done
sed -i "s/@VERSION@/$version/" share/cmake/fakenpu/fakenpu-config-version.cmake

emulator=()
[[ $processor == "$(uname -m)" ]] || emulator=("qemu-$processor-static")
"${emulator[@]}" bin/fakenpu list functions --markdown >share/fakenpu/functions.md
