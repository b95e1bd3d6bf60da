"""Pictures of pages as lines of text, read by RapidOCR. Its models come in its wheel, so nothing is downloaded."""

import io
import math
import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

from legal_nlp.documents.formats import ReadContext
from legal_nlp.documents.pdf.lines import Line, Piece, TextPage
from legal_nlp.errors import UserError, require_extra

PAGE_PIXELS = 1754  # along a rendered page's longer side, which for A4 is 150 dots an inch
PAGE_POINTS = 595  # the width that a picture is taken to have, since the layout's distances are in points
ILLEGIBLE = 0.5  # a line's mean confidence, below which it is left out. It is RapidOCR's own default
DOUBTFUL = 0.9  # the confidence of a character, below which a sum that it is part of gets a warning
UPRIGHT = 0.8  # a page's mean confidence, below which it is tried the other way up
MAX_LISTED = 10  # doubtful sums
_SUM = re.compile(
    r"[\d零一二三四五六七八九十壹贰叁肆伍陆柒捌玖拾][\dA-Za-z零〇一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟.,，．余多]*[美欧港日]?[元圆]"
)
_SPACE_BESIDE_CHINESE = re.compile(r" +(?=[^\0-\x7f])|(?<=[^\0-\x7f]) +|(?<=\d[.,]) +(?=\d)")
_LOCK = threading.Lock()  # RapidOCR keeps the state of a call in its objects


class _Box(NamedTuple):
    """A run of text that was found on a page. Its corners go clockwise from the top left, in pixels."""

    text: str
    confidences: list[float]  # one for each character
    corners: list[list[float]]

    @property
    def width(self) -> float:
        return math.dist(self.corners[0], self.corners[1])

    @property
    def height(self) -> float:
        return math.dist(self.corners[1], self.corners[2])


@cache
def _engine() -> Any:
    require_extra("ocr", "OCR", "rapidocr", "onnxruntime")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or ONNX Runtime reports its use to Microsoft
    from rapidocr import RapidOCR

    threads = os.environ.get("OMP_NUM_THREADS", "")
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.text_score": 0.0,
            "Global.use_cls": False,  # it turns single lines over, which leaves an upside-down page in reverse order
            "Global.return_word_box": True,
            "Global.return_single_char_box": True,
            "EngineConfig.onnxruntime.intra_op_num_threads": int(threads) if threads.isdecimal() else -1,
            "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
        }
    )


def _boxes(image: Any) -> list[_Box]:
    with _LOCK:
        result = _engine()(image)
    if not getattr(result, "txts", None):
        return []
    boxes = []
    by_line = result.word_results if len(result.word_results) == len(result.txts) else [()] * len(result.txts)
    for text, score, corners, characters in zip(result.txts, result.scores, result.boxes, by_line, strict=True):
        # The confidences count the line's spaces and their list does not, so those of its last characters may lack.
        confidences = [confidence for _, confidence, _ in characters]
        boxes.append(_Box(text, (confidences + [score] * len(text))[: len(text)], corners.tolist()))
    return boxes


def _confidence(boxes: Sequence[_Box]) -> float:
    return fmean([confidence for box in boxes for confidence in box.confidences] or [0])


def _upright_boxes(image: Any) -> tuple[list[_Box], Any]:
    """Return the boxes of a page that may lie on its side or upside down, and the page as it was turned for them."""
    boxes = _boxes(image)
    if sum(box.height - box.width for box in boxes) > 0:
        image = image.rotate(90, expand=True)
        boxes = _boxes(image)
    if boxes and _confidence(boxes) < UPRIGHT:
        turned = image.rotate(180)
        return max((boxes, image), (_boxes(turned), turned), key=lambda attempt: _confidence(attempt[0]))
    return boxes, image


def _in_rows(boxes: Sequence[_Box]) -> list[list[tuple[_Box, float, float]]]:
    """Group boxes into rows from the top down, each box with its left and its middle once the page's skew is undone."""
    widest = sorted(boxes, key=lambda box: -box.width)[:10]
    skew = median(math.atan2(b.corners[1][1] - b.corners[0][1], b.corners[1][0] - b.corners[0][0]) for b in widest)
    cos, sin = math.cos(skew), math.sin(skew)
    placed = []
    for box in boxes:
        x, y = (fmean(values) for values in zip(*box.corners, strict=True))
        placed.append((box, x * cos + y * sin - box.width / 2, y * cos - x * sin))
    rows: list[list[tuple[_Box, float, float]]] = []
    for box, left, middle in sorted(placed, key=lambda item: item[2]):
        if not rows or middle - rows[-1][0][2] > min(box.height, rows[-1][0][0].height) / 2:
            rows.append([])
        rows[-1].append((box, left, middle))
    return [sorted(row, key=lambda item: item[1]) for row in rows]


