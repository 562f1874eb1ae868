"""What timem-mpi makes of the ranks' records."""

import csv
import json
import os
import re
import statistics
import sys
from pathlib import Path

import pytest
from harness import MIB, TOOLS, assert_mib, built_with, load_record, need_software_events, run, shell_words, timem, work
from ranks import TIMEM_MPI, by_hand, needs_timem_mpi, numbers, on_host, with_record
from skips import not_applicable

pytestmark = needs_timem_mpi
CPUS = sorted(os.sched_getaffinity(0))


def test_job_of_one_rank():
    result = with_record(run(TIMEM_MPI, "--json", "record.json", *work("hold 50 exit 3"), env={"SLURM_PROCID": 0, "SLURM_NTASKS": 8}))
    assert (result.returncode, numbers(result.record), result.record["missing_ranks"]) == (3, [0], [])
    assert result.err.count("timem: ") == 1 and "exit status 3" in result.err and os.listdir() == []
    assert_mib(result.metrics["peak_memory_bytes"], 50)


def test_totals_spread_and_nodes():
    commands = [work(f"hold {30 * (rank + 1)} write {rank} spin {50 * (4 - rank)} counter arrivals meet 4 sleep 300") for rank in range(4)]
    result = by_hand(commands, "-i", under=lambda rank: on_host(f"node{rank // 2}"), local_size=2)
    record, each = result.record, lambda name: [rank["metrics"][name] for rank in result.record["ranks"]]
    assert numbers(record) == [0, 1, 2, 3] and record["command"] == list(map(str, commands[0]))
    assert result.metrics["written_bytes"] == 6 * MIB and result.metrics["wall_s"] == max(each("wall_s"))
    assert result.metrics["cpu_s"] == pytest.approx(sum(each("cpu_s"))) and result.metrics["max_rss_bytes"] == max(each("max_rss_bytes"))
    assert result.metrics["peak_memory_bytes"] == sum(node["metrics"]["peak_memory_bytes"] for node in record["nodes"])

    memory, values = record["summary"]["peak_memory_bytes"], each("peak_memory_bytes")
    assert (memory["min"], memory["min_rank"], memory["max"], memory["max_rank"]) == (values[0], 0, values[3], 3)
    assert (memory["mean"], memory["stddev"]) == pytest.approx((statistics.mean(values), statistics.pstdev(values)))
    assert record["summary"]["written_bytes"]["imbalance"] == 2
    assert [(node["host"], node["ranks"]) for node in record["nodes"]] == [("node0", 2), ("node1", 2)]
    for node, mib in zip(record["nodes"], [91, 211]):
        assert_mib(node["metrics"]["peak_memory_bytes"], mib)
    assert result.err.count("timem: ") == 1 and "ranks     4          on 2 nodes" in result.err
    assert re.search(r"0 B +0 +1\.5 MiB +3\.0 MiB +3 +2\.00  wrote\n", result.err)
    assert re.findall(r"^ +(\d) .*(node\d), CPUs", result.err, re.M) == [(str(rank), f"node{rank // 2}") for rank in range(4)]
    assert os.listdir() == ["arrivals"]


def test_counters_are_summed():
    need_software_events()
    record = by_hand([work("hold 10"), work("hold 20")], "-e", "page-faults").record
    each = [rank["counters"]["page-faults"]["value"] for rank in record["ranks"]]
    assert record["counters"]["page-faults"]["value"] == sum(each) and 1.8 < each[1] / each[0] < 2


def test_ranks_that_count_different_events():
    need_software_events()
    result = by_hand([["--preload=threads", "-e", events, *work("push a pop a")] for events in ("page-faults", "task-clock,cs", "page-faults")])
    assert numbers(result.record) == [0, 1, 2] and result.record["regions"][0]["calls"] == 3
    assert result.record["counters"]["page-faults"]["value"] > 0 and "only 2 of 3 ranks" in result.notes["page-faults"]


