"""The command sees the same world with and without timem, whichever sources are on."""

import itertools
import signal
from pathlib import Path

import pytest
from harness import (SANITIZED, TIMEM, TOOLS, WORKLOADS, load_record, need_to_work, run, shell_words,
                     skip_if_refused, timem)
from pseudo_terminal import Terminal
from skips import not_applicable

WITNESS = shell_words([WORKLOADS / "witness", "world"])
EVERYTHING = ["-o", "report", "--json", "record.json", "--timeline", "rows.csv", "--processes", "--network-stats",
              "-e", "task-clock,perf::PAGE-FAULTS", "--gpu", "--timeout", "1h"]
MODES = {
    "plain": [],
    "gnu": ["-f", "%e %M", "-o", "report"],
    "counters": ["-e", "task-clock,perf::PAGE-FAULTS"],
    "live": ["--live", "--sample-freq", "1000"],
    "everything": EVERYTHING,
}


def script(options, before="", after=""):
    """Runs the witness bare and then wrapped, from one shell. `env -u` hides what bash sets."""
    wrapper = shell_words([TIMEM, *options])
    return (f"env -u _ {before} {WITNESS} bare {after}; "
            f"env -u _ {before} {wrapper} {WITNESS} wrapped {after}; exit $?")


def assert_same_world():
    assert "SigBlk" in Path("bare").read_text()
    assert Path("wrapped").read_text().splitlines() == Path("bare").read_text().splitlines()


def compare(options, before="", after="", under=()):
    result = run(*under, "bash", "-c", script(options, before, after))
    skip_if_refused(result)
    assert result.returncode == 0, result.err
    assert_same_world()


SIGNALS = [number for number in range(1, signal.SIGRTMAX + 1)
           if number not in (signal.SIGKILL, signal.SIGSTOP) and not 32 <= number < signal.SIGRTMIN]


@pytest.mark.parametrize("how", ["ignore", "block"])
@pytest.mark.parametrize("mode", ["plain", "everything"])
def test_each_signal(mode, how):
    need_to_work("env", "--block-signal=1", "true")
    for number in SIGNALS:
        compare(MODES[mode], before=f"--{how}-signal={number}")


@pytest.mark.parametrize("mode", MODES)
def test_all_signals_at_once(mode):
    need_to_work("env", "--block-signal=1", "true")
    compare(MODES[mode], before="--ignore-signal --block-signal")


@pytest.mark.parametrize("closed", [" ".join(choice) for size in range(4)
                                    for choice in itertools.combinations(["<&-", ">&-", "2>&-"], size)])
@pytest.mark.parametrize("mode", MODES)
def test_closed_descriptors(mode, closed):
    compare(MODES[mode], after=closed)


def test_output_of_the_command_stays_out_of_the_report():
    run("sh", "-c", shell_words([TIMEM, "-o", "report", "-f", "report", "sh", "-c", "echo a; echo b >&2; true"]) + " >&- 2>&-")
    assert Path("report").read_text() == "report\n"


@pytest.mark.parametrize("mode", MODES)
def test_inherited_descriptors_and_limits(mode):
    compare(MODES[mode], before="prlimit --nofile=40:50 --core=0:1000 nice -n 3",
            after="3</dev/null 4>/dev/null 9>>log")


@pytest.mark.parametrize("mode", MODES)
def test_terminal(mode):
    with Terminal(["bash", "-c", script(MODES[mode])]) as terminal:
        assert terminal.finish() == 0
    assert_same_world()
    assert "terminal 1" in Path("wrapped").read_text()


def test_beside_the_gpu_sampler():
    compare(EVERYTHING, before="--ignore-signal=CHLD,PIPE --block-signal=USR1", after="<&- 5</dev/null",
            under=[TOOLS / "fake-amdgpu"])
    assert load_record("record.json")["gpus"] or "gpus" in load_record("record.json")["notes"]


def test_variables_of_timem_stay_in_the_environment():
    compare([], before="TIME=%e TIMEM_SAMPLE_FREQ=3 LC_ALL=C")


def test_command_reads_the_terminal():
    with Terminal([TIMEM, "sh", "-c", 'echo ready; read -r line; echo "got $line"']) as terminal:
        terminal.expect("ready")
        terminal.type("this\n")
        terminal.expect("got this")
        assert terminal.finish() == 0


def test_command_sees_no_temporary_file():
    assert timem("--json", "record.json", "ls", "-A").out == ""


def test_sigchld_ignored_at_entry():
    need_to_work("env", "--ignore-signal=CHLD", "true")
    result = timem("sh", "-c", "exit 3", under=["env", "--ignore-signal=CHLD"])
    assert result.returncode == 3 and "exit status 3" in result.err


@pytest.mark.parametrize("descriptors", [4, 5, 6])
def test_hardly_any_descriptors(descriptors):
    if SANITIZED:
        not_applicable("the sanitizers need descriptors of their own")
    result = timem("sh", "-c", "sleep 0.05; exit 3", under=["prlimit", f"--nofile={descriptors}"])
    assert result.returncode == 3 and "exit status 3" in result.err
