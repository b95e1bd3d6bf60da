"""What TransformerG and its baseline share: the input, the encoder's states, and the decoding."""

import logging
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from legal_nlp.bounds import Bias, Count, NonNegative, Share
from legal_nlp.data.cail2020 import TASK, Prediction, Question
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.states import EncoderStates
from legal_nlp.papers.network import Network, check_length
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Answer
from legal_nlp.papers.transformer_g.asking import answered, posed
from legal_nlp.papers.transformer_g.decoding import (
    Belief,
    Decision,
    Output,
    Reading,
    WindowBelief,
    average,
    decide,
    merge_windows,
    read_windows,
    span_texts,
)
from legal_nlp.papers.transformer_g.features import Example, GraphBatch, collate
from legal_nlp.papers.transformer_g.graph import GraphBuilder
from legal_nlp.papers.transformer_g.layers import Inputs
from legal_nlp.papers.transformer_g.windows import Window, Windowing

log = logging.getLogger(__name__)


def _by_question(outputs: Sequence[WindowBelief]) -> dict[str, Belief]:
    windows = defaultdict(list)
    for output in outputs:
        windows[output.question_id].append(output)
    return {name: merge_windows(own) for name, own in windows.items()}


def _prediction(record: Question, reading: Reading) -> Prediction:
    facts = record.facts
    return Prediction(reading.answer, [facts[number] for number in reading.support])


class SupportReader(Network):
    """A reader that gives an answer together with the sentences that support it."""

    task = TASK
    graphs = GraphBuilder()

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
        super().__init__()
        self.encoder = encoder
        check_length("max_length", max_length, encoder)
        self.windowing = Windowing(encoder.tokenizer, max_length, max_question_length, max_sentences, stride, truncate)
        self.inputs, self.width = Inputs(encoder.embedding_size, match_embedding), width or encoder.width
        self.narrow = nn.Sequential(nn.Linear(encoder.width, width), nn.LayerNorm(width)) if width else nn.Identity()
        self.inherit_heads, self.support_weight = inherit_heads, support_weight
        self.max_answer_length = max_answer_length
        self.decision = Decision(support_threshold, support_holds_answer, refusal_bias)
        self.states = EncoderStates(encoder, freeze_encoder, cache_frozen_layers, list(self.inputs.parameters()))

    @abstractmethod
    def probabilities(self, batch: GraphBatch) -> Output: ...

    def text(self, batch: GraphBatch) -> Tensor:
        """The paper's C: (tokens, width), packed."""
        return self.narrow(self.states(batch.ids, batch.segments, batch.lengths, self.cache, self.inputs(batch.shared)))

    def examples(self, windows: Sequence[Window]) -> list[Example]:
        graphs = self.graphs(windows, self.cache, self.device.index if self.device.type == "cuda" else None)
        if cut := [graph.cut for graph in graphs if graph.cut]:
            log.info("The graphs' limits leave out %d words, in %d of %d windows.", sum(cut), len(cut), len(graphs))
        return [Example(window, graph) for window, graph in zip(windows, graphs, strict=True)]

    def prepare(self, records: Sequence[Question]) -> list[Example]:
        return self.examples([window for windows in self.windowing.by_question(records) for window in windows])

    def collate(self, examples: Sequence[Example]) -> GraphBatch:
        return collate(examples, self.encoder.tokenizer)

    def predict_step(self, batch: GraphBatch) -> list[WindowBelief]:
        return read_windows(batch, self.probabilities(batch), self.max_answer_length)

    def _readings(self, records: Sequence[Question], outputs: Sequence[Sequence[WindowBelief]]) -> dict[str, Reading]:
        models = [_by_question(own) for own in outputs]
        return {str(r.id): decide(r, average([own[str(r.id)] for own in models]), self.decision) for r in records}

    def decode_together(
        self, records: Sequence[Question], outputs: Sequence[Sequence[WindowBelief]]
    ) -> dict[str, Prediction]:
        readings = self._readings(records, outputs)
        return {str(record.id): _prediction(record, readings[str(record.id)]) for record in records}

    def decode(self, records: Sequence[Question], outputs: Sequence[WindowBelief]) -> dict[str, Prediction]:
        return self.decode_together(records, [outputs])

    def ranked(
        self, records: Sequence[Question], outputs: Sequence[WindowBelief]
    ) -> dict[str, list[tuple[str, float]]]:
        """Its spans, whatever kind of answer it gave."""
        beliefs = _by_question(outputs)
        return {str(r.id): [*span_texts(r.text, beliefs[str(r.id)].spans).items()] for r in records}

    def read(self, records: Sequence[Question]) -> dict[str, Reading]:
        """As `predict`, but with each answer's kind and offsets. Question ids must be unique."""
        return self._readings(records, [self.outputs(records)])

    def answer_together(self, members: Sequence[Predictor], text: str, questions: Sequence[str]) -> list[Answer]:
        asked = [posed(str(number), text, question) for number, question in enumerate(questions)]
        records = [each.record for each in asked]
        readings = self._readings(records, [member.outputs(records) for member in members]).values()
        return [answered(text, each, reading) for each, reading in zip(asked, readings, strict=True)]

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        return self.answer_together([self], text, questions)


def in_float32(tensor: Tensor) -> torch.autocast:
    """For the heads: 16-bit logits would tie."""
    return torch.autocast(tensor.device.type, enabled=False)
