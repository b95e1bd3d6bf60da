"""Section 3.1: the folds' extractors as one first stage."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import cast

import numpy as np

from legal_nlp.data.sfzy import Judgment
from legal_nlp.errors import UserError
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.summarizer.extractor import Bertsum
from legal_nlp.papers.summarizer.summaries import Summarizer
from legal_nlp.papers.summarizer.units import top_units


def fold_of(judgment: Judgment, folds: int) -> int:
    """By its text, so that a repeated judgment stays in one fold."""
    return zlib.crc32(judgment.text.encode()) % folds


class SecondStage(Summarizer):
    top: int
    characters: int

    def adopt(self, first_stage: Sequence[Predictor]) -> None:
        extractors = [fold for fold in first_stage if isinstance(fold, Bertsum)]
        if len(extractors) < len(first_stage):
            raise UserError("A summariser's first stage must be an extractor. Give first_stage=bertsum.")
        if extractors[0].freeze_encoder:  # then all have the same one
            for fold in extractors:
                fold.encoder = extractors[0].encoder
        self.first_stage = tuple(extractors)

    def extracts(self, records: Sequence[Judgment], out_of_fold: bool = False) -> dict[str, list[range]]:
        """By the folds' mean scores, or for training judgments by those of the one fold that left each out."""
        folds = [cast(Bertsum, fold.to(self.device)) for fold in self.first_stage]
        examples, scores = folds[0].prepare(records), defaultdict(list)
        left_out = {record.id: fold_of(record, len(folds)) for record in records}
        for number, fold in enumerate(folds):
            for output in fold.run([each for each in examples if not out_of_fold or left_out[each.id] == number]):
                scores[output.id].append(output.scores)
        means = {name: np.mean(each, axis=0) for name, each in scores.items()}
        return {each.id: top_units(each.places, means[each.id], self.top, self.characters) for each in examples}
