"""Members of the cgroup that /proc hides, as it does other users' under hidepid."""

import pytest
from devices import after
from harness import MIB, NO_LEAK_CHECK, measure
from test_limits import PRETEND, Cgroup, neighbour  # pytest finds the fixture here


@pytest.fixture
def cgroup(neighbour):
    cgroup = Cgroup(2)
    cgroup.neighbours(neighbour.pid)
    return cgroup


def measure_blind_to(neighbour, script):
    return measure("sh", "-c", script, under=[*PRETEND, *after(f"mount -t tmpfs none /proc/{neighbour.pid}")], env=NO_LEAK_CHECK)


def test_hidden_member_shares_the_cgroup(cgroup, neighbour):
    result = measure_blind_to(neighbour, f"echo {300 * MIB} >{cgroup.path('peak')}")
    assert result.metrics["cgroup_peak_memory_bytes"] is None
    assert "no memory cgroup to itself" in result.notes["cgroup_peak_memory_bytes"]


def test_member_that_has_gone_does_not(cgroup, neighbour):
    neighbour.communicate()
    assert cgroup.run(f"echo {300 * MIB} >{cgroup.path('peak')}").metrics["cgroup_peak_memory_bytes"] == 300 * MIB


def test_hidden_member_may_be_the_victim(cgroup, neighbour):
    result = measure_blind_to(neighbour, f"echo oom_kill 6 >{cgroup.path('kills')}")
    assert not result.record["exit"]["oom_killed"] and "may not have been the job's" in result.err


def test_hidden_member_that_lives_explains_no_kill(cgroup, neighbour):
    result = measure_blind_to(neighbour, f"echo oom_kill 6 >{cgroup.path('kills')}; kill -9 $$")
    assert result.record["exit"]["oom_victim"] == "command"