def test_regions_are_merged():
    steps = ["push a push b spin 30 pop b pop a push z pop z", "push a push c pop c push b spin 60 pop b pop a", "push y push b pop b pop y"]
    result = by_hand([work(each) for each in steps], "--preload=threads,heap")
    regions = {region["path"]: region for region in result.record["regions"]}
    assert {path: (region["calls"], region["ranks"]) for path, region in regions.items()} == \
        {"a": (2, 2), "a/b": (2, 2), "a/c": (1, 1), "z": (1, 1), "y": (1, 1), "y/b": (1, 1)}
    assert 0.09 <= regions["a/b"]["cpu_s"] <= result.metrics["cpu_s"]
    assert 0.06 <= regions["a/b"]["longest_wall_s"] < regions["a/b"]["wall_s"]
    assert sorted(thread["rank"] for thread in result.record["threads"]) == [0, 1, 2]


def test_each_gpu_counts_once():
    Path("rank").write_text("touch ready.$1; until [ -e set ]; do sleep 0.02; done")
    start = "OMPI_COMM_WORLD_RANK=$rank OMPI_COMM_WORLD_LOCAL_RANK=$rank ROCR_VISIBLE_DEVICES=$((rank / 2))"
    script = f"""
        $FAKE_AMDGPU/set 0 busy 90; $FAKE_AMDGPU/set 1 busy 30; $FAKE_AMDGPU/set 1 vram {900 * MIB}
        for rank in 0 1 2; do {start} {shell_words([TIMEM_MPI])} --gpu --json record.json sh rank $rank & done
        until [ -e ready.0 ] && [ -e ready.1 ] && [ -e ready.2 ]; do sleep 0.02; done
        $FAKE_AMDGPU/set 0 energy 11000000; $FAKE_AMDGPU/set 1 energy 21000000; touch set; wait"""
    env = {"OMPI_COMM_WORLD_SIZE": 3, "OMPI_COMM_WORLD_LOCAL_SIZE": 3, "PMIX_NAMESPACE": Path.cwd()}
    result = with_record(run(TOOLS / "fake-amdgpu", "-n", "2", "sh", "-c", script, env=env))
    assert [gpu["energy_j"] for gpu in result.record["gpus"]] == pytest.approx([153, 306], rel=0.01)
    for metrics in (result.metrics, result.record["nodes"][0]["metrics"]):
        assert metrics["gpu_energy_j"] == pytest.approx(459, rel=0.01)
        assert (metrics["gpu_busy_percent"], metrics["gpu_peak_memory_bytes"]) == (60, 900 * MIB)
    assert [gpu["history"][-1]["memory_bytes"] for gpu in result.record["gpus"]] == [16 * MIB, 900 * MIB]


def test_figures_of_a_node_count_once():
    """Each rank sends something over the loopback, since the sum of zeros is also their highest."""
    send = "import socket; s = socket.socket(type=socket.SOCK_DGRAM); s.bind(('127.0.0.1', 0)); s.sendto(bytes(1000), s.getsockname())"
    record = by_hand([[sys.executable, "-S", "-c", send]] * 3, "--network-stats").record
    each = [rank["metrics"]["network_loopback_bytes"] for rank in record["ranks"]]
    assert record["metrics"]["network_loopback_bytes"] == max(each) and min(each) >= 1000


def test_timeline_is_the_sum():
    result = by_hand([work("hold 40 write 1 sleep 900"), work("hold 60 write 2 sleep 900"), work("write 4")], "--timeline", "rows.csv")
    rows = list(csv.DictReader(open("rows.csv")))
    assert 100 * MIB < max(float(row["memory_bytes"]) for row in rows) <= result.metrics["peak_memory_bytes"]
    assert (float(rows[-1]["written_bytes"]), float(rows[-1]["time_s"])) == (7 * MIB, result.metrics["wall_s"])
    assert [float(row["time_s"]) for row in rows] == [row["time_s"] for row in result.record["timeline"]]


@pytest.mark.parametrize("cpus, steps, warning", [
    ([0, 0], "sleep 20", "2 ranks crowd onto 1 CPU"),
    ([0], "thread 3 [ meet 3 spin 150 ] join", "3 busy threads of 1 rank crowd onto 1 CPU"),
    ([0, -1], "thread 3 [ sleep 100 ] spin 50 join", None),
])
def test_oversubscription(cpus, steps, warning):
    if len(CPUS) < 2:
        not_applicable("there is only one CPU")
    result = by_hand([work(steps)] * len(cpus), under=lambda rank: ["taskset", "-c", CPUS[cpus[rank]]])
    bindings = [rank["binding"] for rank in result.record["ranks"]]
    assert [binding["cpus"] for binding in bindings] == [str(CPUS[cpu]) for cpu in cpus]
    assert all((binding["cores"] is not None) == built_with("HWLOC") for binding in bindings)
    assert warning in result.err if warning else "binding" not in result.notes


