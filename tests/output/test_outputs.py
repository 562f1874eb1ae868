"""Reports and records arrive whole, and no failure to write one costs the command anything."""

import json
import os
import random
import re
import socket
import stat
from datetime import datetime, timezone
from pathlib import Path

import pytest
from harness import (FIXTURES, NO_LEAK_CHECK, SANITIZED, TIMEM, Process, load_record, measure, need_to_work, run,
                     shell_words, timem, work)
from pseudo_terminal import Terminal

FAIL = ["sh", "-c", "echo ran; exit 3"]


def shape(value):
    """The names of the members at every depth, without those that users choose."""
    if isinstance(value, list):
        return {f"[]{name}" for item in value for name in shape(item)}
    if isinstance(value, dict):
        return {f".{key}{name}" for key, member in value.items()
                for name in {""} | (shape(member) if key not in ("notes", "counters", "gpus") else set())}
    return set()


def test_record_keeps_every_member_of_format_1():
    released = json.loads((FIXTURES / "record-format-1.json").read_text())
    record = measure(*work("sleep 50")).record
    assert released["format"] == 1 and shape(released) <= shape(record)


def test_record_names_the_run():
    record = measure("sh", "-c", "echo $$ >pid", env={"TZ": "EST5"}).record
    assert (record["format"], record["host"]) == (1, socket.gethostname())
    assert record["pid"] == int(Path("pid").read_text())
    assert f"timem {record['timem']} " in timem("-V").out
    started = datetime.strptime(record["started"], "%Y-%m-%dT%H:%M:%S.%fZ").replace(tzinfo=timezone.utc)
    assert -1 < Path("pid").stat().st_mtime - started.timestamp() < 60


def test_command_that_ends_at_once_has_a_full_report():
    labels = [line.split()[0] for line in timem("true").err.splitlines()]
    assert labels[:4] == ["timem:", "wall", "cpu", "memory"]


@pytest.mark.parametrize("seed", range(5))
def test_any_bytes_in_the_words(seed):
    generator = random.Random(seed)
    pieces = [bytes([byte]) for byte in range(1, 256)] + [c.encode() for c in "é€😀\u2028\u202e\x85"] * 9 + [b"\\xff", b"\xed\xa0\x80"]
    words = [b"".join(generator.choices(pieces, k=generator.randrange(6))) for _ in range(20)] + [b"\xff", b"\\xff"]
    result = measure("true", *words)
    assert result.record["command"][1:] == [word.decode(errors="backslashreplace") for word in words]
    assert [bytes.fromhex(word) for word in result.record["command_hex"][1:]] == words

    heading = result.err.split("\n")[0].removeprefix("timem: true ")
    assert not re.search("[\x00-\x1f\x7f-\x9f\u2028\u202e\udc80-\udcff]", heading)
    echoed = run("bash", "-c", f"printf '%s\\0' {heading} | od -An -v -tx1", env={"LC_ALL": "C"}).out
    assert bytes.fromhex(echoed) == b"".join(word + b"\0" for word in words)


def test_long_command_is_cut_only_in_the_heading():
    words = [f"file{number}.o" for number in range(5000)]
    result = measure("true", *words)
    assert result.record["command"][1:] == words
    assert len(result.err) < 4096 and re.search(r"\.\.\. \(\d+ more words\)\n", result.err)


def test_decimal_comma_changes_nothing():
    Path("locales").mkdir()
    need_to_work("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "locales/de_DE")
    env = {"LOCPATH": Path("locales").resolve(), "LC_ALL": "de_DE"}
    assert run("env", "printf", "%.1f", "1", env=env).out == "1,0"
    result = measure("--timeline", "rows.csv", "--timeout", "60.5", *work("sleep 100"), env=env)
    assert not re.search(r"\d,\d", result.err) and result.metrics["wall_s"] >= 0.1
    assert len({line.count(",") for line in Path("rows.csv").read_text().splitlines()}) == 1
    assert re.fullmatch(r"0\.\d\d 0\.\d+\n", timem("-f", "%e %{wall}", "true", env=env).err)


@pytest.mark.parametrize("env, coloured", [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)], ids=str)
def test_colour_only_on_a_terminal(env, coloured):
    with Terminal([TIMEM, "true"], env=env) as terminal:
        terminal.finish()
    assert ("\x1b[" in terminal.screen) == coloured
    assert "\x1b" not in timem("true", env=env).err


