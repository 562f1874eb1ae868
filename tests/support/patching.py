"""Builds the programs of tests/programs/functions, and runs them under --functions."""

import functools

import pytest
from harness import BUILD, PROGRAMS, measure, run
from modules import build
from skips import not_applicable


@functools.cache
def can_patch():
    return "#define CAN_PATCH 1" in (BUILD / "config.h").read_text()


def need_patching():
    if "ON_X86_64_TRUE='#'" in (BUILD / "config.log").read_text():
        not_applicable("functions are patched only on x86-64")
    if not can_patch():
        pytest.skip("timem was built without Zydis or libdw")


def program(source, *flags, **options):
    return build(PROGRAMS / "functions" / source, "-O2", "-lm", *flags, **options)


def hazards():
    return program("hazards.c")


def patched(patterns, *command, **options):
    """Measures a command that must succeed, and say nothing on stderr."""
    result = measure("-q", "--functions", patterns, *command, **options)
    assert (result.status, result.err) == (0, "")
    return result


def as_bare(patterns, *command, options=(), **more):
    bare = run(*command, **more)
    result = patched(patterns, *options, *command, **more)
    assert (result.status, result.out) == (bare.status, bare.out)
    return result


def totals(result):
    """The calls of each function, wherever it is in the tree."""
    sums = {}
    for region in result.record["regions"]:
        sums[region["name"]] = sums.get(region["name"], 0) + region["calls"]
    return sums


def refused(result):
    return {refusal["name"]: refusal for refusal in result.record["patches"]["refused"]}
