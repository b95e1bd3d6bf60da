from difflib import SequenceMatcher
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.metrics.cjrc import longest_common_substring, score

texts = st.text("甲乙丙1aA， ", max_size=8)


def plain_f1(guess, gold):
    guess, gold = ([c for c in text.lower() if c not in "， "] for text in (guess, gold))
    if not guess or not gold:
        return float(guess == gold)
    common = sum(min(guess.count(c), gold.count(c)) for c in set(guess))
    precision, recall = common / len(guess), common / len(gold)
    return common and 2 * precision * recall / (precision + recall)


@given(texts, st.lists(texts, min_size=2, max_size=4))
def test_f1_is_the_mean_of_leave_one_out_maxima(guess, golds):
    rests = [golds[:i] + golds[i + 1 :] for i in range(len(golds))]
    expected = fmean(max(plain_f1(guess, gold) for gold in rest) for rest in rests)
    assert score(guess, golds)["f1"] == pytest.approx(100 * expected)


@given(texts, texts)
def test_a_single_reference_is_compared_directly(guess, gold):
    assert score(guess, [gold])["f1"] == pytest.approx(100 * plain_f1(guess, gold))


@given(texts, texts)
def test_longest_common_substring_agrees_with_difflib(first, second):
    match = SequenceMatcher(None, first, second, autojunk=False).find_longest_match()
    assert longest_common_substring(first, second) == match.size


@pytest.mark.parametrize(
    ("guess", "golds", "em", "f1", "paper_f1"),
    [
        ("", [""], 100, 100, 100),
        (None, [""], 0, 0, 0),
        ("yes", ["YES"], 100, 100, 0),
        ("乙甲", ["甲乙"], 0, 100, 50),
        ("860元", ["860元", "无", "无"], 200 / 3, 200 / 3, 100),
    ],
)
def test_worked_examples(guess, golds, em, f1, paper_f1):
    assert score(guess, golds) == pytest.approx({"em": em, "f1": f1, "paper_f1": paper_f1})
