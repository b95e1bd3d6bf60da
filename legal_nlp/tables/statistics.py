"""Intervals from a bootstrap over documents and seeds.

Each resampling is seeded by what it resamples. Two estimates from the same questions therefore draw
the same documents, and their difference is paired; estimates from other questions draw independently.
"""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from legal_nlp.metrics.scores import Floats, Scores, pool
from legal_nlp.tables.spec import ClaimSpec, Column, Place
from legal_nlp.tables.stored import Result
from legal_nlp.tables.table import FEW_SEEDS, Cell, Claim, Cost, Row, Verdict

RESAMPLES = 2000
_AT_ONCE = 200


@dataclass(frozen=True)
class Estimate:
    value: float
    replicates: Floats
    bounds: tuple[float, float] = (-math.inf, math.inf)  # of what it can be
    few_seeds: bool = False  # too few to tell its training noise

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
    drawn = []
    for first in range(0, resamples, _AT_ONCE):
        rows = min(_AT_ONCE, resamples - first)
        picked = generator.integers(count, size=(rows, count)) + count * np.arange(rows)[:, None]
        drawn.append(np.bincount(picked.ravel(), minlength=rows * count).reshape(rows, count) @ totals)
    return Estimate(float(pool(metric)(totals.sum(axis=0))), pool(metric)(np.concatenate(drawn)))


def _over_seeds(seeds: list[int], values: Floats, resamples: int) -> Floats:
    """Errors of the seeds' mean, as random weightings of their deviations.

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
    """A score is from 0 to 100. A model's own measure, such as a count of calls, shows by its values if it is not."""
    values = [item.values.get(metric, 0.0) for run in runs for item in run.items]
    return 0.0 if min(values) >= 0 else -math.inf, 100.0 if max(values) <= 100 + 1e-6 else math.inf


def estimate(runs: Mapping[int, Scores], metric: str, resamples: int = RESAMPLES) -> Estimate:
    """A metric's mean over runs, which are keyed by their seeds."""
    seeds = sorted(runs)
    each = [_over_documents(runs[seed], metric, resamples) for seed in seeds]
    values = np.array([run.value for run in each])
    replicates = np.mean([run.replicates for run in each], axis=0) + _over_seeds(seeds, values, resamples)
    return Estimate(float(values.mean()), replicates, _bounds(runs.values(), metric))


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
