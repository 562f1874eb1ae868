"""Signals reach the command once, as they would bare, and the report follows."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import (NO_LEAK_CHECK, TIMEM, WORKLOADS, Process, load_record, need, need_to_work, parent_of, run,
                     shell_words, wait_for_state, wait_until, work)
from pseudo_terminal import Terminal

WITNESS = WORKLOADS / "witness"
# The witness ends on this one, which is delivered after any other.
LAST = signal.SIGRTMAX
FORWARDED = ["HUP", "INT", "QUIT", "TERM", "USR1", "USR2", "ALRM", "ABRT", "PIPE", "XCPU", "WINCH", "CONT", "URG", "RTMIN"]


def received(process):
    """Ends the witness through timem, so that whatever timem meant to forward has arrived."""
    os.kill(process.pid, LAST)
    result = process.finish()
    assert result.returncode == 0
    return [int(line.split()[0]) for line in result.out.splitlines()], result


@pytest.mark.parametrize("options", [[], ["-f", "wall %e"]], ids=["own", "gnu"])
@pytest.mark.parametrize("name", FORWARDED)
def test_sent_to_timem_alone(name, options):
    number = signal.Signals[f"SIG{name}"]
    with Process([TIMEM, *options, WITNESS, "signals"]) as process:
        process.read_line()
        process.send_signal(number)
        assert process.read_line() == f"{number} 0\n"
        numbers, result = received(process)
    assert numbers == [] and "wall " in result.err


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_fatal_signal_leaves_a_report(number):
    with Process([TIMEM, "--json", "record.json", *work("say ready sleep 60000")]) as process:
        process.read_line()
        process.send_signal(number)
        result = process.finish()
    assert result.status == 128 + number == load_record("record.json")["exit"]["status"]
    assert f"killed by {number.name}" in result.err
    assert (result.returncode < 0) == (number == signal.SIGINT)


def test_signal_before_the_command_has_started():
    def block_and_raise():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        signal.raise_signal(signal.SIGUSR1)

    with Process([TIMEM, WITNESS, "signals"], preexec_fn=block_and_raise) as process:
        process.read_line()
        assert received(process)[0] == [signal.SIGUSR1]


def test_queued_value_is_kept():
    with Process([TIMEM, WITNESS, "signals"]) as process:
        process.read_line()
        assert run(need("kill"), "-s", "USR1", "--queue", "42", process.pid).returncode == 0
        assert process.read_line() == f"{signal.SIGUSR1} 42\n"


def test_ignored_signal_is_not_forwarded():
    with Process([TIMEM, WITNESS, "signals"], preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as process:
        process.read_line()
        process.send_signal(signal.SIGHUP)
        assert received(process)[0] == []


def test_kill_0_from_inside_arrives_once():
    """A real-time signal, since those do not merge. The group is the test's own session."""
    number = signal.SIGRTMIN.value
    inside = f"trap '' {number}; exec 3<&0; (read -r <&3; kill -{number} 0; read -r <&3) & exec {shell_words([WITNESS])} signals"
    with Process([TIMEM, "bash", "-c", inside], stdin=subprocess.PIPE) as process:
        process.read_line()
        os.write(process.stdin.fileno(), b"\n")
        assert process.read_line() == f"{number} 0\n"
        os.kill(process.pid, number + 1)
        assert process.read_line() == f"{number + 1} 0\n"


@pytest.mark.parametrize("option, expected", [
    (["-F", "2", "15", str(LAST.value), "--"], [2, 15]),
    (["--forward-signal", "USR1,SIGterm,RTMAX"], [10, 15]),
    (["-F", "0", "-F", "rtmax"], []),
])
def test_choice_of_signals(option, expected):
    with Process([TIMEM, *option, WITNESS, "signals"]) as process:
        process.read_line()
        for number in (2, 10, 15):
            process.send_signal(number)
        assert sorted(received(process)[0]) == expected


def test_inherited_alarm():
    def set_alarm():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
        signal.setitimer(signal.ITIMER_REAL, 0.2)

    with Process([TIMEM, WITNESS, "signals"], preexec_fn=set_alarm) as process:
        process.read_line()
        assert process.read_line() == f"{signal.SIGALRM} 0\n"


def forwarded_by_timem(trace="trace"):
    return [line.split(", ")[1].split(")")[0] for line in Path(trace).read_text().splitlines() if line.startswith("kill(")]


@pytest.mark.parametrize("key, number", [("\x03", signal.SIGINT), ("\x1c", signal.SIGQUIT)])
@pytest.mark.parametrize("mode", ["signals", "alone"], ids=["in the group", "out of the group"])
def test_keys(mode, key, number):
    """Two of one signal would merge in the witness, so strace watches what timem sends."""
    need_to_work("strace", "-o", "/dev/null", "true")
    command = ["strace", "-DD", "-o", "trace", "-e", "trace=kill", "-e", "signal=none", TIMEM, WITNESS, mode]
    with Terminal(command, env=NO_LEAK_CHECK) as terminal:
        terminal.expect("ready")
        terminal.type(key)
        terminal.expect(f"{number} 0")
        terminal.process.send_signal(LAST)
        assert terminal.finish() == 0
    assert "wall" in terminal.screen
    *forwarded, last = forwarded_by_timem()
    assert forwarded == ([number.name] if mode == "alone" else []) and last.startswith("SIGRT")


