#!/usr/bin/env python3
"""timem-bench beside hyperfine: false differences under a changing load, a true 5% on a quiet machine, and the cost of a run."""

import argparse
import contextlib
import json
import multiprocessing
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

MOST_FALSE_SHARE = 0.03
LEAST_FOUND_SHARE = 0.9
TRUE_FACTOR = 1.05
# The load is on, and then off, for a time between these.
SPELLS_S = (0.5, 4.0)
COST_RUNS = 500
WORK = """
#include <stdlib.h>
int main(int argc, char **argv)
{
    unsigned long state = 1;
    for (long left = atol(argv[argc - 1]); left > 0; left--) {
        state = state * 6364136223846793005UL + 1;
        __asm__ volatile("" : "+r"(state));
    }
    return 0;
}
"""


def spin_by_turns(seed: int) -> None:
    """With the same seed, all spinners come and go together."""
    spells = random.Random(seed)
    end = time.monotonic()
    while True:
        end += spells.uniform(*SPELLS_S)
        while time.monotonic() < end:
            pass
        end += spells.uniform(*SPELLS_S)
        time.sleep(max(end - time.monotonic(), 0))


@contextlib.contextmanager
def changing_load() -> Iterator[None]:
    spinners = [multiprocessing.Process(target=spin_by_turns, args=[1], daemon=True) for _ in os.sched_getaffinity(0)]
    for spinner in spinners:
        spinner.start()
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()


def build_work(seconds: float) -> int:
    """Returns the number of steps that ./work takes this long for."""
    subprocess.run(["cc", "-O2", "-o", "work", "-x", "c", "-"], input=WORK, text=True, check=True)
    steps = 100_000_000
    return int(steps * seconds / cost_of(["./work", str(steps)])[1])


def cost_of(command: list[str]) -> tuple[float, float]:
    """Its wall time, and the CPU time of all its processes."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ours_finds(program: str, commands: list[str]) -> str | None:
    """The command that is said to be faster; "other" for a difference in another figure."""
    out = subprocess.run([program, "-N", "-n", "a", "-n", "b", *commands], check=True, capture_output=True, text=True).stdout
    answer = out.splitlines()[0]
    return answer[0] if "times faster" in answer else "other" if "times" in answer else None


def hyperfine_finds(program: str, commands: list[str]) -> str | None:
    """It gives no verdict, so this is a reader's: its factor is further from 1 than the number after its ±."""
    subprocess.run([program, "-N", "--export-json", "times.json", *commands], check=True, capture_output=True)
    results: dict[str, dict[str, float]] = dict(zip("ab", json.loads(Path("times.json").read_text())["results"]))
    fast, slow = sorted(results, key=lambda name: results[name]["mean"])
    factor = results[slow]["mean"] / results[fast]["mean"]
    spread = factor * sum((each["stddev"] / each["mean"]) ** 2 for each in results.values()) ** 0.5
    return fast if factor - spread > 1 else None


def compare(programs: list[str], commands: list[str], trials: int) -> list[list[str | None]]:
    """The findings of each of the two programs, which take turns."""
    findings: list[list[str | None]] = [[], []]
    for _ in range(trials):
        for found, finds, program in zip(findings, [ours_finds, hyperfine_finds], programs):
            found.append(finds(program, commands))
    return findings


def report(text: str, is_met: bool) -> bool:
    print(f"{text}: {'met' if is_met else 'MISSED'}", flush=True)
    return is_met


def false_differences(programs: list[str], steps: int, trials: int) -> bool:
    with changing_load():
        ours, peers = [trials - found.count(None) for found in compare(programs, [f"./work {steps}"] * 2, trials)]
    return report(f"a command against itself, under a changing load: a difference in {ours} of {trials} "
                  f"(hyperfine: {peers}); target at most {MOST_FALSE_SHARE:.0%}", ours <= MOST_FALSE_SHARE * trials)


def true_differences(programs: list[str], steps: int, trials: int) -> bool:
    commands = [f"./work {steps}", f"./work {int(TRUE_FACTOR * steps)}"]
    ours, peers = [found.count("a") for found in compare(programs, commands, trials)]
    return report(f"{TRUE_FACTOR - 1:.0%} more work: found in {ours} of {trials} (hyperfine: {peers}); "
                  f"target at least {LEAST_FOUND_SHARE:.0%}", ours >= LEAST_FOUND_SHARE * trials)


def cost_of_a_run(programs: list[str], _steps: int, trials: int) -> bool:
    costs: dict[str, list[tuple[float, float]]] = {program: [] for program in programs}
    for _ in range(trials):
        for program in random.sample(programs, 2):
            costs[program].append(cost_of([program, "-N", "-r", str(COST_RUNS), "--export-json", "times.json", "true"]))
    ratios = []
    for figure, name in enumerate(["wall time", "CPU time"]):
        ours, peers = [[cost[figure] / COST_RUNS for cost in costs[program]] for program in programs]
        ratios.append(statistics.median(own / peer for own, peer in zip(ours, peers)))
        print(f"{name} for a run of true: {1e6 * statistics.median(ours):.0f} us "
              f"(hyperfine -N: {1e6 * statistics.median(peers):.0f} us), ratio {ratios[-1]:.3f}")
    return report("the cost of a run; target at most that of hyperfine -N", max(ratios) <= 1)


def main() -> int:
    checks = {"cost": cost_of_a_run, "true": true_differences, "false": false_differences}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    parser.add_argument("checks", nargs="*", help=f"any of {', '.join(checks)} (all)")
    parser.add_argument("--trials", type=int, default=100, help="comparisons for each check (100)")
    parser.add_argument("--seconds", type=float, default=0.1, help="the length of a run of the workload (0.1)")
    arguments = parser.parse_intermixed_args()
    if not set(arguments.checks) <= set(checks):
        parser.error(f"the checks are {', '.join(checks)}")
    programs = [str((arguments.build / "timem-bench").resolve()), shutil.which("hyperfine") or sys.exit("hyperfine is not installed")]
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        steps = build_work(arguments.seconds)
        results = [checks[name](programs, steps, arguments.trials) for name in arguments.checks or checks]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
