import msgspec
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Judgment, Kind, Question
from legal_nlp.errors import UserError
from legal_nlp.nn.sources import FromScratch
from legal_nlp.papers.cjrc.corpus import CjrcDemo
from legal_nlp.papers.cjrc.module import CjrcReader
from legal_nlp.training.config import compose
from legal_nlp.training.job import train

texts = st.text("甲乙丙𠮷“X İé\u3000\nab1。", max_size=50)


@pytest.fixture(scope="module")
def reader():
    torch.manual_seed(0)
    encoder = FromScratch(width=8).build(["甲乙丙ab1。"])
    reader = CjrcReader(encoder, max_length=16, stride=4, max_question_length=5, n_best=6, max_answer_length=3)
    reader.heads.kind.bias.data[0] = 50  # always a span
    return reader


@settings(max_examples=50)
@given(texts, texts)
def test_an_answer_is_a_short_slice_of_the_text(reader, text, question):
    reading = reader.read([Judgment("1", text, (Question("q", question),))])["q"]
    slices = [text[span.start : span.end] for span in reading.n_best]
    assert (reading.kind, reading.answer) == ((Kind.SPAN, slices[0]) if text.strip() else (Kind.UNANSWERABLE, ""))
    assert len(set(slices)) == len(slices) <= 6
    (tokens,) = reader.encoder.tokenizer([text])
    assert all(1 <= len(tokens.covering(span.start, span.end)) <= 3 for span in reading.n_best)


def test_predictions_depend_on_no_label(reader):
    labelled = CjrcDemo().split("test")[:2]
    bare = [msgspec.structs.replace(j, questions=[Question(q.id, q.text) for q in j.questions]) for j in labelled]
    assert reader.read(bare) == reader.read(labelled)


def test_a_window_beyond_the_encoders_positions_is_refused(reader):
    with pytest.raises(UserError, match="takes 512 tokens"):
        CjrcReader(reader.encoder, max_length=513)


@pytest.mark.slow
@pytest.mark.parametrize("recipe", [[], ["augmentation=unanswerable", "pretraining=reading", "callbacks=fgm"]])
def test_the_demo_reader_learns_every_kind_of_answer(recipe):
    judgments = CjrcDemo().split("validation")
    refusing = cjrc.score(judgments, {q.id: "" for j in judgments for q in j.questions}).figure("f1")
    scores = train(compose(["logger=none", *recipe])).scores
    assert scores["validation/f1"] > refusing + 25
    assert all(scores[f"validation/f1/{kind}"] > 50 for kind in Kind)
