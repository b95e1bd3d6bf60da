"""Finding the cells of a ruled table. Read line by line, the cells that wrap would run into their neighbours."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from legal_nlp.documents.pdf.glyphs import Box, Glyph

GlyphRow = list[Glyph]  # on one baseline
Cell = list[GlyphRow]


def _borders(row: GlyphRow, vertical_rules: Sequence[Box]) -> list[int]:
    """Return where the vertical rules that pass a row stand. A rule may be drawn twice, or as its two edges."""
    positions = sorted(round(rule.left) for rule in vertical_rules if rule.top < row[0].y - 1 < rule.bottom)
    return [position for before, position in zip([-99, *positions], positions, strict=False) if position - before > 3]


def _column(borders: Sequence[int], glyph: Glyph) -> int:
    return bisect(borders, glyph.x + glyph.width / 2)


def split_cells(
    rows: Sequence[GlyphRow], horizontal_rules: Sequence[float], vertical_rules: Sequence[Box]
) -> Iterator[list[Cell]]:
    """Yield the cells of each of a table's rows. Any other line comes alone, as one cell.

    `horizontal_rules` are the sorted heights of those rules, counted down from the page's top.
    """
    for (_, borders), band in groupby(
        rows, lambda row: (bisect(horizontal_rules, row[0].y - 1), _borders(row, vertical_rules))
    ):
        cells: defaultdict[int, Cell] = defaultdict(list)
        lines = list(band)
        for row in lines:
            for column, glyphs in groupby(row, partial(_column, borders)):
                cells[column].append(list(glyphs))
        if len(borders) > 2 and len(cells) > 1:
            yield [cells[column] for column in sorted(cells)]
        else:
            yield from ([[row]] for row in lines)
