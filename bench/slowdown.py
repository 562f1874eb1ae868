#!/usr/bin/env python3
"""How much longer real jobs take under a wrapper: xz, and a parallel build of timem's own sources."""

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
    return {
        "xz": lambda wrapper: [*wrapper, "xz", "-T1", "-c", "text"],
        "make, wrapped": lambda wrapper: [*wrapper, *make],
        "make, each cc wrapped": lambda wrapper: [*make, f"CC={' '.join(wrapper)} cc"],
    }


def measure(name: str, job: Job, wrappers: dict[str, list[str]], rounds: int) -> None:
    times: dict[str, list[float]] = {label: [] for label in wrappers}
    order = random.Random(1)
    for _ in range(rounds):
        for label in order.sample(list(wrappers), len(wrappers)):
            times[label].append(seconds(job(wrappers[label])))
    print(f"{name}: {statistics.median(times['bare']):.2f} s bare")
    for label in list(wrappers)[1:]:
        ratios = [wrapped / bare for wrapped, bare in zip(times[label], times["bare"])]
        low, median, high = statistics.quantiles(ratios)
        print(f"  {label:18} {median:.3f} times that; quartiles {low:.3f} and {high:.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=40)
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    timem = str(build / "timem")
    wrappers: dict[str, list[str]] = {"bare": [], "timem": [timem], "timem, unsampled": [timem, "--disable-sampling"]}
    if gnu_time := shutil.which("time"):
        wrappers["GNU time"] = [gnu_time]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name, job in prepare(build).items():
            measure(name, job, wrappers, arguments.rounds)


if __name__ == "__main__":
    main()
