"""When the probe runs, and what its failures and those of its libraries cost."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from devices import GIB, AmdRun, Nvidia, await_opens, has_ended, probes_under, stat_of, until
from harness import (BUILD, NO_LEAK_CHECK, PATIENCE_S, TIMEM, TOOLS, Process, load_record, measure,
                     need, need_to_work, run, skip_if_refused, timem, work)
from skips import not_applicable

HAS_GPU = any(map(os.path.exists, ["/sys/class/kfd", "/proc/driver/nvidia", "/dev/nvidiactl",
                                   "/dev/dxg"]))


def probe_and_reader(timem_pid):
    probe, = until(lambda: probes_under(timem_pid))
    reader, = until(lambda: probes_under(probe))
    return probe, reader


def test_the_lack_of_a_gpu_shows_only_when_one_was_asked_for():
    if HAS_GPU:
        not_applicable("this machine has a GPU")
    result = measure("true")
    assert result.record["gpus"] == [] and "no AMD or NVIDIA GPU" in result.notes["gpu_energy_j"]
    assert "gpu" not in result.err
    assert "no AMD or NVIDIA GPU" in timem("--gpu", "true").err


@pytest.mark.parametrize("count, options, started", [(0, [], False), (1, ["--disable-gpu"], False), (1, ["-p"], False),
                                                     (1, [], True)])
def test_nothing_is_started_for_nothing(count, options, started):
    if HAS_GPU:
        not_applicable("this machine has a GPU")
    need_to_work(need("strace"), "-o", "trace", "true")
    result = timem(*options, "true", env=NO_LEAK_CHECK,
                   under=[TOOLS / "fake-amdgpu", "-n", count, "strace", "-fo", "trace"])
    skip_if_refused(result)
    trace = Path("trace").read_text()
    assert (result.status, '"gpus"]' in trace, "shmget" in trace) == (0, started, started)


@pytest.mark.parametrize("fault, said", [("abort", "SIGABRT"), ("exit", "exited with status 3"),
                                         ("hang", "did not answer")])
def test_a_call_that_fails_badly_costs_one_figure_of_one_gpu(fault, said):
    nvidia = Nvidia(2)
    nvidia.set(0, temp=fault)
    with nvidia.run("--gpu") as job:
        nvidia.set(0, energy=5_002_000)
        job.stdin.write("exit 7\n")
        result = job.end()
    assert result.status == 7 and said in result.err
    assert [gpu["peak_temperature_c"] for gpu in result.gpus] == [None, 35]
    assert [gpu["peak_power_w"] for gpu in result.gpus] == [100, 101]
    assert result.gpus[0]["energy_j"] == 2


@pytest.mark.parametrize("fault", ["abort", "hang"])
def test_a_failure_at_the_end_spares_the_last_reading_of_the_rest(fault):
    nvidia = Nvidia()
    with nvidia.run("--gpu") as job:
        nvidia.show(0, power=300_000)
        nvidia.set(0, power=fault, energy=5_002_000)
        result = job.end()
    assert (result.gpus[0]["peak_power_w"], result.gpus[0]["energy_j"]) == (300, 2)
    assert "some readings are missing" in result.notes["gpus.mean_power_w"]


def test_one_vendors_crash_spares_the_other():
    nvidia = Nvidia()
    nvidia.set(".", init="abort")
    env = {**nvidia.env, "ROCR_VISIBLE_DEVICES": "0", "CUDA_VISIBLE_DEVICES": "0"}
    with AmdRun("--gpu", under=nvidia.under, env=env) as job:
        result = job.end()
    assert [gpu["vendor"] for gpu in result.gpus] == ["amd"]
    assert "NVML was killed by SIGABRT" in result.err

    nvidia.set(".", init=0)
    with AmdRun("--gpu", under=nvidia.under, env=env) as job:
        result = job.end()
    assert [gpu["vendor"] for gpu in result.gpus] == ["amd", "nvidia"]
    assert result.record["timeline"][-1]["gpu_power_w"] == 150


def test_a_late_library_reports_and_says_what_it_missed():
    nvidia = Nvidia()
    nvidia.set(".", init="gate")
    with nvidia.run() as job:
        nvidia.set(".", init=0)
        nvidia.show(0, power=250_000)
        result = job.end()
    assert result.gpus[0]["peak_power_w"] == 250 and "miss the first" in result.notes["gpus"]


def test_a_library_that_is_never_ready_does_not_hold_up_the_command():
    nvidia = Nvidia()
    nvidia.set(".", init="hang")
    with nvidia.run() as job:
        pids = probe_and_reader(job.pid)
        result = job.end()
    assert result.status == 0 and result.gpus == [] and "not ready" in result.notes["gpus"]
    assert not any(map(stat_of, pids))


def test_what_happens_before_the_command_is_not_counted():
    """AMD's GPU is read all the while that --gpu waits for NVML."""
    nvidia = Nvidia()
    nvidia.set(".", init="gate")
    env = {**nvidia.env, "ROCR_VISIBLE_DEVICES": "0", "CUDA_VISIBLE_DEVICES": "0"}
    job = AmdRun("--gpu", under=nvidia.under, env=env, before="gpu 0 power 300000000")
    try:
        until(lambda: probes_under(job.pid) or job.poll() is not None)
        device = Path(f"/proc/{job.pid}/root/dev/shm/fake-amdgpu.{job.pid}/devices/0000:10:00.0")
        await_opens(device / "mem_info_vram_used", 3)
        (device / "hwmon/hwmon0/power1_average").write_text("60000000\n")
        await_opens(device / "mem_info_vram_used", 3)
    finally:
        nvidia.set(".", init=0)
    with job:
        result = job.end()
    assert [gpu["peak_power_w"] for gpu in result.gpus] == [60, 100]
    assert "miss" not in result.notes.get("gpus", "")


