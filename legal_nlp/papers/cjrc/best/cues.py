"""Cues are hand-made features, such as negation and word overlap, that are added to the answer-type logits.

A no mostly rests on one negation beside the question's words, and a question that does not fit the case shares few
words with it. This module needs only NumPy.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from legal_nlp.papers.cjrc.evidence import ScoredClause, recall, scored_clauses, terms_of, with_context
from legal_nlp.text.overlap import bigrams
from legal_nlp.text.questions import NEGATION, YES_NO_MARKER, subject_and_predicate

CUES = 20


def overlaps(question: str, text: str, window: range) -> list[float]:
    """Return overlaps from -1 to 1: of the question's bigrams in and near the window, and its characters near it."""
    span, words = with_context(text, window), re.sub(r"\W", "", question)
    inside, near = text[window.start : window.stop], text[span.start : span.stop]
    comparisons = ((bigrams(words), inside), (bigrams(words), near), (set(words), near))
    return [2 * recall(terms, part) - 1 for terms, part in comparisons]


def _polarity(predicate: str, near: str, clauses: list[ScoredClause]) -> list[float]:
    """Return the features that tell a no from a yes."""
    negates = sum(clause.weight * clause.negates for clause in clauses)
    denies = sum(clause.weight * clause.denies for clause in clauses)
    denied_anywhere, overlap = max(c.denies for c in clauses), max(c.overlap for c in clauses)
    negations = [negates, denies, denied_anywhere, overlap * negates, overlap * denies]
    matches = [overlap, predicate in near, recall(terms_of(predicate), near)]
    is_negative = bool(NEGATION.search(predicate))  # as 是否未还款 is
    if_negative = [is_negative * feature for feature in (1, negates, denies, denied_anywhere, overlap)]
    numbers = re.findall(r"\d[\d.]+", predicate)
    figures = [bool(numbers), any(number not in near for number in numbers)]
    return [*negations, *matches, *if_negative, *figures, sum(c.negates for c in clauses) / len(clauses), 1]


def cues(question: str, text: str, window: range) -> NDArray[Any]:
    """Return (CUES,) for a window given in characters. Only a yes-or-no question has more than the overlaps."""
    span, values = with_context(text, window), overlaps(question, text, window)
    clauses = scored_clauses(question, text, span) if YES_NO_MARKER.search(question) else []
    if clauses:
        values += _polarity(subject_and_predicate(question)[1], text[span.start : span.stop], clauses)
    return np.pad(np.array(values, np.float32), (0, CUES - len(values)))


def confidence_features(question: str, text: str, window: range, prior: float) -> list[float]:
    """Return the features on which the confidence is calibrated. `prior` is the locator's for the window."""
    return [*overlaps(question, text, window), float(np.log(prior + 1e-6))]
