"""The command sees the same world with and without timem, whichever sources are on."""

import itertools
import re
import signal
from pathlib import Path

import pytest
from devices import AmdRun, Nvidia
from harness import (SANITIZED, TIMEM, WORKLOADS, Process, built_with, load_record, need_software_events, need_to_work,
                     run, shell_words, skip_if_refused, timem, wait_until)
from profiles import need_profiler
from pseudo_terminal import Terminal
from skips import not_applicable

WITNESS = shell_words([WORKLOADS / "witness", "world"])
EVENTS = ["task-clock", "perf::PAGE-FAULTS"]


class Plain:
    """A way to run timem. An unchanged world proves nothing unless its sources were on, so each checks that too."""

    options, under, env, gate = [], [], {}, ""

    def comparable(self, world):
        return world

    def await_sources(self, process):
        pass

    def assert_was_on(self, stderr):
        """`stderr` is None if it was closed."""
        assert stderr is None or re.search(r"(?s)timem:.*witness world.*memory.* peak\r?\n", stderr), stderr


class Gnu(Plain):
    options = ["-f", "%e %M", "-o", "report"]

    def assert_was_on(self, stderr):
        assert re.fullmatch(r"\d+\.\d\d [1-9]\d*\n", Path("report").read_text())


class GnuByVariable(Gnu):
    options = ["-o", "report"]


class Counters(Plain):
    options = ["--json", "record.json", "-e", ",".join(EVENTS)]

    def __init__(self):
        need_software_events()

    def assert_was_on(self, stderr):
        record = load_record("record.json")
        # The second name takes the probe, and libpfm4.
        for name in EVENTS if built_with("PFM") else EVENTS[:1]:
            assert record["counters"][name] and record["counters"][name]["value"] > 0, record["notes"]


class Live(Plain):
    """The witness waits until a status line is due, which is after one second at the latest."""

    options = ["--live", "--sample-freq", "1000", "--timeline", "rows.csv"]
    gate = "gate"

    def await_sources(self, process):
        rows = Path("rows.csv")
        wait_until(lambda: process.poll() is not None or rows.exists() and re.search(r"\n[1-9]", rows.read_text()))
        Path(self.gate).touch()

    def assert_was_on(self, stderr):
        rows = Path("rows.csv").read_text()
        assert re.search(r"\n[1-9]", rows) and "timem:" not in rows
        assert stderr is None or re.search(r"timem: [\d.]+ m?s  cpu \d+%  memory ", stderr), stderr


class Everything(Counters):
    options = [*Counters.options, "-o", "report", "--timeline", "rows.csv", "--processes", "--network-stats", "--gpu",
               "--timeout", "1h"]
    gpu = ("Fake NVIDIA GPU 0", 100)

    def __init__(self):
        super().__init__()
        self.simulate_gpu()

    def simulate_gpu(self):
        self.env = Nvidia(driver=False).env

    def assert_was_on(self, stderr):
        super().assert_was_on(stderr)
        record = load_record("record.json")
        assert [(gpu["name"], gpu["peak_power_w"]) for gpu in record["gpus"]] == [self.gpu], record["notes"]
        assert record["metrics"]["peak_memory_bytes"] > 0 and record["metrics"]["network_sent_bytes"] is not None
        assert len(Path("rows.csv").read_text().splitlines()) >= 3
        assert re.search(r"processes  program\n.* 1  \w+\n", Path("report").read_text())


class EverythingOnAmd(Everything):
    gpu = ("Fake AMD GPU 0", 50)

    def simulate_gpu(self):
        self.under, self.env = AmdRun.prefix(), {"CUDA_VISIBLE_DEVICES": "", "ROCM_PATH": ""}


class Profile(Plain):
    options = ["--profile", "--json", "record.json"]
    method = "perf"

    def __init__(self):
        need_profiler(self.method)
        self.env = {"TIMEM_PROFILE_METHOD": self.method}

    def assert_was_on(self, stderr):
        assert load_record("record.json")["profile"]["method"] == self.method


class ProfileByTimers(Profile):
    method = "timer"

    def comparable(self, world):
        """Less the preloading, and the timers' signal 32, which libc hides from programs and make leaves ignored."""
        world = re.sub(r"(?m)^(LD_PRELOAD|TIMEM_TIMER_SHM|ASAN_OPTIONS)=.*\n", "", world)
        return re.sub(r"SigIgn:\t(\w+)", lambda found: f"SigIgn: {int(found[1], 16) & ~(1 << 31):x}", world)


