import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data.cjrc import Kind
from legal_nlp.metrics.cjrc import score
from legal_nlp.nn.spans import best_spans
from legal_nlp.papers.cjrc.decoding import AnswerDecoder, TextSpan, WindowOutput, expected_f1


@given(st.lists(st.booleans(), min_size=1, max_size=14), st.integers(1, 25), st.integers(1, 16), st.integers(0, 99))
def test_best_spans_are_those_of_an_exhaustive_search(allowed, n_best, max_length, seed):
    start, end = torch.randn(2, len(allowed), dtype=torch.float64, generator=torch.Generator().manual_seed(seed))
    places = [i for i, ok in enumerate(allowed) if ok]
    every = [(i, j, math.exp(start[i] + end[j])) for i in places for j in places if 0 <= j - i < max_length]
    (found,) = best_spans(start[None], end[None], torch.tensor([allowed]), n_best, max_length)
    assert found == sorted(every, key=lambda span: -span[2])[:n_best]


def window(first_token, kinds, *spans):
    return WindowOutput("1", first_token, dict(zip(Kind, kinds, strict=True)), [TextSpan(*span) for span in spans])


def test_one_window_that_answers_outweighs_many_that_refuse():
    refusing = [window(i, (0.01, 0, 0, 0.99), (0, 1, 1.0)) for i in range(5)]
    reading = AnswerDecoder().merge("甲乙丙丁", [*refusing, window(5, (0.6, 0.1, 0, 0.3), (2, 4, 0.5))])
    assert (reading.kind, reading.answer) == (Kind.SPAN, "丙丁")
    assert reading.n_best[0] == pytest.approx((2, 4, 0.3))


@pytest.mark.parametrize(("kinds", "answer"), [((0, 1, 0, 0), "YES"), ((0, 0, 1, 0), "NO"), ((0, 0, 0, 1), "")])
def test_closed_answers_have_the_submissions_spelling(kinds, answer):
    assert AnswerDecoder().merge("甲乙", [window(0, kinds, (0, 1, 1.0))]).answer == answer


def test_the_n_best_repeat_no_text():
    windows = [window(0, (1, 0, 0, 0), (0, 1, 0.5), (1, 2, 0.1)), window(1, (1, 0, 0, 0), (2, 3, 0.6), (1, 2, 0.2))]
    assert AnswerDecoder().merge("甲乙甲", windows).n_best == [(2, 3, 0.6), (1, 2, 0.2)]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 3), st.floats(0.01, 1)), min_size=1, max_size=6))
def test_expected_f1_is_the_official_f1_averaged_over_the_spans(drawn):
    text, spans = "甲乙甲丙𠮷乙乙丁", [TextSpan(start, start + length, p) for start, length, p in drawn]
    total = sum(span.probability for span in spans)
    expected = [sum(score(text[a:b], [text[c:d]])["f1"] * p for c, d, p in spans) / total / 100 for a, b, _ in spans]
    assert expected_f1(text, spans).tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("decoder", "answer", "confidence"),
    [
        (AnswerDecoder(), "甲", 0.5 * 0.4),
        (AnswerDecoder(by_expected_f1=True), "丙丁戊", 0.5 * (0.3 + 0.3 * 0.8)),
        (AnswerDecoder(by_expected_f1=True, refusal_bias=0.5), "", 0.2),
        (AnswerDecoder(no_bias=2), "NO", 0.1),
    ],
)
def test_a_decoder_weighs_the_kinds_and_leaves_the_confidence_unbiased(decoder, answer, confidence):
    windows = [window(0, (0.5, 0.2, 0.1, 0.2), (0, 1, 0.4), (2, 5, 0.3), (2, 4, 0.3))]
    reading = decoder.merge("甲乙丙丁戊", windows)
    assert (reading.answer, reading.confidence) == (answer, pytest.approx(confidence))
