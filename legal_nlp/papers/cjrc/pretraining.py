"""Section 1.3: the general reading data on which the encoder is pre-trained."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec

from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Judgment, Kind
from legal_nlp.data.demo.articles import articles
from legal_nlp.data.downloads import locate
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.files import json_sha256, sha256
from legal_nlp.papers.cjrc.corpus import Splits
from legal_nlp.papers.held_out import without_repeats


@dataclass(frozen=True)
class _Before(Splits):
    target: Any  # the corpus that the encoder is fine-tuned on afterwards

    def texts(self) -> Iterator[str]:
        """An encoder from scratch needs that corpus's characters too."""
        yield from super().texts()
        yield from self.target.texts()


@dataclass(frozen=True)
class SquadFiles(_Before):
    """The span questions of SQuAD-format files. Relative paths start at `root`, and may lead into a zip."""

    root: str
    train: Annotated[list[str], msgspec.Meta(min_length=1)]
    validation: str

    def _path(self, file: str) -> Path:
        return locate(Path(self.root).expanduser(), file)

    def _spans(self, file: str) -> list[Judgment]:
        passages = [
            msgspec.structs.replace(passage, questions=spans)
            for passage in cjrc.read_gold(self._path(file))
            if (spans := tuple(question for question in passage.questions if question.kind is Kind.SPAN))
        ]
        if not any(answer.start is not None for p in passages for q in p.questions for answer in q.answers):
            raise UserError(f"{self._path(file)} has no answer that stands in its passage. Use a labelled file.")
        return passages

    @cached_property
    def _validation(self) -> list[Judgment]:
        return self._spans(self.validation)

    @cached_property
    def _train(self) -> list[Judgment]:
        held_out = [*self.target.split("validation"), *self.target.split("test")]
        return without_repeats([passage for file in self.train for passage in self._spans(file)], held_out)

    def split(self, name: Split) -> list[Judgment]:
        return self._train if name == "train" else self._validation

    def describe(self) -> str:
        paths = [Path(file) for file in self.train]
        return "pre-training on " + " and ".join(path.name if path.is_absolute() else str(path) for path in paths)

    def checksums(self) -> dict[str, str | None]:
        train = " ".join(sha256(self._path(file)) for file in self.train)
        return {"root": None, "train": train, "validation": sha256(self._path(self.validation))}


@dataclass(frozen=True)
class DemoArticles(_Before):
    """As many fictional articles as the target has judgments."""

    def split(self, name: Split) -> list[Judgment]:
        return list(articles(name, len(self.target.split(name))))

    def describe(self) -> str:
        return "pre-training on fictional articles"

    def checksums(self) -> dict[str, str | None]:
        return {"train": json_sha256(self.split("train"))}
