"""Corpus BLEU-4 over characters, from statistics that add up across questions."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

NAME = "bleu4"
ORDERS = (1, 2, 3, 4)
STATISTICS = (*(f"matched_{n}" for n in ORDERS), *(f"guessed_{n}" for n in ORDERS), "reference_length")


def _ngrams(text: str, n: int) -> Counter[str]:
    return Counter(text[i : i + n] for i in range(len(text) - n + 1))


def statistics(prediction: str, references: Sequence[str]) -> dict[str, float]:
    matched, guessed = [], []
    for n in ORDERS:
        grams = _ngrams(prediction, n)
        allowed: Counter[str] = Counter()
        for reference in references:
            allowed |= _ngrams(reference, n)
        matched.append((grams & allowed).total())
        guessed.append(grams.total())
    closest = min(map(len, references), key=lambda length: (abs(length - len(prediction)), length))
    return dict(zip(STATISTICS, [*matched, *guessed, closest], strict=True))


def corpus_bleu(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return BLEU, from 0 to 100, for statistics summed over questions, (..., STATISTICS)."""
    matched, guessed, reference_length = totals[..., :4], totals[..., 4:8], totals[..., 8]
    precision = (matched / np.maximum(guessed, 1)).prod(axis=-1) ** 0.25
    brevity = np.exp(np.minimum(0, 1 - reference_length / np.maximum(guessed[..., 0], 1)))
    return 100 * precision * brevity
