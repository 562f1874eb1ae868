"""--csv."""

import csv
import fcntl
import io
import json
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import NO_LEAK_CHECK, TIMEM, Process, measure, need_to_work, run, timem, wait_until
from saved import SAMPLE


def rows_of(path="runs.csv"):
    with open(path, newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, strict=True))
    assert all(None not in row and None not in row.values() for row in rows)
    return rows


def test_columns_are_the_records():
    record = measure("--csv", "runs.csv", "-e", "page-faults", "sh", "-c", "kill $$").record
    row, = rows_of()
    assert (row.pop("command"), row.pop("host"), row.pop("started")) == ("sh -c 'kill $$'", record["host"], record["started"])
    assert {name: row.pop(name) for name in record["context"]} == {name: str(value or "") for name, value in record["context"].items()} | {
        "load": f"{record['context']['load']:g}"}
    assert row.pop("tags") == row.pop("scheduler") == row.pop("job_id") == row.pop("job_step") == row.pop("job_name") == ""
    assert row.pop("array_id") == row.pop("array_index") == ""
    count = record["counters"]["page-faults"]
    assert {name: json.loads(cell or "null") for name, cell in row.items()} == {
        "pid": record["pid"], "status": 143, "signal": 15, "size": None, "missing_ranks": None, **record["metrics"],
        "page-faults": count and count["value"]}


def test_released_columns_keep_their_places():
    timem("--csv", "runs.csv", "-e", "page-faults", "true")
    released = ["command", "host", "started", "pid", "status", "signal", "size", "missing_ranks",
                *json.loads(SAMPLE.read_text())["metrics"], "page-faults"]
    assert list(rows_of()[0])[:len(released)] == released


def test_file_is_replaced_without_append():
    Path("runs.csv").write_text("old\n" * 1000)
    assert timem("-q", "--csv", "runs.csv", "true").err == "" and len(rows_of()) == 1


def test_parallel_runs_give_one_header_and_whole_rows():
    with ExitStack() as stack:
        command = [TIMEM, "-qa", "--csv", "runs.csv", "sh", "-c", "echo; read line; :"]
        processes = [stack.enter_context(Process([*command, str(i) * 3000], stdin=subprocess.PIPE)) for i in range(50)]
        for process in processes:
            process.read_line()
        for process in processes:
            process.stdin.close()
        assert [process.wait() for process in processes] == [0] * 50
    assert Path("runs.csv").read_text().count("\n") == 51
    assert sorted(row["command"].split()[-1] for row in rows_of()) == sorted(str(i) * 3000 for i in range(50))


def test_row_that_another_is_writing_is_waited_for():
    need_to_work("strace", "-o", "trace", "true")
    with open("runs.csv", "ab", buffering=0) as log:
        fcntl.lockf(log, fcntl.LOCK_EX)
        log.write(b"command,wall_s\nhalf")
        with Process(["strace", "-o", "trace", "-e", "fcntl", TIMEM, "-a", "--csv", "runs.csv", "true"], NO_LEAK_CHECK) as process:
            wait_until(lambda: "F_SETLK" in Path("trace").read_text() or process.poll() is not None)
            log.write(b",1\n")
            log.close()
            assert process.finish().status == 0
    assert [line.split(",")[0] for line in Path("runs.csv").read_text().splitlines()] == ["command", "half", "true"]


@pytest.mark.parametrize("name", ["=cmd()", "+1", "-1", "@SUM(A1)", 'a,"b', "a;=b", "a\nb\x1b[2J", "\t=1", " =1", b"\xff"])
def test_words_stay_text(name):
    timem("--csv", "runs.csv", "--", name, name)
    text = Path("runs.csv").read_text()
    cell = rows_of()[0]["command"]
    assert text.count("\n") == 2 and cell.isprintable() and cell.lstrip()[0] not in "=+-@"
    assert not any(part.startswith("=") for row in csv.reader(io.StringIO(text), delimiter=";") for part in row)


def test_command_reads_back_in_a_shell():
    words = ["printf", "%s|", "a b", 'it\'s "so"', "$HOME,", "\n"]
    printed = timem("--csv", "runs.csv", *words).out
    assert run("bash", "-c", rows_of()[0]["command"]).out == printed


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_rows_follow_the_header_that_is_there(start, newline):
    Path("runs.csv").write_bytes(start + b'status,"my, note",wall_s,"command"' + newline + b"0,mine,1.5,earlier")
    result = measure("-a", "--csv", "runs.csv", "-e", "page-faults", "false")
    earlier, row = rows_of()
    assert earlier["command"] == "earlier"
    assert row == {"status": "1", "my, note": "", "wall_s": row["wall_s"], "command": "false"}
    assert float(row["wall_s"]) == result.metrics["wall_s"]
    assert ("has no column for page-faults" in result.err) == bool(result.record["counters"]["page-faults"])


def test_header_that_was_typed():
    Path("runs.csv").write_text("Command, user, Wall_s , STATUS\n")
    record = measure("-a", "--csv", "runs.csv", "false").record
    command, user, wall, status = rows_of()[0].values()
    assert (command, user, float(wall), status) == ("false", "", record["metrics"]["wall_s"], "1")


@pytest.mark.parametrize("text", ["name,age\n", "command;wall_s\n", '{"format": 1}\n'])
def test_foreign_log_is_refused_and_left_alone(text):
    Path("runs.csv").write_text(text)
    result = timem("-a", "--csv", "runs.csv", "touch", "ran")
    assert result.status == 125 and "runs.csv: its first line is not a header" in result.err
    assert Path("runs.csv").read_text() == text and not Path("ran").exists()


def test_standard_output():
    assert [row["command"] for row in csv.DictReader(io.StringIO(timem("--csv", "-", "true").out))] == ["true"]
    run("sh", "-c", f"for i in 1 2; do {TIMEM} -a --csv - true; done >>runs.csv")
    assert len(rows_of()) == 2


@pytest.mark.parametrize("option", ["--csv", "--html", "--trace"])
def test_bad_path_is_refused_and_a_failed_write_costs_nothing(option):
    assert timem(option, "nowhere/file", "touch", "ran").status == 125 and not Path("ran").exists()
    result = timem("-q", option, "/dev/full", "sh", "-c", "exit 3")
    assert result.status == 3 and "cannot write /dev/full" in result.err and "wall" in result.err
