"""A model whose encoder may be frozen, so that each text is encoded once."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from legal_nlp.nn.frozen import StateCache
from legal_nlp.papers.batching import pad
from legal_nlp.papers.module import PaperModule

Ids = NDArray[np.int64]


class FreezableModule(PaperModule):
    freeze_encoder = False

    def hold_encoder(self, freeze: bool) -> None:
        self.freeze_encoder = freeze
        self._caches: dict[bool, StateCache] = {}  # by whether autocast is on
        if freeze:
            self.encoder.requires_grad_(False).eval()

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.encoder.train(mode and not self.freeze_encoder)
        return self

    def _encoded(self, rows: Sequence[Ids], segments: Sequence[Ids], pools: Sequence[Tensor] | None) -> list[Tensor]:
        ids, lengths = pad(rows, self.encoder.tokenizer.pad_id).to(self.device), [len(row) for row in rows]
        padded = self.encoder(ids, pad(segments).to(self.device), lengths)
        states = [state[:length] for state, length in zip(padded, lengths, strict=True)]
        return states if pools is None else [p.to(s) @ s for p, s in zip(pools, states, strict=True)]

    def _frozen(self, ids: Ids, segments: Ids, pool: Tensor | None) -> Tensor:
        @torch.no_grad()
        def encode() -> Tensor:  # alone, so that the states are the same whatever batch asks for them first
            return self._encoded([ids], [segments], None if pool is None else [pool])[0].half()

        if self.cache is None:
            return encode()
        if (autocast := torch.is_autocast_enabled(self.device.type)) not in self._caches:
            self._caches[autocast] = StateCache(self.encoder, self.cache)
        key = ids.tobytes() + segments.tobytes() + (b"" if pool is None else pool.numpy().tobytes())
        return self._caches[autocast](key, len(ids if pool is None else pool), encode)

    def states(
        self, rows: Sequence[Ids], segments: Sequence[Ids] | None = None, pools: Sequence[Tensor] | None = None
    ) -> list[Tensor]:
        """Each row's (length, width) states, or their product with its (vectors, length) pool."""
        segments = [np.zeros_like(row) for row in rows] if segments is None else segments
        if self.freeze_encoder and not self.encoder.static:
            states = [self._frozen(row, segments[i], pools[i] if pools else None) for i, row in enumerate(rows)]
        else:
            states = self._encoded(rows, segments, pools)
        return [state.to(self.device).float() for state in states]
