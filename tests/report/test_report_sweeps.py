"""Arrays and sweeps: the names of rows, failures, one request, --by and --rows."""

import csv
import io
import os
import re
import sys
from pathlib import Path

import pytest
from harness import BUILD, FIXTURES, MIB, SANITIZED, run, timem, work
from markup import Page
from recipes import recipe
from saved import log, needs_timem_report, report, rows, text_of
from sketches import job, render, rich, series, sketch, steady
from skips import not_applicable

pytestmark = needs_timem_report

# Without this member, the record of a job is taken for a part of one.
WHOLE = {"missing_ranks": []}
KILLED = {"exit": {"status": 137, "signal": 9, "oom_victim": "command"}}


def task(index, mib=100, wall_s=10, tasks=None, request={}, **members):
    return sketch(wall_s, metrics={"peak_memory_bytes": mib * MIB, "peak_needed_bytes": mib * MIB},
                  job={"scheduler": "slurm", "id": str(100 + index), "array_id": "100", "array_index": index},
                  request={"memory_bytes": 1000 * MIB, "cpus": 1, "nodes": 1, "tasks": 1, "array_tasks": tasks, **request}) | members


def names(*paths):
    return [row[-1] for row in rows(text_of(*paths))[1:-1]]


def said(label, *records):
    return re.findall(f"(?m)^  {label} +(.*)", text_of("--top", 1, log("log", *records)))


@pytest.mark.parametrize("records, expected", [
    ([task(1), task(2)], ["app [task 1]", "app [task 2]"]),
    ([sketch(tags={"n": n, "same": "x"}) for n in "12"], ["app [n=1]", "app [n=2]"]),
    ([sketch(tags={"n": 1.5}), sketch()], ["app [n=1.5]", "app"]),
    ([sketch(context={"omp_num_threads": n}) for n in "12"], ["app [OMP_NUM_THREADS=1]", "app [OMP_NUM_THREADS=2]"]),
    ([job(size) | WHOLE for size in (2, 4)], ["app [2 ranks]", "app [4 ranks]"]),
    ([sketch(), sketch(), sketch(command=["other"])], ["app [0.json]", "app [1.json]", "other"]),
    ([sketch(tags={"n": "\033\n"}), sketch()], ["app [n=\\x1b\\n]", "app"]),
])
def test_rows_are_named_by_what_differs(records, expected):
    assert names(*(log(f"{n}.json", record) for n, record in enumerate(records))) == expected


def test_rows_of_one_log_are_named_by_their_lines():
    assert names(log("log", sketch(), sketch())) == ["app [log:1]", "app [log:2]"]


def test_failures_are_listed_beyond_the_top():
    records = [task(1, wall_s=99), task(2, exit={"status": 3, "code": 3}), task(3, **KILLED),
               task(4, exit={"status": 124, "signal": 15, "timed_out": True, "timeout_s": 5})]
    causes = ["exit status 3", "killed by SIGKILL: out of memory", "timed out after 5.00 s; killed by SIGTERM"]
    assert said("failed", *records) == [f"app [task {n + 2}]: {cause}" for n, cause in enumerate(causes)]
    assert [row["cause"] for row in Page(render("--html", *records)).table("run").values()] == causes


FITS = "would have fitted each of these commands alone, with --time="
OUT_OF_TIME = {"exit": {"status": 143, "signal": 15}, "limits": {"time_s": 3600, "time_left_s": 0}}


@pytest.mark.parametrize("other, expected", [
    (task(2, 400, wall_s=3000), f"--mem=500M {FITS}1:30:00"),
    (task(2, 400, exit={"status": 1, "code": 1}), f"--mem=500M {FITS}0:05:00; the 1 that failed may need more"),
    (task(2, **KILLED), "1 outgrew the memory; try --mem=2000M for each of these commands alone"),
    (task(2, **OUT_OF_TIME), "1 ran out of time; try --time=2:00:00"),
    (task(2, request={"tasks": 4}), "none: in 1 of 2 records timem saw no whole job, or is unsure of its memory"),
    (task(2, notes={"peak_memory_bytes": "unsure"}, warnings=["peak_memory_bytes"]),
     "none: in 1 of 2 records timem saw no whole job, or is unsure of its memory"),
])
def test_one_request_for_all(other, expected):
    assert said("advice", task(1), other) == [expected]
    assert f"Advice {expected}" in Page(render("--html", task(1), other)).notices


def test_spread_and_tasks_without_a_record():
    records = [task(n, 100 * n, wall_s=n, tasks=5) for n in (1, 2, 6)] + [task(6, 900, tasks=5, **KILLED)]
    assert said("spread", *records) == ["wall 1.00 s to 6.00 s, median 2.00 s; memory 100.0 MiB to 600.0 MiB, median 200.0 MiB; without the failures"]
    assert said("missing", *records)[0].startswith("2 of the array's 5 tasks have no record")
    assert said("advice", sketch(), sketch()) == []


