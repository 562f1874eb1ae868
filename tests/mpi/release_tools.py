"""For `make release-check`: real tools that take too long to install for every check."""

import os
import shutil
from pathlib import Path

import pytest
from harness import BUILD, TOOLS, load_record, need, run, shell_words, skip_if_refused
from ranks import TIMEM_MPI, numbers
from recipes import recipe
from saved import text_of

WITH_TIMEM = {"PATH": f"{BUILD}:{os.environ['PATH']}"}


@pytest.fixture(scope="module")
def torchrun(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("conda") / "pytorch"
    result = run(need("micromamba"), "create", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", "pytorch=*=cpu_generic*", timeout=900)
    assert result.returncode == 0, result.err
    yield shell_words([prefix / "bin" / "torchrun"])
    shutil.rmtree(prefix)


@pytest.mark.parametrize("tool, script", [
    (["with-hosts", 2], 'for n in 0 1; do "$HOSTS_RSH" $((n + 1)) "$0 --node-rank $n $1" & done; wait'),
    (["with-slurm"], 'srun -N 2 sh -c "$0 --node-rank \\$SLURM_NODEID $1"'),
], ids=["hosts", "srun"])
def test_torchrun_on_two_nodes(torchrun, tool, script):
    options = f"--nnodes 2 --nproc-per-node 2 --master-addr node1 --no-python {TIMEM_MPI} --json job.json true"
    result = run(TOOLS / tool[0], *tool[1:], "sh", "-c", script, torchrun, options, timeout=300)
    skip_if_refused(result)
    record = load_record("job.json")
    assert result.err.count("timem: ") == 1 and numbers(record) == [0, 1, 2, 3] and len(record["nodes"]) == 2


def test_recipe_for_snakemake():
    snakefile, commands = recipe("Snakemake")
    Path("Snakefile").write_text(snakefile)
    for sample in "ab":
        Path(f"{sample}.txt").write_text("2\n1\n")
    need("snakemake")
    result = run("sh", "-ec", commands, env=WITH_TIMEM | {"HOME": Path.cwd()}, timeout=300)
    assert result.returncode == 0 and "rule=sort" in result.out, result.err
    assert Path("a.sorted.gz").exists() and "[sample=b]" in text_of("usage")
