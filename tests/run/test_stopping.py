"""timem can be stopped whatever is blocked, and says so when the job cannot be."""

import fcntl
import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import AS_USER, TIMEM, Process, load_record, need_to_work, state_of, wait_for_state, wait_until, work
from skips import not_applicable


@contextmanager
def full_pipe():
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    try:
        yield writer
    finally:
        os.close(reader)
        os.close(writer)


def wait_for_end_of_command(process):
    pid = int(process.read_line().split()[1])
    wait_until(lambda: state_of(pid) is None)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_blocked_report(number):
    with full_pipe() as pipe, Process([TIMEM, "--json", "record.json", *work("say pid exit 3")], stderr=pipe) as process:
        wait_for_end_of_command(process)
        wait_until(Path("record.json").exists)
        process.send_signal(number)
        assert process.finish().returncode == 3


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_one_signal_ends_the_command_and_then_timem(number):
    with full_pipe() as pipe, Process([TIMEM, *work("say pid sleep 60000")], stderr=pipe) as process:
        process.read_line()
        process.send_signal(number)
        assert process.finish().status == 128 + number


@pytest.mark.parametrize("option", ["-o", "--html", "--csv"])
def test_blocked_output_costs_no_other(option):
    with full_pipe() as pipe, Process([TIMEM, option, f"/dev/fd/{pipe}", "--json", "record.json", *work("say pid")],
                                      pass_fds=[pipe]) as process:
        wait_for_end_of_command(process)
        process.terminate()
        result = process.finish()
    assert result.returncode == 0 and "it is blocked, and timem was told to stop" in result.err and "wall" in result.err
    assert load_record("record.json")["exit"]["status"] == 0


def test_slow_reader_gets_it_all():
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    with Process([TIMEM, "--html", "-", "true"], stdout=writer) as process, open(reader, "rb", 0) as pipe:
        os.close(writer)
        page = pipe.read(1)
        process.send_signal(signal.SIGHUP)
        # The reader's pace is what is tested.
        while part := pipe.read(2048):
            page += part
            time.sleep(0.15)
        assert page.rstrip().endswith(b"</html>") and "blocked" not in process.finish().err


def test_pipe_whose_lock_is_held():
    with full_pipe() as pipe:
        fcntl.lockf(pipe, fcntl.LOCK_EX)
        with Process([TIMEM, *work("say pid")], stderr=pipe) as process:
            wait_for_end_of_command(process)
            process.terminate()
            assert process.finish().returncode == 0


@contextmanager
def another_users_command(*options):
    """As under sudo: timem may not signal it. It ends with its stdin."""
    if not AS_USER:
        not_applicable("only root can make a process of another user's")
    powerless = ["setpriv", "--bounding-set=-kill", "--inh-caps=-kill"]
    need_to_work(*powerless, *AS_USER, *work("exit 0"))
    with Process([*powerless, TIMEM, "--json", "record.json", *options, *AS_USER, *work("say pid await")],
                 stdin=subprocess.PIPE) as process:
        yield process, int(process.read_line().split()[1])


def test_timeout_whose_signals_are_refused():
    with another_users_command("-f", "%e", "--timeout", "2s") as (process, pid):
        said = f"process {pid} could not be signalled"
        assert said in process.stderr.readline()
        assert process.finish("").returncode == 124
    record = load_record("record.json")
    assert "timeout" in record["warnings"] and said in record["notes"]["timeout"]


def test_term_that_is_refused():
    with another_users_command() as (process, pid):
        wait_for_state(pid, "S")
        process.terminate()
        assert process.wait(60) == 143 and state_of(pid) == "S"
        err = process.finish("").err
    assert f"process {pid} is still running" in err and "could not be signalled" in err
