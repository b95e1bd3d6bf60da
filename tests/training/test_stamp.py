"""Which edits to our own code rename which steps."""

import json
from functools import cache

import pytest

from checks.stamp import hidden_changes
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps import stamp
from legal_nlp.training.steps.plan import plan
from tests.papers.test_pinned_losses import PINNED

EXPERIMENTS = ("cjrc", "transformer_g", "bert_att", "summarizer")


def test_the_code_and_the_pinned_losses_are_as_they_were_stamped():
    """If this fails, run: python -m checks.stamp"""
    stamped, pinned = json.loads(stamp.STAMP.read_bytes()), json.loads(PINNED.read_bytes())
    assert stamp.current_files() == stamped["files"]
    assert {case: pytest.approx(pin["losses"], rel=2e-4) for case, pin in stamped["pins"].items()} == pinned


def test_changed_losses_can_be_stamped_only_under_a_new_step_name():
    before = {case: {"step": "old", "losses": [2.0, 1.0]} for case in ("same", "changed", "renamed")}
    now = before | {"changed": {"step": "old", "losses": [2.0, 1.1]}, "renamed": {"step": "new", "losses": [3.0, 1.0]}}
    assert hidden_changes(before, now) == ["changed"]


@cache
def code_of_steps():
    """For each experiment, the files that would rename its fit and its validation step if they were edited."""
    small = ["data.train=4", "data.validation=4", "data.test=4", "trainer=cpu", "precision=fp32"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stamp, "stamped_files", dict)
        plans = {name: plan(recipe_of([f"experiment={name}", *small])) for name in EXPERIMENTS}
    return {name: (p.fit.identity["code"], p.evaluations["validation"].identity["code"]) for name, p in plans.items()}


@pytest.mark.parametrize(
    ("module", "retrained", "rescored"),
    [
        ("papers.cjrc.module", ["cjrc"], ["cjrc"]),
        ("papers.transformer_g.module", ["transformer_g"], ["transformer_g"]),
        ("nn.encoder", EXPERIMENTS, EXPERIMENTS),
        ("training.steps.fit", EXPERIMENTS, []),
        ("papers.cjrc.best.cues", ["cjrc"], ["cjrc"]),
        ("training.upstream", EXPERIMENTS, []),
        ("metrics.confidence", [], EXPERIMENTS),
        ("training.steps.store", [], []),
    ],
)
def test_an_edit_renames_the_steps_that_run_the_file(module, retrained, rescored):
    for stage, expected in enumerate([retrained, rescored]):
        assert [name for name, code in code_of_steps().items() if f"legal_nlp.{module}" in code[stage]] == [*expected]


def test_the_document_readers_and_the_judgment_parser_rename_no_fit_of_a_paper():
    modules = {module for fit, _ in code_of_steps().values() for module in fit}
    assert not [module for module in modules if module.startswith(("legal_nlp.documents", "legal_nlp.judgments"))]
