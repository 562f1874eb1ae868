"""--processes: every process, with its words, its I/O and its waits."""

import re
from pathlib import Path

import pytest
from harness import (MIB, NO_LEAK_CHECK, SANITIZED, again_if, assert_injected, failing, machine_was_busy, measure,
                     measure_until, need, need_software_events, shell_words, stolen_s, work)

BRIEF = ["sh", "-c", "i=0; while [ $i -lt 500 ]; do /bin/true; /bin/echo; i=$((i + 1)); done"]
AWKS = """seq 1000000 | awk '{ print }' | awk '{ for (i = 0; i < 20; i++) s += sin(i) } END { print s }'"""


def programs(result):
    return {program["name"]: program for program in result.record["programs"]}


@again_if(machine_was_busy)
def test_brief_programs_are_all_counted(as_user):
    need_software_events()
    result = measure("--processes", *BRIEF, under=as_user)
    assert {name: program["processes"] for name, program in programs(result).items()} == {"true": 500, "echo": 500, "sh": 1}
    assert result.metrics["processes_started"] == 1001 and "processes_started" not in result.notes
    placed = sum(program["cpu_s"] for program in result.record["programs"]) / result.metrics["cpu_s"]
    assert placed > 0.8 and (placed > 0.99 or "(starting and ending processes)" in result.err)


def test_threads_and_orphans_are_counted_once(as_user):
    need_software_events()
    stolen_before = stolen_s()
    result = measure("--processes", *work("fork 2 [ thread 3 [ spin 50 ] join fork 1 [ spin 20 ] ] wait outlive"), under=as_user)
    assert result.metrics["processes_started"] == programs(result)["work"]["processes"] == 5
    assert 0.85 * result.metrics["cpu_s"] <= programs(result)["work"]["cpu_s"] <= 1.15 * result.metrics["cpu_s"] + stolen_s() - stolen_before


def test_without_perf_events_it_says_so():
    result = measure_until(lambda row: row["processes"] == 3, "--processes", *work("fork 2 [ spin 100 await ] wait"),
                           under=failing("perf_event_open", "EACCES"), env=NO_LEAK_CHECK)
    assert_injected()
    assert "only what the samples saw" in result.err and programs(result)["work"]["processes"] == 3


@again_if(machine_was_busy)
def test_stages_have_their_words_and_one_holds_up_the_rest(as_user):
    need("awk")
    result = measure("--processes", "sh", "-c", AWKS, under=as_user)
    light, heavy = sorted((process for process in result.record["processes"] if process["name"].endswith("awk")),
                          key=lambda process: process["cpu_s"])
    assert light["command"] == ["awk", "{ print }"] and "sin(i)" in heavy["command"][1]
    assert light["waits"]["pipe"] > 2 * heavy["waits"]["pipe"] and heavy["holdup_s"] > light["holdup_s"]
    assert light["written_bytes"] > 5 * MIB and heavy["read_bytes"] > 5 * MIB
    assert re.search(r"finding +awk '.*print s }' is the bottleneck", result.err)
    assert "awk '{ print }'  (waited: pipe)" in result.err


@again_if(machine_was_busy)
def test_the_default_report_names_the_bottleneck(as_user):
    assert "print s }' is the bottleneck" in measure("sh", "-c", AWKS, under=as_user).err


@again_if(machine_was_busy)
def test_only_a_stage_of_the_same_pipeline_holds_it_up(as_user):
    busy = shell_words(work("spin 600"))
    assert "bottleneck" not in measure("sh", "-c", f"sleep 0.8 | cat & : | {busy}; wait", under=as_user).err
    assert "bottleneck" not in measure("sh", "-c", f"{busy} | tee", under=as_user).err
    assert "finding   xargs " in measure("sh", "-c", f"xargs {busy} | cat", under=as_user).err


def test_workers_are_told_from_their_parent(as_user):
    result = measure_until(lambda row: row["written_bytes"] == 2 * MIB,
                           "--processes", *work("fork 2 [ spin 100 write 1 await ] wait spin 100"), under=as_user)
    assert result.err.count(f"(worker of {result.record['pid']})") == 2


def test_a_parent_has_only_its_own_io(as_user):
    script = f"{shell_words(work('write 20 await'))}; sleep 0.2; :"
    result = measure_until(lambda row: row["written_bytes"] == 20 * MIB, "--processes", "sh", "-c", script, under=as_user)
    by_name = {process["name"]: process for process in result.record["processes"]}
    assert by_name["work"]["written_bytes"] == 20 * MIB and by_name["sh"]["written_bytes"] == 0


@again_if(machine_was_busy)
def test_history_shows_when_each_was_busy(as_user):
    Path("first").symlink_to(work("")[0])
    script = f"./first spin 300 sleep 400 & {shell_words(work('sleep 400 spin 300'))}; wait"
    result = measure("--html", "page.html", "sh", "-c", script, under=as_user)
    first = next(process for process in result.record["processes"] if process["name"] == "first")
    assert first["history"][-1]["cpu_s"] == pytest.approx(first["cpu_s"], abs=1e-3)
    assert max(point["cpu_s"] for point in programs(result)["work"]["history"] if point["time_s"] < 0.35) < (0.2 if SANITIZED else 0.05)
    page = Path("page.html").read_text()
    assert all(part in page for part in ["CPU by program", "Memory by program", 'class="rest"'])
