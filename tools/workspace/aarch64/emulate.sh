#!/bin/sh
# Runs an aarch64 test. The kernel cannot start the programs that it runs in turn, so it is told what can.
# The static qemu leaves LD_PRELOAD and LD_AUDIT to the program.
export TEST_EMULATOR=/usr/bin/qemu-aarch64-static QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
exec "$TEST_EMULATOR" "$@"
