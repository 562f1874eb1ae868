"""NVTX through its real headers, roctx through a library with its signatures, and the pauses of both vendors."""

import json
import sys
from pathlib import Path

import pytest
from devices import cuda_file
from harness import SANITIZED, TOOLS, again_if, machine_was_busy, measure, need_software_events, run, shell_words, timem
from kernels import launches, simulated, traced
from modules import SHARED, build, calls, observe, regions

__test__ = not SANITIZED


def library():
    return build("roctx.c", *SHARED, name="libroctx64.so")


def program():
    return build("ranges.cpp", "-std=c++17", "-O0", "-isystem", cuda_file("include/nvtx3").parent, library(), compiler="g++")


def units_of(*arguments):
    """The units of work in each region, by its page faults, which its CPU time must agree with."""
    need_software_events()
    result = measure("-q", "-e", "page-faults", *arguments)
    units = {path: region["counters"]["page-faults"]["value"] // 200 for path, region in regions(result).items()}
    for path, region in regions(result).items():
        assert region["cpu_s"] == pytest.approx(0.02 * units[path], abs=0.015), path
        assert region["wall_s"] >= 0.02 * units[path]
    return result, units


def test_every_way_to_name_a_range():
    result = observe("ranges", program(), "names")
    assert calls(result) == {
        "outer": 1, "outer/narrow": 1, "outer/wïde €😀": 1, "outer/kept é": 1, "outer/(unnamed)": 1, "outer/dömain:kept": 1,
        "outer/lib:scoped": 3, "€" * 340: 1, "started é": 1, "narrow": 1, "dömain:kept": 1}
    assert {region["kind"] for region in result.record["regions"]} == {"range"}
    assert "  " + "€" * 33 + "...\n" in timem("--preload=ranges", program(), "names").err
    assert result.out == run(program(), "names").out and not {"ranges", "regions", "paused"} & set(result.notes)


@again_if(machine_was_busy)
def test_ranges_that_do_not_nest():
    result, units = units_of("--preload=ranges,threads", program(), "overlaps")
    assert units == {"first": 3, "first/lib:second": 2, "lib:second": 3, "early": 3, "late": 5, "handed over": 2}
    assert calls(result) == {path: int(path != "lib:second") for path in units}
    assert regions(result)["handed over"]["wall_s"] >= 0.06
    assert len(result.record["threads"]) == 2 and "regions" not in result.notes


def test_overlapping_ranges_keep_their_lengths_in_a_trace():
    result = measure("--trace", "trace.json", "--preload=ranges", program(), "overlaps")
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    spans = {event["name"]: event for event in events if event.get("cat") == "range"}
    for name in ("early", "late", "handed over"):
        assert spans[name]["dur"] / 1e6 == pytest.approx(regions(result)[name]["wall_s"], abs=1e-3)
    assert len({spans[name]["tid"] for name in ("first", "early", "late")}) == 3
    assert {span["name"]: span["lane"] for span in result.record["spans"]} == {
        "first": None, "lib:second": None, "early": 1, "late": 2, "handed over": 2}


def test_roctx_keeps_its_results():
    result = observe("ranges", program(), "roctx")
    assert calls(result) == {"outer": 1, "outer/inner": 1, "outer/inner/of nvtx": 1}
    assert result.out == "0 1 1 0 -1\n" and "pops of a region that was not open: 1" in result.notes["regions"]


def test_roctx_in_a_library_that_python_loads():
    caller = build("roctx_caller.c", *SHARED, "-finstrument-functions", library())
    script = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).run()"
    assert calls(observe("ranges", sys.executable, "-c", script, caller)) == {"phase": 1}
    # A range outlasts the function that pushed it.
    assert calls(observe("ranges,functions", sys.executable, "-c", script, caller)) == {
        "run": 1, "run/begin": 1, "run/begin/phase": 1, "run/phase": 0, "run/phase/step": 1}


