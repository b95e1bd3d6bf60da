"""Sentences and clauses, and windows that hold whole ones."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise

_NUMBER = re.compile(
    r"(?:\d+(?:[,，] ?\d{3}(?!\d))*(?:[.．]\d+)?"
    r"|[〇零一二两三四五六七八九十百千壹贰叁肆伍陆柒捌玖拾佰仟]+) ?[余多]?[万亿]*[元%％‰]?"
)
_IN_FIGURE = re.compile(r"(?<=\d)[\d万亿.．,，]|(?<=[.．,，])|(?<=[,，] )")  # where `in_number` holds too
YEAR = re.compile(r"(?:19|20)\d\d年")  # begins a number of its own, even after 张某1 or an item's 1.
_CLAUSE_END = re.compile(
    r"[（(](?:[^（()）]|[（(][^（()）]{0,40}+[）)]){0,200}+[）)](?<!。.)|“[^“”]{0,400}+”(?<!。.)|《[^《》]{0,120}+》"
    r"|(?<=\d)[,，](?= ?\d{3}(?!\d))|(?P<mark>[，。；？！,;?!\n][，。；？！”’）)\n]*)"
)


def clauses(text: str) -> list[str]:
    """Split the text into clauses as CAIL2020's contexts are split. Joined, they give the text back."""
    # An ASCII comma between digits, as in 1,200, ends no clause.
    return re.findall(r".+?(?:(?:[，。；？！;?!]|(?<!\d),|,(?!\d))[，。；？！”’）]*|\Z)", text, flags=re.DOTALL)


def in_number(text: str, at: int) -> bool:
    """Return whether a cut just before `text[at]` would divide a number, or part it from its unit."""
    near = max(at - 40, 0)
    return any(number.start() < at < number.end() for number in _NUMBER.finditer(text, near, at + 40))


def whole_numbers(text: str, span: range) -> range:
    """Return the span, widened so that neither end lies inside a number."""
    start, end = span.start, span.stop
    while start > span.start - 40 and in_number(text, start):
        start -= 1
    while end < span.stop + 40 and in_number(text, end):
        end += 1
    return range(start, end)


def _cuts_a_figure(text: str, at: int) -> bool:
    """Return whether a cut at `at` divides a number. One before a year or after a masked name (张x1) does not."""
    before = text[max(at - 4, 0) : at]
    if YEAR.match(text, at) or re.search(r"[某×xX]\d{1,2}\Z", before):
        return False
    return bool(_IN_FIGURE.match(text, at)) and in_number(text, at)


def whole_figures(text: str, span: range) -> range:
    """Widen an answer's span if it cuts a number, so that 86，500元 is not given as 500元, nor 15.4% as 4%."""
    whole = whole_numbers(text, span)
    start = whole.start if _cuts_a_figure(text, span.start) else span.start
    return range(start, whole.stop if _cuts_a_figure(text, span.stop) else span.stop)


def merged_spans(spans: Iterable[range]) -> list[range]:
    """Return the spans in the text's order, with those that overlap joined."""
    merged: list[range] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
        else:
            merged.append(span)
    return merged


def whole_clauses(text: str) -> list[range]:
    """Return clause spans that cover the text. None ends inside a number, a bracket or a quotation."""
    ends = [match.end() for match in _CLAUSE_END.finditer(text) if match["mark"]]
    return [range(*pair) for pair in pairwise(sorted({0, *ends, len(text)}))]


def spans_of(parts: Iterable[str], start: int = 0) -> list[range]:
    """Return the span of each part, if the parts follow one another from `start`."""
    return [range(*ends) for ends in pairwise(accumulate(map(len, parts), initial=start))]


def sentence_ranges(text: str, longest: int) -> list[range]:
    """Return the sentences' spans, less the white space around them. One of over `longest` characters is cut."""
    matches = re.finditer(r"\S[^。？！；?!;\n]*[。？！；?!;”’）]*", text)
    ranges = [range(match.start(), match.start() + len(match[0].rstrip())) for match in matches]
    return [whole[at : at + longest] for whole in ranges for at in range(0, len(whole), longest)]


def slide_sentences(bounds: Iterable[int], room: int, stride: int, most: int) -> list[range]:
    """Return windows of at most `room` tokens and `most` sentences, `stride` sentences apart, that cover the text.

    `bounds` has each sentence's first token, and then the text's length. A sentence longer than the room slides
    in pieces of half the room. A window that would reach no further than the one before is left out, and the
    last one is as full as it can be. An empty text has one empty window.
    """
    edges = sorted({0, *bounds})
    piece = max(room // 2, 1)
    cuts = [cut for a, b in pairwise(edges) for cut in range(a, b, room if b - a <= room else piece)] + edges[-1:]
    final = max(bisect_left(cuts, cuts[-1] - room), len(cuts) - 1 - most)
    windows: list[range] = []
    first = 0
    while True:
        last = min(bisect_right(cuts, cuts[first] + room) - 1, first + most)
        if not windows or cuts[last] > windows[-1].stop:
            windows.append(range(cuts[first], cuts[last]))
        if first == final:
            return windows
        first = min(first + stride, last, final)
