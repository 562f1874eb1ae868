"""--html: what the page says, and how it looks and behaves in Chromium."""

import base64
import os
import re
from pathlib import Path

import pytest
from browser import browser
from devices import Nvidia
from harness import MIB, measure, measure_until, timem, work
from markup import Page
from ranks import by_hand, needs_timem_mpi
from saved import needs_timem_report
from sketches import GIB, damaged, job, process, render, rich, series, sketch, steady

MARKUP = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "</title></svg></style>&amp;<!--", "<u>'\"%s%n"]


def page_of(*records):
    return Page(render("--html", *records))


def ticks(page, chart, axis):
    return page.charts[chart].texts(f".{axis}")


def test_a_live_run():
    result = measure_until(lambda row: row["memory_bytes"] > 50 * MIB and row["processes"] == 2, "--html", "p.html",
                           *work("fork 1 [ name kid hold 60 read 8 await ] wait exit 3"))
    page = Page("p.html")
    assert result.status == 3 and page.notices[0] == "Failed exit status 3"
    for tile, line in ("Wall time", "wall"), ("CPU time", "cpu"), ("Peak memory", "memory"):
        assert re.search(rf"^  {line} +{page.tiles[tile][0]}", result.err, re.M)
    assert {"CPU, in cores", "Memory", "I/O", "Processes"} <= page.charts.keys()
    highest = max(row["memory_bytes"] for row in result.record["timeline"])
    assert f"{highest / MIB:.1f} MiB" in page.values("Memory", "held")
    assert [title.split(" fork 1")[0] for title in page.charts["Processes"].texts("title")] == ["work", "work"]
    assert page.table("program")["kid"]["processes"] == "1"
    metrics = page.table("metric")
    assert list(metrics) == list(result.metrics)
    for name, value in result.metrics.items():
        assert (metrics[name]["value"] == "not measured") == (value is None)
        assert result.notes.get(name, "") in metrics[name]["meaning"]


def test_a_command_that_cannot_run():
    assert timem("--html", "p.html", "./absent").status == 127
    page = Page("p.html")
    assert page.notices[0] == "Failed could not be run: No such file or directory"
    assert not page.tiles and not page.charts


def test_a_run_without_samples():
    timem("--html", "p.html", "--disable-sampling", "true")
    page = Page("p.html")
    assert page.notices[0] == "Succeeded exit status 0" and not page.charts
    assert "no timeline" in page.texts(".remark")[0]


def test_the_words_of_a_command_stay_text():
    timem("--html", "p.html", "true", *MARKUP, b"\xff\x1b[31m", "größe\u202e")
    heading, = Page("p.html").texts("h1")
    assert all(word in heading for word in MARKUP[:3])
    assert heading.endswith(r"$'\xff\x1b[31m' $'größe\xe2\x80\xae'")


def test_a_long_command_keeps_its_ends_and_its_characters():
    timem("--html", "p.html", "true", *["€" * 30000] * 10, "last")
    page = Page("p.html")
    heading, = page.texts("h1")
    assert re.fullmatch("true €+ ... €+ last", heading) and len(heading) < 300
    assert len(page.texts("code")[0]) > 10000 and len(page.source) < 100_000


def test_regions_threads_and_the_heap():
    measure("--html", "p.html", "--preload=threads,heap", *work("push a repeat 3 [ push <b> pop - ] pop a thread 2 [ spin 1 ] join"))
    page = Page("p.html")
    assert {name: row["calls"] for name, row in page.table("region").items()} == {"a": "1", "<b>": "3"}
    assert [name.attributes.get("style") for name in page.all("th") if name.text in ("a", "<b>")] == [None, "--indent:2"]
    assert "work" in page.table("thread") and "host" in page.table("heap")


