"""Table 4's first baseline: "Bidirectional Attention Flow for Machine Comprehension", over characters."""

import torch
from torch import Tensor, nn

from legal_nlp.nn.bidaf import BidafLayers
from legal_nlp.nn.spans import MASKED_LOGIT, span_log_probs
from legal_nlp.papers.cjrc.features import KINDS, WindowBatch
from legal_nlp.papers.cjrc.model import ReaderOutput, match_vector


def _roll_rows(rows: Tensor, by: Tensor) -> Tensor:
    """Roll each row of (batch, length, ...) to the left by its own amount."""
    order = (torch.arange(rows.shape[1], device=rows.device) + by[:, None]) % rows.shape[1]
    return rows[torch.arange(len(rows), device=rows.device)[:, None], order]


class BidafNetwork(BidafLayers):
    """BiDAF over a window's word embeddings, with a type head."""

    def __init__(self, inputs: int, width: int, dropout: float, match_embedding: bool) -> None:
        super().__init__(inputs, width, dropout)
        self.match = match_vector(width, match_embedding)
        self.kind = nn.Linear(4 * width, len(KINDS))  # BiDAF has none, and CJRC's yes, no and refusal need one

    def forward(self, words: Tensor, batch: WindowBatch) -> ReaderOutput:
        vectors = self.projection(words)
        vectors = self.highways(vectors if self.match is None else vectors + batch.shared[..., None] * self.match)
        # The window is taken apart: its question after [CLS], and its passage moved to the left edge.
        starts = [window.passage_start for window in batch.windows]
        start = batch.ids.new_tensor(starts)
        in_question = torch.arange(max(starts) - 1, device=words.device) < start[:, None] - 1
        in_passage = _roll_rows(batch.in_passage, start)
        passage, question = _roll_rows(vectors, start), vectors[:, : max(starts) - 1]
        logits, modelled, question = self.flow(passage, question, in_passage, in_question)
        with torch.autocast(words.device.type, enabled=False):
            pooled = [
                states.masked_fill(~mask[..., None], MASKED_LOGIT).amax(dim=1).clamp(min=-1)
                for states, mask in ((modelled, in_passage), (question, in_question))
            ]
            kind = self.kind(torch.cat(pooled, dim=-1)).log_softmax(dim=-1)
            return ReaderOutput(kind, *span_log_probs(_roll_rows(logits, -start), batch.in_passage))
