"""Counters on this machine, PMU or none: software events, and readings that strace supplies."""

import os
import platform
import re
import shutil
import struct
import sys
from pathlib import Path

import pytest
from harness import (BUILD, FIXTURES, MIB, NO_LEAK_CHECK, SANITIZED, SOURCE, TIMEM, Process,
                     built_with, load_record, measure, need, need_to_work, run, timem, work)
from skips import not_applicable

PARANOID_FILE = Path("/proc/sys/kernel/perf_event_paranoid")
PARANOID = int(PARANOID_FILE.read_text()) if PARANOID_FILE.exists() else None
SANDY_BRIDGE = {"LIBPFM_FORCE_PMU": "snb"}

with_libraries = pytest.mark.skipif(not (built_with("PAPI") and built_with("PFM")),
                                    reason="built without PAPI or libpfm4")


@pytest.fixture
def on_x86():
    if platform.machine() != "x86_64":
        not_applicable("libpfm4 has no x86 tables here")


@pytest.fixture
def at_paranoid_2():
    if PARANOID != 2:
        not_applicable("perf_event_paranoid is not 2")


@pytest.fixture
def counting():
    """Skips where the kernel lets us count nothing, as perf sees it."""
    need_to_work("perf", "stat", "-e", "page-faults", "true")


def values(result):
    return {name: counter and counter["value"] for name, counter in result.record["counters"].items()}


def perf_stat(event, command, under=()):
    result = run(*under, "perf", "stat", "-x,", "-e", event, *command)
    return int(result.err.splitlines()[-1].split(",")[0])


def traced(*arguments, inject=None, readings=None, under=(), env=None):
    """Runs timem under strace. Each opened event then reads the next (value, enabled, running)."""
    need_to_work("strace", "-o", "/dev/null", "true")
    Path("readings").write_bytes(b"".join(struct.pack("3Q", *each) for each in readings or ()))
    with open("readings", "rb") as file:
        inject = f"retval={file.fileno()}" if readings else inject
        strace = ["strace", "-o", "calls", "-v", "-X", "raw", "-e", "perf_event_open,vfork,socketpair"]
        strace += ["-e", f"inject=perf_event_open:{inject}"] if inject else []
        result = measure("--disable-gpu", "--disable-sampling", *arguments, under=[*under, *strace],
                         pass_fds=[file.fileno()], env={**NO_LEAK_CHECK, **(env or {})})
    result.calls = Path("calls").read_text()
    # The tree has a clock of its own, which is read without its times.
    result.opened = [attr for attr in attributes(result.calls) if attr["read_format"]]
    return result


def attributes(calls):
    """The fields of each perf_event_attr in strace's output, which spells codes as 0x1<<8|0x2."""
    def number(text):
        parts = (part.partition("<<") for part in text.split("|"))
        return sum(int(value, 0) << int(shift or 0) for value, _, shift in parts)

    return [{key: number(text) for key, text in re.findall(r"(\w+)=([0-9][0-9a-fx<|]*)", call)}
            for call in re.findall(r"perf_event_open\(\{(.*?)\}", calls)]


def codes(opened):
    return [(attr["type"], attr["config"]) for attr in opened]


def mounted(source, target):
    need_to_work("unshare", "-rm", "mount", "--bind", source, target)
    return ["unshare", "-rm", "sh", "-c", 'mount --bind "$1" "$2" && shift 2 && exec "$@"', "sh",
            source, target]


def with_pmus(machine):
    return mounted(FIXTURES / "pmus" / machine, "/sys/bus/event_source/devices")


# Counting

TREES = {
    "threads": "thread 1 [ hold 20 ] join " * 4,
    "children": "fork 3 [ hold 20 each 1 [ hold 8 ] ] wait",
    "orphans": "each 1 [ fork 3 [ hold 20 ] ] outlive",
    "killed": "each 2 [ hold 30 raise 9 ]",
}


@pytest.mark.parametrize("tree", TREES)
def test_the_whole_tree_agrees_with_perf_stat(counting, tree):
    command = work(TREES[tree])
    expected = perf_stat("page-faults", command)
    assert values(measure("-e", "page-faults", *command))["page-faults"] == pytest.approx(
        expected, rel=0.01, abs=20)


@with_libraries
def test_neither_timem_nor_its_probe_is_counted(counting):
    result = measure("--sample-freq", "1000", "-e", "perf::PAGE-FAULTS", *work("sleep 50"))
    expected = perf_stat("page-faults", work("sleep 50"))
    assert values(result)["perf::PAGE-FAULTS"] == pytest.approx(expected, abs=15)


