"""--functions: its patterns, figures, tables, spans and messages."""

import json
import re
import shutil
from pathlib import Path

import pytest
from harness import AS_USER, BUILD, TIMEM, built_with, load_record, measure, need, need_software_events, run, timem, work
from installation import available
from modules import calls, regions
from patching import hazards, need_patching, patched, program, totals

PLAIN = {"branch": 3, "branch/leaf": 6, "nap": 1, "nap/leaf": 1}
THREE = "leaf,branch,nap"
PAUSE_S = 0.05


@pytest.fixture(autouse=True)
def patching():
    need_patching()


def need_report():
    if not built_with("JANSSON"):
        pytest.skip("timem was built without jansson")


def rows(text):
    """The table of regions: each row's calls and name, with its indent."""
    return [(int(count), name) for count, name in re.findall(r"^ +(\d+)(?: +[\d.]+ m?s){2}  (.*)", text, re.M)]


def test_calls_and_wall_time_as_an_ordinary_user():
    shutil.copy(hazards(), "app")
    result = patched(THREE, "./app", under=AS_USER)
    assert calls(result) == PLAIN and not {"functions", "regions", "helper"} & result.notes.keys()
    nap = regions(result)["nap"]
    assert PAUSE_S <= nap["wall_s"] <= result.metrics["wall_s"]
    assert (nap["kind"], nap["cpu_s"]) == ("function", None)
    assert result.record["patches"] == {"matched": 3, "timed": 3, "refused": []}


@pytest.mark.parametrize("compiler, flags", [("gcc", ("-fno-pie", "-no-pie", "-fcf-protection", "-O0")), ("clang", ())])
def test_other_builds(compiler, flags):
    assert calls(patched(THREE, program("hazards.c", *flags, compiler=compiler))) == PLAIN


def test_every_program_of_a_script():
    assert calls(patched(THREE, "sh", "-c", f"{hazards()} & (cd /; {hazards()}); wait")) == {
        path: 2 * count for path, count in PLAIN.items()}


@pytest.mark.parametrize("patterns, expected", [
    ("_ZN6shapes4fail*", {"fail"}),
    ("shapes::*,!wait_*", {"fail", "attempt"}),
    ("attempt<double, int>,fail(int)", {"fail", "attempt"}),
    ("unwind*:wait[e_]*, libc:fail", {"waiter", "wait_for_ever"}),
])
def test_patterns(patterns, expected):
    names = totals(patched(patterns, program("unwinding.cpp", compiler="g++")))
    assert {re.search(r"(\w+)[<(]", name)[1] for name in names} == expected


def test_fortran_names():
    Path("app.f90").write_text("module m\ncontains\nsubroutine inner\nprint *, 1\nend subroutine\nend module\n"
                               "subroutine outer\nuse m\ncall inner\nend\ncall outer\nend\n")
    assert run(need("gfortran"), "app.f90", "-o", "app").status == 0
    assert calls(patched("outer,m::inner", "./app")) == {"outer_": 1, "outer_/m::inner": 1}


def test_patterns_that_match_nothing_get_the_nearest_names():
    result = measure("--functions", "brnach,libmm:exp,zzzzzzzz,decsen*,leaf", hazards())
    assert result.record["reasons"]["functions"] == "no_match" and calls(result) == {"leaf": 7}
    for warning in ["'brnach' matched no function (nearest: branch", "'libmm' matched no program or library (nearest: libm.so.6",
                    "'zzzzzzzz' matched no function (it may have been inlined", "'decsen*' matched no function (nearest: descend"]:
        assert warning in result.err


def test_patterns_that_only_leave_out():
    assert "only leave functions out" in patched("!descend", hazards()).notes["functions"]


def test_matches_that_are_never_called():
    assert "1 matched, but no call was seen" in patched("descend", hazards()).notes["functions"]


def test_refusals_are_in_the_report_and_on_the_page():
    result = timem("--html", "page.html", "--functions", "kept_loop", program("entries.S"))
    line = "kept_loop in entries: it loops back to its first instruction"
    assert f"\n  not timed\n  {line}\n" in result.err and line in Path("page.html").read_text()


@pytest.mark.parametrize("arguments, message", [
    (["--functions=,", "true"], "needs a pattern"),
    (["--functions=libm:", "true"], "'libm:' names no function"),
    (["--functions=" + "a," * 1001, "true"], "at most 1000 patterns"),
    (["--functions=a", "--preload=functions", "true"], "calls would count twice"),
    (["--functions=a", "--pid", "1"], "does not go with --pid"),
], ids=range(5))
def test_bad_options(arguments, message):
    result = timem(*arguments)
    assert result.status == 125 and message in result.err


def test_a_static_program_runs_and_is_pointed_to_the_profile():
    result = measure("--functions=main", program("entries.S", "-static"))
    assert result.status == 0 and "the command cannot be patched, since it is statically linked; use --profile" in result.err


def test_a_go_program_runs_and_is_pointed_to_the_profile():
    result = measure("--functions=main.*", need("go"), "version")
    assert result.status == 0 and result.out.startswith("go version") and result.record["regions"] == []
    # Its own command is static in some releases.
    assert re.search("(go is written in Go, which patches would crash|statically linked); use --profile", result.notes["functions"])


