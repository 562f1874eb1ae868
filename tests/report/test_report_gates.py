"""What a CI job asks of timem-report: budgets on changes, verdicts, Markdown, pages and a build's parallelism."""

import csv
import json
import os
import random
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest
from harness import BUILD, MIB, SANITIZED, need, run, timem
from markup import Page
from profile_sketches import STACKS, profiled
from recipes import recipe
from saved import counters, log, needs_timem_report, record, report, rows, text_of
from sketches import render, rich, series, sketch
from skips import not_applicable

pytestmark = needs_timem_report


def runs(name, *times, **changes):
    return log(name, *(record(wall_s=time, cpu_s=time, **changes) for time in times))


def line(text, label):
    return [row[12:] for row in text.splitlines() if row.startswith(f"  {label:9} ")]


STEADY = 9.99, 10, 10.01


@pytest.mark.parametrize("times, budget, status, said", [
    ((11.99, 12, 12.01), "cpu=+10%", 123, "cpu_s rose by 20.0%, over its budget of +10% and beyond noise"),
    ((10.99, 11, 11.01), "cpu=+10%", 0, "cpu_s rose by 10.0%, within its budget of +10%"),
    ((4.99, 5, 5.01), "cpu=+0%", 0, "cpu_s fell by 50.0%, within its budget of +0%"),
    ((8, 12, 16), "cpu = +10 %", 0, "cpu_s rose by 20.0%, over its budget of +10% but within noise; more runs would tell"),
    ((12,), "cpu=+10%", 123, "cpu_s rose by 20.0%, over its budget of +10%; the noise is not known"),
    ((11.99, 12, 12.01), "wall=+1500ms", 123, "wall_s rose by 2.00 s, over its budget of +1.50 s and beyond noise"),
    ((11.99, 12, 12.01), "wall=11", 123, "wall_s is 12.00 s in B, over its budget of 11.00 s"),
    (STEADY, "peak_memory=+1M", 0, "peak_memory_bytes did not change, within its budget of +1.0 MiB"),
    (STEADY, "gpu_energy=+5%", 123, "gpu_energy_j cannot meet its budget: it was not measured in A"),
])
def test_budgets(times, budget, status, said):
    result = report("--compare", runs("a", *STEADY), runs("b", *times), "--budget", budget, "--json", "out")
    assert (result.status, line(result.out, "budget")) == (status, [said])
    assert result.err == (f"timem-report: b: {said}\n" if status or "more runs" in said else "")
    assert [(budget["met"], budget["text"]) for budget in json.load(open("out"))["budgets"]] == [(status == 0, said)]


def test_a_failure_passes_no_gate():
    broken = log("b", record(cpu_s=1), record(cpu_s=1), record(status=1, cpu_s=1))
    result = report("--compare", runs("a", *STEADY), broken, "--budget", "cpu=+10%")
    assert result.status == 123 and "runs of B failed" in result.err
    result = report("--compare", runs("a", 99, status=1), runs("b", 1), "--budget", "cpu=+10%")
    assert result.status == 123 and "runs of A failed" in result.err and line(result.out, "speed")[0].startswith("not known")


def test_budgets_on_events_and_on_growth_from_nothing():
    a, b = runs("a", 1, members=counters(cycles=100, stalls=0)), runs("b", 1, members=counters(cycles=104, stalls=1))
    assert [report("--compare", a, b, "--budget", budget).status for budget in ("CYCLES=+5%", "cycles=+3%", "stalls=+900%")] == [0, 123, 123]


@pytest.mark.parametrize("arguments, said", [
    (["--budget", "cpu=+10%", "a"], "a change needs --compare"), (["--compare", "a", "a", "--budget", "cpu=+ten%"], "not a change such as"),
    (["--compare", "a", "a", "--budget", "cpus=+1%"], "did you mean cpu_s"), (["--compare", "a", "a", "--budget", "cpu=-5%"], "not a duration"),
    (["--compare", *"a" * 27], "up to 26"),
])
def test_refusals(arguments, said):
    runs("a", 1)
    result = report(*arguments)
    assert (result.status, result.out) == (125, "") and said in result.err


def test_timem_points_to_compare():
    assert "is for timem-report --compare" in timem("--budget", "cpu=+10%", "true").err


