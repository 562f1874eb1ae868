"""How ranks find each other, started by hand so that the order of events is the test's."""

import os
import re
import shlex
import shutil
import stat
import subprocess
from pathlib import Path

import pytest
from harness import AS_USER, NO_LEAK_CHECK, load_record, need_to_work, run, wait_until, work
from ranks import TIMEM_MPI, Job, by_hand, needs_timem_mpi, numbers, on_host, with_record

pytestmark = needs_timem_mpi
JSON = ["--json", "record.json"]
WAITS = work("say ready await")


def waiting(job, rank, *options, **keywords):
    process = job.start(rank, *JSON, *options, *WAITS, stdin=subprocess.PIPE, **keywords)
    assert process.read_line().startswith("ready")
    return process


@pytest.mark.parametrize("local_size", [2, 1], ids=["one node", "two nodes"])
def test_no_rank_waits_for_a_slower_one(local_size):
    with Job(2, local_size) as job:
        slow = waiting(job, 0, under=on_host("node0"))
        assert job.start(1, *JSON, "true", under=on_host(f"node{2 - local_size}")).finish().err == ""
        assert len(os.listdir()) == 2 - local_size
        assert job.rendezvous_dirs() and all(stat.S_IMODE(path.stat().st_mode) == 0o700 for path in [*Path().iterdir(), *job.rendezvous_dirs()])
        result = with_record(slow.finish(""))
    assert numbers(result.record) == [0, 1] and os.listdir() == [] and job.rendezvous_dirs() == []


def test_rank_that_starts_after_another_has_ended():
    with Job(2) as job:
        early = job.start(0, *JSON, "true")
        wait_until(lambda: any(list(path.glob("*.json")) for path in job.rendezvous_dirs()))
        late = waiting(job, 1)
        assert early.finish().err == ""
        assert numbers(with_record(late.finish("")).record) == [0, 1]


def test_two_jobs_in_one_directory():
    with Job(2, 1) as first, Job(2, 1) as second:
        processes = [job.start(rank, "--json", f"{name}.json", "echo", name, under=on_host(f"node{rank}"))
                     for rank in range(2) for name, job in [("first", first), ("second", second)]]
        reports = "".join(process.finish().err for process in processes)
    assert sorted(re.findall(r"timem: echo (\w+)\n  ranks +(\d)", reports)) == [("first", "2"), ("second", "2")]


def test_ranks_that_are_not_wrapped():
    with Job(5) as job:
        processes = [job.start(rank, *JSON, "true") for rank in (0, 3)]
        result = with_record(max((process.finish() for process in processes), key=lambda each: len(each.err)))
    assert (result.returncode, result.record["missing_ranks"]) == (0, [1, 2, 4]) and os.listdir() == []
    assert "3 of 5 never reported (1-2,4): only some ranks may run under timem-mpi" in result.err


def test_directory_that_is_not_shared():
    for name in "ab":
        Path(name).mkdir()
    with Job(2, 1) as job:
        processes = [job.start(rank, "true", under=on_host(f"node{rank}"), cwd=name) for rank, name in enumerate("ab")]
        reports = [process.finish().err for process in processes]
    assert all("ranks     1          of 2" in report and "may not share the directory" in report for report in reports)
    assert os.listdir("a") == os.listdir("b") == []


@pytest.mark.parametrize("local_size, reports", [(2, 1), (1, 2)], ids=["one node", "two nodes"])
def test_directory_that_cannot_be_written(local_size, reports):
    with Job(2, local_size) as job:
        processes = [job.start(rank, "--gather-dir", "/proc/nowhere", "echo", "ran", under=on_host(f"node{rank // local_size}")) for rank in range(2)]
        results = [process.finish() for process in processes]
    assert [(result.returncode, result.out) for result in results] == [(0, "ran\n")] * 2
    assert "".join(result.err for result in results).count("gather: cannot make /proc/nowhere") == reports


@pytest.mark.parametrize("only_shared", [True, False], ids=["shared", "every"])
def test_directory_that_cannot_be_listed(only_shared):
    need_to_work("strace", "-o", "/dev/null", "true")
    with Job(2, 1) as job:
        shared = Path(f".timem-{job.launch}").resolve()
        failing = ["strace", "-o", "/dev/null", *["-P", shared] * only_shared, "-e", "inject=getdents64:error=EIO"]
        processes = [job.start(rank, "--json", "job.json", "true", under=[*on_host(f"node{rank}"), *failing], env=NO_LEAK_CHECK)
                     for rank in range(2)]
        results = [process.finish() for process in processes]
        for directory in job.rendezvous_dirs():
            shutil.rmtree(directory)
    assert all(result.returncode == 0 and "cannot list" in result.err for result in results)
    assert [numbers(load_record(f"job.node{rank}.json")) for rank in range(2)] == [[0], [1]]
    assert f"--merge {shared}" in results[0].err + results[1].err
    assert numbers(with_record(run(TIMEM_MPI, "--json", "record.json", "--merge", shared)).record) == [0, 1]


