"""The paper's C: the encoder's states for a batch, and a cache of them for an encoder that is frozen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from legal_nlp.files import made_once
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.frozen import fingerprint
from legal_nlp.papers.batching import by_length
from legal_nlp.papers.module import PREDICTION_TOKENS
from legal_nlp.papers.transformer_g.batch import Example, GraphBatch, collate, input_ids
from legal_nlp.papers.transformer_g.windows import MARKS
from legal_nlp.progress import Progress


class Inputs(nn.Module):
    """What is added to the word embeddings. At zero, it starts with no effect."""

    def __init__(self, width: int, match_embedding: bool) -> None:
        super().__init__()
        self.marks = nn.Parameter(torch.zeros(MARKS, width))  # they make [Unknown], [YES] and [NO] of three [CLS]
        self.match = nn.Parameter(torch.zeros(width)) if match_embedding else None  # not in the paper

    def forward(self, encoder: Encoder, batch: GraphBatch) -> Tensor:
        """(batch, length, width)"""
        extra = nn.functional.pad(self.marks, (0, 0, 0, batch.ids.shape[1] - MARKS)).expand(len(batch), -1, -1)
        if self.match is not None:
            extra = extra + batch.shared[..., None] * self.match
        return encoder(batch.ids, batch.segments, batch.lengths, extra).float()


def _key(encoder: Encoder, inputs: Inputs, examples: Sequence[Example]) -> str:
    key = fingerprint(encoder, inputs.parameters())
    key.update(repr([len(example) for example in examples]).encode())
    for example in examples:
        key.update(input_ids(example.window, encoder.tokenizer).data)
    return key.hexdigest()[:16]


def with_states(
    examples: Sequence[Example], encoder: Encoder, inputs: Inputs, encode: Callable[[GraphBatch], Tensor], cache: Path
) -> list[Example]:
    """The examples with their states, which are mapped from one file. `encode` gives a batch's, packed."""
    lengths, device = [len(example) for example in examples], inputs.marks.device
    bounds = np.cumsum([0, *lengths])

    def write(path: Path) -> None:
        batches = by_length(lengths, PREDICTION_TOKENS[device.type])
        # Plain writes: a full disk is then an error, where a mapped file would end the process.
        with path.open("wb") as file, Progress("Encoding", len(batches)) as progress:
            for indices in batches:
                batch = collate([examples[i] for i in indices], encoder.tokenizer)
                for index, states in zip(indices, encode(batch.to(device)).cpu().split(batch.lengths), strict=True):
                    file.seek(int(bounds[index]) * encoder.width * states.element_size())
                    file.write(states.numpy().data)
                progress.advance()

    path, size = cache / f"states-{_key(encoder, inputs, examples)}.f16", 2 * int(bounds[-1]) * encoder.width
    made_once(path, write, lambda file: file.stat().st_size == size)
    states = np.memmap(path, np.float16, "r", shape=(int(bounds[-1]), encoder.width))
    return [replace(example, states=states[bounds[i] : bounds[i + 1]]) for i, example in enumerate(examples)]
