"""Device memory and NCCL, on a library that has the vendors' signatures and needs no device."""

import sys

import pytest
from harness import SANITIZED
from modules import SHARED, build, observe, regions

__test__ = not SANITIZED


def job(*defines, flags=()):
    return build("gpu_job.c", *defines, *flags, build("vendors.c", *SHARED, *defines, name="libvendors.so"))


def command(how, *defines):
    return [job(*defines)] if how == "linked" else [build("host.c"), job(*defines, flags=SHARED)]


@pytest.mark.parametrize("how", ["linked", "local"])
@pytest.mark.parametrize("vendor", ["-DCUDA", "-DHIP"])
def test_device_memory(how, vendor):
    result = observe("heap", *command(how, vendor))
    assert {path: tuple(region["device_heap"].values()) for path, region in regions(result).items()} == {
        "linear": (2, 3000, 3000), "async": (2, 300, 300), "pitched": (2, 100 * 10, 512 * 10)}
    assert result.record["device_heap"] == {"allocations": 6, "allocated_bytes": 4300, "peak_bytes": 5120}


@pytest.mark.parametrize("how", ["linked", "local"])
def test_collectives(how):
    result = observe("nccl", *command(how, "-DCUDA"))
    sums = result.record["nccl"]
    assert {name.removeprefix("nccl"): (s["calls"], s["bytes"]) for name, s in sums.items()} == {
        "AllReduce": (4, 3 * 400), "Broadcast": (1, 800), "Reduce": (1, 200), "ReduceScatter": (1, 200),
        "Gather": (1, 100), "Scatter": (1, 400), "AllGather": (1, 800), "AlltoAll": (1, 100),
        "AllToAll": (1, 400), "AllToAllv": (1, 40), "Bcast": (1, 0), "Send": (1, 40), "Recv": (1, 80),
        "GroupStart": (1, 0), "GroupEnd": (1, 0)}
    assert sums["ncclGroupEnd"]["wall_s"] >= 0.01
    assert "host's" in result.notes["nccl"] and "unknown datatype" in result.notes["nccl"]


def test_each_caller_reaches_its_own_copy_of_a_library():
    jobs = job("-DCUDA", flags=SHARED), job('-DCOPY="second"', flags=SHARED)
    script = "import ctypes, sys; [library.main() for library in list(map(ctypes.CDLL, sys.argv[1:]))]"
    record = observe("heap,nccl", sys.executable, "-c", script, *jobs).record
    assert record["device_heap"]["allocations"] == 12
    assert record["nccl"]["ncclSend"]["calls"] == 2


def test_a_probe_gets_an_error_until_the_library_is_loaded():
    script = """
import ctypes, sys
everything, block = ctypes.CDLL(None), ctypes.c_void_p()
def probe():
    print(everything.cudaMalloc(ctypes.byref(block), ctypes.c_size_t(8)), everything.hipFree(None),
          everything.ncclGroupStart())
probe()
ctypes.CDLL(sys.argv[1])
probe()
"""
    library = build("vendors.c", *SHARED, "-DCUDA", name="libvendors.so")
    assert observe("heap,nccl", sys.executable, "-c", script, library).out == "100 100 2\n0 100 0\n"
