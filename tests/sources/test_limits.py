"""What the job was given, and the OOM killer, on cgroup files that the tests write themselves."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import MIB, NO_LEAK_CHECK, measure, need_to_work, work
from skips import not_applicable

# timem's own /proc files are covered by ours. The exec keeps the pid that they belong to.
PRETEND = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c",
           'mount --bind memberships /proc/$$/cgroup && mount --bind mountinfo /proc/$$/mountinfo && exec "$@"', "sh"]
NAMES = {
    1: {"limit": "memory.limit_in_bytes", "now": "memory.usage_in_bytes", "peak": "memory.max_usage_in_bytes", "kills": "memory.oom_control"},
    2: {"limit": "memory.max", "now": "memory.current", "peak": "memory.peak", "kills": "memory.events"},
}


class Cgroup:
    """A group job_7/step, of which the job has a limit of 800 MiB."""

    def __init__(self, version):
        self.names = NAMES[version]
        Path("cg/job_7/step").mkdir(parents=True)
        Path("memberships").write_text("0::/job_7/step\n" if version == 2 else "3:cpu,memory:/job_7/step\n0::/\n")
        kind = "cgroup2 cgroup2 rw" if version == 2 else "cgroup cgroup rw,cpu,memory"
        Path("mountinfo").write_text(f"30 20 0:25 / {Path.cwd()}/cg rw shared:4 - {kind}\n")
        Path("cg/job_7", self.names["limit"]).write_text(f"{800 * MIB}\n")
        self.write(limit="max" if version == 2 else 9223372036854771712, now=MIB, peak=2 * MIB, kills="oom 9\noom_kill 5")
        self.neighbours()
        need_to_work(*PRETEND, "true")

    def path(self, name):
        return Path("cg/job_7/step", self.names[name])

    def write(self, **values):
        for name, value in values.items():
            self.path(name).write_text(f"{value}\n")

    def neighbours(self, *pids):
        Path("cg/job_7/step/cgroup.procs").write_text("".join(f"{pid}\n" for pid in (os.getpid(), *pids)))

    def run(self, script, *options, **env):
        kill = f"oom() {{ echo oom_kill 6 >{self.path('kills')}; }}"
        return measure(*options, "sh", "-c", f"{kill}; {script}", under=PRETEND, env={**NO_LEAK_CHECK, **env})


@pytest.fixture(params=[1, 2], ids=["v1", "v2"])
def cgroup(request):
    return Cgroup(request.param)


@pytest.fixture
def neighbour():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield process


def test_share_of_the_tightest_ancestor(cgroup):
    result = cgroup.run(f"exec {work('')[0]} hold 200")
    assert (result.record["limits"]["memory_bytes"], result.record["limits"]["memory_source"]) == (800 * MIB, "cgroup")
    assert "25% of the 800.0 MiB limit" in result.err


def test_cpu_quota(cgroup):
    for name, text in {"cpu.max": "50000 100000", "cpu.cfs_quota_us": "50000", "cpu.cfs_period_us": "100000"}.items():
        Path("cg/job_7", name).write_text(text + "\n")
    result = cgroup.run("true")
    assert (result.record["limits"]["cpus"], result.record["limits"]["cpus_source"]) == (0.5, "cgroup")
    assert " of 0.5 cores busy" in result.err


def test_command_killed_for_memory(cgroup):
    result = cgroup.run("oom; kill -9 $$")
    assert (result.returncode, result.record["exit"]["oom_killed"], result.record["exit"]["oom_victim"]) == (137, True, "command")
    assert "  ended     killed by SIGKILL: out of memory (limit 800.0 MiB)\n" in result.err


def test_descendant_killed_for_memory(cgroup):
    result = cgroup.run("oom")
    assert (result.returncode, result.record["exit"]["oom_victim"]) == (0, "descendant")
    assert "exit status 0; a descendant was killed: out of memory (limit 800.0 MiB)" in result.err


def test_plain_kill_is_not_called_oom(cgroup):
    result = cgroup.run("kill -9 $$")
    assert not result.record["exit"]["oom_killed"] and "out of memory" not in result.err


def test_kill_of_a_timeout_is_not_called_oom(cgroup):
    result = cgroup.run("trap '' TERM; oom; sleep 60", "--timeout", "0.5", "--kill-after", "0")
    assert result.record["exit"]["oom_victim"] == "descendant"


def test_victim_may_be_a_neighbour(cgroup, neighbour):
    cgroup.neighbours(neighbour.pid)
    result = cgroup.run("oom")
    assert not result.record["exit"]["oom_killed"] and "may not have been the job's" in result.err


def test_peak_of_a_cgroup_of_its_own(cgroup):
    result = cgroup.run(f"echo {300 * MIB} >{cgroup.path('peak')}")
    assert result.metrics["cgroup_peak_memory_bytes"] == 300 * MIB and "  cgroup    300.0 MiB" in result.err


def test_peak_from_before_the_run_is_not_the_jobs(cgroup):
    cgroup.write(peak=700 * MIB)
    result = cgroup.run("true")
    assert result.metrics["cgroup_peak_memory_bytes"] == MIB and "sampled" in result.notes["cgroup_peak_memory_bytes"]


@pytest.mark.parametrize("left, peak, is_given", [(212, 612, False), (17, 400, False), (16, 400, True), (20, 700, True), (212, None, False)])
def test_peak_after_other_jobs_in_the_cgroup(cgroup, left, peak, is_given):
    cgroup.write(now=left * MIB, peak=left * MIB)
    result = cgroup.run(f"echo {peak * MIB} >{cgroup.path('peak')}" if peak else "true")
    assert result.metrics["cgroup_peak_memory_bytes"] == (peak * MIB if is_given else None)
    assert ("  cgroup" in result.err) == is_given
    assert is_given or f"already held {left}.0 MiB" in result.notes["cgroup_peak_memory_bytes"]


def test_shared_cgroup_has_no_peak(cgroup, neighbour):
    cgroup.neighbours(neighbour.pid)
    result = cgroup.run(f"echo {300 * MIB} >{cgroup.path('peak')}")
    assert result.metrics["cgroup_peak_memory_bytes"] is None and "  cgroup" not in result.err


def test_affinity():
    result = measure("true", under=["taskset", "-c", str(min(os.sched_getaffinity(0)))])
    if result.record["limits"]["cpus_source"] == "cgroup":
        not_applicable("a cgroup here allows less than one core")
    assert result.record["limits"]["cpus"] == 1 and re.search(r"\d\.\d of 1 core busy", result.err)


def slurm(memory_mib, cpus=1, **more):
    return {"SLURM_JOB_ID": 1, "SLURM_MEM_PER_NODE": memory_mib, "SLURM_CPUS_ON_NODE": cpus, **more}


def advice(steps, env):
    found = re.search(r"  advice +(.*)", measure(*work(steps), env=env).err)
    return found and found[1]


@pytest.mark.parametrize("steps, env, expected", [
    ("hold 100", slurm(4000), "--mem=150M would have fitted this command alone, with --time=0:05:00"),
    ("hold 100", slurm(200), None),
    ("hold 100 exit 1", slurm(4000), None),
    ("hold 100", slurm(4000, SLURM_NTASKS=2), None),
    ("hold 100", slurm(50), "the job outgrew its memory; try --mem=150M for this command alone"),
    ("sleep 1100", slurm(100, cpus=8), "--mem=50M --cpus-per-task=1 would have fitted this command alone, with --time=0:05:00"),
    ("name srun sleep 20", slurm(4000), None),
])
def test_advice(steps, env, expected):
    assert advice(steps, env) == expected


def test_advice_from_slurms_cgroup_alone(cgroup):
    assert "--mem=50M would have fitted" in cgroup.run("true", SLURM_JOB_ID=7).err
    assert "advice" not in cgroup.run("true").err


def test_advice_after_running_out(cgroup):
    assert "try --mem=1600M" in cgroup.run("oom; kill -9 $$", **slurm(800)).err


@pytest.mark.parametrize("end", ["kill -9 $$", "exit 137"])
def test_neighbour_that_died_explains_the_count(cgroup, neighbour, end):
    cgroup.neighbours(neighbour.pid)
    ended = f"until grep -q zombie /proc/{neighbour.pid}/status; do :; done"
    sampled = 'until [ "$(wc -l <rows.csv)" -gt 2 ]; do :; done'
    result = cgroup.run(f"{sampled}; kill {neighbour.pid}; {ended}; oom; {end}", "--timeline", "rows.csv")
    assert not result.record["exit"]["oom_killed"] and "may not have been the job's" in result.err


@pytest.mark.parametrize("shared", [False, True])
def test_kill_in_a_logins_cgroup(cgroup, neighbour, shared):
    Path("cg/job_7", cgroup.names["limit"]).unlink()
    cgroup.write(now=500 * MIB)
    cgroup.neighbours(*[neighbour.pid] * shared)
    result = cgroup.run('until [ "$(wc -l <rows.csv)" -gt 5 ]; do :; done; oom', "--timeline", "rows.csv")
    assert result.record["exit"]["oom_victim"] == (None if shared else "descendant")
    assert ("may not have been the job's" in result.err) == shared and result.metrics["cgroup_peak_memory_bytes"] is None


@pytest.mark.parametrize("path, env, is_the_request", [
    ("system.slice/slurmstepd.scope/sEKNKTV3WPV500/step_0", {"SLURM_JOB_ID": 7}, True),
    ("user.slice/session-7.scope", {"SLURM_JOB_ID": 7}, False),
    ("pbs_jobs.service/jobid/7.head", {"PBS_JOBID": "7.head"}, True),
    ("pbs_jobs.service/jobid/77.head", {"PBS_JOBID": "7.head"}, False),
])
def test_request_from_the_schedulers_cgroup(path, env, is_the_request):
    group = Cgroup(2)
    os.renames("cg/job_7", f"cg/{path}")
    Path("memberships").write_text(f"0::/{path}/step\n")
    result = group.run("true", **env)
    assert result.record["request"]["memory_bytes"] == (800 * MIB if is_the_request else None)
    assert "SLURM_JOB_ID" not in env or ("--mem=50M would have fitted" in result.err) == is_the_request
