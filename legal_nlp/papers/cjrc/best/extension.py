"""The parts that `model.locator` and `model.cues` put in the place of the paper's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from msgspec import structs
from torch import Tensor, nn

from legal_nlp.data.cjrc import Judgment, Kind
from legal_nlp.metrics.scores import Floats
from legal_nlp.papers.batching import Ids, pad
from legal_nlp.papers.cjrc.best import cues, negative_sampling
from legal_nlp.papers.cjrc.best.locating import block_probs, most_probable_windows
from legal_nlp.papers.cjrc.best.locator import Locator
from legal_nlp.papers.cjrc.decoding import AnswerDecoder, DecodedAnswer
from legal_nlp.papers.cjrc.features import KINDS, QuestionWindow, WindowBatch, WindowFeaturizer, WindowSelector
from legal_nlp.papers.cjrc.model import ReaderHeads
from legal_nlp.papers.cjrc.module import CjrcReader

CUE_SCALE = 8  # so that a few weights can move as far in one epoch as the encoder's many
PRIOR_VARIANCE = 3  # of each weight of the regression that the cues start from
NEWTON_STEPS = 12


def cues_of(window: QuestionWindow) -> Floats:
    return cues.cues(window.question.text, window.text, window.char_span)


@dataclass(frozen=True)
class ExtendedFeaturizer(WindowFeaturizer):
    """Chooses windows by a locator, adds cues to each batch, or both."""

    locator: Locator | None = None
    enough_share: float = 1.0  # at prediction, the probability after which no further window is read
    cues: bool = False

    def window_selector(self) -> WindowSelector:
        if self.locator is None:
            return super().window_selector()
        tables = self.locator.tables()

        def select(spans: list[range], passage: Ids, question: Ids, limit: int) -> list[tuple[range, float]]:
            if len(spans) == 1:
                return [(spans[0], 1.0)]
            return most_probable_windows(spans, block_probs(tables, passage, question), limit, self.enough_share)

        return select

    def for_training(self) -> "ExtendedFeaturizer":
        return replace(super().for_training(), enough_share=1.0)

    def collate(self, examples: Sequence[QuestionWindow]) -> WindowBatch:
        batch = super().collate(examples)
        if self.cues:
            batch.type_features = pad([cues_of(window) for window in examples])
        return batch


class CueHeads(ReaderHeads):
    """The paper's heads, with a linear function of the cues added to the answer-type logits."""

    def __init__(self, heads: ReaderHeads) -> None:
        nn.Module.__init__(self)
        self.kind, self.boundaries, self.match = heads.kind, heads.boundaries, heads.match
        self.cues = nn.Parameter(torch.zeros(cues.CUES, len(KINDS)))

    def type_logits(self, cls_state: Tensor, features: Tensor | None) -> Tensor:
        assert features is not None
        return super().type_logits(cls_state, features) + CUE_SCALE * features @ self.cues

    def init_from_pointers(self, weight: Tensor) -> None:
        super().init_from_pointers(weight)
        self.cues.data.zero_()

    def init_from_regression(self, weights_for_no: Floats) -> None:
        """Set the cues' weights so that they add these to the log-odds of no against yes."""
        sides = torch.tensor([(kind is Kind.NO) - (kind is Kind.YES) for kind in KINDS]) / (2 * CUE_SCALE)
        self.cues.data.copy_(torch.from_numpy(weights_for_no)[:, None] * sides)


class CueDecoder(AnswerDecoder):
    """Calibrates its confidence on word overlap and the locator too, and on questions as users ask them."""

    confidence_feature_count = 4

    def confidence_features(self, question: str, text: str, answer: DecodedAnswer) -> list[float]:
        return cues.confidence_features(question, text, answer.window, answer.prior)

    def calibration_sets(self, judgments: Sequence[Judgment]) -> list[list[Judgment]]:
        return negative_sampling.calibration_sets(judgments)


def fit_polarity(featurizer: WindowFeaturizer, judgments: Sequence[Judgment]) -> Floats:
    """Fit a logistic regression of no against yes on the cues, and return its (CUES,) weights."""
    yes_no = [
        structs.replace(judgment, questions=tuple(q for q in judgment.questions if q.kind in (Kind.YES, Kind.NO)))
        for judgment in judgments
    ]
    by_question = featurizer.by_question([judgment for judgment in yes_no if judgment.questions])
    windows = [max(windows, key=lambda window: window.prior) for windows in by_question]
    features = np.array([cues_of(window) for window in windows], float).reshape(-1, cues.CUES)
    is_no, weights = np.array([window.question.kind is Kind.NO for window in windows]), np.zeros(cues.CUES)
    for _ in range(NEWTON_STEPS):
        probs = (1 + np.tanh(features @ weights / 2)) / 2
        hessian = (features.T * probs * (1 - probs)) @ features + np.eye(cues.CUES) / PRIOR_VARIANCE
        weights -= np.linalg.solve(hessian, features.T @ (probs - is_no) + weights / PRIOR_VARIANCE)
    return weights


def extend(reader: CjrcReader, locator: bool, with_cues: bool, enough_share: float) -> None:
    """Replace the reader's featuriser, and with cues its heads and its decoder."""
    added: dict[str, Any] = {"enough_share": enough_share, "cues": with_cues}
    if locator:
        reader.locator = added["locator"] = Locator(len(reader.encoder.tokenizer))
    reader.featurizer = ExtendedFeaturizer(**vars(reader.featurizer), **added)
    if with_cues:
        reader.heads, reader.decoder = CueHeads(reader.heads), CueDecoder(**vars(reader.decoder))


def fit(reader: CjrcReader, judgments: Sequence[Judgment]) -> None:
    """Fit the locator, and then the regression that the cues start from."""
    featurizer = reader.featurizer.for_training()
    if featurizer.locator is not None:
        featurizer.locator.fit(reader.encoder.tokenizer, judgments, featurizer.max_question_length)
    if isinstance(reader.heads, CueHeads):
        reader.heads.init_from_regression(fit_polarity(featurizer, judgments))
