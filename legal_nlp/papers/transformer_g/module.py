"""The paper's LightningModules, with their losses and their predictions.

They inherit `training_step`, which returns `loss(batch)`, from `legal_nlp/papers/module.py`.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from legal_nlp.bounds import Bias, Count, Natural, NonNegative, Rate, Share
from legal_nlp.data.cail2020 import TASK, Prediction, Question
from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import IGNORE_INDEX, best_spans, span_log_probs
from legal_nlp.nn.states import EncoderStates
from legal_nlp.papers.module import PaperModule, check_length
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Answer
from legal_nlp.papers.transformer_g.baselines.official import OfficialNetwork
from legal_nlp.papers.transformer_g.decoding import Probabilities, SupportDecoder, SupportedAnswer, WindowProbabilities
from legal_nlp.papers.transformer_g.drawing import to_svg
from legal_nlp.papers.transformer_g.evidence import as_record, with_evidence
from legal_nlp.papers.transformer_g.features import GraphBatch, GraphExample, GraphFeaturizer
from legal_nlp.papers.transformer_g.graph import Edges, GraphBuilder, NodeType
from legal_nlp.papers.transformer_g.model import (
    Fusion,
    InputEmbeddings,
    Logits,
    Scoring,
    SupportOutput,
    TransformerGNetwork,
)
from legal_nlp.papers.transformer_g.tagger import Tagger
from legal_nlp.papers.transformer_g.windows import KINDS, MARKS, SPAN

RJIEBA = Tagger()


class SupportReader(PaperModule):
    """A reader that gives an answer with the sentences that support it. A subclass sets `network`, and writes `loss`.

    Its arguments are the `model` keys that TransformerG and its baseline share.
    """

    task = TASK
    featurizer: GraphFeaturizer
    decoder: SupportDecoder
    network: torch.nn.Module

    def __init__(
        self,
        encoder: Encoder,
        max_length: Count = 512,
        max_question_length: Count = 64,
        max_sentences: Count = 59,
        stride: Count = 1,
        truncate: bool = False,
        match_embedding: bool = False,
        freeze_encoder: bool = False,
        inherit_heads: bool = False,
        width: Count | None = None,
        support_weight: NonNegative = 5.0,
        max_answer_length: Count = 64,
        support_threshold: Share = 0.5,
        support_holds_answer: bool = False,
        refusal_bias: Bias = 0.0,
        cache_frozen_layers: bool = False,
    ) -> None:
        super().__init__(encoder)
        check_length("max_length", max_length, encoder)
        self.featurizer = GraphFeaturizer(
            encoder.tokenizer, max_length, max_question_length, max_sentences, stride, truncate
        )
        self.decoder = SupportDecoder(max_answer_length, support_threshold, support_holds_answer, refusal_bias)
        self.inputs = InputEmbeddings(encoder.embedding_size, match_embedding)
        self.states = EncoderStates(encoder, freeze_encoder, cache_frozen_layers, list(self.inputs.parameters()))
        self.projection_width, self.inherit_heads, self.support_weight = width, inherit_heads, support_weight

    def prepare(self, records: Sequence[Question]) -> list[GraphExample]:
        return self.featurizer.prepare(records, self.cache, self.device)

    def forward(self, batch: GraphBatch) -> Any:
        states = self.states(batch.ids, batch.segments, batch.lengths, self.cache, self.inputs(batch.shared))
        return self.network(states, batch)

    @abstractmethod
    def support_output(self, batch: GraphBatch) -> SupportOutput:
        """Return the batch's log-probabilities of the answer, and its sentences' logits of being support."""

    def predict_step(self, batch: GraphBatch) -> list[WindowProbabilities]:
        """Return each window's probabilities. The decoder merges a question's windows."""
        output, decoder = self.support_output(batch), self.decoder
        n_best = best_spans(output.start, output.end, batch.in_passage, decoder.n_best, decoder.max_answer_length)
        support, outputs = iter(output.support.sigmoid().tolist()), []
        for example, kinds, spans in zip(batch.examples, output.kind.exp().tolist(), n_best, strict=True):
            window = example.window
            probabilities = Probabilities(
                dict(zip(KINDS, kinds, strict=True)),
                {window.characters(span.start, span.end): span.probability * kinds[SPAN] for span in spans},
                {number: next(support) for number in example.graph.sentences.tolist()},
            )
            outputs.append(WindowProbabilities(str(window.source.record.id), window.token_span.start, probabilities))
        return outputs

    def read(self, records: Sequence[Question]) -> dict[str, SupportedAnswer]:
        """Predict with each answer's kind and offsets. Question ids must be unique."""
        return self.decoder.answers(records, [self.outputs(records)])

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        return self.answer_together([self], text, questions)

    def answer_together(self, members: Sequence[Predictor], text: str, questions: Sequence[str]) -> list[Answer]:
        located = [as_record(str(number), text, question) for number, question in enumerate(questions)]
        records = [question.record for question in located]
        answers = self.decoder.answers(records, [member.outputs(records) for member in members]).values()
        return [with_evidence(text, question, answer) for question, answer in zip(located, answers, strict=True)]

    def decode_together(self, records: Sequence[Question], outputs: Sequence[Sequence[Any]]) -> dict[str, Prediction]:
        return self.decoder.decode_together(records, outputs)

    def ranked(self, records: Sequence[Question], outputs: Sequence[Any]) -> dict[str, list[tuple[str, float]]]:
        return self.decoder.ranked(records, outputs)

    def copy_pretrained_weights(self, weights: Mapping[str, Tensor]) -> None:
        """Copy the input embeddings, which belong with the encoder, and with `inherit_heads` all weights that fit."""
        self.load_matching_weights({k: v for k, v in weights.items() if self.inherit_heads or k.startswith("inputs.")})


