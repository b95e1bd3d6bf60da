import math
from random import Random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.nn.sources import FromScratch
from legal_nlp.papers.cjrc.best import locating, locator
from legal_nlp.papers.cjrc.best.locating import BLOCK, block_features, block_probs, most_probable_windows
from legal_nlp.papers.cjrc.best.locator import Locator
from legal_nlp.papers.cjrc.module import CjrcReader
from legal_nlp.text.windows import slide
from tests.support import corpus_of

FILLER = "甲乙丙丁戊己庚辛"


def ids(most):
    return st.lists(st.integers(0, 5), max_size=most).map(lambda each: np.array(each, np.int64))


@given(ids(40).filter(len), ids(5).filter(len))
def test_a_feature_sums_the_nearness_of_the_questions_tokens(passage, question):
    features = block_features(Locator(6).tables(), passage, question).reshape(-1, locating.KERNELS, locating.WEIGHTINGS)
    for place, own in enumerate(features):
        middle, weight = place * BLOCK + BLOCK // 2, 6 / (2 * len(question) - 1)
        last = [max((i for i in range(min(middle, len(passage))) if passage[i] == t), default=None) for t in question]
        expected = sum(weight * math.exp((at - middle) / 6) for at in last if at is not None)
        assert own[0, 0] == pytest.approx(expected, abs=1e-4)


@given(ids(60).filter(len), ids(5))
def test_it_predicts_by_the_scores_that_it_is_fitted_on(passage, question):
    model, generator = Locator(6), torch.Generator().manual_seed(0)
    model.slots.copy_(torch.arange(6))
    fitted = [
        each.normal_(std=0.2, generator=generator)
        for each in (model.weights, model.question_vectors, model.passage_vectors)
    ]
    example = locator._example(model.tables(), locator._Pair(passage, question, range(1), ""))
    first = math.exp(-locator._loss(example, *fitted))
    assert block_probs(model.tables(), passage, question)[0] == pytest.approx(first, abs=5e-3)


def test_a_long_text_is_scored_in_parts_to_the_same_result(monkeypatch):
    passage, tables = np.random.default_rng(0).integers(6, size=99), Locator(6).tables()
    whole = block_features(tables, passage, passage[:4])
    monkeypatch.setattr(locating, "BLOCKS_AT_ONCE", 7)
    np.testing.assert_allclose(block_features(tables, passage, passage[:4]), whole, atol=1e-5)


@given(st.integers(1, 200), st.integers(1, 50), st.integers(1, 20), st.integers(1, 4), st.floats(0, 1))
def test_the_chosen_windows_are_distinct_and_in_order(length, room, stride, most, enough):
    windows, chances = slide(length, room, stride), np.random.default_rng(length).dirichlet([0.3] * -(-length // BLOCK))
    chosen = most_probable_windows(windows, chances, most, enough)
    starts = [window.start for window, _ in chosen]
    assert starts == sorted(set(starts))
    assert 1 <= len(chosen) <= most
    assert all(window in windows and 0 <= share < 1.001 for window, share in chosen)
    assert len(most_probable_windows(windows, chances, most, 1)) == min(most, len(windows))


@pytest.mark.parametrize(("enough", "holding"), [(0.5, [300]), (0.75, [100, 300]), (0.95, [100, 300, 500])])
def test_it_reads_on_until_the_answer_is_likely_to_have_been_seen(enough, holding):
    chances = np.zeros(150)
    chances[[100 // BLOCK, 300 // BLOCK, 500 // BLOCK]] = 0.3, 0.6, 0.1
    chosen = most_probable_windows(slide(600, 40, 8), chances, 4, enough)
    assert [at for window, _ in chosen for at in (100, 300, 500) if at in window] == holding


def dated(number):
    """Nothing in the question stands in the text, so overlap cannot find the answer."""
    rng = Random(number)
    before, after = ("".join(rng.choices(FILLER, k=rng.randint(20, 150))) for _ in range(2))
    question = Question(str(number), "何时", (Answer("正月初九", len(before)),))
    return Judgment(str(number), f"{before}正月初九{after}", (question,), cause="甲乙"[number % 2])


def test_it_learns_what_kind_of_words_a_question_wants():
    encoder = FromScratch(width=8).build([FILLER, "何时正月初九"])
    reader = CjrcReader(encoder, max_length=37, stride=4, max_question_length=2, windows_per_question=1, locator=True)

    def found():
        return sum(
            "正月初九" in w.text[w.char_span.start : w.char_span.stop]
            for w in reader.prepare([*map(dated, range(300, 320))])
        )

    before = found()
    reader.fit_auxiliary(corpus_of([*map(dated, range(200))]))
    assert (before < 10, found()) == (True, 20)
