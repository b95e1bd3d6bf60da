"""The text of a Word document's body: a line for each paragraph, and a tab between a row's cells."""

import logging
import re
from collections.abc import Callable, Iterable
from xml.etree.ElementTree import Element

from legal_nlp.documents.limits import check_length
from legal_nlp.documents.numerals import raised
from legal_nlp.documents.word.formatting import Numbering, Styles, is_on, value

log = logging.getLogger(__name__)

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0B4": "×", "F0B8": "÷", "F0B1": "±", "F0A3": "≤", "F0B3": "≥", "F0B0": "°", "F02D": "-", "F02B": "+"}
_TICKS = {"F0FE": "☑", "F052": "☑", "F0FC": "✓", "F050": "✓", "F0FD": "☒", "F0A8": "□", "F0A3": "□", "F06F": "□"}
# Tracked removals, properties (which hold tab stops, and Word 2003's headers), and pinyin.
_UNSEEN = ("del", "moveFrom", "pPr", "rPr", "sectPr", "rt")
_HIDING = ("rPr/vanish", "rPr/strike", "rPr/dstrike")
_FRACTION = re.compile(r"\s*EQ\s*\\f\s*\(([^(),]+),([^(),]+)\)\s*", re.IGNORECASE)  # as an old field writes it
_OBJECTS = ("OLEObject", "chart", "relIds")  # the last is a diagram


def _bracketed(term: str) -> str:
    return f"({term})" if any(sign in term for sign in "+-−×÷*/＋－") else term


