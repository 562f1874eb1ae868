"""The mpi module of --preload, under each real MPI: its figures, and the gather in MPI_Finalize."""

import json
import os
import re
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import BUILD, SANITIZED, SOURCE, TIMEM, Process, load_record, measure, need, run

# The module is never sanitized.
__test__ = not SANITIZED

PROGRAMS = SOURCE / "tests" / "programs" / "mpi"
FRONT = BUILD / "preload" / "timem-mpi.so"
MPIS = ["openmpi", "mpich"]
ENV = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1, "OMPI_MCA_rmaps_base_oversubscribe": 1,
       "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_osc": "sm",
       "OMPI_MCA_odls_base_sigkill_timeout": 0}
# Calls and bytes of each rank of ring.c.
RING = {"MPI_Init": (1, 0), "MPI_Irecv": (3, 0), "MPI_Send": (3, 1200), "MPI_Wait": (3, 0),
        "MPI_Allreduce": (1, 16), "MPI_Finalize": (1, 0)}


class Mpi:
    def __init__(self, name, directory):
        self.name, self.directory, self.built = name, directory, {}
        self.launcher = need(f"mpirun.{name}")
        self.ring = self.build("ring.c")
        self.soname = re.search(r"\[(libmpi.*)\]", run(need("readelf"), "-d", self.ring).out)[1]
        if not FRONT.with_name(f"timem-mpi-{self.soname}.so").exists():
            pytest.skip(f"built without {name}")

    def build(self, *arguments):
        if arguments not in self.built:
            compiler = "mpicc"
            if arguments[0].endswith(".F90"):
                need("gfortran")
                compiler = "mpif90"
            output = self.directory / f"program{len(self.built)}"
            result = run(need(f"{compiler}.{self.name}"), "-o", output,
                         *(word if word.startswith("-") else PROGRAMS / word for word in arguments))
            assert result.returncode == 0, result.err
            self.built[arguments] = output
        return self.built[arguments]

    def start(self, ranks, *command, **options):
        return Process([self.launcher, "-n", ranks, *command], env=ENV, **options)

    def measure(self, ranks, *command, timem=(TIMEM,)):
        with self.start(ranks, "env", *timem, "--preload=mpi", "--json", "record.%r.json", *command) as process:
            result = process.finish()
        assert result.returncode == 0, result.err
        return result, [load_record(f"record.{rank}.json") for rank in range(ranks)]

    def start_gather(self, ranks, fault, *command, **options):
        return self.start(ranks, sys.executable, "-S", PROGRAMS / "wrapper.py", TIMEM, fault, *command, **options)


@pytest.fixture(scope="module")
def find_mpi(tmp_path_factory):
    found = {}
    return lambda name: found.get(name) or found.setdefault(name, Mpi(name, tmp_path_factory.mktemp(name)))


@pytest.fixture(params=MPIS)
def mpi(request, find_mpi):
    return find_mpi(request.param)


def figures(record):
    return {name: (sums["calls"], sums["bytes"]) for name, sums in record["mpi"].items()}


def seen_by(rank, directory="."):
    return json.loads(Path(directory, f"seen.{rank}.json").read_text())


def test_bytes(mpi):
    result, records = mpi.measure(3, mpi.build("sizes.c"))
    expected = {
        "Ssend": [0] * 3, "Sendrecv": [40] * 3, "Send_init": [0] * 3, "Startall": [112] * 3,
        "Bcast": [0, 40, 0], "Gather": [8] * 3, "Gatherv": [4, 8, 12], "Scatter": [0, 24, 0], "Scatterv": [0, 24, 0],
        "Allgatherv": [4, 8, 12], "Alltoall": [24] * 3, "Alltoallv": [48] * 3, "Alltoallw": [17] * 3,
        "Reduce_scatter": [24] * 3, "Ibcast": [20, 0, 0], "Reduce": [0, 0, 20], "Ialltoall": [4, 4, 8],
        "Neighbor_alltoall": [8, 16, 8], "Put": [24] * 3, "Get": [0] * 3, "Get_accumulate": [8] * 3,
        "File_write_at_all": [32] * 3, "File_read": [16] * 3, "Rsend": [0] * 3, "Finalize": [0] * 3}
    if "MPI_Allreduce_c" in records[0]["mpi"]:
        expected.update({"Allreduce_c": [12] * 3, "Allgatherv_c": [4, 8, 12]})
    assert {name: [record["mpi"][f"MPI_{name}"]["bytes"] for record in records] for name in expected} == expected
    # MPI-IO makes such calls itself.
    assert not {"MPI_Allreduce", "MPI_Barrier", "MPI_Comm_dup"} & set(records[0]["mpi"])
    assert "MPI_Sendrecv" in result.err and "mpi" not in records[0]["notes"]


