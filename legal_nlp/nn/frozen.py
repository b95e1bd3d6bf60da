"""A frozen encoder's states, kept on disk from their first use."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from legal_nlp.files import replacing
from legal_nlp.nn.encoder import Encoder

log = logging.getLogger(__name__)

MOST_BYTES = 8 * 2**30  # for one encoder


def fingerprint(encoder: Encoder, more: Iterable[Tensor] = (), lower: bool = False) -> str:
    """A hash of all that decides its states: the weights, their use, and the precision now in force.

    With `lower` they are the states of its frozen layers, which the layers above do not decide.
    """
    device = encoder.get_input_embeddings().weight.device.type
    precision = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
    shape = [getattr(encoder.transformer.config, key, None) for key in ("num_attention_heads", "hidden_act")]
    key = hashlib.sha256(repr([precision, encoder.frozen, shape]).encode())
    for weight in [*(encoder.frozen_weights() if lower else encoder.parameters()), *more]:
        key.update(weight.detach().cpu().contiguous().numpy().data)
    return key.hexdigest()[:16]


class StateCache:
    """A file for each sequence. Once it is full, the rest are encoded at each use."""

    def __init__(self, encoder: Encoder, cache: Path, more: Iterable[Tensor] = (), lower: bool = False) -> None:
        """`more` holds the weights outside the encoder that its states depend on."""
        self.encoder, self.folder = encoder, cache / f"states-{fingerprint(encoder, more, lower)}"
        self.room = MOST_BYTES - sum(file.stat().st_size for file in self.folder.glob("*.f16"))

    def __call__(self, key: bytes, rows: int, encode: Callable[[], Tensor]) -> Tensor:
        """(rows, width) in 16 bits. `key` holds all the input of `encode`."""
        path, size = self.folder / f"{hashlib.sha256(key).hexdigest()[:32]}.f16", 2 * rows * self.encoder.width
        if path.is_file() and path.stat().st_size == size:
            return torch.from_numpy(np.fromfile(path, np.float16)).view(rows, -1)
        states = encode().cpu()
        if self.room > 0:
            with replacing(path) as scratch:
                scratch.write_bytes(states.numpy().data)
            self.room -= size
            if self.room <= 0:
                log.info("%s is full, so further texts are encoded at each use.", self.folder)
        return states
