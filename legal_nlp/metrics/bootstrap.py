"""Bootstrap estimates of a metric over documents and seeds.

Each resampling is seeded by what it resamples. Two estimates from the same questions therefore draw
the same documents, and their difference is paired; estimates from other questions draw independently.
"""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from legal_nlp.metrics.scores import Floats, Scores, pool

RESAMPLES = 2000
_CHUNK = 200  # resamples that are drawn at once


@dataclass(frozen=True)
class Estimate:
    """A value with its bootstrap replicates."""

    value: float
    replicates: Floats
    bounds: tuple[float, float] = (-math.inf, math.inf)  # the lowest and highest that the value can be
    few_seeds: bool = False  # too few to show the training noise
    draws: int = 0  # equal for estimates that draw the same documents

    def __sub__(self, other: "Estimate") -> "Estimate":
        bounds = self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]
        few_seeds = self.few_seeds or other.few_seeds
        return Estimate(self.value - other.value, self.replicates - other.replicates, bounds, few_seeds)

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.percentile(self.replicates, [2.5, 97.5]).clip(*self.bounds)
        return float(low), float(high)

    def p_value(self, null: float = 0.0) -> float:
        """Return the two-sided p-value against the true value being `null`. It is at least 2 / (resamples + 1)."""
        beyond = min(np.sum(self.replicates <= null), np.sum(self.replicates >= null))
        return min(2 * float(beyond + 1) / (len(self.replicates) + 1), 1.0)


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
    """Return the metric's range: 0 to 100, unless its values fall outside that, as a count's may."""
    values = [item.values.get(metric, 0.0) for run in runs for item in run.items]
    return 0.0 if min(values) >= 0 else -math.inf, 100.0 if max(values) <= 100 + 1e-6 else math.inf


def estimate(runs: Mapping[int, Scores], metric: str, resamples: int = RESAMPLES) -> Estimate:
    """Return a metric's mean over runs, which are keyed by their seeds."""
    seeds = sorted(runs)
    by_seed = [_over_documents(runs[seed], metric, resamples) for seed in seeds]
    values = np.array([run.value for run in by_seed])
    replicates = np.mean([run.replicates for run in by_seed], axis=0) + _over_seeds(seeds, values, resamples)
    draws = hash(tuple(item.id for item in runs[seeds[0]].items))
    return Estimate(float(values.mean()), replicates, _bounds(runs.values(), metric), draws=draws)
