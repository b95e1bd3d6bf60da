"""Watermarks: a few words that are slanted, pale, or stamped again and again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, groupby, product
from statistics import median

from legal_nlp.documents.pdf.glyphs import Glyph, Page, TextStyle

SLANT = 4  # degrees. A scan's text may lean a little
PALE, GREY, UNSEEN = 0.65, 0.45, 0.99  # lightness. White text lies on a dark ground, or over a scan
LARGE = 1.8  # times the size of the body text
MAX_DISTINCT = 48  # distinct characters. What has more is prose, however it is drawn
MIN_TILES = 4  # copies on a page, which reach over a third of it each way

Copies = list[list[Glyph]]  # of the same words on one page


def _by_words(page: Page) -> dict[str, Copies]:
    copies: defaultdict[str, Copies] = defaultdict(list)
    for _, grouped in groupby(page.glyphs, lambda glyph: glyph.run):
        run = [glyph for glyph in grouped if not glyph.text.isspace()]
        if 0 < len(run) <= MAX_DISTINCT:
            copies["".join(glyph.text for glyph in run)].append(run)
    return copies


def _origins(copies: Copies) -> set[tuple[int, int]]:
    return {(round(run[0].x), round(run[0].y)) for run in copies}


def _is_tiled(copies: Copies, page: Page) -> bool:
    xs, ys = zip(*_origins(copies), strict=True)
    width, height = page.box.right - page.box.left, page.box.top - page.box.bottom
    return len(xs) >= MIN_TILES and max(xs) - min(xs) > width / 3 and max(ys) - min(ys) > height / 3


def _grid_cells(glyph: Glyph, body_size: float) -> Iterator[tuple[int, int]]:
    """Return the cells of a fine grid that a character's middle covers, and its neighbours' middles do not."""
    step = body_size / 4
    x, y = (glyph.x + glyph.width / 2) / step, (glyph.y + glyph.style.size / 3) / step
    return product({int(x - 0.4), int(x + 0.4)}, {int(y - 1), int(y), int(y + 1)})


def _covered(glyphs: Iterable[Glyph], body_size: float) -> set[tuple[int, int]]:
    return {cell for glyph in glyphs if glyph.text.strip() for cell in _grid_cells(glyph, body_size)}


def _is_stamped(style: TextStyle, pages: Sequence[Page], body_size: float) -> bool:
    """Return whether what is written in that style comes again word for word, or lies over other text."""
    written = ["".join(glyph.text for glyph in page.glyphs if glyph.style == style).strip() for page in pages]
    if any(written.count(text) > 1 or text in (2 * text)[1:-1] for text in written if len(set(text)) > 1):
        return True
    for page in compress(pages, written):
        shown = [glyph for glyph in page.glyphs if glyph.text.strip()]
        body = _covered((glyph for glyph in shown if glyph.style != style), body_size)
        if sum(not body.isdisjoint(_grid_cells(glyph, body_size)) for glyph in shown if glyph.style == style) > 1:
            return True
    return False


def _is_watermark(style: TextStyle, pages: Sequence[Page], body_size: float) -> bool:
    """Return whether text in that style is a watermark. A note or a title may be grey too, so grey is not enough."""
    large, pale = style.size >= LARGE * body_size, PALE <= style.lightness < UNSEEN
    if SLANT < style.angle % 90 < 90 - SLANT or (large and pale):
        return True
    return (pale or (large and GREY <= style.lightness < UNSEEN)) and _is_stamped(style, pages, body_size)


def _stamps(pages: Sequence[Page], body_size: float) -> set[str]:
    """Return the watermarks that are in the body's own style. Two signs must agree, since a table repeats words too."""
    words = [_by_words(page) for page in pages]
    first = max(words, key=len, default={})
    everywhere = {
        text
        for text, copies in first.items()
        if len(pages) > 1 and all(_origins(others.get(text, [])) == _origins(copies) for others in words)
    }
    stamps = {text for text in everywhere if first[text][0][0].style.size >= LARGE * body_size}
    for page, own in zip(pages, words, strict=True):
        tiled = {text for text, copies in own.items() if len(text) > 1 and _is_tiled(copies, page)}
        stamps |= tiled & everywhere
        if suspects := [text for text in (tiled | everywhere) - stamps if len(text) > 1]:
            runs = {run[0].run for text in [*suspects, *stamps] for run in own.get(text, [])}
            body = _covered((glyph for glyph in page.glyphs if glyph.run not in runs), body_size)
            for text in suspects:
                over = [[not body.isdisjoint(_grid_cells(glyph, body_size)) for glyph in run] for run in own[text]]
                if any(sum(run) > max(len(run) / 2, 1) for run in over):
                    stamps.add(text)
    return stamps


def _large_over_text(page: Page, body_size: float) -> set[TextStyle]:
    """Return the styles of large text that covers the body, as a watermark does and a title does not."""
    large = [glyph for glyph in page.glyphs if glyph.style.size >= LARGE * body_size]
    if len(large) > 4 * MAX_DISTINCT:
        return set()
    small = [glyph for glyph in page.glyphs if glyph.style.size < LARGE * body_size and glyph.text.strip()]
    covering = Counter(
        over.style
        for over in large
        if any(
            0 < glyph.x + glyph.width / 2 - over.x < over.width and 0 < glyph.y - over.y < over.style.size / 2
            for glyph in small
        )
    )
    return {style for style, count in covering.items() if count > 1}


def _without_stamps(page: Page, stamps: set[str]) -> Page:
    runs = {run[0].run for text, copies in _by_words(page).items() if text in stamps for run in copies}
    return page._replace(glyphs=[glyph for glyph in page.glyphs if glyph.run not in runs])


def without_watermarks(pages: Sequence[Page]) -> list[Page]:
    """Return the pages without the glyphs of their watermarks."""
    letters: defaultdict[TextStyle, set[str]] = defaultdict(set)
    for page in pages:
        for glyph in page.glyphs:
            letters[glyph.style].add(glyph.text)
    body_size = median([style.size for style, drawn in letters.items() for _ in drawn] or [1])
    marks = {
        style
        for style, drawn in letters.items()
        if len(drawn) <= MAX_DISTINCT and _is_watermark(style, pages, body_size)
    }
    marks |= {
        style for page in pages for style in _large_over_text(page, body_size) if len(letters[style]) <= MAX_DISTINCT
    }
    pages = [page._replace(glyphs=[glyph for glyph in page.glyphs if glyph.style not in marks]) for page in pages]
    stamps = _stamps(pages, body_size)
    return [_without_stamps(page, stamps) for page in pages]
