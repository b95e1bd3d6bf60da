"""Not in the paper: minimum Bayes risk decoding, which chooses the answer that agrees most with the probable ones."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from legal_nlp.metrics.dureader import BETA


def most_agreed(texts: Sequence[str], weights: ArrayLike) -> int:
    """Return the index of the text with the highest expected ROUGE-L, if the answer is drawn from them by weight."""
    common, lengths = process.cdist(texts, texts, scorer=LCSseq.similarity), np.array([len(text) for text in texts])
    return int(((1 + BETA**2) * common / (lengths[:, None] + BETA**2 * lengths) @ np.asarray(weights)).argmax())
