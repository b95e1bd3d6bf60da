"""The three splits, from a file of judgments with summaries or from the fictional demo cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from legal_nlp.bounds import Count, Rate, Seed
from legal_nlp.data import sfzy
from legal_nlp.data.demo import sfzy as demo
from legal_nlp.data.sfzy import Judgment
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.papers.splits import DataFiles, DemoSplits, Splits, divide, without_repeats


@dataclass(frozen=True)
class SummaryFile(DataFiles, Splits):
    """A corpus from one labelled file, split by a seed."""

    file: str
    validation_share: Rate = 0.15
    test_share: Rate = 0.2
    split_seed: Seed = 0
    test: str | None = None  # a file to test on. The test share is held out all the same
    abridged: Sequence[str] = ()  # files of abridged pairs, which join the training split

    @cached_property
    def _splits(self) -> dict[Split, list[Judgment]]:
        judgments = sfzy.read_training(self.path(self.file))
        tested, validated = (round(share * len(judgments)) for share in (self.test_share, self.validation_share))
        parts = divide(judgments, tested, validated, self.split_seed)
        held_out = [*parts["test"], *parts["validation"]]
        if self.test:
            parts["test"] = sfzy.read_gold(self.path(self.test))
        if not all(parts.values()):
            raise UserError(
                f"data.validation_share={self.validation_share} and data.test_share={self.test_share} of "
                f"{len(judgments)} judgments leave a split empty. Change them, or give a larger file."
            )
        pairs = [pair for file in self.abridged for pair in sfzy.read_abridged(self.path(file))]
        return parts | {"train": without_repeats(parts["train"] + pairs, [*held_out, *parts["test"]])}

    def split(self, name: Split) -> list[Judgment]:
        return self._splits[name]

    def describe(self) -> str:
        test = f"held out, and {Path(self.test).name} for test" if self.test else "for test"
        pairs = " and ".join(Path(file).name for file in self.abridged)
        return (
            f"CAIL2020 summaries: {Path(self.file).name}, with {self.validation_share:.0%} for validation and "
            f"{self.test_share:.0%} {test}, drawn with seed {self.split_seed}; "
            + (f"the generator also trains on {pairs}; " if pairs else "")
            + "training judgments that repeat held-out ones are dropped"
        )

    def checksums(self) -> dict[str, str | None]:
        files = {"file": self.checksum(self.file), "test": self.checksum(self.test)}
        return {"root": None, **files, "abridged": self.checksum(*self.abridged)}


@dataclass(frozen=True)
class SummaryDemo(DemoSplits):
    """A corpus of fictional judgments, with the number of them in each split."""

    what = "judgments with summaries"
    train: Count = demo.SIZES["train"]
    validation: Count = demo.SIZES["validation"]
    test: Count = demo.SIZES["test"]

    def split(self, name: Split) -> list[Judgment]:
        return list(demo.judgments(name, getattr(self, name)))