def pointer_log_probs(logits: Logits, batch: GraphBatch) -> tuple[Tensor, Tensor]:
    """Return the log-probabilities of the start and the end, over [Unknown], [YES], [NO] and the passage."""
    return span_log_probs(logits.boundaries, F.pad(batch.in_passage[:, MARKS:], (MARKS, 0), value=True))


class TransformerG(SupportReader):
    """Section 2.2: the paper's model. `forward` gives the `Logits` of the answer's boundaries and of each node."""

    def __init__(
        self,
        encoder: Encoder,
        tagger: Tagger = RJIEBA,
        edges: Edges = "same_word",
        max_entities: Natural = 140,
        max_nodes: Count = 200,
        layers: Natural = 2,
        fusion: Fusion = "G",
        graph_attention: Scoring = "dot_product",
        heads: Count = 4,
        dropout: Rate = 0.1,
        **settings: Any,
    ) -> None:
        super().__init__(encoder, **settings)
        width = self.projection_width
        if (width or encoder.width) % heads:
            raise UserError(f"The width, {width or encoder.width}, must be a multiple of model.heads={heads}.")
        if max_nodes <= self.featurizer.max_sentences:
            raise UserError(f"model.max_nodes={max_nodes} must exceed model.max_sentences, for the question's node.")
        self.featurizer = replace(self.featurizer, graphs=GraphBuilder(tagger, edges, max_entities, max_nodes))
        self.network = TransformerGNetwork(encoder.width, width, layers, heads, dropout, fusion, graph_attention)

    def loss(self, batch: GraphBatch) -> Tensor:
        logits, kind = self(batch), batch.targets[:, :1]
        positions = torch.where(kind == SPAN, batch.targets[:, 1:], kind)  # the other kinds point at their marks
        start, end = pointer_log_probs(logits, batch)
        # `nodes` is equation 4, and `answer` equation 5. Their weighted sum is equation 6.
        nodes = (F.cross_entropy(logits.nodes, batch.node_targets, reduction="none") * batch.node_weights).sum()
        answer = F.nll_loss(start, positions[:, 0]) + F.nll_loss(end, positions[:, 1])
        return answer + self.support_weight * nodes / len(batch)

    def support_output(self, batch: GraphBatch) -> SupportOutput:
        """Read the answer's kind off the pointers: a span is as probable as all the passage's positions together."""
        logits = self(batch)
        pointers = torch.stack(pointer_log_probs(logits, batch))  # (2, batch, length)
        kinds = torch.cat([pointers[..., :MARKS], pointers[..., MARKS:].logsumexp(dim=-1, keepdim=True)], dim=-1)
        start, end = span_log_probs(logits.boundaries, batch.in_passage)
        sentences = logits.nodes[batch.sentence_nodes]
        support = sentences[:, NodeType.SUPPORT] - sentences[:, NodeType.SENTENCE]
        return SupportOutput(kinds.mean(dim=0).log_softmax(dim=-1), start, end, support)

    def picture(self, record: Question) -> str:
        """Draw the graph of the window that has most of the labelled support."""
        supports = record.supports
        return to_svg(max(self.prepare([record]), key=lambda e: sum(supports[i] for i in e.graph.sentences.tolist())))


class OfficialBaseline(SupportReader):
    """The organisers' baseline, which has no graph. `forward` gives a `SupportOutput`."""

    def __init__(self, encoder: Encoder, **settings: Any) -> None:
        super().__init__(encoder, **settings)
        self.network = OfficialNetwork(encoder.width, self.projection_width)

    def loss(self, batch: GraphBatch) -> Tensor:
        output = self(batch)
        kind = F.nll_loss(output.kind, batch.targets[:, 0], reduction="sum")
        start = F.nll_loss(output.start, batch.targets[:, 1], reduction="sum")
        end = F.nll_loss(output.end, batch.targets[:, 2], reduction="sum")
        targets, weights = batch.node_targets[batch.sentence_nodes], batch.node_weights[batch.sentence_nodes]
        support = F.binary_cross_entropy_with_logits(
            output.support, (targets == NodeType.SUPPORT).float(), weights * (targets != IGNORE_INDEX), reduction="sum"
        )
        return (kind + start + end + self.support_weight * support) / len(batch)

    def support_output(self, batch: GraphBatch) -> SupportOutput:
        return self(batch)
