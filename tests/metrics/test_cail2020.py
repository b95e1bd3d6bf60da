import pytest

from legal_nlp.metrics.cail2020 import score


def test_joint_scores_multiply_precisions_and_recalls():
    # Answer: P 2/4, R 2/2. Support: P 1/1, R 1/2. Joint: P 1/2, R 1/2.
    assert score("甲某乙方", {1}, "甲某", {1, 2}) == pytest.approx(
        {"answer_em": 0, "answer_f1": 200 / 3, "support_em": 0, "support_f1": 200 / 3, "joint_em": 0, "joint_f1": 50}
    )


def test_a_closed_answer_gets_no_credit_for_shared_letters():
    assert score("no", set(), "unknown", set())["answer_f1"] == 0


def test_a_right_refusal_with_no_support_is_perfect():
    assert set(score("Unknown.", set(), "unknown", set()).values()) == {100}


def test_missing_support_costs_the_joint_score_but_not_the_answer():
    values = score("甲某", None, "甲某", {1})
    assert (values["answer_f1"], values["support_f1"], values["joint_f1"]) == (100, 0, 0)
