"""What the words alone say of an answer's kind, which few questions teach an encoder. An ONNX export copies this code.

A no mostly rests on one negation beside the question's words, and a question that does not fit the case shares few
words with it.
"""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

CUES = 20
AROUND = 300  # characters on each side of a window that the cues also read
DENIAL_REACH = 6  # characters after a negation
_WHETHER = re.compile(r"是否|有无|有没有|是不是|能否|可否|应否|(.)[不没]\1|[吗嘛否]\W*$|(?<![什怎])么\W*$")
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


def cues(question: str, text: str, window: range) -> NDArray[Any]:
    """(CUES,), for a window given in characters. All but the first three are zero unless a yes or a no is asked for."""
    place, words = _surroundings(text, window), re.sub(r"\W", "", question)
    held, near = text[window.start : window.stop], text[place.start : place.stop]
    values = [
        2 * _share_in(terms, part) - 1
        for terms, part in ((_pairs(words), held), (_pairs(words), near), (set(words), near))
    ]
    if _WHETHER.search(question) and (clauses := _clauses(question, text, place)):
        asked = _parted(question)[1]
        negative, numbers = bool(_NEGATION.search(asked)), re.findall(r"\d[\d.]+", asked)
        negates, denies = sum(c.weight * c.negates for c in clauses), sum(c.weight * c.denies for c in clauses)
        anywhere, says = max(c.denies for c in clauses), max(c.says for c in clauses)
        values += [
            negates,
            denies,
            anywhere,
            says * negates,
            says * denies,
            says,
            asked in near,
            _share_in(_terms(asked), near),
        ]
        values += [negative * each for each in (1, negates, denies, anywhere, says)]  # 是否未还款 turns them round
        values += [
            bool(numbers),
            any(number not in near for number in numbers),
            np.mean([c.negates for c in clauses]),
            1,
        ]
    return np.pad(np.array(values, np.float32), (0, CUES - len(values)))


def deciding_clause(question: str, text: str, window: range, says_no: bool) -> range | None:
    """Of those that the cues read, the one nearest to the question that agrees with the answer."""
    denied = says_no != bool(_NEGATION.search(_parted(question)[1]))
    clauses = _clauses(question, text, _surroundings(text, window))
    agreeing = [c for c in clauses if c.says and bool(c.denies) == denied]
    return (
        max(agreeing or clauses, key=lambda c: c.weight * (c.denies if denied and agreeing else 1)).place
        if clauses
        else None
    )
