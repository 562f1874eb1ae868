"""Reading the built manual pages."""

import re

from harness import BUILD, SOURCE, need, run

OUTPUTS = re.findall(r"^OUTPUT\(\w+, (\w+),", (SOURCE / "src/output/outputs.def").read_text(), re.M)


def manual(page):
    result = run(need("man"), "--warnings", "-l", BUILD / "man" / f"{page}.1", env={"MANWIDTH": "200", "LC_ALL": "C"})
    assert result.err == ""
    return result.out


def section(title, page="timem"):
    return re.search(rf"^{title}\n(.*?)^[A-Z]", manual(page), re.S | re.M)[1]


def options_in(text):
    heads = re.findall(r"^ +(-[^ ].*?)(?:  .*| [A-Za-z]+ .*)?$", text, re.M)
    return {option for head in heads for option in re.findall(r"(?<![\w-])--?[\w?][\w-]*", head)}
