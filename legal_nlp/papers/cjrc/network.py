"""Section 1.1: the CJRC reader."""

from dataclasses import replace

from legal_nlp.bounds import Bias, Count
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.cjrc.decoding import Decision
from legal_nlp.papers.cjrc.features import WindowBatch, Windowing
from legal_nlp.papers.cjrc.layers import LogProbabilities, ReaderHeads
from legal_nlp.papers.cjrc.reader import Calibration, TypedReader
from legal_nlp.papers.network import check_length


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
    ) -> None:
        windowing = Windowing(encoder.tokenizer, max_length, stride, max_question_length, windows_per_question)
        decision = Decision(by_expected_f1, no_bias, refusal_bias)
        super().__init__(encoder, windowing, n_best, max_answer_length, calibration, decision)
        check_length("prediction_length", prediction_length or max_length, encoder)
        self.prediction_windowing = replace(
            windowing,
            max_length=prediction_length or max_length,
            windows_per_question=prediction_windows or windows_per_question,
        )
        self.heads = ReaderHeads(encoder, match_embedding)

    def forward(self, batch: WindowBatch) -> LogProbabilities:
        return self.heads(self.encoder, batch)
