"""Per-question scores, and how they add up to a metric."""

from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from legal_nlp.metrics import bleu

Floats = NDArray[np.float64]
Pool = Callable[[Floats], Floats]
WEIGHT = "_weight"  # after a metric's name: the value by which an item counts in its mean, if not 1


class Item(msgspec.Struct, frozen=True):
    """One scored question or summary. Questions on one document are not independent, so it is kept."""

    id: str
    document: str
    subsets: tuple[str, ...]
    values: dict[str, float]


def mean(totals: Floats) -> Floats:
    """Divide the sums by the counts, which are the two entries of the last axis."""
    return totals[..., 0] / totals[..., 1]


def pool(metric: str) -> Pool:
    """Return the function that turns summed statistics into the metric. Only BLEU is not a mean over questions."""
    return bleu.corpus_bleu if metric == bleu.NAME else mean


def _statistics(item: Item, metric: str) -> Sequence[float]:
    if metric == bleu.NAME:
        return [item.values[name] for name in bleu.STATISTICS]
    weight = item.values.get(metric + WEIGHT, float(metric in item.values))
    return item.values.get(metric, 0.0) * weight, weight


def _present(metrics: tuple[str, ...], items: list[Item]) -> tuple[str, ...]:
    """Leave out the metrics that apply to none of the items."""
    if not items:
        return metrics
    return tuple(name for name in metrics if name == bleu.NAME or any(name in item.values for item in items))


class Scores(msgspec.Struct, frozen=True):
    """The scores of a set of predictions, question by question."""

    metrics: tuple[str, ...]  # each is taken over the items that have it
    items: list[Item]
    missing: int = 0  # questions with no prediction; they score as the task's organisers score them
    unexpected: int = 0  # predictions for no question

    @classmethod
    def of(cls, metrics: tuple[str, ...], items: list[Item], predicted: Set[str]) -> "Scores":
        asked = {item.id for item in items}
        return cls(_present(metrics, items), items, missing=len(asked - predicted), unexpected=len(predicted - asked))

    def with_values(self, more: Mapping[str, Mapping[str, float]]) -> "Scores":
        """Return a copy with further metrics, which `more` gives by item id."""
        names = dict.fromkeys(name for values in more.values() for name in values)
        items = [msgspec.structs.replace(item, values={**item.values, **more.get(item.id, {})}) for item in self.items]
        return msgspec.structs.replace(self, metrics=(*self.metrics, *names), items=items)

    def subsets(self) -> list[str]:
        return sorted({subset for item in self.items for subset in item.subsets})

    def only(self, subset: str | None) -> "Scores":
        """Return the scores of one subset, such as `span`, or of all items for None."""
        if subset is None:
            return self
        items = [item for item in self.items if subset in item.subsets]
        return Scores(_present(self.metrics, items), items)

    def by_document(self, metric: str) -> Floats:
        """Return a metric's statistics summed over each document's questions, as (documents, statistics)."""
        order = {name: i for i, name in enumerate(dict.fromkeys(item.document for item in self.items))}
        statistics = np.array([_statistics(item, metric) for item in self.items])
        totals = np.zeros((len(order), statistics.shape[1]))
        np.add.at(totals, [order[item.document] for item in self.items], statistics)
        return totals

    def figure(self, metric: str) -> float:
        """Return a metric's value over all the items."""
        return float(pool(metric)(self.by_document(metric).sum(axis=0)))

    def figures(self) -> dict[str, float]:
        return {metric: self.figure(metric) for metric in self.metrics}

    def flat(self, prefix: str) -> dict[str, float]:
        """Return every metric under the name that tables and wandb use: `test/f1`, `test/f1/span`, ..."""
        return {
            metric_key(prefix, metric, subset): value
            for subset in [None, *self.subsets()]
            for metric, value in self.only(subset).figures().items()
        }

    def summary(self) -> dict[str, Any]:
        parts = {name: self.only(name) for name in self.subsets()}
        subsets = {name: {**part.figures(), "count": len(part.items)} for name, part in parts.items()}
        counts = {"count": len(self.items), "missing": self.missing, "unexpected": self.unexpected}
        return {**self.figures(), **counts, "subsets": subsets}


def metric_key(split: str, metric: str, subset: str | None) -> str:
    return f"{split}/{metric}/{subset}" if subset else f"{split}/{metric}"
