"""Watermarks: a few words that are slanted, pale, or stamped again and again."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, groupby, product
from statistics import median

from legal_nlp.documents.pdf.glyphs import Glyph, Ink, Page

SLANT = 4  # degrees. A scan's text may lean a little
PALE, GREY, UNSEEN = 0.65, 0.45, 0.99  # lightness. White text lies on a dark ground, or over a scan
LARGE = 1.8  # times the usual size
FEW = 48  # distinct characters. What has more is prose, however it is drawn
TILES = 4  # copies on a page, which reach over a third of it each way

Copies = list[list[Glyph]]  # of the same words on one page


def _by_words(page: Page) -> dict[str, Copies]:
    found: defaultdict[str, Copies] = defaultdict(list)
    for _, grouped in groupby(page.glyphs, lambda glyph: glyph.run):
        run = [glyph for glyph in grouped if not glyph.text.isspace()]
        if 0 < len(run) <= FEW:
            found["".join(glyph.text for glyph in run)].append(run)
    return found


def _places(copies: Copies) -> set[tuple[int, int]]:
    return {(round(run[0].x), round(run[0].y)) for run in copies}


def _is_tiled(copies: Copies, page: Page) -> bool:
    xs, ys = zip(*_places(copies), strict=True)
    width, height = page.box.right - page.box.left, page.box.top - page.box.bottom
    return len(xs) >= TILES and max(xs) - min(xs) > width / 3 and max(ys) - min(ys) > height / 3


def _squares(glyph: Glyph, usual: float) -> Iterator[tuple[int, int]]:
    """Those of a fine grid that the middle of a character covers, which its neighbours' middles do not."""
    step = usual / 4
    x, y = (glyph.x + glyph.width / 2) / step, (glyph.y + glyph.ink.size / 3) / step
    return product({int(x - 0.4), int(x + 0.4)}, {int(y - 1), int(y), int(y + 1)})


def _is_stamped(ink: Ink, pages: Sequence[Page], usual: float) -> bool:
    """Whether what is written in that ink comes again word for word, or lies over other text."""
    written = ["".join(glyph.text for glyph in page.glyphs if glyph.ink == ink).strip() for page in pages]
    if any(written.count(text) > 1 or text in (2 * text)[1:-1] for text in written if len(set(text)) > 1):
        return True
    for page in compress(pages, written):
        shown = [glyph for glyph in page.glyphs if glyph.text.strip()]
        body = {at for glyph in shown if glyph.ink != ink for at in _squares(glyph, usual)}
        if sum(not body.isdisjoint(_squares(glyph, usual)) for glyph in shown if glyph.ink == ink) > 1:
            return True
    return False


def _is_watermark(ink: Ink, pages: Sequence[Page], usual: float) -> bool:
    """A note or a title may be grey too, so that alone is not enough."""
    large, pale = ink.size >= LARGE * usual, PALE <= ink.lightness < UNSEEN
    if SLANT < ink.angle % 90 < 90 - SLANT or (large and pale):
        return True
    return (pale or (large and GREY <= ink.lightness < UNSEEN)) and _is_stamped(ink, pages, usual)


def _stamps(pages: Sequence[Page], usual: float) -> set[str]:
    """Words in the body's own ink. Two signs must agree, since a table also repeats its words."""
    words = [_by_words(page) for page in pages]
    first = max(words, key=len, default={})
    everywhere = {
        text
        for text, copies in first.items()
        if len(pages) > 1 and all(_places(others.get(text, [])) == _places(copies) for others in words)
    }
    stamps = {text for text in everywhere if first[text][0][0].ink.size >= LARGE * usual}
    for page, own in zip(pages, words, strict=True):
        tiled = {text for text, copies in own.items() if len(text) > 1 and _is_tiled(copies, page)}
        stamps |= tiled & everywhere
        if suspects := [text for text in (tiled | everywhere) - stamps if len(text) > 1]:
            runs = {run[0].run for text in [*suspects, *stamps] for run in own.get(text, [])}
            body = {at for g in page.glyphs if g.run not in runs and g.text.strip() for at in _squares(g, usual)}
            for text in suspects:
                over = [[not body.isdisjoint(_squares(glyph, usual)) for glyph in run] for run in own[text]]
                stamps.update([text] * any(sum(run) > max(len(run) / 2, 1) for run in over))
    return stamps


def _large_over_text(page: Page, usual: float) -> set[Ink]:
    """A title stands clear of the body, and a large watermark covers some of it."""
    large = [glyph for glyph in page.glyphs if glyph.ink.size >= LARGE * usual]
    small = [g for g in page.glyphs if g.ink.size < LARGE * usual and g.text.strip()] if len(large) <= 4 * FEW else []
    covering = Counter(
        over.ink
        for over in large
        if any(0 < g.x + g.width / 2 - over.x < over.width and 0 < g.y - over.y < over.ink.size / 2 for g in small)
    )
    return {ink for ink, count in covering.items() if count > 1}


def _without_stamps(page: Page, stamps: set[str]) -> Page:
    runs = {run[0].run for text, copies in _by_words(page).items() if text in stamps for run in copies}
    return page._replace(glyphs=[glyph for glyph in page.glyphs if glyph.run not in runs])


def without_watermarks(pages: Sequence[Page]) -> list[Page]:
    letters: defaultdict[Ink, set[str]] = defaultdict(set)
    for page in pages:
        for glyph in page.glyphs:
            letters[glyph.ink].add(glyph.text)
    usual = median([ink.size for ink, drawn in letters.items() for _ in drawn] or [1])
    marks = {ink for ink, drawn in letters.items() if len(drawn) <= FEW and _is_watermark(ink, pages, usual)}
    marks |= {ink for page in pages for ink in _large_over_text(page, usual) if len(letters[ink]) <= FEW}
    pages = [page._replace(glyphs=[glyph for glyph in page.glyphs if glyph.ink not in marks]) for page in pages]
    stamps = _stamps(pages, usual)
    return [_without_stamps(page, stamps) for page in pages]
