"""One fit on several devices of one machine, through Lightning's DDP.

Lightning would start each further process by running the whole command again. Here the job's own process is rank 0,
and starts helpers for that one fit. So it alone holds the lock, the folder and the wandb run.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import torch.distributed
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import DDPStrategy

from legal_nlp.errors import UserError
from legal_nlp.training.hardware import Hardware

_LOOPBACK = {"linux": "lo", "darwin": "lo0"}


@dataclass(frozen=True)
class Member:
    rank: int
    devices: list[int]  # of all the ranks
    meeting: str  # a folder. Files take the place of a port, which two jobs could both choose

    def ready(self, rank: int) -> Path:
        return Path(self.meeting, f"ready-{rank}")

    @contextmanager
    def joined(self, hardware: Hardware) -> Iterator[None]:
        self.ready(self.rank).touch()
        if sys.platform in _LOOPBACK:
            os.environ.setdefault("GLOO_SOCKET_IFNAME", _LOOPBACK[sys.platform])
        backend, store = "nccl" if hardware.device.type == "cuda" else "gloo", Path(self.meeting, "store").as_uri()
        torch.distributed.init_process_group(backend, store, rank=self.rank, world_size=len(self.devices))
        try:
            yield
        finally:
            torch.distributed.destroy_process_group()

    def trainer_arguments(self, hardware: Hardware) -> dict[str, Any]:
        return {
            "devices": self.devices if hardware.device.type == "cuda" else len(self.devices),
            # No buffer changes in training, and sending them would make uneven validation hang.
            "strategy": DDPStrategy(broadcast_buffers=False, find_unused_parameters=True),
            "plugins": [_Environment(self.rank)],
            "use_distributed_sampler": False,  # the DataModule deals out the batches
        }


class _Environment(LightningEnvironment):
    def __init__(self, rank: int) -> None:
        super().__init__()
        self._rank = rank

    @property
    def creates_processes_externally(self) -> bool:
        return True

    def local_rank(self) -> int:
        return self._rank

    def node_rank(self) -> int:
        return 0


class Order(msgspec.Struct):
    """What a helper is told."""

    member: Member
    config: dict[str, Any]
    inputs: dict[str, str]
    folder: str


def _start(order: Order) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that Ctrl-C reaches rank 0 alone, which has all of them save."""
    command = [sys.executable, "-m", "legal_nlp.training.helper"]
    helper = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
    assert helper.stdin is not None
    helper.stdin.write(msgspec.json.encode(order) + b"\n")
    return helper


@contextmanager
def with_helpers(
    devices: list[int], config: dict[str, Any], inputs: dict[str, Path], folder: Path, hardware: Hardware
) -> Iterator[Member]:
    failed = UserError("One of the fit's processes ended early. Its own message, if it left one, is above.")
    with ExitStack() as stack:
        first, helpers = Member(0, devices, stack.enter_context(tempfile.TemporaryDirectory())), {}
        for rank in range(1, len(devices)):
            paths = {role: str(path) for role, path in inputs.items()}
            helpers[rank] = stack.enter_context(
                _start(Order(Member(rank, devices, first.meeting), config, paths, str(folder)))
            )
            stack.callback(helpers[rank].kill)
        while not all(first.ready(rank).exists() for rank in helpers):
            if any(helper.poll() is not None for helper in helpers.values()):
                raise failed
            time.sleep(0.05)
        try:
            with first.joined(hardware):
                yield first
        except RuntimeError as error:
            if "Connection closed by peer" in str(error) or "Connection reset by peer" in str(error):
                raise failed from error
            raise
