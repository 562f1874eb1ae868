"""What a job waits for, as an ordinary user sees it."""

import fcntl
import os
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest
from harness import (NO_LEAK_CHECK, TIMEM, Process, again_if, assert_injected, failing, load_record, machine_was_busy,
                     measure, measure_until, need, shell_words, wait_for_state, work)

PYTHON = "/usr/bin/python3"


def assert_waited(record, **shares):
    """The causes have these shares of all the time in which the job neither ran nor waited for a core."""
    metrics, waits = record["metrics"], record["waits"]
    assert sum(waits.values()) == pytest.approx(metrics["idle_s"], abs=1e-3)
    # Some waits for a core escape the samples, and on a busy machine they can be long.
    margin = 0.1 * metrics["wall_s"] + metrics["cpu_s"] + metrics["cpu_wait_s"]
    assert metrics["wall_s"] - margin <= metrics["idle_s"] <= metrics["wall_s"]
    for cause, seconds in waits.items():
        assert seconds == pytest.approx(shares.get(cause, 0) * metrics["idle_s"], abs=margin), waits


def findings(record):
    return {finding["code"]: finding["text"] for finding in record["findings"]}


def python(code):
    return [need(PYTHON), "-c", f"import multiprocessing, select, socket, threading, time\n{code}"]


def released_later(release, *command, **options):
    """Calls `release` once the job has run for a second."""
    def seen(row):
        if row["time_s"] >= 1:
            release()
        return row["time_s"] >= 1

    return measure_until(seen, *command, **options)


@pytest.mark.parametrize("command", [
    ["sleep", "0.8"],
    ["sh", "-c", "sleep 0.4; sh -c 'sleep 0.4; :' | cat | cat"],
    ["sh", "-c", "flock lock sh -c ':>held; sleep 0.8' & until [ -e held ]; do :; done; flock lock true"],
    "with multiprocessing.Pool(3) as pool: pool.map(time.sleep, [1])",
    "thread = threading.Thread(target=time.sleep, args=[1]); thread.start(); thread.join()",
    "threading.Event().wait(1)",
    "import subprocess; server = socket.create_server(('127.0.0.1', 0))\n"
    "threading.Thread(target=server.accept, daemon=True).start(); subprocess.run(['sleep', '1'])",
    ["sh", "-c", "for i in 1 2; do (flock 9; sleep 0.5) 9>lock & done; wait"],
], ids=["plain", "stages", "lock of its own", "pool", "thread", "timed wait", "listener", "lock by descriptor"])
@again_if(machine_was_busy)
def test_sleep_is_the_root_cause(command, as_user):
    result = measure(*(python(command) if isinstance(command, str) else command), under=as_user)
    assert_waited(result.record, sleep=1)
    assert "asleep" in findings(result.record)["waiting"] and "\n  idle  " in result.err


@pytest.mark.parametrize("script", ["flock lock true", "sleep 60 & flock lock true; kill $!"], ids=["alone", "beside a sleep"])
def test_lock(script, as_user):
    with open("lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        result = released_later(lambda: fcntl.flock(lock, fcntl.LOCK_UN), "sh", "-c", script, under=as_user)
    assert_waited(result.record, lock=1)
    assert f"  finding   {findings(result.record)['waiting']}\n" in result.err and "for a lock" in result.err


@pytest.mark.parametrize("timeout", [None, 60], ids=["recv", "poll"])
def test_socket(timeout, as_user):
    with socket.create_server(("127.0.0.1", 0)) as server:
        client = python(f"socket.create_connection({server.getsockname()}, {timeout}).recv(1)")
        result = released_later(lambda: server.accept()[0].close(), *client, under=as_user)
    assert_waited(result.record, socket=1)


def test_local_socket_beside_a_heartbeat(as_user):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")
        os.chmod("socket", 0o777)
        server.listen()
        client = python("threading.Thread(target=time.sleep, args=[60], daemon=True).start()\n"
                        "s = socket.socket(socket.AF_UNIX); s.connect('socket'); s.recv(1)")
        assert_waited(released_later(lambda: server.accept()[0].close(), *client, under=as_user).record, socket=1)


def test_waits_of_a_series_add_up_to_the_median():
    record = measure("--repeat", 2, "sh", "-c", "[ -e ran ] && sleep 0.4; :>ran; sleep 0.1").record
    assert sum(record["waits"].values()) == pytest.approx(record["metrics"]["idle_s"], abs=1e-3)


@again_if(machine_was_busy)
def test_many_brief_waits_for_a_socket(as_user):
    def answer_slowly():
        with server.accept()[0] as peer:
            while peer.recv(1):
                time.sleep(0.002)
                peer.send(b"x")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer_slowly, daemon=True).start()
        client = python(f"s = socket.create_connection({server.getsockname()})\nfor _ in range(500): s.send(b'x'); s.recv(1)")
        assert_waited(measure(*client, under=as_user).record, socket=1)


def test_pipe_from_outside_after_a_sleep(as_user):
    record = released_later(lambda: None, "sh", "-c", "sleep 0.5; cat | cat", under=as_user).record
    share = 0.5 / record["metrics"]["idle_s"]
    assert_waited(record, sleep=share, pipe=1 - share)
    assert record["timeline"][-1]["wait_sleep_s"] == record["waits"]["sleep"]


def test_terminal(as_user):
    master, slave = os.openpty()
    with open(master, "wb", 0) as keyboard, open(slave):
        result = released_later(lambda: keyboard.write(b"\n"), "sh", "-c", f"exec {need(PYTHON)} -c 'import os; os.read({slave}, 1)'",
                                under=as_user, pass_fds=[slave])
    assert_waited(result.record, terminal=1)


