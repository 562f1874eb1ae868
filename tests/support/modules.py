"""Builds the programs of tests/programs/modules, and reads the regions of their records."""

import functools
import tempfile
from pathlib import Path

import pytest
from harness import PROGRAMS, SOURCE, measure, need, run

SOURCES = PROGRAMS / "modules"
PRODUCTS = tempfile.TemporaryDirectory(prefix="timem-modules-")
SHARED = ("-shared", "-fPIC")


def new_path(name):
    return Path(tempfile.mkdtemp(dir=PRODUCTS.name)) / name


@functools.cache
def build(source, *flags, compiler="gcc", name=None):
    """Skips the test only if an empty program cannot be built with these flags either."""
    product = new_path(name or Path(source).stem)
    options = ["-O1", "-pthread", "-D_GNU_SOURCE", f"-I{SOURCE}/src", *flags, "-ldl", "-o", product]
    result = run(need(compiler), SOURCES / source, *options)
    if result.returncode != 0:
        empty = new_path("empty.c")
        empty.write_text("int main(void) { return 0; }\n")
        trial = run(compiler, empty, *options)
        if trial.returncode != 0:
            pytest.skip(f"{compiler} cannot build with {flags}: {trial.err.strip()}")
    assert result.returncode == 0, result.err
    return product


def observe(modules, *command, **options):
    """Measures a command that must succeed, and say nothing on stderr."""
    result = measure("-q", f"--preload={modules}", *command, **options)
    assert (result.status, result.err) == (0, "")
    return result


def regions(result):
    return {region["path"]: region for region in result.record["regions"]}


def calls(result):
    return {path: region["calls"] for path, region in regions(result).items()}


def assert_as_bare(modules, *command, **options):
    bare = run(*command, **options)
    preloaded = measure("-q", f"--preload={modules}", *command, **options)
    assert (preloaded.status, preloaded.out, preloaded.err) == (bare.status, bare.out, bare.err)
    helper = preloaded.record["helper"]
    assert helper["loaded"] and set(helper["modules"]) == set(modules.split(","))
    return bare
