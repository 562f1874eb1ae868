"""timem-mpi under the real Open MPI, MPICH, Intel MPI and Slurm."""

import os
import re
import tempfile
from pathlib import Path

import pytest
from harness import MIB, PROGRAMS, SANITIZED, TOOLS, from_conda, load_record, machine_was_busy, need, run, shell_words, skip_if_refused, work
from ranks import OPEN_MPI, RANK, TIMEM_MPI, compile_hold, mpirun, needs_timem_mpi, numbers, with_record

pytestmark = needs_timem_mpi
# The ranks that the other tests start by hand take the sanitized build through the same code.
__test__ = not SANITIZED

WRAPPER = [TIMEM_MPI, "--json", "record.json"]
MELT = Path("/usr/share/lammps/examples/melt/in.melt")
each_mpi = pytest.mark.parametrize("mpi", ["openmpi", "mpich"])


def assert_hold(record):
    """100, 200 and 300 MiB, and what the MPI library needs, of which the ranks share some."""
    each = [rank["metrics"]["peak_memory_bytes"] / MIB for rank in record["ranks"]]
    own = each[0] - 100
    assert numbers(record) == [0, 1, 2] and 0 < own < 60
    assert 598 + own <= record["metrics"]["peak_memory_bytes"] / MIB <= 604 + 3 * own
    assert record["summary"]["peak_memory_bytes"]["max_rank"] == 2


@each_mpi
@pytest.mark.parametrize("gather", ["files", "mpi"])
def test_mpi_program(mpi, gather):
    result = mpirun(mpi, "-n", "3", *WRAPPER, f"--gather={gather}", "--preload=mpi", compile_hold(mpi))
    assert (result.returncode, sorted(result.out.splitlines())) == (0, ["rank 0", "rank 1", "rank 2"])
    assert result.err.count("timem: ") == 1 and os.listdir() == []
    assert_hold(result.record)
    assert result.notes.get("gather") == (None if gather == "files" else "the figures are those at MPI_Finalize")
    assert result.record["mpi"]["MPI_Barrier"]["calls"] == 6 and "time in MPI" in result.err
    for rank in result.record["ranks"][1:]:
        assert 0.45 <= rank["mpi_s"] < rank["metrics"]["wall_s"] and 0 < rank["mpi_percent"] < 100


@each_mpi
def test_fortran_program_gathers_by_mpi(mpi):
    Path("nothing.f90").write_text("program nothing\nuse mpi\ncall MPI_Init(i)\ncall MPI_Barrier(MPI_COMM_WORLD, i)\ncall MPI_Finalize(i)\nend\n")
    assert run(need(f"mpif90.{mpi}"), "nothing.f90", "-o", "nothing").returncode == 0
    result = mpirun(mpi, "-n", "2", *WRAPPER, "--gather=mpi", "--gather-dir", "/proc/nowhere", "./nothing")
    assert numbers(result.record) == [0, 1] and "at MPI_Finalize" in result.notes["gather"]


@each_mpi
def test_plain_program_cannot_gather_by_mpi(mpi):
    result = mpirun(mpi, "-n", "2", *WRAPPER, "--gather=mpi", "true")
    assert numbers(result.record) == [0, 1] and "by files instead of MPI" in result.err


def test_hydra_that_does_not_count_a_nodes_ranks():
    result = mpirun("mpich", "-n", "3", "env", "-u", "MPI_LOCALNRANKS", "-u", "MPI_LOCALRANKID", *WRAPPER, "true")
    assert numbers(result.record) == [0, 1, 2] and result.err.count("timem: ") == 1 and os.listdir() == []


@each_mpi
def test_many_launches(mpi):
    for _ in range(15):
        result = mpirun(mpi, "-n", "8", *WRAPPER, "true", env={"SLURM_PROCID": 0, "SLURM_JOB_ID": 1})
        assert (numbers(result.record), result.err.count("timem: "), os.listdir()) == (list(range(8)), 1, [])


@each_mpi
def test_plain_program_that_fails_leaves_the_launcher_as_it_is(mpi):
    command = ["sh", "-c", f'[ {RANK} = 1 ] && exit 3; sleep 0.3; echo "went on"']
    bare, result = mpirun(mpi, "-n", "2", *command), mpirun(mpi, "-n", "2", *WRAPPER, *command)
    assert result.returncode == bare.returncode == 3 and (mpi != "mpich" or result.out == bare.out == "went on\n")


