"""timem-report --compare."""

import csv
import json

import pytest
from harness import timem
from saved import counters, log, needs_timem_report, record, report, rows, text_of

pytestmark = needs_timem_report


def runs(name, *walls, **changes):
    return log(name, *(record(wall_s=wall, **changes) for wall in walls))


def compared(a, b):
    return json.loads(text_of("--compare", "--json", "-", a, b))


def test_a_change_beyond_the_noise():
    a, b = runs("a", 9, 10, 11), runs("b", 19, 20, 21)
    # t is 12.247 at 4 degrees of freedom, where 4.604 is critical.
    assert compared(a, b)["figures"]["wall_s"] == pytest.approx({
        "a": 10, "b": 20, "change": 10, "change_percent": 100, "a_stddev": 1, "b_stddev": 1, "a_count": 3, "b_count": 3,
        "noise": 4.604 * (2 / 3) ** 0.5, "p_value": 0.000255217, "exceeds_noise": True}, rel=1e-4)
    text = text_of("--compare", a, b)
    assert rows(text)[1] == ["10.00 s", "20.00 s", "+100.0%", "37.6%", "beyond noise", "wall"]
    assert rows(text)[2][2:] == ["0%", "0.0%", "within noise", "user"] and "Welch" in text


def test_a_change_too_small_to_show_has_no_sign():
    assert rows(text_of("--compare", runs("a", 10), runs("b", 9.999)))[1][2] == "0.0%"


def test_few_runs_need_a_greater_change():
    assert rows(text_of("--compare", runs("a", 9, 11), runs("b", 19, 21)))[1][-2] == "within noise"


def test_single_runs_cannot_tell():
    a, b = runs("a", 10), runs("b", 4, 5, 6)
    text = text_of("--compare", a, b)
    assert rows(text)[1] == ["10.00 s", "5.00 s", "-50.0%", "wall"] and "cannot tell a change from noise" in text
    row = next(csv.DictReader(text_of("--compare", "--csv", "-", a, b).splitlines()))
    assert [row[name] for name in ["figure", "change", "noise", "exceeds_noise"]] == ["wall_s", "-5", "", ""]


def test_a_series_counts_as_its_runs():
    timem("-q", "--json", "series.json", "--repeat", "3", "--budget", "peak_memory=1", "true")
    series = json.load(open("series.json"))
    result = compared("series.json", log("runs", *series["runs"]))
    wall = result["figures"]["wall_s"]
    assert (wall["a_count"], wall["b_count"], wall["change"], result["warnings"]) == (3, 3, 0, [])
    assert wall["a"] == pytest.approx(series["summary"]["wall_s"]["mean"], abs=2e-6)


def test_failed_runs_are_left_out_unless_all_failed():
    result = compared(log("a", record(wall_s=5), record(status=1, wall_s=0.1), record(wall_s=7)), runs("b", 1, status=2))
    assert (result["figures"]["wall_s"]["a"], result["figures"]["wall_s"]["b"]) == (6, 1)
    assert result["warnings"] == ["in A, 1 of 3 runs failed or are incomplete; they are left out",
                                  "in B, 1 of 1 runs failed or are incomplete; its figures may be of part of the work"]


def test_what_differs_besides_is_said():
    a = runs("a", 1, members=counters(cycles=100, only_a=1))
    b = runs("b", 1, command="other", members={"host": "elsewhere", **counters(CYCLES=150, only_b=0)})
    result = compared(a, b)
    assert result["warnings"] == ["the commands differ", "the hosts differ"]
    assert [result["figures"][name]["change"] for name in ["cycles", "only_a", "only_b"]] == [50, None, None]
    assert "gpu_energy_j" not in result["figures"] and "the hosts differ" in report("--compare", "--csv", "-", a, b).err


def test_builds_are_compared_by_their_totals_and_commands():
    a = log("a", record("cc a.c", wall_s=1, peak_memory_bytes=5), record("cc b.c", wall_s=2, peak_memory_bytes=7))
    b = log("b", record("cc new.c", wall_s=1, read_bytes=None), record("cc b.c", wall_s=2.5), record("cc a.c", wall_s=4))
    result = compared(a, b)
    figures = result["figures"]
    assert (result["basis"], result["warnings"]) == ("totals", ["the totals are of 2 and of 3 records"])
    assert [figures["wall_s"][name] for name in ["a", "b", "exceeds_noise"]] == [3, 7.5, None]
    assert (figures["peak_memory_bytes"]["a"], figures["read_bytes"]["b"]) == (7, None)
    assert [[*command.values()] for command in result["commands"]] == [["cc a.c", 1, 4], ["cc new.c", None, 1], ["cc b.c", 2, 2.5]]
    assert "1.00 s  4.00 s  +300.0%  cc a.c\n  (2 more" in text_of("--compare", "--top", "1", a, b)


def test_a_side_without_records():
    result = report("--compare", runs("a", 1), "missing")
    assert (result.status, result.out) == (125, "") and "missing: No such file" in result.err
