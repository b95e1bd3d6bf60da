import pytest
import torch

from legal_nlp.data.cjrc import Judgment, Question
from legal_nlp.nn.sources import FromScratch
from legal_nlp.papers.cjrc.module import SpanReader

# Two windows: [CLS] 谁 [SEP] 甲 乙 丙 [SEP], and the same with 丁 戊 己.
JUDGMENT = Judgment("1", "甲乙丙丁戊己", (Question("q", "谁"),))


@pytest.mark.parametrize(
    ("first", "second", "answer"),
    [
        ((3, 4, -1), (0, 0, 0), "甲乙"),
        ((3, 4, -2), (5, 5, -1), "己"),
        ((2, 2, -1), (0, 0, 0), "YES"),
        ((0, 0, 0), (6, 6, -1), "NO"),
        ((0, 0, 0), (5, 3, 0), ""),
    ],
)
def test_the_answer_is_what_the_surest_window_that_answers_points_at(first, second, answer, monkeypatch):
    reader = SpanReader(FromScratch(width=8).build([JUDGMENT.text]), max_length=7, stride=3, max_question_length=1)
    pointers = torch.full((2, 2, 7), -9.0)
    for window, (start, end, score) in enumerate([first, second]):
        pointers[0, window, start] = pointers[1, window, end] = score
    monkeypatch.setattr(reader, "forward", lambda batch: tuple(pointers))
    assert reader.predict([JUDGMENT]) == {"q": answer}
