"""Intervals from a bootstrap over documents and seeds.

Each resampling is seeded by what it resamples. Two estimates from the same questions therefore draw
the same documents, and their difference is paired; estimates from other questions draw independently.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from legal_nlp.metrics.scores import Floats, Scores, pool

RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    value: float
    replicates: Floats

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.replicates - other.replicates)

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.percentile(self.replicates, [2.5, 97.5])
        return float(low), float(high)


def _generator(*names: Iterable[object]) -> np.random.Generator:
    return np.random.default_rng(list(hashlib.sha256(repr([list(part) for part in names]).encode()).digest()))


def _over_documents(scores: Scores, metric: str, resamples: int) -> Estimate:
    totals = scores.by_document(metric)  # (documents, statistics)
    count = len(totals)
    generator = _generator(item.id for item in scores.items)
    drawn = [np.bincount(generator.integers(count, size=count), minlength=count) @ totals for _ in range(resamples)]
    return Estimate(float(pool(metric)(totals.sum(axis=0))), pool(metric)(np.array(drawn)))


def estimate(runs: Mapping[int, Scores], metric: str, resamples: int = RESAMPLES) -> Estimate:
    """A metric's mean over runs, which are keyed by their seeds."""
    seeds = sorted(runs)
    each = [_over_documents(runs[seed], metric, resamples) for seed in seeds]
    replicates = np.stack([run.replicates for run in each], axis=1)  # (resamples, seeds)
    # Drawing n of n seeds would understate their variance by (n - 1) / n, a third at three seeds.
    drawn = _generator(["seeds"], seeds).integers(len(seeds), size=(resamples, max(len(seeds) - 1, 1)))
    return Estimate(
        float(np.mean([run.value for run in each])), np.take_along_axis(replicates, drawn, axis=1).mean(axis=1)
    )
