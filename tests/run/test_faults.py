"""Each system call that timem makes fails in turn, and the command never notices.

The calls are found by tracing, so a new one is tested as soon as timem makes it. As a rule each
fails throughout a run. With SWEEP=all in the environment, as `make sweep` has it, each also fails
with every error and at each of its occurrences alone, in more kinds of run.
"""

import json
import os
import re
import subprocess
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from devices import Nvidia
from harness import BUILD, MIB, NO_LEAK_CHECK, SANITIZED, TIMEM, built_with, load_record, need_to_work, run, shell_words, work

EXHAUSTIVE = os.environ.get("SWEEP") == "all"
__test__ = EXHAUSTIVE or not SANITIZED

ERRORS = ["ENOSYS", "EPERM", "ENOMEM", "EMFILE", "EIO", "EACCES"]
# A call that gives one of these for ever is rightly tried again for ever.
PASSING_ERRORS = ["EINTR", "EAGAIN"]
# They have no way to tell of a failure.
INFALLIBLE = {"getpid", "getppid", "gettid", "getuid", "geteuid", "getgid", "getegid", "getpgrp", "umask", "exit_group"}
# libc takes any answer of brk's for an address, and the sanitizers do not survive a failure of the others.
ALLOCATING = {"brk", "mmap", "munmap", "mprotect", "madvise"} if SANITIZED else {"brk"}
SPAWNING = {"vfork", "fork", "clone", "clone3"}
# Where the kernel has no vDSO, the time comes from the same call as the CPU clocks. It cannot fail.
TELLS_TIME = re.compile(r"clock_gettime\(CLOCK_(MONOTONIC|REALTIME)")

HELD = 12 * MIB
SPUN_S = 0.004


def job(plateau_ms, status):
    """Two children and an orphan, whose costs are known."""
    return work(f"say ran push all fork 1 [ fork 1 [ spin 4 ] ] fork 2 [ hold 12 meet 2 sleep {plateau_ms} ] "
                f"spin 4 wait outlive pop all read 1 write 1 exit {status}")


@dataclass
class Scene:
    options: list
    program: Path = TIMEM
    under: list = field(default_factory=list)
    env: dict = field(default_factory=dict)
    runs: int = 1
    status: int = 3

    def play(self, *tampering, plateau_ms=15 if EXHAUSTIVE else 5):
        for path in Path().glob("out.*"):
            path.unlink()
        began = time.monotonic()
        words = job(plateau_ms, self.status)
        if self.program.name == "timem-bench":
            words = [shell_words(words)]
        result = run(*self.under, "strace", "-o", "trace", *tampering, self.program, *self.options,
                     *words, env={**self.env, **NO_LEAK_CHECK})
        result.elapsed_s = time.monotonic() - began
        result.trace = [line for line in Path("trace").read_text().splitlines() if re.match(r"\w+\(", line)]
        return result

    def calls_before_main(self, trace):
        """How many are libc's own. Its start is the same in any run, and ends by tidying its mappings."""
        run("strace", "-o", "trace", self.program, "--version", env={**self.env, **NO_LEAK_CHECK})
        common = os.path.commonprefix([names_in(trace), names_in(Path("trace").read_text().splitlines())])
        if SANITIZED:
            return len(common)
        return max(place + 1 for place, name in enumerate(common) if name in ("execve", "mprotect", "munmap"))


def names_in(trace):
    return [line.partition("(")[0] for line in trace]


def with_gpu():
    gpu = Nvidia()
    return Scene(["--gpu", "--json", "-"], under=gpu.under, env=gpu.env)


def one_rank(*options):
    if not built_with("JANSSON"):
        pytest.skip("built without jansson")
    return Scene([*options, "--json", "-"], program=BUILD / "timem-mpi")


SCENES = {
    "gnu": lambda: Scene(["-f", "%e %M"]),
    "record": lambda: Scene(["--json", "-", "--network-stats", "-e", "page-faults,PAPI_L2_DCM", "--preload=threads"]),
    "files": lambda: Scene(["--json", "out.json", "--timeline", "out.rows", "--csv", "out.csv", "--html", "out.html",
                            "--processes", "--live", "--timeout", "1h", "--budget", "wall=1h"]),
    "rank": one_rank,
}
if EXHAUSTIVE:
    SCENES |= {
        "default": lambda: Scene([]),
        "gpu": with_gpu,
        "series": lambda: Scene(["--repeat", "2", "--budget", "wall=1h", "--json", "-", "--csv", "out.csv", "-a",
                                 "--html", "out.html", "--trace", "out.trace"], runs=2, status=0),
        "profile": lambda: Scene(["--profile=999", "--json", "-", "--folded", "out.folded", "--pprof", "out.pprof"]),
        "timers": lambda: Scene(["--profile=999", "--json", "-"], env={"TIMEM_PROFILE_METHOD": "timer"}),
        "functions": lambda: Scene(["--functions", "main,libc.so.6:waitpid", "--preload=kernels,ranges", "--json", "-"]),
        "bench": lambda: Scene(["-Ni", "-r", "2", "--output=inherit", "--json", "-", "--export-json", "out.export"],
                               program=BUILD / "timem-bench", runs=2, status=0),
        "kept rank": lambda: one_rank("--gather-dir", "kept"),
    }


