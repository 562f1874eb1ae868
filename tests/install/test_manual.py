"""The manual, the help and the docs agree with the program."""

import re

import pytest
from harness import BUILD, SOURCE, built_with, measure, run, timem, work
from manual import OUTPUTS, manual, options_in, section


def options_of(origins):
    rows = re.findall(r"^OPTION\(\w+, (?:0|'(.)'), (?:NULL|\"([^\"]*)\"),(.*)", (SOURCE / "src/cli/measure/options.def").read_text(), re.M)
    rows += [("", name, "") for name in OUTPUTS]
    table = [row[:2] for row in rows if ("MPI" if re.search(r", MPI[,)]", row[2]) else "OWN") in origins]
    return {dashes + name for row in table for dashes, name in zip(["-", "--"], row) if name}


def test_options_of_timem_mpi():
    if not built_with("JANSSON"):
        pytest.skip("timem was built without jansson")
    own = options_of("MPI") | {"-i", "--indiv"}
    assert "--gather" in options_in(run(BUILD / "timem-mpi", "--help").out) - options_in(timem("--help").out) <= own
    assert options_in(section("OPTIONS", "timem-mpi")) == own


def test_options():
    accepted = options_of("GNU|OWN")
    assert {"-a", "--json"} <= options_in(timem("--help").out) <= accepted
    assert options_in(section("OPTIONS")) == accepted


def test_metrics():
    assert re.findall(r"^ {7}([a-z_]+)(?:$| +[A-Z])", section("METRICS"), re.M) == list(measure("true").metrics)


def test_format_letters():
    listed = set(re.findall(r"%([A-Za-z])\b", section("FORMATS")))
    letters = [chr(code) for code in [*range(65, 91), *range(97, 123)] if chr(code) != "T"]
    printed = timem("-f", "\n".join("%" + letter for letter in letters), "true").err.splitlines()
    assert listed == {letter for letter, text in zip(letters, printed) if text != "?" + letter}


def test_members_of_the_record():
    record = measure("--preload=threads,heap,openmp,nccl", *work("push a sleep 10 pop a"), env={"SLURM_JOB_ID": 1}).record
    page = (SOURCE / "docs" / "record.md").read_text()
    groups = [record, record["exit"], record["limits"], record["job"], record["request"], record["advice"], record["context"], record["timeline"][0], record["processes"][0], record["programs"][0],
              record["helper"], record["regions"][0], record["threads"][0]]
    assert [name for group in groups for name in group if f"`{name}`" not in page] == []


def test_modules():
    modules = re.findall(r'^MODULE\(\w+, +"(\w+)"', (SOURCE / "src/base/modules.def").read_text(), re.M)
    listed = re.findall(r"^ {14}([a-z]+)  +\w", section("OPTIONS"), re.M)
    assert len(modules) > 1 and sorted(listed) == sorted(modules)


def test_reason_codes():
    rows = re.findall(r'^REASON\(\w+, "(\w+)", "(.*)"\)', (SOURCE / "src/base/reasons.def").read_text(), re.M)
    page = (SOURCE / "docs" / "record.md").read_text().split("### Reason codes")[1].split("\n## ")[0]
    assert re.findall(r"^\| `(\w+)` \| (.*) \|$", page.replace("\\", ""), re.M) == rows
    record = measure("--disable-gpu", "true").record
    assert record["reasons"]["gpu_energy_j"] == "turned_off"
    assert record["reasons"].keys() == record["notes"].keys() and set(record["reasons"].values()) <= set(dict(rows))


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors_of(page):
    """As GitHub makes them from the headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in re.findall(r"(?m)^#+ (.*)", prose_of(page))}


def test_links():
    links = [(page, *target.partition("#")[::2]) for page in [SOURCE / "README.md", *(SOURCE / "docs").glob("*.md")]
             for target in re.findall(r"\]\((?!https?:)([^)]*)\)", prose_of(page))]
    links += [(page, f"../docs/{name}", "") for page in (SOURCE / "man").glob("*.in") for name in re.findall(r"\w+\.md\b", page.read_text())]
    broken = [f"{page.name}: {name}#{anchor}" for page, name, anchor in links for target in [page.parent / (name or page.name)]
              if not target.is_file() or (anchor and anchor not in anchors_of(target))]
    assert links and broken == []