@each_mpi
def test_timeout_reports_on_every_rank(mpi):
    result = mpirun(mpi, "-n", "4", *WRAPPER, "--timeout", "1", "sleep", "60")
    assert result.returncode != 0 and numbers(result.record) == [0, 1, 2, 3] and result.record["exit"]["timed_out"]


@each_mpi
def test_only_some_ranks_are_wrapped(mpi):
    program = compile_hold(mpi)
    result = mpirun(mpi, "-n", "1", *WRAPPER, program, ":", "-n", "1", program)
    assert (result.returncode, result.record["missing_ranks"]) == (0, [1])


@each_mpi
@pytest.mark.parametrize("how", ["crash", "abort"])
def test_launchers_status_is_as_without(mpi, how):
    program = compile_hold(mpi)
    bare = mpirun(mpi, "-n", "3", program, how)
    result = mpirun(mpi, "-n", "3", *WRAPPER, program, how)
    assert result.returncode == bare.returncode != 0
    if how == "crash":
        assert re.search(r"rank 1 on \S+: killed by SIGSEGV", result.err)
    # After MPI_Abort, Hydra kills every wrapper at once.
    if (mpi, how) != ("mpich", "abort"):
        directory = re.search(r"--merge (\S+)", result.err)[1]
        assert len(numbers(with_record(run(*WRAPPER, "--merge", directory)).record)) >= 1


HOSTS = {
    "openmpi": 'exec mpirun.openmpi --mca plm_rsh_agent "$HOSTS_RSH" --mca btl self,tcp --bind-to none --host "$HOSTS" --map-by node "$@"',
    "mpich": 'exec mpirun.mpich -launcher rsh -launcher-exec "$HOSTS_RSH" -localhost "${HOSTS%%,*}" -hosts "$HOSTS" "$@"',
}


@each_mpi
@pytest.mark.parametrize("gather", ["files", "mpi"])
def test_three_hosts(mpi, gather):
    need(f"mpirun.{mpi}")
    options = [f"--gather={gather}"]
    result = with_record(run(TOOLS / "with-hosts", "3", "sh", "-c", HOSTS[mpi], "sh", "-n", "3", *WRAPPER, *options, compile_hold(mpi),
                             env=OPEN_MPI))
    assert result.returncode == 0 and result.err.count("timem: ") == 1 and os.listdir() == []
    assert_hold(result.record)
    assert ("at MPI_Finalize" in result.notes.get("gather", "")) == (gather == "mpi")
    assert [(node["host"], node["ranks"]) for node in result.record["nodes"]] == [("node1", 1), ("node2", 1), ("node3", 1)]


def on_three_hosts(launch, *command, env={}):
    result = with_record(run(TOOLS / "with-hosts", "3", "sh", "-c", f'exec {launch} "$@"', "sh", "-n", "6", *WRAPPER, *command,
                             env={**OPEN_MPI, **env}))
    assert result.returncode == 0 and result.err.count("timem: ") == 1 and os.listdir() == [], result.err
    assert numbers(result.record) == list(range(6)) and [node["ranks"] for node in result.record["nodes"]] == [2] * 3
    return result


def test_intel_mpi():
    mpiexec = from_conda("impi_rt", "mpiexec.hydra")
    launch = f'{shell_words([mpiexec])} -bootstrap rsh -bootstrap-exec "$HOSTS_RSH" -hosts "$HOSTS" -ppn 2'
    benchmark = [mpiexec.with_name("IMB-MPI1"), "Barrier", "-npmin", 6, "-iter", 2]
    root = mpiexec.parents[1]
    result = on_three_hosts(launch, "--preload=mpi", *benchmark,
                            env={"I_MPI_FABRICS": "ofi", "FI_PROVIDER": "tcp", "I_MPI_WAIT_MODE": 1, "I_MPI_ROOT": root,
                                 "FI_PROVIDER_PATH": root / "lib", "LD_LIBRARY_PATH": root / "lib"})
    assert result.record["mpi"]["MPI_Barrier"]["calls"] >= 6


def test_open_mpi_5():
    mpirun5 = shell_words([from_conda("openmpi", "mpirun")])
    on_three_hosts(f'{mpirun5} --prtemca plm_ssh_agent "$HOSTS_RSH" --bind-to none --host "$HOSTS" --map-by node:oversubscribe', "true")


