"""A step's provenance: the commit, the libraries' versions, the hardware, and the time and memory that it took."""

import importlib.metadata
import platform
import threading
import time
from pathlib import Path
from typing import Any

import psutil
import torch

from legal_nlp import __version__
from legal_nlp.files import PROJECT
from legal_nlp.source.versions import commit_of
from legal_nlp.training.launch.hardware import Hardware

_LIBRARIES = ("torch", "transformers", "tokenizers", "pytorch-lightning", "hydra-core", "numpy")


class ResourceMeter:
    """Measures a block's seconds and peak memory. Memory is sampled, since the system's own peak spans earlier jobs."""

    def __init__(self, hardware: Hardware) -> None:
        self.hardware = hardware
        self.seconds = 0.0
        self._peak = 0
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def _watch(self) -> None:
        process = psutil.Process()
        while True:
            self._peak = max(self._peak, process.memory_info().rss)
            if self._stop.wait(0.1):
                return

    def __enter__(self) -> "ResourceMeter":
        if self.hardware.device.type == "cuda":
            torch.cuda.init()
            torch.cuda.reset_peak_memory_stats(self.hardware.device)
        self._started = time.monotonic()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        self.seconds += time.monotonic() - self._started

    def provenance(self) -> dict[str, Any]:
        device = self.hardware.device
        gpu = {"peak_gpu_gb": torch.cuda.max_memory_allocated(device) / 1e9} if device.type == "cuda" else {}
        versions = {name: importlib.metadata.version(name) for name in _LIBRARIES}
        return {
            "commit": commit_of(PROJECT),
            "versions": {"legal-nlp": __version__, "python": platform.python_version(), **versions},
            "working_folder": str(Path.cwd()),  # where the config's relative paths start
            "hardware": self.hardware.name,
            "threads": self.hardware.threads,
            "precision": self.hardware.precision,
            "seconds": self.seconds,
            "peak_memory_gb": self._peak / 1e9,
            **gpu,
        }
