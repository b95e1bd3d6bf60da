"""The characters that a PDF draws, with their places and their ink. All that knows PDFium is here."""

import ctypes
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import pypdfium2
import pypdfium2.raw as pdfium

from legal_nlp.documents.limits import check_length
from legal_nlp.errors import UserError

UNKNOWN = "\ufffd"
THIN = 3  # points
MOST_DRAWN = 3  # times the limit on a document's length, since watermarks and running heads are drawn too
_COMPATIBLE = [*range(0x2F00, 0x2FD6), *range(0xF900, 0xFB07)]  # the Kangxi radicals, variants and ligatures
# Fonts give these radicals for the characters that they look like. NFKC lacks the supplement's, and takes two of the
# others to forms that are not in use.
_LOOK_ALIKES: dict[int, Any] = {code: normalize("NFKC", chr(code)) for code in _COMPATIBLE}
_LOOK_ALIKES |= str.maketrans(
    "⼾⾭⺁⺆⺇⺊⺌⺎⺐⺒⺓⺜⺝⺟⺠⺧⺩⺪⺫⺬⺮⺶⺼⺽⻁⻃⻄⻅⻆⻇⻉",
    "户青厂冂几卜小兀尢巳幺日月母民牛王疋目示竹羊月臼虎西西见角角贝",
)
_LOOK_ALIKES |= str.maketrans(
    "⻊⻋⻑⻓⻔⻗⻘⻙⻚⻛⻜⻝⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
    "足车長长门雨青韦页风飞食首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
)
_LOOK_ALIKES |= {0x2: "-", 0xFFFE: "-", 0xAD: "-"}  # the hyphen at a line's end


class Ink(NamedTuple):
    size: float  # in points
    angle: int  # of its baseline, in degrees
    lightness: float  # on white paper: 0 is black, and 1 cannot be seen


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class Glyph(NamedTuple):
    text: str
    x: float  # of its origin, on its baseline
    y: float
    width: float
    ink: Ink
    run: int  # the same for the characters that one instruction draws


class Page(NamedTuple):
    box: Box
    glyphs: list[Glyph]
    rules: list[Box]  # thin lines, which may part a table's cells or strike text out
    pictured: bool  # pictures cover most of it


def _address(drawn: Any) -> int:
    return int.from_bytes(bytes(drawn))


def _opacities(page: Any) -> dict[int, float]:
    """By address, of the text that lies in groups. A group's opacity is not in its members' colours."""
    opacities: dict[int, float] = {}
    colour = [ctypes.c_uint() for _ in "rgba"]
    for group in page.get_objects([pdfium.FPDF_PAGEOBJ_FORM]):
        if pdfium.FPDFPageObj_GetFillColor(group, *colour) and colour[-1].value < 255:
            members = page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT], form=group)
            opacities |= {_address(member.raw): colour[-1].value / 255 for member in members}
    return opacities


def _widen_inkless(page: Any) -> set[int]:
    """Text in a font that this machine lacks has no ink. PDFium then skips lone characters, and lines that repeat.

    An outline gives such text a size. Returns the addresses of what was widened.
    """
    widened = set()
    for drawn in page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT]):
        box = Box(*drawn.get_bounds())
        if min(box.right - box.left, box.top - box.bottom) < 0.01:
            mode = pdfium.FPDFTextObj_GetTextRenderMode(drawn)
            pdfium.FPDFTextObj_SetTextRenderMode(drawn, pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE)
            pdfium.FPDFPageObj_SetStrokeWidth(drawn, 1)
            pdfium.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, 0, 0)  # which measures it again
            pdfium.FPDFTextObj_SetTextRenderMode(drawn, mode)
            widened.add(_address(drawn.raw))
    return widened


