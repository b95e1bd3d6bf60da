"""A web page's text as a browser shows it: a line for each paragraph, and a tab between a row's cells."""

import email
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from legal_nlp.documents.numerals import numeral, superscript
from legal_nlp.documents.rows import MergedCells
from legal_nlp.errors import UserError
from legal_nlp.files import to_text

MAX_NESTING = 5000  # open elements. The parser's time grows with the square of their number
_BLOCK_TAGS = re.compile(
    "address|article|aside|blockquote|br|caption|center|d[dlt]|div|fieldset|figcaption|figure|footer|form|h[1-6r]"
    "|header|legend|li|main|nav|[ou]l|p|pre|section|summary|table|tr"
)
_HIDDEN_ELEMENTS = "datalist, del, iframe, rp, rt, s, script, select, strike, style, template, title, xml, [hidden]"
_HIDING = {
    "display": "none",
    "visibility": "hidden|collapse",
    "text-decoration": ".*line-through.*",
    "opacity": r"0(?:\.0*)?",
}
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_LIST_STYLES |= {"lower-alpha": "lowerLetter", "upper-alpha": "upperLetter", "none": "none"}
_LIST_STYLES |= {"lower-roman": "lowerRoman", "upper-roman": "upperRoman"}
_LIST_STYLES |= dict.fromkeys(["cjk-ideographic", "simp-chinese-informal", "trad-chinese-informal"], "chineseCounting")
_SYNONYMS = {"text-decoration-line": "text-decoration", "list-style-type": "list-style"}
_TAG = re.compile(r"<(/?)(?!(?:br|col|d[dt]|hr|img|input|li|link|meta|option|p|t[dhr])\b)([a-z]\w*)", re.IGNORECASE)
_WRAPPED = re.compile(r"(?<=[^\0-\x7f])[ \t]*+[\r\n][ \t\r\n]*+(?=[^\0-\x7f])")  # the source's lines, within Chinese

Styles = dict[int, dict[str, str]]  # by element, the CSS properties that matter here


def _parse(page: str, where: object) -> LexborHTMLParser:
    unclosed: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(page):
        is_closing, name = tag[1], tag[2].lower()
        step = -min(unclosed[name], 1) if is_closing else 1
        unclosed[name] += step
        depth += step
        if depth > MAX_NESTING:
            raise UserError(f"{where} nests over {MAX_NESTING:,} elements. Open it in a browser, and save its text.")
    # Without scripts, the parser would move a <noscript> from the head into the body.
    return LexborHTMLParser(re.sub(r"(?i)<(/?)noscript\b", r"<\1template", page))


def _declarations(source: Any) -> Iterator[tuple[bool, str, str]]:
    for declaration in tinycss2.parse_blocks_contents(source):
        name = (
            _SYNONYMS.get(declaration.lower_name, declaration.lower_name) if declaration.type == "declaration" else ""
        )
        if name in _HIDING or name == "list-style":
            yield declaration.important, name, tinycss2.serialize(declaration.value).strip().lower()


def _rules(tree: LexborHTMLParser) -> Iterator[tuple[str, Any]]:
    """Yield each CSS selector with its block. Those for print or for some sizes of screen are left out."""
    for sheet in tree.css("style:not([media]), style[media=all], style[media=screen]"):
        for rule in tinycss2.parse_stylesheet(sheet.text()):
            if rule.type == "qualified-rule":
                yield from ((selector, rule.content) for selector in tinycss2.serialize(rule.prelude).split(","))


def _styles(tree: LexborHTMLParser) -> Styles:
    """Resolve the CSS cascade: by importance, then by how specific the selector is, then by order."""
    ranked: list[tuple[tuple[bool, int, int, int], int, str, str]] = []
    for selector, block in _rules(tree):
        if not (declared := list(_declarations(block))):
            continue
        try:
            nodes = tree.css(selector)
        except SelectolaxError:  # a browser also skips a rule that it does not know
            continue
        rank = (0, selector.count("#"), sum(map(selector.count, ".[:")))
        ranked += [
            ((important, *rank), node.mem_id, name, value) for node in nodes for important, name, value in declared
        ]
    for node in tree.css("[style]"):
        declared = list(_declarations(node.attributes["style"] or ""))
        ranked += [((important, 1, 0, 0), node.mem_id, name, value) for important, name, value in declared]
    styles: Styles = defaultdict(dict)
    for _, element, name, value in sorted(ranked, key=lambda entry: entry[0]):
        styles[element][name] = value
    return styles


def _whole_number(node: LexborNode, attribute: str) -> int | None:
    value = (node.attributes.get(attribute) or "").strip()
    return int(value) if re.fullmatch(r"\d{1,9}", value) else None


def _markers(items: LexborNode, styles: Styles, hidden: set[int]) -> Iterator[tuple[int, str]]:
    """Yield each item of a numbered list with the marker that stands before it."""
    start = _whole_number(items, "start")
    numbers = count(1 if start is None else start)
    for item in items.iter():
        if item.tag == "li" and item.mem_id not in hidden:
            if (value := _whole_number(item, "value")) is not None:
                numbers = count(value)
            declared = (styles.get(node.mem_id, {}).get("list-style") for node in (item, items))
            names = (next(filter(None, declared), None) or items.attributes.get("type") or "").split()
            style = next((_LIST_STYLES[name] for name in names if name in _LIST_STYLES), "decimal")
            marker = numeral(next(numbers), style)
            yield item.mem_id, marker and marker + ("、" if style == "chineseCounting" else ". ")


