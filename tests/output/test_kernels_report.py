"""Kernels and copies in the text, the page, the trace, CSV and the report on many ranks."""

import csv
import io
import re

from harness import MIB, measure
from kernels import launches, simulated, traced
from markup import Page
from ranks import by_hand, needs_timem_mpi
from saved import needs_timem_report, text_of
from sketches import render, sketch
from test_trace import Trace

STEPS = (f"push solve to_device {8 * MIB} 2000000 kernel heavy 3 2000000 kernel light 2 500000 pop solve "
         "device 1 kernel light 4 750000")


def live(*options, steps=STEPS):
    return measure("--preload=kernels", *options, *simulated("hip", steps), env=traced("hip"))


def table(text, heading):
    """The cells of the rows under the headings that end in `heading`."""
    lines = re.search(rf"^ .*  {heading}\n((?:.+\n)+)", text, re.M)[1].splitlines()
    return [re.split(r" {2,}", line.strip()) for line in lines]


def test_the_text_gives_the_hot_spots_first():
    result = live()
    assert table(result.err, "kernel") == [
        ["3", "6.00 ms", "60.0%", "2.00 ms", "2.00 ms", "heavy, in solve"],
        ["6", "4.00 ms", "40.0%", "666.7 us", "750.0 us", "light"],
        ["4", "3.00 ms", "30.0%", "750.0 us", "750.0 us", "outside any region"],
        ["2", "1.00 ms", "10.0%", "500.0 us", "500.0 us", "in solve"]]
    assert table(result.err, "copy") == [["1", "2.00 ms", "8.0 MiB", "3.9 GiB/s", "host to device, in solve"]]
    assert table(result.err, "device") == [["5", "7.00 ms", "2.00 ms", "8.0 MiB", "HIP device 0: Instinct"],
                                           ["4", "3.00 ms", "HIP device 1: Instinct"]]
    assert "7.00 ms" in table(result.err, "region")[0]


def test_the_text_stays_short():
    regions = " ".join(f"push r{n} kernel a 1 {n}000000 pop r{n}" for n in range(1, 8))
    rows = table(live(steps=f"{regions} distinct 40").err, "kernel")
    assert [(row[0], row[-1]) for row in rows[:5]] == [("7", "a"), ("1", "in r7"), ("1", "in r6"), ("1", "in r5"), ("4", "in 4 other places")]
    assert rows[-1] == ["(26 more in the record of --json)"] and len(rows) == 15 + 4 + 1


@needs_timem_report
def test_a_long_name_keeps_its_templates_arguments():
    name = f"void reduce<Sum<double> >({'Parameter (*)(int), ' * 10}int)"
    render("--json", sketch(helper={"modules": ["kernels"]}, kernels=[{"name": name, "launches": 1, "untimed": 1}]))
    assert table(text_of("records.json"), "kernel") == [["1", "1", "reduce<Sum<double> >"]]


def test_the_page():
    live("--html", "p.html")
    page = Page("p.html")
    assert page.table("kernel")["heavy, in solve"]["device time"] == "6.00 ms"
    assert page.table("copy")["host to device, in solve"]["bytes"] == "8.0 MiB"
    assert page.table("device")["HIP device 1: Instinct"]["launches"] == "4"


def device_spans(path):
    trace = Trace(path)
    return sorted((trace.groups[span["pid"]], span["name"], span["args"].get("region") or "", round(span["dur"], -1))
                  for span in trace.on("kernels and copies"))


def test_the_trace_has_each_launch_on_its_device():
    live("--trace", "t.json")
    first, second = "HIP device 0: Instinct", "HIP device 1: Instinct"
    assert device_spans("t.json") == [*[(first, "heavy", "solve", 2000)] * 3, (first, "host to device", "solve", 2000),
                                      *[(first, "light", "solve", 500)] * 2, *[(second, "light", "", 750)] * 4]


@needs_timem_report
def test_a_trace_says_if_it_has_only_the_first_launches():
    live("--trace", "t.json", steps="kernel a 1500 1000")
    assert len(device_spans("t.json")) == 1500
    spans = device_spans(render("--trace", live(steps="kernel a 1500 1000").record))
    assert len(spans) == 1000 and "first 1000 of 1500" in spans[0][0]


@needs_timem_report
def test_a_saved_record_gives_the_same_tables_and_rows():
    result = live()
    assert all(table(text_of("record.json"), name) == table(result.err, name) for name in ("kernel", "copy", "device"))
    rows = csv.DictReader(io.StringIO(text_of("--rows", "kernels", "record.json")))
    assert [(row["name"], row["region"], row["device"], row["launches"], float(row["device_s"])) for row in rows] == [
        ("heavy", "solve", "0", "3", 0.006), ("light", "", "1", "4", 0.003), ("light", "solve", "0", "2", 0.001)]
    row, = csv.DictReader(io.StringIO(text_of("--rows", "copies", "record.json")))
    assert (row["kind"], row["bytes"]) == ("host_to_device", str(8 * MIB))


def test_each_run_of_a_series_has_its_own():
    record = live("--repeat", 2).record
    assert [sum(launches(run, "device").values()) for run in (record, *record["runs"])] == [9, 9, 9]


@needs_timem_mpi
def test_ranks_are_merged():
    steps = ["kernel both 1 1000000 kernel first 2 5000000 to_host 10 1000 drop 1", "kernel both 3 4000000 to_host 20 1000 drop 2", ""]
    result = by_hand([simulated("hip", each) for each in steps], "--preload=kernels", "--trace", "t.json", env=traced("hip"))
    record = result.record
    assert [[kernel[key] for key in ("name", "launches", "device_s", "min_s", "max_s", "ranks", "longest_device_s")]
            for kernel in record["kernels"]] == [["both", 4, 0.013, 0.001, 0.004, 2, 0.012], ["first", 2, 0.01, 0.005, 0.005, 1, 0.01]]
    assert [(copy["count"], copy["bytes"]) for copy in record["copies"]] == [(2, 30)]
    assert [rank["kernel_s"] for rank in record["ranks"]] == [0.011, 0.012, None]
    assert record["dropped_records"] == 3 and result.notes["dropped_records"].endswith("out: 3")
    assert "kernels" not in record["warnings"]
    assert table(result.err, "kernel")[0][-2:] == ["12.0 ms", "both"]
    assert [(group[:6], name, us) for group, name, _, us in device_spans("t.json") if us > 10] == [
        ("rank 0", "both", 1000), *[("rank 0", "first", 5000)] * 2, *[("rank 1", "both", 4000)] * 3]


@needs_timem_mpi
def test_ranks_share_the_limit_on_spans():
    record = by_hand([simulated("hip", "kernel a 900 1000")] * 2, "--preload=kernels", env=traced("hip")).record
    assert sorted(span["rank"] for span in record["device_spans"]) == [0] * 500 + [1] * 500
