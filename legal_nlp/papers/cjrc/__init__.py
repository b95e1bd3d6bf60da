"""The CJRC reader (doi:10.13245/j.hust.220222)."""

from legal_nlp.data.cjrc import TASK
from legal_nlp.papers import Paper

PAPER = Paper(
    name="cjrc",
    version=1,
    task=TASK,
    models={
        **{name: f"{__name__}.module.{name}" for name in ("CjrcReader", "SpanReader", "Bidaf", "QuestionGenerator")},
        "FastReader": f"{__name__}.best.distillation.FastReader",
    },
    decoding_keys=(
        "n_best",
        "max_answer_length",
        "prediction_length",
        "prediction_windows",
        "enough_share",
        "calibrate_on_lists",
        "by_expected_f1",
        "no_bias",
        "refusal_bias",
        "beam_width",
    ),
)
