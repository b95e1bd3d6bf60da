"""What the papers' DataModules share: a training order that resumes exactly."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

import pytorch_lightning as pl
from torch.utils.data import DataLoader, Sampler

from legal_nlp.data.task import Corpus
from legal_nlp.errors import UserError
from legal_nlp.papers.batching import shuffled
from legal_nlp.papers.module import TrainedModule


class _ResumableOrder(Sampler[list[int]]):
    """This process's batches of the current epoch, from the first that the trainer has not yet trained on.

    Processes must take as many steps each, so the epoch's first batches fill up its last round.
    """

    def __init__(self, trainer: pl.Trainer, count: int, batch_size: int, seed: int) -> None:
        self.trainer, self.count, self.batch_size, self.seed = trainer, count, batch_size, seed

    def __len__(self) -> int:
        return math.ceil(math.ceil(self.count / self.batch_size) / self.trainer.world_size)

    def __iter__(self) -> Iterator[list[int]]:
        # A generator, so that the position is read at the first batch, when a checkpoint has been restored.
        position = self.trainer.fit_loop.epoch_loop.batch_progress.current.ready
        batches = shuffled(self.count, self.batch_size, self.seed, self.trainer.current_epoch)
        for number in range(position, len(self)):
            yield batches[(number * self.trainer.world_size + self.trainer.global_rank) % len(batches)]


class PaperDataModule(pl.LightningDataModule, ABC):
    def __init__(self, corpus: Corpus, model: TrainedModule, seed: int, batch_size: int) -> None:
        super().__init__()
        self.corpus, self.model, self.seed, self.batch_size = corpus, model, seed, batch_size
        self.counts: dict[str, int] = {}  # what preparation kept, cut and left out; goes to metrics.json
        self.idle_in_validation = False  # this process only repeats another's example

    @abstractmethod
    def training_examples(self) -> Sequence[Any]:
        """The training split as examples with targets."""

    def validation_examples(self) -> Sequence[Any]:
        return self.model.prepare(self.corpus.split("validation"))

    def train_dataloader(self) -> DataLoader[Any]:
        assert self.trainer is not None
        with self.trainer.precision_plugin.forward_context():  # preparing may run a frozen encoder
            examples: Any = self.training_examples()
        if not examples:
            raise UserError("The training data gives no example. Look at it with `legal-nlp data check`.")
        return DataLoader(
            examples,
            batch_sampler=_ResumableOrder(self.trainer, len(examples), self.batch_size, self.seed),
            collate_fn=self.model.collate,
            pin_memory=self.model.device.type == "cuda",
        )

    def val_dataloader(self) -> DataLoader[Any]:
        with self.trainer.precision_plugin.forward_context() if self.trainer else nullcontext():
            examples = self.validation_examples()
        rank, processes = (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)
        # A process with no batch would skip validation, and the others would wait for it.
        self.idle_in_validation = rank >= len(examples)
        return self.model.prediction_loader(examples[rank::processes] or examples[:1])
