"""--preload=kokkos, on Debian's Kokkos."""

from pathlib import Path

import pytest
from harness import SANITIZED
from modules import SHARED, build, calls, observe, regions

__test__ = not SANITIZED


def kernels():
    if not Path("/usr/include/trilinos/Kokkos_Core.hpp").exists():
        pytest.skip("libtrilinos-kokkos-dev is not installed")
    return build("kernels.cpp", "-O0", "-I/usr/include/trilinos", "-ltrilinos_kokkoscore", compiler="g++")


def test_kernels_and_regions():
    result = observe("kokkos", kernels())
    assert result.out == f"{sum(range(100))}\n"
    assert {path: (region["kind"], region["calls"]) for path, region in regions(result).items()} == {
        "solve": ("kokkos_region", 1), "solve/nap": ("kokkos_kernel", 3), "solve/norm": ("kokkos_region", 1),
        "solve/norm/sum": ("kokkos_kernel", 1), "prefix": ("kokkos_kernel", 1)}
    assert regions(result)["solve/nap"]["wall_s"] >= 3 * 2 * 0.005
    assert "kokkos" not in result.notes


@pytest.mark.parametrize("flags", [(), ("-fsanitize=address",)])
def test_later_versions_see_no_deprecated_variable(flags):
    assert calls(observe("kokkos", build("kokkos4.c", "-s", *flags))) == {"modern": 1}


@pytest.mark.parametrize("how", ["variable", "option", "script"])
def test_the_users_own_tool_wins(how):
    tool = build("tool.c", *SHARED)
    if how == "variable":
        result = observe("kokkos", kernels(), env={"KOKKOS_PROFILE_LIBRARY": tool})
    elif how == "option":
        result = observe("kokkos", kernels(), f"--kokkos-tools-library={tool}")
    else:
        result = observe("kokkos", "env", f"KOKKOS_TOOLS_LIBS={tool}", build("kokkos4.c", "-s"))
    assert result.out.startswith("own tool\n")
    assert "another tool" in result.notes["kokkos"]


def test_a_descendant_without_the_helper_runs_quietly():
    assert calls(observe("kokkos", "env", "-u", "LD_PRELOAD", kernels())) == {}
