"""The registry of fields, and the tables and explanations that it drives."""

from dataclasses import fields as attributes

import pytest

from legal_nlp.judgments import explain, extract
from legal_nlp.judgments.fields import FIELDS
from legal_nlp.judgments.records import Fields
from legal_nlp.judgments.rules import transitions
from legal_nlp.judgments.tables import TABLES
from tests.judgments.samples import KINDS, LOAN, civil, text_of
from tests.judgments.test_rules import RULES

TEXTS = [LOAN, *map(text_of, KINDS.values()), "今天有雨。"]


def test_the_registry_has_every_key_of_the_record():
    assert {*FIELDS, "places", "warnings"} == {attribute.name for attribute in attributes(Fields)}


@pytest.mark.parametrize("name", TABLES)
def test_each_cell_has_its_column_s_type(name):
    table = TABLES[name]
    rows = [row for text in TEXTS for row in table.rows(extract(text))]
    assert rows
    for row in rows:
        assert list(row) == list(table.columns)
        assert all(cell is None or type(cell) is table.columns[column] for column, cell in row.items())


def test_a_long_table_repeats_what_its_rows_are_grouped_by():
    (row,) = TABLES["defendants"].rows(extract(text_of(KINDS["theft"])))
    expected = {
        "court": "白鹭县人民法院",
        "year": 2021,
        "name": "严某",
        "months": 14,
        "suspended_months": 24,
        "fine": 3000,
    }
    assert row.items() >= expected.items()


@pytest.mark.parametrize(
    ("ruling", "claim", "expected"),
    [
        ("陆某偿还韩某本金700元、利息50.5元。", "判令还款900元。", (750.5, 900)),
        ("驳回韩某的诉讼请求。", "判令还款900元。", (0, 900)),
        ("驳回韩某的诉讼请求。", "判令腾退房屋。", (None, None)),
        ("陆某偿还韩某700美元。", "判令还款900美元。", (None, None)),  # the totals are in yuan
    ],
)
def test_a_document_s_row_has_its_totals(ruling, claim, expected):
    (row,) = TABLES["documents"].rows(extract(civil(ruling, claim)))
    assert (row["awarded"], row["claimed"]) == expected


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_every_section_and_value_is_explained_by_a_rule_that_exists(text):
    rows = (*transitions.APPEAL, *transitions.RETRIAL, *transitions.SENTENCE_REVIEW, *transitions.COMMUTATION)
    known = {rule.name for rule in RULES} | {f"transitions.{row.name}" for row in rows}
    fields, explanations = extract(text), explain(text)
    assert {explanation.field for explanation in explanations} == {name for name in FIELDS if getattr(fields, name)}
    assert [e.value for e in explanations if e.field == "sections"] == [section.name for section in fields.sections]
    assert {name for explanation in explanations for name in explanation.rule.split(" + ")} <= known


def test_an_explanation_points_at_the_words_that_the_rule_read():
    (award,) = (explanation for explanation in explain(LOAN) if explanation.field == "awards")
    assert (LOAN[award.start : award.end], award.rule) == ("158000元", "payments.pays")
