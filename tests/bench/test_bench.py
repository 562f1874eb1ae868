"""timem-bench: which commands it runs, in what order, and what it writes. tests/unit has its statistics."""

import csv
import json
import re
import signal
import statistics
from datetime import datetime
from pathlib import Path

import pytest
from devices import Nvidia
from harness import (BUILD, MIB, NO_LEAK_CHECK, SANITIZED, Process, assert_mib, failing, need, need_software_events, run,
                     shell_words, wait_until, work)
from manual import options_in, section
from markup import Page
from pseudo_terminal import Terminal
from saved import needs_timem_report, report, text_of
from skips import not_applicable

BENCH = BUILD / "timem-bench"
NASTY = "a|b `c` <script>x</script> *d* [e](f) \x1b[31m"


def bench(*arguments, status=0, under=(), **options):
    result = run(*under, BENCH, *arguments, **options)
    assert result.status == status and (status != 0 or result.err == ""), result.err
    return result


def logs(word):
    return f"echo {word} >>log"


def logged():
    return Path("log").read_text().split()


def exported(*arguments, **options):
    return json.loads(bench("--export-json", "-", *arguments, **options).out)["results"]


def records(path="runs.json"):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_each_round_runs_each_command_once_in_a_changing_order():
    bench("-r", 25, logs("a"), logs("b"), logs("c"))
    rounds = re.findall("...", "".join(logged()))
    assert len(rounds) == 25 and rounds[0] == "abc" and all(sorted(each) == list("abc") for each in rounds)
    assert len(set(rounds)) > 2


def test_the_commands_around_the_runs():
    bench("-r2", "-w1", "-s", logs("S"), "-c", logs("C"), "-p", logs("p"), "-p", logs("q"), "--conclude", logs("."), logs("a"), logs("b"))
    assert re.fullmatch(r"S(pa\.qb\.|qb\.pa\.){3}C", "".join(logged()))


def test_one_set_up_never_undoes_another():
    arguments = ["-r2", "-L", "v", "1,2", "-s", "echo {v} >built", "-c", logs("c{v}"), "cat built >>log"]
    assert "ran one after the other" in bench(*arguments).out
    assert logged() == ["1", "1", "c1", "2", "2", "c2"]
    Path("log").unlink()
    assert "interleaved" in bench("--order=interleaved", *arguments).out
    assert logged() == ["2", "2", "2", "2", "c1", "c2"]


@pytest.mark.parametrize("arguments", [
    ["-r2", "-w1", "-s", logs("s"), "-p", logs("p"), "-c", logs("c"), logs("a")],
    ["-r2", "-p", logs("p"), "-p", logs("q"), "-n", "first", logs("a"), logs("b")],
    ["-M3", logs("a")],
    ["-m2", "-M2", "-P", "n", "-1", "1", "-s", logs("s{n}"), "-c", logs("c{n}"), "-n", "at {n}", logs("{n}")],
    ["-r1", "-P", "d", "1", "2", "-D", "0.25", logs("{d}"), logs("x{d}")],
    ["-r1", "--parameter-scan", "d", "0.10", "0.3", "--parameter-step-size=0.1", logs("{d}")],
    ["-r1", "-L", "b", r"x\,y,,{a}", "-L", "a", "1,2", "-p", logs("p{a}"), logs("{a}-{b}-{c}"), logs("z")],
    ["-r1", "-N", r"""sh -c 'printf "[%s]" "$@" >>log' - 'a  b' "c\"\d" e\ f '' $HOME * g#h # i"""],
    ["-r1", "-S", "sh -u", logs("$-")],
    ["-r2", "-i", "exit 3", "kill -KILL $$"],
    ["-r2", "--output", "./log", "echo out; echo err >&2"],
    ["-r1", "--output=pipe", "[ -p /dev/stdout ] && head -c 1000000 /dev/zero && " + logs("pipe")],
    ["-r1", "echo $(readlink /proc/$$/fd/0 /proc/$$/fd/1 /proc/$$/fd/2) | tee log"],
], ids=lambda arguments: " ".join(arguments)[:40])
def test_options_mean_what_they_do_in_hyperfine(arguments):
    def outcome(*program):
        Path("log").write_text("")
        assert run(*program, "--export-json", "json", "--export-csv", "csv", *arguments).status == 0
        results = json.loads(Path("json").read_text())["results"]
        # Later versions of hyperfine add this one.
        shapes = [{name: type(value) for name, value in each.items() if name != "memory_usage_byte"} for each in results]
        rows = [(list(row), [cell for name, cell in row.items() if name.startswith(("command", "parameter"))]) for row in csv.DictReader(open("csv"))]
        return logged(), shapes, rows, [(each["command"], each.get("parameters"), each["exit_codes"], len(each["times"])) for each in results]

    assert outcome(BENCH, "--order=sequential") == outcome(need("hyperfine"))


