import numpy as np
import pytest

from legal_nlp.metrics.confidence import calibrated, fit_calibration, with_confidence
from legal_nlp.metrics.scores import Item, Scores


def test_calibration_recovers_the_line_that_made_the_outcomes():
    generator = np.random.default_rng(0)
    logits = generator.normal(1, 3, 5000)
    right = generator.random(5000) < 1 / (1 + np.exp(-(0.5 * logits - 1)))
    line = fit_calibration(1 / (1 + np.exp(-logits)), right)
    assert line == pytest.approx((0.5, -1), abs=0.08)
    assert calibrated(1 / (1 + np.exp(-2)), *line) == pytest.approx(0.5, abs=0.02)


def test_few_questions_change_little_and_none_change_nothing():
    assert fit_calibration([], []) == (1, 0)
    assert 0.9 < calibrated(0.9, *fit_calibration([0.9], [1.0])) < 0.97


def test_coverage_takes_the_surest_questions_first():
    scores = Scores(("f1",), [Item(str(i), "d", (), {"f1": 10.0 * i}) for i in range(10)])
    scores = with_confidence(scores, {str(i): i / 20 for i in range(10)})
    assert scores.only("surest_20").figures() == pytest.approx({"f1": 85, "confidence": 42.5})
    assert [len(scores.only(name).items) for name in scores.subsets()] == [2, 4, 6, 8]
