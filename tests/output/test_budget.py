"""--budget."""

import re
from pathlib import Path

import pytest
from harness import MIB, measure, shell_words, timem, work


def test_over_budget_says_by_how_much():
    result = measure("--budget", "peak_memory=50M", "--budget", "wall=1h", *work("hold 100"))
    assert result.status == 123 and (result.record["exit"]["status"], result.record["exit"]["code"]) == (123, 0)
    memory, wall = result.record["budgets"]
    assert memory == {"name": "peak_memory_bytes", "max": 50 * MIB, "value": result.metrics["peak_memory_bytes"], "met": False,
                      "upper": result.metrics["peak_memory_upper_bytes"], "uncertain": False}
    assert wall == {"name": "wall_s", "max": 3600, "value": result.metrics["wall_s"], "met": True, "upper": None, "uncertain": False}
    used, over, percent = re.search(r"peak_memory_bytes is (\S+) MiB, (\S+) MiB \((\d+)%\) over its budget of 50.0 MiB",
                                    result.err).groups()
    assert float(over) == pytest.approx(float(used) - 50) and int(percent) == pytest.approx(2 * float(over), abs=1)


@pytest.mark.parametrize("typed, most", [
    ("peak_memory=1.5 GiB", 1.5 * 2**30), ("max_rss_bytes = 2 gb", 2 * 2**30), ("wall=1m30s", 90), ("cpu_s=1:30:00", 5400),
    ("cpu_percent=35000%", 35000), ("minor_faults=1.5M", 1.5e6), ("written=0", 0),
])
def test_within_budget(typed, most):
    result = measure("--budget", typed, "true")
    assert result.status == 0 and result.record["budgets"][0]["max"] == most and "within its budget" in result.err


@pytest.mark.parametrize("options", [[], ["-q"], ["-q", "--csv", "runs.csv"], ["-f", "%e"], ["-p"], ["-l"], ["-o", "report"]])
def test_every_layout_measures_for_it_and_tells_once(options):
    result = timem(*options, "--budget", "written=1k", "head", "-c", "3072", "/dev/zero")
    assert result.status == 123
    assert result.err.count("written_bytes is 3.0 KiB, 2.0 KiB (200%) over its budget of 1.0 KiB") == 1


def test_budget_that_is_met_leaves_gnu_times_layout_alone():
    assert timem("-f", "%x", "--budget", "wall=1h", "true").err == "0\n"


@pytest.mark.parametrize("command, status", [(["sh", "-c", "exit 3"], 3), (["no-such-program"], 127),
                                             (["--timeout=1ms", "sleep", "60"], 124)])
def test_failure_of_the_command_comes_first(command, status):
    assert timem("--budget", "wall=0", *command).status == status


@pytest.mark.parametrize("options, reason", [
    (["--disable-gpu", "--budget", "gpu_energy=1kJ"], "--disable-gpu"),
    (["--disable-sampling", "--budget", "peak_memory=1T"], "sampl"),
    (["--disable-papi", "-e", "page-faults", "--budget", "page-faults=1G"], "--disable-papi"),
])
def test_unmeasured_figure_does_not_pass(options, reason):
    result = timem("-f", "", *options, "true")
    assert result.status == 123 and re.search(f"was not measured.*{reason}", result.err)


def test_budget_of_an_event():
    result = measure("-e", "page-faults", "--budget", "PAGE-FAULTS=2", "true")
    count = result.record["counters"]["page-faults"]
    assert result.status == 123 and result.record["budgets"][0]["value"] == (count and count["value"])


def test_series_is_judged_by_its_median():
    script = f"echo >>runs; [ $(wc -l <runs) != 2 ] || exec {shell_words(work('hold 200'))}"
    assert timem("--repeat", 3, "--budget", "max_rss=150M", "sh", "-c", script).status == 0
    assert timem("--repeat", 3, "--budget", "max_rss=150M", *work("hold 200")).status == 123


@pytest.mark.parametrize("typed, said", [
    ("wall=soon", "'soon' is not a duration"), ("wall=", "is not a duration"), ("wall=-1", "is not a duration"),
    ("peak_memory=1,5G", "is not a size"), ("peak_memory=1m30s", "is not a size"), ("wall", "is not METRIC=MAX"),
    ("=1", "is not METRIC=MAX"), ("wal=1s", "did you mean wall_s?"), ("memory=1G", "did you mean peak_memory_bytes?"),
    ("happiness=3", "'happiness' is no metric"), ("page-faults=3", "nor an event of -e"),
    ("task-clock=1s", "an event takes a number"),
])
def test_refused_before_the_run(typed, said):
    result = timem("--budget", typed, "touch", "ran")
    assert result.status == 125 and said in result.err and not Path("ran").exists()