def test_a_reader_that_is_killed_is_replaced():
    nvidia = Nvidia()
    with nvidia.run("--gpu") as job:
        nvidia.show(0, used=9 * GIB)
        nvidia.show(0, used=GIB)
        probe, reader = probe_and_reader(job.pid)
        os.kill(reader, signal.SIGKILL)
        until(lambda: set(probes_under(probe)) - {reader})
        nvidia.set(0, power=300_000, temp=90)
        result = job.end()
    gpu = result.gpus[0]
    assert gpu["peak_memory_bytes"] == 9 * GIB and "SIGKILL" in result.err
    # The call that it may have been in is set aside.
    assert gpu["peak_power_w"] == 300 or gpu["peak_temperature_c"] == 90


@pytest.mark.parametrize("number, said", [(signal.SIGKILL, "killed by SIGKILL"),
                                          (signal.SIGSTOP, "did not answer")])
def test_a_probe_that_is_lost_keeps_what_it_had_read(number, said):
    nvidia = Nvidia()
    with nvidia.run("--gpu", "--disable-sampling") as job:
        nvidia.show(0, power=300_000, energy=5_004_000)
        probe, reader = probe_and_reader(job.pid)
        os.kill(probe, number)
        if number == signal.SIGKILL:
            until(lambda: has_ended(reader))
        result = job.end()
    assert result.status == 0 and said in result.err
    assert (result.gpus[0]["peak_power_w"], result.gpus[0]["energy_j"]) == (300, 4)
    until(lambda: has_ended(probe) and has_ended(reader))


def test_an_orphaned_reader_is_no_part_of_the_job():
    nvidia = Nvidia()
    with nvidia.run("--gpu") as job:
        probe, reader = probe_and_reader(job.pid)
        os.kill(probe, signal.SIGKILL)
        until(lambda: not stat_of(reader))
        result = job.end()
    names = [process["name"] for process in result.record["processes"]]
    assert "sh" in names and "timem-probe" not in names
    assert "miss the last" in result.notes["gpus"]


@pytest.mark.parametrize("power", [100_000, "hang"])
def test_the_probe_does_not_outlive_timem(power):
    def makers_of_segments():
        return [int(line.split()[4]) for line in Path("/proc/sysvipc/shm").read_text().splitlines()[1:]]

    nvidia = Nvidia()
    with nvidia.run("--gpu") as job:
        pids = probe_and_reader(job.pid)
        assert job.pid in makers_of_segments()
        nvidia.set(0, power=power)
        job.kill()
        until(lambda: all(map(has_ended, pids)))
    assert job.pid not in makers_of_segments()


def test_a_signal_to_the_whole_job_does_not_end_the_readings():
    nvidia = Nvidia()
    with nvidia.run("--gpu") as job:
        nvidia.set(0, energy=5_006_000)
        for pid in probe_and_reader(job.pid):
            os.kill(pid, signal.SIGTERM)
        os.killpg(job.pid, signal.SIGTERM)
        result = job.end()
    assert result.status == 143 and result.gpus[0]["energy_j"] == 6 and "note" not in result.err


def test_a_signal_ends_the_wait_for_the_library():
    nvidia = Nvidia()
    nvidia.set(".", init="gate")
    began = time.monotonic()
    with Process([*nvidia.under, TIMEM, "--gpu", *work("await")], nvidia.env,
                 stdin=subprocess.PIPE) as job:
        await_opens(nvidia.root / "init", 1)
        job.terminate()
        job.wait(PATIENCE_S)
        assert job.finish().status == 143
    assert time.monotonic() - began < 10, "the wait ran to its limit"


def test_the_gpus_can_be_listed_without_a_job():
    nvidia = Nvidia(2)
    shutil.copy(BUILD / "tests" / "unit" / "gpu_list", "gpu_list")
    Path("timem-probe").symlink_to(BUILD / "timem-probe")
    lines = run(*nvidia.under, "./gpu_list", env=nvidia.env).out.splitlines()
    assert lines[:2] == [f"0000:2{n}:00.0 Fake NVIDIA GPU {n}" for n in range(2)]
    nvidia.set(".", init="status 18")
    assert "different versions" in run(*nvidia.under, "./gpu_list", env=nvidia.env).out


def test_the_command_inherits_nothing_of_the_probes():
    nvidia = Nvidia()
    listing = ["sh", "-c", "ls /proc/$$/fd; grep -c SYSV /proc/$$/maps"]
    result = measure("--gpu", *listing, under=nvidia.under, env=nvidia.env)
    assert result.out == run(*listing).out and result.record["gpus"][0]["peak_power_w"] == 100


@pytest.mark.parametrize("script, said", [
    ("os.read(3, 99); os.write(3, bytes(12))", "another version"),
    ("os.read(3, 99); os.write(3, bytes(5000))", "another version"),
    ("os._exit(5)", "exited with status 5")])
def test_a_strange_probe_costs_only_the_gpus(script, said):
    nvidia = Nvidia()
    shutil.copy(TIMEM, "timem")
    Path("timem-probe").write_text(f"#!{sys.executable}\nimport os\n{script}\n")
    Path("timem-probe").chmod(0o755)
    result = run(*nvidia.under, "./timem", "--gpu", "--json", "record.json", "true")
    assert result.status == 0 and said in result.err and load_record("record.json")["gpus"] == []
