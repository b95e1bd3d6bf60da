"""The rows of a CSV file. A row with a bad byte or a stray quotation mark is reported, and the rest are read."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, Self

from legal_nlp.documents.limits import MAX_BYTES
from legal_nlp.documents.rows import BAD_BYTES, SAMPLE_ROWS, GridRow
from legal_nlp.files import BAD_BYTE

DELIMITERS = ",\t;|"
MAX_TEXT_LINES = 500  # past which lines are no longer one judgment's, so that rows need not begin like earlier ones
IsHeader = Callable[[Sequence[Any]], bool]
_HIDDEN_QUOTE = re.compile(f'{BAD_BYTE}+"')
_DECLARED = re.compile(r'"?sep=([^\w"\n])"?\n')  # a first line that tells Excel the delimiter


def _detect_delimiter(lines: Sequence[str], is_header: IsHeader) -> str | None:
    """Return the delimiter, or None for a single column. A known header counts for more than the rows' commas."""

    def score(delimiter: str) -> tuple[int, int]:
        rows = [row for row in csv.reader(lines, delimiter=delimiter) if any(row)]
        header_width = max(map(len, filter(is_header, rows)), default=0)
        count, width = max(((count, width) for width, count in Counter(map(len, rows)).items()), default=(0, 0))
        is_regular = width > 1 and count >= max(len(rows) / 2, min(len(rows), 2))
        return header_width, count if is_regular else 0

    best = max(DELIMITERS, key=score)
    header_width, regular_rows = score(best)
    return best if header_width > 1 or regular_rows else None


class _Parser:
    """A strict `csv.reader` whose last record's lines can be put back, to be parsed again from a later one."""

    def __init__(self, lines: Iterator[str], delimiter: str, padded: bool) -> None:
        self._source = lines
        self._put_back: deque[str] = deque()
        self._reader = csv.reader(self, delimiter=delimiter, strict=True, skipinitialspace=padded)
        self.lines: list[str] = []  # those of the last record
        self.line_number = 0  # of the last of them

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        line = self._put_back.popleft() if self._put_back else next(self._source)
        self.lines.append(line)
        self.line_number += 1
        if len(line) > MAX_BYTES:
            raise csv.Error("field larger than field limit")  # as the reader says of a cell of many lines
        return line

    def parse(self) -> list[str] | csv.Error | None:
        """Return the next record's cells, or the error that it raises, or None at the end of the file."""
        self.lines = []
        try:
            return next(self._reader, None)
        except csv.Error as error:
            return error

    def put_back(self, lines: Sequence[str]) -> None:
        self._put_back.extendleft(reversed(lines))
        self.line_number -= len(lines)


class _Shape(NamedTuple):
    """What tells a table's row from a line of a text: its number of cells, and what its first cell is like."""

    width: int
    first_cell: tuple[bool, ...]


def _shape(cells: Sequence[str], first_line: str) -> _Shape:
    if first_line.startswith('"'):
        return _Shape(len(cells), ())
    first = cells[0]
    return _Shape(len(cells), (first.isascii(), bool(re.search(r"\d", first)), bool(re.search("[，。：；]", first))))


def _skip_to_next_row(parser: _Parser, shapes: Sequence[_Shape], delimiter: str | None) -> None:
    """Skip the lines of a record that failed to parse, up to the first that begins a row like those of `shapes`.

    A quotation mark that is missing has swallowed the rows after it, so the search starts at the second line.
    """
    widths = {shape.width for shape in shapes if shape.width > 1 or not delimiter}
    # The first of `shapes` may be a header. With no other row to go by, the broken one shows how rows begin.
    own_start = parser.lines[0].lstrip('"').split(delimiter or ",")[0]
    first_cells = {shape.first_cell for shape in shapes[1:]} or {_shape([own_start], "").first_cell}
    # A row that is broken too still opens its first quoted cell after a few plain ones.
    broken_row = re.compile(rf'[^"，。]{{1,400}}{re.escape(delimiter or ",")}"')

    def is_row(cells: list[str]) -> bool:
        ends_a_quotation = len(parser.lines) == 1 and parser.lines[0].count('"') % 2
        fits = len(cells) in widths if widths else len(cells) >= (2 if delimiter else 1)
        return fits and not ends_a_quotation

    parser.put_back(parser.lines[1:])
    for skipped, cells in enumerate(iter(parser.parse, None)):
        lines = parser.lines
        if isinstance(cells, csv.Error):
            starts_row = bool(broken_row.match(lines[0]))
        elif not is_row(cells):
            starts_row = False
        elif len(lines) > 1 or lines[0].startswith('"'):
            starts_row = True  # no line of a text opens a quoted cell and closes it in the right place
        elif delimiter and (_shape(cells, lines[0]).first_cell in first_cells or skipped > MAX_TEXT_LINES):
            following = parser.parse()  # a line of a text may look like a row, but the next then hardly does
            starts_row = not following or isinstance(following, csv.Error) or is_row(following)
            parser.put_back(parser.lines)
        else:
            starts_row = False
        parser.put_back(lines if starts_row else lines[1:])
        if starts_row:
            return


def csv_rows(lines: Iterator[str], is_header: IsHeader, progress: Callable[[], float]) -> Iterator[GridRow]:
    """Yield a CSV file's rows. `lines` have `BAD_BYTE` for what could not be decoded."""
    csv.field_size_limit(MAX_BYTES)
    opening = list(islice(lines, SAMPLE_ROWS))
    declared = _DECLARED.fullmatch(opening[0]) if opening else None
    delimiter = declared[1] if declared else _detect_delimiter([line[:100_000] for line in opening], is_header)
    padding = re.compile(rf"\w+ *{re.escape(delimiter or ',')} +\S")
    padded = bool(delimiter) and any(map(padding.match, opening[:2]))
    parser = _Parser(chain(opening, lines), delimiter or ",", padded)
    if declared:
        next(parser)
    shapes: deque[_Shape] = deque(maxlen=SAMPLE_ROWS)
    for number, cells in enumerate(iter(parser.parse, None), start=1):
        if isinstance(cells, csv.Error):
            first_line = parser.line_number - len(parser.lines) + 1
            _skip_to_next_row(parser, list(shapes), delimiter)
            cause = "a cell's quotation marks do not pair up"
            if "field limit" in str(cells):
                cause = "a cell is over the limit of 50 MB, or its quotation marks do not pair up"
            skipped = f"lines {first_line} to {parser.line_number} are"
            if first_line == parser.line_number:
                skipped = f"line {first_line} is"
            yield GridRow("", number, [], progress(), f"{cause}, so {skipped} not read. Double each mark in the text")
        elif cells:
            problem = BAD_BYTES if any(BAD_BYTE in cell for cell in cells) else ""
            if problem and any(map(_HIDDEN_QUOTE.match, cells)):
                _skip_to_next_row(parser, list(shapes), delimiter)  # the byte hid the mark that opens a cell
            else:
                shapes.append(_shape(cells, parser.lines[0]))
            yield GridRow("", number, cells if delimiter else [",".join(cells).rstrip(",")], progress(), problem)
