"""--preload=heap, for the host's memory."""

import re

import pytest
from harness import MIB, SANITIZED, measure, run
from modules import SHARED, build, observe, regions

__test__ = not SANITIZED

FAMILY = ["malloc", "calloc", "realloc", "reallocarray", "memalign", "posix_memalign", "aligned_alloc", "valloc"]


def allocator(name):
    """The environment that puts it behind the module."""
    if name == "glibc":
        return {}
    if name == "bump":
        return {"LD_PRELOAD": build("bump.c", *SHARED, "-fno-builtin")}
    env = {"LD_PRELOAD": "libjemalloc.so.2"}
    if run("true", env=env).err:
        pytest.skip("jemalloc is not installed")
    return env


def assert_counted(result, names):
    for name in names:
        heap = regions(result)[name]["heap"]
        assert (heap["allocations"], heap["allocated_bytes"]) == (10, 10 * MIB), name


@pytest.mark.parametrize("name", ["glibc", "jemalloc", "bump"])
def test_each_call_counts_once_and_each_free_lowers_the_use(name):
    result = observe("heap", build("family.c"), "fail", env=allocator(name))
    assert_counted(result, FAMILY)
    assert regions(result)["failures"]["heap"]["allocations"] == 0
    assert MIB <= result.record["heap"]["peak_bytes"] < 1.5 * MIB
    assert result.record["device_heap"] is None and "heap" not in result.notes


@pytest.mark.parametrize("name", ["glibc", "jemalloc"])
def test_pvalloc_which_jemalloc_leaves_to_libc(name):
    assert_counted(observe("heap", build("family.c"), "pvalloc", env=allocator(name)), ["pvalloc"])


@pytest.mark.parametrize("name", ["glibc", "bump"])
def test_the_peak_of_many_blocks(name):
    heap = observe("heap", build("family.c"), "many", env=allocator(name)).record["heap"]
    assert heap["allocated_bytes"] >= 64 * MIB
    assert 32 * MIB <= heap["peak_bytes"] < 33 * MIB


def test_a_dlsym_that_allocates():
    if "dlsym@@GLIBC_2.34" not in run("sh", "-c", "nm -D $(gcc -print-file-name=libc.so.6)").out:
        pytest.skip("the stand-in needs glibc's dlsym of version 2.34")
    env = {"LD_PRELOAD": build("bump.c", *SHARED, "-fno-builtin", "-DWITH_DLSYM")}
    assert_counted(observe("heap", build("family.c"), env=env), FAMILY)


def test_operator_new():
    heap = regions(observe("heap", build("objects.cpp", "-std=c++17", compiler="g++")))["new"]["heap"]
    assert (heap["allocations"], heap["allocated_bytes"]) == (2, 5000 + 1024)


def test_an_allocator_in_the_executable_is_left_alone():
    own = build("bump.c", "-c", "-fno-builtin", name="bump.o")
    result = observe("heap", build("family.c", own), "fail")
    assert result.record["heap"] is None
    assert "allocator of its own" in result.notes["heap"]


def test_threads_and_their_children_all_count():
    result = measure("--preload=heap", build("forker.c"))
    assert result.status == 3
    churns = 4 * 10 * 2
    assert 0 <= result.record["heap"]["allocations"] - churns * 499 * 2 < 50


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitizers_heap(compiler, sanitizer):
    program = build("family.c", f"-fsanitize={sanitizer}", compiler=compiler)
    if run(program, "many").status != 0:
        pytest.skip(f"{compiler}'s {sanitizer} sanitizer does not run here")
    result = observe("heap", program)
    # TSan tells of no aligned allocation, and gives reallocarray's size without its count.
    assert_counted(result, FAMILY if sanitizer == "address" else ["malloc", "calloc", "realloc"])
    assert MIB <= result.record["heap"]["peak_bytes"] < 2.5 * MIB


def test_asan_reports_a_double_free_as_it_does_bare():
    def report(runner, *options):
        runner(*options, "sh", "-c", '"$0" twice 2>errors', build("forker.c", "-fsanitize=address"))
        return re.sub(r"0x[0-9a-f]+|==\d+==", "", open("errors").read())

    bare = report(run)
    assert "double-free" in bare
    assert report(measure, "--preload=heap") == bare