def test_the_tables_are_laid_out_as_hyperfines():
    def tables(program):
        kinds = ["markdown", "orgmode", "asciidoc"]
        assert run(program, "-N", "-r2", "-u", "second", *[f"--export-{kind}={kind}" for kind in kinds], "sleep 0.001").status == 0
        return [re.sub(r"\d", "0", re.sub(r"pass:c\[(.*)\]", r"\1", Path(kind).read_text())).split() for kind in kinds]

    assert tables(BENCH) == tables(need("hyperfine"))


def test_the_rows_of_those_tables_can_be_told_apart():
    def names(*arguments):
        return re.findall(r"^\| `(.*)`", bench("-N", "-r1", "--export-markdown", "-", *arguments).out, re.M)

    assert names("-L", "level", "1,2", "-C", "touch {level}", "true") == ["true (level=1)", "true (level=2)"] and Path("2").exists()
    assert names("--reference", "true", "--reference-name", "old", "-n", "new", "true") == ["old", "new"]


def test_the_exports_agree_with_the_records():
    result, = exported("-r5", "--json", "runs.json", "sleep 0.01")
    record, = records()
    assert result["times"] == [each["metrics"]["wall_s"] for each in record["runs"]] and len(result["times"]) == 5
    for name, function in dict(mean=statistics.mean, stddev=statistics.stdev, median=statistics.median, min=min, max=max).items():
        assert result[name] == pytest.approx(function(result["times"]), abs=1e-8)
    assert result["user"] == pytest.approx(record["summary"]["user_s"]["mean"], abs=1e-6)
    assert (record["command"], record["shell"], record["repeat"]["planned"]) == (["sleep 0.01"], "sh", 5)
    for each in [record, *record["runs"]]:
        assert all(each["notes"].get(name) for name, value in each["metrics"].items() if value is None)


def test_the_memory_of_the_tree_and_counters_are_compared():
    need_software_events()
    tree = shell_words(work("fork 2 [ hold 40 meet 2 sleep 150 ] wait"))
    out = bench("-N", "-r3", "-e", "page-faults", "--json", "runs.json", "-n", "tree", "-n", "one", tree, shell_words(work("hold 20"))).out
    assert re.search(r"times the memory.* times the page-faults", out.splitlines()[0])
    assert_mib(records()[0]["metrics"]["peak_memory_bytes"], 80)
    assert [each["tags"] for each in records()] == [{"name": "tree"}, {"name": "one"}]


def test_gpus_are_measured_only_if_asked():
    nvidia = Nvidia()
    for flags, count in [([], 0), (["--gpu"], 1)]:
        out = bench(*flags, "-r1", "--json", "runs.json", "sleep 0.1", under=nvidia.under, env=nvidia.env).out
        assert len(records()[0]["gpus"]) == out.count("gpu energy") == count


def test_the_start_of_the_shell_is_subtracted():
    Path("slow").write_text('sleep 0.05; eval "$2"')
    out = bench("-r2", "-S", "sh slow", "--json", "runs.json", "sleep 0.3").out
    left_out = float(re.search(r"the times leave out ([\d.]+) ms", out)[1]) / 1000
    first, second = records()[0]["runs"]
    between = datetime.fromisoformat(second["started"]) - datetime.fromisoformat(first["started"])
    assert left_out >= 0.05 and 0.35 <= first["metrics"]["wall_s"] + left_out < between.total_seconds() + 0.002
    assert first["notes"]["wall_s"].startswith("less ")


