"""Running timem-report, and records of known figures for it to read."""

import json
import re
from pathlib import Path

import pytest
from harness import BUILD, FIXTURES, built_with, run

TIMEM_REPORT = BUILD / "timem-report"
SAMPLE = FIXTURES / "record-format-1.json"
needs_timem_report = pytest.mark.skipif(not built_with("JANSSON"), reason="timem was built without jansson")


def report(*arguments, **options):
    return run(TIMEM_REPORT, *arguments, **options)


def text_of(*arguments, **options):
    result = report(*arguments, **options)
    assert (result.status, result.err) == (0, "")
    return result.out


def record(command="app", status=0, members={}, **metrics):
    """The sample, with these changes."""
    made = {**json.loads(SAMPLE.read_text()), **members}
    made["command"] = command.split(" ") if isinstance(command, str) else command
    made["exit"].update(status=status, code=status)
    made["metrics"].update(metrics)
    return made


def counters(**values):
    return {"counters": {name: {"value": value, "coverage": 1, "user_only": False} for name, value in values.items()}}


def line(made):
    return json.dumps(made, ensure_ascii=False, separators=(",", ":")) + "\n"


def log(name, *records):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(map(line, records)), encoding="utf-8")
    return name


def rows(text):
    """The cells of the lines of the first table, from its headings on; empty cells drop out."""
    return [re.split(r" {2,}", row.strip()) for row in text.split("\n\n")[1].splitlines()]
