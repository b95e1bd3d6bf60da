"""Section 1.1: the CJRC reader."""

from dataclasses import replace

import torch
from torch import Tensor

from legal_nlp.bounds import Bias, Count, Share
from legal_nlp.data.cjrc import Kind
from legal_nlp.data.task import Corpus
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.cjrc.best.locator import Locator
from legal_nlp.papers.cjrc.best.polarity import weights_for_no
from legal_nlp.papers.cjrc.decoding import Decision
from legal_nlp.papers.cjrc.features import KINDS, WindowBatch, Windowing
from legal_nlp.papers.cjrc.layers import CUE_SCALE, LogProbabilities, ReaderHeads
from legal_nlp.papers.cjrc.reader import Calibration, TypedReader
from legal_nlp.papers.network import check_length

SPAN_LEAD = 4.0  # a logit, by which a span has 95%


class ReaderNetwork(TypedReader):
    def __init__(
        self,
        encoder: Encoder,
        max_length: Count = 512,
        stride: Count = 128,
        max_question_length: Count = 32,
        windows_per_question: Count | None = None,
        match_embedding: bool = False,
        n_best: Count = 20,
        max_answer_length: Count = 55,
        prediction_length: Count | None = None,
        prediction_windows: Count | None = None,
        by_expected_f1: bool = False,
        no_bias: Bias = 0.0,
        refusal_bias: Bias = 0.0,
        calibration: Calibration | None = None,
        locator: bool = False,
        cues: bool = False,
        enough_share: Share = 1.0,
    ) -> None:
        chooser = Locator(len(encoder.tokenizer)) if locator else None
        windowing = Windowing(
            encoder.tokenizer, max_length, stride, max_question_length, windows_per_question, chooser, cues=cues
        )
        decision = Decision(by_expected_f1, no_bias, refusal_bias)
        super().__init__(encoder, windowing, n_best, max_answer_length, calibration, decision)
        check_length("prediction_length", prediction_length or max_length, encoder)
        self.prediction_windowing = replace(
            windowing,
            max_length=prediction_length or max_length,
            windows_per_question=prediction_windows or windows_per_question,
            enough_share=enough_share,
        )
        self.heads, self.locator = ReaderHeads(encoder, match_embedding, cues), chooser

    def count_statistics(self, corpus: Corpus) -> None:
        if self.locator is not None:
            self.locator.fit(self.encoder.tokenizer, corpus.split("train"), self.windowing.max_question_length)
        if self.heads.cues is not None:
            sides = torch.tensor([(kind is Kind.NO) - (kind is Kind.YES) for kind in KINDS]) / (2 * CUE_SCALE)
            self.heads.cues.data.copy_(
                torch.from_numpy(weights_for_no(self.windowing, corpus.split("train")))[:, None] * sides
            )

    def forward(self, batch: WindowBatch) -> LogProbabilities:
        return self.heads(self.encoder, batch)

    def copy_pointers(self, weight: Tensor) -> None:
        """They come with no type head, so until it is trained it answers with a span."""
        self.heads.boundaries.load_state_dict({"weight": weight})
        bias = torch.tensor([SPAN_LEAD * (kind is Kind.SPAN) for kind in KINDS])
        self.heads.kind.load_state_dict({"weight": torch.zeros_like(self.heads.kind.weight), "bias": bias})
        if self.heads.cues is not None:
            self.heads.cues.data.zero_()
