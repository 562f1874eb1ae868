"""timem-report reads files as people keep them, and says what it cannot read."""

import gzip
import json
import os
import random
import subprocess
from pathlib import Path

import pytest
from harness import FIXTURES, MIB, SANITIZED, Process, measure, run, timem
from saved import TIMEM_REPORT, counters, line, log, needs_timem_report, record, report, text_of
from skips import not_applicable

pytestmark = needs_timem_report

NAMES = ["één", "{\"format\":1}", "𝄞\\"]
RECORDS = [record([name], wall_s=number + 1) for number, name in enumerate(NAMES)]
LINES = "".join(map(line, RECORDS))


def pretty(value, **options):
    return json.dumps(value, indent=options.pop("indent", 2), ensure_ascii=False, **options) + "\n"


def read(contents):
    """The result, and the commands of the records that were read."""
    Path("log").write_bytes(contents.encode() if isinstance(contents, str) else contents)
    result = report("-f", "%C", "log")
    return result, result.out.splitlines()


FORMS = {
    "mark": "\ufeff" + LINES,
    "joined marks": "".join("\ufeff" + line(made) for made in RECORDS),
    "crlf and blank lines": "\r\n" + LINES.replace("\n", " \r\n\r\n"),
    "no last newline": LINES[:-1],
    "no newlines": LINES.replace("\n", ""),
    "indented": "".join(pretty(made, indent="\t") for made in RECORDS),
    "sorted": "".join(pretty(made, sort_keys=True) for made in RECORDS),
    "ascii": "".join(json.dumps(made) + "\n" for made in RECORDS),
    "array": pretty(RECORDS),
    "arrays": json.dumps([RECORDS[:2], []]) + json.dumps(RECORDS[2:]),
    "unknown members": "".join(line({"new": [10 ** 30, "\0", {"metrics": {}}], **made}) for made in RECORDS),
    "other zones": LINES.replace("T09:03:55.565Z", "T14:33:55.565+05:30", 1).replace("T09:03:55.565Z", " 04:03:55.565-05:00"),
    **{f"{mark and 'marked '}{encoding}": (mark + LINES.replace("\n", "\r\n")).encode(encoding)
       for mark in ["", "\ufeff"] for encoding in ["utf-16-le", "utf-16-be"]},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same(form):
    result, commands = read(FORMS[form])
    assert (result.status, result.err, commands) == (0, "", NAMES)
    assert text_of("--csv", "-", "log") == text_of("--csv", "-", log("plain", *RECORDS))


def test_characters_that_a_read_cuts_in_two():
    word = "𝄞" * 40000
    for padding in ["", " "]:
        assert read((padding + line(record([word]))).encode("utf-16"))[1] == [word]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("surrogate", ["\ud834", "\udd1e"], ids=["high", "low"])
def test_an_unpaired_surrogate_costs_only_its_record(encoding, surrogate):
    damaged = line(record(["here"])).replace("here", surrogate)
    result, commands = read((LINES + damaged + LINES).encode(encoding, "surrogatepass"))
    assert (result.status, commands) == (1, NAMES * 2)
    assert result.err.startswith("timem-report: log:4: not valid JSON: unable to decode byte 0xed")


def test_standard_input_that_comes_a_byte_at_a_time():
    with Process([TIMEM_REPORT, "-f", "%C", "-"], stdin=subprocess.PIPE) as process:
        for byte in line(RECORDS[2]).encode("utf-16"):
            os.write(process.stdin.fileno(), bytes([byte]))
        assert process.finish("").out == NAMES[2] + "\n"


def test_sorting_members_changes_no_order():
    made = record(members={
        "notes": {"z": "first", "m": "unseen", "a": "second"}, "warnings": ["z", "a"], **counters(z=1, a=2), "events": ["z", "a"],
        "mpi": {"MPI_Wait": {"wall_s": 2}, "MPI_Send": {"wall_s": 1}}})
    Path("sorted").write_text(pretty(made, sort_keys=True))
    assert text_of("sorted") == text_of(log("plain", made)) and "z: first\n  note      a: second" in text_of("plain")
    assert text_of("--html", "-", "sorted") == text_of("--html", "-", "plain")


@pytest.mark.parametrize("form", [line, pretty], ids=["line", "document"])
def test_a_record_that_is_cut_anywhere_costs_only_itself(form):
    series = {"format": 1, "command": ["cut"], "metrics": {"wall_s": 1.5}, "repeat": {}}
    whole = form({**series, "runs": [series, series]})
    for cut in range(1, len(whole) - 1):
        Path(f"{cut:04}.json").write_text(form(RECORDS[0]) + whole[:cut] + "\n" + form(RECORDS[1]) + form(RECORDS[2]))
    result = report("-f", "%C", ".")
    start = form(RECORDS[0]).count("\n") + 1
    assert (result.status, result.out.splitlines()) == (1, NAMES * (len(whole) - 2))
    assert [said.split(": ")[1] for said in result.err.splitlines()] == [f"./{cut:04}.json:{start}" for cut in range(1, len(whole) - 1)]


@pytest.mark.parametrize("second, said", [
    (line(RECORDS[0])[:50], "cut short"),
    ("[ 50%] Building\n{braces}", "not a record of timem's"),
    ("\0" * 100 + "\n", "not a record of timem's"),
    ('{"format": 1, "metrics": {"wall_s": NaN}}\n', "not valid JSON"),
    ('{"format": 1, "name": "another tool"}\n', "not a record of timem's"),
    ('{"format": 2, "timem": "9.0"}\n', "format 2 is newer than this timem, which reads up to 1; it comes from timem 9.0"),
    (line(record(wall_s="1.5")), '"wall_s" is not a number'),
    (line(record(cpu_s=-1)), '"cpu_s" is not a number'),
    (line(record(wall_s=1e300)), '"wall_s" is not a number'),
    (line(record(wall_s=None)), "no wall time"),
    (line(record(members={"format": "1"})), '"format" is not a number'),
    (line(record(members={"started": "01/02/2024 10:00:00"})), '"started" is not a time'),
    (line(record(status="1")), "not an exit status"),
    (line(record(members={"runs": [record(), {}]})), "run 2 of the series"),
    (line({**record(), "command": "app"}), '"command" is not a list'),
    (line(record(members={"counters": dict.fromkeys(map(str, range(2001)))})), "more than 2000 elements"),
    ('{"a":' + "[" * 100000 + "\n", "nested more than 64 deep"),
], ids=lambda value: value[:20] if " " in value[:20] else "")
def test_what_is_wrong_is_named_and_the_rest_is_read(second, said):
    result, commands = read(line(RECORDS[0]) + second + line(RECORDS[1]) + line(RECORDS[2]))
    assert (result.status, commands) == (1, NAMES)
    assert result.err.startswith("timem-report: log:2: ") and said in result.err


@pytest.mark.parametrize("options, said", [("-v", "GNU time -v"), ("-p", "time -p"), ("-l", "BSD time -l"), ("", "a report")])
def test_a_text_report_is_named(options, said):
    result, _ = read("the command's own output\n" * bool(options) + timem(*options.split(), "true").err)
    assert result.status == 125 and f"{said}; records are what timem --json writes" in result.err


def test_json_of_another_tool_is_named():
    assert "it is from hyperfine" in read(pretty({"results": [{"command": "app", "mean": 1.0, "stddev": 0.1}]}))[0].err


def long_series(count):
    if SANITIZED:
        not_applicable("the sanitizers' memory is not timem-report's")
    return Path(log("series", record(members={"runs": [record()] * count})))


def test_a_long_series_is_read_in_little_more_than_its_size():
    path = long_series(10000)
    result = measure(TIMEM_REPORT, "--csv", "-", "-o", "/dev/null", path)
    assert result.out.count("\n") == 10001 and result.metrics["max_rss_bytes"] < 3 * path.stat().st_size


def test_lack_of_memory_is_named_wherever_it_comes():
    path = long_series(3000)
    results = [run("prlimit", f"--as={mib * MIB}", TIMEM_REPORT, path) for mib in range(8, 48, 2)]
    assert results[0].status != 0 and results[-1].status == 0
    assert all(result.out == results[-1].out or result.status != 0 and "out of memory" in result.err for result in results)


@pytest.mark.parametrize("old, new, said", [('"pid": 7\n', '"pid": seven\n', "not valid JSON, on line {}:"),
                                            ('"pid": 7\n', '"pid": 7, "metrics": 1\n', "run 100 of the series")])
def test_faults_in_a_long_list(old, new, said):
    last = {name: value for name, value in record().items() if name != "pid"}
    text = pretty(record(members={"runs": [record()] * 99 + [{**last, "pid": 7}]}))
    result, _ = read(text.replace(old, new))
    assert result.status == 125 and said.format(text[:text.index(old)].count("\n") + 1) in result.err


def test_a_cut_array_gives_the_records_before_the_cut():
    for end in [pretty(RECORDS)[:-2], pretty([*RECORDS, record()])[:-99]]:
        result, commands = read(end)
        assert (result.status, commands, result.err.count("cut short")) == (1, NAMES, 1)


def test_an_array_after_other_text():
    result, commands = read("# Monday\n" + pretty(RECORDS))
    assert (result.status, commands, result.err) == (1, NAMES, "timem-report: log:1: not a record of timem's\n")


def test_a_fault_in_a_document_has_its_own_line():
    assert read('\r\n{\r\n"format": 1,\r\n"metrics": nothing}')[0].err.startswith("timem-report: log:2: not valid JSON, on line 4")


@pytest.mark.parametrize("contents, said", [
    ("", "log: it has no records"), ("[]\n", "log: it has no records"), (gzip.compress(LINES.encode(), mtime=0), "through zcat"),
    ("timem: true\n  wall 1 ms\n", "records are what timem --json writes"), ("[" * 100000, "nested too deep"),
    (pretty([{"directory": "/", "file": "a.c"}] * 100), "log: passed over in 90 more places"),
    ('{"timemory": {"wall_clock": {}}}', "some other output of timemory's"),
], ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "")
def test_files_without_records(contents, said):
    result = read(contents)[0]
    assert (result.status, result.out) == (125, "") and said in result.err and len(result.err.splitlines()) <= 11


def test_directories():
    log("runs/b.JSON", record("b")), log("runs/a.jsonl", record("a1"), record("a2")), log("runs/0/c.json", record("c"))
    log("runs/.hidden.json", record("no")), log("runs/c.json.new", record("no"))
    os.mkfifo("runs/pipe.json")
    os.symlink(".", "runs/loop")
    for _ in range(2):
        assert text_of("-f", "%C", "--json", "runs/all.json", "runs") == "a1\na2\nb\nc\n"
    os.mkdir("empty")
    result = report("empty", "runs/0")
    assert result.status == 1 and "empty: it has no file named *.json" in result.err and result.out.startswith("timem: c\n")


def test_the_original_timems_json():
    made = json.loads(text_of("--json", "-", FIXTURES / "original-timem.json"))
    assert (made["command"], made["started"]) == (["cc", "-c", "a.c"], "2024-01-01T00:00:00.000Z")
    assert {name: value for name, value in made["metrics"].items() if value is not None} == {
        "wall_s": 0.41, "user_s": 0.3, "sys_s": 0.1, "cpu_s": 0.4, "cpu_percent": 97.56, "max_rss_bytes": 52300 * 1024,
        "peak_virtual_bytes": 90e6, "major_faults": 1, "minor_faults": 9000, "voluntary_switches": 7, "involuntary_switches": 12,
        "read_bytes": 1.5e6, "written_bytes": 250e3, "disk_read_bytes": 4096, "disk_written_bytes": 0,
        "network_received_bytes": 120e3, "network_sent_bytes": 45e3}
    assert [(row["time_s"], row["memory_bytes"], row["user_s"]) for row in made["timeline"]] == [(0.2, 31.9e6, None), (0.4, 48e6, None)]


def test_the_originals_network_in_the_text():
    assert "network   received 117.2 KiB, sent 43.9 KiB; " in text_of(FIXTURES / "original-timem.json")


def test_the_originals_io_without_a_history_is_halved_too():
    made = json.loads((FIXTURES / "original-timem.json").read_text())
    entry = made["timemory"]["timem"][0]
    entry["history"] = []
    entry["network_stats"]["repr"] = entry["network_stats"]["repr"].replace("KB", "MiB")
    metrics = json.loads(text_of("--json", "-", log("bare", made)))["metrics"]
    assert (metrics["read_bytes"], metrics["network_sent_bytes"]) == (1.5e6, 45 * MIB)


def test_the_originals_units():
    timem("-q", "-o", "both.json", "sleep", "0.02", env={"TIMEM_MEMORY_UNITS": "KiB", "TIMEM_TIMING_UNITS": "msec"})
    both = json.loads(Path("both.json").read_text())
    assert json.loads(text_of("--json", "-", "both.json"))["metrics"] == both["metrics"]
    read_back = json.loads(text_of("--json", "-", log("alone", {"timemory": both["timemory"]})))["metrics"]
    for name in ["wall_s", "read_bytes", "minor_faults"]:
        assert read_back[name] == pytest.approx(both["metrics"][name], abs=2e-6)


def test_the_originals_entries_are_ranks():
    made = json.loads((FIXTURES / "original-timem.json").read_text())
    made["timemory"]["timem"] *= 3
    job = json.loads(text_of("--json", "-", log("job", made)))
    assert (job["size"], job["metrics"]["wall_s"], job["metrics"]["cpu_s"], job["command"][0]) == (3, 0.41, 1.2, "cc")


def places(value):
    """Every container in a record, with each of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []:
        yield value, key
        yield from places(value[key])


ODD_VALUES = [None, True, "", "x" * 300, [], {}, [[]], [{}], 0, -1, 0.5, 1e-300, 1e9, 2 ** 31, 3e12, 4e18, 1e26, 1e308, -1e308]


def test_odd_values_never_crash_it():
    generator = random.Random(1)
    job = json.loads((FIXTURES / "record-of-a-job.json").read_text())
    del job["summary"]
    job["limits"].update(memory_bytes=1e9, slurm_memory_bytes=1e9, slurm_cpus=8)
    job.update(gpus=[{"host": "vm", "mean_power_w": 9, "energy_j": 9, "peak_memory_bytes": 9, "total_memory_bytes": 99}],
               mpi={"MPI_Send": {"calls": 1, "wall_s": 1, "bytes": 1}}, heap={"allocations": 1, "peak_bytes": 1})
    part = {key: value for key, value in job.items() if key not in ("nodes", "missing_ranks")}
    series = [{**run, "runs": [run, run], "repeat": {"planned": 2, "counted": 2, "typical": 0}} for run in (job, part)]
    originals = [(FIXTURES / "original-timem.json").read_text(), *map(json.dumps, [job, job, job, part, *series])]
    with open("log", "w") as out:
        for _ in range(300):
            made = json.loads(generator.choice(originals))
            for container, key in generator.sample(list(places(made)), 6):
                container[key] = generator.choice(ODD_VALUES)
            out.write(line(made))
    each = report("-i", "--processes", "--json", "out.json", "--csv", "out.csv", "--html", "out.html", "--trace", "out.trace", "log")
    assert each.status == 1 and each.out.count("timem: ") > 50
    assert [report(*arguments).status for arguments in (["log"], ["-v", "log"], ["--compare", "log", "log"])] == [1, 1, 1]
    json.loads(Path("out.trace").read_text())


def test_table_of_lines_that_a_shell_ran():
    lines = ["true" + " " * 100 + "x", "echo 'open " + "word " * 30, "a $'" + "b" * 90 + "\\", " "]
    path = log("lines", *(record([text], members={"shell": "/bin/sh"}) for text in lines))
    assert "echo 'open word" in text_of(path) and "true  " in text_of("--csv", "-", path)
