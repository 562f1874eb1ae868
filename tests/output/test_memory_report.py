"""How the figures of memory are shown and judged, on records of known figures."""

import json
import re

import pytest
from harness import MIB
from markup import Page
from saved import log, needs_timem_report, report, rows, text_of
from sketches import job, render, series, sketch, steady

pytestmark = needs_timem_report

NAMES = {"peak": "peak_memory_bytes", "upper": "peak_memory_upper_bytes", "needed": "peak_needed_bytes",
         "mean": "mean_memory_bytes", "swap": "peak_swap_bytes", "largest": "max_rss_bytes", "cgroup": "cgroup_peak_memory_bytes"}
ORDINARY = {"peak": 100, "upper": 300, "needed": 98, "mean": 60, "swap": 0}
DOUBT = {"notes": {"peak_memory_bytes": "samples were far apart"}, "warnings": ["peak_memory_bytes"]}
REMARK = {"notes": {"peak_memory_bytes": "a remark"}}
NEEDED_DOUBT = {"notes": {"peak_needed_bytes": "a tmpfs grew"}}


def in_bytes(**mib):
    return {NAMES[name]: value and int(value * MIB) for name, value in (ORDINARY | mib).items()}


def held(members={}, limit=None, **mib):
    """An ordinary job, but for these figures in MiB. The limit is its request to Slurm."""
    limits = {"memory_bytes": limit * MIB, "slurm_memory_bytes": limit * MIB} if limit else {}
    return sketch(metrics=in_bytes(**mib), **{"limits": limits, **members})


def old(members={}, limit=None, **mib):
    return held(members, limit, upper=None, needed=None, mean=None, swap=None, **mib)


def lines_of(record, labels):
    return [" ".join(line.split()) for line in re.findall(rf"^  (?:{labels}) .*", text_of(log("log", record)), re.M)]


@pytest.mark.parametrize("record, expected", [
    (held(), ["memory 100.0 MiB peak"]),
    (held(REMARK), ["memory 100.0 MiB peak"]),
    (held(DOUBT), ["memory 100.0 MiB peak, perhaps up to 300.0 MiB"]),
    (held(DOUBT, upper=100), ["memory 100.0 MiB peak"]),
    (old(DOUBT), ["memory 100.0 MiB peak"]),
    (sketch(metrics=in_bytes(largest=4) | {"peak_processes": 25}, **DOUBT),
     ["memory 100.0 MiB peak of 25 processes, perhaps up to 300.0 MiB; the largest 4.0 MiB"]),
    (held(needed=70), ["memory 100.0 MiB peak"]),
    (held(peak=1000, upper=1000, needed=910), ["memory 1000.0 MiB peak"]),
    (held(needed=200), ["memory 100.0 MiB peak", "needed 200.0 MiB peak of what the kernel cannot drop"]),
    (held(swap=0.5), ["memory 100.0 MiB peak"]),
    (held(swap=20), ["memory 100.0 MiB peak", "swap 20.0 MiB peak"]),
    (old(limit=400), ["memory 100.0 MiB peak; 25% of the 400.0 MiB limit"]),
    (held(limit=400, needed=96), ["memory 100.0 MiB peak; 24% of the 400.0 MiB limit"]),
    (held(limit=200, needed=80), ["memory 100.0 MiB peak; needed 40% of the 200.0 MiB limit"]),
    (held(DOUBT, limit=400, needed=100), ["memory 100.0 MiB peak, perhaps up to 300.0 MiB; 25% to 75% of the 400.0 MiB limit"]),
    (held(limit=300, peak=400, upper=400, needed=3),
     ["memory 400.0 MiB peak", "needed 3.0 MiB peak of what the kernel cannot drop; 1% of the 300.0 MiB limit"]),
    (held(DOUBT, needed=10),
     ["memory 100.0 MiB peak, perhaps up to 300.0 MiB", "needed 10.0 MiB peak of what the kernel cannot drop, perhaps up to 210.0 MiB"]),
])
def test_lines_of_the_report(record, expected):
    assert lines_of(record, "memory|needed|swap") == expected


@pytest.mark.parametrize("record, expected", [
    (held(), {"Peak memory": ["100.0 MiB", "of the whole job"]}),
    (held(DOUBT), {"Peak memory": ["100.0 MiB", "perhaps up to 300.0 MiB; of the whole job"]}),
    (held(limit=400, needed=96), {"Peak memory": ["100.0 MiB", "24% of the 400.0 MiB limit"]}),
    (held(limit=400, needed=200, swap=20), {"Peak memory": ["100.0 MiB", "of the whole job"], "Swap": ["20.0 MiB", "the most at one time"],
                                            "Memory needed": ["200.0 MiB", "50% of the 400.0 MiB limit"]}),
])
def test_tiles_of_the_page(record, expected):
    page = Page(render("--html", record))
    assert {name: tile for name, tile in page.tiles.items() if "time" not in name} == expected
    assert page.table("metric")["mean_memory_bytes"]["value"] == "60.0 MiB"


@pytest.mark.parametrize("odd_run, more", [
    (held(), []), (held(DOUBT), ["memory at most"]), (held(needed=200, swap=20), ["memory needed", "swap"])])
def test_table_of_a_series_has_only_what_some_run_makes_notable(odd_run, more):
    record = series(held(), held(), odd_run)
    assert [row[-1] for row in rows(text_of(log("log", record)))[1:]] == ["wall", "cpu", "cpu share", "memory", *more]
    assert {"memory at most", "memory needed", "mean memory"} <= Page(render("--html", record)).table("figure").keys()


