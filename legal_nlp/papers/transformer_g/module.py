"""What TransformerG and its baseline share: the input, the encoder's states, and the decoding."""

import logging
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor, nn

from legal_nlp.bounds import Bias, Count, NonNegative, Share
from legal_nlp.data.cail2020 import TASK, Prediction, Question
from legal_nlp.nn.attention import Packing
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.optimization import Optimization
from legal_nlp.papers.freezable import FreezableModule
from legal_nlp.papers.module import check_length
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Answer
from legal_nlp.papers.transformer_g.asking import answered, posed
from legal_nlp.papers.transformer_g.batch import Example, GraphBatch, collate, input_ids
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
)
from legal_nlp.papers.transformer_g.graph import GraphBuilder
from legal_nlp.papers.transformer_g.states import Inputs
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


class SupportReader(FreezableModule):
    """A reader that gives an answer together with the sentences that support it."""

    task = TASK
    graphs = GraphBuilder()

    def __init__(
        self,
        encoder: Encoder,
        optimization: Optimization | None = None,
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
        super().__init__(encoder, optimization)
        self.save_hyperparameters(ignore=["encoder", "optimization", "tagger"], logger=False)
        check_length("max_length", max_length, encoder)
        self.cache_frozen_layers = cache_frozen_layers and encoder.frozen > 0
        self.windowing = Windowing(encoder.tokenizer, max_length, max_question_length, max_sentences, stride, truncate)
        self.inputs, self.width = Inputs(encoder.width, match_embedding), width or encoder.width
        self.narrow = nn.Sequential(nn.Linear(encoder.width, width), nn.LayerNorm(width)) if width else nn.Identity()
        self.inherit_heads, self.support_weight = inherit_heads, support_weight
        self.max_answer_length = max_answer_length
        self.decision = Decision(support_threshold, support_holds_answer, refusal_bias)
        self.hold_encoder(freeze_encoder, *self.inputs.parameters())

    @abstractmethod
    def probabilities(self, batch: GraphBatch) -> Output: ...

    def inherit(self, weights: Mapping[str, Tensor]) -> None:
        """The input vectors, which belong with the encoder. With `inherit_heads`, all of the same name and shape."""
        own = {k: v for k, v in self.state_dict().items() if self.inherit_heads or k.startswith("inputs.")}
        self.load_state_dict({k: v for k, v in weights.items() if k in own and v.shape == own[k].shape}, strict=False)

    def _encode(self, batch: GraphBatch, lower: Tensor | None = None) -> Tensor:
        return Packing.of(batch.lengths, batch.ids).pack(self.inputs(self.encoder, batch, lower))

    def _lower(self, batch: GraphBatch) -> Tensor:
        return self.encoder.lower(batch.ids, batch.segments, batch.lengths)

    def _kept(self, batch: GraphBatch, encode: Callable[[GraphBatch], Tensor]) -> Tensor:
        def alone(example: Example) -> Tensor:
            key = input_ids(example.window, self.encoder.tokenizer).tobytes() + b"%d" % example.window.lead
            return self.cached(key, len(example), lambda: encode(self.collate([example]).to(self.device)))

        return torch.cat([alone(example) for example in batch.examples])

    def text(self, batch: GraphBatch) -> Tensor:
        """The paper's C: (tokens, width), packed."""
        if self.freeze_encoder:
            return self.narrow(self._kept(batch, self._encode))
        return self.narrow(self._encode(batch, self._kept(batch, self._lower) if self.cache_frozen_layers else None))

    def examples(self, windows: Sequence[Window]) -> list[Example]:
        graphs = self.graphs(windows, self.cache)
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
