"""--repeat and --warmup."""

import csv
import json
import signal
import statistics
import subprocess
from pathlib import Path

import pytest
from devices import Nvidia
from harness import (MIB, NO_LEAK_CHECK, SANITIZED, TIMEM, Process, assert_injected, assert_mib, failing, load_record,
                     measure, need, run, shell_words, timem, work)
from pseudo_terminal import Terminal
from skips import not_applicable

# A script that goes on from here has the number of this run, from 1, in $n.
COUNTED = "echo >>runs; n=$(wc -l <runs); "


def runs_made():
    return len(Path("runs").read_text())


def test_summary_is_that_of_the_runs():
    result = measure("--repeat", 4, "--warmup", 2, "-e", "page-faults", "sh", "-c",
                     COUNTED + f"exec {shell_words(work('hold'))} $((n * 20))")
    record = result.record
    assert result.status == 0 and runs_made() == 6 and len(record["runs"]) == 4
    assert record["repeat"] | {"typical": 0} == {"planned": 4, "warmup": 2, "counted": 4, "typical": 0, "stopped_by": None}
    for each, mib in zip(record["runs"], [60, 80, 100, 120]):
        assert_mib(each["metrics"]["peak_memory_bytes"], mib)
    figures = [{**each["metrics"], **{name: count and count["value"] for name, count in each["counters"].items()}}
               for each in [record, *record["runs"]]]
    assert list(record["summary"]) == list(figures[0])
    for name, summary in record["summary"].items():
        values = [each[name] for each in figures[1:] if each[name] is not None]
        if len(values) < 2:
            assert values or summary is None is figures[0][name]
            continue
        expected = {"min": min(values), "median": statistics.median(values), "mean": statistics.mean(values),
                    "max": max(values), "stddev": statistics.stdev(values)}
        assert summary == pytest.approx(expected, abs=2e-6 if name.endswith("_s") else 0.51), name
        assert figures[0][name] == summary["median"]
    assert record["timeline"] == record["runs"][record["repeat"]["typical"]]["timeline"] != []
    assert "runs      4          after 2 to warm up; the figures are medians" in result.err
    assert "median" in result.err.split("of each run")[0].splitlines()[-1] and "to go" not in result.err


def test_medians_are_those_of_the_runs_as_saved():
    for _ in range(20):
        record = measure("--repeat", 2, "true").record
        assert record["metrics"] == {name: record["summary"][name] and record["summary"][name]["median"] for name in record["metrics"]}


def test_each_run_keeps_all_of_its_record():
    record = measure("--repeat", 3, "--preload=threads", *work("push outer push inner sleep 5 pop inner pop outer")).record
    for each in [record, *record["runs"]]:
        assert [region["path"] for region in each["regions"]] == ["outer", "outer/inner"]
        assert each["threads"][0]["pid"] == each["pid"] and each["notes"] and each["command"] == record["command"]
    assert len({each["pid"] for each in record["runs"]}) == 3


def test_earlier_runs_do_not_raise_the_memory_of_later_ones():
    if SANITIZED:
        not_applicable("the sanitizers keep freed memory")
    sizes = [each["metrics"]["max_rss_bytes"] for each in measure("--repeat", 1000, "true").record["runs"]]
    assert max(sizes[-100:]) < max(sizes[:100]) + MIB / 2


def test_runs_are_kept_without_a_file_for_them():
    limited = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh"]
    assert len(json.loads(timem("-q", "--json", "-", "--repeat", 3, "true", under=limited).out)["runs"]) == 3
    result = measure("--repeat", 3, "true", under=failing("memfd_create", "ENOSYS"), env=NO_LEAK_CHECK)
    assert len(result.record["runs"]) == 3
    assert_injected()


def test_failing_run_stops_the_series_and_is_left_out_of_the_figures():
    script = COUNTED + f"[ $n -lt 3 ] || {{ {shell_words(work('hold 200'))}; exit 7; }}"
    result = measure("--repeat", 5, "sh", "-c", script)
    assert result.status == 7 == result.record["exit"]["code"] and runs_made() == 3
    assert [each["exit"]["status"] for each in result.record["runs"]] == [0, 0, 7]
    assert result.record["summary"]["max_rss_bytes"]["max"] < 150 * MIB
    assert "2          of 5; run 3 failed" in result.err and "exit status 7" in result.err


@pytest.mark.parametrize("options", [["--repeat=3"], ["--warmup=2", "--repeat=3"]])
def test_failure_at_once(options):
    result = measure(*options, "sh", "-c", COUNTED + "exit 4")
    assert (result.status, runs_made(), len(result.record["runs"])) == (4, 1, 1)
    assert result.metrics["wall_s"] > 0 and result.record["summary"]["wall_s"] is None


