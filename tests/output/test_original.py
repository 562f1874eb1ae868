"""The interface of the timemory toolkit's timem, as its known clients use it."""

import hashlib
import json
import sys
from pathlib import Path

import pytest
from harness import MIB, TIMEM, Process, load_record, measure, need, need_to_work, timem, work

KNOWN_UNITS = {"", "%", "sec", "MB", "MB/sec"}
JOB = work("hold 100 write 2 spin 100 sleep 300")


def entry_of(path):
    (entry,) = load_record(path)["timemory"]["timem"]
    return entry


def test_beluga():
    Path("timem-output.json").touch()
    result = timem("-o", "timem-output", "--", *JOB)
    assert result.err.startswith("timem: ") and not Path("timem-output").exists()
    entry = entry_of("timem-output.json")
    assert [entry[name]["unit_repr"] for name in ("wall_clock", "cpu_util", "peak_rss")] == ["sec", "%", "MB"]
    assert entry["wall_clock"]["value"] >= 0.4 and 0 < entry["cpu_util"]["value"] < 100
    assert entry["peak_rss"]["value"] == pytest.approx(100 * MIB / 1e6, rel=0.03)
    assert max(item["page_rss"]["value"] for item in entry["history"]) == pytest.approx(100 * MIB / 1e6, rel=0.03)
    assert max(item["virtual_memory"]["value"] for item in entry["history"]) > 100


def test_history_of_the_briefest_command_has_two_times():
    timem("-o", "brief.json", "--", "true")
    history = entry_of("brief.json")["history"]
    assert history[-1]["wall_clock"]["value"] > history[0]["wall_clock"]["value"]
    assert all(item["page_rss"]["value"] >= 0 and item["virtual_memory"]["value"] >= 0 for item in history)


def assert_all_metrics(members):
    for metric in members.values():
        values, units = metric["value"], metric["unit_repr"]
        if not isinstance(values, dict):
            values, units = {"": values}, {"": units}
        assert values.keys() == units.keys() and set(units.values()) <= KNOWN_UNITS
        assert all(type(value) in (int, float) for value in values.values())
        assert metric.keys() == {"value", "repr", "laps", "unit_value", "unit_repr"}


def test_lambkin():
    path = Path("new/dir/node.timem.json")
    command = [TIMEM, "--output", path, "--sample-freq", "20", "--forward-signal", "2", "15", "--",
               *work("hold 50 write 2 sleep 500 say ready sleep 60000")]
    with Process(command) as process:
        process.read_line()
        assert not path.exists()
        process.terminate()
        assert process.finish().returncode == 143
    entry = entry_of(path)
    history = entry.pop("history")
    assert_all_metrics(entry)
    assert len(entry) == 16 and 3 <= len(history) <= 20 * entry["wall_clock"]["value"] + 3
    assert entry["written_char"]["value"]["value0"] == pytest.approx(2 * MIB / 1e6, abs=0.001)
    assert entry["read_char"]["unit_repr"] == {"first": "MB", "second": "MB/sec"}
    times = [item.pop("sample_timestamp")["time_since_epoch"] for item in history]
    assert times == sorted(set(times)) and type(times[0]) is int
    assert abs(times[-1] / 1e9 - path.stat().st_mtime) < 30
    for item in history:
        assert_all_metrics(item)
        assert {"page_rss", "virtual_memory", "cpu_util", "peak_rss"} <= item.keys()


@pytest.mark.parametrize("options", [[], ["--disable-sampling"]], ids=str)
def test_compile_time_perf(options):
    Path("a.c").write_text("int a;\n")
    command = [need("cc"), "-c", "a.c", "-o", "a.o"]
    result = timem("-o", "ctp/name-%m", "--disable-papi", "-q", *options, "--", *command)
    assert (result.returncode, result.err) == (0, "")
    path = Path(f"ctp/name-{hashlib.md5(''.join(command).encode()).hexdigest()}.json")
    top = json.loads(path.read_text())["timemory"]
    assert top["command_line"] == [str(TIMEM), *command]
    assert (top["config"]["use_papi"], top["config"]["use_sample"]) == (False, not options)
    for name in ["wall_clock", "cpu_clock", "peak_rss"] + ([] if options else ["virtual_memory"]):
        metric = top["timem"][0][name]
        assert type(metric["value"]) is float and metric["value"] > 0 and metric["laps"] == 1