def test_quiet():
    assert timem("-q", "--json", "record.json", *FAIL).err == ""
    alone = timem("-q", *FAIL).err
    assert "wall" in alone and "ended" not in alone


def test_json_to_stdout():
    out = timem("--json", "-", "echo", "first").out
    assert json.loads(out.removeprefix("first\n"))["command"] == ["echo", "first"]


def test_dev_stdout_keeps_what_the_command_wrote():
    with open("log", "w") as log:
        timem("--json", "/dev/stdout", "echo", "first", stdout=log)
    assert json.loads(Path("log").read_text().removeprefix("first\n"))["format"] == 1


def test_old_record_stays_until_the_new_one_is_whole():
    Path("real.json").write_text("old")
    Path("real.json").chmod(0o640)
    Path("link.json").symlink_to("real.json")
    assert timem("--json", "link.json", "cat", "link.json").out == "old"
    assert Path("link.json").is_symlink() and load_record("real.json")
    assert stat.S_IMODE(Path("real.json").stat().st_mode) == 0o640
    assert sorted(os.listdir()) == ["link.json", "real.json"]


def test_writable_file_in_a_closed_directory(as_user):
    Path("closed").mkdir()
    Path("closed/record.json").write_text("old")
    Path("closed/record.json").chmod(0o666)
    Path("closed").chmod(0o555)
    timem("--json", "closed/record.json", "true", under=as_user)
    Path("closed").chmod(0o755)
    assert load_record("closed/record.json")


def test_killed_timem_leaves_no_half_record():
    with Process([TIMEM, "--json", "record.json", *work("say ready sleep 60000")]) as process:
        process.read_line()
        process.kill()
        process.wait()
    assert os.listdir() == []


@pytest.mark.parametrize("option", ["-o", "--json", "--timeline", "-ao", "-a --json"])
@pytest.mark.parametrize("path, reason", [
    ("no/where", "No such file or directory"), ("", "No such file or directory"), (".", "Is a directory"),
    ("file/below", "Not a directory"), ("file", "Permission denied"), ("/closed", "Permission denied"),
    ("x" * 300, "File name too long"),
], ids=lambda value: value[:20])
def test_bad_path_is_refused_before_the_run(option, path, reason, as_user):
    Path("file").write_text("kept")
    Path("file").chmod(0o444)
    result = timem(*option.split(), path, *FAIL, under=as_user)
    assert (result.returncode, result.out) == (125, "")
    assert result.err in (f"{TIMEM}: {path}: {reason}\n", f"{TIMEM}: /closed: Read-only file system\n")
    assert Path("file").read_text() == "kept"


def test_bad_path_with_a_pid_is_refused_too():
    assert timem("--json", "no/where.%p", *FAIL).returncode == 125


def test_bad_path_leaves_other_outputs_alone():
    for bad, good in [("--json", "-o"), ("-o", "--timeline"), ("--timeline", "-o"), ("-o", "--json")]:
        Path("kept").write_text("earlier")
        assert timem(good, "kept", bad, "no/where", "true").returncode == 125
        assert Path("kept").read_text() == "earlier"


