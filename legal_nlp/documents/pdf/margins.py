"""Page numbers and running heads. A line is one only if it stands outside the page's body."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from statistics import median, median_low
from typing import NamedTuple

from legal_nlp.documents.pdf.lines import MARGIN, Line, TextPage

MAX_LINES = 3  # in a head or a foot
APART = 1.25  # times the usual distance between lines
SMALL = 0.9  # of the body's size
_DASH = "[-—–―─·•~]{1,2}"
_WORDED = r"(?:共\d+[页頁][/,]?)?第[\d一二三四五六七八九十百]+[页頁](?:[/,]?\(?共\d+[页頁]\)?)?|page\d+(?:of\d+)?"
_DECORATED_NUMBER = re.compile(rf"{_DASH}\d{{1,4}}{_DASH}|{_WORDED}")  # as no line of a judgment is written
_BARE_NUMBER = re.compile(r"(\d{1,4})(?:/\d{1,4})?")


class _EdgeLine(NamedTuple):
    """A line near the top or the bottom of its page."""

    page: int  # from 1
    line: Line
    in_margin: bool
    apart: bool  # a gap or a smaller type sets it off from the body
    small: bool
    indented: bool


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).lower().split())


def _edge_lines(
    page: int, text_page: TextPage, inwards: Sequence[Line], size: float, pitch: float
) -> Iterator[_EdgeLine]:
    """Yield the outermost lines at one end of a page."""
    depths = [min(line.top, text_page.height - line.top) / text_page.height for line in inwards[:MAX_LINES]]
    gaps = [abs(edge_line.top - inner.top) > APART * pitch for edge_line, inner in pairwise(inwards[: MAX_LINES + 1])]
    gaps += [len(inwards) == 1]
    left = min((line.left for line in inwards), default=0)
    for index, (line, depth) in enumerate(zip(inwards, depths, strict=False)):
        margin = 1.4 * MARGIN if index == 0 and gaps[0] else MARGIN  # court paper has margins of 37 mm
        apart = any(gap and below < margin for gap, below in zip(gaps[index:], depths[index:], strict=False))
        small = line.size < SMALL * size
        yield _EdgeLine(page, line, depth < margin, apart or small, small, line.left > left + 4 * size)


def _pattern(edge_line: _EdgeLine) -> str:
    """Return what the same line of another page has too: its words, and how far its number is from the page's."""

    def counted(text: str) -> str:
        if number := _BARE_NUMBER.fullmatch(text):
            return f"#{int(number[1]) - edge_line.page}"
        if edge_line.small:  # its words may run into the page's number
            text = re.sub(rf"^{edge_line.page}(?!\d)|(?<!\d){edge_line.page}$", "#0", text)
        return _DECORATED_NUMBER.sub("#", text)

    return "".join(counted(_plain(word)) for piece in edge_line.line.pieces for word in _words(piece.text))


def _words(text: str) -> list[str]:
    return [text] if _BARE_NUMBER.fullmatch(_plain(text)) or _DECORATED_NUMBER.search(_plain(text)) else text.split()


class _Margins:
    """Tells a line near a page's edge from the body, by what the other pages have in its place."""

    def __init__(self, pages: Sequence[TextPage], edge_lines: Iterable[_EdgeLine], size: float) -> None:
        self._text_pages, self._size = pages, size
        self._title = _plain("".join(line.text for line in pages[0].lines[:6])) if pages else ""
        self._sentences = [
            [line.top for line in text_page.lines if "。" in line.text and line.size >= SMALL * size]
            for text_page in pages
        ]
        self._pages: defaultdict[tuple[str, int], set[int]] = defaultdict(set)  # by a line's pattern and height
        for edge_line in edge_lines:
            for top in range(round(edge_line.line.top) - 2, round(edge_line.line.top) + 3):
                self._pages[_pattern(edge_line), top].add(edge_line.page)

    def _bodies_at(self, edge_line: _EdgeLine) -> int:
        """Count the pages of the same size whose sentences reach as far out as this line."""
        height, top, reach = self._text_pages[edge_line.page - 1].height, edge_line.line.top, self._size / 2
        alike = (
            tops
            for tops, text_page in zip(self._sentences, self._text_pages, strict=True)
            if text_page.height == height
        )
        return sum(tops[0] - reach <= top <= tops[-1] + reach for tops in alike if tops)

    def contains(self, edge_line: _EdgeLine) -> bool:
        """Return whether the line is a page number or a running head."""
        text, pattern, total = _plain(edge_line.line.text), _pattern(edge_line), len(self._text_pages)
        count = len(self._pages[pattern, round(edge_line.line.top)])
        repeats, always = count >= max(total // 3, 2), count == total > 2
        if _DECORATED_NUMBER.fullmatch(text):  # which may follow the last line of a short page
            return (
                (edge_line.in_margin and edge_line.apart) or repeats or str(edge_line.page) in re.findall(r"\d+", text)
            )
        if not edge_line.in_margin or (not always and (edge_line.line.ruled or self._bodies_at(edge_line) >= count)):
            return False
        if _BARE_NUMBER.fullmatch(text) and len(edge_line.line.pieces) == 1:
            return (edge_line.apart or edge_line.indented or always) and (repeats or pattern == "#0")
        if text[-1:] in "。,;:" and not edge_line.small:  # a sentence in the body's type
            return False
        titled = edge_line.page > 1 and edge_line.small and len(text) > 5 and text in self._title
        numbered = "#0" in pattern and (count > 1 or f"{edge_line.page}/{total}" in text)
        label = always and len(edge_line.line.pieces) == 1  # and no table's header
        return label or (edge_line.apart and (repeats or titled or numbered))


def without_margins(pages: Sequence[TextPage]) -> list[TextPage]:
    """Return the pages without their page numbers, running heads and footers."""
    lines = [line for text_page in pages for line in text_page.lines]
    size = median_low([line.size for line in lines for _ in line.text] or [0])
    steps = [below.top - above.top for text_page in pages for above, below in pairwise(text_page.lines)]
    pitch = median([step for step in steps if 0 < step < 3 * size] or [1.5 * size])
    edges = [
        list(_edge_lines(page, text_page, inwards, size, pitch))
        for page, text_page in enumerate(pages, start=1)
        for inwards in (text_page.lines, text_page.lines[::-1])
    ]
    margins = _Margins(pages, chain.from_iterable(edges), size)
    dropped = set()
    for edge in edges:
        for edge_line in edge:
            if margins.contains(edge_line):
                dropped.add(id(edge_line.line))
            elif not (edge_line.in_margin and edge_line.apart):
                break  # the body begins
    return [
        text_page._replace(lines=[line for line in text_page.lines if id(line) not in dropped]) for text_page in pages
    ]
