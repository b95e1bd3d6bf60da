"""Compute a row's means with bootstrap intervals over documents and seeds, and the verdict on each claim.

Each resampling is seeded by what it resamples. Two estimates from the same questions therefore draw
the same documents, and their difference is paired; estimates from other questions draw independently.
"""

import hashlib
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from msgspec import structs

from legal_nlp.metrics.scores import Floats, Scores, pool
from legal_nlp.tables.spec import CellRef, ClaimSpec, Column
from legal_nlp.tables.stored import SeedResult
from legal_nlp.tables.table import DEMO_PROFILE, FEW_SEEDS, FICTIONAL_DATA, Cell, Claim, Cost, Row

RESAMPLES = 2000
_CHUNK = 200  # resamples that are resampled at once
ENOUGH_SEEDS = 3
LIBRARIES = ("torch", "transformers", "pytorch-lightning")  # whose versions can move a score


@dataclass(frozen=True)
class Estimate:
    """A value with its bootstrap replicates."""

    value: float
    replicates: Floats
    bounds: tuple[float, float] = (-math.inf, math.inf)  # the lowest and highest that the value can be
    few_seeds: bool = False  # too few to show the training noise

    def __sub__(self, other: "Estimate") -> "Estimate":
        bounds = self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]
        few_seeds = self.few_seeds or other.few_seeds
        return Estimate(self.value - other.value, self.replicates - other.replicates, bounds, few_seeds)

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.percentile(self.replicates, [2.5, 97.5]).clip(*self.bounds)
        return float(low), float(high)


def _generator(*names: Iterable[object]) -> np.random.Generator:
    return np.random.default_rng(list(hashlib.sha256(repr([list(part) for part in names]).encode()).digest()))


def _over_documents(scores: Scores, metric: str, resamples: int) -> Estimate:
    totals = scores.by_document(metric)  # (documents, statistics)
    totals = totals[totals.any(axis=1)]  # less those that lack the metric
    count = len(totals)
    generator = _generator(item.id for item in scores.items)
    resampled = []
    for first in range(0, resamples, _CHUNK):
        rows = min(_CHUNK, resamples - first)
        picked = generator.integers(count, size=(rows, count)) + count * np.arange(rows)[:, None]
        resampled.append(np.bincount(picked.ravel(), minlength=rows * count).reshape(rows, count) @ totals)
    return Estimate(float(pool(metric)(totals.sum(axis=0))), pool(metric)(np.concatenate(resampled)))


def _over_seeds(seeds: list[int], values: Floats, resamples: int) -> Floats:
    """Return resampled errors of the seeds' mean, as random weightings of their deviations from it.

    Drawing from three seeds can never leave their range, which misses their true mean a quarter of
    the time. These weights give Student's t interval, and for a difference the paired one.
    """
    count = len(seeds)
    if count == 1:
        return np.zeros(resamples)
    generator = _generator(["seeds"], seeds)
    weights = generator.normal(size=(resamples, count))
    return weights @ (values - values.mean()) / np.sqrt(count * generator.chisquare(count - 1, resamples))


def _bounds(runs: Iterable[Scores], metric: str) -> tuple[float, float]:
    """Return 0 and 100, unless the values show that the metric is no score, as a model's own count may not be."""
    values = [item.values.get(metric, 0.0) for run in runs for item in run.items]
    return 0.0 if min(values) >= 0 else -math.inf, 100.0 if max(values) <= 100 + 1e-6 else math.inf


def estimate(runs: Mapping[int, Scores], metric: str, resamples: int = RESAMPLES) -> Estimate:
    """Return a metric's mean over runs, which are keyed by their seeds."""
    seeds = sorted(runs)
    by_seed = [_over_documents(runs[seed], metric, resamples) for seed in seeds]
    values = np.array([run.value for run in by_seed])
    replicates = np.mean([run.replicates for run in by_seed], axis=0) + _over_seeds(seeds, values, resamples)
    return Estimate(float(values.mean()), replicates, _bounds(runs.values(), metric))


