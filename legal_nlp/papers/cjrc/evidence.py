"""Find the clause that bears out a yes or a no, and give a reader's answers to users with their evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from legal_nlp.data.cjrc import Judgment, Kind, Question
from legal_nlp.papers.results import Answer
from legal_nlp.text.context import around
from legal_nlp.text.overlap import bigrams
from legal_nlp.text.questions import CLAUSE, NEGATION, subject_and_predicate

CONTEXT = 300  # characters on each side of a window that are searched too
NEGATION_SCOPE = 6  # characters after a negation


class ScoredClause(NamedTuple):
    span: range
    weight: float  # how likely it is to be the one that the question is about
    negates: bool
    denies: float  # how much of the question's predicate follows a negation, from 0 to 1
    overlap: float  # the share of the predicate that it contains


def terms_of(text: str) -> set[str]:
    return set(text) | bigrams(text)


def recall(terms: set[str], text: str) -> float:
    return sum(term in text for term in terms) / max(len(terms), 1)


def with_context(text: str, window: range) -> range:
    return range(max(window.start - CONTEXT, 0), min(window.stop + CONTEXT, len(text)))


def scored_clauses(question: str, text: str, span: range) -> list[ScoredClause]:
    """Score each clause within `span` by the question's words that it contains, of which rare ones count for more."""
    subject, predicate = map(terms_of, subject_and_predicate(question))
    matches = list(CLAUSE.finditer(text, span.start, span.stop))
    if not (matches and predicate):
        return []
    counts = {term: text.count(term, span.start, span.stop) or 1 for term in sorted(subject | predicate)}
    term_weights = {term: (1 if term in predicate else 0.5) / count**0.5 for term, count in counts.items()}
    scores = np.array([sum(w for term, w in term_weights.items() if term in match[0]) for match in matches], float)
    weights = np.exp(6 * scores / max(scores.max(), 1e-6))
    clauses = []
    for match, weight in zip(matches, weights / weights.sum(), strict=True):
        negated = [match[0][word.end() : word.end() + NEGATION_SCOPE] for word in NEGATION.finditer(match[0])]
        denies = max((len(terms_of(words) & predicate) for words in negated), default=0) / min(len(predicate), 5)
        overlap = len(terms_of(match[0]) & predicate) / len(predicate)
        clauses.append(ScoredClause(range(*match.span()), weight, bool(negated), min(denies, 1), overlap))
    return clauses


def deciding_clause(question: str, text: str, window: range, says_no: bool) -> range | None:
    """Return the clause in or near the window that is closest to the question and agrees with the answer.

    If only the clause before it names the question's subject, that one is included too.
    """
    subject, predicate = subject_and_predicate(question)
    should_deny = says_no != bool(NEGATION.search(predicate))
    clauses, ranked = scored_clauses(question, text, with_context(text, window)), []
    for previous, clause in zip([None, *clauses], clauses, strict=False):
        span = clause.span
        names_subject = recall(bigrams(subject), text[span.start : span.stop])
        if previous and not names_subject and text[previous.span.stop] in "，,":
            names_subject = recall(bigrams(subject), text[previous.span.start : previous.span.stop])
            span = range(previous.span.start, span.stop) if names_subject else span
        agrees = bool(clause.overlap) and bool(clause.denies) == should_deny
        ranked.append((agrees, clause.weight * (clause.denies or 1) * (1 + names_subject), span))
    return max(ranked, key=lambda candidate: candidate[:2])[2] if ranked else None


def as_record(text: str, questions: Sequence[str]) -> Judgment:
    """Return a user's document and questions as a CJRC record. A question's id is its index."""
    return Judgment("", text, tuple(Question(str(number), question) for number, question in enumerate(questions)))


def with_evidence(text: str, question: str, answer: Kind | list[range], confidence: float, window: range) -> Answer:
    """Return spans, or another kind of answer, with its evidence. `window` has the characters that decided it."""
    if isinstance(answer, list):
        evidence = [around(text, span.start, span.stop) for span in answer]
        return Answer.of_spans(question, text, answer, confidence, evidence)
    clause = None if answer is Kind.UNANSWERABLE else deciding_clause(question, text, window, answer is Kind.NO)
    return Answer.closed(question, text, answer.value, confidence, [clause] if clause else [])
