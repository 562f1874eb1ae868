"""Runs --profile as an ordinary user, by either method, and reads what it found."""

import functools
from collections import Counter
from pathlib import Path

import pytest
from harness import AS_USER, PROGRAMS, built_with, measure, need_software_events
from modules import PRODUCTS, build

each_method = pytest.mark.parametrize("method", ["perf", "timer"])
# For a shell that is the command: sets $sampler to the pid of its own timem's sampler.
FIND_SAMPLER = "for child in $(cat /proc/$PPID/task/$PPID/children); do grep -q sampler /proc/$child/comm && sampler=$child; done"


def known(*flags, **options):
    """programs/profile/known.c, where any user can run it."""
    program = build(PROGRAMS / "profile" / "known.c", "-O2", *flags, **options)
    for directory in (Path(PRODUCTS.name), program.parent):
        directory.chmod(0o755)
    return program


@functools.cache
def need_profiler(method="perf"):
    if not built_with("LIBDW"):
        pytest.skip("built without libdw")
    if method == "perf":
        need_software_events()


def profile(*command, method="perf", under=AS_USER, env=None, rate=""):
    """The result gets `functions` by name, and `stacks`, in seconds by their folded lines."""
    need_profiler(method)
    result = measure(f"--profile{rate}", "--folded", "folded", *command, under=under,
                     env={"TIMEM_PROFILE_METHOD": method, **(env or {})})
    assert result.record.get("profile"), result.err
    return with_profile(result, Path("folded").read_text())


def with_profile(result, folded):
    result.profile = result.record["profile"]
    result.functions = {function["name"]: function for function in reversed(result.profile["functions"])}
    result.stacks = Counter()
    for line in folded.splitlines():
        stack, microseconds = line.rsplit(" ", 1)
        result.stacks[stack] += int(microseconds) / 1e6
    return result


def seconds(result, name, kind="self_s"):
    return result.functions[name][kind] if name in result.functions else 0


def assert_adds_up(result):
    assert sum(function["self_s"] for function in result.profile["functions"]) == pytest.approx(result.metrics["cpu_s"], abs=1e-3)
    assert sum(result.stacks.values()) == pytest.approx(result.metrics["cpu_s"], abs=1e-3)


def assert_known_shares(result):
    times = [seconds(result, name, "total_s") for name in ("sixty", "thirty", "ten")]
    assert [100 * time / sum(times) for time in times] == pytest.approx([60, 30, 10], abs=3)
    assert sum(times) > 0.8 * result.metrics["cpu_s"]
