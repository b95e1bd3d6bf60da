"""Per-question scores, and how they add up to a figure."""

from collections.abc import Callable, Sequence, Set
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from legal_nlp.metrics import bleu

Floats = NDArray[np.float64]
Pool = Callable[[Floats], Floats]


class Item(msgspec.Struct, frozen=True):
    """One scored question or summary. Questions on one document are not independent, so it is kept."""

    id: str
    document: str
    subsets: tuple[str, ...]
    values: dict[str, float]


def mean(totals: Floats) -> Floats:
    """(..., 2) sums and counts -> (...) means; NaN where nothing was counted."""
    with np.errstate(invalid="ignore"):
        return totals[..., 0] / totals[..., 1]


def pool(metric: str) -> Pool:
    """The function from summed statistics to the figure. Only BLEU is not a mean over questions."""
    return bleu.corpus_bleu if metric == bleu.NAME else mean


def _statistics(item: Item, metric: str) -> Sequence[float]:
    if metric == bleu.NAME:
        return [item.values[name] for name in bleu.STATISTICS]
    return item.values[metric], 1.0


class Scores(msgspec.Struct, frozen=True):
    metrics: tuple[str, ...]
    items: list[Item]
    missing: int = 0  # questions with no prediction; they score as the task's organisers score them
    unexpected: int = 0  # predictions for no question

    @classmethod
    def of(cls, metrics: tuple[str, ...], items: list[Item], predicted: Set[str]) -> "Scores":
        asked = {item.id for item in items}
        return cls(metrics, items, missing=len(asked - predicted), unexpected=len(predicted - asked))

    def subsets(self) -> list[str]:
        return sorted({subset for item in self.items for subset in item.subsets})

    def by_document(self, metric: str, subset: str | None = None) -> Floats:
        """(documents, statistics), summed over each document's questions in the subset."""
        order = {name: i for i, name in enumerate(dict.fromkeys(item.document for item in self.items))}
        totals = np.zeros((len(order), len(_statistics(self.items[0], metric))))
        chosen = [item for item in self.items if subset is None or subset in item.subsets]
        if chosen:
            rows = [order[item.document] for item in chosen]
            np.add.at(totals, rows, [_statistics(item, metric) for item in chosen])
        return totals

    def figures(self, subset: str | None = None) -> dict[str, float]:
        return {m: float(pool(m)(self.by_document(m, subset).sum(axis=0))) for m in self.metrics}

    def flat(self, prefix: str) -> dict[str, float]:
        """Every figure under the name that tables and wandb use: `test/f1`, `test/f1/span`, ..."""
        return {
            figure_name(prefix, metric, subset): value
            for subset in [None, *self.subsets()]
            for metric, value in self.figures(subset).items()
        }

    def summary(self) -> dict[str, Any]:
        subsets = {
            name: {**self.figures(name), "count": sum(name in item.subsets for item in self.items)}
            for name in self.subsets()
        }
        counts = {"count": len(self.items), "missing": self.missing, "unexpected": self.unexpected}
        return {**self.figures(), **counts, "subsets": subsets}


def figure_name(split: str, metric: str, subset: str | None) -> str:
    return f"{split}/{metric}/{subset}" if subset else f"{split}/{metric}"
