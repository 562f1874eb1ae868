"""NVIDIA GPUs, through the simulated NVML of tests/programs/libs."""

import os
import re
from pathlib import Path

import pytest
from devices import GIB, PRIVATE_PIDS, Nvidia, Run, cuda_file, near, need_host_pids
from harness import PROGRAMS, SOURCE, need, need_to_work, run


def buses(result):
    return [int(gpu["pci"].split(":")[1], 16) - 0x20 for gpu in result.gpus]


def test_set_values_come_back():
    nvidia = Nvidia(2)
    nvidia.set(1, busy=64)
    with nvidia.run("--gpu") as run:
        nvidia.show(1, used=30 * GIB, temp=81, energy=5_400_000)
        nvidia.set(1, used=GIB, temp=40, energy=5_750_000)
        result = run.end()
    assert result.gpus[1] | {"job_peak_memory_bytes": 0} == {
        "vendor": "nvidia", "name": "Fake NVIDIA GPU 1", "pci": "0000:21:00.0",
        "mean_power_w": near(101), "peak_power_w": 101, "energy_j": 750,
        "peak_memory_bytes": 30 * GIB, "total_memory_bytes": 80 * GIB,
        "job_peak_memory_bytes": 0, "mean_busy_percent": near(64), "peak_temperature_c": 81}
    assert result.record["timeline"][-1]["gpu_power_w"] == 201


def test_the_newer_calls_are_preferred():
    nvidia = Nvidia()
    nvidia.set(0, instant=650_000, signed_temp=-4)
    gpu = nvidia.glance().gpus[0]
    assert (gpu["peak_power_w"], gpu["peak_temperature_c"]) == (650, -4)


def test_an_old_driver_gives_what_it_has():
    gpu = Nvidia(library="nvml_old.so").glance().gpus[0]
    assert gpu["peak_power_w"] == 100 and gpu["peak_memory_bytes"] == 1.5 * GIB


def test_a_counter_that_falls_has_been_reset():
    nvidia = Nvidia()
    with nvidia.run("--gpu") as run:
        for millijoules in (5_001_000, 1, 2001):
            nvidia.show(0, energy=millijoules)
        assert run.end().gpus[0]["energy_j"] == 3


@pytest.mark.parametrize("answer, status, figures, reason", [
    ("busy", 3, {"mean_busy_percent"}, "not supported"),
    ("used", 4, {"peak_memory_bytes", "total_memory_bytes"}, "no permission"),
    ("temp", 999, {"peak_temperature_c"}, "status 999")])
def test_a_refused_call_costs_its_figure(answer, status, figures, reason):
    nvidia = Nvidia()
    nvidia.set(0, **{answer: f"status {status}"})
    result = nvidia.glance()
    gpu = result.gpus[0]
    assert {name for name in gpu if gpu[name] is None} - {"job_peak_memory_bytes"} == figures
    assert all(reason in result.notes[f"gpus.{name}"] for name in figures)


def test_a_gpu_that_is_lost_keeps_what_was_read():
    nvidia = Nvidia()
    with nvidia.run("--gpu") as run:
        nvidia.show(0, power=400_000, energy=5_009_000)
        nvidia.show(0, power="status 15")
        nvidia.show(0, energy="status 15")
        result = run.end()
    assert (result.gpus[0]["peak_power_w"], result.gpus[0]["energy_j"]) == (400, 9)
    assert "fallen off the bus" in result.notes["gpus.mean_power_w"]
    assert "part of the run is missing" in result.notes["gpus.energy_j"]


@pytest.mark.parametrize("status, reason", [(9, "stub"), (18, "different versions")])
def test_a_library_that_cannot_start_says_why(status, reason):
    nvidia = Nvidia()
    nvidia.set(".", init=f"print status {status}")
    result = nvidia.glance()
    assert result.gpus == [] and reason in result.notes["gpu_energy_j"] and reason in result.err
    assert "noise" not in result.out + result.err


