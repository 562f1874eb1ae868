"""--trace: Chrome's JSON format, held to the rules of Perfetto's importer."""

import json
import random
from collections import defaultdict
from pathlib import Path

from harness import MIB, measure, measure_until, timem, work
from ranks import by_hand, needs_timem_mpi
from saved import needs_timem_report
from sketches import GIB, START, damaged, job, process, render, rich, sketch, steady

ORIGIN = int(START.timestamp()) * 10**6


class Trace:
    def __init__(self, path):
        def refuse(constant):
            raise ValueError(f"{constant} is not JSON")

        events = json.loads(Path(path).read_bytes().decode("utf-8"), parse_constant=refuse)["traceEvents"]
        self.groups, self.tracks, self.counters, owners = {}, {}, defaultdict(list), {}
        self.spans = [event for event in events if event["ph"] == "X"]
        for event in events:
            assert event["ph"] in "MXC" and isinstance(event["name"], str)
            # Perfetto keeps nanoseconds in 64 bits, takes 0 for the idle task, and names a thread by its tid alone.
            # Only the calls of regions, which have their kind as the category, are finer than a microsecond.
            assert (type(event["ts"]) is int or event["cat"] == "marked") and 0 <= event["ts"] + event.get("dur", 0) < 2**63 / 1000
            assert 0 < event["pid"] < 2**31 and 0 < event["tid"] < 2**31
            assert owners.setdefault(event["tid"], event["pid"]) == event["pid"]
            if event["name"] == "process_name" and event["ph"] == "M":
                self.groups[event["pid"]] = event["args"]["name"]
            elif event["name"] == "thread_sort_index" and event["ph"] == "M":
                assert event["args"] == {"sort_index": event["tid"]}
            elif event["ph"] == "M":
                assert event["name"] == "thread_name" and event["tid"] not in self.tracks
                self.tracks[event["tid"]] = event["args"]["name"]
            elif event["ph"] == "C":
                (unit, value), = event["args"].items()
                assert isinstance(value, (int, float))
                self.counters[f"{event['name']} {unit}"].append((event["ts"], value))
        ends = {}
        for span in sorted(self.spans, key=lambda span: span["ts"]):
            assert span["pid"] in self.groups and span["tid"] in self.tracks and span["dur"] > 0
            assert span["ts"] >= ends.get(span["tid"], 0), "spans of one track overlap"
            ends[span["tid"]] = span["ts"] + span["dur"]

    def on(self, track):
        return [span for span in self.spans if self.tracks[span["tid"]] == track]


def trace_of(*records):
    return Trace(render("--trace", *records))


def test_a_live_run():
    result = measure_until(lambda row: row["memory_bytes"] > 50 * MIB and row["processes"] == 3, "--trace", "t.json",
                           *work("fork 2 [ hold 30 await ] wait exit 3"))
    trace = Trace("t.json")
    whole, = trace.on("command")
    assert whole["ts"] == 0 and abs(whole["dur"] - result.metrics["wall_s"] * 1e6) <= 1
    assert (whole["args"]["status"], whole["args"]["ended"]) == (3, "exit status 3")
    spans = {span["args"]["pid"]: span for span in trace.on("processes")}
    assert len(spans) == len(result.record["processes"]) == 3
    for seen in result.record["processes"]:
        assert abs(spans[seen["pid"]]["ts"] - seen["start_s"] * 1e6) <= 1
    memory = trace.counters["memory (bytes)"]
    assert max(value for _, value in memory) == max(row["memory_bytes"] for row in result.record["timeline"])
    assert memory[-1][1] == 0 and "cpu (cores)" in trace.counters and "gpu power (W)" not in trace.counters


def test_a_command_that_cannot_run():
    assert timem("--trace", "t.json", "./absent").status == 127
    assert Trace("t.json").on("command")[0]["args"]["ended"].startswith("could not be run")


def test_the_words_of_a_command_stay_text():
    timem("--trace", "t.json", "true", '"}]', b"\xff\x1b", "<ü>")
    assert Trace("t.json").on("command")[0]["name"] == r"""true '"}]' $'\xff\x1b' '<ü>'"""