@pytest.mark.parametrize("times, said", [
    ((27.99, 28, 28.01), "B is 2.80 times slower than A"), ((4.99, 5, 5.01), "B is 2.00 times faster than A"),
    (STEADY, "no clear difference in speed; one of less than 0.4% would not show"),
    ((20,), "B was 2.00 times slower than A, which may be noise"),
])
def test_slower_or_faster_in_words(times, said):
    assert line(text_of("--compare", runs("a", *STEADY), runs("b", *times)), "speed") == [said]


def test_more_than_two_sides():
    sides = runs("a", *STEADY), runs("b", 4.99, 5, 5.01), runs("c", 19.99, 20, 20.01)
    result = report("--compare", *sides, "--budget", "wall=+10%", "--json", "j", "--csv", "v", "--html", "p")
    assert line(result.out, "speed") == ["B is 2.00 times faster than A", "C is 2.00 times slower than A"]
    assert result.status == 123 and result.err.startswith("timem-report: c: wall_s rose by 100.0%")
    assert [json.loads(row)["b"]["path"] for row in open("j")] == ["b", "c"]
    assert [(row["b_path"], row["b"]) for row in csv.DictReader(open("v")) if row["figure"] == "wall_s"] == [("b", "5"), ("c", "20")]
    assert Page("p").texts("h1") == ["From A to B", "From A to C"]


def in_turn(load, **factors):
    """A round for each level of the load."""
    return [sketch(level * factor, 1000 * turn + 100 * place, command=[name])
            for turn, level in enumerate(load) for place, (name, factor) in enumerate(factors.items())]


LOAD = 10, 20, 10, 30, 20, 30


def test_each_command_of_one_log_is_a_side():
    runs = in_turn(LOAD[:2], old=1, new=2) + [sketch(5, command=["old"], tags={"n": "1"})]
    result = report("--compare", log("l", *runs), "--csv", "v")
    assert line(result.out, "A") + line(result.out, "B") + line(result.out, "C") == [
        *["l: 2 runs on node; old"] * 2, "l: 2 runs on node; new", "l: 1 run on node; old [n=1]"]
    assert "commands differ" not in result.out
    assert [(row["b_path"], row["b"]) for row in csv.DictReader(open("v")) if row["figure"] == "wall_s"] == [("new", "30"), ("old [n=1]", "5")]
    result = report("--compare", log("l", *(sketch(command=[f"c{n}"]) for n in range(27))))
    assert (result.status, result.out) == (125, "") and "l:27: there are more than 26 commands" in result.err


def test_runs_that_took_turns_are_paired():
    def outcome(old, new):
        result = report("--compare", log("a", *old), log("b", *new), "--budget", "cpu=+10%", "--json", "-")
        comparison = json.loads(result.out)
        return result.status, comparison["paired"], round(comparison["figures"]["cpu_s"]["noise"], 2)

    runs = in_turn(LOAD, old=1, new=1.5)
    old, new = runs[::2], runs[1::2]
    # The differences deviate by sqrt(20), and Student's t for 5 degrees of freedom at 99% is 4.032.
    assert outcome(old, new) == (123, True, 7.36)
    assert "by a paired t-test" in text_of("--compare", log("l", *runs))
    later = [sketch(1.5 * level, 9000 + 100 * turn) for turn, level in enumerate(LOAD)]
    for sides in (old, later), (old, new[:-1]), (old[:5], new[:5]):
        assert outcome(*sides)[:2] == (0, False)


def changed_functions(a, b):
    functions = json.loads(text_of("--compare", "--json", "-", log("a", a), log("b", b)))["functions"]
    return {function["name"]: function["change"] for function in functions}


def test_which_functions_got_slower():
    old = profiled({("old", ("solve", "old")): 6, ("old", ("deflate", "libz.so.1.2")): 2, ("old", ("gone", "old")): 1}, command=["./old"])
    new = profiled({("new", ("solve", "new")): 8, ("new", ("deflate", "libz.so.1.3")): 2.2}, command=["./new"])
    assert changed_functions(old, new) == {"solve": 2, "gone": -1}
    text = text_of("--compare", "a", "b")
    assert line(text, "profile") == ["solve is slower by 2.00 s; gone is faster by 1.00 s"]
    # 3.3 deviations of 2,800 samples of 5 ms.
    assert rows("\n\n" + text.split("\n\n")[-1])[1] == ["6.00 s", "8.00 s", "+2.00 s", "873.1 ms", "slower", "solve"]
    assert "since B lacks a profile" in text_of("--compare", "a", log("b", sketch()))