def test_hangup_of_timem_as_the_controlling_process():
    with Terminal([TIMEM, "-o", "report", WITNESS, "signals"], stdout=subprocess.PIPE) as terminal:
        terminal.process.read_line()
        terminal.hang_up()
        assert [terminal.process.read_line(), terminal.process.read_line()] == ["1 0\n", "18 0\n"]
        assert received(terminal.process)[0] == []
    assert "wall" in Path("report").read_text()


def test_hangup_under_a_shell_leaves_a_report():
    os.mkfifo("report")
    reader = os.open("report", os.O_RDONLY | os.O_NONBLOCK)
    with interactive_bash() as terminal, open(reader) as report:
        terminal.type(shell_words([TIMEM, "-o", "report", *work("say started sleep 60000")]) + "\n")
        terminal.expect(r"started \d")
        terminal.hang_up()
        os.set_blocking(reader, True)
        assert "killed by SIGHUP" in report.read()


def interactive_bash():
    """LeakSanitizer stops a process to check it, and spins for ever if the shell sends SIGCONT just then."""
    terminal = Terminal(["bash", "--norc", "--noediting", "-i"],
                        env={"PS1": "prompt> ", "HISTFILE": "/dev/null", "LC_ALL": "C", **NO_LEAK_CHECK})
    terminal.expect("prompt> ")
    return terminal


def test_ctrl_z_and_fg():
    with interactive_bash() as terminal:
        terminal.type(shell_words([TIMEM, *work("say started await say done exit 7")]) + "\n")
        pid = int(terminal.expect(r"started (\d+)\s")[1])
        terminal.type("\x1a")
        terminal.expect(r"(?s)Stopped.*prompt> ")
        wait_for_state(pid, "T")
        terminal.type("fg\n\n")
        terminal.expect(r"(?s)done \d.*exit status 7.*prompt> ")
        terminal.type("echo status $?\n")
        terminal.expect("status 7")


@pytest.mark.parametrize("options", ["", "-p"])
@pytest.mark.parametrize("shell", ["interactive", "script"])
def test_ctrl_c_ends_a_loop(shell, options):
    loop = f"for i in 1 2; do {shell_words([TIMEM])} {options} {shell_words(work('say started sleep 60000'))}; done"
    with interactive_bash() as terminal:
        terminal.type((loop if shell == "interactive" else shell_words(["bash", "-c", loop])) + "\n")
        command = terminal.expect(r"started (\d+)\s")[1]
        # The command can get this far while the shell is still between its fork and its wait. A script dies of a
        # Ctrl-C at once there, whatever timem does, and the prompt comes before the report.
        wait_for_state(parent_of(parent_of(command)), "S")
        terminal.type("\x03")
        assert "started" not in terminal.expect(r"(?s)(wall|real).*?prompt> ")[0]
        terminal.type("echo status $?\n")
        terminal.expect("status 130")


def test_stopped_command_is_waited_for():
    with Process([TIMEM, *work("say ready raise 19 exit 5")]) as process:
        pid = int(process.read_line().split()[1])
        wait_for_state(pid, "T")
        assert process.poll() is None
        os.kill(pid, signal.SIGCONT)
        assert process.finish().returncode == 5


def test_command_dies_of_sigpipe():
    result = run("bash", "-c", f'{shell_words([TIMEM])} yes | head -1; exit "${{PIPESTATUS[0]}}"')
    assert result.returncode == 141 and "killed by SIGPIPE" in result.err


def test_timems_own_sigpipe_is_not_forwarded():
    reader, writer = os.pipe()
    os.close(reader)
    with Process([TIMEM, "--timeline", f"/dev/fd/{writer}", WITNESS, "signals"], pass_fds=[writer]) as process:
        os.close(writer)
        process.read_line()
        numbers, result = received(process)
    assert numbers == [] and "Broken pipe" in result.err


@pytest.mark.parametrize("proc", [["--mount-proc"], []], ids=["its own /proc", "the host's /proc"])
def test_as_pid_1(proc):
    namespace = ["unshare", "--user", "--map-root-user", "--pid", "--fork", *proc]
    need_to_work(*namespace, "true")
    steps = "fork 1 [ fork 1 [ spin 100 ] ] outlive say ready sleep 60000"
    with Process([*namespace, TIMEM, "--json", "record.json", *work(steps)], env=NO_LEAK_CHECK) as process:
        process.read_line()
        timem_pid = int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())
        # The orphan closes its files before it ends, and without /proc only its reaping tells its time.
        wait_until(lambda: len(Path(f"/proc/{timem_pid}/task/{timem_pid}/children").read_text().split()) == 1)
        os.kill(timem_pid, signal.SIGINT)
        assert process.finish().returncode == 130
    record = load_record("record.json")
    assert record["metrics"]["cpu_s"] >= 0.1
    assert (record["metrics"]["peak_memory_bytes"] is not None) == bool(proc)
