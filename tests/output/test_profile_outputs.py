"""A saved profile as text, CSV, folded stacks, pprof's format and a flame graph."""

import csv
import gzip
import json
import random
import re
from pathlib import Path

import pytest
from browser import browser
from harness import FIXTURES, need, run, timem
from markup import Page
from profile_sketches import STACKS, by_name, profiled
from saved import SAMPLE, log, needs_timem_report, report, rows, text_of
from sketches import render

pytestmark = needs_timem_report

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
REAL = FIXTURES / "record-of-a-profile.json"
NAMES = ["<img src=x onerror=alert(1)>", "</script>\"'&amp;", "Vec<[u8; 32]>", "worker 12", "two\nlines\t\x1b[2J", "=1+1", "größe"]
ODD = {("app", name): 1 + index for index, name in enumerate(NAMES)}


def tables(text):
    return [rows("\n\n" + part) for part in text.split("\n\n")[1:]]


def test_functions_follow_from_the_tree():
    functions = by_name(json.loads(text_of("--json", "-", log("r", profiled(STACKS)))))
    assert {name: (f["self_s"], f["total_s"], f["wait_s"]) for name, f in functions.items()} == {
        "solve": (6, 6, 0), "deflate": (2.5, 2.5, 0), "[system time]": (1, 1, 0), "pack": (0.5, 3, 0),
        "main": (0, 9, 3), "load": (0, 0, 3), "read": (0, 0, 3)}
    assert list(functions)[:4] == ["solve", "deflate", "[system time]", "pack"]


def test_the_sample_opens_whole():
    assert json.loads(text_of("--json", "-", REAL))["profile"] == json.loads(REAL.read_text())["profile"]


def test_the_text_names_the_hot_and_the_waiting():
    text = text_of(log("r", profiled(STACKS)))
    hot, waiting = tables(text)
    assert "  profile   2000       samples at 200 Hz, by perf events; 100% have whole stacks\n" in text
    assert hot[1:3] == [["6.00 s", "60.0%", "6.00 s", "solve (app)"], ["2.50 s", "25.0%", "2.50 s", "deflate (libz.so.1)"]]
    assert waiting[1:] == [["3.00 s", "100.0%", "load (app), in read"]]


def test_the_rows_add_up_and_few_samples_are_said():
    text = text_of(log("r", profiled({("app", f"f{n}"): 0.025 for n in range(20)})))
    assert tables(text)[0][-1] == ["125.0 ms", "25.0%", "(5 more in the record of --json)"]
    assert "a share may be off by 10 points" in text


def test_native_time_goes_to_the_python_function():
    outer, inner = ("main", "/src/app.py"), ("squeeze", "/src/app.py")
    text = text_of(log("r", profiled({("python3", outer): 1, ("python3", outer, inner, ("deflate", "libz.so.1")): 3})))
    assert tables(text)[1][1:] == [["3.00 s", "75.0%", "squeeze (app.py:3), in deflate"], ["1.00 s", "25.0%", "main (app.py:3)"]]


def test_rows_of_functions():
    table = list(csv.DictReader(text_of("--rows", "functions", log("r", profiled(STACKS), profiled(ODD))).splitlines()))
    assert [table[1][column] for column in ("run", "name", "kind", "module", "self_s")] == ["1", "deflate", "native", "libz.so.1", "2.5"]
    assert len(table) == 7 + len(NAMES) and not any(row["name"].startswith("=") for row in table)
    assert "no record has any functions from --profile; those of --functions are regions" in report("--rows", "functions", SAMPLE).err


def test_folded_stacks():
    assert sorted(text_of("--folded", "-", log("r", profiled(STACKS))).splitlines()) == [
        "[system time] 1000000", "app;main;pack 500000", "app;main;pack;deflate 2500000",
        "app;main;solve 4000000", "app;main;solve;solve 2000000"]


def test_flamegraph_pl_reads_them():
    if not FLAMEGRAPH.exists():
        pytest.skip("libdevel-nytprof-perl is not installed")
    result = run(need("perl"), FLAMEGRAPH, render("--folded", profiled(STACKS | ODD)))
    widths = {name: int(count.replace(",", "")) for name, count in re.findall(r"<title>(.*?) \(([\d,]+) samples", result.out)}
    assert result.err == "" and (widths["all"], widths["pack"]) == (38_000_000, 3_000_000)
    assert (widths["Vec([u8: 32])"], widths["worker_12"]) == (3_000_000, 4_000_000)


def pprof(path, *options):
    result = run(need("go"), "tool", "pprof", "-top", "-unit=s", "-nodefraction=0", *options, path, env={"HOME": Path.cwd()})
    assert (result.returncode, result.err) == (0, "")
    return {name: (float(flat), float(total)) for flat, total, name in
            re.findall(r"(?m)^ *([\d.]+)s? +\S+% +\S+% +([\d.]+)s? +\S+%  (.*)$", result.out)}


