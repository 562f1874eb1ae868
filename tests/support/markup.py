"""A page as a tree, read strictly: every element is closed, and none is a stranger."""

import re
from html.parser import HTMLParser
from pathlib import Path

VOID = {"meta"}
KNOWN = VOID | set("""html head title style body main header footer script h1 h2 p b i em span time code details summary
                      div dl dt dd figure figcaption svg line text path rect circle
                      table thead tbody tfoot tr th td""".split())
NUMBER = r"-?\d+(\.\d+)?"
PLACES = {"x", "y", "x1", "x2", "y1", "y2", "cx", "cy", "width", "height"}


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, dict(attributes), []

    def __getitem__(self, name):
        return self.attributes[name]

    @property
    def text(self):
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    def all(self, selector):
        """Descendants by tag, or by .class."""
        found = []
        for child in self.children:
            if isinstance(child, Element):
                if selector == child.tag or selector in ["." + name for name in child.attributes.get("class", "").split()]:
                    found.append(child)
                found += child.all(selector)
        return found

    def texts(self, selector):
        return [element.text for element in self.all(selector)]


class Parser(HTMLParser):
    def __init__(self, root):
        super().__init__()
        self.open = [root]

    def handle_starttag(self, tag, attributes):
        assert tag in KNOWN
        for name, value in attributes:
            assert not name.startswith("on") and name not in ("src", "href")
            assert name not in PLACES or re.fullmatch(NUMBER + "%?", value)
            assert name != "d" or re.fullmatch(r"[MHVZ\d ]*", value)
            assert name != "style" or re.fullmatch(rf"--\w+:{NUMBER}%?", value)
        element = Element(tag, attributes)
        self.open[-1].children.append(element)
        if tag not in VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


class Page(Element):
    def __init__(self, path):
        super().__init__("", [])
        self.path = Path(path).resolve()
        self.source = self.path.read_bytes().decode("utf-8")
        parser = Parser(self)
        parser.feed(self.source)
        assert parser.open == [self] and len(self.all("script")) == len(self.all("style")) == 1
        assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", self.source)
        assert not re.search(r"\b(nan|inf)\b", self.all("main")[0].text)
        self.notices = self.texts(".notice")
        self.tiles = {tile.texts("dt")[0]: [text for text in tile.texts("dd") if text]
                      for tiles in self.all(".tiles") for tile in tiles.all("div")}
        self.charts = {figure.texts("b")[0]: figure for figure in self.all("figure")}

    def table(self, names):
        """The rows of the table with this first heading, by their names."""
        table, = [table for table in self.all("table") if table.texts("th")[0] == names]
        headings, *rows = [row.texts("th") + row.texts("td") for row in table.all("tr")]
        assert all(len(row) == len(headings) for row in rows)
        return {row[0]: dict(zip(headings, row)) for row in rows}

    def values(self, chart, curve):
        """What the pointer would show for a curve, slot by slot."""
        key, = [key for key in self.charts[chart].all(".key") if key.texts("span") == [curve]]
        return key["data-values"].splitlines()
