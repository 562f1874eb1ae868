"""The code of docs/recipes.md, so that tests run it as it is written."""

import re

from harness import SOURCE


def recipe(heading):
    """The blocks of code under a heading."""
    section = (SOURCE / "docs" / "recipes.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"(?ms)^```\w*\n(.*?)^```", section)