@pytest.mark.parametrize("scenario, options, expected", [
    ("roctx-pause", [], {"worker": 5, "loose": 5, "main": 5}),
    ("cuda-stop", [], {"worker": 5, "loose": 5, "main": 5}),
    ("thread-pause", [], {"worker": 7, "loose": 7, "main": 5}),
    ("cuda-stop", ["--start-paused"], {"worker": 4, "loose": 4, "main": 4}),
    ("timem-resume", ["--start-paused"], {"worker": 4, "loose": 4, "main": 4})])
@again_if(machine_was_busy)
def test_a_pause_reaches_threads_that_are_inside_a_range(scenario, options, expected):
    result, units = units_of(*(options or ["--preload=ranges"]), program(), scenario)
    assert units == expected and "leave out the pauses" in result.notes["paused"]
    assert result.metrics["cpu_s"] >= 0.02 * 14 and "regions" not in result.notes


STEPS = "push early kernel early 1 5 pop early resume push main kernel main 2 5 pop main pause push late kernel late 3 5 pop late"


@pytest.mark.parametrize("options, counted", [(["--preload=ranges"], ["early", "main"]), (["--start-paused"], ["main"]),
                                              (["--preload=kernels", "--start-paused"], ["main"])])
def test_cupti_tells_of_the_calls_that_no_hook_can_see(options, counted):
    result = measure(*options, *simulated("cuda", STEPS), env=traced("cuda"))
    assert list(calls(result)) == counted and not {"ranges", "kernels"} & set(result.notes)
    assert "--preload=kernels" not in options or launches(result.record) == {"main": 2}


@pytest.mark.parametrize("refusal", [None, 999])
def test_without_cupti_only_the_pauses_are_lost(refusal):
    result = observe("ranges", *simulated("cuda", STEPS), env={**traced("cuda"), "SUBSCRIBE_ERROR": refusal} if refusal else {})
    assert list(calls(result)) == ["early", "main", "late"] and "kernels" not in result.notes
    assert "cudaProfilerStart and Stop may be missed" in result.notes["ranges"]


def test_a_program_that_never_resumes_is_told_so():
    result = measure("--start-paused", program(), "names")
    assert (result.status, result.record["regions"]) == (0, []) and "never called cudaProfilerStart" in result.err
    assert "--pid" in timem("--start-paused", "--pid", "1").err


def test_open_ranges_survive_a_kill():
    result = measure("--preload=ranges", program(), "killed")
    assert result.status == 137 and "2 were never popped" in result.notes["regions"]
    assert [region["wall_s"] >= 0.04 for region in result.record["regions"]] == [True, True]


def test_an_exec_ends_a_started_range():
    result = measure("--preload=ranges", program(), "replaced")
    assert 0.02 <= regions(result)["started"]["wall_s"] <= result.metrics["wall_s"] - 0.3
    assert "1 was never popped" in result.notes["regions"]


def test_many_started_ranges_and_a_fork():
    result = observe("ranges", program(), "crowded")
    assert calls(result) == {"request": 20 * 1024, "parent": 1, "of the parent": 1, "of the child": 1}
    assert result.notes["regions"] == "ranges dropped beyond 1024 that were started and not ended: 120"


def test_the_users_own_tool_stays():
    script = f"echo $NVTX_INJECTION64_PATH $CUDA_INJECTION64_PATH; {shell_words([program()])} roctx"
    result = observe("ranges", "sh", "-c", script, env={"NVTX_INJECTION64_PATH": "/opt/tool.so", "CUDA_INJECTION64_PATH": "/opt/tool.so"})
    assert result.out.startswith("/opt/tool.so /opt/tool.so\n") and result.notes["ranges"].count("names another tool") == 2
    assert calls(result) == {"outer": 1, "outer/inner": 1}


def test_a_program_without_the_helper_runs_as_it_does_bare():
    result = observe("ranges", "env", "-u", "LD_PRELOAD", program(), "names")
    assert result.out == run(program(), "names").out and "no NVTX or roctx range" in result.notes["ranges"]


def test_ranges_get_the_energy_of_the_gpus():
    result = measure("--gpu", "--preload=ranges", program(), "overlaps", under=[TOOLS / "fake-amdgpu"])
    for path in ("first", "late"):
        region = regions(result)[path]
        assert region["gpu_energy_j"] == pytest.approx(50 * region["wall_s"], rel=0.15)
