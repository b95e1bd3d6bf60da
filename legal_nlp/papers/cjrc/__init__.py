"""The CJRC reader (doi:10.13245/j.hust.220222)."""

from legal_nlp.data.cjrc import TASK
from legal_nlp.papers import Paper

PAPER = Paper(
    name="cjrc",
    version=1,
    task=TASK,
    models={"CjrcReader": "legal_nlp.papers.cjrc.reader.CjrcReader"},
    decoding_keys=("n_best", "max_answer_length"),
)