def test_table_agrees_with_the_header(mpi):
    Path("header.c").write_text("#include <mpi.h>\n")
    header = run(f"mpicc.{mpi.name}", "-E", "header.c").out
    prototypes = {name: [] if text == "void" else [" ".join(part.split()) for part in text.split(",")]
                  for name, text in re.findall(r"\bint\s+MPI_(\w+)\s*\(([^()]*)\)", header)}
    table = (SOURCE / "src/libpreload/modules/mpi/functions.def").read_text()
    rows = re.findall(r'^(CALL|TWIN|WIDE)\((\w+),.*"(.*)"\)', table, re.M)
    rows += [("WIDE", f"{name}_c", signature) for kind, name, signature in rows if kind == "TWIN"]
    rows = [row for row in rows if row[1] in prototypes]
    assert len(rows) > 150
    for kind, name, signature in rows:
        count = "MPI_Count" if kind == "WIDE" else "int"
        patterns = {".": ".*", "b": r"const void \*sendbuf", "n": rf"{count} \w*coun?t", "v": rf"const {count} \w*counts\[\]",
                    "t": r"MPI_Datatype \w+", "w": r"const MPI_Datatype \w+\[\]", "x": "int partitions",
                    "p": "int (dest|target_rank)", "r": "int root", "c": "MPI_Comm comm", "q": r"MPI_Request .*[*\]].*"}
        assert len(signature) == len(prototypes[name]), name
        for letter, parameter in zip(signature, prototypes[name]):
            assert re.fullmatch(patterns[letter.lower()], parameter), name
            assert letter not in "NVTW" or "recv" in parameter, name


@pytest.mark.parametrize("preloaded", [False, True])
def test_users_own_tool(mpi, preloaded):
    if preloaded:
        result, records = mpi.measure(1, mpi.ring, timem=[f"LD_PRELOAD={mpi.build('tool.c', '-shared', '-fPIC')}", TIMEM])
    else:
        result, records = mpi.measure(1, mpi.build("ring.c", "tool.c"))
    assert "the tool saw 3 sends" in result.err and figures(records[0]) == RING


def test_library_opened_locally(mpi):
    script = f"import ctypes; ctypes.CDLL('{mpi.build('ring.c', '-shared', '-fPIC')}', ctypes.RTLD_LOCAL).main(0, None)"
    result, records = mpi.measure(1, sys.executable, "-S", "-c", script)
    assert result.out == "1\n" and figures(records[0]) == RING


def test_library_opened_locally_under_two_installations(mpi):
    shutil.copy(TIMEM, "timem")
    shutil.copytree(BUILD / "preload", "preload", symlinks=True)
    script = f"import ctypes; ctypes.CDLL('{mpi.build('ring.c', '-shared', '-fPIC')}', ctypes.RTLD_LOCAL).main(0, None)"
    result, records = mpi.measure(1, sys.executable, "-S", "-c", script, timem=["./timem", "-q", "--preload=mpi", TIMEM])
    assert result.out == "1\n" and figures(records[0]) == RING


def test_no_matching_back_end(mpi):
    shutil.copy(TIMEM, "timem")
    shutil.copytree(BUILD / "preload", "preload", symlinks=True, ignore=shutil.ignore_patterns(f"*{mpi.soname}*"))
    # Not even another MPI's back end under this one's name may do harm.
    for other in list(Path("preload").glob("timem-mpi-*.so")):
        other.rename(f"preload/timem-mpi-{mpi.soname}.so")
    record = mpi.measure(1, mpi.ring, timem=["./timem"])[1][0]
    assert figures(record) == {name: (calls, 0) for name, (calls, _) in RING.items()}
    assert record["mpi"]["MPI_Init"]["wall_s"] > 0
    assert mpi.soname in record["notes"]["mpi"] and "--with-mpi" in record["notes"]["mpi"]