def test_a_python_function_answers_for_its_native_calls():
    def side(seconds):
        return profiled({("python3", ("main", "m.py"), ("squeeze", "m.py"), ("deflate", "libz.so.1")): seconds})
    assert changed_functions(side(2), side(5)) == {"squeeze": 3, "deflate": 3}


def test_chance_makes_no_function_slower():
    noise = random.Random(1)

    def sampled():
        names = noise.choices(range(40), [1 / (1 + n) for n in range(40)], k=2000)
        return profiled({("app", f"f{n}"): names.count(n) / 200 for n in range(40)})
    assert sum(len(changed_functions(sampled(), sampled())) for _ in range(10)) == 0


def test_a_suite_of_series_has_noise():
    def suite(name, *lists):
        return log(name, *(series(*(record(f"app {number}", cpu_s=time) for time in times)) for number, times in enumerate(lists)))

    def gate(*lists):
        a = suite("a", (10, 9, 11), (20, 18, 22))
        result = report("--compare", a, suite("b", *lists), "--budget", "cpu=+10%", "--json", "out")
        return result.status, json.load(open("out"))["figures"]["cpu_s"]["noise"]

    # Each side's deviation is 1 + 2, and 4.604 is critical at 4 degrees of freedom.
    noise = pytest.approx(4.604 * 3 * (2 / 3) ** 0.5, rel=1e-4)
    assert gate((10, 9, 11), (30, 28, 32)) == (0, noise)
    assert gate((10, 9, 11), (32, 30, 34)) == (123, noise)
    assert gate((10,), (30, 28, 32)) == (123, None)


def test_runs_that_vary_widen_a_function_s_noise():
    def side(*times):
        return series(*(profiled({("app", "solve"): time}) for time in times))
    assert changed_functions(side(6, 10, 14), side(8, 12, 16)) == {}
    assert changed_functions(side(9.9, 10, 10.1), side(11.9, 12, 12.1)) == {"solve": 2}


def test_the_page_of_a_comparison():
    word = "<script>alert(1)</script>"
    a = log(word.replace("/", ""), *(profiled(STACKS, time, command=[word]) for time in STEADY))
    b = log("b", *(profiled(STACKS | {("app", word): 10}, time + 10, command=[word]) for time in STEADY))
    assert report("--compare", a, b, "--budget", "cpu=+10%", "--html", "p").status == 123
    page = Page("p")
    assert page.notices == ["Speed B is 2.00 times slower than A", f"Profile {word} is slower by 10.00 s",
                            "Budget cpu_s rose by 100.0%, over its budget of +10% and beyond noise"]
    assert page.tiles["Wall time"] == ["+100.0%", "from 10.00 s to 20.00 s, beyond noise"]
    assert page.table("figure")["cpu"]["B"] == "20.00 s" and page.table("function")[f"{word} (app)"]["verdict"] == "slower"


def rendered(markdown):
    """As GitHub's own library reads it. Nothing but tables, code and timem's emphasis may come of it."""
    extensions = [word for name in ("table", "autolink", "strikethrough", "footnotes") for word in ("-e", name)]
    result = run(need("cmark-gfm"), "--unsafe", *extensions, markdown)
    tree = ElementTree.fromstring(f"<body>{result.out}</body>")
    assert {element.tag for element in tree.iter()} <= set("body h3 p table thead tbody tr th td code strong".split())
    # GitHub makes links and pictures of these afterwards, wherever they are not code.
    outside_code = "".join((element.text or "") * (element.tag != "code") + (element.tail or "") for element in tree.iter())
    assert not set(outside_code) & set("@#$")
    return tree


def cells(tree):
    return [[["".join(cell.itertext()) for cell in row] for row in table.iter("tr")] for table in tree.iter("table")]


MARKUP = ["a|b", "a\\|b", "`", "``x` y", "*a* _b_ ~~c~~", "[x](http://e.org)", "![i](x)", "<b>&amp;", "@root #1 :smile: $x$",
          "www.example.org", "ends in \\", "[^1]"]


