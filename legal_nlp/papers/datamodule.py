"""The base DataModule: a training order that resumes exactly, and evaluation batches that can be scored."""

import copy
import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import pytorch_lightning as pl
import torch.distributed
from torch.utils.data import DataLoader, Dataset, DistributedSampler

from legal_nlp.data.task import Corpus, Split
from legal_nlp.errors import UserError
from legal_nlp.papers.batching import Batch, shuffled
from legal_nlp.papers.module import TrainedModule

HELD_OUT_RECORDS, HELD_OUT_EXAMPLES = 64, 128
FILLER = -1  # the index of an evaluation batch that is run but not scored


@dataclass(frozen=True)
class _Batches(Dataset[Batch]):
    """A data set whose items are whole batches, each collated when it is asked for."""

    batch_at: Callable[[int], Batch]
    size: int

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: int) -> Batch:
        return self.batch_at(index)


class _RankSampler(DistributedSampler[int]):
    """A sampler that shares batches out among the ranks. Being a DistributedSampler, it is left alone by Lightning."""

    def __init__(self, datamodule: pl.LightningDataModule, batches: int) -> None:
        self.datamodule, self.batches, self.epoch, self.shuffle = datamodule, batches, 0, False

    def rank_and_world_size(self) -> tuple[int, int]:
        if trainer := self.datamodule.trainer:
            return trainer.global_rank, trainer.world_size
        if torch.distributed.is_available() and torch.distributed.is_initialized():  # the Trainer has only the loader
            return torch.distributed.get_rank(), torch.distributed.get_world_size()
        return 0, 1


class _TrainingSampler(_RankSampler):
    """Yields this rank's batches of the current epoch, from the first that the Trainer has not yet trained on.

    An index counts the batches of all epochs. Ranks must take as many steps each, so an epoch's first batches fill up
    its last round.
    """

    def __len__(self) -> int:
        return math.ceil(self.batches / self.rank_and_world_size()[1])

    def __iter__(self) -> Iterator[int]:
        # A generator, so that the position is read at the first batch, when a checkpoint has been restored.
        rank, world_size = self.rank_and_world_size()
        epoch, position, trainer = self.epoch, 0, self.datamodule.trainer
        if trainer and trainer.state.status == "running":
            epoch, position = trainer.current_epoch, trainer.fit_loop.epoch_loop.batch_progress.current.ready
        for step in range(position, len(self)):
            yield epoch * self.batches + (step * world_size + rank) % self.batches


class _PredictionSampler(_RankSampler):
    """Yields this rank's batches, each of them once."""

    def indices(self) -> Sequence[int]:
        rank, world_size = self.rank_and_world_size()
        return range(rank, self.batches, world_size)

    def __len__(self) -> int:
        return len(self.indices())

    def __iter__(self) -> Iterator[int]:
        return iter(self.indices())


class _ScoringSampler(_PredictionSampler):
    """Gives a rank with no batch a filler, since the other ranks would otherwise wait for it to score."""

    def indices(self) -> Sequence[int]:
        return super().indices() or ([FILLER] if self.batches else [])


@dataclass
class _Group:
    """The examples of one evaluation batch, and the records whose last examples they are."""

    examples: list[Any] = field(default_factory=list)
    completes: list[Any] = field(default_factory=list)


def _evenly_spaced(items: Sequence[Any], limit: int) -> list[Any]:
    return [items[index] for index in range(0, len(items), math.ceil(len(items) / limit) or 1)]


class _WithTrainingSplit:
    """A corpus whose training split is replaced by other records."""

    def __init__(self, corpus: Corpus, records: list[Any]) -> None:
        self.corpus, self.records, self.was_read = corpus, records, False

    def split(self, name: Split) -> Any:
        self.was_read |= name == "train"
        return self.records if name == "train" else self.corpus.split(name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.corpus, name)


