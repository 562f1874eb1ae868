"""The source keeps to its layers, and no program links a layer that it cannot use."""

import re
from pathlib import Path

import pytest
from harness import BUILD, SOURCE, built_with, need, run


def check(path, text):
    Path(path).parent.mkdir(parents=True)
    Path(path).write_text(text)
    return run(need("awk"), "-f", SOURCE / "mk" / "layers.awk", path)


@pytest.mark.parametrize("path, header", [
    ("base/a.c", "record/record.h"), ("record/json/a.c", "abi/events.h"), ("output/html/a.h", "job/job.h"),
    ("job/a.c", "sources/gpu/vendor.h"), ("sources/gpu/a.c", "run/run.h"), ("cli/a.c", "cli/measure/options.h"),
    ("programs/report/a.c", "gather/gather.h"), ("programs/avail/a.c", "programs/probe/probe.h"),
    ("libpreload/core/a.c", "record/metrics.def"), ("base/a.c", "../record/record.h")])
@pytest.mark.parametrize("line", ['#include "{}"', "# include <{}>"])
def test_a_backward_include_is_refused(path, header, line):
    result = check(path, '#include "base/util.h"\n' + line.format(header) + "\n")
    assert result.status == 1 and result.out.startswith(f"src/{path}:2: ") and header in result.out


def test_forward_includes_pass():
    result = check("sources/gpu/a.c", '#include "config.h"\n#include "job/job.h"\n#include "sources/limits/cgroup.h"\n#include <sys/stat.h>\n')
    assert (result.status, result.out) == (0, "")


def test_a_new_directory_must_be_listed():
    result = check("extras/a.c", '#include "base/util.h"\n')
    assert result.status == 1 and "not listed" in result.out


def functions(path):
    return set(re.findall(r"^\S+ T (\w+)$", run(need("nm"), BUILD / path).out, re.M))


@pytest.mark.parametrize("program, layers", [
    ("timem", ["read", "gather", "hwinfo"]),
    ("timem-report", ["job", "sources", "run", "gather", "measure", "hwinfo"]),
    ("timem-probe", ["run", "output", "cli", "measure", "read"])])
def test_a_program_links_only_its_layers(program, layers):
    if not built_with("JANSSON"):
        pytest.skip("timem was built without jansson")
    linked = functions(program)
    assert "buf_add" in linked
    for layer in layers:
        defined = functions(f"lib{layer}.a")
        assert defined and not defined & linked, layer


def test_the_probe_opens_no_counter():
    assert "perf_counter_open" in functions("timem") - functions("timem-probe")