def test_gpus():
    nvidia = Nvidia(2)
    nvidia.set(1, total=32 * GIB)
    with nvidia.run("--gpu", "--html", "p.html") as run:
        nvidia.show(1, used=30 * GIB, temp=81)
        run.end()
    page = Page("p.html")
    row = page.table("GPU")["1: Fake NVIDIA GPU 1"]
    assert (row["peak power"], row["peak memory"], row["hottest"]) == ("101 W", "30.0 GiB", "81 °C")
    assert "201 W" in page.values("GPU power", "drawn") and "0%" in page.values("GPU use", "the busiest")
    assert "installed 80.0 GiB" in page.charts["GPU 0 memory"].text and set(page.values("GPU 0 memory", "held")) == {"1.0 GiB"}
    assert "installed 32.0 GiB" in page.charts["GPU 1 memory"].text and page.values("GPU 1 memory", "held")[-1] == "30.0 GiB"


def test_a_series_and_its_budgets():
    result = measure("--html", "p.html", "--repeat", 4, "--warmup", 1, "--budget", "wall=1h", "--budget", "max_rss=1k", "true")
    page = Page("p.html")
    verdicts = [notice for notice in page.notices if not notice.startswith("Note")]
    assert result.status == 123 and [re.match("Over budget|Budget (not )?met", v)[0] for v in verdicts] == [
        "Over budget", "Budget met", "Budget not met"]
    assert "Counted: 4 of 4, after 1 to warm up." in page.texts(".remark")
    assert len(page.values("Wall time, run by run", "each")) == 4
    walls = sorted(page.values("Wall time, run by run", "each"), key=lambda text: float(text.split()[0]) * (1 if "ms" in text else 1000))
    row = page.table("figure")["wall"]
    assert (row["min"], row["median"], row["max"]) == (walls[0], page.tiles["Wall time"][0], walls[-1])
    places = [dot["cx"] for dot in page.all(".dots")[1].all("circle")]
    assert {"0%", "100%"} <= set(places)


def test_a_series_that_fails():
    timem("--html", "p.html", "--repeat", 5, "sh", "-c", "echo >>log; [ $(wc -l <log) -lt 3 ]")
    page = Page("p.html")
    assert page.notices[0] == "Failed exit status 1" and "Counted: 2 of 5. Run 3 failed." in page.texts(".remark")
    assert page.values("Wall time, run by run", "failed") == ["", "", "1"]


def test_a_series_keeps_the_runs_before_one_that_cannot_start():
    Path("once").write_text('#!/bin/sh\nrm "$0"\n')
    Path("once").chmod(0o755)
    assert timem("--html", "p.html", "--repeat", 3, "./once").status == 127
    page = Page("p.html")
    assert "Wall time" in page.tiles and "Counted: 1 of 3. Run 2 failed." in page.texts(".remark")


@needs_timem_mpi
def test_live_ranks():
    by_hand([["true"], ["false"], ["true"]], "--html", "p.html")
    page = Page("p.html")
    assert page.notices[0] == f"Failed exit status 1, rank 1 on {os.uname().nodename}"
    assert [name.split()[0] for name in page.table("rank")] == ["0", "1", "2"]


