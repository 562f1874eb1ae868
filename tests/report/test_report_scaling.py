"""Speed-up, efficiency and core-hours in timem-report --by."""

import re

import pytest
from markup import Page
from saved import log, needs_timem_report, record, text_of

pytestmark = needs_timem_report


def timed(wall_s, command="app", status=0, peak_threads=1, **tags):
    return record(command, status, {"tags": {name: str(value) for name, value in tags.items()}}, wall_s=wall_s, peak_threads=peak_threads)


def curves(by, *records):
    """For each table, by its heading: the speed-up, the efficiency and the core-hours of each row."""
    tables = [[re.split(r" {2,}", row.strip()) for row in table.splitlines()] for table in text_of("--by", by, log("log", *records)).split("\n\n")]
    return {table[0][-1]: [row[1:4] for row in table[1:]] for table in tables if "speed-up" in table[0]}


def test_the_figures_are_of_medians_without_failures():
    runs = [timed(900, threads=8), timed(3600, threads=1), *[timed(wall, threads=2) for wall in (9000, 1900, 2000)],
            timed(1, status=1, threads=2), timed(1000, threads=16), timed(5)]
    assert curves("threads", *runs) == {"scaling": [["1.00", "100%", "1.00"], ["1.80", "90%", "1.11"], ["4.00", "50%", "2.00"], ["3.60", "22%", "4.44"]]}
    text = text_of("--by", "threads", "--html", "page", "log")
    assert "the best speed-up is 4.00, at threads=8, with an efficiency of 50%; up to threads=2 that stays above 70%" in text
    page = Page("page")
    assert page.table("workers")["threads=8"]["speed-up"] == "4.00"
    dots = page.charts["Speed-up by threads"].all("circle")
    assert [dot["cx"] for dot in dots] == ["6.25%", "12.50%", "50.00%", "100.00%"]
    heights = [100 - float(dot["cy"][:-1]) for dot in dots]
    assert [height / heights[0] for height in heights] == pytest.approx([1, 1.8, 4, 3.6], rel=0.01)


def test_the_fewest_workers_are_the_base_and_ranks_multiply_threads():
    assert curves("ranks", timed(3600, ranks=4, threads=2), timed(2400, ranks=8, threads=2)) == {
        "scaling": [["1.00", "100%", "8.00"], ["1.50", "75%", "10.7"]]}


def test_commands_and_other_tags_are_kept_apart():
    runs = [timed(wall / jobs if size == 1 else wall, f"app{number} -j{jobs}", jobs=jobs, size=size)
            for jobs in (1, 2) for number, wall in [(1, 100), (2, 50)] for size in (1, 2)]
    assert {title: rows[1][0] for title, rows in curves("jobs", *runs).items()} == {
        f"scaling of app{number} -j{{jobs}} (size={size})": speedup for number in (1, 2) for size, speedup in [(1, "2.00"), (2, "1.00")]}


@pytest.mark.parametrize("command, tags, title", [
    ("{app} -j{jobs} -n {jobs}000", {}, "{app} -j{{jobs}} -n *"),
    ("run -n {jobs}000", {"kind": "{app}"}, "run -n * (kind={app})"),
    ("run {letter}", {"kind": "{app}"}, "kind={app}"),
    ("{app} -j{jobs}", {"id": "{letter}"}, "{app} -j{{jobs}}"),
])
def test_even_if_something_else_differs_in_every_run(command, tags, title):
    cases = [({"app": "old", "jobs": 1, "letter": "a"}, 8), ({"app": "old", "jobs": 2, "letter": "b"}, 8),
             ({"app": "new", "jobs": 1, "letter": "c"}, 2), ({"app": "new", "jobs": 2, "letter": "d"}, 1)]
    runs = [timed(wall, command.format(**case), jobs=case["jobs"], **{name: value.format(**case) for name, value in tags.items()}) for case, wall in cases]
    assert {heading: rows[1][0] for heading, rows in curves("jobs", *runs).items()} == {
        "scaling of " + title.format(app=app): speedup for app, speedup in [("old", "1.00"), ("new", "2.00")]}


def test_but_not_if_they_differ_in_every_run():
    assert curves("threads", timed(4, "app a", threads=1, id=7), timed(1, "app b", threads=4, id=8))["scaling"][1][0] == "4.00"


def test_only_numbers_of_workers_scale():
    assert curves("size", timed(2, size=1), timed(1, size=2)) == {}
    assert curves("threads", timed(2, threads=1), timed(1, threads="all")) == curves("threads", timed(2, threads=2)) == {}
    assert curves("n", timed(1, n=1), timed(2, peak_threads=5, n=4)) == {}
    assert curves("n", timed(2, n=1), timed(1, peak_threads=5, n=4))["scaling"][1][:2] == ["2.00", "50%"]
