"""Swap and hugetlb pages, in a guest whose kernel the tests may set up."""

import pytest
from guest import boot, cross_build
from harness import SANITIZED, assert_mib

# The guest's programs are built for it, without sanitizers, so that build would only repeat this.
__test__ = not SANITIZED
pytestmark = pytest.mark.builds

# The steps, and the peaks in MiB of what was resident, needed and swapped out.
CASES = {
    "unswapped": ("hold 40 sleep 500", 40, 40, 0),
    "swapped": ("hold 40 sleep 500 pageout 40 hold 30 sleep 500", 40, 70, 40),
    "swapped-then-forked": ("hold 40 sleep 500 pageout 40 fork 3 [ sleep 1000 ] wait", 40, 40, 40),
    "hugetlb": ("fork 2 [ map hugetlb 40 rewrite 40 meet 2 sleep 500 ] wait", 80, 80, 0),
    "hugetlb-then-forked": ("map hugetlb 40 rewrite 40 fork 3 [ scan 40 meet 3 sleep 500 ] wait", 40, 40, 0),
}
SETUP = """
insmod /brd.ko rd_nr=1 rd_size=131072 && mkswap /dev/ram0 >/dev/null && swapon /dev/ram0 || exit
echo 48 >/proc/sys/vm/nr_hugepages
"""


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    directory = tmp_path_factory.mktemp("guest")
    cross_build(directory, "timem", "tests/workloads/work")
    return boot(directory, SETUP + "".join(f"try {name} user work {steps}\n" for name, (steps, *_) in CASES.items()))


@pytest.mark.parametrize("name", CASES)
def test_figures(guest, name):
    _, resident, needed, swap = CASES[name]
    result = guest[name]
    assert result.status == 0, result.err
    assert_mib(result.metrics["peak_memory_bytes"], resident + 1)
    assert_mib(result.metrics["peak_needed_bytes"], needed)
    assert_mib(result.metrics["peak_swap_bytes"], swap)
    assert ("\n  swap " in result.err) == (swap > 0)
