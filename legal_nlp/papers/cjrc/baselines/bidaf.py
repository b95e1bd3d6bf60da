"""Table 4's first baseline: "Bidirectional Attention Flow for Machine Comprehension", over characters."""

import torch
from torch import Tensor, nn

from legal_nlp.bounds import Count, Rate
from legal_nlp.nn.bidaf import BidafLayers
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import MASKED_LOGIT, span_log_probs
from legal_nlp.papers.cjrc.features import KINDS, WindowBatch, Windowing
from legal_nlp.papers.cjrc.layers import LogProbabilities, match_vector
from legal_nlp.papers.cjrc.reader import Calibration, TypedReader


def _shifted(rows: Tensor, by: Tensor) -> Tensor:
    """(batch, length, ...), each row rolled to the left by its own amount."""
    order = (torch.arange(rows.shape[1], device=rows.device) + by[:, None]) % rows.shape[1]
    return rows[torch.arange(len(rows), device=rows.device)[:, None], order]


class TypedBidafLayers(BidafLayers):
    def __init__(self, inputs: int, width: int, dropout: float, match_embedding: bool) -> None:
        super().__init__(inputs, width, dropout)
        self.match = match_vector(width, match_embedding)
        self.kind = nn.Linear(4 * width, len(KINDS))  # BiDAF has none, and CJRC's yes, no and refusal need one

    def forward(self, words: Tensor, batch: WindowBatch) -> LogProbabilities:
        vectors = self.projection(words)
        vectors = self.highways(vectors if self.match is None else vectors + batch.shared[..., None] * self.match)
        # The window is taken apart: its question after [CLS], and its passage moved to the left edge.
        leads = [window.lead for window in batch.windows]
        lead = batch.ids.new_tensor(leads)
        in_question = torch.arange(max(leads) - 1, device=words.device) < lead[:, None] - 1
        in_passage = _shifted(batch.in_passage, lead)
        passage, question = _shifted(vectors, lead), vectors[:, : max(leads) - 1]
        logits, modelled, question = self.flow(passage, question, in_passage, in_question)
        with torch.autocast(words.device.type, enabled=False):
            pooled = [
                states.masked_fill(~real[..., None], MASKED_LOGIT).amax(dim=1).clamp(min=-1)
                for states, real in ((modelled, in_passage), (question, in_question))
            ]
            kind = self.kind(torch.cat(pooled, dim=-1)).log_softmax(dim=-1)
            return LogProbabilities(kind, *span_log_probs(_shifted(logits, -lead), batch.in_passage))


class BidafNetwork(TypedReader):
    """Of the encoder it uses the tokenizer and the word embeddings, and no layer."""

    def __init__(
        self,
        encoder: Encoder,
        max_length: Count = 512,
        stride: Count = 128,
        max_question_length: Count = 32,
        windows_per_question: Count | None = None,
        match_embedding: bool = False,
        width: Count = 100,
        dropout: Rate = 0.2,
        n_best: Count = 20,
        max_answer_length: Count = 55,
        calibration: Calibration | None = None,
    ) -> None:
        windowing = Windowing(encoder.tokenizer, max_length, stride, max_question_length, windows_per_question)
        super().__init__(encoder, windowing, n_best, max_answer_length, calibration)
        words = encoder.requires_grad_(False).get_input_embeddings().requires_grad_(True)
        self.network = TypedBidafLayers(words.embedding_dim, width, dropout, match_embedding)

    def forward(self, batch: WindowBatch) -> LogProbabilities:
        return self.network(self.encoder.get_input_embeddings()(batch.ids), batch)