class PaperDataModule(pl.LightningDataModule, ABC):
    """Serves a corpus in the batches that a model takes. A subclass writes `training_examples`.

    Args:
        corpus: gives the records of each split.
        model: prepares and collates examples, by its featuriser or by methods of its own.
        seed: decides the order of the training batches.
        batch_size: the examples in a training batch. Evaluation batches are sized by their tokens.
    """

    def __init__(self, corpus: Corpus, model: TrainedModule, seed: int, batch_size: int) -> None:
        super().__init__()
        self.corpus, self.model, self.seed, self.batch_size = corpus, model, seed, batch_size
        self.featurizer: Any = getattr(model, "featurizer", model)
        self.counts: dict[str, int] = {}  # what preparation kept, cut and left out; goes to metrics.json

    @abstractmethod
    def training_examples(self) -> Sequence[Any]:
        """Return the training split as examples with their targets."""

    def training_batches(self, examples: Sequence[Any], epoch: int) -> list[list[int]]:
        """Return an epoch's batches as indices into `examples`. Every epoch has as many, and a rerun the same ones."""
        return shuffled(len(examples), self.batch_size, self.seed, epoch)

    def evaluation_examples(self, records: Sequence[Any]) -> Sequence[Any]:
        """Return the examples on which these records are validated, tested or predicted."""
        return self.model.prepare(records)

    def held_out_examples(self) -> list[Any]:
        """Return a sample of the validation split with targets, made as training examples are, to take a loss on."""
        corpus = _WithTrainingSplit(self.corpus, _evenly_spaced(self.corpus.split("validation"), HELD_OUT_RECORDS))
        datamodule = copy.copy(self)
        datamodule.corpus, datamodule.counts = corpus, {}
        disabled = logging.root.manager.disable
        logging.disable(max(logging.WARNING, disabled))  # or its counts would be taken for the training split's
        try:
            examples = datamodule.training_examples()
        except UserError:  # they have no label of the kind that it learns from
            return []
        finally:
            logging.disable(disabled)
        return _evenly_spaced(examples, HELD_OUT_EXAMPLES) if corpus.was_read else []

    def _autocast(self) -> AbstractContextManager[Any]:
        """Return the Trainer's precision context, since preparing examples may run a frozen encoder."""
        return self.trainer.precision_plugin.forward_context() if self.trainer else nullcontext()

    def _loader(self, batch_at: Callable[[int], Batch], sampler: _RankSampler) -> DataLoader[Any]:
        dataset = _Batches(batch_at, sampler.batches)
        return DataLoader(dataset, batch_size=None, sampler=sampler, pin_memory=self.model.device.type == "cuda")

    def train_dataloader(self) -> DataLoader[Any]:
        with self._autocast():
            examples = self.training_examples()
        if not examples:
            raise UserError("The training data gives no example. Look at it with `legal-nlp data check`.")
        order_in = lru_cache(maxsize=1)(partial(self.training_batches, examples))
        batches = len(order_in(0))

        def batch_at(index: int) -> Batch:
            epoch, number = divmod(index, batches)
            return self.model.collate([examples[example] for example in order_in(epoch)[number]])

        return self._loader(batch_at, _TrainingSampler(self, batches))

    def _group_by_length(self, records: Sequence[Any]) -> list[_Group]:
        groups = [_Group(examples) for examples in self.model.prediction_batches(self.evaluation_examples(records))]
        if groups:
            groups[-1].completes += records
        return groups

    def _group_by_record(self, records: Sequence[Any]) -> list[_Group]:
        groups = [_Group()]
        for record in records:
            examples, so_far = self.evaluation_examples([record]), groups[-1].examples
            if so_far and examples and not self.model.fits([*so_far, *examples]):
                groups.append(_Group())
            groups[-1].examples += examples
            groups[-1].completes.append(record)
        return [group for group in groups if group.examples]

    def evaluation_loader(self, records: Sequence[Any], whole: bool = False, scored: bool = True) -> DataLoader[Any]:
        """Return a loader whose batches each hold whole records, so that any number of them can be scored.

        `whole` promises that every batch will be read, so that examples can be sorted by length instead.
        """
        with self._autocast():
            groups = self._group_by_length(records) if whole else self._group_by_record(records)

        def batch_at(index: int) -> Batch:
            batch = self.model.collate(groups[index].examples)
            batch.completes, batch.is_filler = groups[index].completes, index == FILLER
            return batch

        sampler = _ScoringSampler if scored else _PredictionSampler
        return self._loader(batch_at, sampler(self, len(groups)))

    def _split_loader(self, split: Split, limit_name: str, scored: bool = True) -> DataLoader[Any]:
        limit = getattr(self.trainer, limit_name, None)
        whole = isinstance(limit, float) and limit == 1  # a whole number counts batches
        return self.evaluation_loader(self.corpus.split(split), whole, scored)

    def val_dataloader(self) -> DataLoader[Any]:
        return self._split_loader("validation", "limit_val_batches")

    def test_dataloader(self) -> DataLoader[Any]:
        return self._split_loader("test", "limit_test_batches")

    def predict_dataloader(self) -> DataLoader[Any]:
        """Return a loader of the test split."""
        return self._split_loader("test", "limit_predict_batches", scored=False)
