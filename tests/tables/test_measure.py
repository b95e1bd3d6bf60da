import numpy as np
import pytest

from legal_nlp.tables.measure import judge
from legal_nlp.tables.spec import ClaimSpec, Place
from legal_nlp.tables.statistics import Estimate

HIGHER, LOWER = Place("a", "test/f1"), Place("b", "test/f1")
CLAIM = ClaimSpec("a beats b", HIGHER, LOWER, 0.6)


def estimates(gain):
    return {HIGHER: Estimate(50 + gain, 50 + gain + np.linspace(-1, 1, 201)), LOWER: Estimate(50, np.full(201, 50))}


@pytest.mark.parametrize(("gain", "verdict"), [(1, "holds"), (0.9, "inconclusive"), (-1, "contradicted")])
def test_a_verdict_needs_an_interval_clear_of_zero(gain, verdict):
    claim = judge(CLAIM, estimates(gain), seeds=3, real_data=True)
    assert (claim.verdict, claim.few_seeds) == (verdict, False)
    assert (claim.difference, *claim.interval) == pytest.approx((gain, gain - 0.95, gain + 0.95))


def test_fictional_data_or_a_missing_row_tests_nothing():
    assert judge(CLAIM, estimates(9), 3, real_data=False).verdict == "untested"
    missing = judge(CLAIM, {HIGHER: estimates(9)[HIGHER]}, 3, real_data=True)
    assert (missing.verdict, missing.difference) == ("untested", None)


def test_a_verdict_from_two_seeds_is_marked():
    assert judge(CLAIM, estimates(9), 2, real_data=True).few_seeds


@pytest.mark.parametrize(("gain", "verdict"), [(11, "holds"), (10.5, "inconclusive"), (5, "contradicted")])
def test_a_claim_with_a_margin_is_judged_against_it(gain, verdict):
    claim = judge(ClaimSpec("by over ten", HIGHER, LOWER, margin=10), estimates(gain), 3, real_data=True)
    assert (claim.verdict, claim.difference) == (verdict, pytest.approx(gain))


def test_gains_can_be_compared():
    cells = {Place(row, "f1"): Estimate(v, np.full(9, v)) for row, v in {"a": 50, "b": 41, "c": 70, "d": 68}.items()}
    claim = ClaimSpec("a gains more over b than c over d", Place("a", "f1", "b"), Place("c", "f1", "d"))
    assert judge(claim, cells, 3, real_data=True).difference == 7
    del cells[Place("d", "f1")]
    assert judge(claim, cells, 3, real_data=True).verdict == "untested"
