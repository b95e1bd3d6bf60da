"""What users stored with a release must open in every later one. Never regenerate these files: add a migration."""

import shutil
import sys
from pathlib import Path

import pytest

import legal_nlp
from legal_nlp.tables.reproduce import dry_run, reproduce
from legal_nlp.tables.table import read_table
from tests.support import load

STORED = Path(__file__).parent / "stored/format-1"
SAID = load(STORED / "said.json")
# Those two answers gave a part of a figure, which is now made whole.
SAID["tiny/reader"][0] += "60元"
SAID["models/transformer_g"][0] = "2" + SAID["models/transformer_g"][0]
TEXT = "2016年3月5日，被告人韩某盗走一部手机。经鉴定，被盗财物价值3860元。"


@pytest.fixture(autouse=True)
def stored_runs(runs, monkeypatch, as_stamped):
    shutil.copytree(STORED / "runs", runs)
    monkeypatch.chdir(STORED)


@pytest.mark.parametrize("name", SAID)
def test_a_stored_model_says_what_it_said(name):
    model = legal_nlp.load(name, "cpu", "fp32")
    if "summarizer" in name:
        assert [model.summarize(TEXT).summary] == SAID[name]
    else:
        answer = model.ask(TEXT, "被盗财物价值多少？")
        assert [answer.answer, answer.confidence] == pytest.approx(SAID[name], abs=1e-4)


@pytest.mark.usefixtures("released_demo")
def test_a_stored_table_is_made_again_from_its_steps_with_no_training():
    assert {state for *_, state in dry_run("tiny.yaml")} == {"reused"}
    before, now = read_table(STORED / "runs/tables/tiny/demo/table.json"), reproduce("tiny.yaml")
    assert now.rows[0].metrics["validation/f1"].mean == pytest.approx(before.rows[0].metrics["validation/f1"].mean)
    assert now.rows[0].steps == before.rows[0].steps


def test_a_stored_run_of_a_users_own_subclass_is_reused_and_its_model_says_what_it_said(runs, tmp_path, monkeypatch):
    own = STORED.with_name("own-code")
    shutil.copytree(own / "runs", runs, dirs_exist_ok=True)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.chdir(tmp_path)  # where only the model's own copy of the code can be found
    answer = legal_nlp.load("own/weighted", "cpu", "fp32", trust_code=True).ask(TEXT, "被盗财物价值多少？")
    assert [answer.answer, answer.confidence] == pytest.approx(load(own / "said.json")["own/weighted"], abs=1e-4)
    monkeypatch.chdir(own)
    assert {state for *_, state in dry_run("own.yaml")} == {"reused"}
    assert reproduce("own.yaml").rows[0].steps == read_table(own / "runs/tables/own/demo/table.json").rows[0].steps