def test_a_survivor_is_counted_so_far(counting):
    steps = "fork 1 [ hold 40 meet 2 sleep 60000 ] meet 2"
    with Process([TIMEM, "-q", "--json", "out.json", "-e", "faults", *work(steps)]) as process:
        process.wait(60)
    counted = load_record("out.json")["counters"]["faults"]["value"]
    assert counted == pytest.approx(perf_stat("faults", work("hold 40")), rel=0.01, abs=60)


def test_a_command_that_does_not_start_is_not_counted(counting):
    result = measure("-e", "faults", "./missing")
    assert (result.status, values(result)) == (127, {"faults": None})
    assert "did not start" in result.notes["faults"]


def test_the_command_inherits_no_descriptor(counting):
    listing = ["ls", "/proc/self/fd"]
    result = measure("-e", "faults,task-clock,cs", *listing)
    assert result.out == run(*listing).out and values(result)["faults"] > 0


def test_a_format_counts_its_events(counting):
    result = timem("-f", "%{FAULTS}", *work("hold 20"))
    assert int(result.err) == pytest.approx(perf_stat("faults", work("hold 20")), abs=20)


def test_descriptors_are_left_for_the_other_sources(counting):
    events = [f"software/config=2,config1={n}/" for n in range(40)]
    result = measure("-e", ",".join(events), *work("hold 4"), under=[need("prlimit"), "--nofile=32"])
    assert values(result)[events[0]] > 0
    assert result.notes[events[-1]] == "too many open files"
    assert result.metrics["read_bytes"] is not None


def test_a_tracepoint_counts(counting):
    mount = "mount -t tracefs tracefs /sys/kernel/tracing"
    need_to_work("unshare", "-m", "sh", "-c", mount)
    under = ["unshare", "-m", "sh", "-c", mount + ' && exec "$@"', "sh"]
    result = measure("-e", "sched:sched_process_fork", *work("each 7 [ ]"), under=under)
    assert values(result) == {"sched:sched_process_fork": 7}
    if built_with("PFM"):
        assert timem("-e", "sched:sched_nothing", "true", under=under).status == 125


def attach(target, ready_lines, *arguments, under=()):
    """Lets the target, which awaits the end of its input, go on once timem has attached."""
    for _ in range(ready_lines):
        target.stdout.readline()
    os.mkfifo("timeline")
    command = [*under, TIMEM, "--json", "out.json", "--timeline", "timeline", "--pid", target.pid]
    with Process([*command, *arguments]) as watcher, open("timeline") as timeline:
        # The heading, and then a row: sampling starts after every source has opened.
        assert timeline.readline() and timeline.readline()
        target.stdin.close()
        timeline.read()
        result = watcher.finish()
    result.record = load_record("out.json")
    return result


def test_attaching_counts_old_and_new_threads_and_processes(counting):
    waiter = "say ready await hold 20"
    steps = f"hold 50 fork 2 [ thread 1 [ {waiter} ] join ] {waiter} each 1 [ hold 20 ] wait"
    with Process(work(steps), stdin=-1) as target:
        result = attach(target, 3, "-e", "faults")
    expected = perf_stat("faults", work("hold 20 " * 4)) - perf_stat("faults", work("exit 0"))
    assert values(result)["faults"] == pytest.approx(expected, rel=0.01, abs=100)
    assert "faults" not in result.notes or "user mode" in result.notes["faults"]


def test_attaching_to_many_threads_outgrows_the_soft_limit(counting):
    steps = "thread 100 [ await ] thread 1 [ say ready await hold 20 ] join"
    with Process(work(steps), stdin=-1) as target:
        result = attach(target, 1, "-e", "faults", under=[need("prlimit"), "--nofile=64:"])
    assert values(result)["faults"] >= 20 * MIB / os.sysconf("SC_PAGESIZE")


def test_attaching_to_its_own_parent_leaves_timem_out(counting):
    need_to_work("strace", "-o", "/dev/null", "true")
    watch = '"$0" --json out.json --pid $$ --timeout 50ms -e faults; :'
    run("strace", "-f", "-o", "calls", "-e", "perf_event_open", "sh", "-c", "echo $$ >shell; " + watch,
        TIMEM, env=NO_LEAK_CHECK)
    watched = re.findall(r"TIME_RUNNING.*\}, (\d+), -1", Path("calls").read_text())
    assert set(watched) == {Path("shell").read_text().strip()}


