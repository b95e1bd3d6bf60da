"""Lines that the page's width broke, joined into paragraphs again."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from legal_nlp.documents.pdf.columns import PageColumn
from legal_nlp.documents.pdf.lines import Line

FULL = 0.85  # of the column's width. A line of digits may break early
MIN_WIDTH = 0.4  # of the page's width. Where every line is shorter, none was wrapped
_ITEM = re.compile(r"[（(]?(?:[一二三四五六七八九十]{1,3}|\d{1,2})(?:[、）)]|[.．](?!\d))")
_UNBROKEN = re.compile("[^!-~]?[“（《]?[!-~]{4,}")  # moves to the next line whole, and leaves this one short
_STOPS = "。？！：；?!:;"


class _MeasuredLine(NamedTuple):
    line: Line
    indented: bool
    full: bool  # it takes most of the width
    room: float  # ems that are left at its end

    @property
    def flush(self) -> bool:
        return self.full and self.room < 1.2


def _measure_lines(columns: Sequence[PageColumn]) -> Iterator[_MeasuredLine]:
    """Measure each line against its margins. Pages of one width share those, since few lines cannot tell them."""
    by_width: defaultdict[object, list[Line]] = defaultdict(list)
    keys = [id(column) if column.page_width is None else round(column.page_width) for column in columns]
    for key, column in zip(keys, columns, strict=True):
        by_width[key] += column.lines
    edges = {key: _edges(lines) for key, lines in by_width.items()}
    for key, column in zip(keys, columns, strict=True):
        left, right = _edges(column.lines) if _has_own_edges(column, *edges[key]) else edges[key]
        wrapped = right - left >= MIN_WIDTH * (column.page_width or 0)
        for line in column.lines:
            full = wrapped and line.right >= left + FULL * (right - left) and line.left < left + (right - left) / 3
            yield _MeasuredLine(
                line, line.left > left + line.size, full, (right - line.right) / line.size if wrapped else math.inf
            )


def _edges(lines: Sequence[Line]) -> tuple[float, float]:
    """Return the left and right margins, ignoring the few lines that stick out, as a wide table's do."""
    lines = [line for line in lines if len(line.pieces) == 1] or lines
    outliers = len(lines) // 10
    return sorted(line.left for line in lines)[outliers], sorted(line.right for line in lines)[-1 - outliers]


def _has_own_edges(column: PageColumn, left: float, right: float) -> bool:
    """Return whether a column has enough lines for margins of its own, as a book's left and right pages need."""
    own_left, own_right = _edges(column.lines)
    return len(column.lines) >= 10 and own_right - own_left >= FULL * (right - left)


def _continues(above: _MeasuredLine, below: _MeasuredLine, indents: bool) -> bool:
    """Return whether `below` continues the paragraph of `above`. `indents` says that paragraphs begin indented."""
    end, start = above.line.text, below.line.text
    if above.line.ruled or below.line.ruled:
        return False
    if start[0] in "，。、；：？！）》”" or end[-1] in "、（《“" or re.fullmatch("[0-9A-Za-z]-", end[-2:]):
        return len(above.line.pieces) == len(below.line.pieces) == 1
    in_table = len(above.line.pieces) > 1 and (len(below.line.pieces) > 1 or not above.flush or below.indented)
    word = _UNBROKEN.match(start)
    full = above.full or bool(word and not _ITEM.match(start) and 0.7 * len(word[0]) + 1 > above.room)
    if not full or in_table or abs(above.line.size - below.line.size) > 0.15 * above.line.size:
        return False
    if end.rstrip("”）)")[-1:] in _STOPS:
        return above.flush and not below.indented and not _ITEM.match(start) and (indents or end[-1] in "；;")
    return above.flush or not below.indented


def paragraphs(columns: Sequence[PageColumn]) -> str:
    """Return the text of the columns, with a line for each paragraph."""
    lines = list(_measure_lines(columns))
    openings = [below.indented for above, below in pairwise(lines) if below.full and not above.full]
    indents, parts = sum(openings) > len(openings) / 2, []
    for above, below in pairwise(lines):
        between_words = re.fullmatch("[A-Za-z,.][A-Za-z]", above.line.text[-1] + below.line.text[0])
        if not _continues(above, below, indents):
            parts.append(above.line.text + "\n")
        else:
            parts.append(above.line.text + (" " if between_words else ""))
    return "".join([*parts, lines[-1].line.text])
