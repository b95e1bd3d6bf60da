"""What this machine has: cores, GPUs and their best precision. torch is imported only if need be."""

import importlib.metadata
import itertools
import os
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import filelock
import psutil

from legal_nlp.errors import UserError
from legal_nlp.training.recipe import Precision, Recipe

CPU_INFO = Path("/proc/cpuinfo")
OLDER_CUDA = (
    "install torch for CUDA 12.6, which a V100 and drivers before 580 need: delete .venv, and run "
    'make install TORCH="torch==2.13.0 --index-url https://download.pytorch.org/whl/cu126"'
)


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


def threads_for(recipe: Recipe, sharing: int) -> int:
    """For each of `sharing` processes."""
    return recipe.runtime.threads or max(usable_cores() // sharing, 1)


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


@cache
def _torch_is_for_cpus() -> bool:
    return importlib.metadata.version("torch").endswith("+cpu")


def gpu_mismatch() -> str | None:
    """Why this build of torch cannot use the GPU that the machine has."""
    import torch

    if not (torch.version.cuda and torch.cuda.device_count()):  # it counts through the driver, whatever its age
        return None
    built = f"torch is built for CUDA {torch.version.cuda}"
    if not torch.cuda.is_available():
        return f"This machine has a GPU, but {built}, which its driver cannot run. Update the driver, or {OLDER_CUDA}"
    oldest = min((int(re.sub(r"\D", "", each)) for each in torch.cuda.get_arch_list()), default=0)
    major, minor = torch.cuda.get_device_capability(0)
    if 10 * major + minor < oldest:
        return f"{built}, which has no code for a GPU of compute capability {major}.{minor}. To use it, {OLDER_CUDA}"
    return None


def visible_gpus(accelerator: str) -> int:
    """Those that can be used."""
    if accelerator == "cpu" or _torch_is_for_cpus():
        return 0
    import torch

    return 0 if gpu_mismatch() else torch.cuda.device_count()


def count_gpus(accelerator: str) -> int:
    """For trainer.devices=auto. The count is part of a fit, so a machine that only plans cannot guess it."""
    if not (count := visible_gpus(accelerator)) and accelerator == "gpu":
        raise UserError(gpu_mismatch() or "trainer.devices=auto finds no GPU here. Give their number, or trainer=cpu.")
    return count


def _cpu_has_bf16() -> bool:
    """Without these instructions bf16 is emulated, and slower than fp32."""
    if CPU_INFO.is_file():
        return not {"avx512_bf16", "amx_tile"}.isdisjoint(CPU_INFO.read_text().split())
    import torch

    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def best_precision(accelerator: str, on_gpu_nodes: bool = False, gpu: int = 0) -> Precision:
    """A cluster's GPUs cannot be seen from here, and are taken to have bf16."""
    if accelerator != "cpu" and on_gpu_nodes:
        return "bf16"
    if visible_gpus(accelerator):
        import torch

        return "bf16" if torch.cuda.get_device_capability(gpu) >= (8, 0) else "fp16"
    return "bf16" if accelerator == "gpu" or _cpu_has_bf16() else "fp32"