def test_a_series():
    result = measure("--trace", "t.json", "--repeat", 3, "true")
    runs = Trace("t.json").on("runs")
    assert [(span["name"], span["args"]["pid"]) for span in runs] == [
        (f"run {number}", run["pid"]) for number, run in enumerate(result.record["runs"], 1)]


@needs_timem_mpi
def test_live_ranks():
    by_hand([["true"], ["false"]], "--trace", "t.json")
    trace = Trace("t.json")
    ranks = [span["args"] for span in trace.spans if trace.groups[span["pid"]] == "ranks"]
    assert [(rank["rank"], rank["status"]) for rank in ranks] == [(0, 0), (1, 1)]


@needs_timem_report
class TestSavedRecords:
    def test_a_reading_stands_at_the_start_of_its_interval(self):
        rows = steady(4, 4, cores=2, gpu_power_w=150)
        rows[3]["memory_bytes"] = GIB
        assert trace_of(sketch(4, timeline=rows)).counters == {
            "cpu (cores)": [(0, 2), (4e6, 0)], "read (bytes/s)": [(0, MIB), (4e6, 0)], "gpu power (W)": [(0, 150), (4e6, 0)],
            "memory (bytes)": [(0, 100 * MIB), (2e6, GIB), (3e6, 100 * MIB), (4e6, 0)]}

    def test_processes_share_a_track_unless_they_overlap(self):
        spans = trace_of(sketch(processes=[process("a", 0, 5), process("b", 4, 8), process("c", 5, 5)])).on("processes")
        assert [(span["name"], span["ts"], span["dur"], span["tid"] - spans[0]["tid"]) for span in spans] == [
            ("a", 0, 5e6, 0), ("b", 4e6, 4e6, 1), ("c", 5e6, 1, 0)]

    def test_each_rank_has_a_track(self):
        trace = trace_of(job(2000, missing={5}))
        names = [name for name in trace.tracks.values() if name.startswith("rank ")]
        assert len(names) == 1999 and names[5] == "rank 6 on nid0000" and len(trace.on(names[-1])) == 1

    def test_a_parallel_build_gets_few_lanes_in_any_order(self):
        noise, free, records = random.Random(1), [0] * 4, []
        for number in range(400):
            start, wall = min(free), noise.randint(1, 2000) / 1000
            free[free.index(start)] = round(start + wall + 0.002, 3)
            records.append(sketch(wall, start, pid=number, command=["/usr/bin/cc", *["-Wall"] * 20, f"src/f{number}.c", "-c"]))
        trace = trace_of(*records)
        assert len(trace.tracks) == 4 and trace.spans[0]["ts"] == ORIGIN
        assert trace.spans[7]["name"] == "cc ... f7.c" and trace.spans[7]["args"]["command"].endswith("-Wall src/f7.c -c")
        shuffled = trace_of(*noise.sample(records, len(records)))
        assert len(shuffled.tracks) <= 8
        assert {(span["name"], span["ts"]) for span in shuffled.spans} == {(span["name"], span["ts"]) for span in trace.spans}

    def test_more_runs_at_once_than_lanes_are_searched(self):
        assert len(trace_of(*[sketch()] * 1100).tracks) == 1100

    def test_runs_of_unknown_start_follow_one_another(self):
        spans = trace_of(sketch(1), sketch(2, started=None), sketch(3, started=None)).spans
        assert [span["ts"] - ORIGIN for span in spans] == [0, 1e6, 3e6]

    def test_only_the_first_of_many_have_counters(self):
        trace = trace_of(*[sketch(1, 2 * n, timeline=steady(1, 2)) for n in range(20)])
        assert len(trace.on("lane")) == 20 and len(trace.on("command")) == 16
        assert trace.counters["memory (bytes)"][2] == (ORIGIN + 2e6, 100 * MIB)

    def test_damaged_records(self):
        records = [damaged(rich('"\\\x1b') | {"nodes": []}, seed) for seed in range(15)]
        assert len(trace_of(*records).on("lane")) == 15
        assert len(trace_of(*[sketch(9e8, started=None)] * 5, sketch(started="2259-01-01T00:00:00Z")).spans) == 6
