"""Find the span of a text that comes closest to a free-form answer."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

# One character for one, so that offsets stay. Pages and their answers often differ in these.
_NARROW = str.maketrans({chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)} | {"\n": " "})
REFINED = 2  # how many of the best pairs of a text and an answer have their span refined


class Match(NamedTuple):
    similarity: float  # the F1 of the longest common subsequence
    text: int  # its index among the texts
    start: int
    end: int


def grams(text: str) -> set[str]:
    """Return the set of the text's characters and character bigrams, lower-cased."""
    text = text.lower()
    return {*text, *map("".join, pairwise(text))} - {" "}


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32).astype(np.int64)


def _hits(text: str, answer: str) -> np.ndarray:
    """Return a mask of the text's characters that are in one of the answer's bigrams, or else in the answer at all."""
    ours, theirs = _codes(text), _codes(answer)
    pairs = np.isin(ours[:-1] << 32 | ours[1:], theirs[:-1] << 32 | theirs[1:])
    return np.append(pairs, False) | np.append(False, pairs) if pairs.any() else np.isin(ours, theirs)


def _densest(number: int, text: str, answer: str, hits: np.ndarray) -> Match:
    """Return the answer's exact occurrence, or else the span in which hits most outweigh other characters."""
    if (start := text.find(answer)) >= 0:
        return Match(1.0, number, start, start + len(answer))
    running = np.append(0, np.cumsum(np.where(hits, 2, -1)))
    end = int((running - np.minimum.accumulate(running)).argmax())
    start = int(running[: end + 1].argmin())
    return Match(Indel.normalized_similarity(text[start:end], answer), number, start, end)


def _refined(match: Match, text: str, answer: str, hits: np.ndarray) -> Match:
    """Move one end at a time to the best edge of a run of hits, until neither gains."""
    edges = np.flatnonzero(np.diff(hits, prepend=False, append=False)).tolist()
    while match.similarity < 1:
        spans = [*((start, match.end) for start in edges[::2]), *((match.start, end) for end in edges[1::2])]
        best = max(Match(Indel.normalized_similarity(text[a:b], answer), match.text, a, b) for a, b in spans)
        if best.similarity <= match.similarity:
            break
        match = best
    return match


def closest_span(texts: Sequence[str], answers: Sequence[str]) -> Match | None:
    """Return the span of any text that is most similar to any answer, or None if they share no character.

    An exact occurrence is always found.
    """
    wanted = [answer for answer in (answer.translate(_NARROW).strip() for answer in answers) if answer]
    candidates = [
        (_densest(number, text, answer, hits), text, answer, hits)
        for number, text in enumerate(text.translate(_NARROW) for text in texts)
        for answer in wanted
        if (hits := _hits(text, answer)).any()
    ]
    candidates.sort(key=lambda candidate: -candidate[0].similarity)
    return max(
        (_refined(*candidate) for candidate in candidates[:REFINED]), key=lambda match: match.similarity, default=None
    )
