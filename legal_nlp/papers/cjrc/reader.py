"""The CJRC reader: its loss and its predictions."""

from collections import defaultdict
from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor

from legal_nlp.bounds import Count
from legal_nlp.data.cjrc import TASK, Judgment
from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.optimization import Optimization
from legal_nlp.papers.cjrc.decoding import Reading, WindowReading, merge, read_windows
from legal_nlp.papers.cjrc.network import LogProbabilities, ReaderHeads
from legal_nlp.papers.cjrc.windows import Window, WindowBatch, Windowing
from legal_nlp.papers.module import PaperModule


class CjrcReader(PaperModule):
    task = TASK

    def __init__(
        self,
        encoder: Encoder,
        optimization: Optimization | None = None,
        max_length: Count = 512,
        stride: Count = 128,
        max_question_length: Count = 32,
        windows_per_question: Count | None = None,
        match_embedding: bool = False,
        n_best: Count = 20,
        max_answer_length: Count = 55,
    ) -> None:
        super().__init__(encoder, optimization)
        self.save_hyperparameters(ignore=["encoder", "optimization"], logger=False)
        if max_length > encoder.max_length:
            raise UserError(f"model.max_length={max_length}, but the encoder takes {encoder.max_length} tokens.")
        self.windowing = Windowing(encoder.tokenizer, max_length, stride, max_question_length, windows_per_question)
        self.heads = ReaderHeads(encoder.width, match_embedding)
        self.n_best, self.max_answer_length = n_best, max_answer_length

    def prepare(self, records: Sequence[Judgment]) -> list[Window]:
        return [window for windows in self.windowing.by_question(records) for window in windows]

    def collate(self, examples: Sequence[Window]) -> WindowBatch:
        return self.windowing.collate(examples)

    def forward(self, batch: WindowBatch) -> LogProbabilities:
        return self.heads(self.encoder, batch)

    def loss(self, batch: WindowBatch) -> Tensor:
        """The type's cross-entropy plus the mean of the two boundaries', which only span windows have."""
        kind, start, end = (
            F.nll_loss(log_probabilities, target, reduction="sum")
            for log_probabilities, target in zip(self(batch), batch.targets.unbind(dim=1), strict=True)
        )
        return (kind + (start + end) / 2) / len(batch)

    def predict_step(self, batch: WindowBatch) -> list[WindowReading]:
        return read_windows(batch, self(batch), self.n_best, self.max_answer_length)

    def _readings(self, judgments: Sequence[Judgment], outputs: Sequence[WindowReading]) -> dict[str, Reading]:
        windows = defaultdict(list)
        for output in outputs:
            windows[output.question_id].append(output)
        return {q.id: merge(j.text, windows[q.id], self.n_best) for j in judgments for q in j.questions}

    def decode(self, records: Sequence[Judgment], outputs: Sequence[WindowReading]) -> dict[str, str]:
        return {name: reading.answer for name, reading in self._readings(records, outputs).items()}

    def read(self, judgments: Sequence[Judgment]) -> dict[str, Reading]:
        """As `predict`, but with each answer's kind and its n-best spans. Question ids must be unique."""
        return self._readings(judgments, self.outputs(judgments))
