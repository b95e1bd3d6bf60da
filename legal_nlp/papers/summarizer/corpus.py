"""The three splits, from a file of judgments with summaries or from the fictional demo cases."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from legal_nlp.bounds import Count, Rate, Seed
from legal_nlp.data import sfzy
from legal_nlp.data.demo import sfzy as demo
from legal_nlp.data.downloads import locate
from legal_nlp.data.sfzy import Judgment
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.files import sha256
from legal_nlp.papers import splits
from legal_nlp.papers.held_out import without_repeats


class Splits(splits.Splits):
    def texts(self) -> Iterator[str]:
        for judgment in self.split("train"):
            yield from (judgment.text, judgment.summary)


@dataclass(frozen=True)
class SummaryFile(Splits):
    """One labelled file, divided by a seed. A relative path starts at `root`."""

    root: str
    file: str
    validation_share: Rate = 0.15
    test_share: Rate = 0.2
    split_seed: Seed = 0
    test: str | None = None  # a file to test on. The test share is held out all the same

    def _path(self, file: str) -> Path:
        return locate(Path(self.root).expanduser(), file)

    @cached_property
    def _splits(self) -> dict[Split, list[Judgment]]:
        judgments = sfzy.read_gold(self._path(self.file))
        random.Random(self.split_seed).shuffle(judgments)
        tested, validated = (round(share * len(judgments)) for share in (self.test_share, self.validation_share))
        parts: dict[Split, list[Judgment]] = {
            "test": sfzy.read_gold(self._path(self.test)) if self.test else judgments[:tested],
            "validation": judgments[tested : tested + validated],
            "train": judgments[tested + validated :],
        }
        if not all(parts.values()):
            raise UserError(
                f"data.validation_share={self.validation_share} and data.test_share={self.test_share} of "
                f"{len(judgments)} judgments leave a split empty. Change them, or give a larger file."
            )
        held_out = [*judgments[: tested + validated], *parts["test"]]
        return parts | {"train": without_repeats(parts["train"], held_out)}

    def split(self, name: Split) -> list[Judgment]:
        return self._splits[name]

    def describe(self) -> str:
        test = f"held out, and {Path(self.test).name} for test" if self.test else "for test"
        return (
            f"CAIL2020 summaries: {Path(self.file).name}, with {self.validation_share:.0%} for validation and "
            f"{self.test_share:.0%} {test}, drawn with seed {self.split_seed}; "
            "training judgments that repeat held-out ones are dropped"
        )

    def checksums(self) -> dict[str, str | None]:
        return {
            "root": None,
            "file": sha256(self._path(self.file)),
            "test": self.test and sha256(self._path(self.test)),
        }


@dataclass(frozen=True)
class SummaryDemo(Splits, splits.DemoSplits):
    """The number of fictional judgments in each split."""

    what = "judgments with summaries"
    train: Count = demo.SIZES["train"]
    validation: Count = demo.SIZES["validation"]
    test: Count = demo.SIZES["test"]

    def split(self, name: Split) -> list[Judgment]:
        return list(demo.judgments(name, getattr(self, name)))
