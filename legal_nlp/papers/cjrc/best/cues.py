"""What the words alone say of an answer's kind. An ONNX export copies this code.

A no mostly rests on one negation beside the question's words, and a question that does not fit the case shares few
words with it.
"""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

CUES, SIGNS = 20, 4
AROUND = 300  # characters on each side of a window that the cues also read
DENIAL_REACH = 6  # characters after a negation
_WHETHER = re.compile(
    r"是否|有[无無否]|有没有|是不是|能否|可否|应否|(.)[不没]\1|(?:[吗嗎嘛否]|没有?)\W*$|(?<![什怎])么\W*$"
)
_NEGATION = re.compile(
    r"[不未没](?!过|仅|但|满|动产|成年|收|遂|当|良|足|同程度|特定)|无(?!异议|效|故|证|名)|并非|非(?!法|常|机动)|否认|拒|尚欠|在逃"
)
_CLAUSE = re.compile(r"(?:[^，,。；;：:！？\s]|(?<=\d)[,，:](?=\d))(?:[^，,。；;：:！？\n]|(?<=\d)[,，:](?=\d))*")


class Clause(NamedTuple):
    place: range
    weight: float  # how likely it is to be the one that the question is about
    negates: bool
    denies: float  # how much of what is asked follows a negation, from 0 to 1
    says: float  # the share of what is asked that it holds


def _pairs(text: str) -> set[str]:
    return {text[at : at + 2] for at in range(len(text) - 1)}


def _terms(text: str) -> set[str]:
    return set(text) | _pairs(text)


def _parted(question: str) -> tuple[str, str]:
    """Whom it is about, and what it asks of them: 被告 and 已还款, of 被告是否已还款？"""
    whether = _WHETHER.search(question)
    parts = (question[: whether.start()], question[whether.end() :]) if whether else (question, "")
    subject, asked = (re.sub(r"\W", "", part) for part in parts)
    return (subject, asked) if asked else (subject[:-6], subject[-6:])


def _clauses(question: str, text: str, place: range) -> list[Clause]:
    subject, asked = map(_terms, _parted(question))
    found = list(_CLAUSE.finditer(text, place.start, place.stop))
    if not (found and asked):
        return []
    repeats = {term: text.count(term, place.start, place.stop) or 1 for term in sorted(subject | asked)}
    worth = {term: (1 if term in asked else 0.5) / count**0.5 for term, count in repeats.items()}
    scores = np.array([sum(value for term, value in worth.items() if term in each[0]) for each in found], float)
    weights = np.exp(6 * scores / max(scores.max(), 1e-6))
    clauses = []
    for each, weight in zip(found, weights / weights.sum(), strict=True):
        denied = [each[0][word.end() : word.end() + DENIAL_REACH] for word in _NEGATION.finditer(each[0])]
        denies = max((len(_terms(words) & asked) for words in denied), default=0) / min(len(asked), 5)
        says = len(_terms(each[0]) & asked) / len(asked)
        clauses.append(Clause(range(*each.span()), weight, bool(denied), min(denies, 1), says))
    return clauses


def _surroundings(text: str, window: range) -> range:
    return range(max(window.start - AROUND, 0), min(window.stop + AROUND, len(text)))


def _share_in(terms: set[str], text: str) -> float:
    return sum(term in text for term in terms) / max(len(terms), 1)


def overlaps(question: str, text: str, window: range) -> list[float]:
    """From -1 to 1: the question's pairs of characters in the window and around it, and its characters around it."""
    place, words = _surroundings(text, window), re.sub(r"\W", "", question)
    held, near = text[window.start : window.stop], text[place.start : place.stop]
    sought = ((_pairs(words), held), (_pairs(words), near), (set(words), near))
    return [2 * _share_in(terms, part) - 1 for terms, part in sought]


def confidence_signs(question: str, text: str, window: range, share: float) -> list[float]:
    """Beside its own probability, what tells how far to trust an answer. `share` is the locator's, for the window."""
    return [*overlaps(question, text, window), float(np.log(share + 1e-6))]


def _polarity(asked: str, near: str, clauses: list[Clause]) -> list[float]:
    negative, numbers = bool(_NEGATION.search(asked)), re.findall(r"\d[\d.]+", asked)
    negates, denies = sum(c.weight * c.negates for c in clauses), sum(c.weight * c.denies for c in clauses)
    anywhere, says = max(c.denies for c in clauses), max(c.says for c in clauses)
    negations = [negates, denies, anywhere, says * negates, says * denies]
    found = [says, asked in near, _share_in(_terms(asked), near)]
    turned = [negative * each for each in (1, negates, denies, anywhere, says)]  # as by 是否未还款
    figures = [bool(numbers), any(number not in near for number in numbers)]
    return [*negations, *found, *turned, *figures, sum(c.negates for c in clauses) / len(clauses), 1]


def cues(question: str, text: str, window: range) -> NDArray[Any]:
    """(CUES,), for a window given in characters. All but the overlaps are zero unless a yes or a no is asked for."""
    place, values = _surroundings(text, window), overlaps(question, text, window)
    if _WHETHER.search(question) and (clauses := _clauses(question, text, place)):
        values += _polarity(_parted(question)[1], text[place.start : place.stop], clauses)
    return np.pad(np.array(values, np.float32), (0, CUES - len(values)))


def deciding_clause(question: str, text: str, window: range, says_no: bool) -> range | None:
    """Of the clauses that the cues read, the one nearest to the question that agrees with the answer.

    If only the clause before it names what the question is about, that one is given too.
    """
    subject, asked = _parted(question)
    denied, clauses = says_no != bool(_NEGATION.search(asked)), _clauses(question, text, _surroundings(text, window))
    ranked = []
    for before, clause in zip([None, *clauses], clauses, strict=False):
        place, named = clause.place, _share_in(_pairs(subject), text[clause.place.start : clause.place.stop])
        if before and not named and text[before.place.stop] in "，,":
            named = _share_in(_pairs(subject), text[before.place.start : before.place.stop])
            place = range(before.place.start, place.stop) if named else place
        agrees = bool(clause.says) and bool(clause.denies) == denied
        ranked.append((agrees, clause.weight * (clause.denies or 1) * (1 + named), place))
    return max(ranked, key=lambda each: each[:2])[2] if ranked else None
