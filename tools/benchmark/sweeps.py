"""A sweep beside the usual way of failing a program's first, second, third... call in turn."""

import json
from functools import cache
from pathlib import Path

from tools.benchmark.measure import HERE, timed

PROGRAM = f"{HERE}/error_paths"


def sweep(fakenpu: str, out: Path, *options: str) -> float:
    milliseconds, status = timed([fakenpu, "sweep", "--out", str(out), *options, "--", PROGRAM])
    if status not in (0, 123):
        raise SystemExit(f"the sweep exited with {status}")
    return milliseconds


@cache
def in_turn() -> tuple[float, int]:
    """Milliseconds, and how many runs. The program has no harness above it, and ends the series by succeeding."""
    total = 0.0
    for nth in range(1, 10_000):
        rule = {"call": ["aclrtSetDevice", "aclrt*Stream", "aclrtMalloc", "aclrtMemcpy", "aclrtMemsetAsync", "aclrtFree",
                         "aclrtResetDevice"], "nth": nth, "return": 507899, "optional": True}
        checks = {"leak": "off", "in-flight": "off"}
        # An unexpected exit would print source lines, which costs many times the run.
        scenario = {"rules": [rule], "checks": checks, "expect": {"exit": "any"}}
        milliseconds, status = timed([PROGRAM], FAKENPU_SCENARIO=json.dumps(scenario))
        total += milliseconds
        if status == 0:
            return total, nth
    raise SystemExit("the program never succeeded")


def point(fakenpu: str, out: Path) -> float:
    """Milliseconds for each point of a sweep of every call."""
    milliseconds = sweep(fakenpu, out, "--every-call", "--call", "aclrtMalloc")
    return milliseconds / len(json.loads((out / "report.json").read_text())["points"])


def allowance_for_a_point() -> float:
    """The program's own run, and 2 ms."""
    total, runs = in_turn()
    return total / runs + 2
