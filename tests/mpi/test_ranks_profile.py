"""Profiles of many ranks and of many runs become one."""

import json
from pathlib import Path

import pytest
from harness import SANITIZED, measure, work
from profile_sketches import by_name, profile
from ranks import TIMEM_MPI, by_hand, compile_program, mpirun, needs_timem_mpi
from saved import log, rows, text_of
from sketches import sketch
from skips import not_applicable

pytestmark = needs_timem_mpi


def merged(*stacks_of_ranks):
    """From the parts that ranks leave, each of which has the spread of its one rank."""
    for rank, stacks in enumerate(stacks_of_ranks):
        part = sketch(size=len(stacks_of_ranks))
        part["ranks"] = [{"rank": rank, "host": "node", "exit": part["exit"], "metrics": part["metrics"]}]
        if stacks:
            part["profile"] = profile(stacks, ranks=1)
            for function in part["profile"]["functions"]:
                own = stacks.get(("app", function["name"]), 0)
                function |= {"ranks": 1, "min_self_s": own, "max_self_s": own, "max_self_rank": rank}
        log(f"parts/{rank}.json", part)
    return json.loads(text_of("--json", "-", "parts"))


def test_each_function_has_its_spread():
    job = merged({("app", "solve"): 2, ("app", "write"): 1}, {("app", "solve"): 6}, {("app", "solve"): 1}, None)
    figures = ["self_s", "ranks", "min_self_s", "max_self_s", "max_self_rank"]
    assert {name: [function[figure] for figure in figures] for name, function in by_name(job).items()} == {
        "solve": [9, 3, 1, 6, 1], "write": [1, 1, 0, 1, 0]}
    assert (job["profile"]["samples"], job["notes"]["profile"]) == (2000, "of only 3 of 4 ranks")
    assert rows(text_of(log("job", job)))[1] == ["9.00 s", "90.0%", "9.00 s", "1.00 s", "6.00 s", "1", "2.00", "solve (app)"]


def test_the_sum_is_bounded_and_loses_no_time():
    if SANITIZED:
        not_applicable("it is slow, and the unit tests prune under the sanitizers")
    job = merged(*({("app", "solve"): 5} | {("app", f"r{rank}", f"a{n // 200}", f"b{n % 200}"): 1e-4 for n in range(70_000)}
                   for rank in range(3)))
    functions = by_name(job)
    assert 100_000 < len(job["profile"]["tree"]) <= 200_000 and functions["[other stacks]"]["self_s"] > 0
    assert (functions["solve"]["self_s"], functions["solve"]["min_self_s"]) == (15, 5)
    assert sum(node[2] for node in job["profile"]["tree"]) == 36_000_000


def need_profile(record):
    if "profile" not in record:
        pytest.skip("no profile is to be had here")
    return record["profile"]


def self_time(record):
    return sum(function["self_s"] for function in record["profile"]["functions"])


def test_a_series_has_the_stacks_of_all_runs():
    result = measure("--profile=999", "--repeat", "3", *work("spin 30"))
    record = result.record
    assert need_profile(record)["samples"] == sum(run["profile"]["samples"] for run in record["runs"]) > 0
    assert self_time(record) == pytest.approx(record["metrics"]["cpu_s"], rel=0.02)
    assert "samples in 3 runs" in result.err and text_of(log("saved", record)) == result.err


def test_ranks_that_use_no_mpi():
    job = by_hand([work("spin 20"), work("spin 150")], "--profile").record
    assert need_profile(job)["ranks"] == 2 and job["profile"]["functions"][0]["max_self_rank"] == 1
    assert self_time(job) == pytest.approx(job["metrics"]["cpu_s"], rel=0.02) and job["summary"]["compute_s"] is None


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_the_profile_shows_the_imbalance(mpi, as_user):
    program = compile_program("uneven", mpi)
    result = mpirun(mpi, "-n", "2", TIMEM_MPI, "--profile", "--json", "record.json", program, under=as_user, env={"HOME": Path.cwd()})
    job = result.record
    need_profile(job)
    in_barrier = float(result.out)
    assert job["ranks"][0]["mpi_s"] == pytest.approx(in_barrier, rel=0.35) and job["ranks"][1]["mpi_s"] < in_barrier / 3
    assert job["summary"]["compute_s"]["max_rank"] == 1 and job["reasons"]["compute_s"] == "estimated"
    assert "rank 1 spent the most time outside MPI" in result.err
    assert "libevent" not in result.err.partition("waiting function")[2], "the library's idle threads are listed"
