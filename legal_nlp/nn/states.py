"""An encoder's states for a batch, of which those that no training changes are computed once."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor

from legal_nlp.nn.attention import Packing
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.frozen import StateCache


class EncoderStates:
    def __init__(
        self, encoder: Encoder, freeze: bool, cache_frozen_layers: bool = False, inputs: Sequence[Tensor] = ()
    ) -> None:
        """`inputs` are the model's own weights that go into the encoder, and so are frozen with it."""
        self.encoder, self.inputs = encoder, inputs if freeze else ()
        self._keeps_all = freeze and (bool(inputs) or not encoder.is_static)
        self._keeps_lower = cache_frozen_layers and encoder.frozen > 0 and not freeze
        self._caches: dict[bool, StateCache] = {}  # by whether autocast is on
        if freeze:
            encoder.freeze()
        for weight in self.inputs:
            weight.requires_grad_(False)

    def _kept(
        self, cache: Path | None, key: bytes, rows: int, encode: Callable[[], Tensor], device: torch.device
    ) -> Tensor:
        @torch.no_grad()
        def as_stored() -> Tensor:
            return encode().half()

        if cache is None:
            return as_stored().float()
        if (autocast := torch.is_autocast_enabled(device.type)) not in self._caches:
            self._caches[autocast] = StateCache(self.encoder, cache, self.inputs, lower=self._keeps_lower)
        return self._caches[autocast](key, rows, as_stored).to(device).float()

    def _alone(
        self, ids: Tensor, segments: Tensor, cache: Path | None, extra: Tensor | None, pool: Tensor | None
    ) -> Tensor:
        """One text's. It is encoded alone, so that they are the same whatever batch asks first."""
        ids, segments, length = ids[None], segments[None], len(ids)
        key = ids.cpu().numpy().tobytes() + segments.cpu().numpy().tobytes()
        if self._keeps_lower:
            return self._kept(cache, key, length, lambda: self.encoder.lower(ids, segments, [length]), ids.device)

        def encode() -> Tensor:
            states = self.encoder(ids, segments, [length], None if extra is None else extra[None, :length])[0]
            return states if pool is None else pool.to(states) @ states

        key += b"" if pool is None else pool.numpy().tobytes()
        return self._kept(cache, key, length if pool is None else len(pool), encode, ids.device)

    def __call__(
        self,
        ids: Tensor,
        segments: Tensor,
        lengths: list[int],
        cache: Path | None,
        extra: Tensor | None = None,
        pools: Sequence[Tensor] | None = None,
    ) -> Tensor:
        """The arguments of `Encoder.forward` -> (tokens, width), packed.

        With `pools`, each (vectors, length), a text's states are multiplied by its own -> (vectors, width).
        """
        packing = Packing.of(lengths, ids)
        if self._keeps_all or self._keeps_lower:
            rows = [
                self._alone(ids[i, :n], segments[i, :n], cache, None if extra is None else extra[i], pools and pools[i])  # type: ignore[arg-type]
                for i, n in enumerate(lengths)
            ]
            if self._keeps_all:
                return torch.cat(rows)
            states = packing.pack(self.encoder.upper(torch.cat(rows), packing, extra))
        else:
            states = packing.pack(self.encoder(ids, segments, lengths, extra))
        if pools is not None:
            states = torch.cat([pool.to(own) @ own for pool, own in zip(pools, states.split(lengths), strict=True)])
        return states.float()
