#!/usr/bin/env python3
"""The slowdown of Python under --preload=python, beside that under cProfile. The target is no more."""

import argparse
import random
import statistics
import subprocess
import sys
from pathlib import Path

# Each prints the CPU time of its own work, so the start and the report do not count.
JOBS = {
    "fib(27)": """
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
def work(): fib(27)
""",
    "empty calls": """
def empty(): pass
def work():
    for _ in range(500_000): empty()
""",
    "difflib": """
import difflib, inspect
lines = inspect.getsource(difflib).splitlines()[:400]
def work(): list(difflib.ndiff(lines, [line.replace("e", "a") for line in lines]))
""",
}
TIMED = """
import time
start = time.process_time()
{}
print(time.process_time() - start)
"""


def seconds(command: list[str]) -> float:
    return float(subprocess.run(command, check=True, capture_output=True).stdout)


def measure(timem: Path, python: str, job: str, rounds: int) -> str:
    commands = {
        "bare": [python, "-c", job + TIMED.format("work()")],
        "cProfile": [python, "-c", job + "import cProfile" + TIMED.format("cProfile.Profile().runcall(work)")],
        "timem": [str(timem), "--preload=python", python, "-c", job + TIMED.format("work()")],
    }
    times: dict[str, list[float]] = {label: [] for label in commands}
    order = random.Random(1)
    for _ in range(rounds):
        for label in order.sample(list(commands), len(commands)):
            times[label].append(seconds(commands[label]))
    bare, peer, ours = (statistics.median(times[label]) for label in commands)
    return (f"cProfile {peer / bare:.2f}, timem {ours / bare:.2f} times as long as bare;"
            f" timem to cProfile {ours / peer:.2f}, {'within' if ours <= peer else 'PAST'} 1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("pythons", nargs="*", default=[sys.executable])
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    for python in arguments.pythons:
        print(subprocess.run([python, "--version"], check=True, capture_output=True, text=True).stdout, end="")
        for name, job in JOBS.items():
            print(f"  {name:12} {measure(arguments.build.resolve() / 'timem', python, job, arguments.rounds)}", flush=True)


if __name__ == "__main__":
    main()
