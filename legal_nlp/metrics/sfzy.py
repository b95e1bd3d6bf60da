"""CAIL2020 summaries (司法摘要): ROUGE F-scores over characters, and the competition's weighted sum."""

from functools import cache
from typing import Any

from rapidfuzz.distance import LCSseq

from legal_nlp.metrics.matching import f_measure, ratio, without_space

WEIGHTS = {"rouge1": 0.2, "rouge2": 0.4, "rouge_l": 0.4}
METRICS = (*WEIGHTS, "score")


class CharacterTokenizer:
    """For rouge-score, whose own tokenizer drops everything but ASCII letters and digits."""

    def tokenize(self, text: str) -> list[str]:
        return list(without_space(text))


@cache
def _scorer() -> Any:
    from rouge_score.rouge_scorer import RougeScorer  # slow to import, and only this task needs it

    return RougeScorer(["rouge1", "rouge2"], tokenizer=CharacterTokenizer())


def score(prediction: str, reference: str) -> dict[str, float]:
    values = {name: 100 * s.fmeasure for name, s in _scorer().score(reference, prediction).items()}
    # The same value as rouge-score's ROUGE-L, without its table of length x length Python integers.
    guess, gold = without_space(prediction), without_space(reference)
    common = LCSseq.similarity(guess, gold)
    values["rouge_l"] = 100 * f_measure(ratio(common, len(guess)), ratio(common, len(gold)))
    return {**values, "score": sum(weight * values[name] for name, weight in WEIGHTS.items())}
