#!/usr/bin/env python3
"""How much longer real jobs take under a wrapper: xz, and parallel builds of timem's sources and of small files."""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
Job = Callable[[list[str]], list[str]]
SMALL_FILES = 40
# For a job: the peer that timem is held to, and the highest ratio.
TARGETS = {"small files, wrapped": ("bare", 1.02), "small files, each cc wrapped": ("GNU time", 1.05)}


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                   env={**os.environ, "MAKEFLAGS": ""})
    return time.perf_counter() - start


def prepare(build: Path) -> dict[str, Job]:
    """Short jobs, many times over, since a shared machine's speed changes from one second to the next."""
    words = b"".join(path.read_bytes() for path in sorted(SOURCE.rglob("*.[ch]"))).split()
    Path("text").write_bytes(b" ".join(random.Random(1).choices(words, k=120_000)))
    sources = sorted((SOURCE / "base").glob("*.c"))
    Path("Makefile").write_text(f"all: {' '.join(f'{path}.job' for path in sources)}\n"
                                f"%.job: %\n\t$(CC) -O2 -I{build} -I{SOURCE} -c -o $(@F).o $<\n")
    make = ["make", f"-j{len(os.sched_getaffinity(0))}"]
    for number in range(SMALL_FILES):
        Path(f"small{number}.c").write_text(f"#include <stdio.h>\nint f{number}(void) {{ return puts(\"{number}\"); }}\n")
    small = ["make", "-j2", "-B", "-f", os.devnull, *(f"small{number}.o" for number in range(SMALL_FILES))]
    return {
        "xz": lambda wrapper: [*wrapper, "xz", "-T1", "-c", "text"],
        "make, wrapped": lambda wrapper: [*wrapper, *make],
        "make, each cc wrapped": lambda wrapper: [*make, f"CC={' '.join(wrapper)} cc"],
        "small files, wrapped": lambda wrapper: [*wrapper, *small],
        "small files, each cc wrapped": lambda wrapper: [*small, f"CC={' '.join(wrapper)} cc"],
    }


def quartiles_of_ratio(times: list[float], peer_times: list[float]) -> list[float]:
    return statistics.quantiles([ours / peers for ours, peers in zip(times, peer_times)])


def measure(name: str, job: Job, wrappers: dict[str, list[str]], rounds: int) -> None:
    times: dict[str, list[float]] = {label: [] for label in wrappers}
    order = random.Random(1)
    for _ in range(rounds):
        for label in order.sample(list(wrappers), len(wrappers)):
            times[label].append(seconds(job(wrappers[label])))
    print(f"{name}: {statistics.median(times['bare']):.2f} s bare")
    for label in list(wrappers)[1:]:
        low, median, high = quartiles_of_ratio(times[label], times["bare"])
        print(f"  {label:18} {median:.3f} times that; quartiles {low:.3f} and {high:.3f}", flush=True)
    peer, target = TARGETS.get(name, ("", 0))
    if peer in times:
        low, median, high = quartiles_of_ratio(times["timem"], times[peer])
        print(f"  timem to {peer:9} {median:.3f}, {'within' if median <= target else 'PAST'} {target};"
              f" quartiles {low:.3f} and {high:.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--jobs", default="", metavar="TEXT", help="only the jobs with this in their names")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    timem = str(build / "timem")
    wrappers: dict[str, list[str]] = {"bare": [], "timem": [timem], "timem, unsampled": [timem, "--disable-sampling"]}
    if gnu_time := shutil.which("time"):
        wrappers["GNU time"] = [gnu_time]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name, job in prepare(build).items():
            if arguments.jobs in name:
                measure(name, job, wrappers, arguments.rounds)


if __name__ == "__main__":
    main()
