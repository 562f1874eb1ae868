"""Random jobs whose peak memory is known by construction, as steps for tests/workloads/work.

A job is a few phases, one after another. In each, groups of workers start, stay calm, and take
their memory together. While they hold it, up to four more processes take turns with memory of
their own, each for 0.2 s or more. The largest of those turns is the peak of the phase.
"""

import os
import random
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

MIB = 1 << 20
WORK = "tests/workloads/work"
MOST_WORKERS = 500
MOST_MIB = 1450  # with the processes' own memory, under 1.5 GiB
MOST_MAPPED_MIB = 4096  # summed over the workers that share it, or their page tables take seconds
SHARED = ["shared", "memfd", "shm"]
KINDS = ["private", "thp", "exec", "separate", "inherited", "copied", "common", "file", "kept", "idle"]
# The link to the job's own program, which lets a plan do without a path.
EXEC = "exec /proc/self/exe counter arrivals"


@dataclass
class Level:
    """What is there at one time."""
    mib: int = 0
    forks: int = 0
    execs: int = 0

    def __add__(self, other: "Level") -> "Level":
        return Level(self.mib + other.mib, self.forks + other.forks, self.execs + other.execs)


@dataclass
class Group:
    steps: str  # {ready} comes before the memory is taken, and {held} after
    level: Level
    members: int  # the processes that pass those two


@dataclass
class Job:
    steps: str
    levels: list[Level]


@dataclass
class Outcome:
    verdict: str  # right, warned or silently wrong
    truth_mib: float
    peak_mib: float
    upper_mib: float
    warning: str | None
    steps: str

    @property
    def is_above_bound(self) -> bool:
        return self.truth_mib - tolerance_mib(self.truth_mib) > self.upper_mib

    def __str__(self) -> str:
        return (f"{self.verdict}: {self.peak_mib:.1f} MiB, at most {self.upper_mib:.1f}, for {self.truth_mib:.1f}; "
                f"{self.warning or 'no warning'}\n  work {self.steps}")


def tolerance_mib(truth_mib: float) -> float:
    return 0.03 * truth_mib + 4


def log_uniform(rng: random.Random, low: int, high: int) -> int:
    return min(high, int(low * ((high + 1) / low) ** rng.random()))


