"""--preload=kernels on PoCL, which is a real OpenCL that runs on the CPU."""

import functools
import json
import os
import re
import signal
from pathlib import Path

import pytest
from harness import SANITIZED, TIMEM, measure
from kernels import KERNELS, copies, launches
from modules import PRODUCTS, SHARED, assert_as_bare, build, observe, regions
from ranks import by_hand, needs_timem_mpi

__test__ = not SANITIZED
# So that each kernel is compiled once.
CACHE = {"POCL_CACHE_DIR": os.path.join(PRODUCTS.name, "pocl")}


@functools.cache
def job():
    if not os.path.exists("/etc/OpenCL/vendors/pocl.icd"):
        pytest.skip("PoCL is not installed")
    return build(KERNELS / "opencl_job.c", "-lOpenCL")


def observe_job(*arguments, under=(), env={}):
    return observe("kernels", *under, job(), *arguments, env={**CACHE, "OCL_ICD_VENDORS": "pocl.icd", **env})


def test_counts_and_times_are_those_of_the_programs_own_events():
    result = observe_job("timed")
    own = {name: [int(ns) / 1e9 for ns in times] for name, *times in map(str.split, result.out.splitlines())}
    assert launches(result.record) == {"heavy": 50, "light": 50} and result.record["warnings"] == []
    for kernel in result.record["kernels"]:
        times = own[kernel["name"]]
        assert [kernel["device_s"], kernel["min_s"], kernel["max_s"]] == pytest.approx([sum(times), min(times), max(times)], abs=2e-9)
        assert (kernel["runtime"], kernel["device"], kernel["region"], kernel["untimed"]) == ("opencl", 0, None, 0)
        assert kernel["device_name"]
    spans = result.record["device_spans"]
    assert len(spans) == 100 and all(0 < span["start_s"] <= span["end_s"] < result.metrics["wall_s"] for span in spans)


def test_work_belongs_to_the_region_that_launched_it_and_not_to_a_pause():
    result = observe_job("regions")
    assert launches(result.record, "region") == {("light", None): 1, ("light", "solve"): 2, ("heavy", "solve/step"): 3}
    assert [(copy["kind"], copy["region"]) for copy in result.record["copies"]] == [("host_to_device", "solve")]
    times = {kernel["region"]: kernel["device_s"] for kernel in result.record["kernels"]}
    assert {path: region["kernel_s"] for path, region in regions(result).items()} == pytest.approx(
        {"solve": times["solve"] + times["solve/step"], "solve/step": times["solve/step"]})


@needs_timem_mpi
def test_ranks_have_their_kernels_in_the_report_and_the_trace():
    result = by_hand([[job(), "regions"]] * 2, "--preload=kernels", "--trace", "t.json", env=CACHE)
    assert launches(result.record, "region") == {("light", None): 2, ("light", "solve"): 4, ("heavy", "solve/step"): 6}
    assert re.search(r"^ +6 .*  heavy, in solve/step$", result.err, re.M)
    events = json.loads(Path("t.json").read_text())["traceEvents"]
    groups = {event["pid"]: event["args"]["name"] for event in events if event["name"] == "process_name"}
    assert sorted(groups[event["pid"]].partition(":")[0] for event in events if event["name"] == "heavy") == [
        *["rank 0, OpenCL device 0"] * 3, *["rank 1, OpenCL device 0"] * 3]


def test_every_kind_of_copy():
    record = observe_job("copies").record
    assert copies(record) == {"host_to_device": (3, 1 + 8 + 32), "device_to_host": (3, 2 + 8 + 64), "other": (1, 512),
                              "device_to_device": (5, 4 + 8 + 32 + 64 + 128), "fill": (3, 16 + 32 + 256)}
    assert launches(record) == {"light": 1} and record["warnings"] == []


def test_the_program_does_not_see_that_its_queues_have_profiling():
    bare = assert_as_bare("kernels", job(), "queues", env=CACHE)
    assert "times -7" in bare.out and "times 0" in bare.out
    assert [(kernel["launches"], kernel["untimed"]) for kernel in observe_job("queues").record["kernels"]] == [(6, 0)]


def test_threads_and_processes_add_up():
    record = observe_job("threads", 500, under=["sh", "-c", '"$@" & "$@"; wait', "sh"]).record
    assert [(kernel["launches"], kernel["untimed"]) for kernel in record["kernels"]] == [(2 * 4 * 500, 0)]
    assert len(record["device_spans"]) == 1000


@pytest.mark.parametrize("how, status", [("killed", 128 + signal.SIGKILL), ("unfinished", 0)])
def test_work_that_never_ends_is_counted_without_a_time(how, status):
    result = measure("-q", "--preload=kernels", job(), how, env=CACHE)
    heavy, light = result.record["kernels"]
    assert result.status == status
    assert (heavy["launches"], heavy["untimed"]) == (10, 0) and heavy["device_s"] > 0
    assert (light["launches"], light["untimed"], light["device_s"], light["min_s"]) == (5, 5, None, None)
    assert "untimed" in result.record["warnings"]


def test_a_users_layer_stays_and_sees_the_programs_own_calls():
    layer = build(KERNELS / "opencl_layer.c", *SHARED)
    result = observe_job("many", 3, env={"OPENCL_LAYERS": layer})
    assert result.out == "queue with flags 0\n" and launches(result.record) == {"light": 3}
    result = observe_job("many", 3, under=["env", f"OPENCL_LAYERS={layer}"])
    assert result.out == "queue with flags 0\n" and result.record["kernels"] == []
    assert "OPENCL_LAYERS names another tool" in result.notes["kernels"]


@pytest.mark.parametrize("under", [["env", "-u", "LD_PRELOAD"], [TIMEM, "-o", "inner", "--preload=threads"]], ids=["no helper", "not asked"])
def test_the_layer_stays_out_where_it_cannot_report(under):
    assert observe_job("many", 3, under=under).record["kernels"] == []


def test_under_another_timem_kernels_count_once():
    result = observe_job("many", 3, under=[TIMEM, "-q", "--preload=kernels", "-f", "", "-o", "inner", "--json", "-"])
    assert '"launches": 3,' in result.out and result.record["kernels"] == []
