"""Each kind of job runs to its end under the memory that timem advised, in a guest with real cgroups."""

import os
import tempfile

import pytest
from guest import boot, cross_build
from harness import MIB, SANITIZED, WORKLOADS, measure
from ranks import by_hand, needs_timem_mpi

pytestmark = [needs_timem_mpi, pytest.mark.builds]
# The guest's programs are built for it, without sanitizers, so that build would only repeat this.
__test__ = not SANITIZED

SLURM = {"SLURM_JOB_ID": 1, "SLURM_MEM_PER_NODE": 4000}
# Lines of the shell, with the MiB that each needs. Several lines are the ranks of a node.
JOBS = {
    "late": (["work fork 40 [ sleep 500 meet 40 hold 2 meet 80 sleep 500 ] wait"], 80),
    "relay": (["work fork 1 [ meet 2 hold 80 sleep 300 free meet 4 ] hold 80 sleep 300 free meet 2 meet 4 wait"], 80),
    "snapshot": (["work hold 60 each 10 [ sleep 20 ] fork 1 [ meet 2 ] rewrite 60 sleep 500 meet 2 wait"], 120),
    "pool": (["work map shared 80 each 4 [ part 20 sleep 100 ] sleep 300"], 80),
    "scan": (["work map $FILE 120 scan 120 sleep 300"], 0),
    "open-tmpfs": (["exec 3>$SHM/a; rm $SHM/a; dd if=/dev/zero bs=1M count=80 >&3; work sleep 500"], 80),
    "many": (["work fork 600 [ meet 601 ] sleep 500 meet 601 wait"], 0),
    "window": (["work counter $SHM/met map $SHM/window 80 scan 80 meet 4 sleep 500"] * 4, 80),
    "turns": ([f"work counter $SHM/met meet {4 + rank} hold 80 sleep 300 free meet 8" for rank in range(4)], 80),
}
GUEST = """
mkdir /cg; mount -t cgroup2 none /cg; echo +memory >/cg/cgroup.subtree_control
insmod /brd.ko rd_nr=1 rd_size=131072
export FILE=/dev/ram0 SHM=/dev/shm
limited() (
    rm -f $SHM/*; truncate -s 80M $SHM/window
    mkdir /cg/$1; echo $2 >/cg/$1/memory.max; mkdir /cg/$1/job
    echo 0 >/cg/$1/job/cgroup.procs
    try $1 root --disable-sampling sh /job/$3.sh
)
"""


def advice_for(lines):
    """A busy machine may leave timem in doubt, and then it gives none."""
    for _ in range(4):
        with tempfile.TemporaryDirectory(dir="/dev/shm") as shared:
            with open(f"{shared}/window", "w") as window:
                window.truncate(80 * MIB)
            env = {**SLURM, "PATH": f"{WORKLOADS}:{os.environ['PATH']}", "FILE": "file", "SHM": shared}
            commands = [["sh", "-c", line] for line in lines]
            record = (by_hand(commands, env=env) if len(lines) > 1 else measure(*commands[0], env=env)).record
        if record["advice"]["memory_bytes"]:
            break
    return record["advice"]["memory_bytes"]


def test_jobs_fit_their_advice(tmp_path):
    cross_build(tmp_path, "timem", "tests/workloads/work")
    advised = {name: advice_for(lines) for name, (lines, _) in JOBS.items()}
    for name, (lines, mib) in JOBS.items():
        assert mib * MIB < advised[name] <= (1.5 * mib + 100) * MIB, name
        (tmp_path / f"{name}.sh").write_text("".join(f"({line}) & pids=\"$pids $!\"\n" for line in lines) + "for pid in $pids; do wait $pid || exit; done\n")
    runs = [f"limited {name} {advised[name]} {name}\n" for name in JOBS]
    results = boot(tmp_path, GUEST + "".join(runs) + "limited too-small 100M snapshot\n")
    assert {name: (results[name].status, results[name].record["exit"]["oom_killed"]) for name in JOBS} == dict.fromkeys(JOBS, (0, False))
    assert results["too-small"].record["exit"]["oom_killed"]
