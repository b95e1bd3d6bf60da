"""A logistic regression that tells no from yes by the cues. The reader starts from it."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from legal_nlp.data.cjrc import Judgment, Kind
from legal_nlp.metrics.scores import Floats
from legal_nlp.papers.cjrc.best.cues import CUES, cues
from legal_nlp.papers.cjrc.features import Windowing

PRIOR_VARIANCE = 3  # of each weight
NEWTON_STEPS = 12


def weights_for_no(windowing: Windowing, judgments: Sequence[Judgment]) -> Floats:
    """(CUES,): each cue's part in the log-odds of no against yes."""
    closed = [replace(j, questions=tuple(q for q in j.questions if q.kind in (Kind.YES, Kind.NO))) for j in judgments]
    asked = windowing.by_question([judgment for judgment in closed if judgment.questions])
    windows = [max(own, key=lambda window: window.share) for own in asked]
    features = np.array([cues(w.question.text, w.text, w.place) for w in windows], float).reshape(-1, CUES)
    noes, weights = np.array([window.question.kind is Kind.NO for window in windows]), np.zeros(CUES)
    for _ in range(NEWTON_STEPS):
        chances = (1 + np.tanh(features @ weights / 2)) / 2
        curvature = (features.T * chances * (1 - chances)) @ features + np.eye(CUES) / PRIOR_VARIANCE
        weights -= np.linalg.solve(curvature, features.T @ (chances - noes) + weights / PRIOR_VARIANCE)
    return weights