@pytest.mark.parametrize("outer, inner", [("openmpi", "mpich"), ("mpich", "openmpi")])
def test_one_launcher_inside_another(outer, inner):
    """Each of two outer ranks starts a job of three."""
    Path("start").write_text(f'exec {need(f"mpirun.{inner}")} -n 3 {shell_words([TIMEM_MPI])} --json "job-$$.json" true')
    assert mpirun(outer, "-n", "2", "sh", "start").returncode == 0
    assert [numbers(load_record(path)) for path in Path().glob("job-*.json")] == [[0, 1, 2]] * 2


def test_lammps_gives_the_same_results():
    if not MELT.exists():
        pytest.skip("lammps-examples is not installed")
    command = [need("lmp"), "-in", MELT, "-log", "none"]
    physics = lambda result: re.search(r"(?s)\n *Step .*?\nLoop", result.out)[0]
    result = mpirun("openmpi", "-n", "2", *WRAPPER, "--preload=mpi", *command)
    assert physics(result) == physics(mpirun("openmpi", "-n", "2", *command))
    assert result.record["mpi"]["MPI_Send"]["bytes"] > MIB
    # On a busy machine, one rank may really be held up.
    assert "imbalance" not in [finding["code"] for finding in result.record["findings"]] or machine_was_busy(result.record)


def test_imbalanced_lammps():
    command = [need("lmp"), "-in", PROGRAMS / "mpi" / "imbalanced.lmp", "-log", "none"]
    assert "balance   not known: MPI ranks spin while they wait" in mpirun("openmpi", "-n", "2", *WRAPPER, *command).err
    result = mpirun("openmpi", "-n", "2", *WRAPPER, "--preload=mpi", *command)
    assert "the others waited for rank 0," in result.err and result.record["summary"]["compute_s"]["max_rank"] == 0


@pytest.fixture(scope="module")
def slurm():
    wrapper, hold = shell_words([TIMEM_MPI]), shell_words(work("hold"))
    script = f"""
        set -e
        srun -N 1 -n 3 {wrapper} --json plain.json sh -c 'exec {hold} $((100 * ({RANK} + 1))) counter arrivals meet 3 sleep 300' 2>plain.log
        srun -n 3 --mpi=pmi2 {wrapper} --json pmi2.json true
        srun -n 2 {wrapper} sh -c '[ $SLURM_PROCID = 0 ] || kill -SEGV $$' 2>crash.log || echo $? >crash.status
        srun -n 2 sh -c '[ $SLURM_PROCID = 0 ] || kill -SEGV $$' 2>/dev/null || echo $? >bare.status
        printf '#!/bin/sh\\n%s\\n' "srun {wrapper} --json cancel.json {hold} 20 say ready sleep 600000" >job.sh
        job=$(sbatch --parsable -n 3 -o cancel.log job.sh)
        until [ "$(grep -sc ready cancel.log)" = 3 ]; do sleep 0.1; done
        scancel "$job"
        while [ -n "$(squeue -h)" ]; do sleep 0.1; done
    """
    with tempfile.TemporaryDirectory() as directory:
        result = run(TOOLS / "with-slurm", "sh", "-c", script, cwd=directory)
        skip_if_refused(result)
        assert result.returncode == 0, result.err
        yield Path(directory)


def test_srun(slurm):
    assert_hold(load_record(slurm / "plain.json"))
    assert (slurm / "plain.log").read_text().count("timem: ") == 1
    assert numbers(load_record(slurm / "pmi2.json")) == [0, 1, 2]


def test_crash_under_srun(slurm):
    assert (slurm / "crash.status").read_text() == (slurm / "bare.status").read_text()
    assert re.search(r"rank 1 on \S+: killed by SIGSEGV", (slurm / "crash.log").read_text())


def test_scancel(slurm):
    directory = re.search(r"--merge (\S+)", (slurm / "cancel.log").read_text())[1]
    # Slurm signals a command before its wrapper. If the last rank has ended by then, it
    # reports on the whole job and removes the directory.
    if Path(directory).exists():
        merged = with_record(run(*WRAPPER, "--merge", directory))
        assert merged.record, merged.err
        record = merged.record
    else:
        record = load_record(slurm / "cancel.json")
    assert [rank["exit"]["signal"] for rank in record["ranks"]] == [15] * 3