def _ink(text: Any, index: int, drawn: Any, box: Any, opacity: float) -> Ink:
    matrix, colour = pdfium.FS_MATRIX(), [ctypes.c_uint() for _ in "rgba"]
    pdfium.FPDFText_GetMatrix(text, index, matrix)
    mode = pdfium.FPDFTextObj_GetTextRenderMode(drawn)
    outlined = mode == pdfium.FPDF_TEXTRENDERMODE_STROKE
    (pdfium.FPDFText_GetStrokeColor if outlined else pdfium.FPDFText_GetFillColor)(text, index, *colour)
    *channels, alpha = (each.value / 255 for each in colour)
    lightness = 1 - min(alpha, opacity) * (1 - min(channels))  # so that a heading in a bright colour is not pale
    size = abs(pdfium.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
    extent = max(box.top - box.bottom, box.right - box.left)
    return Ink(
        size=max(round(size if extent / 3 < size < extent * 9 else extent, 1), 1),  # a Type 3 font has its own scale
        angle=round(math.degrees(math.atan2(matrix.b, matrix.a))) % 360,
        lightness=1 if mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE else lightness,  # as OCR lays text over a scan
    )


def _glyphs(text: Any, paper: Box, opacities: dict[int, float]) -> Iterator[Glyph]:
    x, y, box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
    inks: dict[int, Ink] = {}
    for index in range(pdfium.FPDFText_CountChars(text)):
        if pdfium.FPDFText_IsGenerated(text, index):  # PDFium's guess at a space or a line's end
            continue
        pdfium.FPDFText_GetCharOrigin(text, index, x, y)
        pdfium.FPDFText_GetLooseCharBox(text, index, box)
        seen = paper.left < box.right and box.left < paper.right and paper.bottom < box.top and box.bottom < paper.top
        if not (seen and math.isfinite(x.value + y.value + box.left + box.right + box.top + box.bottom)):
            continue
        drawn, code = pdfium.FPDFText_GetTextObject(text, index), pdfium.FPDFText_GetUnicode(text, index)
        if (ink := inks.get(run := _address(drawn))) is None:
            ink = inks[run] = _ink(text, index, drawn, box, opacities.get(run, 1))
        named = 0 < code < 0x110000 and not pdfium.FPDFText_HasUnicodeMapError(text, index)
        width = box.top - box.bottom if 45 < ink.angle % 180 < 135 else box.right - box.left
        yield Glyph(chr(code).translate(_LOOK_ALIKES) if named else UNKNOWN, x.value, y.value, width, ink, run)


def _page(page: Any, text: Any, widened: set[int]) -> Page:
    paper, rules, pictures = Box(*page.get_bbox()), [], 0.0
    image, group = pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_FORM
    for drawn in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH, image, group], max_depth=1):
        box = Box(*drawn.get_bounds())
        if drawn.type == image or (drawn.type == group and any(page.get_objects([image], form=drawn))):
            pictures += (box.right - box.left) * (box.top - box.bottom)
        elif drawn.type != group and min(sides := (box.top - box.bottom, box.right - box.left)) < THIN < max(sides):
            rules.append(box)
    area = (paper.right - paper.left) * (paper.top - paper.bottom)
    glyphs = list(_glyphs(text.raw, paper, _opacities(page)))
    blank = widened - {glyph.run for glyph in glyphs if not glyph.text.isspace()}  # a space that only pads a line
    shown = [glyph for glyph in glyphs if glyph.run not in blank]
    return Page(paper, shown, rules, pictures > area / 2)


def read_pages(raw: bytes, path: Path) -> list[Page]:
    pages, drawn = [], 0
    try:
        with pypdfium2.PdfDocument(raw) as document:
            for page in document:
                widened, text = _widen_inkless(page), page.get_textpage()
                check_length(path, (drawn := drawn + text.count_chars()) // MOST_DRAWN)
                pages.append(_page(page, text, widened))
                page.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise UserError(f"{path} is locked. Open it with its password, and save a copy without one.") from error
        raise UserError(f"{path} is damaged or cut off. Download it again, or print it to a new PDF.") from error
    return pages
