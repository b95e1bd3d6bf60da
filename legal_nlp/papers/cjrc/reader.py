"""The CJRC reader."""

from dataclasses import replace

from legal_nlp.bounds import Bias, Count
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.optimization import Optimization
from legal_nlp.papers.cjrc.decoding import Decision
from legal_nlp.papers.cjrc.module import Calibration, TypedReader
from legal_nlp.papers.cjrc.network import LogProbabilities, ReaderHeads
from legal_nlp.papers.cjrc.windows import WindowBatch, Windowing
from legal_nlp.papers.module import check_length


class CjrcReader(TypedReader):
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
        prediction_length: Count | None = None,
        prediction_windows: Count | None = None,
        by_expected_f1: bool = False,
        no_bias: Bias = 0.0,
        refusal_bias: Bias = 0.0,
        calibration: Calibration | None = None,
    ) -> None:
        windowing = Windowing(encoder.tokenizer, max_length, stride, max_question_length, windows_per_question)
        super().__init__(encoder, optimization, windowing)
        self.save_hyperparameters(ignore=["encoder", "optimization"], logger=False)
        check_length("prediction_length", prediction_length or max_length, encoder)
        self.prediction_windowing = replace(
            windowing,
            max_length=prediction_length or max_length,
            windows_per_question=prediction_windows or windows_per_question,
        )
        self.heads = ReaderHeads(encoder.width, match_embedding)
        self.n_best, self.max_answer_length = n_best, max_answer_length
        self.decision, self.calibration = Decision(by_expected_f1, no_bias, refusal_bias), calibration

    def forward(self, batch: WindowBatch) -> LogProbabilities:
        return self.heads(self.encoder, batch)