@pytest.mark.parametrize("name, env, expected", [
    ("out.%j.%r.%s", {}, "out.0.0.1.json"),
    ("out.%j.%r.%s.txt", {"SLURM_JOB_ID": 7, "SLURM_PROCID": 3, "SLURM_STEP_NUM_TASKS": 4}, "out.7.3.4.json"),
    ("out.%r.%s", {"SLURM_PROCID": 0, "OMPI_COMM_WORLD_RANK": 2, "OMPI_COMM_WORLD_SIZE": 8}, "out.2.8.json"),
    ("out.%r.%s", {"PMI_RANK": 1, "PMI_SIZE": 2}, "out.1.2.json"),
    ("out.%r", {"SLURM_PROCID": "../x"}, "out.0.json"),
    ("100%%-%z-%r", {}, "100%-%z-0.json"),
])
def test_names(name, env, expected):
    timem("-o", name, "true", env=env)
    assert [path.name for path in Path().iterdir()] == [expected]


def test_pid_in_names():
    pid = timem("-o", "a.%p", "--json", "b.%p", "--timeline", "c.%p", "sh", "-c", "echo $$").out.strip()
    assert sorted(path.name for path in Path().iterdir()) == [f"a.{pid}.json", f"b.{pid}", f"c.{pid}"]


@pytest.mark.parametrize("options", [["-o", "out"], ["-o", "100%"], ["-p", "-o", "out.json"], ["-f", "%e", "-o", "out.%p"]], ids=str)
def test_o_is_otherwise_gnus_text_file(options):
    assert timem(*options, "true").err == ""
    assert [path.name for path in Path().iterdir()] == options[-1:]
    assert not Path(options[-1]).read_text().startswith("{")


def config(*options, **env):
    result = timem(*options, "--", "sleep", "0.02", env={"TIMEM_OUTPUT": "out", **env})
    assert result.returncode == 0, result.err
    return load_record("out.json")["timemory"]["config"]


@pytest.mark.parametrize("variable, value, member, expected", [
    ("TIMEM_SAMPLE_FREQ", "20", "sample_freq", 20), ("TIMEM_SAMPLE_FREQ", "1e9", "sample_freq", 5000),
    ("TIMEM_SAMPLE_DELAY", "1e-3", "sample_delay", 0.001), ("TIMEM_VERBOSE", "2", "verbose", 2),
    ("TIMEM_SHELL", "/bin/bash", "shell", "/bin/bash"), ("TIMEM_SHELL_FLAGS", "-e", "shell_flags", "-e"),
    ("TIMEM_USE_SHELL", "1", "use_shell", True), ("TIMEM_DEBUG", "yes", "debug", True), ("TIMEM_USE_PAPI", "off", "use_papi", False),
    *[("TIMEM_SAMPLE", word, "use_sample", False) for word in ["0", "OFF", "False", "no", "N", "f", ""]],
    ("TIMEM_SAMPLE", "anything", "use_sample", True),
])
def test_variables(variable, value, member, expected):
    assert config(**{variable: value})[member] == expected


@pytest.mark.parametrize("options, member, expected", [
    (["--sample-freq", "7"], "sample_freq", 7), (["--sample-freq", "0"], "use_sample", False), (["--disable-sample"], "use_sample", False),
    (["-d", "0.25"], "sample_delay", 0.25), (["--sample-delay=5ms"], "sample_delay", 0.005),
    (["-b", "9"], "buffer_size", 9), (["-b9"], "buffer_size", 9), (["--buffer-size"], "buffer_size", 500),
    (["-s", "bash"], "shell", "bash"), (["--shell", "/bin/dash", "--shell-flags", "-e"], "shell", "/bin/dash"),
    (["--shell=bash", "-i"], "shell", "bash"), (["--debug"], "debug", True),
], ids=str)
def test_flags_beat_variables(options, member, expected):
    assert config(*options, TIMEM_SAMPLE_FREQ="3", TIMEM_SAMPLE_DELAY="9", TIMEM_SHELL="/bin/sh")[member] == expected


def test_bad_variable_is_named():
    result = timem("echo", "ran", env={"TIMEM_SAMPLE_FREQ": "often"})
    assert (result.returncode, result.out) == (125, "") and "TIMEM_SAMPLE_FREQ: 'often'" in result.err


