"""--preload=kernels for CUDA and HIP, on stand-ins for CUPTI and rocprofiler-sdk."""

import shutil
import signal

import pytest
from harness import measure, need, run
from kernels import KERNELS, copies, cuda_directory, launches, runtime, simulated, traced, tracer
from modules import SHARED, build, observe
from skips import not_applicable

each_vendor = pytest.mark.parametrize("vendor", ["cuda", "hip"])
VERSIONS = {
    "cupti 12.1": ("cuda", {"KERNEL_RECORD_SIZE": 208, "COPY_RECORD_SIZE": 88}),
    "cupti 13.0": ("cuda", {"KERNEL_RECORD_SIZE": 216, "COPY_RECORD_SIZE": 96}),
    "cupti 13.2": ("cuda", {"KERNEL_RECORD_SIZE": 224, "COPY_RECORD_SIZE": 96}),
    "rocprofiler-sdk 0.4": ("hip", {"SDK_VERSION": 400}),
    "rocprofiler-sdk 1.0": ("hip", {"SDK_VERSION": 10000}),
}


def job(vendor, steps, env={}, is_traced=True):
    result = observe("kernels", *simulated(vendor, steps), env={**(traced(vendor) if is_traced else {}), **env})
    assert result.out.endswith("done\n")
    return result


def own_tool(*flags):
    return build(KERNELS / "own_tool.c", *SHARED, *flags)


@pytest.mark.parametrize("version", VERSIONS)
def test_kernels_and_copies(version):
    vendor, settings = VERSIONS[version]
    result = job(vendor, "to_device 1000 10 to_device 24 30 kernel a 3 1000 kernel a 1 5000 graph b 40 2000 on_device 7 1 "
                         "device 1 kernel a 2 100 to_host 64 5 to_peer 9 2", settings)
    record = result.record
    assert [[kernel[key] for key in ("name", "device", "launches", "device_s", "min_s", "max_s")] for kernel in record["kernels"]] == [
        ["b", 0, 40, 80e-6, 2e-6, 2e-6], ["a", 0, 4, 8e-6, 1e-6, 5e-6], ["a", 1, 2, 2e-7, 1e-7, 1e-7]]
    assert [[copy[key] for key in ("kind", "device", "count", "bytes", "device_s")] for copy in record["copies"]] == [
        ["host_to_device", 0, 2, 1024, 40e-9], ["device_to_host", 1, 1, 64, 5e-9], ["peer_to_peer", 1, 1, 9, 2e-9],
        ["device_to_device", 0, 1, 7, 1e-9]]
    assert {kernel["runtime"] for kernel in record["kernels"]} == {vendor}
    assert (record["warnings"], record["dropped_records"], len(record["device_spans"])) == ([], 0, 51)
    for span in record["device_spans"]:
        use = record["copies"][span["copy"]] if span["kernel"] is None else record["kernels"][span["kernel"]]
        assert 0 < span["start_s"] < result.metrics["wall_s"]
        assert use["min_s"] - 2e-9 <= span["end_s"] - span["start_s"] <= use["max_s"] + 2e-9


def test_cudas_fills():
    assert copies(job("cuda", "fill 4096 10").record) == {"fill": (1, 4096)}


@each_vendor
def test_late_records_keep_their_regions(vendor):
    record = job(vendor, "threads 4 kernel a 500 10 push x kernel a 700 10 push y graph g 30 10 to_peer 1 1 pop y pop x fork").record
    assert launches(record, "region") == {("a", None): 2000, ("a", "x"): 2800, ("g", "x/y"): 120}
    assert [copy["region"] for copy in record["copies"]] == ["x/y"] and record["warnings"] == []


@each_vendor
def test_a_pause_goes_by_the_time_of_launch(vendor):
    steps = "kernel before 1 10 pause kernel during 5 10 to_host 1 1 await_flush kernel during 5 10 resume kernel after 2 10 pause"
    record = job(vendor, steps).record
    assert (launches(record), copies(record)) == ({"before": 1, "after": 2}, {})


@each_vendor
def test_start_paused(vendor):
    result = measure("-q", "--preload=kernels", "--start-paused", *simulated(vendor, "kernel warm 3 10 resume kernel hot 2 10"), env=traced(vendor))
    assert launches(result.record) == {"hot": 2}


@each_vendor
def test_dropped_and_untimed_records_are_counted(vendor):
    result = job(vendor, "kernel a 2 1000 kernel a 3 0 drop 7 await_flush drop 5 kernel a 1 1000")
    kernel, = result.record["kernels"]
    assert (kernel["launches"], kernel["untimed"], kernel["device_s"], result.record["dropped_records"]) == (6, 3, 3e-6, 12)
    assert result.notes["dropped_records"].endswith(": 12") and result.notes["untimed"].endswith(": 3")
    assert sorted(result.record["warnings"]) == ["dropped_records", "untimed"]


