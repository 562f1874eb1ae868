"""timem-report: one record as it was reported live, many as a table, and budgets."""

import csv
import json
import re
from pathlib import Path

import pytest
from harness import BUILD, FIXTURES, SOURCE, run, timem, work
from ranks import TIMEM_MPI, by_hand, on_host
from manual import OUTPUTS, options_in, section
from saved import SAMPLE, counters, line, log, needs_timem_report, record, report, rows, text_of
from sketches import job, series, sketch

pytestmark = needs_timem_report


def test_record_to_json_to_record():
    if "\nHAVE_CMOCKA_TRUE='#'" in (BUILD / "config.log").read_text():
        pytest.skip("cmocka is not installed")
    result = run(BUILD / "tests" / "unit" / "round_trip")
    assert result.returncode == 0, result.out + result.err


def known_of(written, sample):
    """What was written, less the members that have been added since the sample was."""
    if isinstance(sample, dict):
        return {key: known_of(written[key], member) for key, member in sample.items()}
    return [*map(known_of, written, sample), *written[len(sample):]] if isinstance(sample, list) else written


@pytest.mark.parametrize("path", [SAMPLE, FIXTURES / "record-of-a-job.json"], ids=["run", "job"])
def test_the_first_format_opens_whole(path):
    sample = json.loads(path.read_text())
    del sample["timem"]
    assert known_of(json.loads(text_of("--json", "-", path)), sample) == sample


@pytest.mark.parametrize("shown, measured, command", [
    ([], [], ["sh", "-c", "kill -TERM $$", b"\xff\033[2J"]),
    ([], [], ["/nowhere"]),
    (["--processes"], ["--preload=threads,heap", "-e", "task-clock"], work("push a push b sleep 10 pop b pop a")),
    ([], ["--repeat", "3", "--budget", "wall=1h", "--budget", "peak_memory=1"], ["true"]),
    (["-f", "%e %M %x %{wall_s} %C"], [], ["false"]),
    (["-v"], [], ["true"]),
], ids=["killed", "not-found", "preload", "series", "format", "verbose"])
def test_the_report_is_the_live_one(shown, measured, command):
    timem("-o", "live", "--json", "saved.json", *shown, *measured, *command)
    assert text_of(*shown, "saved.json") == Path("live").read_text()


def test_every_output_is_the_live_one():
    kinds = ["json", "csv", "html", "trace"]
    timem("-q", *(f"--{kind}=live.{kind}" for kind in kinds), "sleep", "0.02")
    assert text_of("-q", *(f"--{kind}=saved.{kind}" for kind in [*kinds, "timeline"]), "live.json") == ""
    assert [Path(f"saved.{kind}").read_text() for kind in kinds] == [Path(f"live.{kind}").read_text() for kind in kinds]
    assert "sleep 0.02" in Path("saved.html").read_text() and json.loads(Path("saved.trace").read_text())["traceEvents"]
    times = [float(row["time_s"]) for row in csv.DictReader(Path("saved.timeline").open())]
    assert times == [row["time_s"] for row in json.loads(Path("live.json").read_text())["timeline"]]


def test_a_job_keeps_its_nodes_its_culprit_and_its_notes():
    by_hand([["true"], ["false"], ["true"]], "--gather-dir", "kept", under=lambda rank: on_host(f"node{rank}"), local_size=1)
    max(Path("kept").glob("*/*.json")).unlink()
    run(TIMEM_MPI, "--merge", "kept", "-i", "-o", "live", "--json", "job.json")
    saved = text_of("-i", "job.json")
    assert saved == Path("live").read_text()
    assert "rank 1 on node1" in saved and "on 2 nodes" in saved and saved.count("never reported") == 1
    assert text_of("-i", "kept") == text_of("-i", *Path("kept").glob("*/*.json")) == saved


def test_each_job_of_a_gather_directory_is_a_record():
    by_hand([["true"]] * 2, "--gather-dir", "kept", "--repeat", "2")
    by_hand([["false"]] * 3, "--gather-dir", "kept")
    jobs = [json.loads(made) for made in text_of("--json", "-", "kept").splitlines()]
    found = sorted((made["command"], len(made["ranks"]), made["missing_ranks"], len(made.get("runs", []))) for made in jobs)
    assert found == [(["false"], 3, [], 0), (["true"], 2, [], 2)]


@pytest.fixture
def three():
    return log("log", record("a", wall_s=1, cpu_s=4, peak_memory_bytes=2 << 20, members=counters(cycles=5)),
               record("b", 2, wall_s=6, cpu_s=1, peak_memory_bytes=1 << 20, members=counters(cycles=15)),
               record("c", wall_s=3, cpu_s=None, peak_memory_bytes=4 << 20))