def faults_for(scene):
    """(call, error, when), in strace's terms, and how often the call is made when all goes well."""
    trace = scene.play().trace
    names = names_in(trace)
    libcs = Counter(names[:scene.calls_before_main(trace)])
    before_command = Counter(names[:max(place for place, name in enumerate(names) if name in SPAWNING)])
    spared = INFALLIBLE | ALLOCATING | set(names_in(filter(TELLS_TIME.match, trace)))
    for number, (call, count) in enumerate(sorted(Counter(names).items())):
        if call in spared or count == libcs[call]:
            continue
        for first in sorted({libcs[call] + 1, before_command[call] + 1} - {count + 1}):
            for error in ERRORS if EXHAUSTIVE else [ERRORS[number % len(ERRORS)]]:
                yield call, error, f"{first}+", count
        errors = ERRORS + PASSING_ERRORS
        for nth in range(libcs[call] + 1, count + 1) if EXHAUSTIVE else []:
            for error in errors if count <= 12 else [errors[nth % len(errors)]]:
                yield call, error, str(nth), count


def find_record(scene, result):
    """Wherever it went: stderr takes it when its file cannot."""
    if "out.json" in scene.options and Path("out.json").exists():
        return load_record("out.json")
    for stream in (result.out, result.err):
        if start := re.search(r'^\{\s*"format"', stream, re.MULTILINE):
            Path("found.json").write_text(json.dumps(json.JSONDecoder().raw_decode(stream, start.start())[0]))
            return load_record("found.json")
    return None


def wrong_figures(record, bounds):
    """Those that are neither within their bounds, nor null, nor qualified by a note."""
    figures = {**record["metrics"], **{name: item and item["value"] for name, item in record["counters"].items()}}
    return [f"{name} is {figures[name]}" for name, (low, high, *notes) in bounds.items()
            if figures.get(name) is not None and not low <= figures[name] <= high
            and not any(note in record["notes"] for note in [name, *notes])]


def exact_bounds(result):
    return {
        "wall_s": (SPUN_S, result.elapsed_s),
        "cpu_s": (SPUN_S, 5 * result.elapsed_s),
        "max_rss_bytes": (HELD / 2, 4 * HELD),
        "peak_memory_bytes": (HELD / 2, 4 * HELD),
        "read_bytes": (MIB, 1.1 * MIB),
        # A planner that is killed as it starts can leave its run of the loader to timem.
        "written_bytes": (MIB, MIB + 20, "functions"),
        "minor_faults": (10, 20000),
        "page-faults": (10, 20000),
    }


# These hold only if timem gets its turn in time, so the test suite leaves them to the sweep.
SAMPLED_BOUNDS = {
    "cpu_s": (2 * SPUN_S, 60, "orphans"),
    "peak_memory_bytes": (2 * HELD, 4 * HELD, "processes"),
    "peak_virtual_bytes": (2 * HELD, 1 << 40, "processes"),
    "peak_processes": (3, 5, "processes"),
}


def is_rightly_refused(result, call, scene):
    """An output that cannot be opened before the run, or no process at all. timem-bench also fails if it loses its results."""
    if result.returncode == 125 and scene.program.name == "timem-bench" and result.out.count("ran ") == scene.runs:
        return call == "write" or re.search("cannot write|could not be kept", result.err)
    if result.returncode == 125 and call in SPAWNING:
        return "cannot fork" in result.err and result.out.count("ran ") < scene.runs
    return result.returncode == 125 and result.out == "" and re.search(r"\bout\.\w+: |\bkept\b|bench: /dev/null: ", result.err)


def complaints(scene, call, error, when, usual_count):
    tampering = ["-e", f"trace={call}", "-e", f"inject={call}:error={error}:when={when}"]
    try:
        result = scene.play(*tampering)
    except subprocess.TimeoutExpired:
        return ["it hangs"]
    if is_rightly_refused(result, call, scene):
        return []
    if result.returncode != scene.status or len(re.findall(r"^ran \d+$", result.out, re.MULTILINE)) != scene.runs:
        return [f"status {result.returncode}, output {result.out[:40]!r}, errors {result.err[:200]!r}"]
    if len(result.trace) > 100 + 10 * usual_count + 1000 * result.elapsed_s:
        return [f"it spins: {len(result.trace)} calls"]
    record = find_record(scene, result)
    if not record:
        return ["there is no record"] if "--json" in scene.options and call != "write" else []
    if EXHAUSTIVE and wrong_figures(record, SAMPLED_BOUNDS):
        # A busy machine may have kept timem from looking. Here it has ample time.
        again = find_record(scene, scene.play(*tampering, plateau_ms=1000))
        if again and (wrong := wrong_figures(again, SAMPLED_BOUNDS)):
            return wrong
    return wrong_figures(record, exact_bounds(result))


@pytest.mark.parametrize("name", SCENES)
def test_each_call_fails_in_turn(name):
    need_to_work("strace", "-o", "/dev/null", "true")
    scene = SCENES[name]()
    faults = list(faults_for(scene))
    assert SPAWNING & {call for call, *_ in faults}
    found = []
    for fault in faults:
        for complaint in complaints(scene, *fault):
            found.append("inject={}:error={}:when={}: ".format(*fault) + complaint)
            print(found[-1], flush=True)
    print(f"{name}: {len(faults)} faults in {len({call for call, *_ in faults})} calls")
    assert not found
