"""Results as a table's rows, and rows as verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from legal_nlp.metrics.scores import Scores
from legal_nlp.tables.result import Result
from legal_nlp.tables.spec import ClaimSpec, Column, Place
from legal_nlp.tables.statistics import Estimate, estimate
from legal_nlp.tables.table import FEW_SEEDS, Cell, Claim, Cost, Row, Verdict

ENOUGH_SEEDS = 3


def _cost(results: Sequence[Result]) -> Cost:
    steps = [step for result in results for step in result.spent.values()]
    return Cost(
        seconds=fmean(sum(result.spent[name].seconds for name in result.own) for result in results),
        peak_memory_gb=max(step.peak_memory_gb for step in steps),
        hardware=sorted({f"{step.hardware}, {step.precision}, threads: {step.threads}" for step in steps}),
        commits=sorted({step.commit for step in steps if step.commit}),
        peak_gpu_gb=max((step.peak_gpu_gb for step in steps if step.peak_gpu_gb is not None), default=None),
        upstream_seconds=sum(step.seconds for name, step in results[0].spent.items() if name not in results[0].own),
        scoring_seconds=fmean(sum(r.spent[name].seconds for name in r.scoring.values()) for r in results),
    )


def _scores(result: Result, column: Column) -> Scores:
    if column.epoch:
        return result.epochs.get(column.epoch, Scores((), []))
    return result.scores.get(column.split, Scores((), [])).only(column.subset)


def measure(
    name: str, published: dict[str, float], columns: Sequence[Column], results: Mapping[int, Result]
) -> tuple[Row, dict[Place, Estimate]]:
    """A row from its result for each seed."""
    every, cells, estimates = [results[seed] for seed in sorted(results)], {}, {}
    few_seeds = every[0].trained and len(every) < ENOUGH_SEEDS
    for column in columns:
        runs = {seed: _scores(results[seed], column) for seed in sorted(results)}
        count = min(len(run.items) for run in runs.values())
        # Else the split or the metric was not scored, or there is no question of this subset.
        if count and all(column.metric in run.metrics for run in runs.values()):
            found = estimates[Place(name, column.name)] = replace(estimate(runs, column.metric), few_seeds=few_seeds)
            by_seed = {seed: run.figure(column.metric) for seed, run in runs.items()}
            cells[column.name] = Cell(found.value, found.interval, by_seed, count)
    steps = list(dict.fromkeys(step for result in every for step in result.spent))
    return Row(name, "done", None, cells, published, _cost(every), steps, every[0].generated), estimates


def _at(place: Place, estimates: Mapping[Place, Estimate]) -> Estimate | None:
    found = estimates.get(Place(place.row, place.column))
    if found is None or place.minus is None:
        return found
    base = estimates.get(Place(place.minus, place.column))
    return None if base is None else found - base


def judge(claim: ClaimSpec | Claim, estimates: Mapping[Place, Estimate], real_data: bool) -> Claim:
    stated = claim.text, claim.higher, claim.lower
    higher, lower = _at(claim.higher, estimates), _at(claim.lower, estimates)
    if higher is None or lower is None:
        return Claim(*stated, "untested", published=claim.published, margin=claim.margin, reason="a row did not run")
    difference = higher - lower
    low, high = difference.interval
    verdict: Verdict = "holds" if low > claim.margin else "contradicted" if high < claim.margin else "inconclusive"
    reason = "fictional data" if not real_data else FEW_SEEDS if difference.few_seeds else None
    return Claim(
        *stated,
        "untested" if reason else verdict,
        difference.value,
        (low, high),
        claim.published,
        few_seeds=difference.few_seeds,
        margin=claim.margin,
        reason=reason,
    )