@pytest.mark.parametrize("needed", [98, 10])
def test_ranks(needed):
    record = job(4)
    for rank in record["ranks"]:
        rank["metrics"] |= in_bytes(needed=needed)
        rank["node_memory"] |= in_bytes(peak=400, upper=1200, needed=4 * needed)
    record["metrics"] |= in_bytes(peak=400, upper=1200, needed=4 * needed)
    text = text_of(log("log", record))
    assert "  memory    400.0 MiB  peak of 4 ranks; the largest 100.0 MiB\n" in text
    assert ("  memory needed\n" in text) == ("needed  node\n" in text) == (needed == 10)
    assert "mean memory" not in text and "at most" not in text


def test_formats():
    text = text_of("-f", "%{peak_memory} %{peak_memory_upper} %{peak_needed} %{mean_memory} %{peak_swap}", log("log", held()))
    assert text.split() == [str(value * MIB) for value in ORDINARY.values()]


def test_many_records_and_comparisons_tell_of_doubt():
    sure, unsure = log("sure", held(), held()), log("unsure", held(), held(DOUBT))
    assert "memory: the peak may be far off in 1 of 2 records" in text_of(unsure) and "far off" not in text_of(sure)
    assert re.findall("in (.), the peak of memory may be far off", text_of("--compare", sure, unsure)) == ["B"]


def test_means_have_no_total():
    builds = log("log", held(), held({"command": ["other"]}, needed=200))
    figures = json.loads(text_of("--compare", "--json", "-", builds, builds))["figures"]
    assert figures["peak_needed_bytes"]["a"] == 200 * MIB and "mean_memory_bytes" not in figures


EIGHT_CPUS = {"limits": {"slurm_memory_bytes": 4000 * MIB, "slurm_cpus": 8}, "timeline": steady(10, 2)}
KILLED = {"exit": {"status": 137, "signal": 9, "oom_victim": "command"}}


@pytest.mark.parametrize("record, expected", [
    (held(limit=4000, cgroup=3000), "--mem=150M would have fitted this command alone, with --time=0:05:00"),
    (held(REMARK, limit=4000), "--mem=150M would have fitted this command alone, with --time=0:05:00"),
    (held(limit=4000, needed=400), "--mem=500M would have fitted this command alone, with --time=0:05:00"),
    (held(limit=4000, needed=0), "--mem=50M would have fitted this command alone, with --time=0:05:00"),
    (held(limit=300, peak=400, upper=400, needed=1), None),
    (held(limit=300, needed=400), "the job outgrew its memory; try --mem=500M for this command alone"),
    (held(DOUBT, limit=4000), None),
    (held(DOUBT, limit=50), None),
    (held(NEEDED_DOUBT, limit=4000), None),
    (held(DOUBT | KILLED, limit=800), "the job outgrew its memory; try --mem=1600M for this command alone"),
    (held(EIGHT_CPUS), "--mem=150M --cpus-per-task=1 would have fitted this command alone, with --time=0:05:00"),
    (held(EIGHT_CPUS | {"timeline": []}), "--mem=150M would have fitted this command alone, with --time=0:05:00"),
    (held(DOUBT | EIGHT_CPUS), "--cpus-per-task=1 would have fitted this command alone, with --time=0:05:00 and as much memory as before"),
    (series(held(limit=4000), held(), held(needed=400)), "--mem=500M would have fitted this command alone, with --time=0:05:00"),
    (series(held(limit=4000), held(), held(DOUBT)), None),
    (series(held(limit=4000), held(), held(NEEDED_DOUBT)), None),
    (old(NEEDED_DOUBT, limit=4000), "--mem=150M would have fitted this command alone, with --time=0:05:00"),
    (old(limit=4000, cgroup=400), "--mem=500M would have fitted this command alone, with --time=0:05:00"),
    (old(DOUBT, limit=4000), None),
])
def test_advice(record, expected):
    assert lines_of(record, "advice") == ([f"advice {expected}"] if expected else [])


@pytest.mark.parametrize("record, budget, status, upper, uncertain", [
    (held(), "peak_memory=99M", 123, 300, False),
    (held(), "peak_memory=100M", 0, 300, True),
    (held(), "peak_memory=300M", 0, 300, False),
    (held(needed=10), "peak_needed=200M", 0, 210, True),
    (held(needed=10), "peak_needed=210M", 0, 210, False),
    (held(), "mean_memory=100M", 0, None, False),
    (old(), "peak_memory=200M", 0, None, False),
    (old(), "peak_needed=200M", 123, None, False),
    (series(held(), held(), held(upper=900)), "peak_memory=400M", 0, 300, False),
])
def test_budgets(record, budget, status, upper, uncertain):
    result = report("--budget", budget, "--json", "-", log("log", record))
    entry, = json.loads(result.out)["budgets"]
    assert (result.status, entry["met"], entry["upper"], entry["uncertain"]) == (status, status == 0, upper and upper * MIB, uncertain)
    assert ("may have been" in result.err) == uncertain and bool(result.err) == (uncertain or status != 0)


def test_uncertain_budget_names_both_figures_everywhere():
    said = "peak_memory_bytes is 100.0 MiB, but may have been up to 300.0 MiB, over its budget of 200.0 MiB"
    result = report("--budget", "peak_memory=200M", "--json", "judged", log("log", held()))
    assert (result.status, result.err) == (0, f"timem-report: log:1: {said}\n")
    judged = json.load(open("judged"))
    assert lines_of(judged, "budget") == [f"budget {said}"]
    assert Page(render("--html", judged)).notices == ["Succeeded exit status 0", f"Budget uncertain {said}"]
