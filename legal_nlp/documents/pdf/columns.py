"""Reading order. A gap down the page parts columns if prose fills both sides of it; otherwise it is a table's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from legal_nlp.documents.pdf.lines import Line, TextPage

MIN_WIDTH = 9  # ems, of a column of prose
FULL = 0.8  # of a column's width


class PageColumn(NamedTuple):
    """Lines that are read one after another: a whole page, or one of its columns."""

    lines: Sequence[Line]
    page_width: float | None  # the page's width, or None for one of several columns


def _side(lines: Sequence[Line], gutter: float, right: bool) -> list[Line]:
    parts = (
        replace(line, pieces=[piece for piece in line.pieces if (piece.left >= gutter) == right]) for line in lines
    )
    return [line for line in parts if line.pieces]


def _width(lines: Sequence[Line]) -> float:
    return max(line.pieces[0].right for line in lines) - min(line.left for line in lines)


def _are_columns(left: Sequence[Line], right: Sequence[Line]) -> bool:
    """Return whether the lines on the two sides of a gap are both prose, of about the same width."""
    if len(left) < 2 or not right or min(_width(left), _width(right)) < MIN_WIDTH * left[0].size:
        return False
    edge = min(line.left for line in left) + FULL * _width(left)
    wrapped = sum(len(line.pieces) == 1 and line.right >= edge for line in left)
    prose = all(any(mark in line.text for line in side for mark in "，。；,.") for side in (left, right))
    return prose and wrapped >= max(len(left) / 4, min(len(left) / 2, 3)) and 0.6 < _width(right) / _width(left) < 1.6


def _crosses(gutter: float, line: Line) -> bool:
    return line.ruled or any(piece.left < gutter < piece.right for piece in line.pieces)


def _split_columns(lines: Sequence[Line], page_width: float | None, gutters: Sequence[float]) -> Iterator[PageColumn]:
    if not gutters:
        yield PageColumn(lines, page_width)
        return
    gutter, *further = gutters
    undivided: list[Line] = []
    for crossed, grouped in groupby(lines, partial(_crosses, gutter)):
        block = list(grouped)
        left, right = _side(block, gutter, right=False), _side(block, gutter, right=True)
        if crossed or not _are_columns(left, right):
            undivided += block
            continue
        yield from _split_columns(undivided, page_width, further)
        yield PageColumn(left, None)
        yield from _split_columns(right, None, further)
        undivided = []
    yield from _split_columns(undivided, page_width, further)


def in_reading_order(page: TextPage) -> list[PageColumn]:
    """Return a page's columns in reading order. A title across them ends those above it, and new ones begin below."""
    starts = Counter(round(piece.left) for line in page.lines for piece in line.pieces)
    inner = [start for start, _ in starts.most_common() if 0.3 < start / page.width < 0.75]
    gutters = sorted(start - 2 for start in inner[:4])
    return [column for column in _split_columns(page.lines, page.width, gutters) if column.lines]
