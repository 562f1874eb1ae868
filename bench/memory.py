#!/usr/bin/env python3
"""How often timem finds the peak memory of random jobs. Those of odd seeds run beside a noisy neighbour."""

import argparse
import json
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from memory_jobs import WORK, Job, Outcome, judge, make_job, neighbour, running

LEAST_RIGHT = 0.97


def measure(build: Path, timem: Path, job: Job) -> Outcome:
    command = [str(timem), "-q", "--json", "record.json", str(build / WORK), *job.steps.split()]
    with tempfile.TemporaryDirectory() as scratch, running(command, scratch) as process:
        if process.wait(timeout=120) != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        return judge(build, job, json.loads(Path(scratch, "record.json").read_text()))


def print_totals(label: str, outcomes: list[Outcome]) -> None:
    counts = [sum(outcome.verdict == verdict for outcome in outcomes) for verdict in ("right", "warned", "silently wrong")]
    counts.append(sum(outcome.verdict == "right" and outcome.warning is not None for outcome in outcomes))
    counts.append(sum(outcome.is_above_bound for outcome in outcomes))
    print(f"| {label} | {len(outcomes)} | {' | '.join(map(str, counts))} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build directory with the tests' workloads")
    parser.add_argument("--timem", type=Path, help="the program to judge, if not the build's")
    parser.add_argument("--seeds", default="0-299", metavar="FIRST[-LAST]")
    parser.add_argument("-v", "--verbose", action="store_true", help="print every job, not only the misses")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    timem = (arguments.timem or build / "timem").resolve()
    first, _, last = arguments.seeds.partition("-")

    alone: list[Outcome] = []
    beside: list[Outcome] = []
    for seed in range(int(first), int(last or first) + 1):
        with neighbour(build, seed) if seed % 2 else nullcontext():
            outcome = measure(build, timem, make_job(seed))
        (beside if seed % 2 else alone).append(outcome)
        if arguments.verbose or outcome.verdict != "right" or outcome.is_above_bound:
            print(f"seed {seed}, {'beside the neighbour' if seed % 2 else 'alone'}, {outcome}", flush=True)

    print("| | Jobs | Right | Warned | Silently wrong | Right, yet warned | Above the upper bound |\n|---|--:|--:|--:|--:|--:|--:|")
    print_totals("Alone", alone)
    print_totals("Beside the neighbour", beside)
    print_totals("All", alone + beside)
    verdicts = [outcome.verdict for outcome in alone + beside]
    return 0 if verdicts.count("right") >= LEAST_RIGHT * len(verdicts) and "silently wrong" not in verdicts else 1


if __name__ == "__main__":
    sys.exit(main())
