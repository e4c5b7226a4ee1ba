#!/usr/bin/env bash
set -euo pipefail
source "$BUILD_WORKSPACE_DIRECTORY/tools/workspace/install.sh"
install_debian_packages fiu-utils libfiu0 ltrace time
exec python3 -B -m tools.benchmark.compare "$@"
