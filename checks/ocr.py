"""python -m checks.ocr: how many characters and sums `--ocr` reads rightly on printed and degraded pages.

Each page is the end of a real judgment, where the sums are. It is printed as courts print (22 lines of 28 characters on
A4), degraded, saved as a picture, and read as a user's file is. The font is Debian's fonts-noto-cjk.
"""

import argparse
import io
import os
import random
import time
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from rapidfuzz.distance import Levenshtein

from checks.corpus import documents
from legal_nlp.documents.document import file_text
from legal_nlp.text.amounts import amounts

FONT = "/usr/share/fonts/opentype/noto/NotoSerifCJK-Regular.ttc"
SIMPLIFIED_CHINESE = 2  # the face's index in that file
DPI, PAPER, MARGINS = 200, (1654, 2339), (210, 290)
TYPE_SIZE, LINE_HEIGHT, LINE_LENGTH, PAGE_LINES = 44, 80, 28, 22  # pixels, pixels, ems and lines
MIN_SUMS = 8  # on a page


class Degradation(NamedTuple):
    dpi: int
    skew: float  # degrees
    blur: float  # pixels at that resolution
    noise: float  # the standard deviation, in grey levels of 255
    quality: int  # of the JPEG


CONDITIONS = {
    "clean": Degradation(200, 0, 0, 0, 95),
    "office scan": Degradation(150, 1, 0.7, 10, 60),
    "poor copy": Degradation(72, 2.5, 0.9, 20, 30),
    "barely legible": Degradation(56, 2.5, 0.9, 25, 20),
}


def wrapped(text: str, font: ImageFont.FreeTypeFont) -> Iterator[str]:
    """Yield a text's printed lines. Each paragraph is indented by two characters."""
    for paragraph in filter(None, map(str.strip, text.splitlines())):
        line = "\u3000\u3000"
        for character in paragraph:
            if font.getlength(line + character) > LINE_LENGTH * TYPE_SIZE and character not in "，。；：、）":
                yield line
                line = ""
            line += character
        yield line


def printed(lines: Sequence[str], font: ImageFont.FreeTypeFont) -> Image.Image:
    page = Image.new("L", PAPER, 255)
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text((MARGINS[0], MARGINS[1] + number * LINE_HEIGHT), line, 0, font)
    return page


def degraded(page: Image.Image, how: Degradation, seed: int) -> bytes:
    """Return the page as the JPEG file of such a scan."""
    page = page.rotate(how.skew * (-1) ** seed, Image.Resampling.BICUBIC, fillcolor=255)
    size = (PAPER[0] * how.dpi // DPI, PAPER[1] * how.dpi // DPI)
    page = page.resize(size, Image.Resampling.LANCZOS).filter(ImageFilter.GaussianBlur(how.blur))
    pixels = np.asarray(page) + np.random.default_rng(seed).normal(0, how.noise, size[::-1])
    file = io.BytesIO()
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=how.quality)
    return file.getvalue()


def normalised(text: str) -> str:
    """Drop what a page does not show: spaces, and whether a mark is full-width."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def values(text: str) -> Counter[object]:
    return Counter(amount.value for amount in amounts(text))


def sample_pages(count: int, seed: int, font: ImageFont.FreeTypeFont) -> Iterator[list[str]]:
    """Yield the last page of `count` judgments, drawn at random from those that have sums on it."""
    texts = [document.text for document in documents(Path(os.environ["LEGAL_NLP_DATA"]) / "judgments")]
    random.Random(seed).shuffle(texts)
    for text in texts:
        lines = list(wrapped(text.partition("如不服本")[0][-1500:], font))[-PAGE_LINES:]
        if count and len(lines) == PAGE_LINES and values("".join(lines)).total() >= MIN_SUMS:
            count -= 1
            yield lines
        if not count:
            return


def score(lines: Sequence[str], picture: bytes) -> Counter[str]:
    text, warnings = file_text(picture, Path("page.jpg"), ocr=True)
    truth, read = "".join(lines), text.replace("\n", "")
    doubted = values("".join(warning for warning in warnings if warning.startswith("sums")))
    right, wrong = values(read) & values(truth), values(read) - values(truth)
    return Counter(
        characters=len(normalised(truth)),
        edits=Levenshtein.distance(normalised(truth), normalised(read)),
        sums=values(truth).total(),
        right=right.total(),
        wrong=wrong.total(),
        wrong_and_doubted=sum(count for value, count in wrong.items() if value in doubted),
        right_and_doubted=(right & doubted).total(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=20, help="for each condition")
    parser.add_argument("--seed", type=int, default=1, help="seed 0's pages were used in development")
    parser.add_argument("--font", default=FONT)
    args = parser.parse_args()
    font = ImageFont.truetype(args.font, TYPE_SIZE, index=SIMPLIFIED_CHINESE if args.font == FONT else 0)
    pages = list(sample_pages(args.pages, args.seed, font))
    print(
        "| page | characters right | sums right | sums misread | of those, warned of | right, but warned of | CPU-s |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, how in CONDITIONS.items():
        pictures = [degraded(printed(lines, font), how, seed) for seed, lines in enumerate(pages)]
        started = time.process_time()
        total = sum(map(score, pages, pictures), Counter[str]())
        cells = [
            f"{1 - total['edits'] / total['characters']:.1%} of {total['characters']:,}",
            f"{total['right']} of {total['sums']}",
            *(total[key] for key in ("wrong", "wrong_and_doubted", "right_and_doubted")),
            f"{(time.process_time() - started) / len(pages):.1f}",
        ]
        print("|", " | ".join(map(str, [name, *cells])), "|", flush=True)


if __name__ == "__main__":
    main()