@again_if(machine_was_busy)
def test_storage(as_user):
    result = measure("--timeout", "1.5s", "dd", "if=/dev/zero", "of=file", "bs=4k", "oflag=dsync", under=as_user)
    metrics = result.metrics
    writes = Path("file").stat().st_size // 4096
    if metrics["voluntary_switches"] < writes / 2:
        pytest.skip("this file system does not wait for storage")
    idle = metrics["wall_s"] - metrics["cpu_s"] - metrics["cpu_wait_s"]
    assert result.record["waits"]["storage"] == pytest.approx(idle, abs=0.15 * metrics["wall_s"])


@pytest.mark.parametrize("with_timem", [False, True])
@pytest.mark.parametrize("steps", ["spin 300 await", "await"])
@again_if(machine_was_busy)
def test_stopped(steps, with_timem, as_user):
    with Process([*as_user, TIMEM, "--json", "record.json", *work(f"say pid {steps}")], stdin=subprocess.PIPE) as process:
        pid = int(process.read_line().split()[1])
        send = (lambda number: os.killpg(process.pid, number)) if with_timem else (lambda number: os.kill(pid, number))
        asked = time.monotonic()
        send(signal.SIGSTOP)
        wait_for_state(pid, "T")
        began = time.monotonic()
        time.sleep(1.5)  # the length of the stop
        least_s = time.monotonic() - began
        send(signal.SIGCONT)
        most_s = time.monotonic() - asked
        assert "stopped by a signal" in process.finish("").err
    record = load_record("record.json")
    margin = 0.15 + record["metrics"]["cpu_wait_s"]
    assert least_s - margin <= record["waits"]["stopped"] <= most_s + margin


@again_if(machine_was_busy)
def test_stopped_with_timem_until_just_before_the_exit():
    """The memory makes the exit slow, so that timem looks in the midst of it."""
    with Process([TIMEM, "--json", "record.json", *work("hold 200 say pid await")], stdin=subprocess.PIPE) as process:
        pid = int(process.read_line().split()[1])
        os.killpg(process.pid, signal.SIGSTOP)
        wait_for_state(pid, "T")
        process.stdin.close()
        process.stdin = None
        time.sleep(0.8)  # the length of the stop
        os.killpg(process.pid, signal.SIGCONT)
        assert process.finish().returncode == 0
    assert load_record("record.json")["waits"]["stopped"] > 0.4


def test_what_cannot_be_told_is_other(as_user):
    if not as_user:
        pytest.skip("only root can run a job whose processes it may not read")
    assert_waited(measure(*work("become private sleep 800"), under=as_user).record, other=1)


def test_without_the_memory_of_the_process_a_poll_stays_a_poll():
    code = "s = socket.create_server(('127.0.0.1', 0)); select.select([s], [], [], 1)"
    result = measure(*python(code), under=failing("process_vm_readv", "EPERM"), env=NO_LEAK_CHECK)
    assert_injected()
    assert_waited(result.record, poll=1)


@pytest.mark.parametrize("steps", ["spin 600", "fork 2 [ spin 400 ] wait", "thread 3 [ spin 200 ] join", "each 300 [ spin 1 ]"])
@again_if(machine_was_busy)
def test_a_busy_job_is_not_idle(steps, as_user):
    result = measure(*work(steps), under=as_user)
    assert result.metrics["idle_s"] < 0.1 * result.metrics["wall_s"] and "\n  idle" not in result.err


@again_if(machine_was_busy)
def test_work_between_waits(as_user):
    record = measure(*work("repeat 3 [ fork 2 [ spin 100 ] wait sleep 300 ]"), under=as_user).record
    margin = 0.1 * record["metrics"]["wall_s"] + record["metrics"]["cpu_wait_s"] / 2
    assert record["waits"]["sleep"] == pytest.approx(0.9, abs=margin)


def test_unsampled_waits_are_unmeasured():
    record = measure("--disable-sampling", "sleep", "0.01").record
    assert (record["metrics"]["idle_s"], record["waits"], record["findings"]) == (None, None, [])


def test_overloaded_machine(as_user):
    pinned = [need("taskset"), "-c", str(min(os.sched_getaffinity(0)))]
    with Process([*pinned, *work("fork 3 [ spin 60000 ] say ready wait")]) as others:
        others.read_line()
        result = measure(*work("spin 700"), under=[*pinned, *as_user])
    assert "wall time is unreliable" in findings(result.record)["overloaded"]
    assert result.metrics["others_cpu_s"] > 0.3 and result.metrics["idle_s"] < 0.1 * result.metrics["wall_s"]


@again_if(machine_was_busy)
def test_healthy_jobs_have_no_finding_of_their_own(as_user):
    Path("text").write_bytes(os.urandom(2 << 20).hex().encode())
    for number in range(12):
        Path(f"f{number}.c").write_text("#include <stdio.h>\nint f(void) { return puts(\"\"); }\n")
    for command in [[need("make"), "-j2", *(f"f{number}.o" for number in range(12))],
                    ["sh", "-c", f"exec {need('xz')} -T2 --block-size=1MiB <text >text.xz"],
                    python("sum(i * i for i in range(10 ** 7))"),
                    ["sh", "-c", shell_words(work("fork 6 [ spin 100 ] wait spin 500"))]]:
        result = measure(*command, under=as_user, env={"MAKEFLAGS": ""})
        # Other tests may really overload the machine.
        expected = {"overloaded"} if result.metrics["cpu_wait_s"] > 0.3 and result.metrics["others_cpu_s"] > 0.3 else set()
        assert result.status == 0 and findings(result.record).keys() <= expected, command
