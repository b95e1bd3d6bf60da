import numpy as np
import pytest
from msgspec import structs

from legal_nlp.metrics.bootstrap import Estimate
from legal_nlp.metrics.scores import Item, Scores
from legal_nlp.tables.render.layout import claim_line, format_interval
from legal_nlp.tables.spec import CellRef, ClaimSpec, Column
from legal_nlp.tables.statistics import judge_claim, summarize_row
from legal_nlp.tables.stored import SeedResult, StepCost

HIGHER, LOWER = CellRef("a", "test/f1"), CellRef("b", "test/f1")
CLAIM = ClaimSpec("a beats b", HIGHER, LOWER, 0.6)


def estimates(gain):
    return {HIGHER: Estimate(50 + gain, 50 + gain + np.linspace(-1, 1, 201)), LOWER: Estimate(50, np.full(201, 50))}


@pytest.mark.parametrize(("gain", "verdict"), [(1, "holds"), (0.9, "inconclusive"), (-1, "contradicted")])
def test_a_verdict_needs_an_interval_clear_of_zero(gain, verdict):
    claim = judge_claim(CLAIM, estimates(gain))
    assert (claim.verdict, claim.few_seeds) == (verdict, False)
    assert (claim.difference, *claim.interval) == pytest.approx((gain, gain - 0.95, gain + 0.95))


def test_fictional_data_or_a_missing_row_tests_nothing():
    assert judge_claim(CLAIM, estimates(9), fictional_rows=["b"]).verdict == "untested"
    missing = judge_claim(CLAIM, {HIGHER: estimates(9)[HIGHER]})
    assert (missing.verdict, missing.reason, missing.difference) == ("untested", "not measured", None)


def result(values, trained=True):
    items = [Item(str(n), str(n), (), {"f1": value}) for n, value in enumerate(values)]
    spent = {"step": StepCost(1, 1, "some CPU", "fp32", 1)}
    return SeedResult({"test": Scores(("f1",), items)}, {}, {"test": "step"}, ["step"], spent, {}, trained)


def row(name, seeds):
    return summarize_row(name, {}, [Column("test", "f1", None)], dict(enumerate(seeds)))


@pytest.mark.parametrize(
    ("seeds", "other_is_trained", "verdict"), [(3, False, "holds"), (2, False, "untested"), (3, True, "untested")]
)
def test_a_verdict_needs_three_seeds_of_each_trained_row(seeds, other_is_trained, verdict):
    found = row("a", [result([90.0] * 9)] * seeds)[1] | row("b", [result([10.0] * 9, other_is_trained)])[1]
    claim = judge_claim(CLAIM, found)
    assert (claim.verdict, claim.difference) == (verdict, 80)
    assert claim_line(claim)[1:3] == [verdict + " (under 3 seeds)" * (verdict == "untested"), "a − b"]


def test_held_out_is_scored_as_one_split_that_has_the_questions_of_both():
    values = np.random.default_rng(0).uniform(0, 100, 30).tolist()
    whole = result(values)
    # As in a stored result, each split numbers its documents from zero.
    parts = {"validation": whole.scores["test"].items[:10], "test": whole.scores["test"].items[10:]}
    scores = {
        split: Scores(("f1",), [structs.replace(item, document=str(n)) for n, item in enumerate(items)])
        for split, items in parts.items()
    }
    columns = [Column("held_out", "f1", None)]
    pooled = summarize_row("a", {}, columns, {0: structs.replace(whole, scores=scores)})[0].metrics["held_out/f1"]
    assert pooled == row("a", [whole])[0].metrics["test/f1"]
    assert (pooled.mean, pooled.count) == (pytest.approx(np.mean(values)), 30)
    assert summarize_row("a", {}, columns, {0: whole})[0].metrics == {}  # one split alone never passes for both


@pytest.mark.parametrize("values", [(0.0, 0.0, 18.0), (100.0, 100.0, 82.0)])
def test_a_scores_interval_stays_within_its_scale(values):
    cell = row("a", [result([value] * 9) for value in values])[0].metrics["test/f1"]
    assert values[0] in cell.interval
    assert format_interval(cell) == "[{:.1f}, {:.1f}]".format(*cell.interval)


@pytest.mark.parametrize(("published", "said"), [(0.6, "+0.6, inside the interval"), (2, "+2.0, outside the interval")])
def test_an_inconclusive_claim_says_whether_it_rules_out_the_papers_difference(published, said):
    assert claim_line(judge_claim(ClaimSpec("", HIGHER, LOWER, published), estimates(0)))[-1] == said


@pytest.mark.parametrize(("gain", "verdict"), [(11, "holds"), (10.5, "inconclusive"), (5, "contradicted")])
def test_a_claim_with_a_margin_is_judged_against_it(gain, verdict):
    claim = judge_claim(ClaimSpec("by over ten", HIGHER, LOWER, margin=10), estimates(gain))
    assert (claim.verdict, claim.difference) == (verdict, pytest.approx(gain))


def test_gains_can_be_compared():
    cells = {CellRef(row, "f1"): Estimate(v, np.full(9, v)) for row, v in {"a": 50, "b": 41, "c": 70, "d": 68}.items()}
    claim = ClaimSpec("a gains more over b than c over d", CellRef("a", "f1", "b"), CellRef("c", "f1", "d"))
    assert judge_claim(claim, cells).difference == 7
    del cells[CellRef("d", "f1")]
    assert judge_claim(claim, cells).verdict == "untested"
