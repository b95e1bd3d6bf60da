"""An encoder's hidden states for a batch. Those of frozen weights are computed once, and cached on disk."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from legal_nlp.files import replacing
from legal_nlp.nn.attention import Packing
from legal_nlp.nn.encoder import Encoder

log = logging.getLogger(__name__)

MAX_CACHE_BYTES = 8 * 2**30  # for one encoder


def _precision(device: torch.device) -> torch.dtype:
    return torch.get_autocast_dtype(device.type) if torch.is_autocast_enabled(device.type) else torch.float32


def _fingerprint(encoder: Encoder, weights: Sequence[Tensor], precision: torch.dtype) -> str:
    """Hash all that decides the cached states, other than the text."""
    settings = [getattr(encoder.transformer.config, key, None) for key in ("num_attention_heads", "hidden_act")]
    digest = hashlib.sha256(repr([precision, encoder.frozen, settings]).encode())
    for weight in weights:
        digest.update(weight.detach().float().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:16]


class StateCache:
    """A folder with a file of fp16 states for each text. Once it is full, further texts are encoded at each use."""

    def __init__(self, folder: Path, width: int) -> None:
        self.folder, self.width = folder, width
        self.free_bytes = MAX_CACHE_BYTES - sum(file.stat().st_size for file in folder.glob("*.f16"))

    def get(self, key: bytes, rows: int, encode: Callable[[], Tensor]) -> Tensor:
        """Return the (rows, width) states that `encode` gives. `key` must hold all of its input."""
        path, size = self.folder / f"{hashlib.sha256(key).hexdigest()[:32]}.f16", 2 * rows * self.width
        if path.is_file() and path.stat().st_size == size:
            return torch.from_numpy(np.fromfile(path, np.float16)).view(rows, -1)
        states = encode().cpu()
        if self.free_bytes > 0:
            with replacing(path) as scratch:
                scratch.write_bytes(states.numpy().data)
            self.free_bytes -= size
            if self.free_bytes <= 0:
                log.info("%s is full, so further texts are encoded at each use.", self.folder)
        return states


class EncoderStates:
    """Runs an encoder, through a cache for as long as the cached layers are frozen and unmodified.

    Args:
        encoder: The encoder to run.
        freeze: Freeze the whole encoder, and cache its output.
        cache_frozen_layers: Cache the output of the encoder's lower `frozen` layers.
        inputs: The model's own weights that go into the encoder as `extra`. They are frozen with it.
        cache_output: False runs a frozen encoder on each batch anew, which suits texts that are read only once.
    """

    def __init__(
        self,
        encoder: Encoder,
        freeze: bool,
        cache_frozen_layers: bool = False,
        inputs: Sequence[Tensor] = (),
        cache_output: bool = True,
    ) -> None:
        self.encoder, self.inputs = encoder, inputs if freeze else ()
        self._caches_output = freeze and cache_output and (bool(inputs) or not encoder.is_static)
        self._caches_lower = cache_frozen_layers and encoder.frozen > 0 and not freeze
        self._caches: dict[tuple[Path, torch.dtype], StateCache] = {}
        self._weight_versions: list[tuple[int, int]] = []
        if freeze:
            encoder.freeze()
        for weight in self.inputs:
            weight.requires_grad_(False)

    def _cached_weights(self) -> list[Tensor]:
        return self.encoder.frozen_weights() if self._caches_lower else [*self.encoder.parameters(), *self.inputs]

    def _can_cache(self) -> bool:
        if self._caches_lower:
            unmodified = self.encoder.uses_fast_path()
        else:
            unmodified = self._caches_output and self.encoder.is_unmodified()
        return unmodified and not any(weight.requires_grad for weight in self._cached_weights())

    def _open_cache(self, folder: Path, device: torch.device) -> StateCache:
        """Return the cache for the present weights and precision. They are hashed again only when one changes."""
        weights, precision = self._cached_weights(), _precision(device)
        versions = [(weight.data_ptr(), 0 if weight.is_inference() else weight._version) for weight in weights]
        if versions != self._weight_versions:
            self._weight_versions, self._caches = versions, {}
        if (folder, precision) not in self._caches:
            name = f"states-{_fingerprint(self.encoder, weights, precision)}"
            self._caches[folder, precision] = StateCache(folder / name, self.encoder.width)
        return self._caches[folder, precision]

    def _frozen_states(
        self, ids: Tensor, segments: Tensor, cache: StateCache | None, extra: Tensor | None, pool: Tensor | None
    ) -> Tensor:
        """Return one text's states. It is encoded alone and rounded, so that no batch or cache changes the result."""
        length = len(ids)

        @torch.no_grad()
        def encode() -> Tensor:
            if self._caches_lower:
                return self.encoder.forward_lower(ids[None], segments[None], Packing.of([length], ids[None])).half()
            states = self.encoder(ids[None], segments[None], [length], None if extra is None else extra[None])[0]
            return (states if pool is None else pool.to(states) @ states).half()

        if cache is None:
            return encode().float()
        key = b"".join(tensor.cpu().numpy().tobytes() for tensor in (ids, segments, pool) if tensor is not None)
        return cache.get(key, length if pool is None else len(pool), encode).to(ids.device).float()

    def __call__(
        self,
        ids: Tensor,
        segments: Tensor,
        lengths: list[int],
        cache: Path | None,
        extra: Tensor | None = None,
        pools: Sequence[Tensor] | None = None,
    ) -> Tensor:
        """Return the packed states, (tokens, width), for the arguments of `Encoder.forward`.

        `cache` is the folder to cache in, if any. `pools` has a (vectors, length) matrix for each text, by which its
        states are multiplied. The result is then (all vectors, width).
        """
        packing = Packing.of(lengths, ids)
        if self._can_cache():
            state_cache = None if cache is None else self._open_cache(cache, ids.device)
            texts = []
            for row, length in enumerate(lengths):
                own_extra = None if extra is None else extra[row, :length]
                pool = pools[row] if pools and self._caches_output else None
                texts.append(
                    self._frozen_states(ids[row, :length], segments[row, :length], state_cache, own_extra, pool)
                )
            if self._caches_output:
                return torch.cat(texts)
            states = packing.pack(self.encoder.forward_upper(torch.cat(texts), packing, extra))
        else:
            states = packing.pack(self.encoder(ids, segments, lengths, extra))
        if pools is not None:
            states = torch.cat([pool.to(own) @ own for pool, own in zip(pools, states.split(lengths), strict=True)])
        return states.float()
