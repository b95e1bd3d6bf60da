"""XML exports: a court's, which has each judgment whole in a `QW` element, and those with an element for each row."""

from collections import Counter, defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from legal_nlp.documents.json_records import IsRecord
from legal_nlp.documents.rows import MergedCells
from legal_nlp.errors import UserError

FULL_TEXT, CASE_NUMBER = "全文", "案号"


def _name(element: Element) -> str:
    return element.get("nameCN") or element.get("name") or element.tag.rpartition("}")[2]


def _value(element: Element) -> str:
    """Return an element's text. Of the two attributes that may hold it, the first keeps the line breaks."""
    return element.get("oValue") or element.get("value") or "\n".join(filter(str.strip, element.itertext()))


def _judgment(whole: Element) -> dict[str, str]:
    numbers = (_value(node) for node in whole.iter() if node.tag == "AH" or _name(node) == CASE_NUMBER)
    return {FULL_TEXT: _value(whole), CASE_NUMBER: next(numbers, "")}


def _row(element: Element) -> dict[str, str]:
    """Return an element's cells by name. Children of one name, such as a text's paragraphs, share a cell."""
    cells: defaultdict[str, list[str]] = defaultdict(list)
    if element.text and element.text.strip():
        cells[_name(element)].append("".join(element.itertext()))
    for child in element:
        cells[_name(child)].append(_value(child))
    return element.attrib | {name: "\n".join(parts) for name, parts in cells.items()}


def _row_elements(root: Element, is_record: IsRecord) -> list[Element]:
    """Return the elements that are like one with a text under a known name, or else the element that repeats."""
    fields = ((node, {_name(child): child.text for child in node if not len(child)}) for node in root.iter())
    tags = {node.tag for node, cells in fields if is_record(cells)}
    if tags and root.tag not in tags:
        return [node for node in root.iter() if node.tag in tags]
    while len(root) == 1 and len(root[0]):
        root = root[0]
    tag, count = max(Counter(child.tag for child in root).items(), key=lambda pair: pair[1], default=("", 0))
    rows = [child for child in root if child.tag == tag]
    if count > 1 and not any(len(row) or len(row.attrib) > 1 for row in rows) and root.tag in tags:
        return rows  # a list of texts
    return rows if count > 1 and (len(rows[0]) or len(rows[0].attrib) > 1) else [root]


def _root(text: str, where: object) -> Element:
    try:
        return fromstring(text.lstrip())
    except ParseError as error:
        raise UserError(f"{where} is not well-formed XML: {error}. Export it again.") from error


def sheet_rows(text: str, where: object) -> list[list[str]]:
    """Return the rows of Excel 2003's XML, in which a cell that follows empty ones says where it stands."""

    def number(cell: Element, attribute: str) -> int:
        value = cell.get("{urn:schemas-microsoft-com:office:spreadsheet}" + attribute, "")
        return int(value) if value.isdecimal() and len(value) < 5 else 0

    rows, merged = [], MergedCells()
    for row in _root(text, where).iterfind(".//{*}Row"):
        merged.start_row()
        for cell in row.iterfind("{*}Cell"):
            content = "".join(part for data in cell.iterfind("{*}Data") for part in data.itertext())
            column = number(cell, "Index") - 1 if number(cell, "Index") else None
            merged.add(content, number(cell, "MergeAcross") + 1, number(cell, "MergeDown") + 1, column)
        rows.append(merged.cells)
    return rows


def _judgments(root: Element) -> list[dict[str, str]]:
    return [_judgment(node) for node in root.iter() if node.tag == "QW" or node.get("nameCN") == FULL_TEXT]


def records(text: str, where: object, is_record: IsRecord) -> list[dict[str, str]]:
    """Return the cells of each record in an XML export."""
    root = _root(text, where)
    return _judgments(root) or list(map(_row, _row_elements(root, is_record)))


def single_judgment(text: str, path: Path) -> str:
    """Return the text of a court's export that holds one judgment."""
    root = _root(text, path)
    judgments = _judgments(root) or [_row(root)]
    if len(judgments) != 1 or FULL_TEXT not in judgments[0]:
        raise UserError(f"{path} is not a court's export of one judgment. Read it with `read_documents`.")
    return judgments[0][FULL_TEXT].replace("\r\n", "\n")
