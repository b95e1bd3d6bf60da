import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import corpus_bleu

from legal_nlp.metrics.dureader import METRICS, score
from legal_nlp.metrics.scores import Item, Scores

# NLTK counts one n-gram in a text that is too short to have any, so these have at least four characters.
texts = st.text("甲乙", min_size=4, max_size=12)


@pytest.mark.filterwarnings("ignore:\\nThe hypothesis contains 0 counts")
@given(st.lists(st.tuples(texts, st.lists(texts, min_size=1, max_size=3)), min_size=1, max_size=5))
def test_bleu_agrees_with_nltk(corpus):
    items = [Item(str(i), str(i), (), score(guess, golds)) for i, (guess, golds) in enumerate(corpus)]
    expected = corpus_bleu([[list(gold) for gold in golds] for _, golds in corpus], [list(g) for g, _ in corpus])
    assert Scores(METRICS, items).figure("bleu4") == pytest.approx(100 * expected, abs=1e-6)


def test_rouge_l_takes_precision_and_recall_from_different_references():
    assert score("甲 乙丙丁", ["甲乙", "甲乙丙丁戊己庚辛"])["rouge_l"] == pytest.approx(100)


def test_rouge_l_weighs_recall_by_beta():
    assert score("甲乙", ["甲乙丙丁"])["rouge_l"] == pytest.approx(100 * 2.44 * 0.5 / (0.5 + 1.44))


def test_the_empty_answer_scores_zero():
    assert Scores(METRICS, [Item("1", "1", (), score("", ["甲乙"]))]).figures() == {"bleu4": 0, "rouge_l": 0}