class Body:
    def __init__(
        self,
        where: object,
        styles: Styles,
        numbering: Numbering,
        notes: Iterable[Element | None],
        embedded: Callable[[str], str],
    ) -> None:
        """`notes` are the parts with footnotes and endnotes, and `embedded` gives the text of a linked file."""
        self._where, self._styles, self._numbering, self._embedded = where, styles, numbering, embedded
        self._notes = {(note.tag, note.get("id")): note for part in notes if part is not None for note in part}
        self._cited: list[Element] = []
        self._alone_in_cell: set[Element] = set()  # paragraphs, whose number may be all that the cell shows
        self._boxes: list[str] = []  # those of the paragraph in hand, which they follow
        self._length = 0

    def text_of(self, body: Element) -> str:
        """Footnotes and endnotes follow it, each with the number that marks its place."""
        text = self._inner(body, None)
        if objects := sum(len(body.findall(f".//{tag}")) for tag in _OBJECTS):
            log.warning(
                "%s: embedded objects, such as spreadsheets and charts, are not read: %d.", self._where, objects
            )
        for number, note in enumerate(list(self._cited), start=1):
            text += f"\n[{number}] {self._inner(note, None).strip()}"
        return "\n".join(line for line in text.split("\n") if line.strip())

    def _inner(self, element: Element, style: str | None) -> str:
        return "".join([self._text(child, style) for child in element])

    def _counted(self, text: str) -> str:
        """A small file can repeat a long number or an embedded page without end."""
        self._length += len(text.strip())
        check_length(self._where, self._length)
        return text

    def _text(self, element: Element, style: str | None) -> str:
        """`style` is that of the paragraph which it stands in."""
        match element.tag:
            case "t":
                return element.text or ""
            case "r":
                return self._run(element, style)
            case "p":
                outer, self._boxes = self._boxes, []
                text, boxes, self._boxes = self._paragraph(element), self._boxes, outer
                return text + "".join(f"\n{box}\n" for box in boxes)
            case "tr":
                return self._row(element)
            case "sym":
                table = _SYMBOLS if element.get("font") == "Symbol" else _TICKS
                return table.get(element.get("char", "").upper(), "\ufffd")
            case "altChunk":
                return self._counted(self._embedded(element.attrib["id"])) + "\n"
            case "AlternateContent":  # the same text box, for new and for old readers
                return self._first_choice(element, style)
            case "footnoteReference" | "endnoteReference":
                return self._cite(self._notes.pop((element.tag.removesuffix("Reference"), element.get("id")), None))
            case "footnote" | "endnote":  # Word 2003 keeps a note in its place
                return self._cite(element)
            case "annotation" if element.get("type") != "Word.Insertion":  # Word 2003's removals and comments
                return ""
            case "f" if element.find("den") is not None:  # a formula's fraction
                return "/".join(_bracketed(self._inner(part, style)) for part in element if part.tag in ("num", "den"))
            case "d":  # a formula's brackets
                sides = ("begChr", "("), ("endChr", ")")
                first, last = (usual if (own := value(element, f"dPr/{tag}")) is None else own for tag, usual in sides)
                return first + ",".join(self._inner(part, style) for part in element.findall("e")) + last
            case "instrText" if fraction := _FRACTION.fullmatch(element.text or ""):
                return "/".join(map(_bracketed, fraction.groups()))
            case "ddList":
                entries = {str(place): entry.get("val", "") for place, entry in enumerate(element.findall("listEntry"))}
                return entries.get(value(element, "result") or value(element, "default") or "0", "")
            case "sup":
                return raised(self._inner(element, style))
            case "checkBox":
                return "☑" if is_on(value(element, "checked") or value(element, "default")) else "□"
            case "txbxContent":
                return self._float(self._inner(element, style))
            case "textpath":  # WordArt
                return self._float(element.get("string", ""))
            case tag if tag in _UNSEEN or tag in _CHARACTERS:
                return _CHARACTERS.get(tag, "")
        return self._inner(element, style)

    def _float(self, text: str) -> str:
        self._boxes.append(text)
        return ""

    def _first_choice(self, choices: Element, style: str | None) -> str:
        boxes = len(self._boxes)
        for choice in choices:
            if (text := self._inner(choice, style)) or len(self._boxes) > boxes:
                return text
        return ""

    def _cite(self, note: Element | None) -> str:
        if note is None:
            return ""
        self._cited.append(note)
        return f"[{len(self._cited)}]"

    def _run(self, run: Element, style: str | None) -> str:
        styles = (self._styles.setting(run, "rPr/rStyle"), style)
        if any(is_on(self._styles.setting(run, path, *styles)) for path in _HIDING):
            return ""
        text = self._inner(run, style)
        return raised(text) if self._styles.setting(run, "rPr/vertAlign", *styles) == "superscript" else text

    def _paragraph(self, paragraph: Element) -> str:
        style = self._styles.setting(paragraph, "pPr/pStyle")
        text = self._inner(paragraph, style).rstrip("\t")
        removed = any(paragraph.find(f"pPr/rPr/{tag}") is not None for tag in ("del", "moveFrom"))
        if removed or (not text and is_on(self._styles.setting(paragraph, "pPr/rPr/vanish"))):
            return text  # with its mark gone, it runs on into the next paragraph, and takes no number
        number = self._counted(self._numbering.next(paragraph, style))
        counts_rows = paragraph in self._alone_in_cell and paragraph.find(".//t") is None
        return f"{number}{text}\n" if text.strip() or counts_rows else "\n"

    def _row(self, row: Element) -> str:
        if row.find("trPr/del") is not None:
            return ""
        self._alone_in_cell.update(found[0] for cell in row if len(found := cell.findall("p")) == 1)
        cells = []
        for cell in (cell for cell in row if cell.tag in ("tc", "sdt", "customXml")):
            cells.append("" if cell.find("tcPr/cellDel") is not None else self._inner(cell, None).strip())
            span = value(cell, "tcPr/gridSpan") or ""
            cells += [""] * (int(span) - 1 if span.isdecimal() and len(span) < 3 else 0)
        if sum(map(bool, cells)) == 1:  # a table that only frames the page keeps its paragraphs
            return "\t".join(cells).rstrip("\t") + "\n"
        return "\t".join(cell.replace("\n", " ") for cell in cells).rstrip("\t") + "\n"
