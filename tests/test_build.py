"""What a cluster user gets: no root, no optional library, and a prefix of their own."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import AS_USER, SANITIZED, SOURCE, load_record, need, run

# These make builds of their own, so the sanitized run would only repeat them.
__test__ = not SANITIZED

HEADERS = ["papi.h", "perfmon/pfmlib_perf_event.h", "hwloc.h", "jansson.h", "rocm_smi/rocm_smi.h"]


def script(path, text):
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    Path(path).chmod(0o755)


def test_bootstrap_and_install_without_root_or_libraries(as_user):
    need("autoreconf")
    generated = shutil.ignore_patterns(".git", "*build", "autom4te.cache", "configure", "Makefile.in", "aclocal.m4")
    shutil.copytree(SOURCE, "a clone", ignore=generated, symlinks=True)
    for header in HEADERS:
        Path("absent", header).parent.mkdir(parents=True, exist_ok=True)
        Path("absent", header).write_text("#error not installed\n")
    Path("bin").mkdir()
    script("bin/dpkg-query", "exit 1")
    script("bin/sudo", "exit 1")
    script("bin/apt-get", f"touch {Path.cwd()}/apt-was-run")
    if AS_USER:
        subprocess.run(["chown", "-R", "65534", "a clone"], check=True)
    env = {"PATH": f"{Path.cwd()}/bin:/usr/bin:/bin", "CPPFLAGS": f"-I{Path.cwd()}/absent", "CFLAGS": "-O0",
           "MAKEFLAGS": "", "HOME": Path.cwd()}

    result = run(*as_user, "a clone/bootstrap", "run", "--json", "record.json", "-e", "PAPI_L2_DCM,page-faults",
                 "sh", "-c", "cat; echo $name; exit 3", input="in", env={**env, "name": "mine"}, timeout=600)
    assert (result.returncode, result.out) == (3, "inmine\n"), result.err
    assert not Path("apt-was-run").exists()
    assert all(f"built without {name}, so " in result.err for name in ["papi", "pfm", "hwloc", "jansson", "rocm-smi"])
    assert "PAPI" in load_record("record.json")["notes"]["PAPI_L2_DCM"]
    assert "building" not in run(*as_user, "a clone/bootstrap", "run", "true", env=env).err

    made = run(*as_user, "make", "-C", "a clone/build/run", "install", f"DESTDIR={Path.cwd()}/stage", env=env)
    assert made.returncode == 0, made.err
    shutil.rmtree("a clone")
    os.rename("stage/usr/local", "moved")
    assert Path("moved/share/man/man1/timem.1").exists()
    result = run("moved/bin/timem", "-e", "PAPI_L2_DCM", "true")
    assert result.returncode == 0 and "PAPI_L2_DCM: " in result.err and "cannot run" not in result.err


@pytest.mark.parametrize("option, message", [("--with-papi=.", "there is no "), ("--with-hwloc=nowhere", "is not a directory")])
def test_library_that_is_asked_for_and_missing(option, message):
    result = run(SOURCE / "configure", option)
    assert result.returncode != 0 and message in result.err
