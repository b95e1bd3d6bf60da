import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from legal_nlp.data.sfzy import TASK, Judgment
from legal_nlp.metrics.sfzy import score

# The same texts as English words, which rouge-score's own tokenizer keeps.
WORDS = str.maketrans({"甲": "a ", "乙": "b ", "丙": "c ", "。": "d "})
texts = st.text("甲乙丙。 \n", max_size=15)


@given(texts, texts)
def test_scores_are_those_of_rouge_score_on_the_same_tokens(guess, gold):
    theirs = RougeScorer(["rouge1", "rouge2", "rougeL"]).score(gold.translate(WORDS), guess.translate(WORDS))
    one, two, longest = (100 * value.fmeasure for value in theirs.values())
    expected = {"rouge1": one, "rouge2": two, "rouge_l": longest, "score": 0.2 * one + 0.4 * two + 0.4 * longest}
    expected |= {"rouge1_recall": 100 * theirs["rouge1"].recall, "rouge2_recall": 100 * theirs["rouge2"].recall}
    assert score(guess, gold) == pytest.approx(expected)


@pytest.mark.parametrize("repeats", [1, 3000])
def test_identical_chinese_texts_score_100_at_any_length(repeats):
    text = "被告应当归还借款。" * repeats
    assert list(score(text, text).values()) == pytest.approx([100] * 6)


def test_recall_and_words():
    recalls = {"rouge1_recall": 50, "rouge2_recall": 100 / 3}
    assert score("甲乙", "甲乙丙丁", recall=True) == pytest.approx(
        {"rouge1": 50, "rouge2": 100 / 3, "rouge_l": 200 / 3, "score": 50} | recalls
    )
    assert score("被告 还款", "原告还款", words=True)["rouge1"] == pytest.approx(50)


def test_unsupported_is_a_share_of_all_the_figures():
    judgments = [Judgment(name, "借1元、2元、3元。", "还款") for name in "abc"]
    assert TASK.score(judgments, {"a": "1元2元3元", "b": "4元", "c": "还款"}).figure("unsupported") == 25
