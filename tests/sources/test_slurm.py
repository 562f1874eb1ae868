"""Under a real Slurm. One cluster serves all of these, since a time limit takes half a minute."""

import os
import tempfile
from pathlib import Path

import pytest
from harness import MIB, SANITIZED, TIMEM, TOOLS, Process, assert_mib, load_record, shell_words, skip_if_refused, work

TIMED = shell_words([TIMEM])
WORK = shell_words(work(""))
# The first job is given a time limit that has passed, which Slurm notices within 30 s.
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
expiring=$(submit limit '{TIMED} --json limit.json {WORK} say ready sleep 600000' --time=5 --mem=100)
await limit.log ready
scontrol update JobId="$expiring" EndTime=now+1

submit batch '{TIMED} --json batch.json {WORK} hold 100' --wait --mem=2000 -c 1
submit step 'srun -n 1 -c 2 {TIMED} --json step.json true' --wait -n 2 -c 2 --mem-per-cpu=300
srun -n 4 {TIMED} -q -o rank.%r.json true

cancelled=$(submit cancel '{TIMED} --json cancel.json {WORK} hold 50 say ready sleep 600000')
await cancel.log ready
scancel "$cancelled"
await cancel.log wall
await limit.log wall
"""


# The sanitized run would wait as long again, for the same paths that test_limits.py takes.
__test__ = not SANITIZED


@pytest.fixture(scope="module")
def results():
    with tempfile.TemporaryDirectory() as directory:
        with Process([TOOLS / "with-slurm", "sh", "-c", SCENARIO], cwd=directory) as process:
            result = process.finish(timeout=240)
        skip_if_refused(result)
        assert result.returncode == 0, result.err
        yield Path(directory)


def test_batch_job(results):
    limits = load_record(results / "batch.json")["limits"]
    assert (limits["memory_bytes"], limits["memory_source"], limits["cpus"]) == (2000 * MIB, "slurm", 1)
    report = (results / "batch.log").read_text()
    assert "5% of the 2.0 GiB limit" in report and " of 1 core busy" in report
    assert "  advice    --mem=150M would have fitted\n" in report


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
