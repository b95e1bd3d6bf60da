"""Two CPU processes against one that accumulates the same micro-batches."""

import os
import signal

import pytest
import torch

from legal_nlp.errors import Stopped, UserError
from legal_nlp.papers.module import TrainedModule
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.saved import load_model
from tests.support import SMALL, load

# Six judgments or questions give each paper an even number of batches. Three do not divide between two processes.
SAME = [*SMALL, "data.train=6", "data.validation=3", "encoder.dropout=0", "trainer.max_epochs=2", "optimizer.lr=1e-3"]
PAPERS = {
    "cjrc": ["callbacks=fgm", "model.max_length=256", "datamodule.batch_size=9"],
    "transformer_g": ["callbacks=fgm", "model.max_length=256", "model.dropout=0", "datamodule.batch_size=3"],
    "bert_att": ["model.dropout=0", "datamodule.batch_size=3", "datamodule.yes_no=all", "data.validation=1"],
    "summarizer": ["first_stage=none", "model.max_length=8", "datamodule.batch_size=3"],
}


def fitted(run):
    return run.folder.with_name(load(run.folder / "step.json")["identity"]["fit"])


@pytest.mark.parametrize("paper", PAPERS)
def test_two_processes_make_the_update_of_one_and_score_each_question_once(paper, monkeypatch):
    overrides, gathered = [f"experiment={paper}", *SAME, *PAPERS[paper]], []
    log_dict = TrainedModule.log_dict
    monkeypatch.setattr(TrainedModule, "log_dict", lambda s, d: (gathered.append(s.validation_scores), log_dict(s, d)))
    alone, together = (
        train(compose([*overrides, each])) for each in ("trainer.accumulate_grad_batches=2", "trainer.devices=2")
    )
    assert alone.folder != together.folder
    torch.testing.assert_close(*(load_model(run.model).state_dict() for run in (alone, together)), atol=2e-4, rtol=0)
    assert [item.id for item in gathered[1].items] == [item.id for item in gathered[3].items]
    assert gathered[3].figures() == pytest.approx(gathered[1].figures(), abs=1e-2)


def test_they_are_one_run_that_saves_on_a_signal_and_resumes_exactly(runs, tmp_path, monkeypatch, caplog):
    overrides = [*(each for each in SMALL if each != "logger=none"), "trainer.devices=2", "datamodule.batch_size=7"]
    whole, step = train(compose(overrides)), TrainedModule.training_step
    assert [len(list(runs.glob(each))) for each in ("steps/*-fit-*", "wandb/offline-run-*")] == [1, 1]
    overrides += ["logger=none", f"paths.runs={tmp_path / 'broken'}"]

    def interrupted(self, batch, batch_idx):
        if (self.current_epoch, batch_idx) == (1, 1):
            os.kill(os.getpid(), signal.SIGTERM)
        return step(self, batch, batch_idx)

    with monkeypatch.context() as patch:
        patch.setattr(TrainedModule, "training_step", interrupted)
        with pytest.raises(Stopped):
            train(compose(overrides))
    caplog.set_level("INFO")
    resumed = train(compose(overrides))
    assert "Resuming" in caplog.text
    assert load(fitted(resumed) / "metrics.json") == load(fitted(whole) / "metrics.json")
    torch.testing.assert_close(*(load_model(run.model).state_dict() for run in (whole, resumed)), atol=0, rtol=0)


def test_a_helper_that_cannot_start_is_an_error_and_no_hang(monkeypatch):
    monkeypatch.setenv("PYTHONHOME", "nowhere")
    with pytest.raises(UserError, match="ended early"):
        train(compose([*SMALL, "trainer.devices=2"]))
