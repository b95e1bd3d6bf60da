"""The reader's three splits, from CJRC files or from the fictional demo cases."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from legal_nlp.bounds import Count, Rate, Seed
from legal_nlp.data import cail2020, cjrc, laiw
from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.data.demo import cjrc as demo
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.papers import load_best
from legal_nlp.papers.splits import DataFiles, DemoSplits, Splits, without_repeats


def as_judgment(question: cail2020.Question) -> Judgment:
    """Convert a CAIL2020 question to CJRC's form. It has no offsets, so a span is placed in its support if possible."""
    if question.kind == "span":
        answer = Answer(str(question.answer), question.answer_start(inside_support=True))
    else:
        answer = Answer({"yes": "YES", "no": "NO"}.get(question.kind, ""))
    name = f"cail2020-{question.id}"
    return Judgment(name, question.text, (Question(name, question.question, (answer,)),))


@dataclass(frozen=True)
class CjrcFiles(DataFiles, Splits):
    """A corpus of CJRC files. Without a `validation` file, a share of `train` is held out."""

    train: str
    test: str
    validation: str | None = None
    validation_share: Rate = 0.2
    split_seed: Seed = 0
    questions_per_judgment: Count | None = None  # in training only
    drop_overlap: bool = True
    cail2020: str | None = None  # a CAIL2020 reading file, whose questions join the training split
    more: Sequence[str] = ()  # further CJRC files to train on
    laiw: str | None = None  # LAiW's file of CJRC questions, to train on too
    cail2021: Sequence[str] = ()  # CAIL2021 reading files, four fifths of whose multi-span questions are trained on
    unlabelled: Sequence[str] = ()  # files of whole judgments, of which `datamodule.near_misses` asks its questions

    @cached_property
    def _test(self) -> list[Judgment]:
        return cjrc.read_gold(self.path(self.test))

    @cached_property
    def _validation(self) -> list[Judgment]:
        return self._divided[1] if self.validation is None else cjrc.read_gold(self.path(self.validation))

    @cached_property
    def _divided(self) -> tuple[list[Judgment], list[Judgment]]:
        judgments = cjrc.read_training(self.path(self.train))
        size = round(self.validation_share * len(judgments))
        if not 0 < size < len(judgments):
            raise UserError(
                f"data.validation_share={self.validation_share} of {len(judgments)} judgments leaves a split "
                "empty. Change it, or name a file as data.validation."
            )
        held_out = set(random.Random(self.split_seed).sample(range(len(judgments)), size))
        train = [judgment for i, judgment in enumerate(judgments) if i not in held_out]
        return train, [judgments[i] for i in sorted(held_out)]

    @cached_property
    def _train(self) -> list[Judgment]:
        train = self._divided[0] if self.validation is None else cjrc.read_training(self.path(self.train))
        if self.cail2020 is not None:
            train = train + list(map(as_judgment, cail2020.read_training(self.path(self.cail2020))))
        train = train + [judgment for file in self.more for judgment in cjrc.read_training(self.path(file))]
        if self.laiw is not None:
            train = train + laiw.read_questions(self.path(self.laiw))
        if self.cail2021:
            train = train + load_best(__package__, "sources.multi_span_split")(map(self.path, self.cail2021)).train
        if self.drop_overlap:
            train = without_repeats(train, self._validation + self._test)
        return [msgspec.structs.replace(j, questions=j.questions[: self.questions_per_judgment]) for j in train]

    def split(self, name: Split) -> list[Judgment]:
        if name == "train":
            return self._train
        return self._validation if name == "validation" else self._test

    def unlabelled_judgments(self) -> list[Judgment]:
        """Return the judgments with no questions that may be trained on."""
        if not self.unlabelled:
            return []
        judgments = load_best(__package__, "sources.unlabelled_judgments")(map(self.path, self.unlabelled))
        return without_repeats(judgments, self._validation + self._test) if self.drop_overlap else judgments

    def describe(self) -> str:
        train, test = Path(self.train).name, Path(self.test).name
        if self.validation is None:
            parts = [f"CJRC: {train} for training, less {self.validation_share:.0%} of its judgments for validation"]
        else:
            parts = [f"CJRC: {train} for training, {Path(self.validation).name} for validation"]
        parts.append(f"{test} for test")
        if self.questions_per_judgment is not None:
            parts.append(f"training uses the first {self.questions_per_judgment} questions of each judgment")
        if self.cail2020 is not None:
            parts.append(f"CAIL2020's {Path(self.cail2020).name} is added for training")
        if added := [Path(file).name for file in (*self.more, self.laiw) if file]:
            parts.append(f"more CJRC questions are added from {' and '.join(added)}")
        if self.cail2021:
            parts.append("four fifths of CAIL2021's multi-span questions are added")
        if unlabelled := [Path(file).name for file in self.unlabelled]:
            parts.append(f"generated questions are also asked of the second half of {' and '.join(unlabelled)}")
        if self.drop_overlap:
            parts.append("training judgments that repeat held-out ones are dropped")
        return "; ".join(parts)

    def checksums(self) -> dict[str, str | None]:
        files = {"train": self.train, "validation": self.validation, "test": self.test, "cail2020": self.cail2020}
        added = {"more": self.checksum(*self.more), "laiw": self.checksum(self.laiw)}
        added |= {"cail2021": self.checksum(*self.cail2021), "unlabelled": self.checksum(*self.unlabelled)}
        return {"root": None} | {key: self.checksum(file) for key, file in files.items()} | added


@dataclass(frozen=True)
class CjrcDemo(DemoSplits):
    """A corpus of fictional judgments, with the number of them in each split."""

    what = "judgments"
    train: Count = demo.SIZES["train"]
    validation: Count = demo.SIZES["validation"]
    test: Count = demo.SIZES["test"]

    def split(self, name: Split) -> list[Judgment]:
        return list(demo.judgments(name, getattr(self, name)))
