"""Finished steps as a table's rows, and rows as verdicts."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from legal_nlp.metrics.scores import Scores
from legal_nlp.tables.spec import ClaimSpec, Column, Place, RowSpec
from legal_nlp.tables.statistics import Estimate, estimate
from legal_nlp.tables.table import Cell, Claim, Cost, Row, Verdict
from legal_nlp.training.steps.graph import Plan
from legal_nlp.training.steps.store import Store

ENOUGH_SEEDS = 3


def _cost(plans: Sequence[Plan], store: Store) -> Cost:
    own = [[*plan.members, *plan.own] for plan in plans]
    runs = [[store.read(step, "provenance.json") for step in steps] for steps in own]
    upstream = [store.read(step, "provenance.json") for step in plans[0].steps if step not in own[0]]
    steps = [step for run in [*runs, upstream] for step in run]
    return Cost(
        seconds=fmean(sum(step["seconds"] for step in run) for run in runs),
        peak_memory_gb=max(step["peak_memory_gb"] for step in steps),
        hardware=sorted({"{hardware}, {precision}, threads: {threads}".format(**step) for step in steps}),
        commits=sorted({step["commit"] for step in steps if step["commit"]}),
        peak_gpu_gb=max((step["peak_gpu_gb"] for step in steps if "peak_gpu_gb" in step), default=None),
        upstream_seconds=sum(step["seconds"] for step in upstream),
        scoring_seconds=fmean(
            sum(store.read(step, "provenance.json")["seconds"] for step in plan.evaluations.values()) for plan in plans
        ),
    )


def measure(
    row: RowSpec, columns: Sequence[Column], plans: Mapping[int, Plan], store: Store
) -> tuple[Row, dict[Place, Estimate]]:
    """A row whose plans, one for each seed, are finished."""
    scores: dict[str, dict[int, Scores]] = {}
    for seed, plan in plans.items():
        for split, step in plan.evaluations.items():
            scores.setdefault(split, {})[seed] = store.scores(step)
    curves = {seed: store.epochs(plan.fit) for seed, plan in plans.items()} if any(c.epoch for c in columns) else {}
    cells, estimates = {}, {}
    for column in columns:
        if epoch := column.epoch:
            runs = {seed: curve.get(epoch, Scores((), [])) for seed, curve in curves.items()}
        else:
            runs = {seed: run.only(column.subset) for seed, run in scores.get(column.split, {}).items()}
        count = min((len(run.items) for run in runs.values()), default=0)
        # Else the split or the metric was not scored, or there is no question of this subset.
        if count and all(column.metric in run.metrics for run in runs.values()):
            found = estimates[Place(row.name, column.name)] = estimate(runs, column.metric)
            by_seed = {seed: run.figure(column.metric) for seed, run in runs.items()}
            cells[column.name] = Cell(found.value, found.interval, by_seed, count)
    every = list(plans.values())
    steps = list(dict.fromkeys(step.name for plan in every for step in plan.steps))
    made = [step for step in every[0].upstream.values() if step.kind == "data"]
    generated = {name: figure for step in made for name, figure in store.read(step, "metrics.json").items()}
    return Row(row.name, "done", None, cells, row.published, _cost(every, store), steps, generated), estimates


def _at(place: Place, estimates: Mapping[Place, Estimate]) -> Estimate | None:
    found = estimates.get(Place(place.row, place.column))
    if found is None or place.minus is None:
        return found
    base = estimates.get(Place(place.minus, place.column))
    return None if base is None else found - base


def judge(claim: ClaimSpec, estimates: Mapping[Place, Estimate], seeds: int, real_data: bool) -> Claim:
    stated = claim.text, claim.higher, claim.lower
    higher, lower = _at(claim.higher, estimates), _at(claim.lower, estimates)
    if higher is None or lower is None:
        return Claim(*stated, "untested", published=claim.published, margin=claim.margin)
    difference = higher - lower
    low, high = difference.interval
    verdict: Verdict = "holds" if low > claim.margin else "contradicted" if high < claim.margin else "inconclusive"
    return Claim(
        *stated,
        verdict if real_data else "untested",
        difference.value,
        (low, high),
        claim.published,
        few_seeds=seeds < ENOUGH_SEEDS,
        margin=claim.margin,
    )
