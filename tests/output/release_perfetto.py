"""For `make release-check`: the other kinds of trace, in the real Perfetto."""

import pytest
from harness import BUILD, MIB, measure_until, run, work
from patching import hazards, need_patching, patched
from perfetto import perfetto
from saved import needs_timem_report
from sketches import job, render, rich, series, sketch, steady


def test_a_live_run(perfetto):
    result = measure_until(lambda row: row["memory_bytes"] > 50 * MIB and row["processes"] == 3, "--trace", "t.json",
                           *work("fork 2 [ hold 30 await ] wait exit 3"))
    perfetto.open("t.json")
    assert perfetto.query("select extract_arg(arg_set_id, 'args.status'), dur from slice join thread_track on track_id = thread_track.id"
                          " join thread using (utid) where thread.name = 'command'") == [
        [3, pytest.approx(result.metrics["wall_s"] * 1e9, abs=1000)]]
    assert perfetto.query("select max(value) from counter join counter_track on track_id = counter_track.id where name like 'memory%'") == [
        [max(row["memory_bytes"] for row in result.record["timeline"])]]


@needs_timem_report
def test_ranks_series_and_many_records(perfetto):
    records = [rich('"<b>ü'), job(20), series(sketch(1), sketch(2, 1)), *(sketch(2, start, timeline=steady(2, 4)) for start in range(3))]
    assert len(perfetto.open(render("--trace", *records))) > 30


@needs_timem_report
def test_calls_of_functions_nest_as_their_regions_do(perfetto):
    need_patching()
    patched("main,branch,leaf,nap", "--trace", "calls.json", hazards())
    expected = [["main", 0, 1], ["branch", 1, 3], ["nap", 1, 1], ["leaf", 2, 7]]
    perfetto.open("calls.json")
    assert perfetto.query("select name, depth, count(*) from slice where category = 'function' and dur > 0"
                          " group by name, depth order by depth, name") == expected
    # Among many records, times are from 1970, and coarser.
    assert run(BUILD / "timem-report", "-q", "--trace", "two.json", "record.json", "record.json").status == 0
    assert sum(span.get("cat") == "function" for span in perfetto.open("two.json")) == 24
