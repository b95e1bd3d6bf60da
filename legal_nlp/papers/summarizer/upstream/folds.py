"""Section 3.1: the folds' extractors as one first stage."""

import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from legal_nlp.data.sfzy import Judgment
from legal_nlp.errors import UserError
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.summarizer.units import top_units
from legal_nlp.papers.summarizer.upstream.extractor import BertsumNetwork


def fold_of(judgment: Judgment, folds: int) -> int:
    """By its text, so that a repeated judgment stays in one fold."""
    return zlib.crc32(judgment.text.encode()) % folds


def as_extractors(folds: Sequence[Predictor]) -> tuple[BertsumNetwork, ...]:
    extractors = tuple(fold for fold in folds if isinstance(fold, BertsumNetwork))
    if len(extractors) < len(folds):
        raise UserError("A summariser's first stage must be an extractor. Give first_stage=bertsum.")
    if extractors[0].freeze_encoder:  # then all have the same one
        for fold in extractors:
            fold.encoder = fold.states.encoder = extractors[0].encoder
    return extractors


def extracts(
    folds: Sequence[BertsumNetwork], records: Sequence[Judgment], top: int, characters: int, out_of_fold: bool = False
) -> dict[str, list[range]]:
    """By the folds' mean scores, or for training judgments by those of the one fold that left each out."""
    examples, scores = folds[0].prepare(records), defaultdict(list)
    left_out = {record.id: fold_of(record, len(folds)) for record in records}
    for number, fold in enumerate(folds):
        for output in fold.run([each for each in examples if not out_of_fold or left_out[each.id] == number]):
            scores[output.id].append(output.scores)
    means = {name: np.mean(each, axis=0) for name, each in scores.items()}
    return {each.id: top_units(each.places, means[each.id], top, characters) for each in examples}
