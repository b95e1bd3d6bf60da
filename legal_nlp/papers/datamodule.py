"""What the papers' DataModules share: a training order that resumes exactly, and batches that can be scored."""

import copy
import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import pytorch_lightning as pl
from torch.utils.data import DataLoader, DistributedSampler

from legal_nlp.data.task import Corpus, Split
from legal_nlp.errors import UserError
from legal_nlp.papers.batching import Batch, shuffled
from legal_nlp.papers.module import TrainedModule

HELD_OUT_RECORDS, HELD_OUT_EXAMPLES = 64, 128


def _trainer_of(model: TrainedModule) -> pl.Trainer | None:
    try:
        return model.trainer
    except RuntimeError:  # no Trainer has been given it yet
        return None


def _rank_and_processes(model: TrainedModule) -> tuple[int, int]:
    return (trainer.global_rank, trainer.world_size) if (trainer := _trainer_of(model)) else (0, 1)


class _ResumableOrder(DistributedSampler[Any]):
    """This process's batches of the current epoch, from the first that the trainer has not yet trained on.

    Processes must take as many steps each, so the epoch's first batches fill up its last round. Being a
    DistributedSampler keeps Lightning from adding one of its own.
    """

    def __init__(self, examples: Sequence[Any], model: TrainedModule, batch_size: int, seed: int) -> None:
        self.examples, self.model, self.batch_size, self.seed, self.epoch = examples, model, batch_size, seed, 0

    def __len__(self) -> int:
        return math.ceil(math.ceil(len(self.examples) / self.batch_size) / _rank_and_processes(self.model)[1])

    def __iter__(self) -> Iterator[list[int]]:
        # A generator, so that the position is read at the first batch, when a checkpoint has been restored.
        epoch, position, (rank, processes) = self.epoch, 0, _rank_and_processes(self.model)
        if (trainer := _trainer_of(self.model)) and trainer.state.status == "running":
            epoch, position = trainer.current_epoch, trainer.fit_loop.epoch_loop.batch_progress.current.ready
        batches = shuffled(len(self.examples), self.batch_size, self.seed, epoch)
        for number in range(position, len(self)):
            yield batches[(number * processes + rank) % len(batches)]


@dataclass
class _Group:
    """What becomes one batch to predict on."""

    examples: list[Any] = field(default_factory=list)
    completes: list[Any] = field(default_factory=list)
    is_filler: bool = False


class _Share(DistributedSampler[Any]):
    """This process's groups. One with none repeats another's, or the rest would wait for it to score."""

    def __init__(self, groups: list[_Group], model: TrainedModule, fills: bool) -> None:
        self.groups, self.model, self.fills, self.shuffle = groups, model, fills, False

    def _own(self) -> list[_Group]:
        rank, processes = _rank_and_processes(self.model)
        return self.groups[rank::processes] or [replace(first, is_filler=True) for first in self.groups[: self.fills]]

    def __len__(self) -> int:
        return len(self._own())

    def __iter__(self) -> Iterator[_Group]:
        return iter(self._own())


@dataclass(frozen=True)
class _Batches:
    """A dataset whose keys are whatever a sampler above gives."""

    make: Callable[[Any], Batch]

    def __getitem__(self, key: Any) -> Batch:
        return self.make(key)


def _spaced(items: Sequence[Any], most: int) -> list[Any]:
    return [items[index] for index in range(0, len(items), math.ceil(len(items) / most) or 1)]


class _TrainingOn:
    """A corpus with other records for its training split."""

    def __init__(self, corpus: Corpus, records: list[Any]) -> None:
        self.corpus, self.records, self.was_read = corpus, records, False

    def split(self, name: Split) -> Any:
        self.was_read |= name == "train"
        return self.records if name == "train" else self.corpus.split(name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.corpus, name)