def _line(row: Sequence[tuple[_Box, float, float]], scale: float, size: float) -> Line:
    """Join a row's boxes into a line. A gap of two characters parts cells, but not a word that is set wide."""
    pieces: list[Piece] = []
    previous = ""
    for box, left, _ in row:
        piece = Piece(_SPACE_BESIDE_CHINESE.sub("", box.text).strip(), left * scale, (left + box.width) * scale)
        if pieces and piece.left - pieces[-1].right < (5 if len(previous) == 1 else 2) * size:
            between = " " if previous[-1:].isascii() and piece.text[:1].isascii() else ""
            pieces[-1] = Piece(pieces[-1].text + between + piece.text, pieces[-1].left, piece.right)
        else:
            pieces.append(piece)
        previous = piece.text
    return Line(pieces, row[0][2] * scale + size / 3, size)


def _doubtful_sums(boxes: Sequence[_Box]) -> list[str]:
    """Return the sums that have a character of low confidence. A sum may run on into the next line."""
    characters = [pair for box in boxes for pair in zip(box.text, box.confidences, strict=True) if pair[0] != " "]
    text = "".join(character for character, _ in characters)
    return [
        match[0]
        for match in _SUM.finditer(text)
        if min(confidence for _, confidence in characters[match.start() : match.end()]) < DOUBTFUL
    ]


def recognise_pages(images: Iterable[tuple[int, Any]], context: ReadContext) -> dict[int, TextPage]:
    """Read Pillow images, each given with its page's index. Returns the pages that have text, and warns of doubts."""
    pages, empty, illegible, in_order = {}, [], 0, []
    for index, given in images:
        boxes, image = _upright_boxes(given)
        legible = [box for box in boxes if _confidence([box]) >= ILLEGIBLE]
        illegible += sum(len(box.text) > 2 for box in boxes if box not in legible)  # shorter ones are specks
        if not legible:
            empty.append(str(index + 1))
            continue
        scale, rows = PAGE_POINTS / image.width, _in_rows(legible)
        # A box's height varies too much to give the type's size. A Chinese character is as wide as it is high.
        widest = sorted(legible, key=lambda box: -box.width)[:5]
        size = scale * median(box.width / (len(box.text.encode("gb18030")) / 2) for box in widest)
        lines = [_line(row, scale, size) for row in rows]
        pages[index] = TextPage(PAGE_POINTS, image.height * scale, lines, is_picture=True)
        in_order += [box for row in rows for box, _, _ in row]
    if pages:
        context.warn(f"pages that were read by OCR, which makes mistakes: {', '.join(str(i + 1) for i in pages)}")
    if doubtful := list(dict.fromkeys(_doubtful_sums(in_order))):
        listed = doubtful if len(doubtful) <= MAX_LISTED else [*doubtful[:MAX_LISTED], "..."]
        context.warn(f"sums that OCR read with low confidence: {'、'.join(listed)}")
    if illegible:
        context.warn(f"lines that OCR could not read, and that are left out: {illegible}")
    if empty:
        context.warn(f"pages on which OCR found no text: {', '.join(empty)}")
    return pages


def image_pages(raw: bytes, path: Path) -> Iterator[Any]:
    """Yield each page of a picture file, in RGB on white, and turned as its camera says."""
    _engine()
    from PIL import Image, ImageOps, ImageSequence

    try:
        file = Image.open(io.BytesIO(raw))
        for frame in ImageSequence.Iterator(file) if file.format == "TIFF" else [file]:
            image = ImageOps.exif_transpose(frame)
            if image.mode.startswith("I"):  # 16 bits of grey, which Pillow would clip to white
                image = image.convert("I").point(lambda value: value / 256).convert("L")
            white = Image.new("RGBA", image.size, "white")
            yield from _tiles(Image.alpha_composite(white, image.convert("RGBA")).convert("RGB"))
    except Image.DecompressionBombError as error:
        raise UserError(f"{path} has too many pixels. Scan it at 300 dots an inch or fewer.") from error
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise UserError(f"{path} is a picture that is damaged or cut off. Copy it again.") from error


def _tiles(image: Any) -> Iterator[Any]:
    """Cut a long screenshot into pages at its blankest rows, since it would be shrunk until nothing could be read."""
    import numpy

    top = 0
    if image.height > 2 * max(image.width, PAGE_PIXELS // 2):
        step = max(image.width, PAGE_PIXELS // 2)
        ink = numpy.asarray(image.convert("L")).std(axis=1)
        while image.height - top > 2 * step:
            cut = top + step + int(ink[top + step : top + step + step // 2].argmin())
            yield image.crop((0, top, image.width, cut))
            top = cut
    yield image.crop((0, top, image.width, image.height))
