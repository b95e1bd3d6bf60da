from pathlib import Path

import pytest

from checks.corpus import documents
from checks.field_accuracy import Counts, labelled_judgments, scored_items, with_names
from checks.labelled_sample import draw
from tests.conftest import REAL_DATA

TEXT = "原告甲一，被告乙二、丙三。审判员丁 四"
AWARD = {"value": 700, "kind": "damages", "joint": False}
LABEL = {
    "outcome": "granted",
    "judges": [{"role": "审判员", "name": [16, 19]}],
    "defendants": [],
    "awards": [AWARD | {"payers": [[7, 9], [10, 12]], "payees": [[2, 4]]}],
}


def counts(metric, **predicted):
    label, total = with_names(LABEL, TEXT), Counts()
    total.add(scored_items(label | predicted)[metric], scored_items(label)[metric])
    return total.correct, total.predicted, total.labelled


def test_an_award_is_correct_once_and_only_with_all_its_payers():
    right, metric = AWARD | {"payers": ["丙三", "乙二"], "payees": ["甲一"]}, "awards: payers, payees and value"
    assert counts(metric, awards=[right, right]) == (1, 2, 1)
    assert counts(metric, awards=[right | {"payers": ["乙二"]}]) == (0, 1, 1)
    assert counts(metric, awards=[right | {"joint": True}]) == (1, 1, 1)
    assert counts("awards: also kind and joint", awards=[right | {"joint": True}]) == (0, 1, 1)


def test_a_null_costs_recall_and_not_precision():
    assert counts("outcomes", outcome=None) == (0, 0, 1)
    assert counts("outcomes", outcome="dismissed") == (0, 1, 1)


def test_the_spaces_in_a_name_make_no_difference():
    assert counts("judges", judges=[{"role": "审判员", "name": "丁四"}]) == (1, 1, 1)


@pytest.mark.real_data
def test_the_labels_are_those_of_the_seeded_sample():
    folder = Path(REAL_DATA) / "judgments"
    labelled = {(split, document) for split in ("dev", "held-out") for document, _ in labelled_judgments(folder, split)}
    assert labelled == set(draw(documents(folder)))
