"""Times the commands that read or write long files."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools.benchmark import sweeps
from tools.benchmark.measure import FAKENPU, HERE, output_of, select, timed

ROUNDS = 3

# A name, the number of calls or points, fakenpu's arguments, and the status that it must end with.
Job = tuple[str, int, list[str], int]


def on_traces(calls: int, scratch: Path) -> Iterator[Job]:
    program = ["--", f"{HERE}/workloads", *select(f"Tasks/iterations:{calls}")]
    trace, golden = str(scratch / "trace"), scratch / "golden"
    yield "Run with --trace", calls, ["run", "--trace", trace, *program], 0
    yield "Print a trace", calls, ["trace", trace], 0
    yield "Convert it for Perfetto", calls, ["trace", "--perfetto", trace], 0
    output_of([FAKENPU, "run", "--golden", str(golden), "--update", *program])
    compare = ["run", "--golden", str(golden), *program]
    yield "Run with a golden file: equal", calls, compare, 0
    output_of(["sed", "--in-place", f"{calls // 2}d", str(golden)])
    yield "The same: one call differs", calls, compare, 123
    output_of(["sed", "--in-place", "s/count=64/count=65/", str(golden)])
    yield "The same: all differ", calls, compare, 123


def on_reports(points: int, scratch: Path) -> Iterator[Job]:
    sweeps.sweep(FAKENPU, scratch / "sweep")
    path = scratch / "sweep" / "report.json"
    report = json.loads(path.read_text())
    with path.open("w") as out:
        real = report["points"]
        json.dump(report | {"planned": points, "points": [real[index % len(real)] for index in range(points)]}, out)
    yield "Write HTML, JUnit and JSON", points, ["merge", "--out", str(scratch / "merged"), str(path.parent)], 0


def seconds(arguments: list[str], expected: int) -> float:
    milliseconds, status = timed([FAKENPU, *arguments])
    if status != expected:
        sys.exit(f"fakenpu {' '.join(arguments)} exited with {status}")
    return milliseconds / 1e3


def main() -> None:
    print(f"{'Microseconds for each call or point':<40}{'Size':>10}{'Time':>12}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for jobs in (on_traces(10_000, scratch), on_traces(1_000_000, scratch), on_reports(100, scratch),
                     on_reports(10_000, scratch)):
            for job, size, arguments, status in jobs:
                least = min(seconds(arguments, status) for _ in range(ROUNDS))
                print(f"{job:<40}{size:>10,}{least * 1e6 / size:>12,.1f}", flush=True)


if __name__ == "__main__":
    main()
