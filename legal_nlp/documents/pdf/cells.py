"""A ruled table's rows. Read line by line, the cells that wrap would run into their neighbours."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from legal_nlp.documents.pdf.glyphs import Box, Glyph

Row = list[Glyph]  # on one baseline
Cell = list[Row]


def _walls(row: Row, uprights: Sequence[Box]) -> list[int]:
    """Where the rules that pass a row stand. A rule may be drawn twice, or as its two edges."""
    places = sorted(round(rule.left) for rule in uprights if rule.top < row[0].y - 1 < rule.bottom)
    return [place for before, place in zip([-99, *places], places, strict=False) if place - before > 3]


def _column(walls: Sequence[int], glyph: Glyph) -> int:
    return bisect(walls, glyph.x + glyph.width / 2)


def in_cells(rows: Sequence[Row], levels: Sequence[float], uprights: Sequence[Box]) -> Iterator[list[Cell]]:
    """The cells of each of a table's rows. Any other line comes alone, as one cell.

    `levels` are the sorted heights of the level rules. Heights count down from the page's top.
    """
    for (_, walls), band in groupby(rows, lambda row: (bisect(levels, row[0].y - 1), _walls(row, uprights))):
        cells: defaultdict[int, Cell] = defaultdict(list)
        for row in (lines := list(band)):
            for column, glyphs in groupby(row, partial(_column, walls)):
                cells[column].append(list(glyphs))
        if len(walls) > 2 and len(cells) > 1:
            yield [cells[column] for column in sorted(cells)]
        else:
            yield from ([[row]] for row in lines)
