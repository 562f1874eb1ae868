"""--profile beside timem's other options, where it is hindered, and without harm to the command."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from harness import (AS_USER, BUILD, MIB, PROGRAMS, SANITIZED, TIMEM, Process, again_if, load_record, machine_was_busy,
                     measure, need_to_work, run, shell_words, timem)
from modules import build
from patching import need_patching
from profiles import FIND_SAMPLER, assert_adds_up, each_method, known, need_profiler, profile, seconds, with_profile
from skips import not_applicable

TIMERS = {"TIMEM_PROFILE_METHOD": "timer"}


@again_if(machine_was_busy)
def test_falls_back_to_timers_and_says_so():
    need_profiler("timer")
    result = measure("--profile", known("-g"), "brief", "brief", under=[build(PROGRAMS / "profile" / "forbid.c"), *AS_USER])
    assert result.record["profile"]["method"] == "timer" and seconds(with_profile(result, ""), "ten") > 0.04
    assert "sampled by preloaded timers: perf events are forbidden" in result.err and "at up to 199 Hz, by timers" in result.err


def test_timers_cannot_enter_a_static_program():
    result = profile(known("-static"), "shares", method="timer")
    assert "statically linked" in result.err and seconds(result, "[not sampled]") > 0.4
    assert_adds_up(result)


def test_timers_beside_the_helper():
    result = profile("--preload=threads,heap", known("-g"), "threads", method="timer")
    assert len(result.record["threads"]) == 4 and seconds(result, "sixty") > 0.2


@each_method
def test_no_system_call_is_interrupted(method):
    assert profile(known("-g"), "no_interruptions", method=method, rate="=5000").status == 0


@pytest.mark.parametrize("scenario", ["seccomp", "mlock"])
def test_timers_leave_strict_programs_alone(scenario):
    limited = ["prlimit", f"--memlock={8 * MIB}", "setpriv", "--bounding-set=-ipc_lock", "--inh-caps=-ipc_lock"]
    need_to_work(*limited, "true")
    result = profile(*limited, build("strict.c"), scenario, "busy", method="timer", under=[], env={"MALLOC_ARENA_MAX": 1})
    assert (result.status, result.out) == (0, "fine\n")


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
@again_if(machine_was_busy)
def test_timers_in_sanitized_programs(sanitizer):
    if SANITIZED:
        not_applicable("the timers are the same in the sanitized build")
    program = known(f"-fsanitize={sanitizer}")
    need_to_work(str(program))
    result = profile("-q", program, "cancel", "brief", method="timer")
    assert result.status == 0 and seconds(result, "ten", "total_s") > 0.03


@each_method
@pytest.mark.parametrize("end", ["killed", "timed out"])
def test_a_job_that_is_ended_keeps_its_profile(method, end):
    need_profiler(method)
    limit = ["--timeout", "0.5"] if end == "timed out" else []
    with Process([TIMEM, "--profile", "--json", "record.json", *limit, known("-g"), "forever"], {"TIMEM_PROFILE_METHOD": method}) as job:
        if not limit:
            assert job.read_line() == "ready\n"
            os.killpg(job.pid, signal.SIGTERM)
        result = job.finish()
    result.record = load_record("record.json")
    assert result.status == (124 if limit else 143) and seconds(with_profile(result, ""), "forever", "total_s") > 0


def test_attaches_to_every_thread_of_a_running_tree():
    with Process([*AS_USER, "sh", "-c", '"$0" server; :', known("-g")]) as job:
        assert job.read_line() == "ready\n"
        result = profile("--timeout", "0.5", "--pid", job.pid)
        assert job.poll() is None
        refused = measure("--profile", "--timeout", "0.01", "--pid", job.pid, env=TIMERS)
    assert seconds(result, "sixty", "total_s") > 0.7 * result.metrics["cpu_s"] > 0
    assert seconds(result, "server", "wait_s") > 0.3 and result.profile["whole_stacks_percent"] >= 95
    assert_adds_up(result)
    assert not refused.record.get("profile") and "cannot be preloaded into a running process" in refused.err


def test_attaches_after_the_first_thread_has_ended():
    with Process([*AS_USER, known("-g"), "first_thread_ends"]) as job:
        assert job.read_line() == "ready\n"
        result = profile("--timeout", "0.2", "--pid", job.pid, rate="=999")
    assert seconds(result, "sixty", "total_s") > 0 and result.profile["whole_stacks_percent"] >= 95


def test_attaches_while_threads_come_and_go():
    with Process([*AS_USER, known("-g"), "passing_threads"]) as job:
        assert job.read_line() == "ready\n"
        for _ in range(5):
            assert profile("--timeout", "0.01", "--pid", job.pid).profile["method"] == "perf"


def test_another_users_process_is_refused_with_the_cause():
    if os.geteuid() != 0:
        not_applicable("that takes two users")
    need_profiler()
    with Process(["sleep", "60"]) as job:
        result = measure("--profile", "--timeout", "0.01", "--pid", job.pid, under=AS_USER)
    assert not result.record.get("profile") and "another user's" in result.err


@again_if(machine_was_busy)
def test_timers_spare_a_small_signal_stack():
    result = profile(known("-g"), "small_signal_stack", "brief", method="timer")
    assert result.status == 0 and seconds(result, "ten") > 0.02


@again_if(machine_was_busy)
def test_timers_get_back_the_slots_of_threads_that_were_killed_in_the_handler():
    # Under this limit there are 64 slots.
    killer = build(PROGRAMS / "profile" / "killed_in_handler.c")
    result = profile("prlimit", f"--as={64 * MIB}", killer, 70, known("-g"), "brief", "brief", method="timer", under=[])
    assert result.status == 0 and seconds(result, "ten") > 0.02


def test_stacks_are_whole_across_timed_calls():
    need_patching()
    result = profile("--functions", "main,sixty,thirty", known("-g"), "shares")
    assert any(re.search(";_start;.*;main;.*sixty", stack) for stack in result.stacks)
    assert "[signal]" not in result.functions


def test_timers_leave_a_limited_address_space_to_the_job():
    result = profile("prlimit", f"--as={64 * MIB}", "dd", "if=/dev/zero", "of=/dev/null", "bs=40M", "count=1", method="timer")
    assert result.status == 0, result.err


@each_method
def test_an_unreadable_program_is_not_sampled(method):
    shutil.copy(known("-g"), "known")
    Path("known").chmod(0o111)
    result = profile("./known", "longer", "brief", "brief", method=method)
    assert seconds(result, "[not sampled]") > 0.1 and "unreadable" in result.err


def test_second_profiler_without_locked_memory_to_spare():
    """The first takes all that the kernel allows a user, so no other test may run as that user."""
    need_profiler()
    limited = ["prlimit", "--memlock=0", *(word.replace("reuid=65534", f"reuid={100000 + os.getpid()}") for word in AS_USER)]
    inner = [TIMEM, "--profile", "--json", "inner.json", known("-g"), "brief", "brief"]
    assert run(*limited, TIMEM, "--profile", *inner).status == 0
    result = load_record("inner.json")
    assert result["profile"]["samples"] > 0 and "locked memory" in result["notes"]["profile"]


def test_with_privilege_system_time_has_stacks():
    if os.geteuid() != 0:
        not_applicable("that takes root")
    result = profile(known("-g"), "system_time", under=[])
    assert sum(time for stack, time in result.stacks.items() if ";system_time;" in stack and stack.endswith(";[system time]")) > 0.2
    assert_adds_up(result)


@pytest.mark.parametrize("sampler, complaint", [
    (None, "cannot run"), ("exit 7", "exited with status 7"), ("kill -SEGV $$", "killed by SIGSEGV")])
def test_a_failing_sampler_costs_only_the_profile(sampler, complaint):
    need_profiler("timer")
    shutil.copy(TIMEM, "timem")
    Path("timem-sampler").write_text(f"#!/usr/bin/env -S env --default-signal sh\n{sampler}\n")
    Path("timem-sampler").chmod(0o755 if sampler else 0o644)
    result = run("./timem", "--profile", "sh", "-c", "echo out; exit 3")
    assert (result.status, result.out) == (3, "out\n") and "profile: none" in result.err and complaint in result.err


@each_method
def test_a_sampler_that_is_killed_midway(method):
    need_profiler(method)
    script = f'{FIND_SAMPLER}; kill -KILL $sampler; "$0" brief; exit 3'
    result = timem("--profile", "sh", "-c", script, known("-g"), env={"TIMEM_PROFILE_METHOD": method})
    assert result.status == 3 and "timem-sampler was killed by SIGKILL" in result.err


def test_the_sampler_is_no_part_of_the_job():
    result = profile("--processes", "true")
    assert result.metrics["processes_started"] == 1 and "sampler" not in str(result.record["processes"]) + str(result.stacks)


def test_unknown_method_is_refused():
    result = timem("--profile", "true", env={"TIMEM_PROFILE_METHOD": "ptrace"})
    assert result.status == 125 and "'ptrace' is neither perf nor timer" in result.err


def test_the_sampler_is_not_run_by_hand():
    need_profiler("timer")
    result = run("sh", "-c", f"{shell_words([BUILD / 'timem-sampler'])} 3</dev/null")
    assert result.status == 2 and "is run by timem --profile" in result.err
