"""A kernel or a container that lacks something costs only the figures that need it."""

import math
from pathlib import Path

import pytest
from devices import PRIVATE_MOUNTS, PRIVATE_PIDS, Nvidia, after
from harness import (MIB, NO_LEAK_CHECK, SANITIZED, assert_injected, assert_mib, assert_right_or_warned,
                     failing, measure, measure_until, need_to_work, work)
from skips import not_applicable

# The children's copies of their parent's pages show only in their memory maps.
PEAK_MIB = 72
JOB = work("hold 40 fork 2 [ spin 20 write 1 rewrite 16 await ] wait exit 3")
OPTIONS = ["--timeout", "1h", "--network-stats", "-e", "page-faults", "--preload=threads"]

IO = {"read_bytes", "written_bytes"}
STORAGE = {"disk_read_bytes", "disk_written_bytes"}
NETWORK = {"network_received_bytes", "network_sent_bytes", "network_loopback_bytes"}
# The briefest command has none of these.
SEEN_RUNNING = {"peak_virtual_bytes", "mean_memory_bytes", "peak_swap_bytes", "others_cpu_s"}
SAMPLED = SEEN_RUNNING | {"peak_memory_bytes", "peak_memory_upper_bytes", "peak_needed_bytes", "peak_processes",
                          "peak_threads", "cpu_wait_s", "idle_s"}
# Whether these can be had depends on the machine.
UNCERTAIN = {"cgroup_peak_memory_bytes", "cpu_energy_j", "gpu_energy_j", "throttled_s"}


def without_files(*names):
    """No process or thread has these in /proc. In a namespace of their own, their pids are known."""
    strace = ["strace", "--quiet=path-resolution", "-o", "trace", "-e", "inject=%file:error=ENOENT"]
    need_to_work(*PRIVATE_PIDS, *strace, "-P", "/proc/1/io", "true")
    owners = ["self", *(place for pid in range(1, 32) for place in (pid, f"{pid}/task/{pid}"))]
    return [*PRIVATE_PIDS, *strace, *(f"--trace-path=/proc/{owner}/{name}" for owner in owners for name in names)]


def without_mount(directory):
    if SANITIZED and directory == "/proc":
        not_applicable("the sanitizers need /proc")
    under = [*PRIVATE_MOUNTS, *after(f"mount -t tmpfs none {directory}")]
    need_to_work(*under, "true")
    return under


def without_calls(*calls):
    return failing(",".join(calls), "ENOSYS")


LACKS = {
    "smaps_rollup": (lambda: without_files("smaps_rollup"), set()),
    "children": (lambda: without_files("children"), set()),
    "schedstat": (lambda: without_files("schedstat"), {"cpu_wait_s"}),
    # Such a kernel gives zeros for storage in the resource usage.
    "io": (lambda: without_files("io"), IO | STORAGE),
    "newer calls": (lambda: without_calls("kcmp", "?pidfd_open", "?close_range", "signalfd4"), set()),
    "perf events": (lambda: without_calls("perf_event_open"), {"page-faults"}),
    "shared memory": (lambda: without_calls("shmget"), {"threads"}),
    "/sys": (lambda: without_mount("/sys"), set()),
    "/proc": (lambda: without_mount("/proc"), IO | NETWORK | SAMPLED),
}


def unmeasured(record):
    figures = {**record["metrics"], **record["counters"], "threads": record.get("threads") or None}
    return {name for name, value in figures.items() if value is None} - UNCERTAIN


@pytest.mark.parametrize("name", LACKS)
def test_only_its_own_figures_are_lost(name):
    prefix, lost = LACKS[name]
    under = prefix()
    # In the same kind of namespace, in which counters may be forbidden.
    usual = measure(*OPTIONS, *work("sleep 1"), under=under[:3] if under[0] == "unshare" else ())
    result = measure_until(lambda row: math.isnan(row["memory_bytes"]) or row["memory_bytes"] >= 0.99 * PEAK_MIB * MIB and row["time_s"] > 0.4,
                           *OPTIONS, *JOB, under=under, env=NO_LEAK_CHECK)
    metrics = result.metrics
    already = unmeasured(usual.record) - SEEN_RUNNING
    assert result.returncode == 3 and unmeasured(result.record) == lost | already
    assert "strace" not in under or "(INJECTED)" in Path("trace").read_text()
    assert metrics["cpu_s"] >= 0.04 and metrics["written_bytes"] in (None, 2 * MIB)
    assert_mib(metrics["max_rss_bytes"], 40)
    if "peak_memory_bytes" not in lost:
        assert_mib(metrics["peak_memory_bytes"], PEAK_MIB)
        assert metrics["peak_processes"] == 3
    assert "threads" not in lost or "shared memory" in result.notes["helper"]


def test_peak_is_right_or_qualified_without_any_memory_maps():
    result = measure_until(lambda row: row["written_bytes"] == 2 * MIB,
                           *work("hold 40 fork 2 [ rewrite 16 sleep 300 write 1 await ] wait"),
                           under=without_files("smaps_rollup", "smaps"), env=NO_LEAK_CHECK)
    assert_right_or_warned(result, PEAK_MIB)


def test_gpus_without_shared_memory():
    gpu = Nvidia()
    result = measure("--gpu", *work("spin 10 exit 3"), under=[*gpu.under, *without_calls("shmget")],
                     env={**gpu.env, **NO_LEAK_CHECK})
    assert result.returncode == 3 and result.metrics["cpu_s"] >= 0.01
    assert result.record["gpus"] == [] and "cannot share memory" in result.notes["gpu_energy_j"]


def test_timeout_without_proc_still_ends_the_command():
    result = measure("--timeout", "0.1", *work("sleep 60000"), under=without_mount("/proc"))
    assert result.returncode == 124 and result.record["exit"]["signal"] == 15


def test_child_that_is_forked_just_after_all_processes_were_listed():
    """Without `children`, timem lists all processes. Here it is held up before it looks at the parent."""
    need_to_work(*PRIVATE_PIDS, "true")
    delay = ["-e", "inject=clock_getres:delay_enter=300000:when=1"]
    result = measure_until(lambda row: row["processes"] == 2, *work("sleep 150 fork 1 [ await ] wait"),
                           under=[*PRIVATE_PIDS, *failing("?access,faccessat", "ENOENT", watch="clock_getres"), *delay],
                           env=NO_LEAK_CHECK)
    assert result.metrics["peak_processes"] == 2
    assert_injected()
    assert "(DELAYED)" in Path("trace").read_text()


def test_forks_that_are_first_seen_at_rest_are_recounted_without_kcmp():
    """A new fork might be a vfork, so a recount passes over it. Without the node's figures, only the next one can tell."""
    delay = ["-e", "inject=clock_getres:delay_enter=300000:when=1"]
    result = measure_until(lambda row: row["memory_bytes"] >= 0.99 * PEAK_MIB * MIB, *work("hold 40 fork 2 [ rewrite 16 await ] wait"),
                           under=[*PRIVATE_MOUNTS, *after("mount --bind /dev/null /proc/vmstat"),
                                  *failing("kcmp", "EPERM", watch="clock_getres"), *delay], env=NO_LEAK_CHECK)
    assert_mib(result.metrics["peak_memory_bytes"], PEAK_MIB)
    assert "(DELAYED)" in Path("trace").read_text()