def test_pprof_reads_cpu_time_and_waits():
    # Enough for several blocks of the gzip file.
    padding = {("app", f"{n:0200}"): 0.01 for n in range(400)}
    path = render("--pprof", profiled(STACKS | ODD | padding))
    assert len(gzip.decompress(path.read_bytes())) > 65536
    cpu = pprof(path)
    assert (cpu["solve"], cpu["pack"], cpu["app"], cpu["größe"]) == ((6, 6), (0.5, 3), (0, 41), (7, 7))
    assert pprof(path, "-sample_index=wait") == {"read": (3, 3), "load": (0, 3), "main": (0, 3), "app": (0, 3)}
    assert any(re.search(r"squeeze \S*app.py:3", name) for name in pprof(render("--pprof", json.loads(REAL.read_text())), "-lines"))


@pytest.mark.parametrize("option", ["--folded", "--pprof"])
def test_a_record_without_a_profile(option):
    result = report(option, "out", SAMPLE)
    assert result.status == 125 and f"{option}: the record has no profile" in result.err and not Path("out").exists()


@pytest.mark.parametrize("node", [[5, 0, 1, 1], [1, 99, 1, 1], [1, 0, -1, 0], [1, 0, 1], [1, None, 1, 1], "x"], ids=str)
def test_a_damaged_tree_is_refused(node):
    record = profiled(STACKS)
    record["profile"]["tree"].insert(1, node)
    result = report(log("r", record))
    assert result.status == 125 and "node 2 of the profile's tree is damaged" in result.err


@pytest.mark.parametrize("value", ["0", "10001", "fast", ""])
def test_a_wrong_rate(value):
    result = timem(f"--profile={value}", "touch", "ran")
    assert result.status == 125 and "samples a second from 1 to 10000" in result.err and not Path("ran").exists()


def test_the_variable_gives_the_rate():
    def rate(value):
        timem("--json", "r.json", "true", env={"TIMEM_PROFILE": value})
        return json.load(open("r.json")).get("profile", {}).get("rate_hz")
    if rate("on") is None:
        pytest.skip("no profile is to be had here")
    assert [rate(value) for value in ("1", "50", "0")] == [199, 50, None]


def test_the_page_has_the_tables_without_script():
    page = Page(render("--html", profiled(STACKS | ODD)))
    assert page.table("function")["main (app)"] == {
        "function": "main (app)", "self": "0.00 ms", "share": "0.0%", "total": "9.00 s", "waited": "3.00 s"}
    assert f"{NAMES[1]} (app)" in page.table("function") and "load (app), in read" in page.table("waiting function")


def widths(browser):
    return browser.ask("Object.fromEntries(all('.graph button').reverse().map(box => [box.textContent, Math.round(parseFloat(box.style.width))]))")


def click(browser, selector, text):
    browser.ask(f"all({selector!r}).find(element => element.textContent == {json.dumps(text)})").click()


def test_zoom_search_and_waiting(browser):
    browser.open(render("--html", profiled(STACKS)))
    whole = {"all": 100, "app": 90, "main": 90, "solve": 60, "pack": 30, "deflate": 25, "[system time]": 10}
    assert widths(browser) == whole
    click(browser, ".graph button", "pack")
    assert widths(browser) == {"all": 100, "app": 100, "main": 100, "pack": 100, "deflate": 83}
    assert browser.texts(".status") == ["3.00 s (30.0%), self 500.0 ms: pack (app)"]
    browser.driver.switch_to.active_element.send_keys("\ue00c")
    assert widths(browser) == whole
    browser.find(".controls input").send_keys("SOL")
    assert browser.texts(".match") == ["solve", "solve"] and browser.texts(".found") == ["Matches: 6.00 s (60.0%)"]
    click(browser, ".mode", "Waiting")
    assert widths(browser) == dict.fromkeys(["all", "app", "main", "load", "read"], 100)
    click(browser, "th button", "total")
    assert browser.texts(".long tbody th")[0] == "main (app)" and browser.console() == []


def test_names_stay_text_in_the_graph(browser):
    browser.open(render("--html", profiled(ODD)))
    assert set(widths(browser)) == {"all", "app", *NAMES} - {NAMES[4]} | {r"two\nlines\t\x1b[2J"}
    assert browser.ask("all('img, .graph button *').length") == 0


def test_fifty_thousand_stacks(browser):
    noise, stacks = random.Random(1), {("app", *[f"deep{n}" for n in range(512)]): 20}
    while len(stacks) < 50_000:
        stacks["app", *(f"f{noise.randrange(15)}" for _ in range(3)), f"leaf{noise.randrange(9000)}"] = 0.005
    stacks["app", "f1", "f2", "f3", "needle"] = 0.02
    path = render("--html", profiled(stacks))
    browser.open(path)
    assert path.stat().st_size < 1_500_000 and 512 < browser.ask("all('.graph button').length") < 3000
    browser.find(".controls input").send_keys("needle")
    assert browser.texts(".found") == ["Matches: 20.0 ms (0.0%)"] and browser.texts(".match") == []
    for depth, name in (2, "f1"), (3, "f2"):
        browser.ask(f"all('.graph button').find(box => box.textContent == '{name}' && box.style.top == '{18 * depth}px')").click()
    browser.ask("all('.graph button').find(box => box.textContent == 'f3' && box.style.top == '72px')").click()
    assert len(browser.texts(".match")) == 1 and browser.console() == []
