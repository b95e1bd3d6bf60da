"""CJRC: the organisers' exact match and F1, and the different F1 of the CJRC reader's paper."""

from collections.abc import Sequence

from legal_nlp.metrics.matching import shared

METRICS = ("em", "f1", "paper_f1")


def _normalise(text: str) -> str:
    return "".join(c for c in text.lower() if c.isalpha() or c.isdigit())


def _dice(common: int, first: str, second: str) -> float:
    return 2 * common / (len(first) + len(second)) if first or second else 1.0


def _leave_one_out(values: list[float]) -> float:
    """Leave out each reference in turn, take the best score against the others, and return the mean."""
    if len(values) == 1:
        return values[0]
    *_, second, best = sorted(values)
    return (best * (len(values) - 1) + second) / len(values)


def longest_common_substring(first: str, second: str) -> int:
    shorter, longer = sorted((first, second), key=len)
    best = 0
    for start in range(len(shorter)):
        while start + best < len(shorter) and shorter[start : start + best + 1] in longer:
            best += 1
    return best


def score(prediction: str | None, references: Sequence[str]) -> dict[str, float]:
    """Score one question. A missing prediction scores 0, even where the right answer is the empty one."""
    if prediction is None:
        return dict.fromkeys(METRICS, 0.0)
    guess, golds = _normalise(prediction), [_normalise(reference) for reference in references]
    return {
        "em": 100 * _leave_one_out([float(guess == gold) for gold in golds]),
        "f1": 100 * _leave_one_out([_dice(shared(guess, gold), guess, gold) for gold in golds]),
        # Section 2.2: raw strings, the longest common substring, the best reference.
        "paper_f1": 100 * max(_dice(longest_common_substring(prediction, r), prediction, r) for r in references),
    }
