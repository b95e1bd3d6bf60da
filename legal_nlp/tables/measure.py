"""Finished steps as a table's rows, and rows as verdicts."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from legal_nlp.metrics.scores import Scores
from legal_nlp.tables.spec import ClaimSpec, Column, Place, RowSpec
from legal_nlp.tables.statistics import Estimate, estimate
from legal_nlp.tables.table import Cell, Claim, Cost, Row, Verdict
from legal_nlp.training.plan import Plan
from legal_nlp.training.store import Store

ENOUGH_SEEDS = 3


def _cost(runs: Sequence[Sequence[dict[str, Any]]]) -> Cost:
    """`runs` has the provenance of each seed's steps."""
    steps = [step for run in runs for step in run]
    return Cost(
        seconds=fmean(sum(step["seconds"] for step in run) for run in runs),
        peak_memory_gb=max(step["peak_memory_gb"] for step in steps),
        hardware=sorted({"{hardware}, {precision}, threads: {threads}".format(**step) for step in steps}),
        commits=sorted({step["commit"] for step in steps if step["commit"]}),
        peak_gpu_gb=max((step["peak_gpu_gb"] for step in steps if "peak_gpu_gb" in step), default=None),
    )


def measure(
    row: RowSpec, columns: Sequence[Column], plans: Mapping[int, Plan], store: Store
) -> tuple[Row, dict[Place, Estimate]]:
    """A row whose plans, one for each seed, are finished."""
    scores: dict[str, dict[int, Scores]] = {}
    for seed, plan in plans.items():
        for split, step in plan.evaluations.items():
            scores.setdefault(split, {})[seed] = store.scores(step)
    cells, estimates = {}, {}
    for column in columns:
        runs = {seed: run.only(column.subset) for seed, run in scores.get(column.split, {}).items()}
        count = min((len(run.items) for run in runs.values()), default=0)
        if count:  # else the split was not scored, or has no question of this subset
            found = estimates[Place(row.name, column.name)] = estimate(runs, column.metric)
            by_seed = {seed: run.figure(column.metric) for seed, run in runs.items()}
            cells[column.name] = Cell(found.value, found.interval, by_seed, count)
    cost = _cost([[store.read(step, "provenance.json") for step in plan.steps] for plan in plans.values()])
    steps = [step.name for plan in plans.values() for step in plan.steps]
    return Row(row.name, "done", None, cells, row.published, cost, steps), estimates


def judge(claim: ClaimSpec, estimates: Mapping[Place, Estimate], seeds: int, real_data: bool) -> Claim:
    stated = claim.text, claim.higher, claim.lower
    if claim.higher not in estimates or claim.lower not in estimates:
        return Claim(*stated, "untested", published=claim.published)
    difference = estimates[claim.higher] - estimates[claim.lower]
    low, high = difference.interval
    verdict: Verdict = "holds" if low > 0 else "contradicted" if high < 0 else "inconclusive"
    return Claim(
        *stated,
        verdict if real_data else "untested",
        difference.value,
        (low, high),
        claim.published,
        few_seeds=seeds < ENOUGH_SEEDS,
    )
