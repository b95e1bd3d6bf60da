"""What `auto` means on this machine: the device, the precision and the number of threads."""

import ctypes
import itertools
import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock
import psutil
import torch

from legal_nlp.errors import UserError
from legal_nlp.training.plan import Precision

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_LIGHTNING_NAMES = {"fp32": "32-true", "bf16": "bf16-mixed", "fp16": "16-mixed"}


def _quota(cgroup: Path) -> float:
    """A container's share of the cores, which the affinity mask does not show."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # cgroup v2, v1
        if (cgroup / files[0]).is_file():
            quota, period = " ".join((cgroup / file).read_text() for file in files).split()
            if quota not in ("max", "-1"):
                return int(quota) / int(period)
    return float("inf")


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process really has. Launchers give side-by-side jobs their share by variable."""
    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1, _quota(cgroup)]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    shares = [os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK")]
    return max(int(min(*limits, *(int(share) for share in shares if share.isdigit()), float("inf"))), 1)


@contextmanager
def claimed_gpu(count: int, locks: Path) -> Iterator[int]:
    """The GPU that the fewest jobs hold, so that a sweep on one machine spreads over them all."""
    locks.mkdir(parents=True, exist_ok=True)
    for slot in itertools.count():
        lock = filelock.FileLock(locks / f"gpu-{platform.node()}-{slot}")
        with suppress(filelock.Timeout):
            lock.acquire(blocking=False)
            break
    try:
        yield slot % count
    finally:
        lock.release()


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the system, which then has to zero new pages for the next one."""
    if platform.libc_ver()[0] == "glibc":
        mallopt, trim_threshold, mmap_max = ctypes.CDLL(None).mallopt, -1, -4
        mallopt(mmap_max, 0)
        mallopt(trim_threshold, 2**31 - 1)


def return_freed_memory() -> None:
    """Batches of varying size leave holes in the heap that later tensors do not fit, so it would grow without end."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _best_precision(device: torch.device) -> str:
    if device.type == "cuda":
        return "bf16" if torch.cuda.get_device_capability(device) >= (8, 0) else "fp16"
    # Without these instructions bf16 is emulated, and slower than fp32.
    return "bf16" if torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported() else "fp32"


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: str
    threads: int

    @classmethod
    def choose(
        cls, accelerator: str = "auto", precision: Precision = "auto", threads: int | None = None, gpu: int = 0
    ) -> "Hardware":
        """Resolve the choices, and set this process up for them."""
        if accelerator == "gpu" and not torch.cuda.is_available():
            raise UserError("This config asks for a GPU, and torch finds none. To run it on the CPU, add trainer=cpu.")
        on_gpu = accelerator != "cpu" and torch.cuda.is_available()
        device = torch.device("cuda", gpu) if on_gpu else torch.device("cpu")
        if on_gpu and gpu >= torch.cuda.device_count():
            raise UserError(f"trainer.devices asks for GPU {gpu}, and torch finds {torch.cuda.device_count()}.")
        if precision == "fp16" and not on_gpu:
            raise UserError("precision=fp16 needs a GPU. On the CPU, give auto, bf16 or fp32.")
        torch.set_num_threads(threads or usable_cores())
        if not on_gpu:
            _keep_freed_memory()
        return cls(device, _best_precision(device) if precision == "auto" else precision, torch.get_num_threads())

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
