"""The builds of `make release-check`: optimised, with every library that is here, and warnings as errors."""

import shutil
from pathlib import Path

import pytest
from harness import SOURCE, need
from installation import (OPTIONAL, assert_does_its_job, configure, found_by, make, shared_directory, succeed,
                          unpack_tarball)


@pytest.fixture(scope="module")
def tarball():
    with shared_directory() as directory:
        yield unpack_tarball(directory)


def install_and_try(source, *options, under):
    summary = configure(source, "build", "--enable-werror", f"--prefix={Path.cwd()}/prefix", *options, under=under)
    make("build", "install-strip", under=under)
    shutil.rmtree("build")
    Path("prefix").rename("moved")
    assert assert_does_its_job("moved/bin", "moved", under) == found_by(summary)


def test_clone_of_the_last_commit(as_user):
    succeed(need("git"), "clone", f"file://{SOURCE}", "clone")
    succeed(need("autoreconf"), "-fi", "-Werror", "clone")
    install_and_try("clone", under=as_user)


@pytest.mark.parametrize("compiler, options", [("clang", []), ("gcc", [f"--without-{name}" for name in OPTIONAL])])
def test_tarball(tarball, as_user, compiler, options):
    install_and_try(tarball, f"CC={need(compiler)}", *options, under=as_user)


def test_tarball_for_arm64(tarball):
    need("aarch64-linux-gnu-gcc")
    configure(tarball, "build", "--host=aarch64-linux-gnu", "--enable-werror")
    make("build", "install", f"DESTDIR={Path.cwd()}/stage")
    heads = {path.name: path.read_bytes()[:20] for path in Path("stage").rglob("*") if path.is_file()}
    machines = {name: int.from_bytes(head[18:], "little") for name, head in heads.items() if head.startswith(b"\177ELF")}
    em_aarch64 = 183
    assert set(machines.values()) == {em_aarch64} and {"timem", "timem-probe", "libtimem-preload.so"} < set(machines)
