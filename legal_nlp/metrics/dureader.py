"""DuReader: BLEU-4 and ROUGE-L over characters without white space."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from legal_nlp.metrics import bleu
from legal_nlp.metrics.matching import f_measure, ratio, without_space

METRICS = (bleu.NAME, "rouge_l")
BETA = 1.2


def rouge_l(prediction: str, references: Sequence[str]) -> float:
    """Return the ROUGE-L F-score, from 0 to 1."""
    guess, golds = without_space(prediction), [without_space(reference) for reference in references]
    common = [LCSseq.similarity(guess, gold) for gold in golds]
    # Precision and recall may come from different references.
    precision = ratio(max(common), len(guess))
    recall = max(ratio(length, len(gold)) for length, gold in zip(common, golds, strict=True))
    return f_measure(precision, recall, BETA)


def score(prediction: str, references: Sequence[str]) -> dict[str, float]:
    """Return one question's ROUGE-L, and its share of the corpus's BLEU statistics."""
    statistics = bleu.statistics(without_space(prediction), [without_space(reference) for reference in references])
    return {"rouge_l": 100 * rouge_l(prediction, references), **statistics}
