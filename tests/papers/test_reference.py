"""The page of reference: its classes run, and its fields exist."""

import re

import pytest

from legal_nlp.files import PROJECT
from legal_nlp.papers.cjrc.corpus import CjrcDemo
from tests.papers.models import built

PAGE = (PROJECT / "docs/reference.md").read_text(encoding="utf-8")
SECTIONS = {"The CJRC reader": "CjrcReader", "TransformerG": "TransformerG", "BERT_Att": "BertAtt", "XNTL": "Xntl"}


@pytest.fixture(scope="module")
def classes():
    namespace = {}
    for code in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(code, namespace)
    return namespace


@pytest.mark.parametrize("section", SECTIONS)
def test_each_field_has_as_many_dimensions_as_the_page_says(section):
    _, model, datamodule = built(SECTIONS[section])
    batch = model.collate([datamodule.training_examples()[0]])
    table = re.search(rf"\*\*{section}\*\*.*?\n\n(\|.*?)\n\n", PAGE, re.DOTALL)[1]
    rows = re.findall(r"^\| (`.*?) \| \((.*?),?\) \|", table, re.MULTILINE)
    assert len(rows) == table.count("\n") - 1
    values = {"batch": batch, "output": model(batch)}
    for names, shape in rows:
        assert {eval(name, values).ndim for name in re.findall("`(.*?)`", names)} == {shape.count(",") + 1}


def test_the_second_pass_adds_to_the_loss_and_leaves_the_batch_as_it_was(classes):
    _, plain, datamodule = built("CjrcReader")
    model = classes["Consistent"](**plain.arguments)
    model.load_state_dict(plain.state_dict())
    batch = model.collate(datamodule.training_examples())
    ids = batch.ids.clone()
    assert model.eval().loss(batch) != plain.eval().loss(batch)
    assert batch.ids.equal(ids)


def test_the_heuristic_baseline_is_scored(classes):
    model, records = classes["AlwaysYes"](), CjrcDemo().split("test")
    assert model.task.score(records, model.predict(records)).flat("test")["test/f1/yes"] == 100