def test_probing_without_mpi():
    script = ("import ctypes; me = ctypes.CDLL(None, use_errno=True); ctypes.set_errno(77);"
              "print(hasattr(me, 'MPI_Initialized'), me.MPI_Init(None, None) != 0, ctypes.get_errno())")
    result = measure("--preload=mpi", sys.executable, "-S", "-c", script)
    assert result.out == "False True 77\n" and "no library defines it" in result.notes["mpi"]


def test_serial_stubs_keep_result_and_errno():
    Path("stubs.c").write_text("#include <errno.h>\nint MPI_Init(void) { errno = 42; return 0; }\n"
                               "int MPI_Barrier(int comm) { return comm; }\n")
    assert run(need("gcc"), "-shared", "-fPIC", "stubs.c", "-o", "libstubs.so").returncode == 0
    script = ("import ctypes; ctypes.CDLL('./libstubs.so'); me = ctypes.CDLL(None, use_errno=True);"
              "print(me.MPI_Init(None, None), me.MPI_Barrier(7), ctypes.get_errno())")
    result = measure("--preload=mpi", sys.executable, "-S", "-c", script)
    assert result.out == "0 7 42\n" and "libstubs.so" in result.notes["mpi"]
    assert figures(result.record) == {"MPI_Init": (1, 0), "MPI_Barrier": (1, 0)}


def test_front_needs_libc_alone_and_exports_only_hooks():
    exported = [line.split()[-1] for line in run(need("nm"), "-D", "--defined-only", FRONT).out.splitlines()]
    assert exported and all(re.match("P?MPI_", name) for name in exported)
    needed = re.findall(r"NEEDED.*\[(.*?)[.-]", run(need("readelf"), "-d", FRONT).out)
    assert "libc" in needed and set(needed) <= {"libc", "libdl", "libpthread", "ld"}


def test_mpi_that_is_asked_for_and_missing():
    others = [f"--without-{name}" for name in ("papi", "pfm", "hwloc", "rocm-smi")]
    result = run(SOURCE / "configure", "--with-mpi=.", *others)
    assert result.returncode != 0 and "bin/mpicc" in result.err


@pytest.mark.parametrize("source", [["ring.c"], ["ring.F90", "-w"], ["ring.F90", "-DUSE_MPI"],
                                    ["ring.F90", "-DUSE_MPI_F08"]], ids=["c", "mpif.h", "mpi", "mpi_f08"])
def test_counts_and_gather_in_each_language(mpi, source):
    with mpi.start_gather(3, "none", mpi.build(*source)) as process:
        result = process.finish()
    assert (result.returncode, result.out) == (0, "3\n"), result.err
    for rank in range(3):
        assert seen_by(rank) == {"records": [] if rank else [0, 1, 2], "success": True}
        assert figures(load_record(f"record.{rank}.json")) == RING


@pytest.mark.parametrize("fault", ["1:declining", "0:unreachable", "1:oversized", "0:not-reading"])
def test_gather_is_called_off(mpi, fault):
    with mpi.start_gather(2, fault, mpi.ring) as process:
        result = process.finish()
    assert (result.returncode, result.out) == (0, "2\n"), result.err
    for rank in range(2):
        assert seen_by(rank) == {"records": [], "success": False}
        note = load_record(f"record.{rank}.json")["notes"].get("mpi", "")
        assert "given up" not in note
        assert ("could not be reached" in note) == (fault in (f"{rank}:unreachable", f"{rank}:oversized"))


def test_gather_gives_up(find_mpi):
    """Side by side, since each of these waits out the module's timeout."""
    with ExitStack() as stack:
        jobs = {}
        for mpi in map(find_mpi, MPIS):
            for fault, status in [("0:unwrapped", 0), ("1:unwrapped", 3), ("1:silent", 0)]:
                directory = f"{mpi.name}-{fault}"
                os.mkdir(directory)
                process = mpi.start_gather(2, fault, mpi.ring, status, cwd=directory)
                jobs[directory] = stack.enter_context(process), status
        for directory, (process, status) in jobs.items():
            result = process.finish()
            assert result.returncode == status, (directory, result.err)
            # After a rank has failed, the launcher may end the others before they have written.
            if status == 0:
                # UCX, under MPICH, adds warnings of the abandoned request.
                assert "2" in result.out.splitlines() and not seen_by(1, directory)["success"]
                note = load_record(f"{directory}/record.1.json")["notes"]["mpi"]
                assert ("could not be reached" if "silent" in directory else "given up") in note
