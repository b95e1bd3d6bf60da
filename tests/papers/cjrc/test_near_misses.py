"""The generated questions: their labels hold in their texts, and they become windows with those labels."""

import re
from random import Random

import pytest

from legal_nlp.data.cjrc import Answer, Judgment, Kind, Question
from legal_nlp.data.demo import cjrc as demo
from legal_nlp.papers.cjrc.best import checklist, near_misses
from legal_nlp.papers.cjrc.best.generated import polarity
from legal_nlp.papers.cjrc.best.phrases import phrase_questions, phrases_of
from legal_nlp.papers.cjrc.best.sources import unlabelled_judgments
from legal_nlp.papers.cjrc.features import KINDS
from tests.support import SMALL, built, save_lines

TOPICS = {topic.questions.split("|")[0]: topic for topic in checklist.CRIMINAL + checklist.CIVIL}


@pytest.mark.parametrize(
    ("clause", "expected"),
    [
        ("被告已归还借款", "YES"),
        ("被告至今未归还借款", "NO"),
        ("原告请求判令被告归还借款", None),
        ("如被告归还借款", None),
        ("不在本市居住的那位被告归还借款", None),  # the negation is about something else
    ],
)
def test_only_a_plain_statement_has_a_polarity(clause, expected):
    assert polarity(clause, clause.index("归还")) == expected


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("是否适用缓刑", "判处拘役二个月，缓刑四个月。", "YES"),
        ("是否适用缓刑", "情节恶劣，不宜适用缓刑。", "NO"),
        ("是否适用缓刑", "辩护人建议适用缓刑。", None),
        ("是否适用缓刑", "对甲某适用缓刑，对乙某不适用缓刑。", None),
        ("罚金是多少", "判处拘役二个月，并处罚金人民币二千元。", "人民币二千元"),
        ("罚金是多少", "甲某并处罚金一千元；乙某并处罚金二千元。", None),
    ],
)
def test_the_checklist_labels_only_what_a_text_plainly_states(question, text, expected):
    answer = checklist.stated_answer(TOPICS[question], text)
    assert (answer and answer.text) == expected


@pytest.mark.parametrize("name", [name for name, topic in TOPICS.items() if topic.denials])
def test_a_denial_mentions_its_topic(name):
    assert all(re.search(TOPICS[name].mentioned, denial) for denial in TOPICS[name].denials.split("|"))


def test_a_phrase_is_asked_where_it_stands_and_where_its_object_is_missing():
    texts = ["被告已归还全部借款。", "被告未归还全部借款。", "被告已归还车辆。"]
    judgments = [Judgment(text, text, ()) for text in texts]
    assert [[phrase.answer for phrase in phrases_of(judgment)] for judgment in judgments[:2]] == [["YES"], ["NO"]]
    generated = [each for seed in range(20) for each in phrase_questions(judgments, Random(seed))]
    assert {each.answer.text for each in generated} == {"YES", "NO", ""}
    for text, question, answer in generated:
        stated = ("借款" in question) == ("借款" in text)
        assert answer.text == (("NO" if re.search("未|没有", text) else "YES") if stated else "")


def test_the_deciding_clause_is_taken_out_and_a_bare_date_takes_the_next_with_it():
    text = "双方原系同事。2031年3月5日，被告借款860元，丙某提供担保。"
    questions = (
        Question("1", "何时借款？", (Answer("2031年3月5日", 7),)),
        Question("2", "丙某是否提供担保？", (Answer("YES"),)),
    )
    asked = [(Judgment("j", text, questions), question) for question in questions]
    removed = [each.text for each in near_misses.answer_removed(asked, list(Kind))]
    assert removed == ["双方原系同事。丙某提供担保。", "双方原系同事。2031年3月5日，被告借款860元，"]


def test_generated_questions_depend_on_the_seed_alone_and_are_no_more_than_asked_for():
    judgments = demo.judgments("train", 40)
    first, again, other = (near_misses.near_misses(judgments, [], 100, seed) for seed in (0, 0, 1))
    assert first == again != other
    kinds = [question.kind for judgment in first for question in judgment.questions]
    assert len(kinds) <= 100
    assert {Kind.YES, Kind.UNANSWERABLE} <= set(kinds)


def test_a_generated_window_has_its_label_and_points_at_its_evidence():
    overrides = ["data.train=40", "model.max_length=96", "model.stride=8", "model.windows_per_question=1"]
    windows = built(*SMALL, *overrides, "+datamodule.near_misses=0.5")[2].training_examples()
    generated = [window for window in windows if window.question.id.startswith("generated")]
    assert 60 < len(generated) <= 120
    for window in generated:
        (answer,) = window.question.answers
        assert KINDS[window.target.kind] is answer.kind
        if answer.kind is not Kind.UNANSWERABLE:
            start, end = window.characters(window.target.start, window.target.end)
            assert start <= answer.evidence[0] < answer.evidence[1] <= end <= start + 81


def test_only_the_second_half_of_the_whole_judgments_is_trained_on_and_no_appendix(tmp_path):
    records = [
        {"text": "甲"},
        {"text": "乙"},
        {"text": "丙", "fd": "判处拘役。如不服本判决，可上诉。附：缓刑"},
        {"text": "丁"},
    ]
    judgments = unlabelled_judgments([save_lines(tmp_path / "a.jsonl", records)])
    assert [judgment.text for judgment in judgments] == ["判处拘役。", "丁"]