def test_cudas_work_that_still_runs_at_exit_is_counted():
    kernel, = job("cuda", "kernel endless 2 -1").record["kernels"]
    assert (kernel["launches"], kernel["untimed"], kernel["device_s"]) == (2, 2, None)


@each_vendor
def test_a_killed_job_keeps_what_was_flushed(vendor):
    result = measure("-q", "--preload=kernels", *simulated(vendor, "kernel a 5 10 await_flush kill"), env=traced(vendor))
    assert (result.status, launches(result.record)) == (128 + signal.SIGKILL, {"a": 5})
    assert "kernels" in result.record["warnings"] and "the last may be missing" in result.notes["kernels"]


def test_a_full_table_counts_what_it_leaves_out():
    record = job("hip", "distinct 33000").record
    assert 32000 < len(record["kernels"]) == 33000 - record["dropped_records"] < 33000
    assert record["reasons"]["kernels"] == "over_limit"


@each_vendor
def test_names_are_demangled(vendor):
    long_name = "n" * 5000
    record = job(vendor, f"kernel _Z4axpyIfEviT_PS0_ 1 30 kernel _Znot 2 20 kernel {long_name} 3 1").record
    assert launches(record) == {"void axpy<float>(int, float, float*)": 1, "_Znot": 2, long_name[:4095]: 3}


@pytest.mark.parametrize("vendor, env, words", [("cuda", {"DRIVER_VERSION": 11080}, "no libcupti"), ("hip", {}, "librocprofiler-sdk.so")])
def test_a_missing_library_costs_only_the_figures(vendor, env, words):
    result = job(vendor, "kernel a 1 1", env, is_traced=False)
    assert result.record["kernels"] == [] and words in result.notes["kernels"] and "kernels" in result.record["warnings"]


@each_vendor
@pytest.mark.parametrize("step", ["SUBSCRIBE_ERROR", "ENABLE_ERROR"])
def test_a_refusing_library_costs_only_the_figures(vendor, step):
    result = job(vendor, "kernel a 1 1", {step: 35})
    assert result.record["kernels"] == [] and result.notes["kernels"].endswith("refused with error 35")


def test_the_real_cupti_is_found_and_refuses_a_simulated_driver():
    result = job("cuda", "kernel a 1 1", {"CUDA_HOME": cuda_directory("lib").parent}, is_traced=False)
    assert "CUPTI refused with error" in result.notes["kernels"]


def test_cupti_is_found_in_the_toolkit_if_it_suits_the_driver(scratch):
    if "libcupti.so.12" in run(need("ldconfig"), "-p").out:
        not_applicable("the loader finds a CUPTI by itself")
    directory = scratch / "extras" / "CUPTI" / "lib64"
    directory.mkdir(parents=True)
    shutil.copy(tracer("cuda"), directory / "libcupti.so.12")
    for version, expected in (12090, {"a": 1}), (11080, {}):
        assert launches(job("cuda", "kernel a 1 1", {"CUDA_HOME": scratch, "DRIVER_VERSION": version}, is_traced=False).record) == expected


def test_a_users_tool_for_cuda_stays():
    result = job("cuda", "kernel a 1 1", {"CUDA_INJECTION64_PATH": own_tool()})
    assert (result.out, result.record["kernels"]) == ("own tool\ndone\n", [])
    assert "CUDA_INJECTION64_PATH names another tool" in result.notes["kernels"]


def test_a_users_tool_for_hip_runs_beside_timems():
    result = job("hip", "kernel a 1 1", {"ROCP_TOOL_LIBRARIES": own_tool()})
    assert (result.out, launches(result.record)) == ("own tool\ndone\n", {"a": 1})


def test_cupti_has_another_subscriber():
    assert "another tool is using CUPTI" in job("cuda", "kernel a 1 1", {"SUBSCRIBE_ERROR": 39}).notes["kernels"]


def test_a_program_that_profiles_itself_gets_cupti():
    tool = own_tool("-Wl,--no-as-needed", tracer("cuda"), f"-Wl,-rpath-link,{runtime('cuda').parent}")
    result = job("cuda", f"kernel before 1 1 call {tool} subscribe kernel after 1 1")
    assert (result.out, launches(result.record)) == ("subscribing gave 0\ndone\n", {"before": 1})
    assert result.notes["kernels"] == "CUDA's are not measured once the program uses CUPTI itself"


def test_cudas_driver_may_load_the_module_without_the_helper():
    result = observe("kernels", "env", "-u", "LD_PRELOAD", *simulated("cuda", "kernel a 1 1"), env=traced("cuda"))
    assert result.out == "done\n" and "no kernel" in result.notes["kernels"]
