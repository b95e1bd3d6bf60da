"""A page's characters as lines, from its top down. Distances are in points, and gaps in ems."""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple

from legal_nlp.documents.numerals import superscript
from legal_nlp.documents.pdf.glyphs import THIN, Box, Glyph, Page
from legal_nlp.documents.pdf.watermarks import SLANT

WORD_GAP = 0.18  # beyond the line's own letter spacing
WIDE_GAP = 0.9  # Word sets a quarter of an em between Chinese and digits, and a justified line more
CELL_GAP = 1.4
SPREAD = 5  # the widest gap within a word that is set wide
MAX_RULES = 5000  # on a page. More are a drawing's
STRUCK = "\uffff"  # holds the place of a character that is struck out, until the line is measured
MARGIN = 0.12  # of the page, at each edge
GlyphRow = list[Glyph]  # on one baseline
Cell = list[GlyphRow]  # of a ruled table


class Piece(NamedTuple):
    """Text with no wide gap in it: a table's cell, or one column's share of a line."""

    text: str
    left: float
    right: float


@dataclass(frozen=True)
class Line:
    """The pieces of text on one baseline."""

    pieces: Sequence[Piece]
    top: float  # of its baseline, from the page's top
    size: float
    ruled: bool = False  # it is a whole row of a table

    @cached_property
    def text(self) -> str:
        return "\t".join(piece.text for piece in self.pieces)

    @property
    def left(self) -> float:
        return self.pieces[0].left

    @property
    def right(self) -> float:
        return self.pieces[-1].right


class TextPage(NamedTuple):
    """A page's lines, from its top down."""

    width: float
    height: float
    lines: list[Line]
    is_picture: bool


def _is_narrow(character: str) -> bool:
    """Return whether it is a digit or a Latin letter, which needs a space to part it from the next word."""
    return character.isascii() or character.isdecimal() or (character.isalpha() and character < "\u2e80")


def _separator(before: str, after: str, gap: float, typed: bool) -> str:
    """Return the space between two characters, or none. `typed` says that the file has a space there."""
    if gap >= WIDE_GAP:
        return " "
    if _is_narrow(before) and _is_narrow(after):
        return " " if typed or gap >= WORD_GAP else ""
    both_chinese = before.isalpha() and after.isalpha() and not _is_narrow(before) and not _is_narrow(after)
    return " " if typed and both_chinese else ""


def _deduplicated(row: Sequence[Glyph]) -> Iterator[tuple[Glyph, bool]]:
    """Yield each character once, with whether a space was typed before it. Bold may be printed twice."""
    last, typed = None, False
    for glyph in row:
        again = last and last.text == glyph.text and glyph.x - last.x < min(0.35 * glyph.width, 0.2 * glyph.style.size)
        if glyph.text.isspace():
            typed = True
        elif not again and glyph.text >= " " and glyph.text not in "\u200b\ufeff":
            yield glyph, typed
            last, typed = glyph, False


def _join_spaced_words(pieces: Sequence[Piece], size: float, column_starts: set[int]) -> Iterator[Piece]:
    """Join lone characters to what follows, since they are no cells but words set wide, such as 审　判　长."""
    current, lone = pieces[0], len(pieces[0].text) == 1 and pieces[0].text.isalpha()
    for piece in pieces[1:]:
        next_column = round(piece.left) in column_starts and piece.right - piece.left > SPREAD * size
        near = piece.left - current.right < SPREAD * size and not next_column
        if lone and near and not any(map(_is_narrow, current.text[-1] + piece.text[0])):
            current = Piece(f"{current.text} {piece.text}", current.left, piece.right)
        else:
            yield current
            current = piece
        lone = len(piece.text) == 1 and piece.text.isalpha()
    yield current


def _line(row: list[Glyph], column_starts: set[int]) -> Line | None:
    shown = list(_deduplicated(row))
    if not shown:
        return None
    size, top = median_low(glyph.style.size for glyph, _ in shown), median_low(glyph.y for glyph, _ in shown)
    gaps = [(after.x - before.x - before.width) / size for (before, _), (after, _) in pairwise(shown)]
    close = [gap for gap, (_, typed) in zip(gaps, shown[1:], strict=True) if gap < WIDE_GAP and not typed]
    spacing = max(median_low(close), 0) if len(close) > 4 else 0
    groups: list[tuple[list[str], list[Glyph]]] = []
    for (glyph, typed), gap in zip(shown, [math.inf, *gaps], strict=True):
        if gap >= CELL_GAP + spacing or (gap >= WORD_GAP + spacing and round(glyph.x) in column_starts):
            groups.append(([], []))
        texts, glyphs = groups[-1]
        if glyphs:
            texts.append(_separator(glyphs[-1].text[-1], glyph.text[0], gap - spacing, typed))
        texts.append(
            superscript(glyph.text) if glyph.style.size < 0.8 * size and top - glyph.y > 0.2 * size else glyph.text
        )
        glyphs.append(glyph)
    pieces = [Piece(_clean_text("".join(texts)), run[0].x, run[-1].x + run[-1].width) for texts, run in groups]
    pieces = [piece for piece in pieces if piece.text]
    return Line(list(_join_spaced_words(pieces, size, column_starts)), top, size) if pieces else None


def _borders(row: GlyphRow, vertical_rules: Sequence[Box]) -> list[int]:
    """Return where the vertical rules that pass a row stand. A rule may be drawn twice, or as its two edges."""
    positions = sorted(round(rule.left) for rule in vertical_rules if rule.top < row[0].y - 1 < rule.bottom)
    return [position for before, position in zip([-99, *positions], positions, strict=False) if position - before > 3]


