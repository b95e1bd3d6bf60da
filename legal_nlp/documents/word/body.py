"""The text of a Word document's body: a line for each paragraph, and a tab between a row's cells."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from xml.etree.ElementTree import Element

from legal_nlp.documents.formats import ReadContext
from legal_nlp.documents.limits import check_length
from legal_nlp.documents.numerals import superscript
from legal_nlp.documents.word.formatting import Numbering, Styles, is_on, value
from legal_nlp.errors import UserError

LARGE_PICTURE = 200  # points each way, which is 7 cm
EMU_PER_POINT = 12_700
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0B4": "×", "F0B8": "÷", "F0B1": "±", "F0A3": "≤", "F0B3": "≥", "F0B0": "°", "F02D": "-", "F02B": "+"}
_TICKS = {"F0FE": "☑", "F052": "☑", "F0FC": "✓", "F050": "✓", "F0FD": "☒", "F0A8": "□", "F0A3": "□", "F06F": "□"}
# Tracked removals, properties (which hold tab stops, and Word 2003's headers), and pinyin.
_SKIPPED_TAGS = ("del", "moveFrom", "pPr", "rPr", "sectPr", "rt")
_HIDING = ("rPr/vanish", "rPr/strike", "rPr/dstrike")
_FRACTION = re.compile(r"\s*EQ\s*\\f\s*\(([^(),]+),([^(),]+)\)\s*", re.IGNORECASE)  # as an old field writes it
_OBJECTS = ("OLEObject", "chart", "relIds")  # the last is a diagram


def _bracketed(term: str) -> str:
    return f"({term})" if any(sign in term for sign in "+-−×÷*/＋－") else term


def _large_picture(frame: Element) -> str | None:
    """Return the link to the picture in a frame, if it is large enough to be a scan, and so no seal or logo."""
    picture, extent = frame.find("graphic/graphicData/pic/blipFill/blip"), frame.find("extent")
    if picture is not None and extent is not None:
        sides = [float(extent.get(side, 0)) / EMU_PER_POINT for side in ("cx", "cy")]
        link = picture.get("embed", "?")
    elif (picture := frame.find("imagedata")) is not None:  # as Word 2003 and WPS write it
        sides = [float(side) for side in re.findall(r"(?:width|height):(\d+(?:\.\d+)?)pt", frame.get("style", ""))]
        link = picture.get("id", "?")
    else:
        return None
    return link if len(sides) == 2 and min(sides) >= LARGE_PICTURE else None


class Body:
    """Walks a document's body, and keeps the count of its lists and notes on the way."""

    def __init__(
        self,
        context: ReadContext,
        styles: Styles,
        numbering: Numbering,
        notes: Iterable[Element | None],
        embedded: Callable[[str], str],
    ) -> None:
        """`notes` are the parts with footnotes and endnotes, and `embedded` returns the text of a linked file."""
        self._context, self._styles, self._numbering, self._embedded = context, styles, numbering, embedded
        self._notes = {(note.tag, note.get("id")): note for part in notes if part is not None for note in part}
        self._cited: list[Element] = []
        self._alone_in_cell: set[Element] = set()  # paragraphs, whose number may be all that the cell shows
        self._boxes: list[str] = []  # those of the paragraph in hand, which they follow
        self._length = self._unread_pictures = 0

    def text_of(self, body: Element) -> str:
        """Return the body's text. Footnotes and endnotes follow it, each with the number that marks its place."""
        text = self._children_text(body, None)
        if objects := sum(len(body.findall(f".//{tag}")) for tag in _OBJECTS):
            self._context.warn(f"embedded objects, such as spreadsheets and charts, that are not read: {objects}")
        if self._unread_pictures:
            hint = "" if self._context.ocr else ", and may be scans that need --ocr"
            self._context.warn(f"large pictures that are not read{hint}: {self._unread_pictures}")
        for number, note in enumerate(list(self._cited), start=1):
            text += f"\n[{number}] {self._children_text(note, None).strip()}"
        return "\n".join(line for line in text.split("\n") if line.strip())

    def _children_text(self, element: Element, style: str | None) -> str:
        return "".join([self._text(child, style) for child in element])

    def _counted(self, text: str) -> str:
        """Count text against the limit and return it, since a small file can repeat an embedded page without end."""
        self._length += len(text.strip())
        check_length(self._context.path, self._length)
        return text

    def _text(self, element: Element, style: str | None) -> str:
        """Return an element's text. `style` is that of the paragraph which it stands in."""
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
                return "/".join(
                    _bracketed(self._children_text(part, style)) for part in element if part.tag in ("num", "den")
                )
            case "d":  # a formula's brackets
                opening, closing = value(element, "dPr/begChr"), value(element, "dPr/endChr")
                terms = ",".join(self._children_text(part, style) for part in element.findall("e"))
                return ("(" if opening is None else opening) + terms + (")" if closing is None else closing)
            case "instrText" if fraction := _FRACTION.fullmatch(element.text or ""):
                return "/".join(map(_bracketed, fraction.groups()))
            case "ddList":
                entries = {str(index): entry.get("val", "") for index, entry in enumerate(element.findall("listEntry"))}
                return entries.get(value(element, "result") or value(element, "default") or "0", "")
            case "sup":
                return superscript(self._children_text(element, style))
            case "checkBox":
                return "☑" if is_on(value(element, "checked") or value(element, "default")) else "□"
            case "txbxContent":
                return self._add_text_box(self._children_text(element, style))
            case "inline" | "anchor" | "shape" if link := _large_picture(element):
                return self._add_text_box(self._picture(link))
            case "textpath":  # WordArt
                return self._add_text_box(element.get("string", ""))
            case tag if tag in _SKIPPED_TAGS or tag in _CHARACTERS:
                return _CHARACTERS.get(tag, "")
        return self._children_text(element, style)

    def _picture(self, link: str) -> str:
        """Return what OCR reads in a picture, or count the picture as unread."""
        if self._context.ocr:
            with suppress(UserError, KeyError):  # it may be a drawing in a format of Windows, or lie in another file
                return self._embedded(link)
        self._unread_pictures += 1
        return ""

    def _add_text_box(self, text: str) -> str:
        self._boxes.append(text)
        return ""

    def _first_choice(self, choices: Element, style: str | None) -> str:
        boxes = len(self._boxes)
        for choice in choices:
            if (text := self._children_text(choice, style)) or len(self._boxes) > boxes:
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
        text = self._children_text(run, style)
        return superscript(text) if self._styles.setting(run, "rPr/vertAlign", *styles) == "superscript" else text

    def _paragraph(self, paragraph: Element) -> str:
        style = self._styles.setting(paragraph, "pPr/pStyle")
        text = self._children_text(paragraph, style).rstrip("\t")
        removed = any(paragraph.find(f"pPr/rPr/{tag}") is not None for tag in ("del", "moveFrom"))
        if removed or (not text and is_on(self._styles.setting(paragraph, "pPr/rPr/vanish"))):
            return text  # with its mark gone, it runs on into the next paragraph, and takes no number
        number = self._counted(self._numbering.next(paragraph, style))
        counts_rows = paragraph in self._alone_in_cell and paragraph.find(".//t") is None
        return f"{number}{text}\n" if text.strip() or counts_rows else "\n"

    def _row(self, row: Element) -> str:
        if row.find("trPr/del") is not None:
            return ""
        self._alone_in_cell.update(cell.findall("p")[0] for cell in row if len(cell.findall("p")) == 1)
        cells = []
        for cell in (cell for cell in row if cell.tag in ("tc", "sdt", "customXml")):
            cells.append("" if cell.find("tcPr/cellDel") is not None else self._children_text(cell, None).strip())
            span = value(cell, "tcPr/gridSpan") or ""
            cells += [""] * (int(span) - 1 if span.isdecimal() and len(span) < 3 else 0)
        if sum(map(bool, cells)) == 1:  # a table that only frames the page keeps its paragraphs
            return "\t".join(cells).rstrip("\t") + "\n"
        return "\t".join(cell.replace("\n", " ") for cell in cells).rstrip("\t") + "\n"
