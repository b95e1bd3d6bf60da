"""A PDF's text: its characters by their places, less what is not the body, joined into paragraphs again."""

import logging
from pathlib import Path

from legal_nlp.documents.pdf.columns import in_reading_order
from legal_nlp.documents.pdf.glyphs import UNKNOWN, read_pages
from legal_nlp.documents.pdf.lines import lines_of
from legal_nlp.documents.pdf.margins import without_margins
from legal_nlp.documents.pdf.paragraphs import paragraphs
from legal_nlp.documents.pdf.watermarks import without_watermarks
from legal_nlp.errors import UserError

log = logging.getLogger(__name__)

CAPTION = 40  # characters. A page that is one picture may have so many, such as the scanner's stamp
MOST_UNKNOWN = 0.1  # of the characters


def pdf_text(raw: bytes, path: Path) -> str:
    sheets = without_margins([lines_of(page) for page in without_watermarks(read_pages(raw, path))])
    scans = [
        str(number)
        for number, sheet in enumerate(sheets, start=1)
        if sum(len(line.text) for line in sheet.lines) <= CAPTION * sheet.pictured
    ]
    if len(scans) == len(sheets):
        raise UserError(f"{path} has no text, so it is probably a scan. Run OCR on it first, as with OCRmyPDF.")
    text = paragraphs([column for sheet in sheets for column in in_reading_order(sheet)])
    if (unknown := text.count(UNKNOWN)) > MOST_UNKNOWN * len(text):
        raise UserError(f"{path} has fonts that do not say which characters they draw. Run OCR on it, as on a scan.")
    if unknown:
        log.warning("%s: its fonts do not name %d of its characters, which are read as %s.", path, unknown, UNKNOWN)
    if scans:
        log.warning("%s: these pages have no text, and may be scans that need OCR: %s.", path, ", ".join(scans))
    return text