def test_the_table(three):
    text = text_of(three)
    assert text.startswith("timem: 3 records, of which 1 failed; 6.00 s from") and "cpu: not measured in 1 of 3" in text
    assert rows(text) == [
        ["wall", "share", "cpu", "memory", "status", "command"],
        ["6.00 s", "60.0%", "1.00 s", "1.0 MiB", "2", "b"],
        ["3.00 s", "30.0%", "4.0 MiB", "c"],
        ["1.00 s", "10.0%", "4.00 s", "2.0 MiB", "a"],
        ["10.00 s", "100.0%", "5.00 s", "4.0 MiB", "total (of peaks, the highest)"],
    ]


def test_the_table_names_a_job_that_lacks_ranks():
    text = text_of(log("log", job(4, missing={1, 2, 3}) | {"nodes": []}, record()))
    assert "some never reported, so the figures are too low in 1 of 2 records" in text
    headings, partial, whole, _ = rows(text)
    assert (headings[-2], partial[-2], whole[-2][-1]) == ("missing ranks", "3", "B")


def test_a_series_lasts_until_its_last_run_ends():
    text = text_of(log("log", series(sketch(2, 0), sketch(2, 3), sketch(4, 6)), sketch(1, 1)))
    assert text.startswith("timem: 2 records; 10.00 s from the first start") and "of its medians, in 1 of 2 records" in text
    assert rows(text)[-1][0] == "3.00 s"


@pytest.mark.parametrize("figure, order", [("cpu", "abc"), ("peak_memory_bytes", "cab"), ("CYCLES", "bac"), ("started", "abc")])
def test_sorting(three, figure, order):
    assert "".join(row[-1] for row in rows(text_of("--sort", figure, three))[1:-1]) == order


def test_the_rest_has_a_row():
    log("log", *(record(f"step{number}", wall_s=number) for number in range(1, 24)))
    assert [rows(text_of("log"))[-2][cell] for cell in (0, -1)] == ["6.00 s", "(3 more; --top 0 lists all)"]
    assert [len(rows(text_of("--top", top, "log"))) for top in (1, 0)] == [4, 25]


FLAGS = " ".join(f"-DSOME_LONG_FEATURE_{number}=1" for number in range(8))


@pytest.mark.parametrize("command, label", [
    (f"/usr/bin/gcc {FLAGS} -MT a.o -MF a.d -include all.h -c -o a.o ../src/a.c", "gcc ... ../src/a.c"),
    (f"ccache g++ {FLAGS} -c lib/b.CPP {FLAGS} -o b.o", "ccache ... lib/b.CPP ..."),
    (f"cc {FLAGS} -o prog a.o b.o -lm", "cc ... -o prog ..."),
    (["gfortran", *FLAGS.split(), "it's a.f90"], "gfortran ... $'it\\'s a.f90'"),
    (f"python3 train.py {FLAGS} --rate 0.5 {FLAGS}", "python3 train.py -DSOME_LONG_FEATURE_0=1 ... --rate 0.5 ..."),
], ids=["automake", "source-first", "link", "quoted", "sweep"])
def test_a_long_command_shows_what_it_is_about(command, label):
    log("log", record(command, wall_s=2), record(f"python3 train.py {FLAGS} --rate 0.1 {FLAGS}"))
    assert rows(text_of("log"))[1][-1] == label


def test_a_long_script_is_cut_and_not_dropped():
    log("log", record(["sh", "-c", f"make {FLAGS} install"], wall_s=2), record())
    assert re.fullmatch(r"sh -c 'make -DSOME.* \.\.\. .*install'", rows(text_of("log"))[1][-1])


def test_a_name_that_a_record_lacks_is_said_once(three):
    result = report("-q", "-f", "%{wall} %{wal}", three)
    assert (result.status, result.out.count(" null\n")) == (1, 3)
    assert result.err == "timem-report: log:1: the format's 'wal' is no metric, nor an event of this record\n"
    assert text_of("-f", "%{CYCLES}", log("one", record(members=counters(cycles=5)))) == "5\n"


def test_outputs_of_many(three):
    text_of("-q", "--json", "out.json", "--csv", "out.csv", "--html", "out.html", "--trace", "out.trace", three)
    assert [(row["command"], row["wall_s"], row["cycles"]) for row in csv.DictReader(open("out.csv"))] == [
        ("a", "1", "5"), ("b", "6", "15"), ("c", "3", "")]
    assert text_of("out.json") == text_of(three)
    assert {"a", "b", "c"} <= {event.get("name") for event in json.loads(Path("out.trace").read_text())["traceEvents"]}
    assert "10.00 s" in Path("out.html").read_text()
    assert text_of("-q", "-f", "%C %e", three) == "a 1.00\nb 6.00\nc 3.00\n"
    assert re.findall("^timem: (.*)", text_of("--each", three), re.M) == ["a", "b", "c"]


def test_outputs_that_are_written_in_pieces_are_whole():
    log("log", *(record(f"step{number} {'x' * 500}") for number in range(300)))
    Path("out.csv").write_text("old\n" * 100000)
    text_of("-q", "--csv", "out.csv", "--trace", "out.trace", "log")
    assert [row["command"].split()[0] for row in csv.DictReader(open("out.csv"))] == [f"step{number}" for number in range(300)]
    assert len(json.loads(Path("out.trace").read_text())["traceEvents"]) >= 300


