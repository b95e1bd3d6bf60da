"""The intervals, on simulated scores whose true mean is known."""

import numpy as np
import pytest

from legal_nlp.metrics.bootstrap import estimate
from legal_nlp.metrics.scores import Item, Scores

TRIALS, RESAMPLES = 200, 200


def scores(values, name=""):
    """(documents, questions) -> Scores."""
    items = [Item(f"{name}{d}_{q}", str(d), (), {"f1": float(v)}) for (d, q), v in np.ndenumerate(values)]
    return Scores(("f1",), items)


def coverage(make, truth):
    generator = np.random.default_rng(0)
    intervals = [make(generator, f"trial {trial}:").interval for trial in range(TRIALS)]
    return np.mean([low <= truth <= high for low, high in intervals])


def test_the_interval_is_the_textbook_one_for_independent_questions():
    values = np.random.default_rng(0).normal(50, 10, (400, 1))
    half = 1.96 * values.std() / 20
    assert estimate({0: scores(values)}, "f1").interval == pytest.approx(
        values.mean() + np.array([-half, half]), abs=0.1
    )


def test_it_covers_the_truth_when_a_documents_questions_rise_and_fall_together():
    def make(generator, name):
        values = generator.normal(50, 10, (60, 1)) + generator.normal(0, 3, (60, 6))
        return estimate({0: scores(values, name)}, "f1", RESAMPLES)

    assert 0.9 <= coverage(make, 50) <= 0.99


@pytest.mark.parametrize("seeds", [2, 3, 5])
def test_it_covers_the_truth_when_seeds_are_the_noise(seeds):
    def make(generator, name):
        documents = generator.normal(50, 1, (20, 1))
        runs = {seed: scores(documents + generator.normal(0, 5), name) for seed in range(seeds)}
        return estimate(runs, "f1", RESAMPLES)

    assert 0.9 <= coverage(make, 50) <= 0.99


def test_a_difference_over_seeds_has_the_paired_t_interval():
    def row(*means):
        return estimate({seed: scores(np.full((5, 1), mean)) for seed, mean in enumerate(means)}, "f1", 20000)

    half = 4.303 / 3**0.5  # t at two degrees of freedom; the gains are 1, 2 and 3, whose deviation is 1
    assert (row(41, 52, 63) - row(40, 50, 60)).interval == pytest.approx((2 - half, 2 + half), abs=0.15)


def test_rows_are_paired_so_a_small_steady_gain_shows():
    values = np.random.default_rng(0).normal(50, 30, (100, 2))
    gain = estimate({0: scores(values + 0.5)}, "f1") - estimate({0: scores(values)}, "f1")
    assert gain.interval == pytest.approx((0.5, 0.5))


def test_subsets_are_unpaired_so_their_variances_add():
    values = np.random.default_rng(0).normal(50, 10, (400, 1))
    low, high = (estimate({0: scores(values, "a")}, "f1") - estimate({0: scores(values, "b")}, "f1")).interval
    assert (high - low) / 2 == pytest.approx(1.96 * 2**0.5 * values.std() / 20, rel=0.1)
