"""Repeats, budgets and the further outputs, under timem-mpi."""

import csv
import json
import os
import signal
import statistics
from pathlib import Path

import pytest
from harness import MIB, Process, assert_mib, load_record, need, run, shell_words, work
from ranks import OPEN_MPI, RANK, TIMEM_MPI, by_hand, compile_hold, mpirun, needs_timem_mpi, numbers, with_record

pytestmark = needs_timem_mpi


def test_runs_are_merged_one_by_one():
    hold = shell_words(work("counter arrivals hold"))
    script = f"echo >>runs{RANK}; n=$(wc -l <runs{RANK}); exec {hold} $((n * 30)) meet $((n * 4 - 2)) sleep 300 meet $((n * 4))"
    result = by_hand([["sh", "-c", script]] * 2, "--repeat", 3, "--csv", "runs.csv", "--html", "job.html", "--trace", "job.trace")
    record = result.record
    assert result.status == 0 and [numbers(each) for each in [record, *record["runs"]]] == [[0, 1]] * 4
    peaks = [each["metrics"]["peak_memory_bytes"] for each in record["runs"]]
    for peak, mib in zip(peaks, [60, 120, 180]):
        assert_mib(peak, mib + 3)
    assert record["summary"]["peak_memory_bytes"]["median"] == result.metrics["peak_memory_bytes"] == statistics.median(peaks)
    assert "max_rank" in record["runs"][0]["summary"]["wall_s"]
    assert [(int(row["peak_memory_bytes"]), row["size"]) for row in csv.DictReader(open("runs.csv"))] == [(peak, "2") for peak in peaks]
    assert "<!DOCTYPE html>" in Path("job.html").read_text() and json.load(open("job.trace"))["traceEvents"]


def test_series_of_the_job_ends_where_a_ranks_does():
    result = by_hand([["true"], ["sh", "-c", "echo >>runs; [ $(wc -l <runs) = 1 ]"]], "--repeat", 4, "--gather-dir", "kept")
    if result.record is None:
        result = with_record(run(TIMEM_MPI, "--json", "record.json", "--merge", "kept"))
    assert [each["exit"]["status"] for each in result.record["runs"]] == [0, 1]
    assert result.record["repeat"]["counted"] == 1 and "exit status 1, rank 1" in result.err


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_budget_is_the_whole_jobs(mpi):
    ranks = ["-n", 2, TIMEM_MPI, "--json", "record.json", "--budget"]
    result = mpirun(mpi, *ranks, "peak_memory=80M", *work("counter arrivals hold 50 meet 2 sleep 300"))
    assert result.status == 123 and result.err.count("over its budget of 80.0 MiB") == 1
    assert mpirun(mpi, *ranks, "peak_memory=120M", *work("hold 50")).status == 0


def test_budget_when_gathering_by_mpi():
    result = mpirun("mpich", "-n", 2, TIMEM_MPI, "--gather=mpi", "--budget", "wall=1us", compile_hold("mpich"))
    assert result.status == 123 and "over its budget" in result.err


def test_budget_on_kept_records_of_part_of_a_job():
    by_hand([["true"]] * 2, "--gather-dir", "kept", local_size=2)
    assert run(TIMEM_MPI, "--budget", "wall=1h", "--merge", "kept").status == 0
    path, = Path("kept").glob("*/*.json")
    path.write_text(json.dumps({**json.loads(path.read_text()), "size": 3}))
    result = run(TIMEM_MPI, "--budget", "wall=1h", "--csv", "job.csv", "--merge", "kept")
    assert [(row["size"], row["missing_ranks"]) for row in csv.DictReader(open("job.csv"))] == [("3", "1")]
    assert result.status == 123 and "some ranks are missing" in result.err