def test_without_a_number_of_runs_it_picks_one_and_shows_its_progress():
    with Terminal([BENCH, "-N", "--export-json", "json", "true"]) as terminal:
        terminal.expect(r"\[#+-+\] run \d+ of \d+; about .* to go")
        terminal.expect(r"\x1b\[K\x1b\[1mtrue takes")
        assert terminal.finish() == 0
    assert len(json.loads(Path("json").read_text())["results"][0]["times"]) > 10


def test_many_runs_do_not_raise_the_memory_of_later_ones():
    if SANITIZED:
        not_applicable("the sanitizers keep freed memory")
    bench("-N", "-r400", "--json", "runs.json", "true")
    sizes = [each["metrics"]["max_rss_bytes"] for each in records()[0]["runs"]]
    assert max(sizes[-50:]) < max(sizes[:50]) + MIB / 2


def test_styles():
    assert bench("-r1", "--style=none", "true").out == ""
    assert "\x1b" not in bench("-r1", "true").out and "\x1b[1m" in bench("-r1", "--style=color", "true").out
    assert "run 1 of 1" in run(BENCH, "-r1", "--style=full", "true").err
    assert re.search(r"takes \d\.\d{3} s", bench("-r1", "-usecond", "true").out)


def test_input_and_shown_output():
    Path("in").write_text("text\n")
    result = run(BENCH, "-r2", "--input", "in", "--show-output", "--style=none", "cat; echo error >&2")
    assert (result.status, result.out, result.err) == (0, "text\n" * 2, "error\n" * 2)


def test_a_failure_ends_the_runs_and_keeps_those_before_it():
    result = bench("-r9", "-c", "touch cleaned", "--json", "runs.json", "-n", "fine", "-n", "flaky", "true", logs("x") + "; [ $(wc -l <log) -lt 4 ]", status=1)
    assert result.err.startswith("timem-bench: flaky: exit status 1; --show-output") and "cut short" in result.out
    assert [records()[1]["repeat"]["counted"], records()[1]["exit"]["status"]] == [3, 1] and Path("cleaned").exists()
    assert "exit 3: 2 of 2 runs failed, which is ignored" in bench("-r2", "-i", "exit 3").out


@pytest.mark.parametrize("arguments, message", [
    (["-i", "-N", "no-such-program"], "no-such-program: could not be run"),
    (["-i", "--timeout=50ms", "sleep 60"], "timed out"),
    (["-i", "-p", "exit 4", "true"], "true: the command of --prepare failed: exit status 4"),
    (["-s", "false", "true"], "--setup failed"),
    (["-S", "no-such-shell", "true"], "--shell: could not be run"),
])
def test_failures_that_are_never_ignored(arguments, message):
    result = bench(*arguments, status=1)
    assert message in result.err and result.out == ""


def test_ctrl_c_keeps_what_was_measured():
    stalls = logs("x") + "; [ $(wc -l <log) -lt 4 ] || { echo stalled; exec sleep 60; }"
    with Terminal([BENCH, "-r9", "--show-output", "-c", "touch cleaned", "--export-json", "json", "--json", "runs.json", stalls, "true"]) as terminal:
        terminal.expect("stalled")
        terminal.type("\x03")
        terminal.expect("cut short")
        assert terminal.finish() == -signal.SIGINT and "failed" not in terminal.screen
    assert json.loads(Path("json").read_text())["results"][0]["exit_codes"] == [0, 0, 0] and Path("cleaned").exists()
    assert [each["repeat"]["stopped_by"] for each in records()] == [signal.SIGINT] * 2


def test_so_does_a_signal_at_any_moment():
    with Process([BENCH, "-r100000", "-c", "touch cleaned", "--export-json", "json", logs("x")]) as process:
        wait_until(lambda: Path("log").exists() and len(logged()) > 3)
        process.terminate()
        assert process.finish().status == 128 + signal.SIGTERM
    assert len(json.loads(Path("json").read_text())["results"][0]["times"]) >= 3 and Path("cleaned").exists()


