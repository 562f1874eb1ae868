"""Jobs whose memory is easy to get wrong, as an ordinary user. None waits for timem to look."""

import os
import subprocess
import tempfile
from contextlib import nullcontext
from pathlib import Path

import pytest
from harness import (BUILD, MIB, Process, again_if, assert_mib, machine_was_busy, measure, memory_was_in_doubt, need, run,
                     shell_words, work)
from memory_jobs import Job, Level, judge, make_job, neighbour, true_peak_mib
from skips import not_applicable


def is_alone(result):
    """Other tests may run meanwhile, and leave timem in doubt."""
    return not machine_was_busy(result.record)


def assert_sure_peak(result, mib, forks=0):
    """`mib` is without the memory that the workload and so many forks of it start with."""
    assert_mib(result.metrics["peak_memory_bytes"], true_peak_mib(BUILD, Job("", [Level(mib, forks)])))
    assert result.metrics["peak_memory_upper_bytes"] >= result.metrics["peak_memory_bytes"]
    assert "peak_memory_bytes" not in result.record["warnings"] or not is_alone(result), result.err


def assert_right_or_warned(result, mib, forks=0):
    outcome = judge(BUILD, Job("", [Level(mib, forks)]), result.record)
    assert outcome.verdict != "silently wrong" and not outcome.is_above_bound, str(outcome)


def slurm(memory_mib):
    return {"SLURM_JOB_ID": 1, "SLURM_MEM_PER_NODE": memory_mib, "SLURM_CPUS_ON_NODE": 1}


def waking(seconds):
    return f"repeat {seconds * 10} [ sleep 100 ]"


@pytest.mark.parametrize("seed", [4, 7, 12, 17])
def test_random_job(seed, as_user):
    """As in bench/memory.py, an odd seed has a neighbour, which may leave timem in doubt."""
    job = make_job(seed)
    with neighbour(BUILD, seed) if seed % 2 else nullcontext():
        result = measure(*work(job.steps), under=as_user)
    outcome = judge(BUILD, job, result.record)
    assert result.status == 0, result.err
    assert outcome.verdict in (["right"] if is_alone(result) and seed % 2 == 0 else ["right", "warned"]), str(outcome)
    assert outcome.upper_mib >= outcome.peak_mib and not outcome.is_above_bound, str(outcome)


@again_if(memory_was_in_doubt)
def test_short_peak_after_a_long_calm(as_user):
    steps = f"fork 200 [ {waking(6)} meet 200 hold 4 meet 400 sleep 500 free sleep 500 ] wait"
    result = measure("--budget", "peak_memory=100M", *work(steps), under=as_user)
    assert_sure_peak(result, 800, forks=200)
    assert result.status == 123


@again_if(memory_was_in_doubt)
def test_memory_given_up_and_taken_again_is_not_held_in_between(as_user):
    crowd = f"fork 200 [ {waking(5)} ]"
    other = "fork 1 [ meet 2 hold 200 free meet 4 meet 6 ]"
    steps = f"{crowd} {other} hold 200 sleep 3000 free meet 2 meet 4 hold 200 sleep 1500 meet 6 wait"
    assert_sure_peak(measure(*work(steps), under=as_user), 200, forks=201)


@again_if(memory_was_in_doubt)
def test_copy_on_write_after_many_harmless_forks(as_user):
    steps = "hold 500 each 80 [ sleep 20 ] fork 1 [ meet 2 ] rewrite 500 sleep 500 meet 2 wait"
    assert_sure_peak(measure(*work(steps), under=as_user), 1000)


@pytest.mark.parametrize("kind", ["shared", "memfd", "shm"])
@again_if(memory_was_in_doubt)
def test_shared_block_that_outlives_its_writers(kind, as_user):
    result = measure(*work(f"map {kind} 400 each 4 [ part 100 sleep 100 ] sleep 300"), under=as_user, env=slurm(4000))
    assert_sure_peak(result, 400)
    assert_mib(result.metrics["peak_needed_bytes"], 400)
    assert "--mem=500M would have fitted" in result.err


@again_if(memory_was_in_doubt)
def test_mapped_file_is_resident_but_not_needed(as_user):
    if run("stat", "-f", "-c", "%T", "/var/tmp").out == "tmpfs\n":
        not_applicable("/var/tmp is a tmpfs")
    result = measure(*work("map file 400 scan 400 sleep 300"), under=as_user, env=slurm(300))
    assert_sure_peak(result, 400)
    assert_mib(result.metrics["peak_needed_bytes"], 1)
    assert "outgrew" not in result.err


