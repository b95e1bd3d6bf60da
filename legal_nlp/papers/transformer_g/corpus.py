"""The three splits, from a CAIL2020 file or from the fictional demo cases."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from legal_nlp.bounds import Count, Rate, Seed
from legal_nlp.data import cail2020
from legal_nlp.data.cail2020 import Question
from legal_nlp.data.demo import cail2020 as demo
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.papers.splits import DataFiles, DemoSplits, Splits, divide, without_repeats


@dataclass(frozen=True)
class Cail2020File(DataFiles, Splits):
    """A corpus from one labelled file, split by context."""

    file: str
    validation_share: Rate = 0.1
    test_share: Rate = 0.1
    split_seed: Seed = 0
    drop_overlap: bool = True

    @cached_property
    def _splits(self) -> dict[Split, list[Question]]:
        questions = cail2020.read_training(self.path(self.file))
        contexts = sorted({question.text for question in questions})
        tested, validated = (round(share * len(contexts)) for share in (self.test_share, self.validation_share))
        parts = {name: set(part) for name, part in divide(contexts, tested, validated, self.split_seed).items()}
        if not all(parts.values()):
            raise UserError(
                f"data.validation_share={self.validation_share} and data.test_share={self.test_share} of "
                f"{len(contexts)} contexts leave a split empty. Change them, or give a larger file."
            )
        return {name: [question for question in questions if question.text in part] for name, part in parts.items()}

    @cached_property
    def _train(self) -> list[Question]:
        train, held_out = self._splits["train"], self._splits["validation"] + self._splits["test"]
        return without_repeats(train, held_out) if self.drop_overlap else train

    def split(self, name: Split) -> list[Question]:
        return self._train if name == "train" else self._splits[name]

    def describe(self) -> str:
        shares = f"{self.validation_share:.0%} of its contexts for validation and {self.test_share:.0%} for test"
        dropped = "; training contexts that repeat held-out ones are dropped" if self.drop_overlap else ""
        return f"CAIL2020 reading: {Path(self.file).name}, with {shares}, drawn with seed {self.split_seed}{dropped}"

    def checksums(self) -> dict[str, str | None]:
        return {"root": None, "file": self.checksum(self.file)}


@dataclass(frozen=True)
class Cail2020Demo(DemoSplits):
    """A corpus of fictional questions, with the number of them in each split."""

    what = "two-hop questions"
    train: Count = demo.SIZES["train"]
    validation: Count = demo.SIZES["validation"]
    test: Count = demo.SIZES["test"]

    def split(self, name: Split) -> list[Question]:
        return list(demo.questions(name, getattr(self, name)))
