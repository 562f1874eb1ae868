"""--preload=openmp, on LLVM's libomp and on libgomp."""

import re

import pytest
from harness import SANITIZED, run
from modules import SHARED, build, observe

__test__ = not SANITIZED

NAP_S = 0.1
PASSIVE = {"OMP_WAIT_POLICY": "passive"}


def with_clang(*flags):
    return build("parallel.c", "-fopenmp", "-fno-optimize-sibling-calls", *flags, compiler="clang")


def by_function(result):
    found = {}
    for region in result.record["regions"]:
        assert region["kind"] == "openmp"
        found.setdefault(re.sub(r"\+0x[0-9a-f]+", "", region["path"]), []).append(region)
    return found


@pytest.mark.parametrize("compiler, levels", [("clang", 1), ("clang", 2), ("gcc", 1)])
def test_regions_and_barrier_wait(compiler, levels):
    env = {**PASSIVE, "OMP_MAX_ACTIVE_LEVELS": levels}
    if compiler == "gcc":
        env["LD_PRELOAD"] = "libomp.so.5"
        if run("true", env=env).err:
            pytest.skip("libomp is not installed")
    result = observe("openmp", with_clang() if compiler == "clang" else build("parallel.c", "-fopenmp"), env=env)
    found = by_function(result)
    assert {path: [region["calls"] for region in regions] for path, regions in found.items()} == {
        "twice": [5, 5], "uneven": [1], "tasks": [1], "outer": [1], "outer/inner": [1], "inner": [2], "last": [1]}
    assert "openmp" not in result.notes

    # Each nap is spent by one thread that does not wait. A thread may be slow to reach its barrier.
    for name, naps, waits in [("uneven", 2, 4), ("last", 1, 2), ("tasks", 3, 0)]:
        region = found[name][0]
        assert 0.5 * waits * NAP_S <= region["barrier_wait_s"] <= 3 * region["wall_s"] - naps * NAP_S, name


def test_libgomp_gets_a_note():
    result = observe("openmp", build("parallel.c", "-fopenmp"), env=PASSIVE)
    assert result.record["regions"] == []
    assert "libgomp" in result.notes["openmp"] and "LD_PRELOAD=libomp" in result.notes["openmp"]


def test_a_libgomp_that_is_loaded_later_gets_it_too():
    library = build("plugin.c", *SHARED, "-Wl,-z,nodelete,--no-as-needed", "-lgomp")
    assert "libgomp" in observe("openmp", build("host.c"), library).notes["openmp"]


@pytest.mark.parametrize("how", ["LD_PRELOAD", "OMP_TOOL_LIBRARIES", "linked"])
def test_the_users_own_tool_wins(how):
    if how == "linked":
        result = observe("openmp", with_clang(build("tool.c", "-c", "-fPIC", name="tool.o")), env=PASSIVE)
    else:
        result = observe("openmp", with_clang(), env={**PASSIVE, how: build("tool.c", *SHARED)})
    assert result.out == "own tool\n"
    assert re.match("not measured.* tool", result.notes["openmp"])


def test_tools_that_are_disabled_stay_so():
    result = observe("openmp", with_clang(), env={**PASSIVE, "OMP_TOOL": "disabled"})
    assert result.record["regions"] == []
    assert "OMP_TOOL is disabled" in result.notes["openmp"]


def test_thread_sanitizer_keeps_ompt_for_archer():
    program = with_clang("-fsanitize=thread")
    env = {**PASSIVE, "TSAN_OPTIONS": "ignore_noninstrumented_modules=1"}
    if run(program, env=env).status != 0:
        pytest.skip("clang's thread sanitizer does not run here")
    assert "Archer" in observe("openmp", program, env=env).notes["openmp"]
