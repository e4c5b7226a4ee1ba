"""Turns `bazel aquery --output=jsonproto` on stdin into a compilation database on stdout.

Usage: compile_commands.py EXECUTION_ROOT
"""

import json
import sys

GCC_ONLY_FLAGS = {"-fno-canonical-system-headers", "-fno-reorder-blocks-and-partition"}


def main() -> None:
    commands: dict[str, dict[str, object]] = {}
    for action in json.load(sys.stdin).get("actions", []):
        arguments = [argument for argument in action["arguments"] if argument not in GCC_ONLY_FLAGS]
        source = arguments[arguments.index("-c") + 1]
        if not source.startswith(("bazel-out/", "external/")):
            # Warnings are GCC's job.
            commands.setdefault(source, {"directory": sys.argv[1], "file": source, "arguments": [*arguments, "-w"]})
    json.dump(list(commands.values()), sys.stdout, indent=1)


if __name__ == "__main__":
    main()