@again_if(memory_was_in_doubt)
def test_open_file_in_tmpfs_is_needed_but_not_resident(as_user):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as directory:
        os.chmod(directory, 0o777)
        script = f"exec 3>{directory}/file; head -c 200M /dev/zero >&3; exec {shell_words(work('sleep 500'))}"
        result = measure("sh", "-c", script, under=as_user)
    assert_mib(result.metrics["peak_needed_bytes"], 200)
    assert result.metrics["peak_memory_bytes"] < 32 * MIB


def test_thousands_of_processes_are_counted_or_noted():
    result = measure(*work("fork 4000 [ meet 4001 ] sleep 200 meet 4001 wait"))
    assert result.status == 0, result.err
    assert result.metrics["peak_processes"] == 4001 or "peak_processes" in result.notes


def test_virtual_size_is_never_below_the_resident():
    for _ in range(60):
        metrics = measure("true").metrics
        assert metrics["peak_virtual_bytes"] is None or metrics["peak_virtual_bytes"] >= metrics["max_rss_bytes"]


def measure_beside(neighbours_steps, steps, as_user):
    """The job and the neighbour can `meet`."""
    with Process([*as_user, *work(f"counter arrivals {neighbours_steps} await")], stdin=subprocess.PIPE):
        return measure(*work(f"counter arrivals {steps}"), under=as_user)


@pytest.mark.parametrize("kind", ["private", "shared", "shm"])
@again_if(memory_was_in_doubt)
def test_neighbour_that_grows_with_the_job_is_not_counted(kind, as_user):
    """It takes its memory just as a worker of the job fills a shared block and ends."""
    result = measure_beside(f"meet 2 map {kind} 500 rewrite 500 meet 4",
                            "hold 50 map shared 100 meet 2 each 1 [ part 100 sleep 250 ] meet 4 sleep 300", as_user)
    assert_mib(result.metrics["peak_memory_bytes"], 151)
    assert_mib(result.metrics["peak_needed_bytes"], 150)


def test_neighbour_that_shrinks_hides_no_peak(as_user):
    """The machine's total stays level, since the neighbour frees as much as the job takes."""
    result = measure_beside("fork 10 [ hold 30 meet 21 free meet 42 meet 63 hold 30 await ]",
                            "fork 10 [ meet 21 hold 30 meet 42 meet 63 free sleep 300 ] "
                            "sleep 1000 meet 21 meet 42 sleep 300 meet 63 wait", as_user)
    assert_right_or_warned(result, 300, forks=10)


@pytest.mark.parametrize("fill", ["sleep 200 meet 2 {} meet 4", "{} sleep 200 meet 2 meet 4"], ids=["meanwhile", "later"])
def test_neighbour_that_frees_shared_memory_hides_none(fill, as_user):
    """Workers fill a block and end unseen, so only the machine's count shows those pages."""
    fill = fill.format("fork 16 [ part 5 ] wait")
    result = measure_beside("map shm 55 rewrite 55 meet 2 free meet 4",
                            f"map shm 80 {fill} sleep 200 hold 100 sleep 300", as_user)
    assert_right_or_warned(result, 180)


def assert_no_doubt(result):
    assert result.status == 0, result.err
    assert not {"peak_memory_bytes", "peak_needed_bytes"} & set(result.record["warnings"]), result.err
    assert result.metrics["peak_memory_upper_bytes"] >= result.metrics["peak_memory_bytes"]


@again_if(machine_was_busy)
def test_ordinary_build_gets_no_warning():
    need("cc")
    for number in range(40):
        Path(f"{number}.c").write_text(f'#include <stdio.h>\nint f(void) {{ return puts("{number}"); }}\n')
    assert_no_doubt(measure(need("make"), "-j2", *(f"{number}.o" for number in range(40)), env={"MAKEFLAGS": ""}))


@again_if(machine_was_busy)
def test_ordinary_pipeline_gets_no_warning():
    assert_no_doubt(measure("sh", "-c", "seq 1000000 | sort -r | gzip -1 | wc -c"))


@again_if(machine_was_busy)
def test_mean():
    """A busy machine stretches the changes of level, so their time counts as unknown."""
    metrics = measure(*work("sleep 1000 fork 2 [ hold 50 meet 2 sleep 1000 ] wait sleep 500")).metrics
    unknown_s = metrics["wall_s"] - 2.5
    mib_s = metrics["mean_memory_bytes"] / MIB * metrics["wall_s"]
    # Each of the two changes may be placed up to 0.1 s early or late.
    assert 100 * 0.8 <= mib_s <= 100 * (1.2 + unknown_s) + 4 * metrics["wall_s"]


@again_if(machine_was_busy)
def test_mean_of_a_steady_job():
    metrics = measure(*work("hold 100 fork 2 [ sleep 1000 ] wait")).metrics
    assert 101 * 0.9 / metrics["wall_s"] <= metrics["mean_memory_bytes"] / MIB <= metrics["peak_memory_bytes"] / MIB
