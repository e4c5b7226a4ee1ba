"""Measures each job beside its peer, and prints the ratio beside its target. Exits with 1 if one is missed."""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tools.benchmark import sweeps
from tools.benchmark.measure import FAKENPU, HERE, Rule, nanoseconds, output_of, select

ROUNDS = 5
FLAT = 1 / 1.5

Measure = Callable[[], float]


@dataclass
class Row:
    job: str
    ours: Measure
    peer: Measure
    target: float  # The least that peer / ours may be.
    unit: str = "ns"


def under_run(rules: list[Rule], *options: str) -> list[str]:
    return [FAKENPU, "run", "-s", json.dumps({"rules": rules}), *options, "--", f"{HERE}/workloads"]


def ours(benchmark: str, rules: list[Rule], *options: str) -> Measure:
    return partial(nanoseconds, under_run(rules, *options), benchmark)


def peer(benchmark: str, *launcher: str, program: str = "peers") -> Measure:
    return partial(nanoseconds, [*launcher, f"{HERE}/{program}"], benchmark)


def between_ranks(benchmark: str, **variables: str) -> Measure:
    return partial(nanoseconds, [FAKENPU, "run", "--", f"{HERE}/transfers"], benchmark, **variables)


def start_up(*command: str) -> Measure:
    return partial(nanoseconds, [f"{HERE}/peers"], "StartUp", COMMAND="\n".join(command))


def peak_kibibytes(scratch: Path, benchmark: str, rules: list[Rule], *options: str) -> float:
    peak = scratch / "peak"
    output_of(["/usr/bin/time", "--format=%M", f"--output={peak}", *under_run(rules, *options), *select(benchmark)])
    return float(peak.read_text())


def under_ltrace(scratch: Path) -> float:
    log = scratch / "ltrace"
    time = peer("Call/real_time/threads:1", "ltrace", "-e", "StubRegisterCallback", "-o", str(log))()
    if "StubRegisterCallback" not in log.read_text():
        sys.exit("ltrace saw no call")
    return time


def rules_on_other_functions(count: int) -> list[Rule]:
    functions = [line.split()[1].partition("(")[0] for line in output_of([FAKENPU, "list", "functions"]).splitlines()]
    names = [name for name in functions if name.startswith("rt")][:count]
    return [{"call": name, "delay": "1s", "optional": True} for name in names]


def rules_on_other_arguments(count: int) -> list[Rule]:
    return [{"call": "rtDebugSetDumpMode", "when": {"mode": 2 + index}, "return": 1, "optional": True}
            for index in range(count)]


def rows(scratch: Path) -> list[Row]:
    succeed: list[Rule] = [{"call": "rtDebugSetDumpMode", "return": 0}]
    fail: list[Rule] = [{"call": "rtDebugSetDumpMode", "return": 507899}]
    one, two = "Call/real_time/threads:1", "Call/real_time/threads:2"
    few, many, most = (f"Calls/iterations:{10**power}" for power in (6, 7, 8))
    traced = ("--trace", f"{scratch}/trace")
    few_tasks, many_tasks = "Tasks/iterations:1000000", "Tasks/iterations:10000000"
    large, small = f"RoundTrip/{64 << 20}", "RoundTrip/4096"
    in_a_test = partial(peer, program="in_a_test")
    return [
        Row("Scripted success, 1 thread", ours(one, succeed), peer(one), 2),
        Row("Scripted failure, 1 thread", ours(one, fail), peer(one), 2),
        Row("Scripted success, 2 threads", ours(two, succeed), peer(two), 4),
        Row("No rule of 100 matches", ours("ModelledCall", rules_on_other_functions(100)), peer("Fiu"), 2),
        Row("Traced call", ours(one, succeed, *traced), partial(under_ltrace, scratch), 50),
        Row("Allocate, copy, free 64 MiB", ours(large, []), peer(large), 3),
        Row("Allocate, copy, free 4 KiB", ours(small, []), peer(small, program="peers_under_asan"), 1),
        Row("64 MiB through IPC memory", between_ranks("IpcCopy"), between_ranks("Memcpy"), 1 / 2),
        Row("64 MiB HcclSend, processes", between_ranks("Send"), between_ranks("Memcpy"), 1 / 2),
        Row("64 MiB HcclSend, threads", between_ranks("Send", THREADS="1"), between_ranks("Memcpy"), 1 / 2),
        Row("8 ranks, one late: CPU time", between_ranks("LateRankCpu"), between_ranks("LateRankWall"), 10),
        Row("Start-up", start_up(FAKENPU, "run", "--", "true"), start_up("fiu-run", "-x", "true"), 1),
        Row("GoogleTest: a kept call", in_a_test("KeptCall"), in_a_test("ExpectedCall"), 10),
        Row("GoogleTest: an Npu, of 100 us", in_a_test("MakeAndDrop"), lambda: 100_000, 1),
        Row("Sweep of 2,000 calls", partial(sweeps.sweep, FAKENPU, scratch / "sweep"), lambda: sweeps.in_turn()[0], 20,
            "ms"),
        Row("Sweep: a point, and run + 2 ms", partial(sweeps.point, FAKENPU, scratch / "sweep"),
            sweeps.allowance_for_a_point, 1, "ms"),
        Row("10x calls", ours(most, succeed), ours(many, succeed), FLAT),
        Row("10x calls, peak memory", partial(peak_kibibytes, scratch, most, succeed),
            partial(peak_kibibytes, scratch, many, succeed), 0.95, "KiB"),
        Row("10x traced calls", ours(many, succeed, *traced), ours(few, succeed, *traced), FLAT),
        Row("10x traced calls, peak memory", partial(peak_kibibytes, scratch, many, succeed, *traced),
            partial(peak_kibibytes, scratch, few, succeed, *traced), 0.95, "KiB"),
        Row("10x live buffers", ours("AmongBuffers/100000", []), ours("AmongBuffers/10000", []), FLAT),
        Row("10x tasks", ours(many_tasks, []), ours(few_tasks, []), FLAT),
        Row("10x tasks, peak memory", partial(peak_kibibytes, scratch, many_tasks, []),
            partial(peak_kibibytes, scratch, few_tasks, []), 0.95, "KiB"),
        Row("10x streams", ours("AmongStreams/1000", []), ours("AmongStreams/100", []), FLAT),
        Row("10x rules", ours(one, rules_on_other_arguments(1000) + succeed),
            ours(one, rules_on_other_arguments(100) + succeed), FLAT),
    ]


def main() -> int:
    wanted = " ".join(sys.argv[1:]).lower()
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        chosen = [row for row in rows(Path(scratch)) if wanted in row.job.lower()]
        if not chosen:
            sys.exit(f"no row's name has {wanted!r}")
        print(f"{'Job':<30}{'fakenpu':>18}{'Peer':>18}{'Ratio':>9}{'Target':>9}")
        for row in chosen:
            # In turns, so that a busy spell slows both; the least is the one least disturbed.
            rounds = [(row.ours(), row.peer()) for _ in range(ROUNDS)]
            own, other = min(pair[0] for pair in rounds), min(pair[1] for pair in rounds)
            met = other / own >= row.target
            missed |= not met
            print(f"{row.job:<30}{own:>14,.1f} {row.unit:<3}{other:>14,.1f} {row.unit:<3}{other / own:>8.2f}x"
                  f"{row.target:>8.2f}x{'' if met else '  MISSED'}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
