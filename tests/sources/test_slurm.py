"""Under a real Slurm. One cluster serves all of these, since a time limit takes half a minute."""

import os
import re
import tempfile
from pathlib import Path

import pytest
from harness import MIB, SANITIZED, TIMEM, TOOLS, Process, assert_mib, load_record, need, shell_words, skip_if_refused, work
from ranks import TIMEM_MPI, needs_timem_mpi, numbers
from recipes import recipe
from saved import text_of

pytestmark = needs_timem_mpi

TIMED = shell_words([TIMEM])
WRAPPED = shell_words([TIMEM_MPI])
WORK = shell_words(work(""))
# The first two jobs are near their time limits, which Slurm notices within 30 s.
SCENARIO = f"""
set -e
submit() {{
    printf '#!/bin/sh\\n%s\\n' "$2" >"$1.sh"
    name=$1
    shift 2
    sbatch --parsable -o "$name.log" "$@" "$name.sh"
}}
await() {{
    until grep -qs "$2" "$1"; do sleep 0.1; done
}}
submit warned 'srun {TIMED} --json warned.json sleep 600' --time=1 --signal=TERM@60 --mem=100 -w node2
expiring=$(submit limit '{TIMED} --json limit.json {WORK} say ready sleep 600000' --time=5 --mem=100 -w node2)
await limit.log ready
scontrol update JobId="$expiring" EndTime=now+1

submit batch '{TIMED} --json batch.json {WORK} hold 100' --wait --mem=2000 -c 1
submit step 'srun -n 1 -c 2 {TIMED} --json step.json true' --wait -n 2 -c 2 --mem-per-cpu=300
srun -n 4 {TIMED} -q -o rank.%r.json true

submit launcher '{TIMED} --json srun.json srun -n 2 --label {WORK} hold 50
    {TIMED} --json hydra.json mpiexec.mpich -n 2 {WORK} hold 50 sleep 200' --wait -N 1 -n 2 --mem=2G &
submit rank 'mpiexec.mpich -n 4 {TIMED} --json rank-%r.json {WORK} hold 20' --wait -N 1 -n 4 --mem=1200 &
submit farm 'srun -n 1 {TIMED} --json farm.json true' --wait -N 1 -n 4 --mem=1200 &
wait
salloc -N 1 -n 4 -c 2 --mem-per-cpu=400 <<'END'
{TIMED} --json salloc.json true
END
submit outgrew 'srun {WRAPPED} --json outgrew.json {WORK} counter met hold 300 meet 2 sleep 1000' --wait -N 1 -n 2 --mem=400M
submit nodes 'srun {WRAPPED} --json nodes.json {WORK} hold 100 sleep 1000' --wait -N 2 --ntasks-per-node=2 --mem=4G
submit parts 'srun {WRAPPED} --json parts.json true : {WRAPPED} --json parts.json true
    srun --het-group=1 -n 1 {TIMED} --json second.json true' -n 1 --mem=300 --wait : -n 2 --mem=500
sbatch --wait --output=/dev/null array.sh || :

cancelled=$(submit cancel '{TIMED} --json cancel.json {WORK} hold 50 say ready sleep 600000')
await cancel.log ready
scancel "$cancelled"
await cancel.log wall
await limit.log wall
await warned.log wall
"""


# The sanitized run would wait as long again, for the same paths that test_limits.py takes.
__test__ = not SANITIZED


@pytest.fixture(scope="module")
def results():
    with tempfile.TemporaryDirectory() as directory:
        need("mpiexec.mpich")
        Path(directory, "array.sh").write_text(recipe("An array")[0])
        Path(directory, "app").write_text(f'#!/bin/sh\nn=$SLURM_ARRAY_TASK_ID\nexec {WORK} hold $((n * 5)) exit $((n % 10 == 7 ? 3 : 0))\n')
        Path(directory, "app").chmod(0o755)
        path = {"PATH": f"{TIMEM.parent}:{os.environ['PATH']}", "SHELL": "/bin/sh"}
        with Process([TOOLS / "with-slurm", "sh", "-c", SCENARIO], cwd=directory, env=path) as process:
            result = process.finish(timeout=240)
        skip_if_refused(result)
        assert result.returncode == 0, result.err
        yield Path(directory)


def test_batch_job(results):
    limits = load_record(results / "batch.json")["limits"]
    assert (limits["memory_bytes"], limits["memory_source"], limits["cpus"]) == (2000 * MIB, "slurm", 1)
    report = (results / "batch.log").read_text()
    assert "5% of the 2.0 GiB limit" in report and " of 1 core busy" in report
    assert "  advice    --mem=150M would have fitted this command alone, with --time=0:05:00\n" in report