@needs_timem_report
class TestSavedRecords:
    @pytest.mark.parametrize("wall_s, expected", [
        (0.004, ["0", "0.5 ms", "1 ms"]), (0.3, ["0", "50 ms", "100 ms"]), (1.9, ["0", "0.2 s", "0.4 s"]),
        (140, ["0", "15 s", "30 s"]), (3000, ["0", "5 min", "10 min"]), (86400, ["0", "3 h", "6 h"]),
        (7 * 86400, ["0", "1 d", "2 d"]), (400 * 86400, ["0", "50 d", "100 d"])])
    def test_all_charts_have_the_same_round_times(self, wall_s, expected):
        page = page_of(sketch(wall_s, timeline=steady(wall_s, 4), processes=[process("a", 0, wall_s), process("b", 0, 0)]))
        assert len(page.charts) == 4 and len({tuple(ticks(page, chart, "x")) for chart in page.charts}) == 1
        assert ticks(page, "Memory", "x")[:3] == expected

    @pytest.mark.parametrize("peak, expected", [
        (700, ["0", "200 B", "400 B", "600 B", "800 B"]), (GIB, ["0", "0.2 GiB", "0.4 GiB", "0.6 GiB", "0.8 GiB", "1 GiB"]),
        (130 * MIB, ["0", "50 MiB", "100 MiB", "150 MiB"]), (30 << 40, ["0", "10 TiB", "20 TiB", "30 TiB"])])
    def test_levels_are_round(self, peak, expected):
        assert ticks(page_of(sketch(timeline=steady(10, 4, memory_bytes=peak))), "Memory", "y") == expected

    def test_curves_and_limits_are_drawn_to_scale(self):
        page = page_of(sketch(timeline=steady(10, 2, cores=3), limits={"memory_bytes": 400 * MIB, "cpus": 4}))
        paths = {chart: {path["class"].split()[0]: path["d"] for path in page.charts[chart].all("path")} for chart in page.charts}
        assert (paths["Memory"]["edge"], paths["Memory"]["limit"]) == ("M0 750H5000V750H10000", "M0 0H10000")
        assert paths["CPU, in cores"]["edge"] == "M0 250H5000V250H10000"
        assert page.values("I/O", "read") == ["1.0 MiB/s"] * 2
        assert page.tiles["Peak memory"] == ["100.0 MiB", "25% of the 400.0 MiB limit"]

    def test_a_far_limit_stays_in_the_legend(self):
        chart = page_of(sketch(timeline=steady(10, 2), limits={"memory_bytes": 64 * GIB})).charts["Memory"]
        assert "limit 64.0 GiB, above the chart" in chart.text and chart.texts(".y")[-1] == "100 MiB"

    def test_a_rise_just_before_the_end_is_drawn(self):
        rows = steady(10, 2)
        rows[2] |= {"memory_bytes": 150 * MIB, "processes": 0}
        assert page_of(sketch(timeline=rows)).values("Memory", "held") == ["100.0 MiB", "150.0 MiB"]

    def test_what_was_not_measured_is_a_gap(self):
        rows = steady(10, 5)
        rows[2] |= {"memory_bytes": None, "read_bytes": None}
        rows[5] |= {"memory_bytes": 0, "processes": 0}
        page = page_of(sketch(timeline=rows))
        assert page.values("Memory", "held") == ["100.0 MiB", "not measured", "100.0 MiB", "100.0 MiB", "not measured"]
        assert page.charts["Memory"].all(".edge")[0]["d"] == "M0 0H2000M4000 0H6000V0H8000"
        assert page.values("I/O", "read") == ["1.0 MiB/s", "not measured"] + ["1.0 MiB/s"] * 3

    def test_a_last_sliver_makes_no_spike(self):
        rows = steady(10, 5)
        rows.append(rows[-1] | {"time_s": 10.0001, "read_bytes": 12 * MIB})
        assert page_of(sketch(timeline=rows)).values("I/O", "read") == ["1.0 MiB/s"] * 4 + ["2.0 MiB/s"]

    def test_one_row(self):
        assert not page_of(sketch(timeline=steady(10, 1)[:1])).charts
        page = page_of(sketch(timeline=steady(10, 1)[1:]))
        assert page.values("Memory", "held") == ["100.0 MiB"] and page.values("CPU, in cores", "busy") == ["1"]

    @pytest.mark.parametrize("count", [500, 501, 502, 999, 20000])
    def test_a_long_timeline_keeps_its_peaks(self, count):
        rows = steady(1000, count)
        rows[count // 3] |= {"memory_bytes": 3 * GIB, "cpu_percent": 800}
        page = page_of(sketch(1000, timeline=rows))
        held = page.values("Memory", "held")
        assert held.count("3.0 GiB") == 1 and 250 <= len(held) <= 500 and len(page.source) < 120_000
        assert set(page.values("CPU, in cores", "busy")) == {"1"} and "8" in page.values("CPU, in cores", "in bursts")
        assert page.all(".stack")[0]["data-ends"].split()[-1] == "100"

    def test_warnings_and_advice_come_first(self):
        page = page_of(sketch(limits={"slurm_memory_bytes": 8 * GIB}, notes={"a": "odd", "b": "odd", "c": "dull"}, warnings=["a", "b"]))
        assert page.notices == ["Succeeded exit status 0", "Note a, b: odd", "Advice --mem=150M would have fitted this command alone, with --time=0:05:00"]
        assert page.table("subject")["c"]["note"] == "dull"

    def test_counters(self):
        counters = {"instructions": {"value": 3e9, "coverage": 0.5}, "cycles": {"value": 2e9, "coverage": 1}, "odd": None}
        table = page_of(sketch(counters=counters, notes={"odd": "no such event"})).table("event")
        assert [(row["count"], row["remarks"]) for row in table.values()] == [
            ("3.00 G", "1.50 per cycle; 50.0% coverage"), ("2.00 G", ""), ("not measured", "no such event")]

    def test_ten_thousand_ranks(self):
        record = job(10000, missing={77, *range(4000, 4120)})
        ranks = {rank["rank"]: rank for rank in record["ranks"]}
        ranks[6001]["metrics"]["peak_memory_bytes"] = 7 * GIB
        ranks[6001]["node_memory"]["peak_memory_bytes"] += 5 * GIB
        ranks[1234]["metrics"]["cpu_s"] = 100
        ranks[9000]["exit"] = {"status": 137, "signal": 9}
        page = page_of(record)
        assert len(page.source) < 200_000
        assert page.notices[0] == "Failed killed by SIGKILL, rank 9000 on nid0900"
        assert page.notices[-4:-2] == ["Missing ranks 77, 4000 to 4119", "Ranks that failed or were stopped 9000"]
        assert page.notices[-2].endswith("but rank 1234 on nid0123 has 100.00 s")
        assert page.notices[-1].endswith("but rank 6001 on nid0600 has 7.0 GiB")
        assert {"1234 on nid0123", "6001 on nid0600", "9000 on nid0900; killed by SIGKILL"} <= page.table("rank").keys()
        assert page.table("figure")["memory"]["rank of max"] == "6001"
        missing = page.values("Wall time", "missing")
        assert sum(int(count or 0) for count in missing) == 121 and missing[100:103] == ["40"] * 3
        assert page.values("Wall time", "highest")[100] == "not measured"
        assert "nid0600" in page.table("node") and len(page.table("node")) <= 15

    def test_even_ranks_have_no_outlier(self):
        page = page_of(job(40))
        assert [notice.split()[0] for notice in page.notices] == ["Succeeded", "Balance"]
        assert len(page.table("rank")) == 40 and len(page.table("node")) == 4

    @pytest.mark.parametrize("word", MARKUP)
    def test_all_words_of_a_record_stay_text(self, word):
        page = page_of(rich(word))
        for names in "event", "region", "function", "subject":
            assert any(word in name for name in page.table(names))
        assert any(word in name for name in page.table("rank")) and word in page.all(".stack")[1]["data-names"]
        ranking = page_of(sketch(command=[word, "x" * 100]), sketch(command=[word]))
        assert len(ranking.table("command")) == 3

    def test_damaged_records(self):
        for seed in range(25):
            whole = rich() | {"nodes": []}
            page = page_of(damaged(series(whole, whole) if seed % 3 == 0 else whole, seed))
            assert "Wall time" in page.tiles and len(page.source) < 150_000, seed

    def test_a_ranking(self):
        page = page_of(sketch(2, 0, command=["a"]), sketch(3, 1, status=1, command=["b"]), sketch(1, 2.5, command=["c"]))
        assert page.notices == ["Failed 1 of 3"] and page.tiles["Elapsed"][0] == "4.00 s"
        assert [(row["wall"], row["status"]) for row in page.table("command").values()] == [
            ("3.00 s", "1"), ("2.00 s", "0"), ("1.00 s", "0"), ("6.00 s", "")]
        assert {bar.texts("text")[0]: (bar["x"], bar["width"], bar["y"]) for bar in page.all(".span")} == {
            "a": ("0.00%", "50.00%", "0.0"), "b": ("25.00%", "75.00%", "18.0"), "c": ("62.50%", "25.00%", "0.0")}
        load = page.values("Load", "runs at a time")
        assert (load[0], load[200], load[280], load[-1]) == ("1", "2", "1", "1")

    def test_a_ranking_says_what_its_totals_lack(self):
        page = page_of(job(4, missing={1}) | {"nodes": [], "command": ["job"]}, sketch(metrics={"cpu_s": None}, started=None))
        assert page.notices == ["Incomplete 1 of 2", "Note ranks: some never reported, so the figures are too low in 1 of 2 records",
                                "Note cpu: not measured in 1 of 2 records"]
        assert [row["missing ranks"] for row in page.table("command").values()] == ["1", "", ""] and "Elapsed" not in page.tiles

    def test_a_ranking_draws_a_series_at_its_whole_length(self):
        page = page_of(series(sketch(2, 0), sketch(2, 3), sketch(4, 6)), sketch(1, 1))
        assert page.tiles["Elapsed"][0] == "10.00 s" and [bar["width"] for bar in page.all(".span")] == ["100.00%", "10.00%"]

    def test_a_ranking_of_unsampled_runs_has_their_largest_processes(self):
        page = page_of(*[sketch(metrics={"peak_memory_bytes": None, "max_rss_bytes": n * MIB}) for n in (1, 2)])
        assert page.tiles["Peak memory"] == ["2.0 MiB", "of the largest process"]
        assert page.table("command")["total, or the highest peak"]["largest process"] == "2.0 MiB"

    def test_part_of_a_job_is_not_called_the_whole(self):
        assert page_of(job(3, missing={1, 2})).tiles["Peak memory"][1] == "of only 1 of 3 ranks"

    def test_a_ranking_names_the_file_of_a_compilers_call(self):
        commands = [["cc", *["-Wall"] * 30, "-c", f"src/{name}.c", "-O2"] for name in "ab"]
        page = page_of(*[sketch(command=command) for command in commands])
        assert sorted(text for bar in page.all(".span") for text in bar.texts("text")) == ["a.c", "b.c"]
        name = page.all("tbody")[0].all("th")[0]
        assert "src/a.c" in name.text and len(name.text) < 100 and name["title"] == " ".join(commands[0])

    def test_a_long_ranking_has_the_highest_of_each_column(self):
        records = [sketch(1 + n / 1000, n, command=[f"job{n}"]) for n in range(2500)]
        records[700]["metrics"]["peak_memory_bytes"] = GIB
        records[800]["exit"] = {"status": 1, "code": 1}
        page = page_of(*records)
        *names, total = table = page.table("command")
        assert {"job2499", "job2300", "job700", "job800"} <= set(names) and "job1000" not in names
        assert table[total]["wall"] == "1h33m43s"
        assert page.texts(".remark")[-1].startswith(f"The table has {len(names)} of the 2500 runs")


def contrast(*colours):
    """As WCAG 2 defines it."""
    def luminance(colour):
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)]
        return sum(weight * (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4)
                   for weight, part in zip((0.2126, 0.7152, 0.0722), parts))

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@needs_timem_report
class TestInChromium:
    def test_the_page_needs_nothing_and_may_load_nothing(self, browser):
        browser.open(render("--html", rich(MARKUP[1])))
        assert browser.ask("performance.getEntriesByType('resource').length") == 0
        Path("neighbour.js").write_text("document.title = 'loaded'")
        refused = browser.driver.execute_async_script("""
            document.addEventListener('securitypolicyviolation', event => arguments[0](event.effectiveDirective));
            document.body.append(Object.assign(document.createElement('script'), {src: 'neighbour.js', onload: () => arguments[0]()}))""")
        browser.console()
        assert refused == "script-src-elem"

    def test_values_follow_the_pointer_and_the_keys(self, browser):
        rows = steady(10, 5, cores=2)
        rows[4]["memory_bytes"] = GIB
        browser.open(render("--html", sketch(timeline=rows, processes=[process("<u>a", 0, 10), process("b", 1, 2)])))
        browser.point(".plot", 0.7)
        assert browser.texts(".tip") == ["6.00 s to 8.00 s\nbusy 2", "held 1.0 GiB", "read 1.0 MiB/s"]
        browser.point(".span rect")
        assert browser.texts(".tip")[-1].startswith("'<u>a', pid 8: seen from 0.00 ms to 10.00 s")
        browser.point("h1")
        assert browser.texts(".tip") == []
        keys = pytest.importorskip("selenium.webdriver").Keys
        browser.find(".stack").send_keys(keys.END, keys.LEFT)
        assert browser.texts(".tip")[1] == "held 1.0 GiB" and browser.console() == []

    def test_the_name_of_a_host_stays_text_under_the_pointer(self, browser):
        browser.open(render("--html", rich(MARKUP[1])))
        browser.point("[aria-label='Charts over the ranks'] .plot", 0.05)
        assert browser.texts(".tip b") == [f"rank 0: {MARKUP[1]}"] and browser.ask("all('img').length") == 0

    def test_a_click_sorts_by_value(self, browser):
        sizes = {"a10": 900 * MIB, "a9": 2 * GIB, "b": None, "c": 5000}
        browser.open(render("--html", *[sketch(command=[name], metrics={"peak_memory_bytes": size}) for name, size in sizes.items()]))
        column = browser.texts("thead th").index("memory") + 1
        for place, expected in (column, "a9 a10 c b"), (column, "c a10 a9 b"), (1, "a9 a10 b c"):
            browser.find(f"thead th:nth-child({place}) button").click()
            assert browser.texts("tbody th") == expected.split()
        assert browser.texts("[aria-sort=ascending]") == ["command"] and len(browser.texts("tfoot th")) == 1

    def test_charts_are_drawn_without_script(self, browser):
        browser.open(render("--html", sketch(timeline=steady(10, 2))), script=False)
        plot, area = [browser.ask(f"all('figure')[1].querySelector('{part}').getBoundingClientRect()") for part in (".plot", ".area")]
        assert plot["width"] > 800 and all(area[side] == pytest.approx(plot[side], abs=1) for side in ("left", "right", "top", "bottom"))

    @pytest.mark.parametrize("width", [360, 700, 1400])
    def test_nothing_sticks_out_or_collides(self, browser, width):
        record = rich("long" * 40) | {"timeline": steady(590, 8, memory_bytes=990 * MIB)}
        browser.open(render("--html", record), width=width)
        for share in 0.02, 0.45, 0.55, 0.98:
            browser.point(".plot", share)
            assert browser.ask("document.documentElement.scrollWidth") == width
            assert browser.ask("Math.min(...all('.y, .tip').map(e => e.getBoundingClientRect().left))") >= 0
        for boxes in browser.ask("all('.plot').map(p => [...p.querySelectorAll('.x')].map(e => e.getBoundingClientRect()).filter(b => b.width))"):
            assert len(boxes) >= 2 and all(left["right"] < right["left"] for left, right in zip(boxes, boxes[1:]))

    @pytest.mark.parametrize("scheme, media, is_dark", [("light", "screen", False), ("dark", "screen", True), ("dark", "print", False)])
    def test_text_stands_out_in_light_and_dark(self, browser, scheme, media, is_dark):
        browser.open(render("--html", rich()), scheme=scheme, media=media)
        paper = browser.ask("getComputedStyle(document.body).backgroundColor")
        assert (contrast(paper, "0 0 0") < 2) == is_dark
        inks = browser.ask("[...new Set(all('h1, dt, td, .notice b, .key i').map(e => getComputedStyle(e).color)"
                           ".concat(all('.x, .span rect').map(e => getComputedStyle(e).fill)))]")
        assert len(inks) > 4 and min(contrast(paper, ink) for ink in inks) >= 4.5

    def test_print_has_every_column(self, browser):
        browser.open(render("--html", rich()), width=700, media="print")
        assert browser.ask("Math.max(...all('td').map(e => e.getBoundingClientRect().right))") <= 700
        assert base64.b64decode(browser.command("Page.printToPDF")["data"]).startswith(b"%PDF")