class PaperDataModule(pl.LightningDataModule, ABC):
    def __init__(self, corpus: Corpus, model: TrainedModule, seed: int, batch_size: int) -> None:
        super().__init__()
        self.corpus, self.model, self.seed, self.batch_size = corpus, model, seed, batch_size
        self.counts: dict[str, int] = {}  # what preparation kept, cut and left out; goes to metrics.json

    @abstractmethod
    def training_examples(self) -> Sequence[Any]:
        """The training split as examples with targets."""

    def held_out_examples(self) -> list[Any]:
        """A sample of the validation split with targets, made as the training examples are, for a loss."""
        twin, records = copy.copy(self), self.corpus.split("validation")
        twin.corpus = corpus = _TrainingOn(self.corpus, _spaced(records, HELD_OUT_RECORDS))
        twin.counts, before = {}, logging.root.manager.disable
        logging.disable(max(logging.INFO, before))  # or its counts would be taken for the training split's
        try:
            examples = twin.training_examples()
        except UserError:  # they have no label of the kind that it learns from
            return []
        finally:
            logging.disable(before)
        return _spaced(examples, HELD_OUT_EXAMPLES) if corpus.was_read else []

    def evaluation_examples(self, records: Sequence[Any]) -> Sequence[Any]:
        return self.model.prepare(records)

    def _in_precision(self) -> AbstractContextManager[Any]:
        """Preparing may run a frozen encoder."""
        return self.trainer.precision_plugin.forward_context() if self.trainer else nullcontext()

    def _loader(self, make: Callable[[Any], Batch], sampler: DistributedSampler[Any]) -> DataLoader[Any]:
        batches: Any = _Batches(make)
        return DataLoader(batches, batch_size=None, sampler=sampler, pin_memory=self.model.device.type == "cuda")

    def train_dataloader(self) -> DataLoader[Any]:
        with self._in_precision():
            examples = self.training_examples()
        if not examples:
            raise UserError("The training data gives no example. Look at it with `legal-nlp data check`.")
        order = _ResumableOrder(examples, self.model, self.batch_size, self.seed)
        return self._loader(lambda indices: self.model.collate([examples[index] for index in indices]), order)

    def _by_length(self, records: Sequence[Any]) -> list[_Group]:
        groups = [_Group(examples) for examples in self.model.prediction_batches(self.evaluation_examples(records))]
        for last in groups[-1:]:
            last.completes += records
        return groups

    def _by_record(self, records: Sequence[Any]) -> list[_Group]:
        groups = [_Group()]
        for record in records:
            examples, held = self.evaluation_examples([record]), groups[-1].examples
            if held and examples and not self.model.fits([*held, *examples]):
                groups.append(_Group())
            groups[-1].examples += examples
            groups[-1].completes.append(record)
        return [group for group in groups if group.examples]

    def _collated(self, group: _Group) -> Batch:
        batch = self.model.collate(group.examples)
        batch.completes, batch.is_filler = group.completes, group.is_filler
        return batch

    def evaluation_loader(self, records: Sequence[Any], whole: bool = False, scored: bool = True) -> DataLoader[Any]:
        """Each batch holds whole records, so that any number of batches can be scored.

        With `whole`, a promise that all will be read, the examples are sorted by length instead.
        """
        with self._in_precision():
            groups = self._by_length(records) if whole else self._by_record(records)
        return self._loader(self._collated, _Share(groups, self.model, fills=scored))

    def _split_loader(self, split: Split, limit: str, scored: bool = True) -> DataLoader[Any]:
        share = getattr(self.trainer, limit, None)
        return self.evaluation_loader(self.corpus.split(split), isinstance(share, float) and share == 1, scored)

    def val_dataloader(self) -> DataLoader[Any]:
        return self._split_loader("validation", "limit_val_batches")

    def test_dataloader(self) -> DataLoader[Any]:
        return self._split_loader("test", "limit_test_batches")

    def predict_dataloader(self) -> DataLoader[Any]:
        """The test split."""
        return self._split_loader("test", "limit_predict_batches", scored=False)
