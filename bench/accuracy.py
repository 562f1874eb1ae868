#!/usr/bin/env python3
"""Workloads of known cost under timem and under GNU time, as the table of docs/figures.md."""

import argparse
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20


@dataclass
class Figure:
    unit: str
    decimals: int
    timem_format: str
    timem_scale: float
    gnu_format: str | None
    gnu_scale: float = 1


MEMORY = Figure("MiB", 0, "%{peak_memory}", 1 / MIB, "%M", 1 / 1024)
CPU = Figure("s", 3, "%{cpu}", 1, "%U %S")
WRITTEN = Figure("MiB", 0, "%{written}", 1 / MIB, None)

# A description, the figure, its true value, and the steps for tests/workloads/work.
CASES = [
    ("Four children hold 200 MiB each", MEMORY, 800, "fork 4 [ hold 200 meet 4 sleep 100 ] wait"),
    ("Five processes share 400 MiB", MEMORY, 400, "hold 400 fork 4 [ meet 4 sleep 100 ] wait"),
    ("Four children hold 200 MiB in turn", MEMORY, 200, "each 4 [ hold 200 ]"),
    ("500 MiB for a moment", MEMORY, 500, "sleep 500 hold 500 free sleep 100"),
    ("Two forks rewrite 200 MiB", MEMORY, 600, "hold 200 fork 2 [ rewrite 200 meet 2 sleep 100 ] wait"),
    ("5 ms of CPU", CPU, 0.005, "spin 5"),
    ("An orphan uses 0.8 s", CPU, 0.8, "fork 1 [ fork 1 [ become leader spin 800 ] ] outlive"),
    ("Nobody waits for four children of 0.2 s", CPU, 0.8, "ignore 17 each 4 [ spin 200 ]"),
    ("Twenty brief children write 5 MiB each", WRITTEN, 100, "each 20 [ write 5 ]"),
]


def median_of(program: Path, template: str, command: list[str], runs: int) -> float:
    values = []
    with tempfile.NamedTemporaryFile("r") as report:
        for _ in range(runs):
            subprocess.run([str(program), "-o", report.name, "-f", template, *command], check=True)
            values.append(sum(map(float, Path(report.name).read_text().split())))
    return statistics.median(values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build directory with the tests' workloads")
    parser.add_argument("--gnu-time", type=Path, default=Path("/usr/bin/time"))
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    build = arguments.build.resolve()

    print("| Workload | Truth | timem | GNU time |\n|---|--:|--:|--:|")
    for description, figure, truth, steps in CASES:
        command = [str(build / "tests/workloads/work"), *steps.split()]
        ours = median_of(build / "timem", figure.timem_format, command, arguments.runs)
        values = [truth, ours * figure.timem_scale]
        if figure.gnu_format:
            theirs = median_of(arguments.gnu_time, figure.gnu_format, command, arguments.runs)
            values.append(theirs * figure.gnu_scale)
        cells = [f"{value:.{figure.decimals}f} {figure.unit}" for value in values] + ["not given"]
        print(f"| {description} | {' | '.join(cells[:3])} |", flush=True)


if __name__ == "__main__":
    main()
