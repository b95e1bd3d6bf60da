"""Callbacks that show a fit's progress and keep its memory small."""

import math
import time
from contextlib import ExitStack
from typing import Any

import pytorch_lightning as pl

from legal_nlp.progress import Progress
from legal_nlp.training.launch.hardware import return_freed_memory


class TrainingProgress(pl.Callback):
    """Show one progress bar for all the epochs."""

    def __init__(self) -> None:
        self._bar = ExitStack()

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        steps = trainer.estimated_stepping_batches
        progress = Progress("Training", int(steps) if 0 <= steps < math.inf else None, trainer.global_step)
        self._progress = self._bar.enter_context(progress)

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        if trainer.global_step > self._progress.done:
            self._progress.advance()

    def on_train_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        self._bar.close()

    def on_exception(self, trainer: pl.Trainer, pl_module: pl.LightningModule, exception: BaseException) -> None:
        self._bar.close()


class ReturnFreedMemory(pl.Callback):
    """Give freed memory back to the system every `seconds`. Doing so more often would cost page faults."""

    def __init__(self, seconds: float = 30.0) -> None:
        self.seconds, self._last_returned = seconds, time.monotonic()

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        if time.monotonic() - self._last_returned >= self.seconds:
            return_freed_memory()
            self._last_returned = time.monotonic()
