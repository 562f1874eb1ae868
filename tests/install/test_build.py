"""What a cluster user gets: no root, their own libraries or none, and a prefix of their own."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import AS_USER, BUILD, SANITIZED, SOURCE, built_with, load_record, need, run
from installation import (OPTIONAL, assert_does_its_job, available, configure, make, setting, shared_directory, succeed,
                          tarball_files, unpack_tarball)
from skips import not_applicable

# These make builds of their own, so the sanitized run would only repeat them.
__test__ = not SANITIZED
pytestmark = pytest.mark.builds

HEADERS = ["papi.h", "perfmon/pfmlib_perf_event.h", "hwloc.h", "jansson.h", "rocm_smi/rocm_smi.h",
           "elfutils/libdwfl.h", "libiberty/demangle.h", "Zydis/Zydis.h"]


def script(path, text):
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    Path(path).chmod(0o755)


def hide_headers():
    """Gives CPPFLAGS under which the system's optional libraries cannot be used."""
    for header in HEADERS:
        Path("absent", header).parent.mkdir(parents=True, exist_ok=True)
        Path("absent", header).write_text("#error not installed\n")
    return f"-I{Path.cwd()}/absent"


@pytest.fixture(scope="module")
def tarball():
    """The unpacked tarball."""
    with shared_directory() as directory:
        yield unpack_tarball(directory)


def test_tarball_has_every_tracked_file(tarball):
    if not (SOURCE / ".git").exists():
        not_applicable("the source is no git checkout")
    tracked = run(need("git"), "-c", f"safe.directory={SOURCE}", "-C", SOURCE, "ls-files", "-z").out.split("\0")
    if "configure.ac" not in tracked:
        pytest.skip("git cannot list the files of this checkout")
    packed = tarball_files(tarball)
    assert {name for name in tracked if name and not name.startswith((".git", ".ci/"))} - packed == set()
    assert [name for name in packed if re.search(r"\.(o|a|so|pyc)$|~$", name)] == []


def test_bootstrap_and_install_without_root_or_libraries(as_user):
    need("autoreconf")
    generated = shutil.ignore_patterns(".git", "*build", "autom4te.cache", "configure", "Makefile.in", "aclocal.m4")
    shutil.copytree(SOURCE, "a clone", ignore=generated, symlinks=True)
    subprocess.run(["chmod", "-R", "u+w", "a clone"], check=True)
    Path("bin").mkdir()
    script("bin/dpkg-query", "exit 1")
    script("bin/sudo", "exit 1")
    script("bin/apt-get", f"touch {Path.cwd()}/apt-was-run")
    if AS_USER:
        subprocess.run(["chown", "-R", "65534", "a clone"], check=True)
    env = {"PATH": f"{Path.cwd()}/bin:/usr/bin:/bin", "CPPFLAGS": hide_headers(), "CFLAGS": "-O0",
           "MAKEFLAGS": "", "HOME": Path.cwd()}

    result = run(*as_user, "a clone/bootstrap", "run", "--json", "record.json", "-e", "PAPI_L2_DCM,page-faults",
                 "sh", "-c", "cat; echo $name; exit 3", input="in", env={**env, "name": "mine"}, timeout=600)
    assert (result.returncode, result.out) == (3, "inmine\n"), result.err
    assert not Path("apt-was-run").exists()
    assert all(f"built without {name}, so " in result.err for name in ["papi", "pfm", "hwloc", "jansson", "rocm-smi", "libdw", "libiberty", "zydis"])
    assert "PAPI" in load_record("record.json")["notes"]["PAPI_L2_DCM"]
    assert "building" not in run(*as_user, "a clone/bootstrap", "run", "true", env=env).err

    make("a clone/build/run", "install", f"DESTDIR={Path.cwd()}/stage", under=as_user)
    shutil.rmtree("a clone")
    Path("stage/usr/local").rename("moved")
    assert assert_does_its_job("moved/bin", "moved", as_user) <= {"mpi"}


def test_tarball_with_clang_no_library_and_an_odd_layout(tarball, as_user):
    Path("bin").mkdir()
    for tool in ["ACLOCAL", "AUTOCONF", "AUTOHEADER", "AUTOMAKE"]:
        script("bin/" + setting(tool).split()[-1], "exit 1")
    user = [*as_user, "env", f"PATH={Path.cwd()}/bin:/usr/bin:/bin"]
    prefix = Path.cwd() / "my prefix"
    summary = configure(tarball, "build", f"CC={need('clang')}", "CFLAGS=-O0", "--enable-werror",
                        "--disable-dependency-tracking", *(f"--without-{name}" for name in OPTIONAL),
                        f"--prefix={prefix}/", "--exec-prefix=${prefix}/x86", "--libdir=${prefix}//lib/some-linux-gnu",
                        "--libexecdir=${prefix}/x86/../private", "--mandir=${prefix}/man", under=user)
    assert set(re.findall(r"^  (\S+) +no: ", summary, re.M)) == set(OPTIONAL)
    make("build", "install", under=user)
    shutil.rmtree("build")

    # Copies that are outside the tree fall back on the configured prefix.
    assert_does_its_job(shutil.copytree(prefix / "x86/bin", "copies"), prefix, as_user)
    finds_timem = ["sh", "-c", '. "$0"; echo "$timem_ROOT"; command -v timem; ls "${MANPATH%%:*}"']
    copy = Path(shutil.copy(prefix / "share/timem/setup-env.sh", ".")).resolve()
    assert succeed(*finds_timem, copy).out == f"{prefix}\n{prefix}/x86/bin/timem\nman1\n"

    moved = prefix.rename(Path.cwd() / "moved")
    assert assert_does_its_job(moved / "x86/bin", moved, as_user) == set()
    assert succeed(*finds_timem, moved / "share/timem/setup-env.sh").out == f"{moved}\n{moved}/x86/bin/timem\nman1\n"
    items = available(moved / "x86/bin")
    assert all(f"--with-{option}" in items[name]["remedy"] for option, name in OPTIONAL.items())


