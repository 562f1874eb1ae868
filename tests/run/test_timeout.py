"""--timeout and --kill-after end the whole tree, and nothing outside it."""

import subprocess
from pathlib import Path

import pytest
from harness import (NO_LEAK_CHECK, TIMEM, Process, assert_injected, failing, load_record, measure, run, shell_words,
                     state_of, timem, wait_for_state, work)

STUBBORN = {
    "plain": "say pid sleep 60000",
    "ignores TERM": "ignore 15 say pid sleep 60000",
    "child ignores TERM": "fork 1 [ ignore 15 say pid sleep 60000 ] say pid wait",
    "daemon": "fork 1 [ fork 1 [ become leader ignore 15 say pid sleep 60000 ] ] sleep 60000",
    "stopped": "fork 1 [ say pid raise 19 ] say pid wait",
    "child of a thread": "thread 1 [ fork 1 [ ignore 15 say pid sleep 60000 ] sleep 60000 ] join",
    "keeps forking": "ignore 15 say pid fork 4 [ become leader breed 60000 ] sleep 60000",
    "many": "ignore 15 fork 20 [ fork 5 [ say pid sleep 60000 ] wait ] wait",
}


def time_out(*arguments, **options):
    """The command prints once it is ready for the timeout. If a busy machine made it late, it gets a longer one."""
    for seconds, shown in [(0.5, "500.0 ms"), (8, "8.00 s")]:
        # A survivor would hold the pipes open, and the run would outlast its own limit.
        result = measure("--timeout", seconds, *arguments, timeout=30, **options)
        if result.out:
            break
    assert result.out and f"timed out after {shown}; " in result.err
    return result


@pytest.mark.parametrize("name", STUBBORN)
def test_tree_ends(name):
    result = time_out("--kill-after", "200ms", *work(STUBBORN[name]))
    ending = result.record["exit"]
    assert (result.returncode, ending["status"], ending["timed_out"]) == (124, 124, True)
    assert "; killed by SIG" in result.err and "out of memory" not in result.err
    assert "survivors" not in result.notes
    assert all(state_of(line.split()[1]) is None for line in result.out.splitlines())


def test_without_pidfd():
    result = time_out("--kill-after", "0.1", *work(STUBBORN["daemon"]), under=failing("pidfd_open", "ENOSYS"), env=NO_LEAK_CHECK)
    assert result.returncode == 124 and state_of(result.out.split()[1]) is None
    assert_injected()


def test_stopped_process_gets_term_not_kill():
    result = measure("--timeout", "0.3", "--kill-after", "1h", *work("raise 19"))
    assert result.record["exit"]["signal"] == 15


def test_kill_comes_by_default():
    result = time_out(*work(STUBBORN["ignores TERM"]))
    assert (result.returncode, result.record["exit"]["signal"]) == (124, 9)


def test_cleanup_may_finish():
    script = "trap 'sleep 0.2 && echo cleaned; exit 3' TERM; sh -c 'echo ready; exec sleep 60' & wait"
    result = time_out("--kill-after", "1h", "sh", "-c", script)
    assert (result.out, result.returncode, result.record["exit"]["code"]) == ("ready\ncleaned\n", 124, 3)
    assert "; exit status 3" in result.err


def test_neighbours_live():
    """One shares timem's process group, and one is timem's own child."""
    timed = shell_words([TIMEM, "--timeout", "0.3", "--kill-after", "0", "sleep", "60"])
    result = run("bash", "-c", f"(exec {timed} 2> >(cat >report; echo child >>lived)) | {{ cat; echo neighbour >>lived; }}")
    assert result.returncode == 0
    assert sorted(Path("lived").read_text().split()) == ["child", "neighbour"]
    assert "timed out" in Path("report").read_text()


def test_command_that_ends_in_time():
    with Process([TIMEM, "--timeout", "1:00:00", "--json", "record.json", *work("fork 1 [ await say alive ] exit 3")],
                 stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 3
        assert process.finish("x").out.startswith("alive")
    assert not load_record("record.json")["exit"]["timed_out"]


def test_gnu_layout_says_why():
    result = timem("--timeout", "100ms", "-f", "done", "sleep", "60")
    assert (result.returncode, result.err) == (124, "Command timed out after 100.0 ms\nCommand terminated by signal 15\ndone\n")


@pytest.mark.parametrize("options, message", [
    (["--timeout", "soon"], "--timeout: 'soon' is not a duration"),
    (["--timeout", "-1"], "--timeout: '-1' is not a duration"),
    (["--timeout=1", "--kill-after="], "--kill-after: '' is not a duration"),
    (["--kill-after", "1"], "--kill-after needs --timeout"),
])
def test_bad_durations(options, message):
    result = timem(*options, "echo", "ran")
    assert (result.returncode, result.out) == (125, "") and message in result.err


def test_ctrl_c_cuts_the_grace_short():
    steps = "say command fork 1 [ ignore 15 sleep 60000 ] wait"
    with Process([TIMEM, "--timeout", "0.5", "--kill-after", "1h", *work(steps)]) as process:
        wait_for_state(process.read_line().split()[1], None)
        process.send_signal(2)
        assert process.finish(timeout=30).returncode == 124
