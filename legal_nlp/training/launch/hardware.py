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
from legal_nlp.training.launch.machine import best_precision, gpu_mismatch, install_advice, usable_cores
from legal_nlp.training.recipe import Precision

log = logging.getLogger(__name__)

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_LIGHTNING_NAMES = {"fp32": "32-true", "bf16": "bf16-mixed", "fp16": "16-mixed"}


def keep_freed_memory() -> None:
    """Have glibc keep freed memory. By default it returns each large tensor, and the next one needs zeroed pages.

    This cannot be undone, so only our own commands call it.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt, trim_threshold, mmap_max = ctypes.CDLL(None).mallopt, -1, -4
        mallopt(mmap_max, 0)
        mallopt(trim_threshold, 2**31 - 1)


def return_freed_memory() -> None:
    """Return freed memory to the system. Batches of varying size fragment the heap, which would otherwise grow."""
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
        """Resolve `auto` and check the choices against this machine, without changing the process."""
        mismatch = None if accelerator == "cpu" else gpu_mismatch()
        on_gpu = accelerator != "cpu" and torch.cuda.is_available() and not mismatch
        if accelerator == "gpu" and not on_gpu:
            missing = f"This config asks for a GPU, and torch {torch.__version__} finds none."
            reason = mismatch or f"{missing} If there is one, {install_advice()}"
            raise UserError(f"{reason}\nTo run on the CPU, add trainer=cpu.")
        if mismatch:
            log.warning("%s\nUntil then, the CPU is used.", mismatch)
        device = torch.device("cuda", gpu) if on_gpu else torch.device("cpu")
        if on_gpu and gpu >= torch.cuda.device_count():
            raise UserError(f"trainer.devices asks for GPU {gpu}, and torch finds {torch.cuda.device_count()}.")
        if precision == "fp16" and not on_gpu:
            raise UserError("precision=fp16 needs a GPU. On the CPU, give auto, bf16 or fp32.")
        best = best_precision(accelerator, gpu)
        if on_gpu and precision == "bf16" and best != "bf16":
            log.warning("This GPU only emulates bf16, which is slow. precision=fp16 suits it.")
        return cls(device, best if precision == "auto" else precision, threads or usable_cores())

    @contextmanager
    def with_threads(self) -> Iterator[None]:
        before = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            yield
        finally:
            torch.set_num_threads(before)

    def take_over_process(self) -> None:
        """Set the process's threads and allocator. Only a command does so: a library call leaves them alone."""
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
