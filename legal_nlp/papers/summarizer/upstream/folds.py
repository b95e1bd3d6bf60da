"""Section 3.1: the folds' extractors as one first stage."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from legal_nlp.data.sfzy import Judgment
from legal_nlp.errors import UserError
from legal_nlp.papers.summarizer.decoding import ExtractDecoder
from legal_nlp.papers.summarizer.units import top_units


def fold_of(judgment: Judgment, folds: int) -> int:
    """Return the judgment's fold. It depends on the text, so that a repeated judgment stays in one fold."""
    return zlib.crc32(judgment.text.encode()) % folds


def as_extractors(folds: Sequence[Any]) -> tuple[Any, ...]:
    """Check that the models are extractors. If their encoder is frozen, they then share one copy of it."""
    if not all(isinstance(getattr(fold, "decoder", None), ExtractDecoder) for fold in folds):
        raise UserError("A summariser's first stage must be an extractor. Give first_stage=bertsum.")
    if folds[0].freeze_encoder:
        for fold in folds:
            fold.encoder = fold.states.encoder = folds[0].encoder
    return tuple(folds)


def extracts(
    folds: Sequence[Any], records: Sequence[Judgment], top: int, characters: int, out_of_fold: bool = False
) -> dict[str, list[range]]:
    """Return each judgment's extract by the folds' mean scores, or by those of the one fold that left it out."""
    examples, scores = folds[0].prepare(records), defaultdict(list)
    left_out = {record.id: fold_of(record, len(folds)) for record in records}
    for number, fold in enumerate(folds):
        for output in fold.run([example for example in examples if not out_of_fold or left_out[example.id] == number]):
            scores[output.id].append(output.scores)
    return {e.id: top_units(e.spans, np.mean(scores[e.id], axis=0), top, characters) for e in examples}