def test_command_that_is_not_there():
    result = timem("--repeat", 3, "no-such-program")
    assert result.status == 127 and result.err.count("cannot run") == 1


def test_command_that_is_gone_before_a_later_run():
    Path("script").write_text(f'#!/bin/sh\n{COUNTED} [ $n = 1 ] || rm "$0"')
    Path("script").chmod(0o755)
    result = timem("--repeat", 3, "./script")
    assert result.status == 127 and "run 3 failed" in result.err and "  memory  " in result.err and "stddev" in result.err


def test_advice_fits_the_largest_run():
    script = COUNTED + f"[ $n != 2 ] || exec {shell_words(work('hold 200'))}"
    slurm = {"SLURM_JOB_ID": 7, "SLURM_MEM_PER_NODE": 4096}
    advice = timem("--repeat", 3, "sh", "-c", script, env=slurm).err.split("--mem=")[1]
    assert int(advice.partition("M")[0]) >= 250


def test_live_line_starts_anew_with_each_run():
    with Terminal([TIMEM, "--live", "--sample-freq=100", "--timeline", "rows.csv", "--repeat", 2, "head", "-1"]) as terminal:
        terminal.expect(r"(?s)timem: \d.*timem: \d")
        terminal.type("\n")
        terminal.expect("run 1 of 2 took")
        number, unit = terminal.expect(r"timem: ([\d.]+) (m?s) ").groups()
        terminal.type("\n")
        assert terminal.finish() == 0
    times = [float(row["time_s"]) for row in csv.DictReader(open("rows.csv"))]
    due = next(time for time in times[times.index(0, 1):] if time > 0.2)
    assert float(number) / (1000 if unit == "ms" else 1) <= 1.01 * due


def test_timeout_is_for_each_run():
    result = measure("--repeat", 3, "--timeout", "100ms", "sleep", "60")
    assert result.status == 124 and len(result.record["runs"]) == 1


@pytest.mark.parametrize("on_interrupt", ["-", "'exit 0'"])
def test_ctrl_c_reports_the_runs_so_far(on_interrupt):
    script = COUNTED + f"trap {on_interrupt} INT; [ $n -lt 3 ] || {shell_words(work('say waiting await'))}"
    with Terminal([TIMEM, "--json", "record.json", "--repeat", 9, "sh", "-c", script]) as terminal:
        terminal.expect("run 2 of 9 took .* to go")
        terminal.expect("waiting")
        terminal.type("\x03")
        assert terminal.finish() == -signal.SIGINT
    record = load_record("record.json")
    assert (runs_made(), record["repeat"]["counted"], record["exit"]["status"]) == (3, 2, 130)
    assert "run 3 was interrupted" in terminal.screen and "stddev" in terminal.screen


def test_term_ends_a_series_of_brief_runs():
    with Process([TIMEM, "--json", "record.json", "--repeat", 100000, "echo"]) as process:
        process.read_line()
        process.terminate()
        assert process.finish().status == 143
    assert load_record("record.json")["repeat"]["stopped_by"] == signal.SIGTERM


def test_ignored_hangup_does_not_end_a_series():
    result = measure("--repeat", 3, "sh", "-c", "kill -HUP $PPID", under=["nohup"])
    assert result.status == 0 and result.record["repeat"]["counted"] == 3


def test_progress_stays_in_place_unless_the_command_prints():
    for command, ending in [("true", "\r\x1b"), ("echo", "\r\n")]:
        with Terminal([TIMEM, "--warmup", 1, "--repeat", 2, command], env={"NO_COLOR": 1}) as terminal:
            assert terminal.finish() == 0
        assert "warm-up 1 of 1 took" in terminal.screen
        assert terminal.screen.rpartition("to go\x1b[K")[2].startswith(ending)


def test_each_run_reads_a_file_on_stdin_from_the_same_place():
    Path("input").write_text("skipped kept")
    with open("input", "rb", buffering=0) as file:
        file.read(8)
        assert timem("--repeat", 3, "cat", stdin=file).out == "kept" * 3


@pytest.mark.parametrize("layout", ["", "-f %e", "-q --csv runs.csv", "-o report"])
def test_pipe_that_the_first_run_empties(layout):
    result = run("sh", "-c", f"{{ until [ -e begun ]; do :; done; seq 10000; }} | {TIMEM} {layout} --repeat 2 -s ':>begun; wc -l'",
                 env={"SHELL": "/bin/sh"})
    assert result.out.split() == ["10000", "0"] and result.err.count("stdin is a pipe") == 1


def test_pipe_that_holds_little():
    assert "stdin is a pipe" in run("sh", "-c", f"echo two words | {{ head -c 1; {TIMEM} --repeat 2 cat; }}").err
    assert "pipe" not in timem("--repeat", 2, "true", input="unread").err


