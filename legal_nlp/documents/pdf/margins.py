"""Page numbers and running heads. A line is one only if it stands outside the page's body."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from statistics import median, median_low
from typing import NamedTuple

from legal_nlp.documents.pdf.lines import MARGIN, Line, Sheet

MOST_LINES = 3  # in a head or a foot
APART = 1.25  # times the usual distance between lines
SMALL = 0.9  # of the body's size
_DASH = "[-—–―─·•~]{1,2}"
_WORDED = r"(?:共\d+[页頁][/,]?)?第[\d一二三四五六七八九十百]+[页頁](?:[/,]?\(?共\d+[页頁]\)?)?|page\d+(?:of\d+)?"
_DRESSED_NUMBER = re.compile(rf"{_DASH}\d{{1,4}}{_DASH}|{_WORDED}")  # as no line of a judgment is written
_BARE_NUMBER = re.compile(r"(\d{1,4})(?:/\d{1,4})?")


class _Outer(NamedTuple):
    """A line near the top or the bottom of its page."""

    page: int  # from 1
    line: Line
    in_margin: bool
    apart: bool  # a gap or a smaller type sets it off from the body
    small: bool
    indented: bool


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).lower().split())


def _edge(page: int, sheet: Sheet, inwards: Sequence[Line], size: float, pitch: float) -> Iterator[_Outer]:
    """The outermost lines at one end of a page."""
    depths = [min(line.top, sheet.height - line.top) / sheet.height for line in inwards[:MOST_LINES]]
    gaps = [abs(outer.top - inner.top) > APART * pitch for outer, inner in pairwise(inwards[: MOST_LINES + 1])]
    gaps += [len(inwards) == 1]
    left = min((line.left for line in inwards), default=0)
    for place, (line, depth) in enumerate(zip(inwards, depths, strict=False)):
        margin = 1.4 * MARGIN if place == 0 and gaps[0] else MARGIN  # court paper has margins of 37 mm
        apart = any(gap and below < margin for gap, below in zip(gaps[place:], depths[place:], strict=False))
        small = line.size < SMALL * size
        yield _Outer(page, line, depth < margin, apart or small, small, line.left > left + 4 * size)


def _pattern(outer: _Outer) -> str:
    """What the same line of another page has too: its words, and how far its number is from the page's own."""

    def counted(text: str) -> str:
        if number := _BARE_NUMBER.fullmatch(text):
            return f"#{int(number[1]) - outer.page}"
        if outer.small:  # its words may run into the page's number
            text = re.sub(rf"^{outer.page}(?!\d)|(?<!\d){outer.page}$", "#0", text)
        return _DRESSED_NUMBER.sub("#", text)

    return "".join(counted(_plain(word)) for piece in outer.line.pieces for word in _words(piece.text))


def _words(text: str) -> list[str]:
    return [text] if _BARE_NUMBER.fullmatch(_plain(text)) or _DRESSED_NUMBER.search(_plain(text)) else text.split()


class _Margins:
    """Tells a line near a page's edge from the body, by what the other pages have in its place."""

    def __init__(self, sheets: Sequence[Sheet], outers: Iterable[_Outer], size: float) -> None:
        self._sheets, self._size = sheets, size
        self._title = _plain("".join(line.text for line in sheets[0].lines[:6])) if sheets else ""
        self._sentences = [
            [line.top for line in sheet.lines if "。" in line.text and line.size >= SMALL * size] for sheet in sheets
        ]
        self._pages: defaultdict[tuple[str, int], set[int]] = defaultdict(set)  # by a line's pattern and height
        for outer in outers:
            for top in range(round(outer.line.top) - 2, round(outer.line.top) + 3):
                self._pages[_pattern(outer), top].add(outer.page)

    def _bodies_at(self, outer: _Outer) -> int:
        """The number of pages of its size whose sentences reach as far out."""
        height, top, reach = self._sheets[outer.page - 1].height, outer.line.top, self._size / 2
        alike = (tops for tops, sheet in zip(self._sentences, self._sheets, strict=True) if sheet.height == height)
        return sum(tops[0] - reach <= top <= tops[-1] + reach for tops in alike if tops)

    def hold(self, outer: _Outer) -> bool:
        text, pattern, total = _plain(outer.line.text), _pattern(outer), len(self._sheets)
        count = len(self._pages[pattern, round(outer.line.top)])
        repeats, always = count >= max(total // 3, 2), count == total > 2
        if _DRESSED_NUMBER.fullmatch(text):  # which may follow the last line of a short page
            return (outer.in_margin and outer.apart) or repeats or str(outer.page) in re.findall(r"\d+", text)
        if not outer.in_margin or (not always and (outer.line.ruled or self._bodies_at(outer) >= count)):
            return False
        if _BARE_NUMBER.fullmatch(text) and len(outer.line.pieces) == 1:
            return (outer.apart or outer.indented or always) and (repeats or pattern == "#0")
        if text[-1:] in "。,;:" and not outer.small:  # a sentence in the body's type
            return False
        titled = outer.page > 1 and outer.small and len(text) > 5 and text in self._title
        numbered = "#0" in pattern and (count > 1 or f"{outer.page}/{total}" in text)
        label = always and len(outer.line.pieces) == 1  # and no table's header
        return label or (outer.apart and (repeats or titled or numbered))


def without_margins(sheets: Sequence[Sheet]) -> list[Sheet]:
    lines = [line for sheet in sheets for line in sheet.lines]
    size = median_low([line.size for line in lines for _ in line.text] or [0])
    steps = [below.top - above.top for sheet in sheets for above, below in pairwise(sheet.lines)]
    pitch = median([step for step in steps if 0 < step < 3 * size] or [1.5 * size])
    edges = [
        list(_edge(page, sheet, inwards, size, pitch))
        for page, sheet in enumerate(sheets, start=1)
        for inwards in (sheet.lines, sheet.lines[::-1])
    ]
    margins = _Margins(sheets, chain.from_iterable(edges), size)
    dropped = set()
    for edge in edges:
        for outer in edge:
            if margins.hold(outer):
                dropped.add(id(outer.line))
            elif not (outer.in_margin and outer.apart):
                break  # the body begins
    return [sheet._replace(lines=[line for line in sheet.lines if id(line) not in dropped]) for sheet in sheets]
