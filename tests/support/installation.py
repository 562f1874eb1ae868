"""Building, installing and trying timem as its users do."""

import json
import re
import shutil
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

from harness import AS_USER, BUILD, SOURCE, load_record, need, run

# Nothing of the make that runs the tests, and nothing that would find a library for a program.
PLAIN = {"MAKEFLAGS": "", "MAKELEVEL": "", "LD_LIBRARY_PATH": ""}
# The name in configure's options and summary, and that in timem-avail.
OPTIONAL = {"papi": "PAPI", "pfm": "libpfm4", "hwloc": "hwloc", "jansson": "jansson", "rocm-smi": "rocm-smi",
            "libdw": "libdw", "libiberty": "libiberty", "zydis": "Zydis", "mpi": "MPI"}


def table(path, row):
    """The first string of each row of a .def file."""
    return re.findall(rf'^{row}\([^"\n]*"([^"]+)"', (SOURCE / path).read_text(), re.M)


METRICS = table("src/record/metrics.def", "METRIC")
MODULES = table("src/base/modules.def", "MODULE")


def setting(name, build=BUILD):
    """What configure has made of a variable."""
    return re.search(rf"^{name} = *(.*)", (build / "Makefile").read_text(), re.M)[1]


def succeed(*command, env=None, **options):
    result = run(*command, env={**PLAIN, **(env or {})}, timeout=1200, **options)
    assert result.status == 0, result.out[-4000:] + result.err[-4000:]
    return result


def make(build, *arguments, under=()):
    return succeed(*under, "make", "-s", "-j2", "-C", build, *arguments)


def configure(source, build, *options, under=()):
    """Gives the summary."""
    succeed(*under, "mkdir", build)
    succeed(*under, Path(source).resolve() / "configure", *options, cwd=build)
    return (Path(build) / "config.summary").read_text()


def found_by(summary):
    return set(re.findall(r"^  (\S+) +yes", summary, re.M)) & set(OPTIONAL)


@contextmanager
def shared_directory():
    """For a fixture that outlasts a test. An ordinary user can write to it."""
    with tempfile.TemporaryDirectory(prefix="timem-test-") as name:
        Path(name).chmod(0o777)
        yield Path(name).resolve()


def install_moved(build, place):
    """Installs into a DESTDIR, and moves the prefix to `place`."""
    stage = place.parent / "stage"
    make(build, "install", f"DESTDIR={stage}")
    Path(f"{stage}{setting('CONFIGURED_PREFIX', build)}").rename(place)
    shutil.rmtree(stage, ignore_errors=True)
    return place


def unpack_tarball(directory):
    make(BUILD, "dist")
    name = f"timem-{setting('VERSION')}"
    succeed(*AS_USER, need("tar"), "-xzf", shutil.copy(BUILD / f"{name}.tar.gz", directory), "-C", directory)
    return directory / name


def tarball_files(source):
    with tarfile.open(f"{source}.tar.gz") as tarball:
        return {member.name.partition("/")[2] for member in tarball if not member.isdir()}


def available(bindir, under=()):
    """timem-avail's items about the build, by name."""
    answer = json.loads(succeed(*under, Path(bindir) / "timem-avail", "--json", "--settings").out)
    return {item["name"]: item for item in answer["build"]}


def assert_does_its_job(bindir, root, under=()):
    """Runs a command with every module, and checks that all the parts came from under `root`."""
    Path("record.json").unlink(missing_ok=True)
    result = run(*under, Path(bindir) / "timem", "--json", "record.json", "--preload=" + ",".join(MODULES),
                 "-e", "PAPI_L2_DCM", "sh", "-c", "cat /proc/$$/maps; exit 3", env=PLAIN)
    record = load_record("record.json")
    assert result.status == 3 and record["metrics"]["peak_memory_bytes"] > 0 and record["threads"], result.err
    assert "cannot run" not in record["notes"].get("PAPI_L2_DCM", "")
    root = Path(root).resolve()
    assert set(re.findall(rf"{re.escape(str(root))}/.*/timem-(\w+)\.so$", result.out, re.M)) == set(MODULES)
    items = available(bindir, under)
    for part in (items["timem-probe"], items["libtimem-preload.so"]):
        assert part["available"] and root in Path(part["path"]).resolve().parents
    profiled = run(*under, Path(bindir) / "timem", "--profile", "true", env={**PLAIN, "TIMEM_PROFILE_METHOD": "timer"})
    expected = "sampled by preloaded timers: as TIMEM_PROFILE_METHOD asks\n" if items["libdw"]["available"] else "built without libdw\n"
    assert profiled.status == 0 and expected in profiled.err, profiled.err
    return {name for name in OPTIONAL if items[OPTIONAL[name]]["available"]}
