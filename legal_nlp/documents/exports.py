"""XML exports: a court's, which has each judgment whole in a `QW` element, and those with an element for each row."""

from collections import Counter, defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from legal_nlp.documents.records import IsRecord
from legal_nlp.errors import UserError

WHOLE, CASE_NUMBER = "全文", "案号"


def _name(element: Element) -> str:
    return element.get("nameCN") or element.get("name") or element.tag.rpartition("}")[2]


def _value(element: Element) -> str:
    """Of the two attributes, the first keeps the line breaks."""
    return element.get("oValue") or element.get("value") or "\n".join(filter(str.strip, element.itertext()))


def _judgment(whole: Element) -> dict[str, str]:
    numbers = (_value(each) for each in whole.iter() if each.tag == "AH" or _name(each) == CASE_NUMBER)
    return {WHOLE: _value(whole), CASE_NUMBER: next(numbers, "")}


def _row(element: Element) -> dict[str, str]:
    """Elements of one name, such as a text's paragraphs, share a cell."""
    cells: defaultdict[str, list[str]] = defaultdict(list)
    if element.text and element.text.strip():
        cells[_name(element)].append("".join(element.itertext()))
    for child in element:
        cells[_name(child)].append(_value(child))
    return element.attrib | {name: "\n".join(parts) for name, parts in cells.items()}


def _rows(root: Element, is_record: IsRecord) -> list[Element]:
    """Those with a text under a known name, at any depth, and their like. Or else the element that repeats."""
    fields = ((each, {_name(child): child.text for child in each if not len(child)}) for each in root.iter())
    tags = {each.tag for each, cells in fields if is_record(cells)}
    if tags and root.tag not in tags:
        return [each for each in root.iter() if each.tag in tags]
    while len(root) == 1 and len(root[0]):
        root = root[0]
    tag, count = max(Counter(child.tag for child in root).items(), key=lambda each: each[1], default=("", 0))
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
    """Of Excel 2003's XML, in which a cell that follows empty ones says where it stands."""
    rows: list[list[str]] = []
    for row in _root(text, where).iterfind(".//{*}Row"):
        cells: list[str] = []
        rows.append(cells)
        for cell in row.iterfind("{*}Cell"):
            index = cell.get("{urn:schemas-microsoft-com:office:spreadsheet}Index", "")
            cells += [""] * (int(index) - 1 - len(cells) if index.isdecimal() and len(index) < 5 else 0)
            cells.append("".join(part for data in cell.iterfind("{*}Data") for part in data.itertext()))
    return rows


def _judgments(root: Element) -> list[dict[str, str]]:
    return [_judgment(each) for each in root.iter() if each.tag == "QW" or each.get("nameCN") == WHOLE]


def records(text: str, where: object, is_record: IsRecord) -> list[dict[str, str]]:
    root = _root(text, where)
    return _judgments(root) or list(map(_row, _rows(root, is_record)))


def only_judgment(text: str, path: Path) -> str:
    found = _judgments(root := _root(text, path)) or [_row(root)]
    if len(found) != 1 or WHOLE not in found[0]:
        raise UserError(f"{path} is not a court's export of one judgment. Read it with `read_documents`.")
    return found[0][WHOLE].replace("\r\n", "\n")
