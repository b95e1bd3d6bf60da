"""A fit's progress and its memory."""

import math
import time
from contextlib import ExitStack
from typing import Any

import pytorch_lightning as pl

from legal_nlp.progress import Progress
from legal_nlp.training.launch.hardware import return_freed_memory


class TrainingProgress(pl.Callback):
    """One bar for all epochs."""

    def __init__(self) -> None:
        self._open = ExitStack()

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        steps = trainer.estimated_stepping_batches
        progress = Progress("Training", int(steps) if 0 <= steps < math.inf else None, trainer.global_step)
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