def _column(borders: Sequence[int], glyph: Glyph) -> int:
    return bisect(borders, glyph.x + glyph.width / 2)


def _split_cells(
    rows: Sequence[GlyphRow], horizontal_rules: Sequence[float], vertical_rules: Sequence[Box]
) -> Iterator[list[Cell]]:
    """Yield the cells of each of a table's rows. Any other line comes alone, as one cell.

    Read line by line, the cells that wrap would run into their neighbours.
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


def _cell(lines: Sequence[Line]) -> Piece:
    """Join a cell's lines. A space keeps apart two numbers that stand one above the other."""
    text = lines[0].text
    for line in lines[1:]:
        if _is_narrow(text[-1]) and _is_narrow(line.text[0]):
            text += " "
        text += line.text
    return Piece(text.replace("\t", " "), min(line.left for line in lines), max(line.right for line in lines))


def _table_row(cells: Sequence[Cell]) -> Line | None:
    by_cell = [list(filter(None, (_line(row, set()) for row in cell))) for cell in cells]
    filled = [lines for lines in by_cell if lines]
    return Line(list(map(_cell, filled)), filled[0][0].top, filled[0][0].size, ruled=True) if filled else None


def _clean_text(text: str) -> str:
    """Drop struck-out characters, and join the UTF-16 halves in which PDFium may give a rare character."""
    return text.replace(STRUCK, "").strip().encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _rows(glyphs: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    row: list[Glyph] = []
    for glyph in sorted(glyphs, key=lambda glyph: glyph.y):
        if row and glyph.y - row[len(row) // 2].y > 0.55 * max(glyph.style.size, row[len(row) // 2].style.size):
            yield row
            row = []
        row.append(glyph)
    if row:
        yield row


def _middle(rule: Box) -> float:
    return (rule.top + rule.bottom) / 2


def _mark_struck_out(row: list[Glyph], rules: Sequence[Box]) -> list[Glyph]:
    """Mark the characters that a rule strikes out: it runs through their middles, and begins and ends with them."""
    size = max(glyph.style.size for glyph in row)
    low, high = (bisect(rules, y, key=_middle) for y in (row[0].y - size, row[-1].y))
    struck: set[Glyph] = set()
    for rule in rules[low:high][: 2 * len(row)]:
        along = (glyph for glyph in row if rule.left < glyph.x + glyph.width / 2 < rule.right)
        under = [glyph for glyph in along if 0.18 < (glyph.y - _middle(rule)) / glyph.style.size < 0.5]
        left, right = min((g.x for g in under), default=math.inf), max((g.x + g.width for g in under), default=0)
        if abs(left - rule.left) < 0.3 * size and abs(right - rule.right) < 0.3 * size:
            struck.update(under)
    return [glyph._replace(text=STRUCK) if glyph in struck else glyph for glyph in row] if struck else row


def _column_starts(rows: Sequence[list[Glyph]]) -> set[int]:
    """Return where many lines begin again after a gap. Columns may be closer than cells, as a comma hangs between."""
    starts = Counter(
        round(after.x)
        for row in rows
        for before, after in pairwise(glyph for glyph in row if not glyph.text.isspace())
        if after.x - before.x - before.width > 0.5 * after.style.size
    )
    often = [(start, count) for start, count in starts.items() if count >= 3]
    return {
        start for start, count in often if count >= sum(row[0].x < start <= row[-1].x + 1 for row in rows if row) / 4
    }


def _upright(page: Page, angle: int) -> TextPage:
    """Return the lines of the characters that run at `angle`, on the page turned so that they are level."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    corners = [(x * cos + y * sin, x * sin - y * cos) for x in page.box[::2] for y in page.box[1::2]]
    (left, right), (top, bottom) = ((min(values), max(values)) for values in zip(*corners, strict=True))
    glyphs = [g._replace(x=g.x * cos + g.y * sin - left, y=g.x * sin - g.y * cos - top) for g in page.glyphs]
    rules = [Box(r.left - left, -r.bottom - top, r.right - left, -r.top - top) for r in page.rules if not angle]
    horizontal_rules = sorted((rule for rule in rules if rule.bottom - rule.top < THIN), key=_middle)
    vertical_rules = [rule for rule in rules if rule.right - rule.left < THIN][:MAX_RULES]
    rows = [sorted(_mark_struck_out(row, horizontal_rules), key=lambda glyph: glyph.x) for row in _rows(glyphs)]
    column_starts = _column_starts(rows)
    parted = _split_cells(rows, list(map(_middle, horizontal_rules)), vertical_rules)
    lines = (_table_row(cells) if len(cells) > 1 else _line(cells[0][0], column_starts) for cells in parted)
    return TextPage(right - left, bottom - top, list(filter(None, lines)), page.is_picture)


def lines_of(page: Page) -> TextPage:
    """Return a page's lines. Text at another angle follows the rest, or is dropped if it is in a margin."""
    by_angle: list[TextPage] = []
    rest = page.glyphs
    while rest or not by_angle:
        angles = Counter(glyph.style.angle for glyph in rest)
        angle = max(angles, key=angles.__getitem__, default=0)
        along = {other for other in angles if abs((other - angle + 180) % 360 - 180) <= SLANT}
        by_angle.append(_upright(page._replace(glyphs=[glyph for glyph in rest if glyph.style.angle in along]), angle))
        rest = [glyph for glyph in rest if glyph.style.angle not in along]
    main, *others = by_angle
    aside = [line for turned in others for line in turned.lines if MARGIN < line.top / turned.height < 1 - MARGIN]
    body = sum(line.top < (1 - MARGIN) * main.height for line in main.lines)
    return main._replace(lines=[*main.lines[:body], *aside, *main.lines[body:]])
