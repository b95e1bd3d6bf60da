from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data.cjrc import Answer, Judgment, Kind, Question
from legal_nlp.nn.sources import FromScratch
from legal_nlp.papers.cjrc.best.cues import CUES, cues, overlaps
from legal_nlp.papers.cjrc.best.negative_sampling import calibration_sets, mismatched_questions
from legal_nlp.papers.cjrc.corpus import CjrcDemo
from legal_nlp.papers.cjrc.evidence import deciding_clause
from legal_nlp.papers.cjrc.module import CjrcReader
from tests.support import corpus_of

TEXT = "甲某借款1,200元，乙某出具了借条，双方未约定利息。甲某已归还本金，丙某至今未归还本金；丁某对此无异议。"
texts = st.text("是否未不吗甲乙1.，。 \n𠮷", max_size=30)


@pytest.mark.parametrize(
    ("question", "says_no", "clause"),
    [
        ("双方是否约定了利息？", True, "双方未约定利息"),
        ("双方是否未约定利息？", False, "双方未约定利息"),  # a negative question turns the answer round
        ("乙某有没有出具借条？", False, "乙某出具了借条"),
        ("甲某归还本金了吗？", False, "甲某已归还本金"),
        ("是否有人归还本金？", False, "甲某已归还本金"),  # two clauses fit, and only one agrees
        ("是否都归还本金？", True, "丙某至今未归还本金"),
        ("双方有否约定利息？", True, "双方未约定利息"),
        ("丙某归还本金没有？", True, "丙某至今未归还本金"),
        ("甲某是否借款？", False, "甲某借款1,200元"),
    ],
)
def test_a_yes_or_a_no_points_at_its_clause(question, says_no, clause):
    place = deciding_clause(question, TEXT, range(len(TEXT)), says_no)
    assert TEXT[place.start : place.stop] == clause


def test_it_points_near_the_window_that_decided():
    text = f"{TEXT}{'此外无事。' * 200}补充协议也未约定利息。"
    place = deciding_clause("双方是否约定利息？", text, range(len(text) - 50, len(text)), says_no=True)
    assert text[place.start : place.stop] == "补充协议也未约定利息"


@given(texts, texts)
def test_any_question_has_bounded_cues(question, text):
    values = cues(question, text, range(len(text)))
    assert values.shape == (CUES,)
    assert np.all(abs(values) <= 1.001)


def test_overlap_runs_from_nothing_to_everything():
    assert overlaps("出具了借条？", TEXT, range(len(TEXT))) == [1, 1, 1]
    assert overlaps("出具了借条？", TEXT, range(5)) == [-1, 1, 1]
    assert overlaps("商标何时注册？", TEXT, range(5)) == [-1, -1, -1]


def asked(deed, done):
    text = f"甲某到庭，乙某{'已' if done else '未'}{deed}，丙某未到庭。"
    return Judgment("", text, (Question(f"{deed}{done}", f"乙某是否{deed}？", (Answer("YES" if done else "NO"),)),))


def test_before_any_training_the_cues_tell_yes_from_no_in_new_words():
    taught = [asked(deed, done) for deed in ("归还借款", "出具欠条", "缴纳税款", "投案自首") for done in (True, False)]
    reader = CjrcReader(FromScratch(width=8).build([each.text for each in taught]), cues=True)
    reader.fit_auxiliary(corpus_of(taught * 4))
    reader.heads.kind.weight.data.zero_()
    reader.heads.kind.bias.data.zero_()
    for done in (True, False):
        (answer,) = reader.answer((case := asked("交付房屋", done)).text, [case.questions[0].text])
        assert (answer.kind, [each.text for each in answer.evidence]) == ("yes" if done else "no", [case.text[5:12]])


def test_an_unfit_question_comes_from_another_cause_and_has_no_answer():
    judgments = [
        Judgment(str(n), f"文{n}", (Question(str(n), cause, (Answer("YES"),)),), cause=cause)
        for n, cause in enumerate(["盗窃", "借贷", ""] * 20)
    ]
    made = mismatched_questions(judgments, 0.5, seed=0)
    assert len({j.questions[0].id for j in made}) == 20
    assert {(j.cause, q.text, q.kind) for j in made for q in j.questions} == {
        ("盗窃", "借贷", Kind.UNANSWERABLE),
        ("借贷", "盗窃", Kind.UNANSWERABLE),
    }
    assert mismatched_questions(judgments[::3], 1, seed=0) == []


def test_calibration_distrusts_an_answer_to_a_question_that_does_not_fit():
    corpus = CjrcDemo(train=8, validation=16)
    reader = CjrcReader(FromScratch(width=8).build(corpus.texts()), 128, windows_per_question=1, cues=True)
    reader.heads.kind.bias.data[0] = 50  # always a span
    records = corpus.split("validation")
    outputs = reader.outputs(records)
    said = reader.decode(records, outputs)  # taken as right, so that only the unfit ones are wrong
    records = [
        Judgment(j.id, j.text, tuple(Question(q.id, q.text, (Answer(said[q.id]),)) for q in j.questions), cause=j.cause)
        for j in records
    ]
    reader.decoder = replace(reader.decoder, **reader.calibrate(records, outputs))
    assert len(reader.decoder.calibration["span"]) == 2 + 4
    fits, misfits = reader.answer(records[0].text, ["被告人盗走被害人的？", "商标何时注册？"])
    assert fits.confidence > misfits.confidence + 0.1


def test_a_question_that_every_cause_is_asked_is_never_taken_as_unfit():
    asked = (Question("1", "受理费是多少？", (Answer("50元", 3),)),)
    judgments = [Judgment("", "受理费50元", asked, cause=cause) for cause in ["盗窃", "借贷"] * 10]
    assert (mismatched_questions(judgments, 1, seed=0), calibration_sets(judgments)) == ([], [])


@pytest.mark.parametrize("first", [True, False])
def test_a_reader_starts_from_one_with_or_without_cues_and_a_locator(first):
    encoder = FromScratch(width=8).build([TEXT])
    earlier, reader = (CjrcReader(encoder, locator=has, cues=has).eval() for has in (first, not first))
    if not first:
        reader.heads.cues.data.normal_()
    reader.load_starting_weights(earlier.state_dict())
    assert reader.answer(TEXT, ["是否约定利息？"]) == earlier.answer(TEXT, ["是否约定利息？"])


def test_a_clause_comes_with_the_one_that_names_its_subject():
    text = "利息过高，本院不予支持。甲某要求赔偿律师费，本院不予支持。"
    assert deciding_clause("律师费是否得到支持？", text, range(len(text)), says_no=True) == range(12, 28)