def test_a_library_that_cannot_be_loaded_says_why():
    nvidia = Nvidia()
    Path("lib/libnvidia-ml.so.1").unlink()
    Path("lib/libnvidia-ml.so.1").write_text("not a library")
    assert "cannot load NVML" in nvidia.glance().notes["gpus"]


@pytest.mark.parametrize("visible, expected", [
    (None, [0, 1, 2]), ("0", [0]), ("2,1", [2, 1]), ("GPU-00aa", [2]), ("1,5,0", [1]),
    ("", []), ("-1", []), ("NoDevFiles", [])])
def test_visible_gpus_are_numbered_by_the_bus(visible, expected):
    nvidia = Nvidia(3)
    nvidia.set(0, bus=0x22)
    nvidia.set(2, bus=0x20)
    result = nvidia.glance(**({} if visible is None else {"CUDA_VISIBLE_DEVICES": visible}))
    assert buses(result) == expected
    assert [gpu["peak_power_w"] for gpu in result.gpus] == [102 - bus for bus in expected]


def test_a_job_without_gpus_does_not_start_the_library():
    nvidia = Nvidia()
    nvidia.set(".", init="abort")
    assert "SIGABRT" not in nvidia.glance(CUDA_VISIBLE_DEVICES="").notes["gpus"]


def test_a_gpu_that_a_cgroup_hides_is_not_numbered():
    nvidia = Nvidia(2)
    nvidia.set(0, handle="status 4")
    result = nvidia.glance(CUDA_VISIBLE_DEVICES="0")
    assert buses(result) == [1] and "left out" not in result.err


def test_gpus_without_a_pci_address_keep_their_figures():
    nvidia = Nvidia(2)
    for n in range(2):
        nvidia.set(n, bus="status 3")
    assert [(gpu["pci"], gpu["peak_power_w"]) for gpu in nvidia.glance().gpus] == [
        ("", 100), ("", 101)]


def test_numbers_among_unlike_gpus_are_not_guessed():
    nvidia = Nvidia(2)
    nvidia.set(0, model=0x1EB810DE)
    result = nvidia.glance(CUDA_VISIBLE_DEVICES="0")
    assert buses(result) == [0, 1] and "CUDA_DEVICE_ORDER" in result.err
    assert buses(nvidia.glance(CUDA_VISIBLE_DEVICES="1", CUDA_DEVICE_ORDER="PCI_BUS_ID")) == [1]
    assert buses(nvidia.glance(CUDA_VISIBLE_DEVICES="GPU-11aa")) == [1]


def test_a_mig_instance_has_its_own_memory_and_the_cards_power():
    nvidia = Nvidia(2)
    nvidia.set(1, used="status 4", processes="status 4", busy="status 3")
    nvidia.set("1.2", uuid="MIG-abc", name="Fake MIG 1g", used=2 * GIB, total=10 * GIB)
    assert nvidia.glance().gpus[1]["peak_memory_bytes"] == 2 * GIB

    nvidia.set("1.4", uuid="MIG-def", used=3 * GIB, total=20 * GIB)
    gpus = nvidia.glance(CUDA_VISIBLE_DEVICES="MIG-def,MIG-abc").gpus
    assert [(gpu["pci"], gpu["peak_memory_bytes"], gpu["peak_power_w"]) for gpu in gpus] == [
        ("0000:21:00.0", 3 * GIB, 101), ("0000:21:00.0", 2 * GIB, None)]


@pytest.mark.parametrize("library, entry_size",
                         [("nvml.so", 24), ("nvml.so", 32), ("nvml_old.so", 16)])
def test_job_memory_is_found_among_many_others(library, entry_size):
    need_host_pids()
    nvidia = Nvidia(library=library)
    nvidia.set(".", entry_size=entry_size)
    others = f"{os.getpid()} {GIB} " * 50
    with nvidia.run("--gpu") as run:
        child = run.do("sleep 1000 >&- 2>&- & echo $!")
        nvidia.show(0, processes=f"{run.shell} 4096 {others} {child} 8192")
        assert run.end().gpus[0]["job_peak_memory_bytes"] == 12288