def test_without_the_planner_the_command_still_runs():
    shutil.copy(TIMEM, "timem")
    Path("preload").symlink_to(BUILD / "preload")
    Path("timem-planner").write_text("#!/bin/sh\nexit 1\n")
    Path("timem-planner").chmod(0o755)
    result = run("./timem", "--functions=leaf", hazards(), "plain", 3)
    assert result.status == 3 and re.search("none were timed: .*timem-planner did not start", result.err)


def test_marked_regions_nest_with_functions_and_keep_their_cpu_time():
    result = patched(THREE + ",main", hazards(), "marked")
    assert calls(result) == {"main": 1, "main/outer": 1, "main/outer/branch": 1, "main/outer/branch/leaf": 2}
    assert [path for path, region in regions(result).items() if region["cpu_s"] is not None] == ["main/outer"]


def test_cpu_time_and_counters_when_asked_for():
    nap = regions(patched(THREE, "--region-cpu", hazards()))["nap"]
    assert 0 < nap["cpu_s"] < PAUSE_S <= nap["wall_s"]
    need_software_events()
    result = patched("memset", "-e", "page-faults", "/usr/bin/python3", "-c", "b'x' * (64 << 20)")
    assert 32 <= regions(result)["memset"]["counters"]["page-faults"]["value"] <= result.record["counters"]["page-faults"]["value"]


def test_a_kill_loses_no_call_and_no_span():
    result = measure("--trace", "trace.json", "--functions", "die,nap,leaf", hazards(), "die")
    assert result.status == 137 and calls(result) == {"die": 1, "die/nap": 1, "die/nap/leaf": 1}
    assert [span["name"] for span in spans()] == ["die", "nap", "leaf"] and spans()[0]["dur"] >= 1e6 * PAUSE_S


def test_tree_and_flat_with_self_time():
    result = measure("--functions", THREE + ",main", hazards())
    assert re.search(r"calls +wall +self  region", result.err)
    assert rows(result.err) == [(1, "main"), (3, "  branch"), (6, "    leaf"), (1, "  nap"), (1, "    leaf")]
    assert sorted(rows(timem("--flat", "--functions", THREE, hazards()).err)) == [(1, "nap"), (3, "branch"), (7, "leaf")]


def test_flat_counts_a_function_inside_itself_once():
    need_report()
    record = patched("main", hazards()).record
    template = record["regions"][0]
    record["regions"] = [{**template, "name": name, "depth": depth, "calls": count, "wall_s": wall}
                         for name, depth, count, wall in [("a", 0, 1, 10), ("b", 1, 2, 9), ("a", 2, 4, 2), ("b", 0, 8, 20)]]
    Path("edited.json").write_text(json.dumps(record))
    table = run(BUILD / "timem-report", "--flat", "edited.json").out.split("region\n")[-1]
    assert [[float(cell) for cell in line.split()[:5] if cell != "s"] for line in table.splitlines()] == [[10, 29, 27], [5, 10, 3]]


def spans(path="trace.json"):
    """Those of regions. Each must lie wholly inside, or wholly after, each earlier one of its thread."""
    found = [event for event in json.loads(Path(path).read_text())["traceEvents"] if "cat" in event]
    open_ends = {}
    for span in found:
        ends = open_ends.setdefault(span["tid"], [])
        while ends and ends[-1] <= span["ts"]:
            ends.pop()
        assert not ends or span["ts"] + span["dur"] <= ends[-1]
        ends.append(span["ts"] + span["dur"])
    return found


def test_each_call_is_a_span():
    result = patched(THREE + ",descend", "--trace", "trace.json", "sh", "-c", f"{hazards()}; {hazards()} marked")
    assert [span["name"] for span in spans()] == [*["branch", "leaf", "leaf"] * 3, "nap", "leaf", "outer", "branch", "leaf", "leaf"]
    assert len({span["tid"] for span in spans()}) == 2
    assert spans()[9]["dur"] == pytest.approx(1e6 * regions(result)["nap"]["wall_s"], abs=1)
    need_report()
    assert run(BUILD / "timem-report", "-q", "--trace", "again.json", "record.json").status == 0
    assert spans("again.json") == spans()


def test_marked_regions_are_spans_only_under_trace():
    command = work("push a push b pop b pop a")
    assert "spans" not in measure("--preload", *command).record
    measure("--preload", "--trace", "trace.json", *command)
    assert [(span["name"], span["cat"]) for span in spans()] == [("a", "marked"), ("b", "marked")]


def test_beyond_the_limit_only_long_calls_are_spans():
    result = timem("--trace", "trace.json", "--functions", THREE, hazards(), "busy")
    assert "the trace has the first 100000 calls" in result.err and (120000, "  leaf") in rows(result.err)
    found = spans()
    assert found[-1]["name"] in ("nap", "leaf") and all(span["dur"] > 990 for span in found[100000:])
    assert "nap" in {span["name"] for span in found[100000:]}


def test_ranks_merge():
    need_report()
    launch = [need("mpiexec.mpich"), "-n", 2, BUILD / "timem-mpi", "-q", "--json", "job.json", "--trace", "trace.json"]
    result = run(*launch, "--functions", THREE, hazards())
    record = load_record("job.json")
    assert result.status == 0 and record["patches"]["timed"] == 3
    assert {region["path"]: (region["calls"], region["ranks"]) for region in record["regions"]} == {
        path: (2 * count, 2) for path, count in PLAIN.items()}
    assert len(spans()) == 22 and {group["rank"] for group in record["spans"]} == {0, 1}


def test_timem_avail_knows_of_it():
    assert available(BUILD)["--functions"]["available"]
