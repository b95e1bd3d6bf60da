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
    """Word 2003, later versions and the strict standard use the same names, each in namespaces of its own."""
    for element in root.iter():
        element.tag = sys.intern(element.tag.rpartition("}")[2])
        if attributes := element.items():  # an element gets a dictionary only when it is asked for one
            element.attrib = {name.rpartition("}")[2]: value for name, value in attributes}
    return root


def from_2003(root: Element) -> Element:
    for element in root.iter():
        element.tag = _RENAMED.get(element.tag, element.tag)
        element.attrib = {_RENAMED.get(name, name): value for name, value in element.attrib.items()}
        if element.tag == "numFmt":
            element.set("val", _CODES.get(element.get("val", ""), "decimal"))
    return root


def value(element: Element | None, path: str) -> str | None:
    """A property's value. One that is present without a value is switched on."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val", "on")


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def _by(root: Element | None, tag: str, key: str) -> dict[str | None, Element]:
    return {} if root is None else {element.get(key): element for element in root.findall(tag)}


class Styles:
    def __init__(self, root: Element | None) -> None:
        self._styles = _by(root, "style", "styleId")
        self._known: dict[tuple[str | None, str], str | None] = {}

    def lineage(self, name: str | None) -> Iterator[tuple[str, Element]]:
        """A style, and those that it is based on."""
        seen = set()
        while name is not None and name in self._styles and name not in seen:
            seen.add(name)
            yield name, self._styles[name]
            name = value(self._styles[name], "basedOn")

    def setting(self, element: Element, path: str, *styles: str | None) -> str | None:
        """The element's own, or else that of the first style which has one."""
        for name in styles:
            if (name, path) not in self._known:
                inherited = (value(style, path) for _, style in self.lineage(name))
                self._known[name, path] = next(filter(None, inherited), None)
        return value(element, path) or next(filter(None, (self._known[name, path] for name in styles)), None)


class Numbering:
    """Counts a document's lists as its paragraphs go by."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists, self._definitions = _by(root, "num", "numId"), _by(root, "abstractNum", "abstractNumId")
        self._linked = {value(each, "styleLink"): each for each in self._definitions.values()}
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)  # lists of one definition count together
        self._begun: set[tuple[Element, int]] = set()

    def _definition(self, listed: Element) -> Element | None:
        definition = self._definitions.get(value(listed, "abstractNumId"))
        link = value(definition, "numStyleLink")
        return self._linked.get(link) if link else definition

    def _depth(self, paragraph: Element, style: str | None, levels: list[Element | None]) -> int:
        if (given := self._styles.setting(paragraph, "pPr/numPr/ilvl", style)) is not None:
            return min(max(int(given), 0), LEVELS - 1)
        names = {name for name, _ in self._styles.lineage(style)}
        return next((depth for depth, level in enumerate(levels) if value(level, "pStyle") in names), 0)

    def next(self, paragraph: Element, style: str | None) -> str:
        """What Word prints before the paragraph, unless that is a bullet."""
        listed = self._lists.get(self._styles.setting(paragraph, "pPr/numPr/numId", style))
        if listed is None or (definition := self._definition(listed)) is None:
            return ""
        overrides, shared = _by(listed, "lvlOverride", "ilvl"), _by(definition, "lvl", "ilvl")
        own = {depth: level for depth, each in overrides.items() if (level := each.find("lvl")) is not None}
        levels = [(shared | own).get(str(depth)) for depth in range(LEVELS)]
        depth, counts = self._depth(paragraph, style, levels), self._counts[definition]
        for above in range(depth + 1):
            restart = value(overrides.get(str(above)), "startOverride")
            if above not in counts or (restart and (listed, above) not in self._begun):
                counts[above] = int(restart or value(levels[above], "start") or 1)
            elif above == depth:
                counts[above] += 1
            self._begun.add((listed, above))
        for below in range(depth + 1, LEVELS):
            if depth < int(value(levels[below], "lvlRestart") or below):
                counts.pop(below, None)
        return _printed(levels, depth, counts)


def _printed(levels: list[Element | None], depth: int, counts: dict[int, int]) -> str:
    def number(place: re.Match[str]) -> str:
        named = int(place[1]) - 1
        style = "decimal" if is_on(value(levels[depth], "isLgl")) else value(levels[named], "numFmt") or "decimal"
        return numeral(counts.get(named, 1), style)

    pattern = None if (level := levels[depth]) is None else level.find("lvlText")
    if pattern is None or value(level, "numFmt") == "bullet":
        return ""
    return _spaced(re.sub("%([1-9])", number, pattern.get("val", "")))


def _spaced(marker: str) -> str:
    """So that item 1. of 500元 does not read as 1.500元. A marker such as 一、 needs no space."""
    return marker if not marker or marker[-1] in "、）．，： " else f"{marker} "
