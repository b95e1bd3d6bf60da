from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.papers.cjrc.corpus import CjrcDemo
from legal_nlp.papers.cjrc.noise import Noise
from legal_nlp.text.noise import corrupt

KINDS = ["dropped_punctuation", "dropped_characters", "wrong_characters"]
ALPHABET = "被告还款未不，。5𠮷"


@given(st.text(ALPHABET), st.text(ALPHABET, min_size=1), st.text(ALPHABET), st.sampled_from(KINDS), st.floats(0, 1))
def test_references_keep_their_kind_and_read_from_the_noisy_text(before, span, after, kind, rate):
    answers = (Answer(span, len(before)), Answer("NO"), Answer(""))
    clean = Judgment("1", before + span + after, (Question("q", "是否还款？", answers),))
    (noisy,) = Noise(kind, rate).apply([clean])
    moved, *closed = noisy.questions[0].answers
    assert noisy.text[moved.start : moved.start + len(moved.text)] == moved.text != ""
    assert tuple(closed) == answers[1:]
    assert [c for c in noisy.text if c in "未不"] == [c for c in clean.text if c in "未不"]


@pytest.mark.parametrize(("kind", "expected"), [(KINDS[0], "被告未还款5元"), (KINDS[1], "未，。")])
def test_each_kind_drops_its_own_characters(kind, expected):
    assert "".join(corrupt("被告未还款，5元。", kind, 1, Random(0))) == expected


def test_a_wrong_character_sounds_like_the_right_one():
    assert "".join(corrupt("元，5", "wrong_characters", 1, Random(0))) in ("渊，5", "冤，5", "垣，5")


@pytest.mark.parametrize("kind", KINDS)
def test_the_rate_is_the_share_that_is_damaged(kind):
    pieces = corrupt("款，" * 5000, kind, 0.2, Random(0))
    assert sum(piece not in ("款", "，") for piece in pieces) == pytest.approx(1000, abs=90)


@pytest.mark.parametrize("kind", KINDS)
def test_noise_is_seeded_and_reaches_passages_and_questions(kind):
    clean = CjrcDemo().split("test")[:5]
    noisy = Noise(kind, 0.5).apply(clean)
    assert Noise(kind, 0).apply(clean) == clean
    assert Noise(kind, 0.5).apply(clean[::-1])[::-1] == noisy != Noise(kind, 0.5, seed=1).apply(clean)
    assert all(a.text != b.text for a, b in zip(clean, noisy, strict=True))
    assert [q.text for j in clean for q in j.questions] != [q.text for j in noisy for q in j.questions]
    assert cjrc.score(noisy, {q.id: q.answers[0].text for j in noisy for q in j.questions}).figure("f1") == 100
