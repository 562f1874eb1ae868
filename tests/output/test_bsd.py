"""BSD time's -l and -h."""

import re
from pathlib import Path

from harness import MIB, assert_mib, measure_until, timem, work

LABELS = ["maximum resident set size", "average shared memory size", "average unshared data size",
          "average unshared stack size", "page reclaims", "page faults", "swaps", "block input operations",
          "block output operations", "messages sent", "messages received", "signals received",
          "voluntary context switches", "involuntary context switches"]


def figures(lines):
    assert all(re.fullmatch(r"[ \d]{20}  [a-z ]+", line) for line in lines)
    return {line[22:]: int(line[:20]) for line in lines}


def test_long_report_is_in_bytes():
    first, *rest = measure_until(lambda row: row["memory_bytes"] > 120 * MIB, "-l", *work("fork 2 [ hold 60 await ] wait")).err.splitlines()
    assert re.fullmatch(r"[ \d]{9}\.\d\d real [ \d]{9}\.\d\d user [ \d]{9}\.\d\d sys", first)
    values = figures(rest)
    assert list(values)[:14] == LABELS and list(values)[-1] == "peak memory footprint"
    assert_mib(values["maximum resident set size"], 60)
    assert_mib(values["peak memory footprint"], 120)
    assert 0 not in list(values.values())[14:]


def test_long_and_portable():
    lines = timem("-lp", "true").err.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["real", "user", "sys"]
    assert list(figures(lines[3:]))[:14] == LABELS


def test_readable():
    assert re.fullmatch(r"\t\d+\.\d\ds real\t\t0\.\d\ds user\t\t0\.\d\ds sys\n", timem("-h", "true", env={"TIME": "x"}).err)
    assert timem("-hp", "true").err.startswith("real ")


def test_output_file_and_signal():
    assert timem("-l", "-o", "report.json", *work("raise 9")).returncode == 137
    assert "command terminated abnormally\n" in Path("report.json").read_text()