def test_step(results):
    limits = load_record(results / "step.json")["limits"]
    assert (limits["memory_bytes"], limits["slurm_cpus"]) == (600 * MIB, 2)
    assert limits["cpus"] <= min(2, len(os.sched_getaffinity(0)))


def test_a_file_for_each_task(results):
    assert len({load_record(results / f"rank.{rank}.json")["pid"] for rank in range(4)}) == 4


def test_scancel_leaves_a_report(results):
    assert "killed by SIGTERM" in (results / "cancel.log").read_text()
    assert_mib(load_record(results / "cancel.json")["metrics"]["peak_memory_bytes"], 50)


def test_time_limit_leaves_a_report(results):
    log = (results / "limit.log").read_text()
    assert "DUE TO TIME LIMIT" in log and "killed by SIGTERM" in log
    assert load_record(results / "limit.json")["exit"]["signal"] == 15


def test_signal_before_the_time_limit(results):
    record, log = load_record(results / "warned.json"), (results / "warned.log").read_text()
    assert record["limits"]["time_s"] == 60 and "killed by SIGTERM shortly before the time limit" in log
    assert record["advice"] == {"memory_bytes": None, "cpus": None, "time_s": 300} and "try --time=0:05:00\n" in log


@pytest.mark.parametrize("name, line", [("srun", "srun -n 2 --label timem-mpi /"), ("hydra", "mpiexec.mpich -n 2 timem-mpi /")])
def test_only_the_launcher_was_measured(results, name, line):
    record = load_record(results / f"{name}.json")
    assert record["findings"][0]["code"] == "launcher_only" and f"run: {line}" in record["findings"][0]["text"]
    assert record["advice"] is None and not re.search("limit|advice| of 2 cores", text_of(results / f"{name}.json"))


def test_no_advice_from_a_part_of_the_job(results):
    records = [load_record(results / name) for name in ["farm.json", "step.json", *(f"rank-{rank}.json" for rank in range(4))]]
    assert [record["advice"] for record in records] == [None] * 6 and "advice" not in (results / "rank.log").read_text()


def test_interactive_step_has_the_whole_allocation(results):
    record = load_record(results / "salloc.json")
    assert (record["job"]["name"], record["job"]["step"], record["limits"]["memory_bytes"]) == ("interactive", None, 3200 * MIB)


def test_ranks_that_outgrow_their_node(results):
    record = load_record(results / "outgrew.json")
    assert record["limits"]["memory_bytes"] == 400 * MIB and "150% of the 400.0 MiB limit" in (results / "outgrew.log").read_text()
    assert_advice(results / "outgrew", "the job outgrew its memory; try --mem=800M (or --mem-per-cpu=400M)")


def assert_advice(stem, text):
    """On a busy machine timem may be unsure of the peak, and must then keep quiet about memory."""
    is_unsure = "peak_memory_bytes" in load_record(stem.with_suffix(".json"))["warnings"]
    log = stem.with_suffix(".log").read_text()
    assert "--mem" not in log if is_unsure else text in log, log


def test_advice_for_several_nodes(results):
    assert [node["memory_limit_bytes"] for node in load_record(results / "nodes.json")["nodes"]] == [4096 * MIB] * 2
    assert_advice(results / "nodes", "--mem=250M (or --mem-per-cpu=150M) would have fitted this command alone, with --time=0:05:00, at 2 ranks a node")


def test_heterogeneous_job(results):
    record = load_record(results / "parts.json")
    assert numbers(record) == [0, 1, 2] and record["advice"] is None
    assert sorted(node["memory_limit_bytes"] for node in record["nodes"]) == [300 * MIB, 500 * MIB]
    assert load_record(results / "second.json")["limits"]["memory_bytes"] == 500 * MIB


def test_recipe_for_an_array(results):
    records = [load_record(path) for path in (results / "runs").iterdir()]
    assert sorted(record["job"]["array_index"] for record in records) == list(range(1, 21))
    assert len({record["job"]["array_id"] for record in records}) == 1 and len({record["job"]["id"] for record in records}) == 20
    text = text_of(*recipe("An array")[1].split()[1:], "--top", 3, cwd=results)
    assert sorted(re.findall(r"failed +\./app input-(\d+) \[task \1\]: exit status 3", text)) == ["17", "7"]
    assert "--mem=150M would have fitted each of these commands alone" in text
