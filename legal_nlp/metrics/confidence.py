"""Calibrate a model's confidence, and score the questions that it is most confident of."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from legal_nlp.metrics.scores import Floats, Scores

CONFIDENCE = "confidence"
COVERAGES = (20, 40, 60, 80)  # per cent


def _logit(probability: Floats | float) -> Floats:
    clipped = np.clip(probability, 1e-4, 1 - 1e-4)
    return np.log(clipped / (1 - clipped))


def _sigmoid(logit: Floats) -> Floats:
    return (1 + np.tanh(logit / 2)) / 2


def calibrated(probability: float, slope: float, intercept: float) -> float:
    return float(_sigmoid(slope * _logit(probability) + intercept))


def fit_calibration(
    probabilities: Sequence[float], scores: Sequence[float], signs: Floats | None = None
) -> tuple[float, ...]:
    """Fit Platt scaling: return the slope and intercept of a logistic regression of scores (0 to 1) on logits.

    `signs` holds further features, (scores, features), whose weights are returned after those two. A unit Gaussian
    prior around the identity keeps the weights finite on a few questions, or none.
    """
    columns = [_logit(np.array(probabilities, dtype=float)), np.ones(len(scores))]
    features = np.column_stack(columns if signs is None else [*columns, signs])
    prior = np.eye(features.shape[1])
    unchanged = weights = prior[0]
    # The loss's curvature is at most this, so every step lowers it, where Newton's own can overshoot.
    inverse = np.linalg.inv(features.T @ features / 4 + prior)
    for _ in range(2000):
        weights = weights - inverse @ (features.T @ (_sigmoid(features @ weights) - scores) + weights - unchanged)
    return tuple(weights.tolist())


def with_confidence(scores: Scores, confidences: Mapping[str, float]) -> Scores:
    """Add the metric `confidence`, and the subsets `surest_20` to `surest_80` of the most confident questions."""
    ranks = {item.id: rank for rank, item in enumerate(sorted(scores.items, key=lambda item: -confidences[item.id]))}
    items = [
        msgspec.structs.replace(
            item,
            values=item.values | {CONFIDENCE: 100 * confidences[item.id]},
            subsets=(*item.subsets, *(f"surest_{c}" for c in COVERAGES if 100 * ranks[item.id] < c * len(ranks))),
        )
        for item in scores.items
    ]
    return msgspec.structs.replace(scores, metrics=(*scores.metrics, CONFIDENCE), items=items)
