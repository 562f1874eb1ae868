"""No descendant is missed or counted twice, however it was made and however it ends."""

import os
import resource
import subprocess
from pathlib import Path

import pytest
from harness import (MIB, NO_LEAK_CHECK, TIMEM, Process, assert_mib, failing, load_record, measure,
                     measure_until, need_to_work, run, shell_words, stolen_s, timem, work)

# What the loader reads of a workload and its libraries.
LOADER_BYTES = 16384


def reaped_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@pytest.fixture
def assert_cpu():
    """Starting and ending the workload's processes costs a little on top of what they spin. It can be more when the
    machine stalls them, but not more than the kernel charges this test for timem and the job together. That figure lacks
    a process that was never reaped, so there the bound is just below one more UNIT."""
    before = reaped_cpu_s()

    def check(seconds, expected, reaped=True):
        most = max(expected * 1.01 + 0.04, reaped_cpu_s() - before) if reaped else expected + 0.09
        assert expected * 0.99 - 0.02 <= seconds <= most

    return check


UNIT = "spin 100 write 5 read 3"
SHAPES = {
    "children": f"fork 3 [ {UNIT} ] wait",
    "grandchildren": f"each 3 [ fork 1 [ {UNIT} ] wait ]",
    "threads": f"thread 3 [ {UNIT} ] join",
    "orphans in sessions of their own": f"each 3 [ fork 1 [ become leader {UNIT} ] ] outlive",
    "zombies left by the command": f"fork 3 [ {UNIT} ] outlive",
    "zombies of a survivor": f"fork 1 [ fork 3 [ {UNIT} meet 4 ] meet 4 sleep 9000 ] meet 4 sleep 100",
    "children of threads": f"thread 3 [ fork 1 [ {UNIT} ] ] join wait",
    "vfork": f"each 3 [ clone vfork [ {UNIT} ] wait ]",
    "no exit signal": f"each 3 [ clone silent [ {UNIT} ] wait ]",
    "siblings": f"each 2 [ {UNIT} ] clone sibling [ {UNIT} ] outlive",
    "an inner reaper": f"become reaper each 3 [ fork 1 [ {UNIT} ] ] wait",
    "killed": f"fork 3 [ {UNIT} raise 9 ] wait",
    "undumpable": f"become private fork 3 [ {UNIT} ] wait",
    "survivors": f"fork 3 [ {UNIT} meet 4 sleep 9000 ] meet 4",
    "children of a survivor": f"fork 1 [ each 3 [ {UNIT} ] meet 2 sleep 9000 ] meet 2",
}


