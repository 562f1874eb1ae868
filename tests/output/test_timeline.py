"""The job over time: --timeline, the record's timeline, and --live."""

import csv
import fcntl
import os
import re
import subprocess
from pathlib import Path

from harness import MIB, TIMEM, Process, assert_mib, load_record, measure, timem, wait_until, work
from pseudo_terminal import Terminal


def read_rows(path="rows.csv"):
    text = Path(path).read_text() if Path(path).exists() else ""
    return list(csv.DictReader(text.splitlines()))


def test_csv_follows_the_job():
    command = [TIMEM, "--json", "record.json", "--timeline", "rows.csv", *work("hold 100 spin 400 write 4 await free await")]
    with Process(command, stdin=subprocess.PIPE) as process:
        written = lambda: [row for row in read_rows() if float(row["written_bytes"] or 0) == 4 * MIB]
        wait_until(written)
        os.write(process.stdin.fileno(), b".")
        wait_until(lambda: sum(float(row["memory_bytes"]) < 10 * MIB for row in written()) >= 3)
        result = process.finish("")
    result.record = load_record("record.json")
    rows = read_rows()
    column = lambda name: [float(row[name]) for row in rows]
    assert list(rows[0]) == [name for name in result.record["timeline"][0] if "wait" not in name]
    assert column("time_s") == sorted(set(column("time_s"))) and column("time_s")[-1] == result.metrics["wall_s"]
    assert column("written_bytes") == sorted(column("written_bytes")) and column("written_bytes")[-1] == 4 * MIB
    assert_mib(max(column("memory_bytes")), 100)
    assert column("memory_bytes")[-1] < 10 * MIB and column("cpu_percent")[-2] < 20
    spans = [after - before for before, after in zip(column("time_s"), column("time_s")[1:])]
    cpu_s = sum(span * percent / 100 for span, percent in zip(spans, column("cpu_percent")[1:]))
    assert abs(cpu_s - result.metrics["cpu_s"]) < 0.01
    assert result.record["gpus"] or {row["gpu_power_w"] for row in rows} == {""}


def test_totals_do_not_fall_as_processes_exit():
    timeline = measure(*work("each 20 [ write 5 spin 20 ]")).record["timeline"]
    written = [row["written_bytes"] for row in timeline]
    assert written == sorted(written) and written[-1] == 100 * MIB and len(set(written)) > 3


def test_csv_survives_a_kill_of_timem():
    with Process([TIMEM, "--timeline", "rows.csv", *work("hold 50 sleep 60000")]) as process:
        wait_until(lambda: any(float(row["memory_bytes"]) > 50 * MIB for row in read_rows()))
        process.kill()
        process.wait()
    assert Path("rows.csv").read_text().endswith("\n") and None not in read_rows()[-1].values()


def test_appending_keeps_one_header():
    for _ in range(2):
        timem("-a", "--timeline", "rows.csv", "true")
    assert [row["time_s"] for row in read_rows()].count("0") == 2
    assert Path("rows.csv").read_text().count("time_s") == 1


def test_record_is_thinned_and_keeps_the_peak():
    result = measure("-b", "10", "--sample-freq", "500", "--timeline", "rows.csv", *work("sleep 200 hold 100 free sleep 500"))
    timeline = result.record["timeline"]
    assert 4 <= len(timeline) <= 10 < len(read_rows())
    assert_mib(max(row["memory_bytes"] for row in timeline), 100)
    assert (timeline[0]["time_s"], timeline[-1]["time_s"]) == (0, result.metrics["wall_s"])


def test_sample_delay():
    timeline = measure("-d", "1h", *work("sleep 200")).record["timeline"]
    assert len(timeline) == 2


def test_live_on_a_terminal():
    with Terminal([TIMEM, "--live", *work("hold 50 await")], columns=60, env={"NO_COLOR": "1"}) as terminal:
        for _ in range(2):
            terminal.expect(r"timem: [^\r]*memory 5\d\.\d MiB[^\r]*\r")
        lines = terminal.screen[:terminal.position]
        terminal.type("\n")
        assert terminal.finish() == 0
    assert "\n" not in lines and all(len(line.removesuffix("\x1b[K")) < 60 for line in lines.split("\r"))
    assert re.search(r"\x1b\[Ktimem: \S+work hold", terminal.screen)


def test_live_in_a_log():
    with Process([TIMEM, "--live", *work("hold 50 await")], stdin=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        line = process.read_line()
        rest = process.finish("").out
    assert re.fullmatch(r"timem: [\d.]+ s  cpu \d+%  memory [\d.]+ MiB \(peak [\d.]+ MiB\).*\n", line)
    assert "\x1b" not in rest and "\r" not in rest


def test_following_needs_sampling():
    result = timem("--disable-sampling", "--timeline", "rows.csv", "true")
    assert result.returncode == 125 and "need sampling" in result.err


def test_reader_that_has_stopped_does_not_hold_up_a_timeout():
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    # So that it fills before the timeout, however few the samples.
    os.write(writer, bytes(3600))
    result = timem("--timeout", "1", "--sample-freq", "2000", "--timeline", f"/dev/fd/{writer}", "sleep", "600",
                   pass_fds=[writer], timeout=30)
    os.close(reader)
    os.close(writer)
    assert result.returncode == 124 and "its reader has stopped reading" in result.err