def test_mpi_program_runs_once_in_a_launch():
    result = mpirun("mpich", "-n", 2, TIMEM_MPI, "--json", "record.json", "--warmup", 1, "--repeat", 3, compile_hold("mpich"))
    assert result.status == 0 and len(result.record["runs"]) == 1 and result.err.count("repeat the launch instead") == 1
    assert "repeat the launch" in run(TIMEM_MPI, "--gather=mpi", "--repeat", 2, "true").err


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_launches_are_repeated_from_outside(mpi):
    os.mkdir("100%p")
    result = with_record(run(TIMEM_MPI, "--repeat", 2, "--json", Path("record.json").resolve(), "-e", "page-faults",
                             need(f"mpirun.{mpi}"), "-n", 2, TIMEM_MPI, compile_hold(mpi), env=OPEN_MPI, cwd="100%p"))
    assert result.status == 0 and result.err.count("timem: ") == 1 and os.listdir("100%p") == []
    assert [numbers(each) for each in result.record["runs"]] == [[0, 1]] * 2
    assert len(result.record["nodes"]) == 1 and list(result.record["counters"]) == ["page-faults"]
    assert result.metrics["peak_memory_bytes"] > 100 * MIB


@pytest.mark.parametrize("layout", [[], ["-f", "%e"]])
def test_launch_that_leaves_no_record_is_not_taken_for_a_job(layout):
    result = run(TIMEM_MPI, *layout, "--repeat", 3, "echo", TIMEM_MPI)
    assert result.status == 125 and result.out.count("\n") == 1 and result.err.count("figures are the launcher's") == 1


def test_launch_over_its_own_budget_fails_the_series():
    result = run(TIMEM_MPI, "--repeat", 3, "env", TIMEM_MPI, "--budget", "wall=1us", "echo")
    assert result.status == 123 and result.out == "\n"


def test_each_program_of_a_launch_is_told_where_the_record_goes():
    last = ["sh", "-c", 'echo "$0"', TIMEM_MPI]
    result = with_record(run(TIMEM_MPI, "--repeat", 2, "--json", "record.json", "-e", "page-faults", need("mpirun.mpich"),
                             "-n", 1, TIMEM_MPI, "true", ":", "-n", 1, TIMEM_MPI, *last))
    assert result.status == 0 and result.err.count("timem: ") == 1 and result.out == f"{TIMEM_MPI}\n" * 2
    assert [numbers(each) for each in result.record["runs"]] == [[0, 1]] * 2 and "counted on only" not in result.err


@pytest.mark.parametrize("outer, inner, place", [("--disable-papi", "-q", "after"), ("--gather=mpi", "-q", "after"),
                                                 ("-q", "--json=mine", "before")])
def test_option_on_the_wrong_side_of_the_launcher(outer, inner, place):
    result = run(TIMEM_MPI, "--repeat", 2, outer, "env", TIMEM_MPI, inner, "touch", "ran")
    assert result.status == 125 and f"the timem-mpi {place} the launcher" in result.err and not Path("ran").exists()


def test_series_of_one_rank_is_no_job_that_lacks_the_others():
    by_hand([["true"]] * 2, "--repeat", 2, "--json", "rank%r.json")
    runs = load_record("rank1.json")["runs"]
    assert len(runs) == 2 and not any("missing_ranks" in each or "size" in each for each in runs)


@pytest.mark.parametrize("repeat", [[], ["--repeat=2"]])
def test_sum_over_only_some_ranks_meets_no_budget(repeat):
    result = by_hand([["true"], ["--disable-sampling", "true"]], *repeat, "--budget", "peak_memory=1T", "--budget", "wall=1h")
    assert [budget["met"] for budget in result.record["budgets"]] == [False, True]
    assert result.record["exit"]["status"] == 123 and "only some ranks could measure it" in result.err


def test_foreign_log_is_refused_before_the_job():
    Path("runs.csv").write_text("name,age\n")
    result = run(TIMEM_MPI, "-a", "--csv", "runs.csv", "touch", "ran")
    assert result.status == 125 and "is not a header" in result.err and not Path("ran").exists()


def test_interrupted_series_dies_of_the_interrupt():
    with Process([TIMEM_MPI, "--repeat", 3, "sh", "-c", "trap 'exit 0' INT; echo; while :; do :; done"],
                 preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        process.read_line()
        process.send_signal(signal.SIGINT)
        result = process.finish()
    assert result.returncode == -signal.SIGINT and "run 1 was interrupted" in result.err