@pytest.mark.parametrize("name", SHAPES)
def test_cpu_and_io(name, as_user, assert_cpu):
    # Survivors hold pipes open, so the streams go nowhere.
    result = measure(*work(SHAPES[name]), under=as_user, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    assert_cpu(result.metrics["cpu_s"], 0.3, reaped="survivor" not in name)
    assert result.metrics["cpu_s"] == pytest.approx(result.metrics["user_s"] + result.metrics["sys_s"], abs=2e-6)
    assert ("survivors" in result.notes) == ("survivor" in name)
    if name == "zombies of a survivor":
        assert result.metrics["written_bytes"] == 15 * MIB or "estimated" in result.notes["written_bytes"]
    else:
        assert result.metrics["written_bytes"] == 15 * MIB
        assert 0 <= result.metrics["read_bytes"] - 9 * MIB < LOADER_BYTES


@pytest.mark.parametrize("name", ["orphans in sessions of their own", "survivors", "children of a survivor"])
def test_gnu_format_counts_them_too(name, assert_cpu):
    timem("-o", "report", "-f", "%U %S", *work(SHAPES[name]), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # Each of the two figures is cut to hundredths, which takes off one hundredth on average.
    assert_cpu(sum(map(float, Path("report").read_text().split())) + 0.01, 0.3, reaped="survivor" not in name)


def test_five_milliseconds():
    before = reaped_cpu_s()
    assert 0.005 <= measure(*work("spin 5")).metrics["cpu_s"] < reaped_cpu_s() - before


def test_io_of_children_that_live_for_a_moment(as_user):
    assert measure(*work("each 20 [ write 5 ]"), under=as_user).metrics["written_bytes"] == 100 * MIB


def test_io_of_many_orphans_is_exact(as_user):
    metrics = measure(*work("each 200 [ fork 1 [ write 1 ] ] outlive"), under=as_user).metrics
    bare = measure(*work(""), under=as_user).metrics
    assert (metrics["written_bytes"], metrics["read_bytes"]) == (200 * MIB, bare["read_bytes"])


def test_storage_agrees_with_the_kernel():
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock
    metrics = measure("dd", "if=/dev/zero", "of=file", "bs=1M", "count=8", "conv=fsync", "status=none").metrics
    stored = (resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock - before) * 512
    assert metrics["written_bytes"] == 8 * MIB
    assert stored - MIB <= metrics["disk_written_bytes"] <= stored


def test_faults_and_switches():
    metrics = measure(*work("fork 2 [ hold 40 " + "sleep 1 " * 50 + "] wait")).metrics
    pages = 80 * MIB // resource.getpagesize()
    assert pages <= metrics["minor_faults"] < pages + 1000
    assert 90 <= metrics["voluntary_switches"] + metrics["involuntary_switches"]


def test_wall_time_brackets_the_command():
    started = os.times().elapsed
    wall = measure(*work("sleep 200")).metrics["wall_s"]
    assert 0.2 <= wall <= os.times().elapsed - started + 0.02


def test_work_under_a_killed_shell():
    """GNU time gives 0.00 here, since nobody waits for the busy process."""
    busy = shell_words(work("spin 300 say ready spin 60000"))
    command = [TIMEM, "--json", "record.json", "timeout", "60", "sh", "-c", f"echo $PPID; {busy}; :"]
    with Process(command) as process:
        timeout_pid = int(process.stdout.readline())
        process.stdout.readline()
        os.kill(timeout_pid, 14)
        assert process.finish().status == 124
    assert load_record("record.json")["metrics"]["cpu_s"] >= 0.3


UNWAITED = ["ignore 17", "become careless"]


@pytest.mark.parametrize("how", UNWAITED)
def test_children_that_nobody_waits_for(how):
    need_to_work("perf", "stat", "-e", "task-clock:u", "true")
    result = measure(*work(f"{how} each 3 [ spin 150 ]"))
    # The task clock also counts what a hypervisor steals, but two cores cannot give more than this.
    assert 0.43 <= result.metrics["cpu_s"] <= max(0.5, result.metrics["wall_s"] + 0.02)
    assert "nobody waited" in result.notes["cpu_s"] and "estimated" in result.notes["written_bytes"]


def test_brief_children_that_nobody_waits_for():
    need_to_work("perf", "stat", "-e", "task-clock:u", "true")
    assert measure(*work("ignore 17 each 200 [ spin 1 ]")).metrics["cpu_s"] >= 0.2


@pytest.mark.parametrize("how", UNWAITED)
def test_unwaited_children_without_perf_events(how, assert_cpu):
    result = measure_until(lambda row: row["user_s"] + row["sys_s"] >= 0.3 and row["written_bytes"] >= 15 * MIB,
                           *work(f"{how} fork 3 [ {UNIT} await ] wait"),
                           under=failing("perf_event_open", "EACCES"), env=NO_LEAK_CHECK)
    assert_cpu(result.metrics["cpu_s"], 0.3, reaped=False)
    assert result.metrics["written_bytes"] == 15 * MIB
    assert "estimated" in result.notes["cpu_s"]


def test_processes_killed_with_their_pid_namespace():
    namespace = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
    need_to_work(*namespace, "true")
    result = measure_until(lambda row: row["user_s"] + row["sys_s"] >= 0.3,
                           *namespace, *work("fork 3 [ spin 100 meet 4 sleep 60000 ] meet 4 await"))
    assert 0.28 <= result.metrics["cpu_s"] <= max(0.35, 2 * result.metrics["wall_s"])


def test_survivors_are_neither_awaited_nor_killed():
    with Process([TIMEM, *work("fork 1 [ say child meet 2 await say alive ] meet 2")], stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0
        result = process.finish("x")
    assert result.out.split()[::2] == ["child", "alive"]
    assert "survivors: 1 process is still running" in result.err


def test_inherited_children_count_for_nothing():
    """The shell that becomes timem has a child already, and has reaped a large one. The child works once the command has
    started, and the command waits for its end."""
    inherited = shell_words(work("counter arrivals hold 100 say ready meet 2 spin 200 write 7 fork 1 [ spin 100 ] wait"))
    timed = shell_words([TIMEM, "--json", "record.json", *work("counter arrivals meet 2 await")])
    run("bash", "-c", f"{shell_words(work('hold 150 spin 100'))}; exec < <({inherited}); read -r; exec {timed}")
    metrics = load_record("record.json")["metrics"]
    assert metrics["cpu_s"] < 0.08 and metrics["peak_memory_bytes"] < 50 * MIB
    assert (metrics["written_bytes"], metrics["peak_processes"]) == (0, 1)


def test_timem_inside_timem(assert_cpu):
    result = measure(TIMEM, "-qa", "--json", "inner", *work(SHAPES["orphans in sessions of their own"]))
    inner = load_record("inner")["metrics"]
    assert_cpu(inner["cpu_s"], 0.3)
    assert inner["cpu_s"] <= result.metrics["cpu_s"] < 2 * inner["cpu_s"]


def test_counts_of_processes_and_threads():
    steps = "fork 3 [ thread 2 [ await ] join ] each 5 [ ] thread 1 [ await ] join wait"
    metrics = measure_until(lambda row: row["threads"] >= 11, *work(steps)).metrics
    assert (metrics["peak_processes"], metrics["peak_threads"]) in [(4, 11), (5, 11)]


def test_waiting_for_a_core():
    """Four processes on one core: each waits for the other three, at least."""
    core = str(min(os.sched_getaffinity(0)))
    result = measure_until(lambda row: row["written_bytes"] == 4 * MIB,
                           "taskset", "-c", core, *work("fork 4 [ meet 4 spin 200 write 1 await ] wait"))
    assert 2.0 <= result.metrics["cpu_wait_s"] <= 5 * result.metrics["wall_s"]
    assert " for a core" in result.err


def test_hundred_children_with_sixteen_descriptors():
    result = measure_until(lambda row: row["processes"] == 101 and row["memory_bytes"] > 200 * MIB,
                           *work("fork 100 [ hold 2 await ] wait"), under=["prlimit", "--nofile=16"])
    assert result.metrics["peak_processes"] == 101
    assert_mib(result.metrics["peak_memory_bytes"], 203)


@pytest.mark.parametrize("name", ["a) R 1 (b", "two\nlines", "\"'\\", "\x1b[31m", b"\xff\xfe"])
def test_awkward_process_names(name):
    result = measure_until(lambda row: row["memory_bytes"] > 100 * MIB, "--processes",
                           *work("name"), name, *"fork 2 [ hold 50 await ] wait".split())
    assert_mib(result.metrics["peak_memory_bytes"], 100)
    expected = "\\xff\\xfe" if isinstance(name, bytes) else name
    assert [process["name"] for process in result.record["processes"]] == [expected] * 3
    assert "\x1b" not in result.err and all(line[:2] in ("  ", "") for line in result.err.splitlines()[1:])


def test_programs_costliest_first():
    stolen_before = stolen_s()
    steps = "fork 2 [ name small spin 50 meet 3 await ] fork 1 [ name large hold 60 spin 300 meet 3 write 1 await ] wait"
    result = measure_until(lambda row: row["written_bytes"] == MIB and row["cpu_percent"] < 5,
                           "--processes", *work(steps))
    programs, processes = result.record["programs"], result.record["processes"]
    assert [(program["name"], program["processes"]) for program in programs] == [("large", 1), ("small", 2), ("work", 1)]
    assert [process["name"] for process in processes] == ["large", "small", "small", "work"]
    assert 0.08 <= programs[1]["cpu_s"] <= max(0.14, result.metrics["cpu_s"] - 0.3) + stolen_s() - stolen_before
    assert_mib(processes[0]["peak_memory_bytes"], 60)
    assert processes[0]["parent"] == processes[3]["pid"] == result.record["pid"]
    table = result.err[result.err.index("program\n"):].splitlines()[1:4]
    assert [line.split()[-2:] for line in table] == [["1", "large"], ["2", "small"], ["1", "work"]]


def test_list_of_processes_is_bounded():
    result = measure_until(lambda row: row["processes"] == 151 and row["memory_bytes"] > 30 * MIB,
                           *work("fork 149 [ spin 1 await ] fork 1 [ name large hold 30 await ] wait"))
    assert len(result.record["processes"]) == 100
    assert "large" in [process["name"] for process in result.record["processes"]]
    assert sum(program["processes"] for program in result.record["programs"]) == 151


def test_sigchld_ignored_only_for_a_while(assert_cpu):
    result = measure("sh", "-c", shell_words(work("ignore 17 sleep 50 heed 17 each 1 [ write 5 spin 300 ]")) + "; :")
    assert_cpu(result.metrics["cpu_s"], 0.3)
    assert result.metrics["written_bytes"] == 5 * MIB


def test_work_before_an_exec_belongs_to_the_first_program():
    programs = measure("--processes", *work("name first spin 300 sleep 100 name second sleep 100")).record["programs"]
    assert programs[0]["name"] == "first" and programs[0]["cpu_s"] > 0.15


def test_children_of_a_process_with_many_threads():
    steps = "thread 200 [ await ] sleep 500 thread 1 [ fork 2 [ hold 50 await ] await ] join wait"
    result = measure_until(lambda row: row["memory_bytes"] > 100 * MIB, *work(steps))
    assert (result.metrics["peak_processes"], result.metrics["peak_threads"]) == (3, 204)


def test_files_kept_open_leave_descriptors_for_the_rest():
    limited = ["sh", "-c", 'ulimit -n 24; exec "$@"', "sh"]
    result = measure_until(lambda row: row["processes"] == 13, *work("fork 12 [ await ] wait"), under=limited)
    assert result.metrics["peak_processes"] == 13 and "processes" not in result.notes
