"""Launching timem-mpi: by the real launchers, and by hand with Open MPI's variables."""

import hashlib
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, Process, built_with, need, need_to_work, run, skip_if_refused, take_record

TIMEM_MPI = BUILD / "timem-mpi"
needs_timem_mpi = pytest.mark.skipif(not built_with("JANSSON"), reason="timem was built without jansson")

OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1, "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_mpi_yield_when_idle": 1,
}
RANK = "${OMPI_COMM_WORLD_RANK-${PMI_RANK-$SLURM_PROCID}}"


def mpirun(mpi, *arguments, under=(), **options):
    result = run(*under, need(f"mpirun.{mpi}"), *arguments, env={**OPEN_MPI, **options.pop("env", {})}, **options)
    return with_record(result)


def with_record(result):
    skip_if_refused(result)
    if Path("record.json").exists():
        result.record = take_record()
    return result


def compile_program(name, mpi):
    program = BUILD / "tests" / f"{name}-{mpi}"
    result = run(need(f"mpicc.{mpi}"), SOURCE / "tests" / "programs" / "mpi" / f"{name}.c", "-o", program)
    assert result.returncode == 0, result.err
    return program


def compile_hold(mpi):
    return compile_program("hold", mpi)


def numbers(record):
    return [rank["rank"] for rank in record["ranks"]]


def on_host(name):
    prefix = ["unshare", "--user", "--map-current-user", "--keep-caps", "--uts", "sh", "-c", 'hostname "$0" && exec "$@"', name]
    need_to_work(*prefix, "true")
    return prefix


class Job(ExitStack):
    """Ranks that the test starts itself, one by one."""

    def __init__(self, size, local_size=None):
        super().__init__()
        self.variables = {"OMPI_COMM_WORLD_SIZE": size, "OMPI_COMM_WORLD_LOCAL_SIZE": local_size or size,
                          "PMIX_NAMESPACE": uuid.uuid4().hex}

    @property
    def launch(self):
        return hashlib.md5(f"{self.variables['PMIX_NAMESPACE']}\n\n\n".encode()).hexdigest()[:16]

    def rendezvous_dirs(self):
        return [path for place in ("/dev/shm", "/tmp") for path in Path(place).glob(f"timem-*-{self.launch}-*")]

    def start(self, rank, *arguments, under=(), env={}, **options):
        place = {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_LOCAL_RANK": rank % self.variables["OMPI_COMM_WORLD_LOCAL_SIZE"]}
        return self.enter_context(Process([*under, TIMEM_MPI, *arguments], env={**self.variables, **place, **env}, **options))


def by_hand(commands, *options, under=lambda rank: (), local_size=None, env={}):
    """Runs a rank for each command, and gives all their messages and the job's record."""
    with Job(len(commands), local_size) as job:
        processes = [job.start(rank, "--json", "record.json", *options, *command, under=under(rank), env=env)
                     for rank, command in enumerate(commands)]
        results = [process.finish() for process in processes]
    results[0].err = "".join(result.err for result in results)
    return with_record(results[0])
