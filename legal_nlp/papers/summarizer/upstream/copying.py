"""Not in the paper: pairs made of unlabelled text, on which a generator learns to copy before it learns to summarise.

A decoder that starts on whole extracts does not find its place in the source. On a dozen characters it does so in a
few hundred steps, so the pairs begin that short and grow.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from legal_nlp.bounds import Count, Rate
from legal_nlp.data import cjrc, sfzy
from legal_nlp.data.sfzy import Judgment
from legal_nlp.data.task import Corpus
from legal_nlp.files import file_names
from legal_nlp.papers.batching import in_order
from legal_nlp.papers.splits import DataFiles, HasText, PretrainingSplits, without_repeats
from legal_nlp.papers.summarizer.corpus import SummaryFile
from legal_nlp.papers.summarizer.datamodule import GeneratorDataModule
from legal_nlp.papers.summarizer.features import Source
from legal_nlp.papers.summarizer.module import Generator
from legal_nlp.papers.summarizer.units import texts_of, units

MIN_CHARACTERS = 12


def _endless_clauses(judgments: Sequence[list[str]], rng: Random) -> Iterator[str]:
    """Yield clauses from a random one onwards. Where a judgment ends, go on at a random place in another."""
    while True:
        clauses = rng.choice(judgments)
        yield from clauses[rng.randrange(len(clauses)) :]


def copying_pair(clauses: Iterator[str], length: int, dropped: float, restored: float, rng: Random) -> tuple[str, str]:
    """Return a source of up to `length` characters and its target, which both begin with the first clause.

    The source ends with a whole clause, as an extract does, unless that would leave it a quarter short.
    """
    source = target = next(clauses)[:length]
    while room := length - len(source):
        clause, draw = next(clauses), rng.random()
        if len(clause) > room and room <= length / 4:
            break
        clause = clause[:room]
        if draw >= restored or len(target) >= length:
            source += clause
        if draw < 1 - dropped and len(target) < length:
            target += clause
    return source, target[:length]


@dataclass(frozen=True, kw_only=True)
class CopyingPairs(PretrainingSplits):
    """A corpus of pairs that are made from the target's training judgments, without their summaries.

    Args:
        characters: in all the sources.
        growing: the first characters, over which the sources grow. Each doubling of their length has the same share.
        longest: the characters in a source by then. Each later source has between half of that and all of it.
        dropped: the share of the clauses that only the source has.
        restored: the share of the clauses that only the target has.
    """

    characters: Count = 50_000
    growing: Count = 50_000
    longest: Count = 500
    dropped: Rate = 0.2
    restored: Rate = 0.05

    def judgments(self) -> Sequence[HasText]:
        return self.target.split("train")

    def training_records(self) -> list[Judgment]:
        texts = (judgment.text for judgment in without_repeats(self.judgments(), self.held_out()))
        judgments = [clauses for text in texts if (clauses := texts_of(text, units(text, "clause")))]
        rng, pairs, made = Random(0), list[Judgment](), 0
        while made < self.characters:
            if made < self.growing:
                length = round(MIN_CHARACTERS * (self.longest / MIN_CHARACTERS) ** (made / self.growing))
            else:
                length = rng.randint(math.ceil(self.longest / 2), self.longest)
            pair = copying_pair(_endless_clauses(judgments, rng), length, self.dropped, self.restored, rng)
            pairs.append(Judgment(str(len(pairs)), *pair))
            made += len(pair[0])
        return pairs

    def describe(self) -> str:
        return f"pre-training to copy {self.characters:,} characters of the training judgments"


@dataclass(frozen=True, kw_only=True)
class CopyingFiles(DataFiles, CopyingPairs):
    """The same, with the text of further files, less what repeats a held-out judgment. No label of theirs is used.

    It leaves out the target's own abridged pairs, so that runs with and without them share one pre-training.
    """

    passages: Sequence[str] = ()  # in CJRC's format
    abridged: Sequence[str] = ()  # abridged pairs

    def __post_init__(self) -> None:
        if isinstance(self.target, SummaryFile):
            object.__setattr__(self, "target", replace(self.target, abridged=()))

    def judgments(self) -> Sequence[HasText]:
        passages = [judgment for file in self.passages for judgment in cjrc.read_training(self.path(file))]
        abridged = [judgment for file in self.abridged for judgment in sfzy.read_abridged(self.path(file))]
        return [*super().judgments(), *passages, *abridged]

    def describe(self) -> str:
        files = [*self.passages, *self.abridged]
        return super().describe() + (f" and of {file_names(files)}" if files else "")

    def checksums(self) -> dict[str, str | None]:
        files = {"passages": self.checksum(*self.passages), "abridged": self.checksum(*self.abridged)}
        unread = {"target.abridged": None} if isinstance(self.target, SummaryFile) else {}
        return {"root": None, **files, **unread}


class CopyingDataModule(GeneratorDataModule):
    """Serves the pairs in order, so the short ones come first, in batches of up to `batch_tokens` of their tokens."""

    def __init__(self, corpus: Corpus, model: Generator, seed: int, batch_tokens: Count = 1024) -> None:
        super().__init__(corpus, model, seed)
        self.batch_tokens = batch_tokens

    def training_batches(self, examples: Sequence[Source], epoch: int) -> list[list[int]]:
        return in_order([len(example) for example in examples], self.batch_tokens)