@pytest.mark.parametrize("options, instead", [
    (["-o"], "  wall  "), (["-f", "the report", "-o"], "\nthe report\n"),
    (["-q", "--json"], '{"format":1,'), (["-q", "--timeline"], "  wall  "),
], ids=str)
def test_full_disk(options, instead):
    result = timem(*options, "/dev/full", *FAIL)
    assert (result.returncode, result.out) == (3, "ran\n")
    assert result.err.startswith(f"{TIMEM}: cannot write /dev/full: No space left on device\n")
    assert instead in result.err


def test_directory_removed_by_the_command():
    Path("gone").mkdir()
    result = timem("-q", "--json", "gone/record.json", "rmdir", "gone")
    assert result.returncode == 0 and json.loads(result.err.splitlines()[-1])["command"] == ["rmdir", "gone"]


def test_file_size_limit():
    result = timem("--json", "record.json", "--timeline", "rows.csv", "-o", "report", "sh", "-c", "sleep 0.1; exit 3",
                   under=["prlimit", "--fsize=0"])
    assert result.returncode == 3 and result.err.count("File too large") == 3
    assert not Path("record.json").exists() and "exit status 3" in result.err


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "2</dev/null"])
def test_unusable_stderr_keeps_the_status(redirection):
    result = run("sh", "-c", f"exec {shell_words([TIMEM, *FAIL])} {redirection}")
    assert (result.returncode, result.out) == (3, "ran\n")


def test_closed_pipe_keeps_the_status():
    reader, writer = os.pipe()
    os.close(reader)
    assert timem(*FAIL, stderr=writer).returncode == 3
    os.close(writer)


def test_non_blocking_pipe():
    reader, writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    with Process([TIMEM, "--json", "-", "true", *["x" * 100000] * 3], stdout=writer), open(reader) as pipe:
        os.close(writer)
        os.set_blocking(reader, True)
        assert len(json.load(pipe)["command"]) == 4


# Whether outputs mix is the plain build's to show. The sanitizers see the same code in fewer runs.
MANY = 48 if SANITIZED else 400


def in_parallel(*options, runs=MANY, command=("true",)):
    numbers = "".join(f"{number}\n" for number in range(runs))
    result = run("xargs", "-n1", "-P16", TIMEM, *options, *command, input=numbers, env=NO_LEAK_CHECK)
    assert result.returncode == 0
    return result


@pytest.mark.parametrize("destination", [[], ["-a", "-o", "log"]], ids=["pipe", "file"])
@pytest.mark.parametrize("options, report", [
    ([], r"timem: true (\d+)\n  wall .*\n  cpu .*\n(?:  idle .*\n)?  memory .*\n(?:  \S.*\n)*"),
    (["-v"], r'\tCommand being timed: "true (\d+)"\n(?:\t[^C][^:]*(?::mm:ss or m:ss\))?: \S+\n){21}\tExit status: 0\n'),
], ids=["own", "gnu"])
def test_many_runs_leave_whole_reports(destination, options, report):
    text = in_parallel(*options, *destination).err
    text = Path("log").read_text() if destination else text
    assert sorted(map(int, re.findall(report, text))) == list(range(MANY))
    assert re.sub(report, "", text) == ""


def test_many_runs_append_a_record_each():
    in_parallel("-qa", "--json", "log")
    records = [json.loads(line) for line in Path("log").read_text().splitlines()]
    assert sorted(int(record["command"][1]) for record in records) == list(range(MANY))
    assert "timeline" not in records[0]


def test_records_larger_than_a_pipe_do_not_mix():
    out = in_parallel("-qa", "--json", "-", runs=48, command=["true", "x" * 100000]).out
    assert sorted(int(json.loads(line)["command"][2]) for line in out.splitlines()) == list(range(48))


@pytest.mark.parametrize("options", ["--json a --timeline a", "--json a --html ./a", "--json link/a -o a", "-a --html a -o a"])
def test_two_outputs_to_one_file(options):
    Path("link").symlink_to(".")
    result = timem(*options.split(), *FAIL)
    assert (result.returncode, result.out) == (125, "") and "two outputs go to this file" in result.err