def test_rank_whose_wrapper_is_killed():
    with Job(2) as job:
        victim, other = waiting(job, 0), waiting(job, 1)
        victim.kill()
        victim.wait()
        assert with_record(other.finish("")).record["missing_ranks"] == [0]


def test_crash_is_reported_at_once_and_can_be_merged():
    with Job(3) as job:
        stuck = waiting(job, 0)
        job.start(2, "true").finish()
        crash = job.start(1, *work("hold 20 raise 11")).finish()
        stuck.kill()
    assert crash.returncode == -11 and re.search(r": rank 1 on \S+: killed by SIGSEGV\ntimem: .*\n  wall", crash.err)
    advice = shlex.split(crash.err.partition("get one with: ")[2])
    merged = with_record(run(TIMEM_MPI, *advice[1:], *JSON))
    assert (advice[0], numbers(merged.record), merged.record["missing_ranks"]) == ("timem-mpi", [1, 2], [0])
    assert re.search(r"ended +killed by SIGSEGV, rank 1 on ", merged.err)


def test_ranks_that_all_fail():
    result = by_hand([work(f"exit {rank + 1}") for rank in range(3)])
    assert result.returncode == 1 and len(re.findall(r": rank \d on \S+: exit status \d\n", result.err)) == 3
    assert result.err.count("timem: ") == 2 and "3 of 3 ranks failed" in result.err and os.listdir() == []


def test_ranks_that_the_launcher_stops():
    with Job(3) as job:
        processes = [waiting(job, rank) for rank in range(3)]
        for process in processes:
            process.terminate()
        assert [process.wait() for process in processes] == [-15] * 3
        text = "".join(process.finish("").err for process in processes)
    assert text.count("timem: ") == text.count("--merge") == 1 and "3 of 3 ranks failed" in text
    assert numbers(with_record(run(TIMEM_MPI, "--merge", ".", *JSON)).record) == [0, 1, 2]


def test_another_user_can_neither_read_nor_plant(as_user):
    if not AS_USER:
        pytest.skip("it takes root to run as two users")
    with Job(2) as job:
        first = waiting(job, 0)
        (rendezvous,) = job.rendezvous_dirs()
        assert run(*as_user, "ls", rendezvous).returncode != 0
        job.start(1, *JSON, "true").finish()
        first.finish("")

        # The same launch again, with its directory made beforehand by someone else.
        forged = run(TIMEM_MPI, "--json", "-", "true").out
        run(*as_user, "sh", "-c", 'mkdir -m 777 "$0" && cat >"$0/planted.json"', rendezvous, input=forged)
        processes = [job.start(rank, *JSON, "true") for rank in range(2)]
        result = with_record([process.finish() for process in processes][0])
        left = os.listdir(rendezvous)
        run("rm", "-r", rendezvous)
    assert numbers(result.record) == [0, 1] and left == ["planted.json"]


def test_abandoned_rendezvous_is_removed_by_a_later_job():
    with Job(2) as job:
        waiting(job, 0)
    (abandoned,) = job.rendezvous_dirs()
    by_hand([["true"]] * 2)
    assert abandoned.exists()
    os.utime(abandoned, (0, 0))
    by_hand([["true"]] * 2)
    assert not abandoned.exists()


def test_nodes_that_cannot_meet_keep_their_outputs_apart():
    with Job(2, 1) as job:
        processes = [job.start(rank, "--gather-dir", "/proc/nowhere", "--json", "out.json", "-f", "%e", "true",
                               under=on_host(f"node{rank}")) for rank in range(2)]
        assert all("ranks are missing: 1 of 2" in process.finish().err for process in processes)
    assert sorted(os.listdir()) == ["out.node0.json", "out.node1.json"]


def test_gather_by_mpi_falls_back_without_splitting_the_job():
    with Job(2, 1) as job:
        slow = waiting(job, 0, "--gather=mpi", under=on_host("node0"))
        assert job.start(1, *JSON, "--gather=mpi", "true", under=on_host("node1")).finish().err == ""
        assert numbers(with_record(slow.finish("")).record) == [0, 1]