def test_job_memory_covers_graphics_and_mps_and_each_process_once():
    need_host_pids()
    nvidia = Nvidia()
    with nvidia.run("--gpu") as run:
        drawing, client = (run.do("sleep 1000 >&- 2>&- & echo $!") for _ in range(2))
        nvidia.show(0, processes=f"{run.shell} 1", graphics=f"{run.shell} 1 {drawing} 20",
                    mps=f"{os.getpid()} 4000 {client} 300")
        assert run.end().gpus[0]["job_peak_memory_bytes"] == 321


def test_a_process_that_has_ended_holds_nothing():
    need_host_pids()
    nvidia = Nvidia()
    with nvidia.run("--gpu") as run:
        child = run.do("sleep 1000 >&- 2>&- & echo $!")
        nvidia.show(0, processes=f"{child} 8192")
        run.do(f"kill {child}; wait")
        nvidia.show(0, processes=f"{child} 8192 {run.shell} 4096")
        assert run.end().gpus[0]["job_peak_memory_bytes"] == 8192


def test_memory_that_the_driver_does_not_know_is_not_a_number():
    need_host_pids()
    nvidia = Nvidia()
    with nvidia.run("--gpu") as run:
        nvidia.show(0, processes=f"{run.shell} {2**64 - 1}")
        result = run.end()
    assert result.gpus[0]["job_peak_memory_bytes"] is None
    assert "does not know" in result.notes["gpus.job_peak_memory_bytes"]


def test_library_on_the_path_is_tried_without_a_device_node_if_asked_for():
    nvidia = Nvidia(driver=False)
    assert [gpu["name"] for gpu in nvidia.glance().record["gpus"]] == ["Fake NVIDIA GPU 0"]


@pytest.mark.parametrize("driver, held, expected", [
    ("535.113.01", 4096, 4096), ("580.65.06", 4096, 4096), ("535.104.12", 4096, "pid namespace"), ("535.54.03", 4096, "pid namespace"),
    ("560.35.03", 0, "does not know")])
def test_newer_drivers_give_the_pids_of_the_jobs_namespace(driver, held, expected):
    need_to_work(*PRIVATE_PIDS, "true")
    nvidia = Nvidia(driver=False)
    nvidia.set(".", driver=driver)
    with Run("--gpu", under=PRIVATE_PIDS, env=nvidia.env) as job:
        nvidia.show(0, processes=f"{job.shell} {held} 4000000 {GIB}")
        result = job.end()
    memory = result.gpus[0]["job_peak_memory_bytes"]
    assert memory == expected or (memory is None and expected in result.notes["gpus.job_peak_memory_bytes"])


def test_our_declarations_agree_with_the_real_header():
    calls = re.findall(r'\{ "(nvml\w+)",\s+&nvml->([\w\[\]]+)', (SOURCE / "src/programs/probe/nvml.c").read_text())
    Path("calls.h").write_text("".join(f"CALL({name}, {member})\n" for name, member in calls))
    result = run(need("g++"), "-std=c++17", "-fsyntax-only", "-I.", f"-I{SOURCE}/src", "-isystem", cuda_file("include/nvml.h").parent,
                 PROGRAMS / "libs" / "nvml_declarations.cpp")
    assert result.returncode == 0, result.err
    exported = run(need("nm"), "-D", "--defined-only", "-j", cuda_file("lib/stubs/libnvidia-ml.so")).out.split()
    assert len(calls) > 20 and {name for name, _ in calls} <= set(exported)


def test_the_toolkits_stub_is_named_and_stays_silent():
    nvidia = Nvidia()
    Path("lib/libnvidia-ml.so.1").unlink()
    Path("lib/libnvidia-ml.so.1").symlink_to(cuda_file("lib/stubs/libnvidia-ml.so"))
    result = nvidia.glance()
    assert (result.status, result.out, result.gpus) == (0, "", []) and "stub" in result.notes["gpus"]
