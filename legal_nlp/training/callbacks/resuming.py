"""Callbacks that let an interrupted fit resume with exactly the same result."""

import logging
import time
import zipfile
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import BaseFinetuning, LearningRateFinder, ModelPruning, SpikeDetection

from legal_nlp.files import replacing
from legal_nlp.signals import Deferred

log = logging.getLogger(__name__)

# Lightning restores neither which weights are frozen nor which are pruned, and fails to load a SpikeDetection's state.
_NOT_RESUMABLE = (BaseFinetuning, ModelPruning, SpikeDetection)


class SeedEachBatch(pl.Callback):
    """Seed torch from the run's seed and each batch's position, so that a checkpoint needs no random state."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def on_train_batch_start(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, batch: Any, batch_idx: int
    ) -> None:
        position = [self.seed, trainer.current_epoch, batch_idx, trainer.global_rank]
        seed = int(np.random.SeedSequence(position).generate_state(1)[0])
        torch.default_generator.manual_seed(seed)
        if pl_module.device.type == "cuda":
            torch.cuda.manual_seed(seed)


class Checkpoints(pl.Callback):
    """Keep one checkpoint, replaced at the first optimiser step after every `seconds`, or after a signal."""

    def __init__(self, path: Path, seconds: float) -> None:
        self.path, self.seconds = path, seconds
        self._resuming = False
        self._can_resume = True
        self._save_after_validation = False
        self._signals = Deferred()  # now, before Lightning sets handlers of its own

    def to_resume(self) -> Path | None:
        """Return the checkpoint if there is an undamaged one. Torch itself checks no checksum as it loads."""
        if not self.path.exists():
            return None
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(self.path) as archive:
            if archive.testzip() is None:
                log.info("Resuming from %s.", self.path)
                self._resuming = True
                return self.path
        log.warning("%s is cut off or damaged, so this fit starts again.", self.path)
        return None

    def setup(self, trainer: Any, pl_module: pl.LightningModule, stage: str) -> None:
        # The checkpoint's schedule has the learning rate that was found, and a second search would discard its state.
        if self._resuming:
            trainer.callbacks = [c for c in trainer.callbacks if not isinstance(c, LearningRateFinder)]
        for callback in trainer.callbacks:
            if isinstance(callback, _NOT_RESUMABLE):
                log.warning("With %s, a fit that is interrupted starts again.", type(callback).__name__)
                self._can_resume = False

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._saved_at = time.monotonic()
        self._signals.start()

    def _save(self, trainer: pl.Trainer) -> None:
        """Save on rank 0, with every rank taking part. The model's config is left out, since the step has its own."""
        module: Any = trainer.lightning_module
        module.saves_model_config = False
        try:
            with replacing(self.path) if trainer.is_global_zero else nullcontext(self.path) as scratch:
                trainer.save_checkpoint(scratch, weights_only=False)
        finally:
            module.saves_model_config = True
        self._saved_at = time.monotonic()

    def _save_if_due(self, trainer: pl.Trainer) -> None:
        signalled, due = bool(self._signals.pending), time.monotonic() - self._saved_at >= self.seconds
        if trainer.world_size > 1:  # a signal reaches them at different moments
            votes = torch.tensor([signalled, due], dtype=torch.float, device=trainer.strategy.root_device)
            signalled, due = map(bool, trainer.strategy.reduce(votes, reduce_op="sum"))
        if (signalled or due) and self._can_resume and not trainer.should_stop:  # no checkpoint holds that decision
            self._save(trainer)
        if signalled:
            self._signals.deliver()

    def on_validation_batch_end(self, *_: Any, **__: Any) -> None:
        self._signals.deliver()  # nothing can be saved here, and validation may be long

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._signals.end()
        self._signals.deliver()

    def on_exception(self, trainer: pl.Trainer, pl_module: pl.LightningModule, exception: BaseException) -> None:
        self._signals.end()

    def on_train_batch_end(
        self, trainer: Any, pl_module: pl.LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        # A checkpoint holds no half-accumulated gradient. Lightning would resume it after any validation that is due,
        # so it is saved only when that has run.
        is_last = batch_idx + 1 >= trainer.num_training_batches
        can_save = (batch_idx + 1) % trainer.accumulate_grad_batches == 0 and not is_last
        if trainer.overfit_batches:  # Lightning then uses a sampler of its own, which resumes only at an epoch's start
            can_save = False
        loop = trainer.fit_loop
        self._save_after_validation = can_save and loop.epoch_loop._should_check_val_fx(loop._data_fetcher)
        if can_save and not self._save_after_validation:
            self._save_if_due(trainer)

    def on_validation_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if self._save_after_validation:
            self._save_after_validation = False
            self._save_if_due(trainer)

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._save_if_due(trainer)
