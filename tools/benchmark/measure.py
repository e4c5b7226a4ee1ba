"""Running a workload, and reading its time."""

import json
import os
import subprocess
import sys
import tempfile
import time

FAKENPU = os.path.realpath("toolkit/bin/fakenpu")
HERE = "tools/benchmark"

Rule = dict[str, object]


def output_of(command: list[str], **variables: str) -> str:
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def timed(command: list[str], **variables: str) -> tuple[float, int]:
    """Milliseconds, and the exit status."""
    start = time.perf_counter()
    status = subprocess.call(command, env=os.environ | variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return (time.perf_counter() - start) * 1e3, status


def select(benchmark: str, seconds: float = 0.2) -> list[str]:
    return [f"--benchmark_filter=^{benchmark}(/|$)", f"--benchmark_min_time={seconds}"]


def nanoseconds(command: list[str], benchmark: str, seconds: float = 0.2, /, **variables: str) -> float:
    """The time that one thread takes for one iteration."""
    with tempfile.NamedTemporaryFile() as out:
        output_of([*command, *select(benchmark, seconds), f"--benchmark_out={out.name}"], **variables)
        (result,) = json.load(out)["benchmarks"]
    if result.get("error_occurred"):
        sys.exit(f"{benchmark}: {result['error_message']}")
    return float(result["real_time"] * result["threads"])
