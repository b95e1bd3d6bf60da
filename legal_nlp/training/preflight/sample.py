"""A small sample of a corpus: a few records of each split, including its longest."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from legal_nlp.data.task import Corpus, Split
from legal_nlp.papers.splits import Splits
from legal_nlp.training.recipe import ObjectConfig

POOL = 256


class Pool(NamedTuple):
    records: list[Any]  # the longest, and then others in random order
    split_size: float | None  # if it is known


def draw(records: Iterable[Any]) -> Pool:
    """Draw a pool by reservoir sampling, since a split may not fit in memory."""
    generator, kept, longest, count = random.Random(0), list[Any](), (0, None), 0
    for count, record in enumerate(records, start=1):
        if (size := len(repr(record))) > longest[0]:
            longest = size, record
        if len(kept) < POOL:
            kept.append(record)
        elif (index := generator.randrange(count)) < POOL:
            kept[index] = record
    generator.shuffle(kept)
    return Pool([longest[1], *(record for record in kept if record is not longest[1])] if kept else [], count)


@dataclass(frozen=True)
class Sample(Splits):
    corpus: Corpus
    size: int
    pools: dict[Split, Pool] = field(default_factory=dict)
    stand_ins: tuple[str, ...] = ()  # a sentence, if it is of other data than was asked for

    def pool(self, name: Split) -> Pool:
        if name not in self.pools:
            self.pools[name] = draw(self.corpus.split(name))
        return self.pools[name]

    def split(self, name: Split) -> list[Any]:
        return self.pool(name).records[: self.size]

    def scale(self, name: Split) -> float | None:
        """Return how many times larger the whole split is than its sample, if that is known."""
        count = self.pool(name).split_size
        return None if count is None else count / max(len(self.split(name)), 1)


@dataclass(frozen=True)
class BuiltObject(ObjectConfig):
    """A config whose object has been built already."""

    instance: Any = None

    def build(self, **given: Any) -> Any:
        return self.instance
