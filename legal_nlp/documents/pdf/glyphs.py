"""The characters that a PDF draws, with their positions and styles. All that knows PDFium is here."""

import ctypes
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import pypdfium2
import pypdfium2.raw as pdfium

from legal_nlp.documents.limits import check_length
from legal_nlp.errors import UserError

UNKNOWN = "\ufffd"
THIN = 3  # points
MAX_DRAWN = 3  # times the limit on a document's length, since watermarks and running heads are drawn too
_LOCK = threading.Lock()  # PDFium is not thread-safe, even for separate documents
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


class TextStyle(NamedTuple):
    """How a run of text is drawn."""

    size: float  # in points
    angle: int  # of its baseline, in degrees
    lightness: float  # on white paper: 0 is black, and 1 cannot be seen


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class Glyph(NamedTuple):
    """One character on a page."""

    text: str
    x: float  # of its origin, on its baseline
    y: float
    width: float
    style: TextStyle
    run: int  # the same for the characters that one instruction draws


class Page(NamedTuple):
    """What a page draws, in PDF's coordinates, which count up from the bottom."""

    box: Box
    glyphs: list[Glyph]
    rules: list[Box]  # thin lines, which may part a table's cells or strike text out
    is_picture: bool  # pictures cover over a quarter of it


def _address(page_object: Any) -> int:
    return int.from_bytes(bytes(page_object))


def _opacities(page: Any) -> dict[int, float]:
    """Return the opacity of each text object that lies in a group, by address. Its own colour does not show it."""
    opacities: dict[int, float] = {}
    colour = [ctypes.c_uint() for _ in "rgba"]
    for group in page.get_objects([pdfium.FPDF_PAGEOBJ_FORM]):
        if pdfium.FPDFPageObj_GetFillColor(group, *colour) and colour[-1].value < 255:
            members = page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT], form=group)
            opacities |= {_address(member.raw): colour[-1].value / 255 for member in members}
    return opacities


def _widen_inkless(page: Any) -> set[int]:
    """Give an outline to text that has no size, and return the addresses of those objects.

    Text in a font that this machine lacks has no ink. PDFium then skips lone characters, and lines that repeat.
    """
    widened = set()
    for page_object in page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT]):
        box = Box(*page_object.get_bounds())
        if min(box.right - box.left, box.top - box.bottom) < 0.01:
            mode = pdfium.FPDFTextObj_GetTextRenderMode(page_object)
            pdfium.FPDFTextObj_SetTextRenderMode(page_object, pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE)
            pdfium.FPDFPageObj_SetStrokeWidth(page_object, 1)
            pdfium.FPDFPageObj_Transform(page_object, 1, 0, 0, 1, 0, 0)  # which measures it again
            pdfium.FPDFTextObj_SetTextRenderMode(page_object, mode)
            widened.add(_address(page_object.raw))
    return widened


def _style(text: Any, index: int, page_object: Any, box: Any, opacity: float) -> TextStyle:
    matrix, colour = pdfium.FS_MATRIX(), [ctypes.c_uint() for _ in "rgba"]
    pdfium.FPDFText_GetMatrix(text, index, matrix)
    mode = pdfium.FPDFTextObj_GetTextRenderMode(page_object)
    outlined = mode == pdfium.FPDF_TEXTRENDERMODE_STROKE
    (pdfium.FPDFText_GetStrokeColor if outlined else pdfium.FPDFText_GetFillColor)(text, index, *colour)
    *channels, alpha = (channel.value / 255 for channel in colour)
    lightness = 1 - min(alpha, opacity) * (1 - min(channels))  # so that a heading in a bright colour is not pale
    size = abs(pdfium.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
    extent = max(box.top - box.bottom, box.right - box.left)
    return TextStyle(
        size=max(round(size if extent / 3 < size < extent * 9 else extent, 1), 1),  # a Type 3 font has its own scale
        angle=round(math.degrees(math.atan2(matrix.b, matrix.a))) % 360,
        lightness=1 if mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE else lightness,  # as OCR lays text over a scan
    )


def _glyphs(text: Any, paper: Box, opacities: dict[int, float]) -> Iterator[Glyph]:
    x, y, box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
    styles: dict[int, TextStyle] = {}
    for index in range(pdfium.FPDFText_CountChars(text)):
        if pdfium.FPDFText_IsGenerated(text, index):  # PDFium's guess at a space or a line's end
            continue
        pdfium.FPDFText_GetCharOrigin(text, index, x, y)
        pdfium.FPDFText_GetLooseCharBox(text, index, box)
        seen = paper.left < box.right and box.left < paper.right and paper.bottom < box.top and box.bottom < paper.top
        if not (seen and math.isfinite(x.value + y.value + box.left + box.right + box.top + box.bottom)):
            continue
        page_object, code = pdfium.FPDFText_GetTextObject(text, index), pdfium.FPDFText_GetUnicode(text, index)
        run = _address(page_object)
        if run not in styles:
            styles[run] = _style(text, index, page_object, box, opacities.get(run, 1))
        style = styles[run]
        named = 0 < code < 0x110000 and not pdfium.FPDFText_HasUnicodeMapError(text, index)
        width = box.top - box.bottom if 45 < style.angle % 180 < 135 else box.right - box.left
        yield Glyph(chr(code).translate(_LOOK_ALIKES) if named else UNKNOWN, x.value, y.value, width, style, run)


def _page(page: Any, text: Any, widened: set[int]) -> Page:
    paper, rules, pictures = Box(*page.get_bbox()), [], 0.0
    image, group = pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_FORM
    for page_object in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH, image, group], max_depth=1):
        box = Box(*page_object.get_bounds())
        width, height = box.right - box.left, box.top - box.bottom
        if page_object.type == image or (
            page_object.type == group and any(page.get_objects([image], form=page_object))
        ):
            pictures += width * height
        elif page_object.type != group and min(width, height) < THIN < max(width, height):
            rules.append(box)
    area = (paper.right - paper.left) * (paper.top - paper.bottom)
    glyphs = list(_glyphs(text.raw, paper, _opacities(page)))
    blank = widened - {glyph.run for glyph in glyphs if not glyph.text.isspace()}  # a space that only pads a line
    shown = [glyph for glyph in glyphs if glyph.run not in blank]
    return Page(paper, shown, rules, pictures > area / 4)


@contextmanager
def _opened(raw: bytes, path: Path) -> Iterator[Any]:
    """Open a PDF, and keep other threads out of PDFium until it and all its pages are closed."""
    try:
        with _LOCK, pypdfium2.PdfDocument(raw) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise UserError(f"{path} is locked. Open it with its password, and save a copy without one.") from error
        raise UserError(f"{path} is damaged or cut off. Download it again, or print it to a new PDF.") from error


def read_pages(raw: bytes, path: Path) -> list[Page]:
    """Return what each page of a PDF draws."""
    pages, characters = [], 0
    with _opened(raw, path) as document:
        for page in document:
            widened, text = _widen_inkless(page), page.get_textpage()
            characters += text.count_chars()
            check_length(path, characters // MAX_DRAWN)
            pages.append(_page(page, text, widened))
            page.close()
    return pages


def render_page(raw: bytes, path: Path, index: int, pixels: int) -> Any:
    """Return a page as a Pillow image, with `pixels` along its longer side."""
    with _opened(raw, path) as document:
        page = document[index]
        bitmap = page.render(scale=pixels / max(*page.get_size(), 1))
        image = bitmap.to_pil().convert("RGB")  # a copy, so that the bitmap is freed under the lock
        bitmap.close()
    return image
