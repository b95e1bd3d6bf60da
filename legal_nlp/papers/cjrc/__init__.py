"""The CJRC reader (doi:10.13245/j.hust.220222)."""

from legal_nlp.data.cjrc import TASK
from legal_nlp.papers import Paper

PAPER = Paper(
    name="cjrc",
    version=1,
    task=TASK,
    models={
        "CjrcReader": "legal_nlp.papers.cjrc.reader.CjrcReader",
        "SpanReader": "legal_nlp.papers.cjrc.span_reader.SpanReader",
        "Bidaf": "legal_nlp.papers.cjrc.bidaf.Bidaf",
        "QuestionGenerator": "legal_nlp.papers.cjrc.generator.QuestionGenerator",
    },
    decoding_keys=(
        "n_best",
        "max_answer_length",
        "prediction_length",
        "prediction_windows",
        "by_expected_f1",
        "no_bias",
        "refusal_bias",
        "beam_width",
    ),
)
