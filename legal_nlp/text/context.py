"""Finding the part of a long text that matters: near a question, or around an answer."""

import re

import numpy as np

from legal_nlp.text.windows import closest, slide

REACH = 80  # characters on each side
# The ends of sentences, and those of clauses.
_ENDS = (re.compile(r"[。？！?!\n][”’）]*"), re.compile(r"[；;]|(?<!\d)[,，]|[,，](?!\d{3}(?!\d))"))


def around(text: str, start: int, end: int) -> range:
    """Return the span from `start` to `end`, widened to whole sentences, or to clauses where those are too long."""
    low, high = max(start - REACH, 0), min(end + REACH, len(text))
    sentences, clauses = ([mark.end() for mark in ends.finditer(text, low, high)] for ends in _ENDS)
    furthest = 0 if low == 0 else min((at for at in clauses if at <= start), default=low)
    first = max((at for at in sentences if at <= start), default=furthest)
    furthest = high if high == len(text) else max((at for at in clauses if at >= end), default=high)
    last = min((at for at in sentences if at >= end), default=furthest)
    return range(start - len(text[first:start].lstrip()), end + len(text[end:last].rstrip()))


def nearest_part(text: str, question: str, size: int) -> range:
    """Return the span of about `size` characters that overlaps most with the question, or all of a shorter text."""
    if len(text) <= size:
        return range(len(text))
    ours, theirs = (np.fromiter(map(ord, string), np.int64) for string in (text, question[:64]))
    (part,) = closest(slide(len(text), size, max(size // 4, 1)), ours, theirs, 1)
    return around(text, part.start, part.stop)
