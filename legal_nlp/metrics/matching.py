"""Overlap counts, ratios and the F-measure, which the scorers share."""

from collections import Counter
from collections.abc import Hashable, Iterable


def shared(first: Iterable[Hashable], second: Iterable[Hashable]) -> int:
    """Count the elements that two multisets have in common."""
    return (Counter(first) & Counter(second)).total()


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def f_measure(precision: float, recall: float, beta: float = 1.0) -> float:
    return ratio((1 + beta**2) * precision * recall, recall + beta**2 * precision)


def without_space(text: str) -> str:
    return "".join(text.split())
