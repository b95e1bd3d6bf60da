"""The callbacks of every fit: what makes it resume exactly, its history, its progress, and its memory."""

import logging
import math
import time
import zipfile
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor

from legal_nlp.errors import UserError
from legal_nlp.files import replacing
from legal_nlp.papers.module import TrainedModule
from legal_nlp.progress import Progress
from legal_nlp.signals import Deferred
from legal_nlp.training.hardware import return_freed_memory

log = logging.getLogger(__name__)


class SeedEachBatch(pl.Callback):
    """Dropout depends on the seed and the batch's place alone, so a checkpoint needs no generator state."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def on_train_batch_start(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, batch: Any, batch_idx: int
    ) -> None:
        place = [self.seed, trainer.current_epoch, batch_idx, trainer.global_rank]
        seed = int(np.random.SeedSequence(place).generate_state(1)[0])
        torch.default_generator.manual_seed(seed)
        if pl_module.device.type == "cuda":
            torch.cuda.manual_seed(seed)


class Checkpoints(pl.Callback):
    """Keep one checkpoint, replaced at the first optimiser step after every `seconds`, or after a signal."""

    def __init__(self, path: Path, seconds: float) -> None:
        self.path, self.seconds = path, seconds
        self._signals = Deferred()  # now, before Lightning sets handlers of its own

    def to_resume(self) -> Path | None:
        """Torch checks no checksum as it loads, so a damaged file could pass for a whole one."""
        if not self.path.exists():
            return None
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(self.path) as archive:
            if archive.testzip() is None:
                log.info("Resuming from %s.", self.path)
                return self.path
        log.warning("%s is cut off or damaged, so this fit starts again.", self.path)
        return None

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._saved = time.monotonic()
        self._signals.start()

    def _save_if_due(self, trainer: pl.Trainer) -> None:
        signalled = bool(self._signals.pending)
        if trainer.strategy.broadcast(signalled or time.monotonic() - self._saved >= self.seconds):
            # Every process takes part, and the first one writes.
            with replacing(self.path) if trainer.is_global_zero else nullcontext(self.path) as scratch:
                trainer.save_checkpoint(scratch, weights_only=False)
            self._saved = time.monotonic()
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
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        # A checkpoint holds no half-accumulated gradient, and one from an epoch's last batch would
        # resume past that epoch's validation.
        if (batch_idx + 1) % trainer.accumulate_grad_batches == 0 and batch_idx + 1 < trainer.num_training_batches:
            self._save_if_due(trainer)

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._save_if_due(trainer)


class History(pl.Callback):
    """Every batch's loss and every validation's scores, across interruptions."""

    def __init__(self) -> None:
        self.losses: list[float] = []
        self.validations: list[dict[str, float]] = []
        self.epochs: dict[int, str] = {}  # each question's validation scores, as JSON
        self.earlier_seconds = 0.0  # of the attempts that were interrupted, up to their last checkpoint
        self._pending: list[Tensor] = []
        self._started = time.monotonic()

    def _collect(self) -> None:
        """Losses are read in bunches, since reading one makes the host wait for a GPU."""
        for loss in map(float, self._pending):
            if not math.isfinite(loss):
                raise UserError(
                    f"The loss became {loss} at batch {len(self.losses) + 1}. "
                    "Lower optimizer.lr, or give precision=fp32."
                )
            self.losses.append(loss)
        self._pending = []

    def on_train_batch_end(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        self._pending.append(outputs["loss"] * trainer.accumulate_grad_batches)
        if len(self._pending) >= 20 or trainer.is_last_batch:
            self._collect()

    def on_validation_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        scores = {k: float(v) for k, v in trainer.callback_metrics.items() if k.startswith("validation/")}
        self.validations.append({"epoch": trainer.current_epoch + 1, "step": trainer.global_step, **scores})
        if isinstance(pl_module, TrainedModule):
            self.epochs[trainer.current_epoch + 1] = msgspec.json.encode(pl_module.validation_scores).decode()

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._collect()

    def state_dict(self) -> dict[str, Any]:
        self._collect()
        seconds = self.earlier_seconds + time.monotonic() - self._started
        return {"losses": self.losses, "validations": self.validations, "epochs": self.epochs, "seconds": seconds}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.losses, self.validations = state_dict["losses"], state_dict["validations"]
        self.epochs, self.earlier_seconds = state_dict.get("epochs", {}), state_dict["seconds"]


class TrainingProgress(pl.Callback):
    """One bar for all epochs."""

    def __init__(self) -> None:
        self._open = ExitStack()

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        progress = Progress("Training", int(trainer.estimated_stepping_batches), trainer.global_step)
        self._progress = self._open.enter_context(progress)

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        if trainer.global_step > self._progress.done:
            self._progress.advance()

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._open.close()

    def on_exception(self, trainer: pl.Trainer, pl_module: pl.LightningModule, exception: BaseException) -> None:
        self._open.close()


class ReturnFreedMemory(pl.Callback):
    """Only now and then, as the next step has to fault its pages in again."""

    def __init__(self, seconds: float = 30.0) -> None:
        self.seconds, self._last = seconds, time.monotonic()

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        if time.monotonic() - self._last >= self.seconds:
            return_freed_memory()
            self._last = time.monotonic()