@pytest.mark.parametrize("word", MARKUP)
def test_users_text_stays_text_in_markdown(word):
    made = rich(word) | {"profile": profiled({("app", "f" + word): 1})["profile"], "tags": {"key": word}}
    text = text_of("-i", "--processes", log("one", made))
    tree = rendered(render("--markdown", made))
    assert "".join(tree.find("h3").itertext()) == text.splitlines()[0]
    assert {word, f"f{word} (app)"} <= {row[0] for table in cells(tree) for row in table}
    assert ["note", f"{word}: {word}"] in cells(tree)[0]
    name = log(word.replace("/", ""), made)
    text_of("--compare", "--markdown", "m", name, name)
    assert cells(rendered("m"))[0][1][1].startswith(f"{name}: 1 run on {word}")


def test_markdown_has_the_figures_of_the_text():
    records = [sketch(2, command=["cc", "a.c"]), sketch(6, command=["cc", "b.c"], start_s=1)]
    assert cells(rendered(render("--markdown", *records)))[1] == [row[-1:] + row[:-1] for row in rows(text_of("records.json"))]
    text_of("--each", "--markdown", "m", "records.json")
    assert [title.text for title in rendered("m").iter("h3")] == ["timem: cc a.c", "timem: cc b.c"]
    text_of("--compare", "--markdown", "m", runs("a", 9, 10, 11), runs("b", 19, 20, 21))
    assert cells(rendered("m"))[1][:2] == [["figure", "A", "B", "change", "noise", "verdict"],
                                           ["wall", "10.00 s", "20.00 s", "+100.0%", "37.6%", "beyond noise"]]
    text_of("--compare", "--markdown", "m", *[log("a", sketch(metrics={"peak_memory_upper_bytes": 101 * MIB}))] * 2)
    assert [row[0] for row in cells(rendered("m"))[1][1:]] == ["wall", "cpu", "memory"]


def test_timem_adds_markdown_to_a_summary():
    for _ in range(2):
        timem("-qa", "--markdown", "m", "true")
    assert [table[1][0] for table in cells(rendered("m"))] == ["wall", "wall"]


def step(name, start_s, wall_s):
    return sketch(wall_s, start_s, command=["cc", name])


def test_the_parallelism_of_a_build():
    steps = step("gen.c", 0, 2), step("a.c", 2, 4), step("b.c", 2, 3), step("c.c", 3, 2), step("link", 7, 3)
    page, text = Page(render("--html", *steps)), text_of("records.json")
    assert line(text, "parallel") == ["1.40 runs at a time on average, and 3 at most; one ran alone for 6.00 s (60% of the time)"]
    assert line(text, "alone") == ["for 3.00 s: cc link", "for 2.00 s: cc gen.c", "for 1.00 s: cc a.c"]
    assert [row["alone"] for row in page.table("command").values()] == ["1.00 s", "0.00 ms", "3.00 s", "2.00 s", "0.00 ms", "6.00 s"]


def test_runs_in_turn():
    assert line(text_of(log("l", step("a.c", 0, 2), step("b.c", 2, 2))), "parallel") == ["1.00 runs at a time on average; each ran alone"]
    assert "parallel" not in text_of(log("l", step("a.c", 0, 2), step("a.c", 2, 2)))


def test_the_recipe_for_cmake():
    if SANITIZED:
        not_applicable("the plain build runs the recipe")
    need("cmake"), need("c++")
    Path("CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.21)\nproject(two C CXX)\n"
                                      "add_executable(in_c a.c)\nadd_executable(in_cxx b.cpp)\n")
    for name in "a.c", "b.cpp":
        Path(name).write_text("int main(void) { return 0; }\n")
    result = run("sh", "-ec", recipe("A build's costliest files")[1], env={"PATH": f"{BUILD}:{os.environ['PATH']}", "MAKEFLAGS": ""})
    assert result.returncode == 0 and "timem: 4 records" in result.out, result.err
    names = [row[-1] for row in rows(text_of("build.log"))]
    assert all(any(word in name for name in names) for word in ("a.c", "b.cpp", "-o in_c", "-o in_cxx"))
