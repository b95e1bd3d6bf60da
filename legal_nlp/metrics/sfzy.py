"""CAIL2020 summaries (司法摘要): ROUGE over characters or words, and the competition's weighted sum."""

from functools import cache
from typing import Any

from rapidfuzz.distance import LCSseq

from legal_nlp.metrics.matching import f_measure, ratio, without_space
from legal_nlp.metrics.scores import WEIGHT
from legal_nlp.text.figures import figures, unsupported

WEIGHTS = {"rouge1": 0.2, "rouge2": 0.4, "rouge_l": 0.4}
METRICS = (*WEIGHTS, "rouge1_recall", "rouge2_recall", "score")
UNSUPPORTED = "unsupported"


class CharacterTokenizer:
    """A tokenizer for rouge-score, whose own drops everything but ASCII letters and digits."""

    def tokenize(self, text: str) -> list[str]:
        return list(without_space(text))


class WordTokenizer:
    def tokenize(self, text: str) -> list[str]:
        import rjieba  # slow to import

        return [word for word in rjieba.cut(text) if not word.isspace()]


@cache
def _scorer(tokenizer: type[CharacterTokenizer | WordTokenizer]) -> Any:
    from rouge_score.rouge_scorer import RougeScorer  # slow to import, and only this task needs it

    return RougeScorer(["rouge1", "rouge2"], tokenizer=tokenizer())


def score(prediction: str, reference: str, words: bool = False, recall: bool = False) -> dict[str, float]:
    """Return one summary's F-scores, their weighted sum, and the two recalls of BERTSUM-XNTL's equation 16.

    With `recall`, those recalls also take the place of the F-scores of ROUGE-1 and ROUGE-2.
    """
    tokenizer = WordTokenizer if words else CharacterTokenizer
    grams = _scorer(tokenizer).score(reference, prediction)
    values = {name: 100 * (s.recall if recall else s.fmeasure) for name, s in grams.items()}
    values |= {f"{name}_recall": 100 * s.recall for name, s in grams.items()}
    # The same value as rouge-score's ROUGE-L, without its table of length x length Python integers.
    guess, gold = tokenizer().tokenize(prediction), tokenizer().tokenize(reference)
    common = LCSseq.similarity(guess, gold)
    values["rouge_l"] = 100 * f_measure(ratio(common, len(guess)), ratio(common, len(gold)))
    return {**values, "score": sum(weight * values[name] for name, weight in WEIGHTS.items())}


def faithfulness(summary: str, judgment: str) -> dict[str, float]:
    """Return the share of a summary's sums, dates and other figures that the judgment lacks, if it has any."""
    count = len(figures(summary))
    if not count:
        return {}
    return {UNSUPPORTED: 100 * len(unsupported(summary, judgment)) / count, UNSUPPORTED + WEIGHT: count}