def test_an_event_without_a_column_is_named():
    result = report("--csv", "-", log("log", record(), record(members=counters(cycles=1))))
    assert result.status == 1 and "lacks cycles" in result.err and len(result.out.splitlines()) == 3


@pytest.mark.parametrize("budget, status, said", [
    ("wall=3s", 0, ""),
    ("wall=2s", 123, "timem-report: log:2: wall_s is 3.00 s, 1.00 s (50%) over its budget of 2.00 s\n"),
    ("cycles=1k", 123, "log:2: cycles was not measured"),
    ("gpu_energy=1", 123, "log:1: gpu_energy_j was not measured"),
    ("wal=2", 125, "did you mean wall_s?"),
    ("wall=soon", 125, "is not a duration"),
])
def test_budgets(budget, status, said):
    result = report("--budget", budget, log("log", record(wall_s=1, members=counters(cycles=5)), record(wall_s=3)))
    assert result.status == status and said in result.err and bool(said) == bool(result.err)


def test_neither_a_failed_run_nor_a_lost_one_passes_a_budget():
    result = report("--budget", "wall=1h", log("log", record(status=3)))
    assert result.status == 123 and "failed with status 3" in result.err
    Path("log").write_text(line(record()) + line(record())[:99])
    assert report("--budget", "wall=1h", "log").status == 1


def test_a_new_budget_replaces_the_old():
    assert timem("-q", "--json", "saved.json", "--budget", "peak_memory=1", "true").status == 123
    assert json.loads(text_of("--budget", "wall=1h", "--json", "-", "saved.json"))["exit"]["status"] == 0


def with_escapes(value):
    if isinstance(value, dict):
        return {key: with_escapes(member) for key, member in value.items()}
    return [*map(with_escapes, value)] if isinstance(value, list) else ESCAPES if isinstance(value, str) else value


ESCAPES = "\033]0;title\a\u009b2J\r\u202e"


@pytest.mark.parametrize("arguments", [
    ["-i", "--processes", "one"], ["-v", "one"], ["--sort", ESCAPES, "one", "one"], ["--compare", "one", "two"],
    ["--csv", "-", "one"], ["--budget", f"{ESCAPES}=0", "one"], [ESCAPES], [f"--{ESCAPES}"], ["broken"],
], ids=lambda arguments: ascii(arguments[0]))
def test_escape_codes_stay_text(arguments):
    made = record()
    made.update(size=2, nodes=[], ranks=[{**made, "rank": rank, "exit": {"status": 1, "code": 1}, "binding": {"cpus": ""}} for rank in (0, 1)],
                gpus=[{"name": ""}], helper={"components": [{"name": "", "unit": ""}]}, threads=[{"name": ""}],
                regions=[{"name": "", "components": {ESCAPES: 1}}], mpi={ESCAPES: {}}, notes={ESCAPES: ""}, warnings=[""],
                budgets=[{"name": ""}], **counters(**{ESCAPES: 1}))
    made = {**with_escapes(made), "started": None}
    log("one", made), log("two", made, record()), Path("broken").write_text('{"a":\033c}')
    result = report(*arguments)
    assert "\\x1b" in result.out + result.err and not set(result.out + result.err) & set("\033\a\u009b\r\u202e")


@pytest.mark.parametrize("arguments, said", [
    ([], "name a file"), (["--top", "-1", "log"], "not a number of rows"), (["--sort", "speed", "log"], "'speed' is no metric"),
    (["log", "--json"], "requires an argument"), (["--each=1", "log"], "doesn't allow"), (["-x", "log"], "invalid option"),
    (["--json", "-", "--csv", "-", "log"], "two outputs go to stdout"), (["--json", "x", "--csv", "./x", "log"], "two outputs"),
    (["--json", "./log", "log"], "both read and written"), (["--csv", "log", SAMPLE], "would destroy"),
    (["--csv", "no/such", "log"], "No such file"), (["--json", "/dev/full", "-q", "log"], "No space left"),
    (["--timeline", "x", "log"], "takes one record"), (["--html", "x", "missing"], "missing: No such file"),
    (["--compare", SAMPLE], "takes two"), (["--compare"], "name a file"), (["--compare", "--trace", "x", "log", "log"], "goes only with"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_refusals(three, arguments, said):
    before = Path(three).read_text()
    result = report(*arguments)
    assert (result.status, result.out) == (125, "") and said in result.err
    assert Path(three).read_text() == before and not Path("x").exists()


def test_the_manual_and_the_help_agree():
    table = re.findall(r"^\t\{ (?:0|'(.)'), \"([\w-]+)\"", (SOURCE / "src/programs/report/options.c").read_text(), re.M)
    table += [("", name) for name in OUTPUTS]
    accepted = {dashes + name for row in table for dashes, name in zip(["-", "--"], row) if name}
    assert "--compare" in accepted
    assert options_in(text_of("--help")) == options_in(section("OPTIONS", "timem-report")) == accepted
