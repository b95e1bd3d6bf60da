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

from legal_nlp.documents.numerals import numeral, raised
from legal_nlp.errors import UserError
from legal_nlp.files import to_text

DEEPEST = 5000  # open elements. The parser's time grows with the square of their number
_LINES = re.compile(
    "address|article|aside|blockquote|br|caption|center|d[dlt]|div|fieldset|figcaption|figure|footer|form|h[1-6r]"
    "|header|legend|li|main|nav|[ou]l|p|pre|section|summary|table|tr"
)
_UNSEEN = "datalist, del, iframe, rp, rt, s, script, select, strike, style, template, title, xml, [hidden]"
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


def _parsed(page: str, where: object) -> LexborHTMLParser:
    unclosed: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(page):
        step = -(unclosed[tag[2].lower()] > 0) if tag[1] else 1
        unclosed[tag[2].lower()] += step
        if (depth := depth + step) > DEEPEST:
            raise UserError(f"{where} nests over {DEEPEST:,} elements. Open it in a browser, and save its text.")
    # Without scripts, the parser would move a <noscript> from the head into the body.
    return LexborHTMLParser(re.sub(r"(?i)<(/?)noscript\b", r"<\1template", page))


def _declarations(source: Any) -> Iterator[tuple[bool, str, str]]:
    for found in tinycss2.parse_blocks_contents(source):
        name = _SYNONYMS.get(found.lower_name, found.lower_name) if found.type == "declaration" else ""
        if name in _HIDING or name == "list-style":
            yield found.important, name, tinycss2.serialize(found.value).strip().lower()


def _rules(tree: LexborHTMLParser) -> Iterator[tuple[str, Any]]:
    """Each selector with its block. Those for print or for some sizes of screen are left out."""
    for sheet in tree.css("style:not([media]), style[media=all], style[media=screen]"):
        for rule in tinycss2.parse_stylesheet(sheet.text()):
            if rule.type == "qualified-rule":
                yield from ((selector, rule.content) for selector in tinycss2.serialize(rule.prelude).split(","))


def _styles(tree: LexborHTMLParser) -> Styles:
    """CSS's cascade: by importance, then by how specific the selector is, then by order."""
    ranked: list[tuple[tuple[bool, int, int, int], int, str, str]] = []
    for selector, block in _rules(tree):
        if not (declared := list(_declarations(block))):
            continue
        try:
            nodes = tree.css(selector)
        except SelectolaxError:  # a browser also skips a rule that it does not know
            continue
        rank = (0, selector.count("#"), sum(map(selector.count, ".[:")))
        ranked += [((first, *rank), node.mem_id, name, value) for node in nodes for first, name, value in declared]
    for node in tree.css("[style]"):
        declared = list(_declarations(node.attributes["style"] or ""))
        ranked += [((first, 1, 0, 0), node.mem_id, name, value) for first, name, value in declared]
    styles: Styles = defaultdict(dict)
    for _, element, name, value in sorted(ranked, key=lambda each: each[0]):
        styles[element][name] = value
    return styles


def _whole_number(node: LexborNode, attribute: str) -> int | None:
    value = (node.attributes.get(attribute) or "").strip()
    return int(value) if re.fullmatch(r"\d{1,9}", value) else None


def _markers(items: LexborNode, styles: Styles, unseen: set[int]) -> Iterator[tuple[int, str]]:
    """What stands before each item of a numbered list."""
    numbers = count(1 if (start := _whole_number(items, "start")) is None else start)
    for item in items.iter():
        if item.tag == "li" and item.mem_id not in unseen:
            if (value := _whole_number(item, "value")) is not None:
                numbers = count(value)
            declared = (styles.get(node.mem_id, {}).get("list-style") for node in (item, items))
            names = (next(filter(None, declared), None) or items.attributes.get("type") or "").split()
            style = next((_LIST_STYLES[name] for name in names if name in _LIST_STYLES), "decimal")
            said = numeral(next(numbers), style)
            yield item.mem_id, said and said + ("、" if style == "chineseCounting" else ". ")


def _pieces(root: LexborNode, unseen: set[int], markers: dict[int, str]) -> Iterator[str]:
    """With a stack of its own, as old pages nest deeper than Python recurses."""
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
            yield raised(text) if "sup" in within else text
        elif node.is_element_node and node.mem_id not in unseen:
            tag, marker = node.tag or "", markers.get(node.mem_id, marker)
            edge = "\n" if _LINES.fullmatch(tag) else ""
            if tag == "tr" and _is_data(node):
                within |= {"row"}
            elif edge and "row" in within:
                edge = " "
            yield "\t" if tag in ("td", "th") else edge
            within |= {tag} & {"pre", "sup"}
            stack.append((edge, within))
            stack += [(child, within) for child in reversed(list(node.iter(include_text=True)))]


def _is_data(row: LexborNode) -> bool:
    """A row of a table of figures is one line. A table that only lays a page out has paragraphs in its cells."""
    return len(row.css("p, div, br, tr")) <= 2 * len(cells := list(row.iter())) + 1 and len(cells) > 1


def _reader(tree: LexborHTMLParser, where: object) -> Callable[[LexborNode], str]:
    """Gives the text of any of the page's elements, without what is hidden or struck out."""
    try:
        styles = _styles(tree)
    except RecursionError as error:
        raise UserError(f"{where} has a damaged style sheet. Open it in a browser, and save its text.") from error
    unseen = {node.mem_id for node in tree.css(_UNSEEN)}
    for element, style in styles.items():
        if any(re.fullmatch(hiding, style.get(name, "")) for name, hiding in _HIDING.items()):
            unseen.add(element)
    unseen -= {node.mem_id for node in tree.css("html, body")}  # a page that a script shows once it has loaded
    markers = {item: marker for items in tree.css("ol") for item, marker in _markers(items, styles, unseen)}

    def text_of(element: LexborNode) -> str:
        lines = "".join(_pieces(element, unseen, markers)).split("\n")
        return "\n".join(filter(None, ("\t".join(map(str.strip, line.strip().split("\t"))) for line in lines)))

    return text_of


def page_text(page: str, where: object) -> str:
    tree = _parsed(page, where)
    return _reader(tree, where)(tree.root) if tree.root else ""


def table_rows(page: str, where: object) -> list[list[str]]:
    text_of = _reader(tree := _parsed(page, where), where)
    return [[text_of(cell) for cell in row.iter() if cell.tag in ("td", "th")] for row in tree.css("tr:not(tr tr)")]


def archive_text(raw: bytes, path: Path) -> str:
    """Of a page that was saved as one file, `.mht`."""
    for part in email.message_from_bytes(raw).walk():
        if part.get_content_type() == "text/html" and isinstance(page := part.get_payload(decode=True), bytes):
            return page_text(to_text(page, path), path)
    raise UserError(f"{path} is a web archive with no page in it. Save it again, or save it as .docx.")
