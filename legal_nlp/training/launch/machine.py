"""Find this machine's cores, its GPUs and their best precision. torch is imported only if it is needed."""

import importlib.metadata
import itertools
import os
import platform
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import filelock
import psutil

from legal_nlp.errors import UserError
from legal_nlp.training.recipe import Precision, Recipe

PrecisionFinder = Callable[[str], Precision]  # from an accelerator to its best precision, as `best_precision` is
CPU_INFO = Path("/proc/cpuinfo")
_FROM_SCRATCH, _TINY_WIDTH = "legal_nlp.nn.sources.FromScratch", 64


def install_advice(capability: tuple[int, int] | None = None) -> str:
    """Return how to install a torch build for a GPU of this compute capability, or for any if that is not known."""
    if capability is None:
        build, choice = "BUILD", ", where BUILD is cu129 for a Blackwell card (RTX 50, B200), and cu126 for older ones"
    else:
        build, choice = "cu129" if capability >= (10, 0) else "cu126", ""
    command = f'make install TORCH="torch==2.13.0 --index-url https://download.pytorch.org/whl/{build}"'
    return f"install another build of torch: delete .venv, and run {command}{choice}."


def _cpu_quota(cgroup: Path) -> float:
    """Return a container's share of the cores, which the affinity mask does not show."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # cgroup v2, v1
        if (cgroup / files[0]).is_file():
            quota, period = " ".join((cgroup / file).read_text() for file in files).split()
            if quota not in ("max", "-1"):
                return int(quota) / int(period)
    return float("inf")


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """Return the number of cores that this process may use. Launchers set a job's share by environment variable."""
    limits = [psutil.cpu_count(logical=False) or os.cpu_count() or 1, _cpu_quota(cgroup)]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    shares = [os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK")]
    limits += [int(share) for share in shares if share.isdigit()]
    return max(int(min(limits)), 1)


def _is_tiny(recipe: Recipe) -> bool:
    """Return whether the encoder's operations are so small that threads gain little, and stall if a core is busy."""
    encoder = recipe.encoder
    return encoder is not None and encoder.target == _FROM_SCRATCH and encoder.build().width <= _TINY_WIDTH


def threads_for(recipe: Recipe, sharing: int) -> int:
    """Return the number of threads for each of the processes that are `sharing` this machine."""
    return recipe.runtime.threads or (1 if _is_tiny(recipe) else max(usable_cores() // sharing, 1))


@contextmanager
def claimed_gpu(count: int, locks: Path) -> Iterator[int]:
    """Hold the GPU that the fewest jobs hold, so that a sweep on one machine spreads over all of its GPUs."""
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
    """Return why this build of torch cannot use the machine's GPU, or None if it can or there is no GPU."""
    import torch

    if not (torch.version.cuda and torch.cuda.device_count()):  # it counts through the driver, whatever its age
        return None
    built = f"torch is built for CUDA {torch.version.cuda}"
    if not torch.cuda.is_available():
        return f"This machine has a GPU, but {built}, which its driver cannot run. Update that, or {install_advice()}"
    major, minor = torch.cuda.get_device_capability(0)
    architectures = torch.cuda.get_arch_list()  # such as sm_86, and compute_90 for code that newer GPUs can compile
    versions = [int(re.sub(r"\D", "", architecture)) for architecture in architectures] or [10 * major + minor]
    too_old = 10 * major + minor < min(versions)
    too_new = major > max(versions) // 10 and not any(name.startswith("compute_") for name in architectures)
    if too_old or too_new:
        advice = install_advice((major, minor))
        return f"{built}, which has no code for a GPU of compute capability {major}.{minor}. To use it, {advice}"
    return None


def visible_gpus(accelerator: str) -> int:
    """Return the number of GPUs that this accelerator setting and this build of torch can use."""
    if accelerator == "cpu" or _torch_is_for_cpus():
        return 0
    import torch

    return 0 if gpu_mismatch() else torch.cuda.device_count()


def count_gpus(accelerator: str) -> int:
    """Count the GPUs for trainer.devices=auto. The count decides a fit's result, so it is never guessed."""
    count = visible_gpus(accelerator)
    if not count and accelerator == "gpu":
        raise UserError(gpu_mismatch() or "trainer.devices=auto finds no GPU here. Give their number, or trainer=cpu.")
    return count


def _cpu_has_bf16() -> bool:
    """Return whether the CPU has bf16 instructions. Without them bf16 is emulated, and slower than fp32."""
    if CPU_INFO.is_file():
        return not {"avx512_bf16", "amx_tile"}.isdisjoint(CPU_INFO.read_text().split())
    import torch

    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def best_precision(accelerator: str, gpu: int = 0) -> Precision:
    """Return the fastest precision that this machine has in hardware. A GPU that it lacks is taken to have bf16."""
    if visible_gpus(accelerator):
        import torch

        return "bf16" if torch.cuda.get_device_capability(gpu) >= (8, 0) else "fp16"
    return "bf16" if accelerator == "gpu" or _cpu_has_bf16() else "fp32"
