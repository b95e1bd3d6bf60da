"""The device, the precision and the number of threads that a model runs with."""

import ctypes
import logging
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch

from legal_nlp.errors import UserError
from legal_nlp.training.launch.machine import OLDER_CUDA, best_precision, gpu_mismatch, usable_cores
from legal_nlp.training.recipe import Precision

log = logging.getLogger(__name__)

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_LIGHTNING_NAMES = {"fp32": "32-true", "bf16": "bf16-mixed", "fp16": "16-mixed"}


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the system, which then has to zero new pages for the next one.

    It cannot be undone, so only a process that is ours calls this.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt, trim_threshold, mmap_max = ctypes.CDLL(None).mallopt, -1, -4
        mallopt(mmap_max, 0)
        mallopt(trim_threshold, 2**31 - 1)


def return_freed_memory() -> None:
    """Batches of varying size leave holes in the heap that later tensors do not fit, so it would grow without end."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: Precision
    threads: int

    @classmethod
    def choose(
        cls,
        accelerator: str = "auto",
        precision: Precision | Literal["auto"] = "auto",
        threads: int | None = None,
        gpu: int = 0,
    ) -> "Hardware":
        """Resolve the choices. Nothing about the process changes."""
        mismatch = None if accelerator == "cpu" else gpu_mismatch()
        on_gpu = accelerator != "cpu" and torch.cuda.is_available() and not mismatch
        if accelerator == "gpu" and not on_gpu:
            none = (
                f"This config asks for a GPU, and torch {torch.__version__} finds none. If there is one, {OLDER_CUDA}"
            )
            raise UserError(f"{mismatch or none}\nTo run on the CPU, add trainer=cpu.")
        if mismatch:
            log.warning("%s\nUntil then, the CPU is used.", mismatch)
        device = torch.device("cuda", gpu) if on_gpu else torch.device("cpu")
        if on_gpu and gpu >= torch.cuda.device_count():
            raise UserError(f"trainer.devices asks for GPU {gpu}, and torch finds {torch.cuda.device_count()}.")
        if precision == "fp16" and not on_gpu:
            raise UserError("precision=fp16 needs a GPU. On the CPU, give auto, bf16 or fp32.")
        exact = best_precision(accelerator, gpu=gpu) if precision == "auto" else precision
        return cls(device, exact, threads or usable_cores())

    @contextmanager
    def with_threads(self) -> Iterator[None]:
        before = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)

    def take_over_process(self) -> None:
        """For a command. A library call leaves its host's threads and allocator alone."""
        torch.set_num_threads(self.threads)
        if self.device.type == "cpu":
            keep_freed_memory()

    @property
    def name(self) -> str:
        if self.device.type == "cuda":
            return torch.cuda.get_device_name(self.device)
        info = Path("/proc/cpuinfo")
        model = re.search(r"model name\s*: (.+)", info.read_text()) if info.is_file() else None
        return model[1] if model else platform.machine()

    @property
    def dtype(self) -> torch.dtype:
        return _DTYPES[self.precision]

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, self.dtype, enabled=self.precision != "fp32")

    def trainer_arguments(self) -> dict[str, object]:
        return {
            "accelerator": self.device.type,
            "devices": [self.device.index] if self.device.type == "cuda" else 1,
            "precision": _LIGHTNING_NAMES[self.precision],
        }
