from itertools import combinations
from random import Random
from statistics import fmean

from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Indel

from legal_nlp.data.demo import cjrc as demo
from legal_nlp.text.spans import closest_span


@given(st.lists(st.text("甲乙丙😀", min_size=1, max_size=12), min_size=1, max_size=4), st.data())
def test_an_answer_that_stands_in_a_text_is_found_exactly(texts, data):
    text = data.draw(st.sampled_from(texts))
    start = data.draw(st.integers(0, len(text) - 1))
    answer = text[start : data.draw(st.integers(start + 1, len(text)))]
    match = closest_span(texts, ["丁甲丁", answer, ""])
    assert (match.similarity, texts[match.text][match.start : match.end]) == (1, answer)


def test_the_width_of_punctuation_does_not_count():
    assert closest_span(["无关", "答:先登录,再提交(见下)。完"], ["先登录，再提交（见下）"]) == (1, 1, 2, 13)


def test_texts_that_share_nothing_have_no_span():
    assert closest_span(["甲乙", ""], ["丙", " "]) is None


def test_it_comes_close_to_trying_every_span():
    rng, losses = Random(0), []
    for judgment in demo.judgments("train", 40):
        text, start = judgment.text[:90], rng.randrange(50)
        answer = "".join(rng.choice([c, c, c, c, c, c, "", c + "呀"]) for c in text[start : start + rng.randint(8, 40)])
        match = closest_span([text], [answer])
        best = max(Indel.normalized_similarity(text[a:b], answer) for a, b in combinations(range(len(text) + 1), 2))
        losses.append(best - Indel.normalized_similarity(text[match.start : match.end], answer))
    assert fmean(losses) < 0.04