def test_an_idle_process_counts_zero(counting):
    with Process(work("say ready await"), stdin=-1) as target:
        target.stdout.readline()
        result = measure("--pid", target.pid, "--timeout", "50ms", "-e", "major-faults")
    assert values(result) == {"major-faults": 0}


# Permissions

def test_a_user_gets_user_mode_only(at_paranoid_2, counting, as_user):
    result = measure("-e", "faults,cs,migrations,faults:k", *work("hold 20 " + "sleep 1 " * 30),
                     under=as_user)
    counters, metrics = result.record["counters"], result.metrics
    assert counters["faults"]["user_only"] and "faults; user-only" in result.err
    assert counters["faults"]["value"] == pytest.approx(
        perf_stat("faults", work("hold 20"), as_user), abs=20)
    assert counters["cs"]["value"] == metrics["voluntary_switches"] + metrics["involuntary_switches"]
    assert counters["cs"]["value"] >= 30 and not counters["cs"]["user_only"]
    for name in ("migrations", "faults:k"):
        assert counters[name] is None
        assert "perf_event_paranoid is 2 (needs 1 or less" in result.notes[name]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs a process of another user")
def test_another_users_process_is_not_counted(at_paranoid_2, counting, as_user):
    with Process(work("say ready await"), stdin=-1) as target:
        target.stdout.readline()
        result = measure("--pid", target.pid, "--timeout", "50ms", "-e", "faults", under=as_user)
    assert values(result) == {"faults": None}
    assert "another user's" in result.notes["faults"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a privileged program")
@pytest.mark.parametrize("privilege", ["set-user-ID", "file capabilities"])
def test_a_privileged_command_is_not_counted_unless_it_gains_nothing(counting, as_user, privilege):
    if os.statvfs(".").f_flag & os.ST_NOSUID or "NoNewPrivs:\t1" in Path("/proc/self/status").read_text():
        not_applicable("no program can gain privileges here")
    shutil.copy(need("true"), "program")
    if privilege == "set-user-ID":
        os.chmod("program", 0o4755)
    else:
        revision_2, net_bind_service = 0x02000000, 1 << 10
        os.setxattr("program", "security.capability", struct.pack("<5I", revision_2, net_bind_service, 0, 0, 0))
    result = measure("-e", "faults", "./program", under=as_user)
    assert values(result) == {"faults": None} and privilege in result.err
    assert values(measure("-e", "faults", "./program", under=[*as_user, "--no-new-privs"]))["faults"] > 0


@pytest.mark.parametrize("error, reason", [
    ("ENOENT", "does not offer the event"),
    ("ENODEV", "does not offer the event"),
    ("EOPNOTSUPP", "does not offer the event"),
    ("EACCES", "not permitted"),
    ("EPERM", "seccomp"),
    ("ENOSYS", "seccomp"),
    ("EINVAL", "cannot be counted this way"),
    ("EMFILE", "too many open files"),
    ("ESRCH", "the process is gone"),
    ("EBUSY", "another program holds the PMU"),
    ("ENOSPC", "No space left"),
])
def test_each_refusal_has_its_reason(error, reason):
    result = traced("-e", "cycles", *work("exit 3"), inject=f"error={error}")
    assert (result.status, values(result)) == (3, {"cycles": None})
    assert reason in result.notes["cycles"] and result.notes["cycles"] in result.err


def test_missing_defaults_are_explained_in_the_record_alone():
    result = traced("true", inject="error=ENOENT")
    assert values(result) == {"PAPI_TOT_CYC": None, "PAPI_TOT_INS": None}
    assert "PAPI" not in result.err and "counters" not in result.err


# Figures, from supplied readings

SECOND = 10**9


def whole(*counts):
    return [(count, SECOND, SECOND) for count in counts]


def counter_lines(result):
    text = re.search(r"^  counters .*\n(?: {12}.*\n)*", result.err, re.M).group()
    return [" ".join(line.split()) for line in text.splitlines()]


def test_the_defaults_take_two_calls_and_no_probe():
    result = traced("true", readings=whole(120_900_000_000, 152_300_000_000), under=with_pmus("uniform"))
    assert "  counters  152.3 G instructions, 120.9 G cycles; 1.26 per cycle\n" in result.err
    assert codes(result.opened) == [(0, 0), (0, 1)]
    assert "socketpair" not in result.calls
    assert result.record["counters"]["PAPI_TOT_CYC"] == {
        "value": 120_900_000_000, "coverage": 1, "user_only": False}


def test_many_events_get_a_line_each_with_their_ratios():
    events = "instructions,cycles,branch-misses,branches,LLC-load-misses,LLC-loads,task-clock"
    readings = [*whole(3000, 2000, 5, 400), (30, SECOND, SECOND // 4), *whole(480, 25 * 10**8)]
    result = traced("-e", events, "true", readings=readings, under=with_pmus("uniform"))
    assert counter_lines(result) == [
        "counters 3.00 k instructions; 1.50 per cycle",
        "2.00 k cycles",
        "5 branch-misses; 1.25% of branches",
        "400 branches",
        "120 LLC-load-misses; 25.00% of LLC-loads; 25.0% coverage",
        "480 LLC-loads",
        "2.50 s task-clock",
    ]
    assert result.record["counters"]["LLC-load-misses"]["coverage"] == 0.25


def test_a_failed_read_is_not_a_count():
    result = traced("-e", "cycles,instructions", "true", readings=whole(5), under=with_pmus("uniform"))
    assert values(result) == {"cycles": 5, "instructions": None}


def test_a_hybrid_cpu_counts_on_both_kinds_of_core():
    readings = [(count, 10 * SECOND, share * SECOND) for count, share in
                [(900, 3), (700, 7), (450, 1), (350, 4), (111, 3)]]
    result = traced("-e", "PAPI_TOT_INS,cycles,r00c0", "true", readings=readings, under=with_pmus("hybrid"))
    assert codes(result.opened) == [(0, 4 << 32 | 1), (0, 10 << 32 | 1), (0, 4 << 32), (0, 10 << 32), (4, 0xc0)]
    assert values(result) == {"PAPI_TOT_INS": 1600, "cycles": 1600, "r00c0": 111}
    assert [counter["coverage"] for counter in result.record["counters"].values()] == [1, 0.5, 0.3]
    assert "r00c0: counted on some kinds of core only" in result.err


@with_libraries
def test_derived_presets_are_scaled_term_by_term(on_x86):
    readings = [(100, SECOND, SECOND // 2), *whole(30, 4), (500, SECOND, SECOND // 2), *whole(600)]
    result = traced("-e", "PAPI_DP_OPS,PAPI_L2_DCM,FP_COMP_OPS_EXE:SSE_SCALAR_DOUBLE", "true",
                    readings=readings, under=with_pmus("uniform"), env=SANDY_BRIDGE)
    assert len(result.opened) == len(readings), "an event that two names share is opened once"
    assert list(values(result).values()) == [200 + 2 * 30 + 4 * 4, 1000 - 600, 200]
    assert result.record["counters"]["PAPI_DP_OPS"]["coverage"] == 0.5
    rate, prefix = re.search(r"PAPI_DP_OPS; ([0-9.]+) (k?)FLOP/s", result.err).groups()
    assert float(rate) * (1000 if prefix else 1) == pytest.approx(276 / result.metrics["wall_s"], rel=0.01)


# Names

def test_perfs_names_mean_what_they_do_to_perf(counting):
    caches = {"L1-dcache": 3, "L1-icache": 1, "LLC": 3, "dTLB": 3, "iTLB": 1, "branch": 1, "node": 3}
    names = [f"{cache}-{access}" for cache, operations in caches.items() for access in
             "loads load-misses stores store-misses prefetches prefetch-misses".split()[:2 * operations]]
    names += """cycles instructions cache-references cache-misses branches branch-misses bus-cycles
        stalled-cycles-frontend idle-cycles-backend ref-cycles task-clock cpu-clock faults minor-faults
        major-faults cs migrations alignment-faults emulation-faults r1a8""".split()
    ours = traced("-e", ",".join(name.swapcase() + ":u" for name in names), "true",
                  inject="error=ENOENT", under=with_pmus("uniform"))
    assert "socketpair" not in ours.calls
    run(*with_pmus("uniform"), "strace", "-o", "calls", "-v", "-X", "raw", "-e", "perf_event_open", "-e",
        "inject=perf_event_open:error=ENOENT", "perf", "stat", "-e", ",".join(names), "true")
    assert len(ours.opened) == len(names)
    assert set(codes(ours.opened)) <= set(codes(attributes(Path("calls").read_text())))
    assert all(attr["exclude_kernel"] and not attr["exclude_user"] for attr in ours.opened)


def test_perfs_other_spellings_of_cache_events():
    configs = {"l1d-loads": 0, "L1-dcache-misses": 0x10000, "L1-data-write-miss": 0x10100,
               "i-tlb-misses": 0x10004, "LLC-misses": 0x10002, "llc-refs": 2}
    result = traced("-e", ",".join(configs), "true", inject="error=ENOENT", under=with_pmus("uniform"))
    assert codes(result.opened) == [(3, config) for config in configs.values()]


@with_libraries
@pytest.mark.parametrize("name, expected", [
    ("papi_tot_cyc", {"type": 4, "config": 0x3c, "exclude_kernel": 0}),
    ("PAPI_TOT_INS:u", {"type": 4, "config": 0xc0, "exclude_kernel": 1}),
    ("inst_retired.any_p:k", {"config": 0xc0, "exclude_user": 1, "exclude_kernel": 0}),
    ("INST_RETIRED:ANY_P:uk", {"config": 0xc0, "exclude_user": 0, "exclude_kernel": 0}),
    ("snb::INST_RETIRED:ANY_P:c=1:i", {"config": 1 << 24 | 1 << 23 | 0xc0}),
    ("OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE", {"config": 0x1b7, "config1": 1 << 16 | 1}),
])
def test_the_libraries_encode_names(on_x86, name, expected):
    result = traced("-e", name, "true", inject="error=ENOENT", under=with_pmus("uniform"), env=SANDY_BRIDGE)
    attr, = result.opened
    assert {key: attr[key] for key in expected} == expected


@with_libraries
def test_common_presets_do_without_a_table(scratch):
    (scratch / "empty.csv").touch()
    result = traced("-e", "PAPI_BR_INS,PAPI_BR_MSP", "-e", "PAPI_L2_DCM", "true", readings=whole(200, 3),
                    under=with_pmus("uniform"), env={"PAPI_CSV_EVENT_FILE": "empty.csv"})
    assert codes(result.opened) == [(0, 4), (0, 5)]
    assert values(result) == {"PAPI_BR_INS": 200, "PAPI_BR_MSP": 3, "PAPI_L2_DCM": None}
    assert "generic event branches" in result.notes["PAPI_BR_INS"]
    assert "PAPI" in result.notes["PAPI_L2_DCM"]


@with_libraries
def test_another_cpus_event_is_real_and_never_opened(on_x86):
    names = ["knc::VPU_ELEMENTS_ACTIVE", "vpu_elements_active:u"]
    result = traced("-e", ",".join(names), *work("exit 3"))
    assert (result.status, result.opened) == (3, [])
    assert all("Knights Corner" in result.notes[name] for name in names)


@with_libraries
@pytest.mark.parametrize("arguments, message", [
    ("-e PAPI_TOT_CYCC", "did you mean PAPI_TOT_CYC?"),
    ("-e cycles,papi_l2_dmc:u", "did you mean PAPI_L2_DCM?"),
    ("-e L2_DCM", "PAPI_L2_DCM"),
    ("-e brnach-misses", "did you mean branch-misses?"),
    ("-e perf::TASK-CLOK", "did you mean perf::TASK-CLOCK?"),
    ("-e cycles:z", "bad event 'cycles:z'"),
    ("-e software/confg=1/", "no event or field 'confg'"),
    ("-e wall", "is a metric"),
    ("-e " + "x" * 255, "the nearest is"),
    ("-f %{peak_memroy}", "did you mean peak_memory?"),
    ("-f %{wall_z}", "did you mean wall_s?"),
], ids=lambda text: text[:30])
def test_a_wrong_name_is_refused_before_the_command_runs(arguments, message):
    result = timem(*arguments.split(), "--", "touch", "ran")
    assert result.status == 125 and message in result.err
    assert result.err.count("\n") == 1, "the libraries' own complaints stay out"
    assert not Path("ran").exists()


@with_libraries
@pytest.mark.parametrize("name, message", [
    ("inst_retired:any_x", "INST_RETIRED:ANY_P"),
    ("L2_RQSTS", "missing unit mask; the nearest is L2_RQSTS:"),
    ("INST_RETIRED:ANY_P:c=999", "attribute value"),
])
def test_a_wrong_mask_or_modifier_is_refused(on_x86, name, message):
    result = timem("-e", name, "true", env=SANDY_BRIDGE)
    assert result.status == 125 and message in result.err


# The probe

def beside_another_probe(*events):
    """Runs a copy of timem, which finds ./timem-probe."""
    shutil.copy(TIMEM, "timem")
    result = run("./timem", "--disable-gpu", "--json", "out.json", "-e", ",".join(events), *work("exit 3"))
    result.record = load_record("out.json")
    assert result.status == 3
    return result


def answering(version=2, status=0, reason=1, terms=1, formula=b"N0|", note=b"", size=1432):
    """A probe that answers with these, in the layout of abi/events.h; every term is page-faults."""
    message = struct.pack("=2I2HI", version, 0, status, reason, terms) + struct.pack("=2I3Q", 1, 0, 2, 0, 0) * 12
    message += struct.pack("=Q256s512s256s", 0, formula, note, b"")
    return (f"#!{sys.executable}\nimport os\n"
            f"while os.read(3, 999): os.write(3, {message.ljust(size)[:size]!r})")


BROKEN_PROBES = {
    "missing": ("#!/nowhere", "cannot run"),
    "crashing": (f"#!{sys.executable}\nimport os\nos.write(1, b'noise'), os.write(2, b'noise'), os.abort()",
                 "was killed by SIGABRT"),
    "silent": ("#!/bin/sh", "ended without an answer"),
    "hanging": ("#!/bin/sh\nexec sleep 60", "did not answer in time"),
    "newer": (answering(version=3, size=2000), "another version"),
    "older": (answering(version=1), "another version"),
    "short": (answering(size=100), "makes no sense"),
    "long": (answering(size=5000), "makes no sense"),
    "status": (answering(status=99), "makes no sense"),
    "terms": (answering(terms=13), "makes no sense"),
    "formula": (answering(formula=b"N1|"), "makes no sense"),
    "unterminated": (answering(status=1, terms=0, note=b"x" * 512), "makes no sense"),
    "no-reason": (answering(status=1, terms=0, note=b"x", reason=0), "makes no sense"),
    "unknown-reason": (answering(status=1, terms=0, note=b"x", reason=9999), "makes no sense"),
}


def install_probe(script):
    Path("timem-probe").write_text(script + "\n")
    Path("timem-probe").chmod(0o755)


def test_the_imitation_of_the_probe_is_understood(counting):
    install_probe(answering(terms=2, formula=b"N0|N1|+|"))
    counted = values(beside_another_probe("PAPI_L2_DCM", "faults"))
    assert counted["PAPI_L2_DCM"] == 2 * counted["faults"] > 0


@pytest.mark.parametrize("fault", BROKEN_PROBES)
def test_a_broken_probe_costs_only_its_own_figures(counting, fault):
    script, reason = BROKEN_PROBES[fault]
    install_probe(script)
    result = beside_another_probe("PAPI_L2_DCM", "faults", "PAPI_L3_DCM")
    assert values(result)["faults"] > 0 and "noise" not in result.out + result.err
    for name in ("PAPI_L2_DCM", "PAPI_L3_DCM"):
        assert values(result)[name] is None and reason in result.notes[name]


def test_a_probe_without_the_libraries_says_so(counting):
    config = (BUILD / "config.h").read_text()
    Path("config.h").write_text(re.sub(r"#define HAVE_(PAPI|PFM) 1", "", config))
    Path("main.c").write_text('#include "programs/probe/probe.h"\nint main(void) { return probe_events(3); }\n')
    sources = [SOURCE / "src" / "hwinfo" / f"{name}.c" for name in ("events", "natives", "presets")]
    sources.append(SOURCE / "src/programs/probe/events.c")
    built = run(need("cc"), "-Wall", "-Wextra", "-Werror", "-I.", "-I", SOURCE / "src", "main.c", *sources,
                *(BUILD / f"lib{name}.a" for name in ("sources", "record", "base")),
                "-o", "timem-probe", *["-fsanitize=address,undefined"] * SANITIZED)
    assert built.status == 0, built.err
    result = beside_another_probe("PAPI_L2_DCM", "L2_RQSTS:MISS", "cyles", "faults", "PAPI_TOT_INS")
    assert result.notes["PAPI_L2_DCM"] == "timem was built without PAPI"
    assert result.notes["L2_RQSTS:MISS"] == "timem was built without libpfm4"
    assert "did you mean cycles?" in result.notes["cyles"]
    assert "without" not in result.notes["PAPI_TOT_INS"] and values(result)["faults"] > 0
