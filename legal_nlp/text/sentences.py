"""Sentences and clauses, and windows that hold whole ones."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise


def clauses(text: str) -> list[str]:
    """Cut as CAIL2020's contexts are. Joined, the clauses give the text back."""
    # An ASCII comma between digits, as in 1,200, ends no clause.
    return re.findall(r".+?(?:(?:[，。；？！;?!]|(?<!\d),|,(?!\d))[，。；？！”’）]*|\Z)", text, flags=re.DOTALL)


def places_of(parts: Iterable[str], start: int = 0) -> list[range]:
    """Of texts that follow one another from `start`."""
    return [range(*ends) for ends in pairwise(accumulate(map(len, parts), initial=start))]


def sentence_ranges(text: str, longest: int) -> list[range]:
    """The sentences of each line, less the white space around them. One of over `longest` characters is cut."""
    found = re.finditer(r"\S[^。？！；?!;\n]*[。？！；?!;”’）]*", text)
    ranges = [range(match.start(), match.start() + len(match[0].rstrip())) for match in found]
    return [whole[at : at + longest] for whole in ranges for at in range(0, len(whole), longest)]


def slide_sentences(bounds: Iterable[int], room: int, stride: int, most: int) -> list[range]:
    """Windows of at most `room` tokens and `most` whole sentences, `stride` sentences apart, that hold every token.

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
