"""CAIL2020 reading: answer, support and joint scores, as in HotpotQA but over characters."""

import re
import string
from collections.abc import Hashable, Set
from typing import NamedTuple

from legal_nlp.metrics.matching import f_measure, ratio, shared

METRICS = ("answer_em", "answer_f1", "support_em", "support_f1", "joint_em", "joint_f1")
CLOSED_ANSWERS = ("yes", "no", "unknown")
_ASCII_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


class _Match(NamedTuple):
    exact: float = 0.0
    precision: float = 0.0
    recall: float = 0.0


def normalise(answer: str) -> str:
    words = answer.lower().translate(_ASCII_PUNCTUATION)
    return " ".join(_ARTICLES.sub(" ", words).split())


def _answer(prediction: str, reference: str) -> _Match:
    guess, gold = normalise(prediction), normalise(reference)
    if guess != gold and (guess in CLOSED_ANSWERS or gold in CLOSED_ANSWERS):
        return _Match()
    common = shared(guess, gold)
    return _Match(guess == gold, ratio(common, len(guess)), ratio(common, len(gold)))


def _support(prediction: Set[Hashable], reference: Set[Hashable]) -> _Match:
    if not prediction and not reference:
        return _Match(1, 1, 1)
    common = len(prediction & reference)
    return _Match(prediction == reference, ratio(common, len(prediction)), ratio(common, len(reference)))


def score(
    answer: str | None, support: Set[Hashable] | None, gold_answer: str, gold_support: Set[Hashable]
) -> dict[str, float]:
    """Score one question. A missing answer or support scores 0, and so does the joint score then."""
    answer_match = _Match() if answer is None else _answer(answer, gold_answer)
    support_match = _Match() if support is None else _support(support, gold_support)
    joint = _Match(*(a * b for a, b in zip(answer_match, support_match, strict=True)))
    values = []
    for match in (answer_match, support_match, joint):
        values += [match.exact, f_measure(match.precision, match.recall)]
    return {name: 100.0 * value for name, value in zip(METRICS, values, strict=True)}