def _table_rows(table: LexborNode) -> Iterator[list[LexborNode]]:
    """Yield the cells of each of a table's own rows. The parser puts every row in a group, such as `tbody`."""
    for group in table.iter():
        for row in (row for row in group.iter() if row.tag == "tr"):
            yield [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _spans(cell: LexborNode) -> tuple[int, int]:
    return _whole_number(cell, "colspan") or 1, _whole_number(cell, "rowspan") or 1


def _cell_gaps(table: LexborNode) -> Iterator[tuple[int, int]]:
    """Yield each cell with the number of tabs before it, which is more than one after a merged cell."""
    merged = MergedCells()
    for cells in _table_rows(table):
        merged.start_row()
        previous = 0
        for cell in cells:
            column = merged.add("", *_spans(cell))
            yield cell.mem_id, column - previous
            previous = column


def _pieces(root: LexborNode, hidden: set[int], markers: dict[int, str], gaps: dict[int, int]) -> Iterator[str]:
    """Yield the pieces of an element's text. It keeps its own stack, as old pages nest deeper than Python recurses."""
    stack: list[tuple[LexborNode | str, frozenset[str]]] = [(root, frozenset())]
    marker = ""
    while stack:
        node, within = stack.pop()
        if isinstance(node, str):
            yield node
        elif node.is_text_node:
            text = node.text_content or ""
            text = text if "pre" in within else re.sub(r"[ \t\r\n\xa0]+", " ", _WRAPPED.sub("", text))
            if marker and text.strip():
                text, marker = marker + text.lstrip(), ""
            yield superscript(text) if "sup" in within else text
        elif node.is_element_node and node.mem_id not in hidden:
            tag, marker = node.tag or "", markers.get(node.mem_id, marker)
            edge = "\n" if _BLOCK_TAGS.fullmatch(tag) else ""
            if tag == "tr" and _is_data_row(node):
                within |= {"row"}
            elif edge and "row" in within:
                edge = " "
            yield "\t" * gaps.get(node.mem_id, 1) if tag in ("td", "th") else edge
            within |= {tag} & {"pre", "sup"}
            stack.append((edge, within))
            stack += [(child, within) for child in reversed(list(node.iter(include_text=True)))]


def _is_data_row(row: LexborNode) -> bool:
    """Return whether a row holds data, and so is one line. A table that lays a page out has paragraphs in cells."""
    cells = len(list(row.iter()))
    return cells > 1 and len(row.css("p, div, br, tr")) <= 2 * cells + 1


def _tidy_line(line: str) -> str:
    """Strip a line's cells. Empty cells at its start stay if it has several others, which they keep in place."""
    cells = [cell.strip() for cell in line.split("\t")]
    text = "\t".join(cells).rstrip("\t")
    return text if sum(map(bool, cells)) > 1 else text.lstrip("\t")


def _text_reader(tree: LexborHTMLParser, where: object) -> Callable[[LexborNode], str]:
    """Return a function that gives the text of any of the page's elements, without what is hidden or struck out."""
    try:
        styles = _styles(tree)
    except RecursionError as error:
        raise UserError(f"{where} has a damaged style sheet. Open it in a browser, and save its text.") from error
    hidden = {node.mem_id for node in tree.css(_HIDDEN_ELEMENTS)}
    for element, style in styles.items():
        if any(re.fullmatch(hiding, style.get(name, "")) for name, hiding in _HIDING.items()):
            hidden.add(element)
    hidden -= {node.mem_id for node in tree.css("html, body")}  # a page that a script shows once it has loaded
    markers = {item: marker for items in tree.css("ol") for item, marker in _markers(items, styles, hidden)}
    gaps = {cell: gap for table in tree.css("table") for cell, gap in _cell_gaps(table)}

    def text_of(element: LexborNode) -> str:
        lines = "".join(_pieces(element, hidden, markers, gaps)).split("\n")
        return "\n".join(filter(None, map(_tidy_line, lines)))

    return text_of


def page_text(page: str, where: object) -> str:
    """Return the text that a browser shows of a page. Errors name `where`."""
    tree = _parse(page, where)
    return _text_reader(tree, where)(tree.root) if tree.root else ""


def table_rows(page: str, where: object) -> list[list[str]]:
    """Return the cells of each row of a page's outermost tables, each cell in its own column."""
    tree = _parse(page, where)
    text_of, rows = _text_reader(tree, where), []
    for table in tree.css("table:not(tr table)"):
        merged = MergedCells()
        for cells in _table_rows(table):
            merged.start_row()
            for cell in cells:
                merged.add(text_of(cell).lstrip("\t"), *_spans(cell))
            rows.append(merged.cells)
    return rows


def web_archive_text(raw: bytes, path: Path) -> str:
    """Return the text of a page that was saved as one `.mht` file."""
    for part in email.message_from_bytes(raw).walk():
        if part.get_content_type() == "text/html" and isinstance(page := part.get_payload(decode=True), bytes):
            return page_text(to_text(page, path), path)
    raise UserError(f"{path} is a web archive with no page in it. Save it again, or save it as .docx.")
