"""A model whose encoder may be frozen, so that each text is encoded once."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from legal_nlp.nn.attention import Packing
from legal_nlp.nn.frozen import StateCache
from legal_nlp.papers.batching import pad
from legal_nlp.papers.module import PaperModule

Ids = NDArray[np.int64]


class FreezableModule(PaperModule):
    freeze_encoder = False
    cache_frozen_layers = False

    def hold_encoder(self, freeze: bool, *more: Tensor) -> None:
        """`more` are the model's own weights that go into the encoder, and so are frozen with it."""
        self.freeze_encoder, self._held_too = freeze, more
        self._caches: dict[bool, StateCache] = {}  # by whether autocast is on
        if freeze:
            self.encoder.requires_grad_(False).eval()
            for weight in more:
                weight.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.encoder.train(mode and not self.freeze_encoder)
        return self

    def _encoded(self, rows: Sequence[Ids], segments: Sequence[Ids], pools: Sequence[Tensor] | None) -> list[Tensor]:
        ids, lengths = pad(rows, self.encoder.tokenizer.pad_id).to(self.device), [len(row) for row in rows]
        if self.cache_frozen_layers and self.encoder.frozen and not self.freeze_encoder:
            lower = torch.cat([self._lower_layers(*each) for each in zip(rows, segments, strict=True)])
            padded = self.encoder.upper(lower, Packing.of(lengths, ids))
        else:
            padded = self.encoder(ids, pad(segments).to(self.device), lengths)
        states = [state[:length] for state, length in zip(padded, lengths, strict=True)]
        return states if pools is None else [p.to(s) @ s for p, s in zip(pools, states, strict=True)]

    def cached(self, key: bytes, rows: int, encode: Callable[[], Tensor]) -> Tensor:
        """One text's (rows, width) states: a frozen encoder's, or else those of its frozen lower layers.

        Encode it alone, so that they are the same whatever batch asks first.
        """

        @torch.no_grad()
        def as_stored() -> Tensor:
            return encode().half()

        if self.cache is None:
            return as_stored().float()
        if (autocast := torch.is_autocast_enabled(self.device.type)) not in self._caches:
            more = self._held_too if self.freeze_encoder else ()
            self._caches[autocast] = StateCache(self.encoder, self.cache, more, lower=not self.freeze_encoder)
        return self._caches[autocast](key, rows, as_stored).to(self.device).float()

    def _lower_layers(self, ids: Ids, segments: Ids) -> Tensor:
        def encode() -> Tensor:
            return self.encoder.lower(pad([ids]).to(self.device), pad([segments]).to(self.device), [len(ids)])

        return self.cached(ids.tobytes() + segments.tobytes(), len(ids), encode)

    def _frozen(self, ids: Ids, segments: Ids, pool: Tensor | None) -> Tensor:
        key = ids.tobytes() + segments.tobytes() + (b"" if pool is None else pool.numpy().tobytes())
        pools = None if pool is None else [pool]
        return self.cached(key, len(ids if pool is None else pool), lambda: self._encoded([ids], [segments], pools)[0])

    def states(
        self, rows: Sequence[Ids], segments: Sequence[Ids] | None = None, pools: Sequence[Tensor] | None = None
    ) -> list[Tensor]:
        """Each row's (length, width) states, or their product with its (vectors, length) pool."""
        segments = [np.zeros_like(row) for row in rows] if segments is None else segments
        if self.freeze_encoder and not self.encoder.static:
            return [self._frozen(row, segments[i], pools[i] if pools else None) for i, row in enumerate(rows)]
        return [state.float() for state in self._encoded(rows, segments, pools)]
