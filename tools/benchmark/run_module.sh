#!/usr/bin/env bash
exec python3 -B -m "tools.benchmark.$1" "${@:2}"