def test_pipe_on_another_descriptor():
    result = run("bash", "-c", f"{TIMEM} --repeat 3 wc -c <(head -c 1M /dev/zero)")
    assert result.out.split()[::2] == [str(MIB), "0", "0"] and "/dev/fd/63 is a pipe, and later runs found it empty" in result.err


def test_small_input_that_comes_late():
    script = f"{TIMEM} --repeat 2 sh -c ':>begun; wc -l <$0' <(until [ -e begun ]; do :; done; seq 100)"
    assert "later runs found it empty" in run("bash", "-c", script).err


def test_files_on_other_descriptors_are_rewound_unless_written():
    Path("input").write_text("text\n")
    result = run("sh", "-c", f"{TIMEM} --repeat 3 sh -c 'cat <&7 >&8' 7<>input 8<>output")
    assert Path("output").read_text() == "text\n" * 3 and "pipe" not in result.err


def test_survivor_of_one_run_is_no_part_of_the_next():
    script = COUNTED + f"[ $n = 2 ] || {{ {shell_words(work('hold 100 say held await'))} <&3 >held 2>&1 & }} 3<&0; " \
                       "until [ -s held ]; do :; done"
    with Process([TIMEM, "--json", "record.json", "--repeat", 2, "sh", "-c", script], stdin=subprocess.PIPE) as process:
        assert process.wait() == 0
    first, second = (each["metrics"]["peak_memory_bytes"] for each in load_record("record.json")["runs"])
    assert first > 95 * MIB and second < 60 * MIB


def test_other_outputs():
    result = timem("--repeat", 3, "--warmup", 1, "-f", "%{wall}", "--csv", "runs.csv", "--timeline", "rows.csv",
                   "-a", "--json", "log", "true")
    walls = [float(row["wall_s"]) for row in csv.DictReader(open("runs.csv"))]
    assert len(walls) == 3 and float(result.err) == statistics.median(walls)
    assert Path("rows.csv").read_text().count("time_s") == 1
    assert [len(json.loads(line)["runs"]) for line in open("log")] == [3]


def test_command_sees_no_descriptor_of_the_series():
    listing = [need("ls"), "/proc/self/fd"]
    assert timem("--repeat", 2, *listing).out == run(*listing).out * 2


@pytest.mark.parametrize("options", [["--repeat=0"], ["--repeat=many"], ["--repeat=-1"], ["--warmup=1.5"], ["--repeat=100001"]])
def test_bad_count(options):
    result = timem(*options, "touch", "ran")
    assert result.status == 125 and "number of runs" in result.err and not Path("ran").exists()


def test_running_process_cannot_be_repeated():
    result = timem("--repeat", 2, "--pid", 1)
    assert result.status == 125 and "need a command" in result.err


def test_gpus_are_measured_anew_for_each_run():
    nvidia = Nvidia()
    result = measure("--gpu", "--repeat", 3, "true", under=nvidia.under, env=nvidia.env)
    assert [[gpu["name"] for gpu in each["gpus"]] for each in result.record["runs"]] == [["Fake NVIDIA GPU 0"]] * 3
    assert result.status == 0 and "survivors" not in result.notes
    assert {each["metrics"]["peak_processes"] for each in result.record["runs"]} == {1}


def test_prepare_comes_before_each_run_and_is_not_measured():
    Path("input").write_text("text\n")
    with open("input") as stdin:
        result = measure("--repeat", 2, "--warmup", 1, "--prepare", f"cat; echo p; {shell_words(work('hold 50'))}", "cat", stdin=stdin)
    assert result.out == "p\ntext\n" * 3 and result.record["summary"]["max_rss_bytes"]["max"] < 40 * MIB
    assert timem("--prepare", "echo p", "echo", "c").out == "p\nc\n"


def test_a_failure_of_prepare_ends_the_series():
    result = measure("--repeat", 5, "--ignore-failure", "--prepare", COUNTED + "[ $n -lt 3 ]", "true")
    assert (result.status, len(result.record["runs"])) == (125, 2) and "--prepare failed: exit status 1" in result.err
    result = timem("--prepare", "false", "echo", "ran")
    assert (result.status, result.out) == (125, "")


def test_ignored_failures_count_and_are_shown():
    result = measure("--repeat", 3, "--warmup", 1, "--ignore-failure", "sh", "-c", COUNTED + "exit $((n == 2 ? 0 : n))")
    assert (result.status, result.record["repeat"]["counted"]) == (0, 3) and "2 failed, which is ignored" in result.err
    assert [each["exit"]["status"] for each in result.record["runs"]] == [0, 3, 4]
    assert timem("--repeat", 3, "--ignore-failure", "no-such-program").status == 127
    assert "needs --repeat" in timem("--ignore-failure", "true").err
