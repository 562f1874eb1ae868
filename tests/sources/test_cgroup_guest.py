"""Real cgroups and the real OOM killer, in a guest whose memory is its own."""

import pytest
from guest import boot, cross_build
from harness import MIB, SANITIZED, assert_mib

# The guest's programs are built for it, without sanitizers, so that build would only repeat this.
__test__ = not SANITIZED
pytestmark = pytest.mark.builds

# The limit is on the parent of the group that the job runs in.
SETUP = {
    1: """
mount -t cgroup -o memory,cpu none /cg
limit() { echo $((64 << 20)) >$1/memory.limit_in_bytes; echo 50000 >$1/cpu.cfs_quota_us; }
""",
    2: """
mount -t cgroup2 none /cg
echo +memory +cpu >/cg/cgroup.subtree_control
limit() { echo +memory +cpu >$1/cgroup.subtree_control; echo 64M >$1/memory.max; echo 50000 >$1/cpu.max; }
""",
}
SCRIPT = """
enter() { mkdir /cg/$1; limit /cg/$1; mkdir /cg/$1/step; echo 0 >/cg/$1/step/cgroup.procs; }
(enter a; try command user work hold 100)
(enter b; try descendant user work fork 1 [ hold 100 ] wait)
(enter c; try shell user "sh -c 'work hold 100; exit'")
(enter d; work hold 100 2>/dev/null; try plain-kill user work hold 10 raise 9) 2>/dev/null
(enter e; try tmpfs user dd if=/dev/zero of=/dev/shm/file bs=1M count=40)
(enter f; try fits user work hold 32)
(enter i; try throttled user work spin 1000)
(enter h; dd if=/dev/zero of=/dev/shm/left bs=1M count=24; try later user work hold 20; rm /dev/shm/left) 2>/dev/null
(enter g; work sleep 500 hold 100 & try neighbour user work sleep 9000) 2>/dev/null
"""


@pytest.fixture(scope="module", params=[1, 2], ids=["v1", "v2"])
def guest(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("guest")
    cross_build(directory, "timem", "tests/workloads/work")
    return boot(directory, "mkdir /cg" + SETUP[request.param] + SCRIPT)


def test_limits_of_the_parent_group(guest):
    result = guest["fits"]
    limits = result.record["limits"]
    assert (limits["memory_bytes"], limits["cpus"]) == (64 * MIB, 0.5)
    assert "% of the 64.0 MiB limit" in result.err and not result.record["exit"]["oom_killed"]
    assert_mib(result.metrics["cgroup_peak_memory_bytes"], 33)


def test_throttling_is_named(guest):
    result = guest["throttled"]
    assert result.metrics["throttled_s"] == pytest.approx(result.metrics["wall_s"] / 2, rel=0.35)
    assert result.record["findings"][0]["code"] == "throttled" and "a CPU quota of 0.5 cores throttled the job" in result.err


def test_command_killed(guest):
    result = guest["command"]
    assert (result.returncode, result.record["exit"]["oom_victim"]) == (137, "command")
    assert "killed by SIGKILL: out of memory (limit 64.0 MiB)" in result.err


@pytest.mark.parametrize("name, status", [("descendant", 0), ("shell", 137)])
def test_descendant_killed(guest, name, status):
    result = guest[name]
    assert (result.returncode, result.record["exit"]["oom_victim"]) == (status, "descendant")
    assert "a descendant was killed: out of memory (limit 64.0 MiB)" in result.err


@pytest.mark.parametrize("name", ["plain-kill", "neighbour"])
def test_other_kills_are_not_the_jobs(guest, name):
    assert not guest[name].record["exit"]["oom_killed"] and "out of memory" not in guest[name].err
    assert ("may not have been the job's" in guest[name].err) == (name == "neighbour")


def test_what_an_earlier_job_left_is_not_the_jobs(guest):
    result = guest["later"]
    assert result.metrics["cgroup_peak_memory_bytes"] is None and "  cgroup" not in result.err
    assert "already held 2" in result.notes["cgroup_peak_memory_bytes"]


def test_files_in_tmpfs(guest):
    metrics = guest["tmpfs"].metrics
    assert metrics["peak_memory_bytes"] < 8 * MIB
    assert_mib(metrics["cgroup_peak_memory_bytes"], 42)
