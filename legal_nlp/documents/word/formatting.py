"""What a Word document's styles and lists say of a paragraph: whether it shows, and its automatic number."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from legal_nlp.documents.numerals import numeral

LEVELS = 9
# Word 2003's names for the parts of a list, and its codes for their numerals.
_RENAMED = {"listDef": "abstractNum", "listDefId": "abstractNumId", "ilst": "abstractNumId", "list": "num"}
_RENAMED |= {"listPr": "numPr", "ilfo": "numId", "nfc": "numFmt"}
_CODES = {"1": "upperRoman", "2": "lowerRoman", "3": "upperLetter", "4": "lowerLetter", "10": "ideographDigital"}
_CODES |= {"18": "decimalEnclosedCircle", "23": "bullet", "28": "decimalEnclosedCircle", "30": "ideographTraditional"}
_CODES |= dict.fromkeys(["11", "33", "35", "37", "39"], "chineseCounting") | {"38": "chineseLegal", "255": "none"}


def without_namespaces(root: Element) -> Element:
    """Strip the namespaces, since Word 2003, later versions and the strict standard differ only in those."""
    for element in root.iter():
        element.tag = sys.intern(element.tag.rpartition("}")[2])
        if attributes := element.items():  # an element gets a dictionary only when it is asked for one
            element.attrib = {name.rpartition("}")[2]: value for name, value in attributes}
    return root


def from_2003(root: Element) -> Element:
    """Rename the list elements of a Word 2003 document to those of later versions."""
    for element in root.iter():
        element.tag = _RENAMED.get(element.tag, element.tag)
        element.attrib = {_RENAMED.get(name, name): value for name, value in element.attrib.items()}
        if element.tag == "numFmt":
            element.set("val", _CODES.get(element.get("val", ""), "decimal"))
    return root


def value(element: Element | None, path: str) -> str | None:
    """Return a property's value. One that is present without a value is switched on."""
    child = None if element is None else element.find(path)
    return None if child is None else child.get("val", "on")


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def _children_by(root: Element | None, tag: str, key: str) -> dict[str | None, Element]:
    return {} if root is None else {element.get(key): element for element in root.findall(tag)}


class Styles:
    """A document's styles, with what each inherits."""

    def __init__(self, root: Element | None) -> None:
        self._styles = _children_by(root, "style", "styleId")
        self._cache: dict[tuple[str | None, str], str | None] = {}

    def lineage(self, name: str | None) -> Iterator[tuple[str, Element]]:
        """Yield a style, and those that it is based on."""
        seen = set()
        while name is not None and name in self._styles and name not in seen:
            seen.add(name)
            yield name, self._styles[name]
            name = value(self._styles[name], "basedOn")

    def setting(self, element: Element, path: str, *styles: str | None) -> str | None:
        """Return the element's own setting, or else that of the first style which has one."""
        for name in styles:
            if (name, path) not in self._cache:
                inherited = (value(style, path) for _, style in self.lineage(name))
                self._cache[name, path] = next(filter(None, inherited), None)
        return value(element, path) or next(filter(None, (self._cache[name, path] for name in styles)), None)


class Numbering:
    """Counts a document's lists as its paragraphs go by."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists, self._definitions = (
            _children_by(root, "num", "numId"),
            _children_by(root, "abstractNum", "abstractNumId"),
        )
        self._linked = {value(entry, "styleLink"): entry for entry in self._definitions.values()}
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)  # lists of one definition count together
        self._started: set[tuple[Element, int]] = set()

    def _definition(self, numbered_list: Element) -> Element | None:
        definition = self._definitions.get(value(numbered_list, "abstractNumId"))
        link = value(definition, "numStyleLink")
        return self._linked.get(link) if link else definition

    def _depth(self, paragraph: Element, style: str | None, levels: list[Element | None]) -> int:
        if (given := self._styles.setting(paragraph, "pPr/numPr/ilvl", style)) is not None:
            return min(max(int(given), 0), LEVELS - 1)
        names = {name for name, _ in self._styles.lineage(style)}
        return next((depth for depth, level in enumerate(levels) if value(level, "pStyle") in names), 0)

    def next(self, paragraph: Element, style: str | None) -> str:
        """Count the paragraph, and return the number that Word prints before it. A bullet gives none."""
        numbered_list = self._lists.get(self._styles.setting(paragraph, "pPr/numPr/numId", style))
        definition = None if numbered_list is None else self._definition(numbered_list)
        if numbered_list is None or definition is None:
            return ""
        overrides, shared = _children_by(numbered_list, "lvlOverride", "ilvl"), _children_by(definition, "lvl", "ilvl")
        own = {depth: level for depth, entry in overrides.items() if (level := entry.find("lvl")) is not None}
        levels = [(shared | own).get(str(depth)) for depth in range(LEVELS)]
        depth, counts = self._depth(paragraph, style, levels), self._counts[definition]
        for above in range(depth + 1):
            restart = value(overrides.get(str(above)), "startOverride")
            if above not in counts or (restart and (numbered_list, above) not in self._started):
                counts[above] = int(restart or value(levels[above], "start") or 1)
            elif above == depth:
                counts[above] += 1
            self._started.add((numbered_list, above))
        for below in range(depth + 1, LEVELS):
            if depth < int(value(levels[below], "lvlRestart") or below):
                counts.pop(below, None)
        return _marker(levels, depth, counts)


def _marker(levels: list[Element | None], depth: int, counts: dict[int, int]) -> str:
    def number(place: re.Match[str]) -> str:
        named = int(place[1]) - 1
        style = "decimal" if is_on(value(levels[depth], "isLgl")) else value(levels[named], "numFmt") or "decimal"
        return numeral(counts.get(named, 1), style)

    level = levels[depth]
    pattern = None if level is None else level.find("lvlText")
    if pattern is None or value(level, "numFmt") == "bullet":
        return ""
    return _with_space(re.sub("%([1-9])", number, pattern.get("val", "")))


def _with_space(marker: str) -> str:
    """Add a space, so that item 1. of 500元 does not read as 1.500元. A marker such as 一、 needs none."""
    return marker if not marker or marker[-1] in "、）．，： " else f"{marker} "
