"""The text of a PDF or of a picture: the stages from glyphs to paragraphs, and warnings about what is missing."""

import re
import string
from collections.abc import Sequence

from legal_nlp.documents.formats import ReadContext
from legal_nlp.documents.pdf.columns import in_reading_order
from legal_nlp.documents.pdf.glyphs import UNKNOWN, read_pages, render_page
from legal_nlp.documents.pdf.lines import TextPage, lines_of
from legal_nlp.documents.pdf.margins import without_margins
from legal_nlp.documents.pdf.paragraphs import paragraphs
from legal_nlp.documents.pdf.watermarks import without_watermarks
from legal_nlp.errors import UserError

MAX_CAPTION = 40  # characters. A page that is one picture may have so many, such as the scanner's stamp
MAX_UNKNOWN = 0.1  # of the characters
_PRIVATE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
# Founder's typesetting fonts, which print most Chinese books and gazettes, put their Latin letters on the rare
# characters at GBK A0C1 and A0E1, and their decimal point and hyphen on two private ones.
_FOUNDER_LETTERS = {bytes([0xA0, 0x80 + ord(letter)]).decode("gbk"): letter for letter in string.ascii_letters}
_FOUNDER = str.maketrans(_FOUNDER_LETTERS | {"\ue010": ".", "\ue011": "-"})
_LETTER = f"[{''.join(_FOUNDER_LETTERS)}]"
# One such character alone or doubled, as 犇 often is, may be a name.
_MISNAMED = re.compile(rf"(?=({_LETTER})\1*+{_LETTER}){_LETTER}+|(?<=\d)[\ue010\ue011](?=\d)")


def _repair_characters(text: str, context: ReadContext) -> str:
    """Put right the characters that Founder's fonts misname, and warn of those and of any others that may be."""
    if misnamed := sum(len(match[0]) for match in _MISNAMED.finditer(text)):
        context.warn(f"letters and marks that its fonts misname, and that were put right by their codes: {misnamed}")
        text = _MISNAMED.sub(lambda match: match[0].translate(_FOUNDER), text)
        if alone := len(re.findall(_LETTER, text)):
            context.warn(f"rare characters that may be Latin letters in its fonts: {alone}")
    if private := len(_PRIVATE.findall(text)):
        context.warn(f"characters that only its own fonts can show: {private}")
    return text


def _is_scan(page: TextPage) -> bool:
    return sum(len(line.text) for line in page.lines) <= (MAX_CAPTION if page.is_picture else 0)


def _is_unreadable(text: str) -> bool:
    return text.count(UNKNOWN) + len(_PRIVATE.findall(text)) > MAX_UNKNOWN * len(text)


def _joined(pages: Sequence[TextPage]) -> str:
    columns = [column for page in pages for column in in_reading_order(page)]
    return paragraphs(columns) if columns else ""


def pdf_text(raw: bytes, context: ReadContext) -> str:
    """Return the text of a PDF. With `context.ocr`, the pages that have no usable text are read as pictures."""
    path = context.path
    whole_pages = [lines_of(page) for page in without_watermarks(read_pages(raw, path))]
    pages = without_margins(whole_pages)
    scans = [index for index, page in enumerate(pages) if _is_scan(page)]
    if context.ocr:
        garbled = [index for index, page in enumerate(pages) if _is_unreadable("".join(x.text for x in page.lines))]
        if indexes := sorted({*scans, *garbled}):
            from legal_nlp.documents.pdf import ocr

            images = ((index, render_page(raw, path, index, ocr.PAGE_PIXELS)) for index in indexes)
            recognised = ocr.recognise_pages(images, context)
            pages = without_margins([recognised.get(index, page) for index, page in enumerate(whole_pages)])
        return _repair_characters(_joined(pages), context)
    if len(scans) == len(pages):
        raise UserError(f"{path} has no text, so it is probably a scan. Give --ocr to read it.")
    text = _joined(pages)
    if _is_unreadable(text):
        raise UserError(f"{path} has fonts that do not say which characters they draw. Give --ocr to read it.")
    if scans:
        numbers = ", ".join(str(index + 1) for index in scans)
        context.warn(f"pages that have no text, and may be scans that need --ocr: {numbers}")
    return _repair_characters(text, context)


def image_text(raw: bytes, context: ReadContext) -> str:
    """Return the text that OCR reads in a picture. A TIFF may have many pages."""
    from legal_nlp.documents.pdf import ocr

    pages = ocr.recognise_pages(enumerate(ocr.image_pages(raw, context.path)), context)
    return _joined(without_margins(list(pages.values())))
