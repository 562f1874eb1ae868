"""The recipes of the manual that need nothing but timem and a shell. Others are with the tests of their tools."""

import csv
import gzip
import os
from pathlib import Path

import pytest
from harness import BUILD, SANITIZED, load_record, run, shell_words, work
from profiles import need_profiler
from recipes import recipe
from saved import needs_timem_report

pytestmark = needs_timem_report

# The sanitized run has other tests of the same options.
__test__ = not SANITIZED


def script(name, line):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(f"#!/bin/sh\n{line}\n")
    Path(name).chmod(0o755)


def app(steps, name="app"):
    script(name, f"exec {shell_words(work(steps))}")


def follow(commands, **variables):
    return run("sh", "-ec", commands, env={"PATH": f"{Path('bin').resolve()}:{BUILD}:{os.environ['PATH']}", **variables})


def test_a_slurm_script():
    app("hold 10")
    result = follow(recipe("A Slurm script")[0], SLURM_JOB_ID=1234)
    assert result.returncode == 0 and "timem: ./app input" in result.err
    assert load_record("run-1234.json")["job"]["id"] == "1234"
    assert Path("usage-1234.csv").read_text().startswith("time_s,") and "./app input" in Path("run-1234.html").read_text()


def test_a_pipeline():
    lines = recipe("A pipeline")[0].splitlines()
    assert [follow(line).returncode for line in lines] == [1, 1]
    Path("input").write_text("text")
    for line in lines:
        Path("input.gz").unlink()
        assert follow(line).returncode == 0 and gzip.decompress(Path("input.gz").read_bytes()) == b"text"


def test_a_budget():
    app("hold 10")
    assert follow(recipe("A budget in CI")[0]).returncode == 0
    assert follow(recipe("A budget in CI")[0].replace("=2G", "=2M")).returncode == 123


def test_a_profile_of_a_batch_job():
    need_profiler()
    app("spin 100")
    job, afterwards = recipe("A profile of a batch job")
    result = follow(job, SLURM_JOB_ID=1234)
    assert result.returncode == 0 and "total  function" in result.err
    assert follow(afterwards).returncode == 0 and "flame" in Path("profile.html").read_text()
    assert "main" in [row["name"] for row in csv.DictReader(Path("functions.csv").read_text().splitlines())]


@pytest.mark.parametrize("old, new, status", [(1, 40, 123), (40, 1, 0)])
def test_a_gate_for_pull_requests(old, new, status):
    need_profiler()
    app(f"spin {old}", "base/app"), app(f"spin {new}")
    script("bin/gh", '[ "$*" = "pr comment 7 --body-file $5" ] && cp "$5" comment')
    result = follow(recipe("A benchmark gate for pull requests")[0], PR=7)
    assert result.returncode == status, result.err
    assert "| B | new.jsonl: 10 runs" in Path("comment").read_text()
    assert ("over its budget" in Path("comment").read_text()) == (status != 0)
