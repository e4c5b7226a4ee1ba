#!/usr/bin/env bash
# Stands for tools/bazel in the docs' examples, since Bazel cannot run inside its own test. It runs what each target
# runs, from the outputs that are built already.
set -euo pipefail

case $* in
  "run //examples:demo")
    "$DATA/examples/demo.sh" "$TOOLKIT/bin/fakenpu" "$DATA/examples/transfer" "$DATA/examples/copy-fails.json"
    ;;
  "run //:install -- "*) "$DATA/harness/toolkit/install.sh" "$TOOLKIT" "${@:4}" ;;
  "build //:release") mkdir -p bazel-bin && cp "$DATA"/fakenpu-*.tar.gz bazel-bin ;;
  "test //...") echo "This is the command that is running." ;;
  *)
    echo "no stand-in for tools/bazel $*" >&2
    exit 2
    ;;
esac
