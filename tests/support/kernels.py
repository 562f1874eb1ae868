"""Builds the programs of tests/programs/kernels, and reads the kernels and copies of their records."""

import functools

from devices import cuda_file
from harness import PROGRAMS
from modules import SHARED, build

KERNELS = PROGRAMS / "kernels"


def cuda_directory(name):
    """The include or lib of conda-forge's CUPTI."""
    return cuda_file("include/cupti.h").parents[1] / name


@functools.cache
def runtime(vendor):
    name = {"cuda": "libcuda.so.1", "hip": "librocprofiler-register.so.0"}[vendor]
    return build(KERNELS / "simulated_runtime.c", *SHARED, f"-D{vendor.upper()}", f"-Wl,-soname,{name}", name=name)


@functools.cache
def tracer(vendor):
    """The stand-in for the vendor's tracing library."""
    if vendor == "hip":
        return build(KERNELS / "rocprofiler.c", *SHARED, runtime(vendor), name="librocprofiler-sdk.so")
    return build(KERNELS / "cupti.c", *SHARED, f"-I{cuda_directory('include')}", "-Wl,-Bsymbolic-functions,-soname,libcupti.so.13",
                 runtime(vendor), name="libcupti.so.13")


def simulated(vendor, steps):
    """The command for a job; simulated_job.c lists the steps."""
    return [build(KERNELS / "simulated_job.c", runtime(vendor), f"-Wl,-rpath,{runtime(vendor).parent}"), *steps.split()]


def traced(vendor):
    """The variables with which the stand-in is found."""
    return {"LD_LIBRARY_PATH": tracer(vendor).parent}


def launches(record, *keys):
    return {tuple(kernel[key] for key in ("name", *keys)) if keys else kernel["name"]: kernel["launches"] for kernel in record["kernels"]}


def copies(record):
    return {copy["kind"]: (copy["count"], copy["bytes"]) for copy in record["copies"]}
