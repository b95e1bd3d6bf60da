import threading

import pytest
import safetensors.torch
import torch

from legal_nlp.errors import UserError
from legal_nlp.papers.cjrc.module import CjrcReader
from legal_nlp.training.config import compose, quote, resolve
from legal_nlp.training.job import train
from legal_nlp.training.parsing import parse, recipe_of
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.steps.store import Store
from tests.support import SMALL, load


@pytest.fixture
def passes(monkeypatch):
    """Counts training passes, and cuts the power at the one whose number is `fail_at`."""
    loss = CjrcReader.loss

    def counted(self, batch):
        counted.count += self.training
        if self.training and counted.count == counted.fail_at:
            raise ConnectionAbortedError("power cut")
        return loss(self, batch)

    counted.count, counted.fail_at = 0, None
    monkeypatch.setattr(CjrcReader, "loss", counted)
    return counted


def fitted(cfg):
    recipe = parse(resolve(cfg))
    return Store(recipe.runtime.runs).folder(plan(recipe).fit)


def test_a_run_folder_is_whole(small_run):
    files = {"config.yaml", "metrics.json", "predictions.json", "provenance.json", "scores.json", "step.json", "model"}
    assert {path.name for path in small_run.folder.iterdir()} == files | {"n_best.json"}
    assert load(small_run.folder / "metrics.json")["f1"] == small_run.scores["validation/f1"]
    assert load(small_run.folder / "provenance.json").keys() >= {"commit", "versions", "hardware", "seconds"}
    assert not list(small_run.folder.parent.rglob("*.ckpt"))


def test_test_is_scored_only_on_request_and_nothing_is_trained_twice(passes):
    first = train(compose(SMALL))
    trained = passes.count
    tested, decoded = train(compose([*SMALL, "test=true"])), train(compose([*SMALL, "model.max_answer_length=1"]))
    assert passes.count == trained > 0
    assert ("test/f1" in first.scores, "test/f1" in tested.scores) == (False, True)
    assert load(decoded.model / "config.json")["settings"]["max_answer_length"] == 1
    assert load(first.model / "config.json")["settings"]["max_answer_length"] == 55


def test_validation_during_training_scores_what_the_saved_model_scores():
    cfg = compose([*SMALL, "data.train=30"])
    scores = train(cfg).scores
    last = load(fitted(cfg) / "metrics.json")["validations"][-1]
    assert {name: last[name] for name in scores} == pytest.approx(scores, abs=1e-3)


def assert_resumes_exactly(overrides, passes, fail_at, tmp_path, tolerance=0):
    overrides = [*SMALL, "encoder.dropout=0.2", "datamodule.batch_size=12", *overrides]
    unbroken = compose([*overrides, f"paths.runs={quote(str(tmp_path / 'unbroken'))}"])
    broken = compose([*overrides, "checkpoint_seconds=0"])
    train(unbroken)
    whole, passes.count, passes.fail_at = passes.count, 0, fail_at
    with pytest.raises(ConnectionAbortedError):
        train(broken)
    passes.count, passes.fail_at = 0, None
    train(broken)
    assert 0 < passes.count < whole
    folders = [fitted(broken), fitted(unbroken)]
    resumed, expected = (load(folder / "metrics.json") for folder in folders)
    assert resumed["losses"] == pytest.approx(expected["losses"], rel=0, abs=tolerance)
    assert [scores["step"] for scores in resumed["validations"]] == [s["step"] for s in expected["validations"]]
    weights = (safetensors.torch.load_file(folder / "model/encoder/model.safetensors") for folder in folders)
    torch.testing.assert_close(*weights, rtol=0, atol=tolerance)


@pytest.mark.parametrize("fail_at", [2, 4, 5, 7, 8], ids="pass {} of two epochs of 4".format)
def test_an_interrupted_run_resumes_exactly(passes, fail_at, tmp_path):
    assert_resumes_exactly([], passes, fail_at, tmp_path)


def test_it_resumes_exactly_after_an_epoch_that_was_cut_short(passes, tmp_path):
    assert_resumes_exactly(["+trainer.limit_train_batches=3"], passes, 4, tmp_path)


def test_it_resumes_exactly_with_fgm_and_accumulation(passes, on_hardware, tmp_path):
    overrides = [*on_hardware, "callbacks=fgm", "trainer.accumulate_grad_batches=2", "+trainer.deterministic=true"]
    try:
        assert_resumes_exactly(overrides, passes, 15, tmp_path)
    finally:
        torch.use_deterministic_algorithms(False)


def test_a_loss_that_is_not_finite_fails_the_run(monkeypatch, runs):
    loss = CjrcReader.loss
    monkeypatch.setattr(CjrcReader, "loss", lambda self, batch: loss(self, batch) * torch.nan)
    with pytest.raises(UserError, match="loss became nan at batch 1"):
        train(compose(SMALL))
    assert not list(runs.rglob("step.json"))


def test_a_second_command_waits_for_the_step_in_the_making(runs):
    step, store, order = plan(recipe_of(SMALL)).fit, Store(runs), []

    def second():
        with store.lock(step):
            order.append("second")

    with store.lock(step):
        thread = threading.Thread(target=second)
        thread.start()
        thread.join(0.2)
        order.append("first")
    thread.join()
    assert order == ["first", "second"]