def make_group(rng: random.Random, workers: int, mib: int) -> Group:
    """At most so many workers, and a parent for some kinds, with at most so much memory."""
    kind, backing = rng.choice(KINDS), rng.choice(SHARED)
    if kind == "idle":
        return Group(f"fork {workers} [ {{ready}} {{held}} ]", Level(0, workers), workers)

    if kind in ("private", "thp", "exec", "separate"):
        workers = min(workers, mib // 4 if kind == "thp" else mib)
        each = mib // workers
        take = f"map {({'thp': 'thp', 'separate': backing}).get(kind, 'private')} {each} rewrite {each}"
        level = Level(workers * each, execs=workers) if kind == "exec" else Level(workers * each, workers)
        return Group(f"fork {workers} [ {EXEC if kind == 'exec' else ''} {{ready}} {take} {{held}} free ]", level, workers)

    if kind == "kept":
        # Few, since the workers' own memory is gone by the time of the peak.
        workers = min(workers, mib, 16)
        each = mib // workers
        fill = f"{rng.choice(['each', 'fork'])} {workers} [ part {each} sleep {rng.choice([0, 20, 300 // workers])} ] wait"
        return Group(f"fork 1 [ map {backing} {workers * each} {{ready}} {fill} {{held}} ]", Level(workers * each, 1), 1)

    size = min(mib, MOST_MAPPED_MIB // workers)
    copied = 0
    if kind == "copied":
        workers = min(workers, mib // 2)
        size = min(size, max(mib // (workers + 1), 1) * rng.choice([1, 2]), mib // 2)
        copied = min(size, (mib - size) // workers)
    before, take = {
        "inherited": (f"hold {size}", ""),
        "copied": (f"hold {size}", f"rewrite {copied}"),
        "common": (f"map {backing} {size}", rng.choice([f"scan {size}", f"part {size // workers}"])),
        "file": (f"map file {size}", f"scan {size}"),
    }[kind]
    if take.startswith("part"):
        if size < workers:
            take = f"scan {size}"
        else:
            size -= size % workers
    return Group(f"fork 1 [ {before} fork {workers} [ {{ready}} {take} {{held}} ] wait ]",
                 Level(size + workers * copied, workers + 1), workers)


def make_phase(rng: random.Random, arrivals: int, mib: int, calm_ms: int) -> tuple[str, Level, int]:
    """The steps, the peak, and the count of arrivals at `meet` afterwards."""
    count, turns = rng.randint(1, 3), rng.choice([1, 1, 2, 3, 4])
    most = MOST_WORKERS - count - turns - 1
    workers = rng.choice([log_uniform(rng, 1, most), rng.randint(1, most)])
    turn_mib = rng.randint(0, mib // 2) if turns > 1 or rng.random() < 0.3 else 0
    groups = [make_group(rng, max(workers // count, 1), (mib - turn_mib) // count) for _ in range(count)]

    # Each member arrives once when it is ready and once when it has its memory; each turn adds one.
    members = sum(group.members for group in groups) + turns
    started, taken, over = arrivals + members, arrivals + 2 * members, arrivals + 2 * members + turns
    calm = rng.choice([f"sleep {calm_ms}", f"repeat {calm_ms // 100} [ sleep 100 ]"])
    ready, held = f"{calm} meet {started}", f"meet {over}"
    linger = f"sleep {rng.choice([0, 0, 300])}"
    steps = [group.steps.format(ready=ready, held=held).replace("free ]", f"free {linger} ]") for group in groups]
    for turn in range(turns):
        hold_ms = rng.choice([200, 200, 250, 400])
        use = f"hold {turn_mib} sleep {hold_ms} free" if turn_mib else f"sleep {hold_ms}"
        steps.append(f"fork 1 [ {ready} meet {taken + turn} {use} {held} ]")
    return " ".join([*steps, "wait"]), sum((group.level for group in groups), Level(turn_mib, turns)), over


def make_job(seed: int) -> Job:
    rng = random.Random(seed)
    own_mib = rng.choice([0, 0, rng.randint(1, 32)])
    steps, levels, arrivals = ["counter arrivals", f"hold {own_mib}" if own_mib else ""], [], 0
    phases = rng.randint(1, 3)
    for _ in range(phases):
        if rng.random() < 0.25:
            steps.append(f"each {rng.randint(10, 80)} [ sleep 5 ]")
        mib = rng.choice([log_uniform(rng, 32, MOST_MIB - own_mib), rng.randint(32, MOST_MIB - own_mib)])
        phase, level, arrivals = make_phase(rng, arrivals, mib, rng.choice([0, 300, 1500, 4000]) // phases)
        steps.append(phase)
        levels.append(level + Level(own_mib))
    return Job(" ".join(" ".join(steps).split()), levels)


@contextmanager
def running(command: list[str], directory: str | None = None) -> Iterator["subprocess.Popen[str]"]:
    """A process group that ends with the block."""
    with subprocess.Popen(command, cwd=directory, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True, start_new_session=True) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def neighbour(build: Path, seed: int = 0) -> Iterator[None]:
    """A process outside the job that keeps taking and freeing up to 2 GiB, private and shared."""
    rng = random.Random(f"neighbour {seed}")
    cycle = " ".join(f"{rng.choice(['hold', 'share'])} {log_uniform(rng, 128, 2048)} sleep {rng.choice([0, 100, 400])} "
                     f"free sleep {rng.choice([0, 50, 300])}" for _ in range(16))
    # By `await`, it also ends if this process is killed.
    with running([str(build / WORK), *f"thread 1 [ repeat 1000000 [ {cycle} ] ] await exit 0".split()]):
        yield


def smaps_mib(pid: int, field: str) -> float:
    lines = Path(f"/proc/{pid}/smaps").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) / 1024


@cache
def base_mib(build: Path, start: str) -> tuple[float, float]:
    """The memory of the first process before it takes any, and what each worker adds, by smaps."""
    count = 20
    steps = f"counter arrivals fork {count} [ {start} sleep 1 hold 1 free meet {count + 2} ] meet {count + 1} say ready wait"
    with tempfile.TemporaryDirectory() as scratch, running([str(build / WORK), *steps.split()], scratch) as root:
        assert root.stdout and root.stdout.readline()
        workers = Path(f"/proc/{root.pid}/task/{root.pid}/children").read_text().split()
        return smaps_mib(root.pid, "Rss"), sum(smaps_mib(int(pid), "Private_Dirty") for pid in workers) / count


def true_peak_mib(build: Path, job: Job) -> float:
    (root, fork), (_, program) = base_mib(build, ""), base_mib(build, EXEC)
    return root + max(level.mib + level.forks * fork + level.execs * program for level in job.levels)


def judge(build: Path, job: Job, record: dict[str, Any]) -> Outcome:
    truth = true_peak_mib(build, job)
    peak, upper = ((record["metrics"].get(name) or float("nan")) / MIB
                   for name in ("peak_memory_bytes", "peak_memory_upper_bytes"))
    warning = record["notes"]["peak_memory_bytes"] if "peak_memory_bytes" in record["warnings"] else None
    verdict = "right" if abs(peak - truth) <= tolerance_mib(truth) else "warned" if warning else "silently wrong"
    return Outcome(verdict, truth, peak, upper, warning, job.steps)
