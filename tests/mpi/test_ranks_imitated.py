"""Launchers whose variables are set by hand, as their manuals and sources give them."""

import os
import struct
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import Process, load_record, timem, work
from ranks import TIMEM_MPI, needs_timem_mpi, numbers, on_host

pytestmark = needs_timem_mpi


def pals(rank, nodes, launch):
    return {"PALS_RANKID": rank, "PALS_LOCAL_SIZE": 4 // nodes, "PALS_APID": launch, "PMI_RANK": rank, "PMI_SIZE": 4}


def pals_with_pmix(rank, nodes, launch):
    info = Path("..", f"apinfo-{launch}-{rank}").resolve()
    info.write_bytes(struct.pack("iNNNiNNiNNi", 5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4))
    return {"PALS_RANKID": rank, "PALS_LOCAL_SIZE": 4 // nodes, "PALS_APID": launch, "PALS_APINFO": info}


def flux(rank, nodes, launch):
    return {"FLUX_TASK_RANK": rank, "FLUX_JOB_SIZE": 4, "FLUX_JOB_NNODES": nodes, "FLUX_JOB_ID": f"ƒ{launch}", "PMI_RANK": rank, "PMI_SIZE": 4}


def torchrun(rank, nodes, launch):
    return {"RANK": rank, "WORLD_SIZE": 4, "LOCAL_WORLD_SIZE": 4 // nodes, "TORCHELASTIC_RUN_ID": launch, "MASTER_PORT": 29500}


def srun_task_of_a_node(node, nodes):
    return {"SLURM_JOB_ID": 1, "SLURM_STEP_ID": 0, "SLURM_PROCID": node, "SLURM_STEP_NUM_TASKS": nodes}


@pytest.fixture(autouse=True)
def own_directory(monkeypatch):
    os.mkdir("job")
    monkeypatch.chdir("job")


def start(stack, launcher, rank, nodes, launch, *command):
    node = rank * nodes // 4
    env = srun_task_of_a_node(node, nodes) | launcher(rank, nodes, launch)
    return stack.enter_context(Process([*on_host(f"node{node}"), TIMEM_MPI, "--json", "job.json", *command], env=env))


@pytest.mark.parametrize("nodes", [1, 2])
@pytest.mark.parametrize("launcher", [pals, pals_with_pmix, flux, torchrun])
def test_one_report_inside_srun(launcher, nodes):
    launch = uuid.uuid4().hex
    with ExitStack() as stack:
        ranks = [start(stack, launcher, rank, nodes, launch, *work("counter ../arrivals meet 4")) for rank in range(4)]
        err = "".join(rank.finish().err for rank in ranks)
    record = load_record("job.json")
    assert err.count("timem: ") == 1 and os.listdir() == ["job.json"] and "gather" not in record["notes"]
    assert numbers(record) == [0, 1, 2, 3] and [node["ranks"] for node in record["nodes"]] == [4 // nodes] * nodes


def test_ranks_that_share_a_task_keep_its_cores():
    launch = uuid.uuid4().hex
    task = {"SLURM_NTASKS": 1, "SLURM_CPUS_PER_TASK": 8, "SLURM_CPUS_ON_NODE": 8, "SLURM_MEM_PER_CPU": 500}
    with ExitStack() as stack:
        ranks = [start(stack, lambda *place: torchrun(*place) | task, rank, 1, launch, *work("counter ../arrivals meet 4 sleep 1100")) for rank in range(4)]
        err = "".join(rank.finish().err for rank in ranks)
    assert "(or --mem-per-cpu=50M) would have fitted" in err and load_record("job.json")["advice"]["cpus"] is None


def test_ranks_of_a_node_that_never_meet():
    """Flux does not say how many ranks a node has, so the first cannot know that another will follow."""
    launch = uuid.uuid4().hex
    with ExitStack() as stack:
        holder = start(stack, flux, 3, 2, launch, *work("counter ../arrivals say ready meet 2"))
        holder.read_line()
        early = [start(stack, flux, rank, 2, launch, "true").finish() for rank in range(2)]
        last = start(stack, flux, 2, 2, launch, *work("counter ../arrivals meet 2"))
        err = "".join(result.err for result in [*early, last.finish(), holder.finish()])
    assert err.count("timem: ") == 1 and numbers(load_record("job.json")) == [0, 1, 2, 3]


@pytest.mark.parametrize("launcher", [pals, flux, torchrun])
def test_rank_and_size_in_names(launcher):
    timem("--json", "%r-of-%s", "true", env=launcher(3, 2, "a") | {"SLURM_PROCID": 1})
    assert os.listdir() == ["3-of-4"]


def test_variables_of_a_script_that_is_no_launcher():
    with Process([TIMEM_MPI, "--json", "job.json", "true"], env={"RANK": 1, "WORLD_SIZE": 4}) as process:
        process.finish()
    assert load_record("job.json")["size"] == 1
