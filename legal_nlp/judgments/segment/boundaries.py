"""The points at which sections start, and the sections that lie between them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import SectionName


class Boundary(NamedTuple):
    start: int
    name: SectionName  # of the section that starts here
    rule: str  # the name of the rule that put it here


def distinct_boundaries(doc: NormalizedText, boundaries: Sequence[Boundary]) -> list[Boundary]:
    """Return the boundaries of sections that cover the text. None is empty, and no two neighbours share a name."""
    kept: list[Boundary] = []
    for boundary, following in pairwise([*boundaries, Boundary(len(doc.text), "other", "")]):
        span = doc.trimmed(range(boundary.start, following.start))
        if span and not (kept and kept[-1].name == boundary.name):
            kept.append(boundary._replace(start=span.start if kept else 0))
    return kept
