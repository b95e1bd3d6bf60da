"""A reader with only the start and end pointers: table 4's baselines, and the model of task pre-training."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from legal_nlp.bounds import Count
from legal_nlp.data.cjrc import CLOSED_ANSWERS, KIND_OF_TEXT, TASK, Judgment, Kind
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.spans import span_log_probs
from legal_nlp.papers.cjrc.asking import answered, posed
from legal_nlp.papers.cjrc.features import KINDS, Window, WindowBatch, Windowing
from legal_nlp.papers.cjrc.layers import encode, match_vector
from legal_nlp.papers.network import Network, check_length
from legal_nlp.papers.results import Answer


class Pointed(NamedTuple):
    question_id: str
    rank: tuple[bool, float, int]  # between windows: one that answers, then the more probable, then the earlier
    answer: str | slice  # a closed answer, or characters of the judgment
    window: slice  # its characters


def _closed_positions(window: Window) -> dict[Kind, int]:
    """With no type head, these answers are given by pointing at [CLS] or at one of the two [SEP]s."""
    return {Kind.UNANSWERABLE: 0, Kind.YES: window.lead - 1, Kind.NO: len(window) - 1}


def taught_positions(window: Window) -> tuple[int, int]:
    closed = _closed_positions(window).get(KINDS[window.target.kind])
    return (window.target.start, window.target.end) if closed is None else (closed, closed)


def _answer(window: Window, start: int, end: int) -> str | slice:
    for kind, position in _closed_positions(window).items():
        if start == position:
            return CLOSED_ANSWERS[kind]
    return slice(*window.characters(start, end)) if window.lead <= start <= end < len(window) - 1 else ""


def _best(outputs: Sequence[Pointed]) -> dict[str, Pointed]:
    return {output.question_id: output for output in sorted(outputs, key=lambda output: output.rank)}


class SpanNetwork(Network):
    """It takes each pointer's most probable position, with no n-best list and no limit on the length."""

    task = TASK

    def __init__(
        self,
        encoder: Encoder,
        max_length: Count = 512,
        stride: Count = 128,
        max_question_length: Count = 32,
        windows_per_question: Count | None = None,
        match_embedding: bool = False,
    ) -> None:
        super().__init__()
        check_length("max_length", max_length, encoder)
        self.encoder = encoder
        self.windowing = Windowing(encoder.tokenizer, max_length, stride, max_question_length, windows_per_question)
        self.boundaries = nn.Linear(encoder.width, 2, bias=False)
        self.match = match_vector(encoder.embedding_size, match_embedding)

    def copy_pointers(self, weight: Tensor) -> None:
        self.boundaries.load_state_dict({"weight": weight})

    def prepare(self, records: Sequence[Judgment]) -> list[Window]:
        return self.windowing(records)

    def collate(self, examples: Sequence[Window]) -> WindowBatch:
        return self.windowing.collate(examples)

    def forward(self, batch: WindowBatch) -> tuple[Tensor, Tensor]:
        hidden = encode(self.encoder, batch, self.match)
        closed = batch.ids.new_tensor([list(_closed_positions(window).values()) for window in batch.windows])
        with torch.autocast(hidden.device.type, enabled=False):
            return span_log_probs(self.boundaries(hidden), batch.in_passage.scatter(1, closed, True))

    def predict_step(self, batch: WindowBatch) -> list[Pointed]:
        values, positions = torch.stack(self(batch), dim=1).max(dim=-1)  # (batch, 2)
        outputs = []
        for window, score, (start, end) in zip(
            batch.windows, values.sum(dim=1).tolist(), positions.tolist(), strict=True
        ):
            answer = _answer(window, start, end)
            outputs.append(
                Pointed(
                    window.question.id,
                    (answer != "", score, -window.held.start),
                    answer,
                    slice(window.place.start, window.place.stop),
                )
            )
        return outputs

    def decode(self, records: Sequence[Judgment], outputs: Sequence[Pointed]) -> dict[str, str]:
        best = _best(outputs)
        return {q.id: a if isinstance(a := best[q.id].answer, str) else j.text[a] for j in records for q in j.questions}

    def answer(self, text: str, questions: Sequence[str]) -> list[Answer]:
        judgment, answers = posed(text, questions), []
        best = _best(self.outputs([judgment]))
        for question in judgment.questions:
            _, (_, score, _), said, window = best[question.id]
            place = KIND_OF_TEXT[said] if isinstance(said, str) else range(said.start, said.stop)
            answers.append(answered(text, question.text, place, math.exp(score), range(window.start, window.stop)))
        return answers