def test_ranks_on_two_threads_of_one_core():
    if not built_with("HWLOC"):
        pytest.skip("timem was built without hwloc")
    if CPUS[:2] != [0, 1]:
        not_applicable("this takes CPUs 0 and 1")
    result = by_hand([["true"]] * 2, under=lambda rank: ["env", "HWLOC_SYNTHETIC=core:2 pu:2", "HWLOC_COMPONENTS=synthetic", "taskset", "-c", rank])
    assert "2 ranks crowd onto 1 core (0)" in result.err


def test_outputs_of_each_rank_and_of_the_job():
    by_hand([work("write 1"), work("write 2")], "--timeline", "rows.%r.csv", "-o", "rank.%r.json")
    assert sorted(os.listdir()) == ["rank.0.json", "rank.1.json", "rows.0.csv", "rows.1.csv"]
    assert load_record("rank.1.json")["metrics"]["written_bytes"] == 2 * MIB


def test_other_layouts():
    commands = [work("write 1 name first sleep 30"), work("write 2 name second sleep 30")]
    assert by_hand(commands, "-f", "%{written}").err == f"{3 * MIB}\n"
    assert by_hand(commands, "-o", "report", "--processes").err == "" and re.search(r"(?s)first.*second|second.*first", Path("report").read_text().split("program")[1])
    by_hand(commands, "-i", "--mpi", "-o", "out.json")
    original = load_record("out.json")["timemory"]
    assert original["config"]["use_mpi"] and len(original["timem"]) == 2


def test_bad_path_is_refused_by_every_rank():
    result = by_hand([["echo", "ran"]] * 2, "-o", "no/where")
    assert (result.returncode, result.out, result.err.count("No such file or directory")) == (125, "", 2)


def test_record_is_the_same_after_being_read_back():
    command = [*work("push a fork 2 [ hold 5 write 1 sleep 30 ] wait pop a exit 3 name"), b"\xff'\n"]
    direct = with_record(run(TIMEM_MPI, "--json", "record.json", "--gather-dir", "kept", "--preload=threads,heap", "-e", "page-faults",
                             "--timeline", "rows.%r", "-o", "alone.%r.json", *command)).record
    alone = load_record("alone.0.json")
    for program in alone["programs"]:
        program.pop("history", None)
    for member in ["command", "command_hex", "started", "exit", "counters", "limits", "programs", "helper", "heap"]:
        assert direct[member] == alone[member], member
    assert direct["metrics"] == pytest.approx(alone["metrics"], rel=1e-3)
    for member in ["processes", "threads", "regions"]:
        assert alone[member], member
        assert all(before.items() <= after.items() for before, after in zip(alone[member], direct[member], strict=True))
    assert with_record(run(TIMEM_MPI, "--merge", "kept", "--json", "record.json")).record == direct


def test_merge_passes_over_what_it_cannot_read():
    by_hand([["true"]] * 2, "--gather-dir", "kept", under=lambda rank: on_host(f"node{rank}"), local_size=1)
    first, second = sorted(Path("kept").glob("*/*.json"))
    second.write_text(second.read_text()[:300])
    (first.parent / "newer.json").write_text(json.dumps({**json.loads(first.read_text()), "format": 2}))
    result = with_record(run(TIMEM_MPI, "--merge", first.parent, "--json", "record.json"))
    assert (result.returncode, result.record["missing_ranks"]) == (0, [1])
    assert f"{second.name} was passed over: not valid JSON" in result.err and "format 2 is newer" in result.err


@pytest.mark.parametrize("arguments, message", [
    (["--merge", "nowhere"], "cannot open nowhere"), (["--merge", "."], "has no records"), (["--merge", ".", "true"], "takes the place"),
    (["--gather=pigeon", "true"], "neither files nor mpi"), (["--pid", "1"], "--pid is for timem"),
])
def test_refusals(arguments, message):
    result = run(TIMEM_MPI, *arguments)
    assert result.returncode == 125 and message in result.err


def test_plain_timem_does_not_take_its_options():
    assert "is timem-mpi's" in timem("--gather=mpi", "true").err
