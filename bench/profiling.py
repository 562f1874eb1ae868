#!/usr/bin/env python3
"""What --profile costs and finds on real programs, beside perf and py-spy at the same rate.

Run it as an ordinary user. py-spy is taken from the PATH, if it is there.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from comparing import build_work

SOURCE = Path(__file__).resolve().parent.parent
RATE = "199"
PYTHON_JOB = """
import json, re, zlib
text = json.dumps([{"key": number, "words": ["a", "b", str(number)]} for number in range(20000)])
for _ in range(60):
    zlib.compress(json.dumps(json.loads(text)).encode())
    sum(len(word) for word in re.findall(r"\\w+", text))
"""
CXX_JOB = """
#include <array>
#include <future>
#include <map>
#include <regex>
template <int N> int f(std::string s) {
    std::map<std::array<char, N>, std::vector<std::string>> m;
    m[{}].push_back(s);
    return std::regex_match(s, std::regex("a+")) + std::async([&] { return m.size(); }).get();
}
int g(std::string s) { return f<1>(s) + f<2>(s) + f<3>(s); }
"""
LAMMPS_JOB = """
lattice fcc 0.8442
region box block 0 10 0 10 0 10
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 87287
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
fix 1 all nve
run 1500
"""


@dataclass
class Run:
    job_wall_s: float
    job_cpu_s: float
    own_cpu_s: float
    after_s: float  # from the job's end to the profiler's


def prepare() -> dict[str, list[str]]:
    words = b"".join(path.read_bytes() for path in sorted((SOURCE / "src").rglob("*.[ch]"))).split()
    Path("text").write_bytes(b" ".join(random.Random(1).choices(words, k=400_000)))
    for name, text in {"job.py": PYTHON_JOB, "job.cpp": CXX_JOB, "job.lmp": LAMMPS_JOB}.items():
        Path(name).write_text(text)
    return {"xz": ["xz", "-T1", "-c", "text"], "cc1plus": ["g++", "-O2", "-S", "job.cpp"],
            "python": ["/usr/bin/python3", "job.py"], "lammps": ["lmp", "-log", "none", "-in", "job.lmp"]}


def cpu_of(command: list[str]) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    return float(usage.ru_utime + usage.ru_stime)


def run(profiler: list[str], job: list[str]) -> Run:
    """The job times itself, so that each profiler is measured alike."""
    script = 'TIMEFORMAT="%R %U %S"; { time "$@" >/dev/null 2>&1 && echo $EPOCHREALTIME >&2; } 2>times'
    Path("times").unlink(missing_ok=True)
    all_cpu_s = cpu_of([*profiler, "bash", "-c", script, "bash", *job])
    if profiler[:1] == ["perf"]:
        all_cpu_s += cpu_of(["perf", "script", "--no-inline"])
    wall_s, user_s, system_s, end = map(float, Path("times").read_text().replace(",", ".").split())
    return Run(wall_s, user_s + system_s, all_cpu_s - user_s - system_s, time.time() - end)


def show(label: str, value: float, target: float, unit: str = "", is_floor: bool = False) -> None:
    holds = value >= target if is_floor else value <= target
    print(f"  {label:28} {value:7.3f}{unit:2} {'within' if holds else 'PAST'} {target}", flush=True)


def measure(name: str, job: list[str], timem: str, rounds: int) -> None:
    profilers: dict[str, list[str]] = {
        "bare": [], "timem": [timem, f"--profile={RATE}", "--json", "record.json"],
        "perf": ["perf", "record", "-F", RATE, "--call-graph", "dwarf", "--user-callchains", "--"]}
    if name == "python" and shutil.which("py-spy"):
        profilers["py-spy"] = ["py-spy", "record", "-r", RATE, "--native", "--subprocesses", "-o", "spy.svg", "--"]
    runs: dict[str, list[Run]] = {label: [] for label in profilers}
    whole, order = [], random.Random(1)
    for _ in range(rounds):
        for label in order.sample(list(profilers), len(profilers)):
            runs[label].append(run(profilers[label], job))
        whole.append(json.loads(Path("record.json").read_text())["profile"]["whole_stacks_percent"])

    ours = runs["timem"]
    own_s = statistics.median(one.own_cpu_s for one in ours)
    slowdowns = [100 * (one.job_wall_s / bare.job_wall_s - 1) for one, bare in zip(ours, runs["bare"])]
    print(f"{name}: {statistics.median(one.job_wall_s for one in runs['bare']):.2f} s bare;"
          f" slowdowns from {min(slowdowns):.1f}% to {max(slowdowns):.1f}%")
    show("slowdown", statistics.median(slowdowns), 1, "%")
    show("own CPU, of the job's", statistics.median(100 * one.own_cpu_s / one.job_cpu_s for one in ours), 3, "%")
    for peer, target in [("perf", 0.5), ("py-spy", 0.1)]:
        if peer in runs:
            show(f"own CPU, to {peer}'s", own_s / statistics.median(one.own_cpu_s for one in runs[peer]), target)
    show("whole stacks", statistics.mean(whole), 99, "%", is_floor=True)
    show("report after the exit", statistics.median(one.after_s for one in ours), 0.1, " s")


def measure_slowdown(timem: str, rounds: int) -> None:
    """On a shared machine the real jobs vary by far more than 1%. A loop that stays in its registers does not."""
    job = ["./work", str(build_work(0.4))]
    slowdowns = [100 * (run([timem, f"--profile={RATE}"], job).job_wall_s / run([], job).job_wall_s - 1) for _ in range(rounds)]
    low, median, high = statistics.quantiles(slowdowns)
    print(f"steady loop: quartiles {low:.1f}% and {high:.1f}%")
    show("slowdown", median, 1, "%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--jobs", default="", metavar="TEXT", help="only the jobs with this in their names")
    arguments = parser.parse_args()
    timem = str(arguments.build.resolve() / "timem")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name, job in prepare().items():
            if arguments.jobs in name:
                measure(name, job, timem, arguments.rounds)
        if arguments.jobs in "steady loop":
            measure_slowdown(timem, 10 * arguments.rounds)


if __name__ == "__main__":
    main()
