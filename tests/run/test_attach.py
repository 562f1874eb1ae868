"""--pid measures a running process and its descendants from now on, and never signals it."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest
from harness import (AS_USER, MIB, NO_LEAK_CHECK, TIMEM, WORKLOADS, Process, assert_injected, assert_mib, failing,
                     load_record, timem, work)


@contextmanager
def server(command):
    with Process(command, stdin=subprocess.PIPE) as process:
        process.read_line()
        yield process


@contextmanager
def watching(pid, *options, under=(), env=None):
    """Enters once timem has taken its first sample."""
    with Process([*under, TIMEM, "--json", "record.json", "--timeline", "-", "--pid", pid, *options], env=env) as process:
        process.columns = process.read_line().strip().split(",")
        assert process.read_line()
        yield process


def wait_for_row(watcher, name, least):
    while True:
        row = dict(zip(watcher.columns, watcher.read_line().strip().split(",")))
        if float(row[name]) >= least or float(row["time_s"]) > 30:
            return


def nudge(process):
    os.write(process.stdin.fileno(), b"x")


@pytest.mark.parametrize("call", ["ppoll", "rt_sigprocmask"])
def test_end_is_seen_where_a_call_fails(call):
    with server(work("say ready await")) as target, \
            watching(target.pid, under=failing(call, "EPERM"), env=NO_LEAK_CHECK) as watcher:
        nudge(target)
        assert watcher.finish().returncode == 0
    assert_injected()


@pytest.mark.parametrize("pidfd", [True, False], ids=["pidfd", "old kernel"])
def test_counts_from_now_until_the_end(pidfd):
    past = "hold 300 free spin 200 write 9 fork 1 [ spin 100 ] wait hold 50 say ready await"
    future = "each 10 [ write 1 spin 10 ] fork 2 [ hold 50 spin 100 await ] wait await"
    with server(work(f"{past} {future}")) as target, \
            watching(target.pid, under=() if pidfd else failing("pidfd_open", "ENOSYS"), env=NO_LEAK_CHECK) as watcher:
        nudge(target)
        wait_for_row(watcher, "memory_bytes", 150 * MIB)
        target.stdin.close()
        result = watcher.finish()
        # Still a zombie, so its parent can say what it used.
        usage = os.wait4(target.pid, 0)[2]
    record = load_record("record.json")
    metrics = record["metrics"]
    assert result.returncode == 0 and record["command"][:3] == [str(WORKLOADS / "work"), "hold", "300"]
    assert (record["pid"], record["exit"]["code"], record["exit"]["still_running"]) == (target.pid, None, False)
    assert 0.27 <= metrics["cpu_s"] <= usage.ru_utime + usage.ru_stime - 0.28
    assert metrics["written_bytes"] == 10 * MIB
    assert_mib(metrics["peak_memory_bytes"], 150)
    assert_mib(metrics["max_rss_bytes"], 100)
    if not pidfd:
        assert_injected()


def test_a_child_that_goes_as_it_is_read_counts_once():
    with server(work("say ready await each 1000 [ write 1 sleep 1 ] await")) as target, \
            watching(target.pid, "--sample-freq", 1000) as watcher:
        nudge(target)
        wait_for_row(watcher, "written_bytes", 1000 * MIB)
        target.stdin.close()
        assert watcher.finish().returncode == 0
    assert load_record("record.json")["metrics"]["written_bytes"] == 1000 * MIB


def test_existing_descendants_and_their_orphans():
    steps = "fork 1 [ fork 1 [ hold 60 say ready meet 2 write 3 spin 200 sleep 60000 ] await meet 2 ] wait outlive"
    with server(work(steps)) as target, watching(target.pid) as watcher:
        nudge(target)
        wait_for_row(watcher, "user_s", 0.1)
        wait_for_row(watcher, "written_bytes", 3 * MIB)
        watcher.terminate()
        watcher.finish()
    metrics = load_record("record.json")["metrics"]
    assert metrics["written_bytes"] == 3 * MIB and metrics["peak_processes"] == 3
    assert_mib(metrics["peak_memory_bytes"], 60)


@pytest.mark.parametrize("number, options, status", [(signal.SIGINT, [], 130), (signal.SIGTERM, [], 143), (0, ["--timeout", "0.3"], 124)])
def test_never_signals(number, options, status):
    with server([WORKLOADS / "witness", "signals"]) as target, watching(target.pid, *options) as watcher:
        os.kill(watcher.pid, signal.SIGUSR1)
        os.kill(watcher.pid, number)
        result = watcher.finish()
        target.send_signal(signal.SIGRTMAX)
        assert target.finish().out == ""
    assert result.status == status and f"process {target.pid} is still running" in result.err
    assert load_record("record.json")["exit"]["timed_out"] == (status == 124)


def test_another_users_process(as_user):
    if not AS_USER:
        pytest.skip("it takes root to run as two users")
    with server(work("hold 80 say ready await")) as target:
        result = timem("--json", "record.json", "--pid", target.pid, "--timeout", "0.1", under=as_user)
    metrics = load_record("record.json")["metrics"]
    assert result.returncode == 124 and metrics["written_bytes"] is None and metrics["disk_read_bytes"] is None
    assert_mib(metrics["peak_memory_bytes"], 80)


def test_timem_is_no_part_of_the_shell_that_it_watches():
    with Process(["sh", "-c", '"$0" --json record.json --timeout 0.2 --pid $$; :', TIMEM]) as shell:
        shell.finish()
    assert load_record("record.json")["metrics"]["peak_processes"] == 1


@pytest.mark.parametrize("arguments, message", [
    (["--pid", "99999999"], "cannot watch process 99999999: No such process"),
    (["--pid", "0"], "'0' is not a process id"),
    (["--pid", "-1"], "'-1' is not a process id"),
    (["--pid", "1", "true"], "--pid takes the place of a command"),
])
def test_refusals(arguments, message):
    result = timem(*arguments)
    assert result.returncode == 125 and message in result.err