def system_file(*arguments):
    return succeed(need("cc"), *arguments).out


def copy_library(prefix, directory, library, *headers):
    """Lays out a copy of the system's library, as a cluster has its own."""
    original = Path(system_file(f"-print-file-name=lib{library}.so").strip())
    (prefix / directory).mkdir(parents=True, exist_ok=True)
    for name in original.parent.glob(f"lib{library}.so*"):
        shutil.copy(name, prefix / directory)
    for header in headers:
        for name in system_file("-M", "-include", header, "-x", "c", "/dev/null").split():
            if part := re.search(rf"/include/(?:\w+-linux-\w+/)?((?:{library}|perfmon).*)", name):
                (prefix / "include" / part[1]).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(name, prefix / "include" / part[1])


def borrow_objects(source, build):
    """Saves compiling what configure has no say in, which the builds without libraries do. An object that has a
    library's flags has another name, and is not borrowed."""
    for path in source.glob("src/**/*.c"):
        name = path.relative_to(source).with_suffix(".o")
        if (BUILD / name).exists() and not re.search("HAVE_|CAN_PATCH|PKGLIB", path.read_text()):
            for stamp in (build / name.parent / ".dirstamp", build / name.parent / ".deps/.dirstamp"):
                if not stamp.exists():
                    stamp.parent.mkdir(parents=True, exist_ok=True)
                    stamp.touch()
            shutil.copy(BUILD / name, build / name)
    if AS_USER:
        subprocess.run(["chown", "-R", "65534", build], check=True)


@pytest.mark.skipif(not all(map(built_with, ["PAPI", "PFM", "HWLOC", "JANSSON"])), reason="a library is not installed")
def test_tarball_with_a_clusters_own_libraries(tarball, as_user):
    site = Path.cwd() / "site"
    multiarch = system_file("-print-multiarch").strip()
    places = {"papi": "lib", "pfm": "lib64", "hwloc": f"lib/{multiarch}", "jansson": "lib64"}
    for (library, directory), header in zip(places.items(), HEADERS):
        copy_library(site / library, directory, library, header)
    # PAPI comes with a libpfm4 of its own.
    copy_library(site / "papi", "lib", "pfm")
    options = [f"--with-{library}=../site/{library}" for library in places]
    expected = set(places)
    if backends := setting("MPI_COMPILERS").split():
        soname, compiler = backends[-1].split("=")
        (site / "mpi/bin").mkdir(parents=True)
        script(site / "mpi/bin/mpicc", f'exec {compiler} "$@"')
        options.append(f"--with-mpi={site}/mpi")
        expected.add("mpi")

    configure(tarball, "build", *options, f"--prefix={Path.cwd()}/prefix", "--libdir=${prefix}/lib64", "CFLAGS=-O0",
              "--disable-dependency-tracking", f"CPPFLAGS={hide_headers()}", under=as_user)
    borrow_objects(tarball, Path("build"))
    make("build", "install", under=as_user)
    shutil.rmtree("build")
    moved = Path("prefix").rename("moved")
    assert assert_does_its_job(moved / "bin", moved, as_user) == expected
    assert not backends or available(moved / "bin")["MPI"]["description"].endswith(f": {soname}")

    loaded = set()
    for program in [*(moved / "bin" / f"timem-{name}" for name in ["avail", "mpi", "report"]), moved / "libexec/timem/timem-probe"]:
        loaded |= set(re.findall(rf"lib({'|'.join(places)})\.so\S* => (.*)/", succeed("ldd", program).out))
    assert {(library, Path(path)) for library, path in loaded} == {(library, site / library / directory)
                                                                   for library, directory in places.items()}


@pytest.mark.parametrize("option, message", [
    ("--with-papi=.", "there is no "),
    ("--with-papi=", "is not a directory"),
    ("--with-papi=only headers", "cannot hold the space"),
    ("--with-papi=headers", "there is no libpapi.so"),
    ("--with-papi", "papi was asked for"),
    ("--with-mpi=nowhere", "is not a directory"),
    ("--program-suffix=-1", "cannot be renamed"),
])
def test_what_configure_cannot_do_is_an_error(option, message):
    for prefix in ["only headers", "headers"]:
        Path(prefix, "include").mkdir(parents=True)
        Path(prefix, "include/papi.h").touch()
    # What this build found out about the compiler.
    Path("known").write_text("".join(re.findall(r"^a[cm]_cv_(?!env_)\w+=.*\n", (BUILD / "config.log").read_text(), re.M)))
    result = run(SOURCE / "configure", option, "--disable-dependency-tracking", f"CPPFLAGS={hide_headers()}",
                 env={"CONFIG_SITE": Path("known").resolve()})
    assert result.returncode != 0 and message in result.err