def test_units():
    timem("-o", "out.json", *work("hold 100 sleep 100"), env={"TIMEM_MEMORY_UNITS": "gib", "TIMEM_TIMING_UNITS": "msec"})
    entry = entry_of("out.json")
    assert (entry["peak_rss"]["unit_repr"], entry["wall_clock"]["unit_repr"]) == ("GiB", "msec")
    assert entry["peak_rss"]["value"] == pytest.approx(100 / 1024, rel=0.03) and entry["wall_clock"]["value"] >= 100


def test_no_history():
    timem("-b", "0", "-o", "out.json", "--", "sleep", "0.05")
    assert entry_of("out.json")["history"] == []


@pytest.mark.parametrize("arguments, command", [
    ("-e task-clock echo a -- b", "echo a -- b"),
    ("-e task-clock /bin/echo page-faults -- b", "/bin/echo page-faults -- b"),
    ("-F 2 echo 15 -- b", "echo 15 -- b"),
    ("-b echo 7", "echo 7"),
    ("--network-stats true", "true"),
    ("--network-stats false -- echo a", "echo a"),
    ("--network-stats true a", "true a"),
    ("-s bash -c : -- b", "bash -c : -- b"),
    ("-s bash --version", "bash --version"),
    ("echo -q --json x -h", "echo -q --json x -h"),
    ("-e PAPI_TOT_CYC PAPI_TOT_INS echo a", "echo a"),
    ("--papi-events task-clock page-faults -q -- echo a", "echo a"),
])
def test_words_of_the_command_are_never_options(arguments, command):
    assert measure(*arguments.split()).record["command"] == command.split()


def test_further_events():
    record = measure("-e", "task-clock", "page-faults", "-e", "PAPI_TOT_CYC,cs", "--", "true").record
    assert list(record["counters"]) == ["task-clock", "page-faults", "PAPI_TOT_CYC", "cs"]


@pytest.mark.parametrize("line", ["echo a | cat", "cd", "A=b true"])
def test_shell_code_needs_s(line):
    result = timem(line, env={"PATH": "/usr/bin:/bin"})
    assert result.returncode == 127 and "add -s" in result.err
    assert timem("-s", line, env={"SHELL": "/bin/sh", "HOME": "/"}).returncode == 0


def test_plain_typo_gets_no_hint():
    assert "-s" not in timem("gerp", env={"PATH": "/usr/bin:/bin"}).err.replace(str(TIMEM), "")


def test_shell_joins_the_words():
    result = timem("--shell-flags=-e -u", "-s", "echo", "$0", "$-", "|", "cat", env={"SHELL": "/bin/bash"})
    name, flags = result.out.split()
    assert name == "/bin/bash" and "e" in flags and "u" in flags


def test_debug_gives_the_reasons():
    assert "network_sent_bytes: measured only with --network-stats" in timem("--debug", "true").err


def test_beluga_a_second_time():
    for word in ["first", "second"]:
        Path("timem-output.json").touch()
        timem("-o", "timem-output", "--", "true", word)
        assert load_record("timem-output.json")["command"] == ["true", word]
    assert entry_of("timem-output.json")["virtual_memory"]["value"] > 0


def test_directory_named_after_the_pid():
    pid = timem("-o", "run%p/out.json", "sh", "-c", "echo $$").out.strip()
    assert [str(path) for path in sorted(Path().rglob("*"))] == [f"run{pid}", f"run{pid}/out.json"]


def test_units_by_the_originals_long_names():
    timem("-o", "out.json", "true", env={"TIMEM_MEMORY_UNITS": "kibibyte", "TIMEM_TIMING_UNITS": "Milliseconds"})
    assert [entry_of("out.json")[name]["unit_repr"] for name in ("peak_rss", "wall_clock")] == ["KiB", "msec"]


def test_network_stats():
    need_to_work("unshare", "-rn", "ip", "link", "set", "lo", "up")
    send = "import socket; s = socket.socket(type=socket.SOCK_DGRAM); s.bind(('127.0.0.1', 0)); s.sendto(bytes(50000), s.getsockname())"
    timem("-o", "out.json", "--network-stats", sys.executable, "-c", send,
          under=["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"])
    network = entry_of("out.json")["network_stats"]
    assert list(network["value"].values()) == pytest.approx([50, 1, 0, 0] * 2, abs=0.1)
    assert list(network["unit_repr"].items()) == [(f"value{i}", "" if i % 4 else "kB") for i in range(8)]