def test_groups():
    records = [sketch(wall, status=int(wall == 99), tags=tags) for wall, tags in
               [(1, {"n": "10"}), (3, {"n": "10"}), (99, {"n": "10"}), (5, {"n": "9"}), (7, {}), (6, {"n": "<b>"})]]
    table = rows(text_of("--by", "n", "--html", "page.html", log("log", *records)))
    assert [row[-1] for row in table] == ["group", "n=9", "n=10", "n=<b>", "no n"]
    assert table[2] == ["3", "1", "1.00 s", "2.00 s", "3.00 s", "2.00 s", "100.0 MiB", "n=10"]
    assert list(Page(Path("page.html")).table("group")) == ["n=9", "n=10", "n=<b>", "no n"]


def test_groups_by_other_things_than_tags():
    assert rows(text_of("--by", "OMP_NUM_THREADS", log("log", sketch(context={"omp_num_threads": "2"}))))[1][-1] == "OMP_NUM_THREADS=2"
    assert [row[-1] for row in rows(text_of("--by", "array_index", log("log", task(1), task(2, 400))))[1:]] == [
        "array_index=1; --mem=150M --time=0:05:00", "array_index=2; --mem=500M --time=0:05:00"]
    result = report("--by", "size", "log")
    assert result.status == 125 and "no record has a tag 'size'" in result.err


def test_group_that_was_cut_short_is_told_only_what_it_lacked():
    assert [row[-1] for row in rows(text_of("--by", "array_index", log("log", task(1, **KILLED), task(2, **OUT_OF_TIME))))[1:]] == [
        "array_index=1; try --mem=2000M", "array_index=2; try --time=2:00:00"]


@pytest.mark.parametrize("cores, is_advised", [(1, True), (8, False)])
def test_advice_on_cores_outlasts_the_timeline(cores, is_advised):
    records = [task(n, request={"cpus": 8, "cpus_per_task": 8}, timeline=steady(10, 2, cores)) for n in (1, 2)]
    first = text_of("--json", "lines", log("log", *records))
    assert "time_s\":5" not in Path("lines").read_text()
    assert ["--cpus-per-task" in text for text in (first, text_of("lines"))] == [is_advised] * 2


def test_tag_without_a_column_is_among_the_tags():
    text_of("--csv", "runs.csv", log("log", sketch(tags={"a": "1"}), sketch(tags={"a": "1", "b": "2"})))
    assert [row["tags"] for row in csv.DictReader(open("runs.csv", newline=""))] == ["a=1", "a=1,b=2"]


def csv_rows(kind, *records):
    found = list(csv.DictReader(io.StringIO(text_of("--rows", kind, log("log", *records))), strict=True))
    assert all(None not in row and None not in row.values() for row in found)
    return found


@pytest.mark.parametrize("kind, count", [("ranks", 6), ("nodes", 3), ("processes", 2), ("regions", 1)])
def test_rows_keep_text_as_text(kind, count):
    word = '=1+1,"\n'
    found = csv_rows(kind, rich(word) | WHOLE | {"tags": {word: word}}, series(*[rich() | WHOLE] * 3))
    assert [row["run"] for row in found][:count + 1] == ["1"] * count + ["2"] and found[-1]["run"] == "4"
    assert not any(cell.startswith("=") for row in found for cell in [*row, *row.values()])


def test_rows_have_the_records_figures():
    record = rich() | {"tags": {"n": "4"}}
    record["ranks"][1]["counters"] = {"app": {"value": 7}}
    rank = csv_rows("ranks", record)[1]
    assert (rank["rank"], rank["host"], rank["exit_status"], rank["exit_signal"], rank["app"], rank["tag_n"]) == ("1", "nid0000", "0", "", "7", "4")
    assert int(rank["peak_memory_bytes"]) == record["ranks"][1]["metrics"]["peak_memory_bytes"]
    timem("--preload", "--json", "regions.json", *work("push a push b pop b pop a"))
    assert [(row["path"], row["calls"]) for row in csv.DictReader(io.StringIO(text_of("--rows", "regions", "regions.json")))] == [("a", "1"), ("a/b", "1")]


def test_rows_that_no_record_has():
    result = report("--rows", "ranks", log("log", sketch()))
    assert (result.status, result.out.count("\n")) == (1, 1) and "no record has any ranks" in result.err
    assert "'cores' is not ranks, nodes" in report("--rows", "cores", "log").err


def test_recipe_for_pandas():
    if SANITIZED:
        not_applicable("the plain build's CSV is the same")
    pytest.importorskip("pandas")
    commands, script = recipe("pandas")
    Path("app").write_text("#!/bin/sh\n")
    Path("app").chmod(0o755)
    Path("job.json").write_bytes((FIXTURES / "record-of-ranks.json").read_bytes())
    assert run("sh", "-ec", commands, env={"PATH": f"{BUILD}:{os.environ['PATH']}"}).returncode == 0
    result = run(sys.executable, "-c", script)
    assert result.returncode == 0 and re.findall(r"(?m)^(\d+) +[\d.]+", result.out) == ["1", "2", "4"], result.out + result.err