MODES = {"plain": Plain, "gnu": Gnu, "counters": Counters, "live": Live, "everything": Everything, "profile": Profile,
         "timers": ProfileByTimers}


@pytest.fixture(params=MODES)
def mode(request):
    return MODES[request.param]()


def command(mode, before="", after=""):
    """Runs the witness bare and then wrapped, from one shell. `env -u` hides what bash sets."""
    for earlier in ["bare", "wrapped", "report", "record.json", "rows.csv", "gate"]:
        Path(earlier).unlink(missing_ok=True)
    wrapper = shell_words([TIMEM, *mode.options])
    return [*mode.under, "bash", "-c", f"env -u _ {before} {WITNESS} bare {after}; "
                                       f"env -u _ {before} {wrapper} {WITNESS} wrapped {mode.gate} {after}; exit $?"]


def assert_same_world(mode):
    bare, wrapped = (mode.comparable(Path(name).read_text()) for name in ("bare", "wrapped"))
    assert "SigBlk" in bare
    assert wrapped.splitlines() == bare.splitlines()


def compare(mode, before="", after=""):
    with Process(command(mode, before, after), mode.env) as process:
        mode.await_sources(process)
        result = process.finish()
    skip_if_refused(result)
    assert result.returncode == 0, result.err
    assert_same_world(mode)
    mode.assert_was_on(None if "2>&-" in after else result.err)


SIGNALS = [number for number in range(1, signal.SIGRTMAX + 1)
           if number not in (signal.SIGKILL, signal.SIGSTOP) and not 32 <= number < signal.SIGRTMIN]
if SANITIZED:
    # The plain build tries each. Here are the ends of the ranges, and one of each kind that timem treats apart.
    SIGNALS = [signal.Signals[f"SIG{name}"] for name in "HUP INT SEGV PIPE ALRM TERM CHLD TSTP XFSZ SYS RTMIN RTMAX".split()]


@pytest.mark.parametrize("how", ["ignore", "block"])
@pytest.mark.parametrize("mode", ["plain", "everything", "timers"], indirect=True)
def test_each_signal(mode, how):
    need_to_work("env", "--block-signal=1", "true")
    for number in SIGNALS:
        compare(mode, before=f"--{how}-signal={number}")


def test_all_signals_at_once(mode):
    need_to_work("env", "--block-signal=1", "true")
    compare(mode, before="--ignore-signal --block-signal")


@pytest.mark.parametrize("closed", [" ".join(choice) for size in range(4)
                                    for choice in itertools.combinations(["<&-", ">&-", "2>&-"], size)])
def test_closed_descriptors(mode, closed):
    compare(mode, after=closed)


def test_output_of_the_command_stays_out_of_the_report():
    run("sh", "-c", shell_words([TIMEM, "-o", "report", "-f", "report", "sh", "-c", "echo a; echo b >&2; true"]) + " >&- 2>&-")
    assert Path("report").read_text() == "report\n"


def test_inherited_descriptors_and_limits(mode):
    compare(mode, before="prlimit --nofile=40:50 --core=0:1000 nice -n 3",
            after="3</dev/null 4>/dev/null 9>>log")


def test_terminal(mode):
    with Terminal(command(mode), mode.env) as terminal:
        mode.await_sources(terminal.process)
        assert terminal.finish() == 0
    assert_same_world(mode)
    mode.assert_was_on(terminal.screen)
    assert "terminal 1" in Path("wrapped").read_text()


def test_beside_the_gpu_sampler():
    compare(EverythingOnAmd(), before="--ignore-signal=CHLD,PIPE --block-signal=USR1", after="<&- 5</dev/null")


def test_variables_of_timem_stay_in_the_environment():
    compare(Plain(), before="TIMEM_SAMPLE_FREQ=3 LC_ALL=C")
    compare(GnuByVariable(), before="TIME='%e %M' TIMEM_SAMPLE_FREQ=3 LC_ALL=C")


def test_command_reads_the_terminal():
    with Terminal([TIMEM, "sh", "-c", 'echo ready; read -r line; echo "got $line"']) as terminal:
        terminal.expect("ready")
        terminal.type("this\n")
        terminal.expect("got this")
        assert terminal.finish() == 0


def test_command_sees_no_temporary_file():
    assert timem("--json", "record.json", "ls", "-A").out == ""
    assert load_record("record.json")["exit"]["code"] == 0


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