def _cost(results: Sequence[SeedResult]) -> Cost:
    def seconds(result: SeedResult, steps: Iterable[str]) -> float:
        return sum(result.costs[name].seconds for name in steps)

    steps = [step for result in results for step in result.costs.values()]
    first = results[0]
    versions = {}
    for library in LIBRARIES if first.trained else ():
        # What follows a plus names a build, as in 2.13.0+cpu.
        if used := {step.versions[library].partition("+")[0] for step in steps if library in step.versions}:
            versions[library] = sorted(used)
    return Cost(
        seconds=fmean(seconds(result, result.own_steps) for result in results),
        peak_memory_gb=max(step.peak_memory_gb for step in steps),
        hardware=sorted({f"{step.hardware}, {step.precision}, threads: {step.threads}" for step in steps}),
        commits=sorted({step.commit for step in steps if step.commit}),
        peak_gpu_gb=max((step.peak_gpu_gb for step in steps if step.peak_gpu_gb is not None), default=None),
        upstream_seconds=seconds(first, (name for name in first.costs if name not in first.own_steps)),
        scoring_seconds=fmean(seconds(result, result.scoring_steps.values()) for result in results),
        versions=versions,
    )


def _column_scores(result: SeedResult, column: Column) -> Scores:
    if column.epoch:
        return result.epochs.get(column.epoch, Scores((), []))
    return result.scores.get(column.split, Scores((), [])).only(column.subset)


def summarize_row(
    name: str, published: dict[str, float], columns: Iterable[Column], results: Mapping[int, SeedResult]
) -> tuple[Row, dict[CellRef, Estimate]]:
    """Return a table's row from its result for each seed, and the estimates from which its claims are judged."""
    results = dict(sorted(results.items()))
    first = next(iter(results.values()))
    few_seeds = first.trained and len(results) < ENOUGH_SEEDS
    cells, estimates = {}, {}
    for column in columns:
        runs = {seed: _column_scores(result, column) for seed, result in results.items()}
        count = min(len(run.items) for run in runs.values())
        if not count or any(column.metric not in run.metrics for run in runs.values()):
            continue  # the split or the metric was not scored, or the subset has no question
        mean = estimates[CellRef(name, column.name)] = replace(estimate(runs, column.metric), few_seeds=few_seeds)
        by_seed = {seed: run.figure(column.metric) for seed, run in runs.items()}
        cells[column.name] = Cell(mean.value, mean.interval, by_seed, count)
    steps = list(dict.fromkeys(step for result in results.values() for step in result.costs))
    return Row(name, "done", None, cells, published, _cost(list(results.values())), steps, first.generated), estimates


def _estimate_of(cell: CellRef, estimates: Mapping[CellRef, Estimate]) -> Estimate | None:
    value = estimates.get(CellRef(cell.row, cell.column))
    if value is None or cell.minus is None:
        return value
    baseline = estimates.get(CellRef(cell.minus, cell.column))
    return None if baseline is None else value - baseline


def judge_claim(
    claim: ClaimSpec | Claim,
    estimates: Mapping[CellRef, Estimate],
    fictional_rows: Collection[str] = (),
    demo_profile: bool = False,
) -> Claim:
    """Return a claim with its measured difference and its verdict. Neither a demo nor too few seeds decide one."""
    untested = Claim(claim.text, claim.higher, claim.lower, "untested", published=claim.published, margin=claim.margin)
    higher, lower = _estimate_of(claim.higher, estimates), _estimate_of(claim.lower, estimates)
    if higher is None or lower is None:
        return structs.replace(untested, reason="a row did not run")
    difference = higher - lower
    low, high = difference.interval
    measured = structs.replace(
        untested, difference=difference.value, interval=(low, high), few_seeds=difference.few_seeds
    )
    if any(cell.row in fictional_rows or cell.minus in fictional_rows for cell in (claim.higher, claim.lower)):
        return structs.replace(measured, reason=FICTIONAL_DATA)
    if demo_profile or difference.few_seeds:
        return structs.replace(measured, reason=DEMO_PROFILE if demo_profile else FEW_SEEDS)
    if low > claim.margin:
        return structs.replace(measured, verdict="holds")
    return structs.replace(measured, verdict="contradicted" if high < claim.margin else "inconclusive")
