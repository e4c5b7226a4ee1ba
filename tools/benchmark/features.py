"""Times each feature, small and large, through each interface."""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools.benchmark.measure import FAKENPU, HERE, Rule, nanoseconds, output_of

ROUNDS = 3
SECONDS = 0.05
FAULT: Rule = {"return": 507899, "optional": True}


@dataclass
class Feature:
    job: str
    benchmark: str
    sizes: tuple[int, ...] = (1,)
    rule: Callable[[int], Rule] | None = None  # One of as many as the size, of which none fires.
    last_rule: Rule | None = None
    stub_options: list[str] | None = None


def among_rules(job: str, rule: Callable[[int], Rule], call: str = "rtDebugSetDumpMode",
                benchmark: str = "CallWithNumber") -> Feature:
    return Feature(job, benchmark, (10, 10_000), lambda index: {"call": call} | FAULT | rule(index),
                   {"call": call, "return": 0, "model": False})


FEATURES = [
    among_rules("Rules on values", lambda index: {"when": {"mode": 10 * index}}),
    among_rules("Rules on ranges", lambda index: {"when": {"mode": {"min": 10 * index, "max": 10 * index + 3}}}),
    among_rules("Rules on minimums", lambda index: {"when": {"mode": {"min": 2**20 + index}}}),
    among_rules("Rules on text", lambda index: {"when": {"ver": f"Ascend{index}X*"}}, "rtSetSocVersion",
                "CallWithText"),
    among_rules("Rules that count, by a glob", lambda index: {"call": "rtDebugSet*", "nth": 2**40 + index}),
    Feature("A rule on the device", "CallOnDevice", last_rule={"call": "aclrt*", "device": 5} | FAULT),
    Feature("A rule on the caller", "CallOnDevice", last_rule={"call": "aclrt*", "caller": "Other*"} | FAULT),
    Feature("A rule on the process", "CallOnDevice",
            last_rule={"call": "aclrt*", "process": {"env": {"SIZE": "2"}}} | FAULT),
    Feature("A plugin's scripted call", "CallOfPlugin", last_rule={"call": "StubMemcpy", "return": 0}, stub_options=[]),
    Feature("A forwarded call", "CallOfPlugin", stub_options=["--forward", f"{HERE}/libpeer_stub.so"]),
    Feature("A call that the model refuses", "RefusedCall"),
    Feature("A finding, by frames", "Finding", (2, 50)),
    Feature("A leak, by leaks", "Leaks", (100, 100_000)),
    Feature("A pinned copy and wait, by bytes", "PinnedCopy", (64, 1 << 20)),
    Feature("A link of an event chain, by streams", "EventChain", (10, 1000)),
    Feature("A task and device wait, by streams", "DeviceWait", (10, 1000)),
    Feature("A kernel, by kernels a wait", "Kernels", (1, 1000)),
    Feature("A host function, by functions a wait", "HostFunctions", (1, 1000)),
    Feature("A graph's task, by tasks", "GraphReplay", (10, 10_000)),
    Feature("Allocate, fill, wait, free, by threads", "Threads", (1, 64)),
    Feature("The same, by processes", "Processes", (1, 16)),
]


def times(feature: Feature, size: int, scratch: Path) -> list[float]:
    """Under `fakenpu run`, linked with no harness, and in a GoogleTest."""
    rules = [feature.rule(index) for index in range(size)] if feature.rule else []
    scenario = scratch / "scenario.json"
    scenario.write_text(json.dumps({"rules": rules + ([feature.last_rule] if feature.last_rule else [])}))
    options, linked = [], {}
    if feature.stub_options is not None:
        plugin = tempfile.mkdtemp(dir=scratch)
        output_of([FAKENPU, "stub", f"{HERE}/peer_stub.h", "--soname", "libpeer_stub.so", "--out", plugin,
                   *feature.stub_options])
        options, linked = ["--plugin", plugin], {"FAKENPU_PLUGINS": plugin, "LD_LIBRARY_PATH": f"{plugin}/lib64"}
    interfaces: list[tuple[list[str], dict[str, str]]] = [
        ([FAKENPU, "run", "-s", str(scenario), *options, "--", f"{HERE}/workloads_of_features"], {}),
        ([f"{HERE}/workloads_of_features"], linked | {"FAKENPU_SCENARIO": str(scenario)}),
        ([f"{HERE}/features_in_a_test"], linked | {"SCENARIO": str(scenario)}),
    ]
    return [min(nanoseconds(command, feature.benchmark, SECONDS, SIZE=str(size), **variables) for _ in range(ROUNDS))
            for command, variables in interfaces]


def main() -> None:
    wanted = " ".join(sys.argv[1:]).lower()
    chosen = [feature for feature in FEATURES if wanted in feature.job.lower()]
    if not chosen:
        sys.exit(f"no feature's name has {wanted!r}")
    print(f"{'Nanoseconds for':<40}{'Size':>10}{'Harness':>12}{'Linked':>12}{'GoogleTest':>12}")
    with tempfile.TemporaryDirectory() as scratch:
        for feature in chosen:
            for size in feature.sizes:
                figures = "".join(f"{time:>12,.0f}" for time in times(feature, size, Path(scratch)))
                print(f"{feature.job:<40}{size:>10,}{figures}", flush=True)


if __name__ == "__main__":
    main()
