#!/usr/bin/env python3
"""What it costs timem to watch a job: its own CPU time and memory, and whether the peak is right."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

from memory_jobs import MIB, neighbour


@dataclass
class Case:
    name: str
    steps: str  # for tests/workloads/work; {ms} is the length of the run
    most_percent: float  # of one core
    held_mib: int | None = None
    timeline: bool = False
    beside_neighbour: bool = False


CASES = [
    Case("idle", "sleep {ms}", 0.1),
    Case("busy", "spin {ms}", 0.1),
    Case("shared-410M", "hold 410 fork 8 [ sleep {ms} ] wait", 2, 410),
    Case("shared-4G", "hold 4096 fork 8 [ sleep {ms} ] wait", 2, 4096),
    Case("processes-200", "fork 200 [ hold 4 sleep {ms} ] wait", 1, 800),
    Case("processes-1000", "fork 1000 [ hold 4 sleep {ms} ] wait", 2, 4000),
    Case("processes-2000", "fork 2000 [ hold 4 sleep {ms} ] wait", 2, 8000),
    Case("processes-20000", "fork 20000 [ sleep {ms} ] wait", 20),
    Case("waking-200", "fork 200 [ hold 4 tick {ms} ] wait", 1, 800),
    Case("waking-1000", "fork 1000 [ hold 4 tick {ms} ] wait", 2, 4000),
    Case("waking-2000", "fork 2000 [ hold 4 tick {ms} ] wait", 2, 8000),
    Case("churn", "fork 2 [ each {ms} [ sleep 1 ] ] wait", 2),
]
BY_SIZE = [case for case in CASES if case.name.startswith(("idle", "processes", "waking"))]
CASES += [replace(case, name=f"{case.name}-timeline", timeline=True) for case in BY_SIZE]
CASES += [replace(case, name=f"{case.name}-neighbour", most_percent=max(case.most_percent, 3), beside_neighbour=True)
          for case in BY_SIZE]


def own_memory_kib(pid: int) -> int:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("VmHWM:"):
            return int(line.split()[1])
    raise ValueError(f"process {pid} has no VmHWM")


def measure(build: Path, case: Case, seconds: float) -> bool:
    steps = case.steps.format(ms=int(seconds * 1000)).split()
    with tempfile.TemporaryDirectory() as scratch, neighbour(build) if case.beside_neighbour else nullcontext():
        record = Path(scratch) / "record.json"
        command = [str(build / "timem"), "-q", "--json", str(record)]
        command += ["--timeline", f"{scratch}/timeline.csv"] if case.timeline else []
        command += [str(build / "tests/workloads/work"), *steps, "say", "done", "await"]
        timem = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert timem.stdin and timem.stdout
        timem.stdout.readline()
        memory_kib = own_memory_kib(timem.pid)
        timem.stdin.close()
        # A zombie's schedstat has its own time, without its children's.
        os.waitid(os.P_PID, timem.pid, os.WEXITED | os.WNOWAIT)
        cpu_s = int(Path(f"/proc/{timem.pid}/schedstat").read_text().split()[0]) / 1e9
        timem.wait()
        metrics = json.loads(record.read_text())["metrics"]

    percent = 100 * cpu_s / metrics["wall_s"]
    peak_mib = metrics["peak_memory_bytes"] / MIB
    met: bool = percent <= case.most_percent
    if case.held_mib is not None:
        met = met and abs(peak_mib - case.held_mib) <= 0.03 * case.held_mib + 4
    print(
        f"{case.name:26} {metrics['wall_s']:7.1f} {cpu_s * 1000:8.1f} {percent:7.3f}%"
        f" {case.most_percent:6}% {memory_kib:9} {peak_mib:9.1f} {case.held_mib or '':>9}"
        f" {'' if met else 'MISSED'}",
        flush=True,
    )
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build directory with the tests' workloads")
    parser.add_argument("--seconds", type=float, default=60, help="the length of each case")
    parser.add_argument("cases", nargs="*", help="names or shell patterns: " + ", ".join(case.name for case in CASES))
    arguments = parser.parse_intermixed_args()
    patterns = arguments.cases or ["*"]
    chosen = [case for case in CASES if any(fnmatch(case.name, pattern) for pattern in patterns)]
    if not all(any(fnmatch(case.name, pattern) for case in chosen) for pattern in patterns):
        parser.error("there is no such case")
    print("case                        wall s   own ms  of core  target   own KiB  peak MiB  held MiB")
    results = [measure(arguments.build.resolve(), case, arguments.seconds) for case in chosen]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
