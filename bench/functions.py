#!/usr/bin/env python3
"""What --functions costs and how many functions it can patch, beside `uftrace record -P`."""

import argparse
import json
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("calls.c")
CALLS = 2_000_000
SLOW_CALLS = 100_000
UFTRACE = ["uftrace", "record", "--no-libcall", "--no-event", "--match=glob"]


def cpu_seconds(command: list[str]) -> float:
    """Of the whole tree, so each tool pays for its side processes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def medians(commands: dict[str, list[str]], rounds: int) -> dict[str, float]:
    times: dict[str, list[float]] = {label: [] for label in commands}
    order = random.Random(1)
    for _ in range(rounds):
        for label in order.sample(list(commands), len(commands)):
            times[label].append(cpu_seconds(commands[label]))
    return {label: statistics.median(values) for label, values in times.items()}


def verdict(is_met: bool, target: str) -> str:
    return f"target {target}: {'met' if is_met else 'MISSED'}"


def check_counts(timem: list[str]) -> None:
    """A tool that had patched nothing would look cheap."""
    subprocess.run([*timem, "--functions=step", "./calls", "1000"], check=True)
    subprocess.run([*UFTRACE, "-P", "step", "./calls", "1000"], check=True)
    report = subprocess.run(["uftrace", "report"], check=True, capture_output=True, text=True).stdout
    assert json.loads(Path("record.json").read_text())["regions"][0]["calls"] == 1000
    assert re.search(r"\b1000 +step$", report, re.M), report


def cost_of_a_call(timem: list[str], rounds: int) -> None:
    subprocess.run(["cc", "-O2", SOURCE, "-o", "calls"], check=True)
    subprocess.run(["cc", "-O2", "-finstrument-functions", SOURCE, "-o", "instrumented"], check=True)
    check_counts(timem)
    tools = {
        "bare": (["./calls"], CALLS),
        "uftrace -P": ([*UFTRACE, "-P", "step", "./calls"], CALLS),
        "--functions": ([*timem, "--functions=step", "./calls"], CALLS),
        "--functions --region-cpu": ([*timem, "--functions=step", "--region-cpu", "./calls"], SLOW_CALLS),
        "--preload=functions": ([*timem, "--preload=functions", "./instrumented"], CALLS),
    }
    times = medians({f"{label} {n}": [*command, str(n)] for label, (command, count) in tools.items() for n in (0, count)},
                    rounds)
    each = {label: 1e9 * (times[f"{label} {count}"] - times[f"{label} 0"]) / count for label, (_, count) in tools.items()}
    added = {label: ns - each["bare"] for label, ns in each.items() if label != "bare"}
    print("CPU time added to a call")
    for label, ns in added.items():
        ratio = ns / added["uftrace -P"]
        print(f"  {label:26}{ns:6.0f} ns  {ratio:5.2f} of uftrace's",
              verdict(ratio <= 0.5, "0.5") if label == "--functions" else "")


def coverage(timem: list[str], name: str, pattern: str, command: list[str]) -> None:
    subprocess.run([*timem, "--functions", pattern, *command], check=True, stdout=subprocess.DEVNULL)
    patches = json.loads(Path("record.json").read_text())["patches"]
    share = patches["timed"] / patches["matched"]
    print(f"{name}: {patches['timed']} of {patches['matched']} named functions are timed, {100 * share:.2f}%",
          verdict(share >= 0.98, "98%"))


def start_of_lammps(timem: list[str], lmp: str, rounds: int) -> None:
    times = medians({"bare": [lmp, "-h"],
                     "uftrace": [*UFTRACE, "--force", "-P", "*@liblammps", lmp, "-h"],
                     "timem": [*timem, "--functions=liblammps:*", lmp, "-h"]}, rounds)
    ratio = times["timem"] / times["uftrace"]
    print("CPU time of lmp -h with all of liblammps patched:", *(f"{label} {s:.2f} s," for label, s in times.items()),
          f"{ratio:.2f} of uftrace's", verdict(ratio <= 0.4, "0.4"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    timem = [str(arguments.build.resolve() / "timem"), "-q", "--json", "record.json"]
    lmp = shutil.which("lmp")
    if not shutil.which("uftrace") or not lmp:
        parser.error("this needs uftrace and LAMMPS")
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        cost_of_a_call(timem, arguments.rounds)
        coverage(timem, "Python", ":*", ["/usr/bin/python3", "-c", "pass"])
        coverage(timem, "liblammps", "liblammps:*", [lmp, "-h"])
        start_of_lammps(timem, lmp, arguments.rounds)


if __name__ == "__main__":
    main()