@pytest.mark.parametrize("arguments, message", [
    (["-r", "0"], "not a number of runs"), (["-m5", "-M2"], "at least 5 runs and at most 2"),
    (["-n", "a", "-n", "b"], "2 times, for 1 command"), (["-p", "a", "-p", "b"], "--prepare is given 2 times"),
    (["-P", "n", "2", "1"], "1 is less than 2"), (["-P", "n", "0.1", "1"], "needs --parameter-step-size"),
    (["-P", "n", "1", "x"], "'x' is not a number"), (["-P", "n", "1", "2", "-D", "0"], "more than 0"),
    (["-D", "1"], "needs --parameter-scan"), (["-P", "n", "1"], "requires VAR MIN MAX"),
    (["-P", "n", "1", "999999999999"], "more than 10000"), (["-P", "n", "1", "200", "-P", "m", "1", "200"], "more than 10000"),
    (["-L", "a", "1", "-L", "a", "2"], "two parameters"), (["-L", "", "1"], "the name of a parameter"),
    (["--output", "file"], "write './file'"), (["--style", "loud"], "none of auto, basic"), (["--repeat", "3"], "did you mean '--runs'"),
    (["-N", "a 'b"], "quote is not closed"), (["-N", " "], "names no program"), (["--input", "missing"], "missing: No such file"),
    (["--export-json", "no/dir"], "no/dir"), (["--json", "x", "--html", "./x"], "two outputs"), (["-e", "no-such-event"], "no-such-event"),
    (["--json", "-", "--html", "/dev/stdout"], "two outputs"), (["--output=null", "--output=pipe"], "must have the same output"), (["--reference-name", "old"], "needs --reference"),
])
def test_bad_options_run_nothing(arguments, message):
    assert message in bench("touch ran", *arguments, status=125).err
    assert not Path("ran").exists()


def test_an_output_that_fails_does_not_cost_the_others():
    result = bench("-r1", "--json", "/dev/full", "--export-csv", "csv", "true", status=125)
    assert "No space left" in result.err and "true takes" in result.out and Path("csv").exists()


def test_names_stay_text():
    out = bench("-r2", "-n", NASTY, "-n", "=1+1", "--html", "page", "--export-markdown", "md", "--export-csv", "csv", "true", "true").out
    visible = NASTY.replace("\x1b", r"\x1b")
    page = Page("page")
    assert "\x1b" not in out and page.all("tbody")[0].texts("th") == [visible, "=1+1"] and len(page.charts["Each run"].all("circle")) >= 2
    assert Path("md").read_text().splitlines()[2].startswith("| ``" + visible.replace("|", r"\|") + "`` | ")
    assert [row["command"] for row in csv.DictReader(open("csv"))] == [visible, "'=1+1"]


@needs_timem_report
def test_a_scan_over_threads_and_its_records_give_the_same_scaling():
    out = bench("-r2", "-L", "threads", "1,2,4", "--json", "runs.json", "--html", "page", "true {threads}", "echo {threads}").out
    assert [each["tags"] for each in records()] == [{"threads": value} for value in "112244"]
    tables = out[out.index("  median wall"):]
    assert re.findall("scaling of (.*)", tables) == ["true {threads}", "echo {threads}"]
    assert text_of("--by", "threads", "runs.json").endswith(tables)
    assert len(Page("page").charts["Speed-up by threads"].all("circle")) == 3
    assert "speed-up" not in bench("-r1", "-L", "size", "1,2", "true").out


@needs_timem_report
def test_the_records_feed_a_gate():
    bench("-N", "-r6", "--json", "runs.json", "-n", "old", "-n", "new", "true", shell_words(work("hold 100")))
    result = report("--compare", "runs.json", "--budget", "max_rss=+20M", "--json", "-")
    comparison = json.loads(result.out)
    assert (result.status, comparison["a"]["name"], comparison["paired"]) == (123, "true [name=old]", True)
    assert "[name=new]: max_rss_bytes rose by" in result.err
    assert "parallel" not in text_of("runs.json")


def test_the_manual_has_every_option():
    assert "--parameter-scan" in options_in(bench("--help").out) == options_in(section("OPTIONS", "timem-bench"))


def test_runs_that_cannot_be_read_back_are_a_failure():
    under = [*failing("read", "EIO"), "-P", "/memfd:timem-runs", "-P", "/memfd:timem-runs (deleted)"]
    assert "2 of 2 runs could not be kept" in bench("-N", "-r", 2, "true", status=125, under=under, env=NO_LEAK_CHECK).err
