"""A PDF's text, without its page numbers and running heads, and with its lines joined into paragraphs again."""

import io
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import pypdf

from legal_nlp.documents.limits import check_length
from legal_nlp.errors import UserError

log = logging.getLogger(__name__)

MARGIN = 3  # lines at each end of a page, among which its number and its running head may be
FULL = 0.85  # of the usual width. A paragraph's first line is indented
NARROWEST = 24  # columns. Where most lines are shorter, they are no wrapped text
_PAGE_NUMBER = re.compile(r"[-—–]?\d{1,3}(?:/\d{1,3})?[-—–]?|第\d+页(?:[/,，]?共\d+页)?|共\d+页[/,，]?第\d+页")
_RADICALS = re.compile("[\u2f00-\u2fd5]")  # some fonts give these for the characters that they look like


def _pages(raw: bytes, path: Path) -> Iterator[str]:
    try:
        reader = pypdf.PdfReader(io.BytesIO(raw))
        if reader.is_encrypted and not reader.decrypt(""):
            raise UserError(f"{path} is locked. Open it with its password, and save a copy without one.")
        yield from (page.extract_text() for page in reader.pages)
    except UserError:
        raise
    except Exception as error:  # on a damaged file, pypdf raises built-in errors as well as its own
        raise UserError(f"{path} is damaged or cut off. Download it again, or print it to a new PDF.") from error


def _without_margins(pages: Sequence[list[str]]) -> Iterator[str]:
    """A running head stays where it heads the first page, as the title."""
    seen = Counter(line for page in pages for line in {*page[:MARGIN], *page[-MARGIN:]})
    running = {line for line, count in seen.items() if count >= max(len(pages) - 1, 2)}
    for number, page in enumerate(pages):
        for place, line in enumerate(page):
            title, edge = number == 0 and place < MARGIN, place < MARGIN or place >= len(page) - MARGIN
            if not (edge and (_PAGE_NUMBER.fullmatch(line.replace(" ", "")) or (line in running and not title))):
                yield line


def _width(line: str) -> int:
    return sum(1 if character.isascii() else 2 for character in line)


def rejoined(lines: Sequence[str]) -> str:
    """A line goes on in the next if it fills the page's width and ends no sentence."""
    widths = sorted(map(_width, lines))
    full, parts = max(FULL * widths[len(widths) * 4 // 5], NARROWEST), []
    for line, following in pairwise(lines):
        unfinished = line[-1] in "、（《“-" or following[0] in "，。、；：？！）》”"
        goes_on = unfinished or (_width(line) >= full and line[-1] not in "。？！：")
        between_words = all(each.isascii() and each.isalpha() for each in (line[-1], following[0]))
        parts.append(line + ("\n" if not goes_on else " " if between_words else ""))
    return "".join([*parts, lines[-1]])


def text_of(raw: bytes, path: Path) -> str:
    pages, characters = [], 0
    for text in _pages(raw, path):
        text = _RADICALS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        pages.append([line.strip() for line in text.encode(errors="replace").decode().splitlines() if line.strip()])
        check_length(path, characters := characters + sum(map(len, pages[-1])))
    if not (lines := list(_without_margins(pages))):
        raise UserError(f"{path} has no text, so it is probably a scan. Run OCR on it first, as with OCRmyPDF.")
    if blank := [str(number) for number, page in enumerate(pages, start=1) if not page]:
        log.warning("%s: these pages have no text, and may be scans that need OCR: %s.", path, ", ".join(blank))
    return rejoined(lines)
