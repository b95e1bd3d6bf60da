"""Lightning's own parts, through a job and through a plain Trainer."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
import pytorch_lightning as pl
import torch
import yaml

import legal_nlp
from legal_nlp.errors import UserError
from legal_nlp.papers.cjrc.module import CjrcReader
from legal_nlp.training.config import compose
from legal_nlp.training.fgm import FGM
from legal_nlp.training.job import train
from legal_nlp.training.saved import load_model
from legal_nlp.training.trainer import quiet_lightning
from tests.support import SMALL, SUMMARIZER, load

QUIET = {"accelerator": "cpu", "logger": False, "enable_checkpointing": False, "enable_progress_bar": False}


def stock(name, **arguments):
    given = "".join(f",{key}:{value}" for key, value in arguments.items())
    return f"+callbacks.{name}={{_target_:pytorch_lightning.callbacks.{name}{given}}}"


def fit_of(runs):
    (folder,) = runs.glob("steps/*-fit-*")
    return folder


def test_stock_callbacks_combine_with_ours_and_the_best_epoch_is_saved(runs, capsys):
    overrides = ["callbacks=[fgm,best]", "logger=csv", "trainer.max_epochs=-1", "trainer.devices=auto"]
    overrides += ["optimizer.lr=0.03", "trainer.log_every_n_steps=1", "+trainer.num_sanity_val_steps=1"]
    overrides += [stock("EarlyStopping", monitor="validation/f1", mode="max", patience=2), stock("LearningRateMonitor")]
    overrides += [stock("ModelCheckpoint", monitor="validation/f1", mode="max"), stock("RichProgressBar")]
    run = train(compose([*SMALL, *overrides]))
    curve = [each["validation/f1"] for each in load(fit_of(runs) / "metrics.json")["validations"]]
    assert curve.index(max(curve)) == len(curve) - 3
    assert run.scores["validation/f1"] == pytest.approx(max(curve), abs=1e-3)
    (checkpoint,) = fit_of(runs).glob("checkpoints/*.ckpt")
    torch.testing.assert_close(
        CjrcReader.load_from_checkpoint(checkpoint).state_dict(), load_model(run.model).state_dict()
    )
    with next(runs.glob("csv/*/*/metrics.csv")).open() as file:
        assert {"train/loss", "validation/f1", "lr-AdamW/pg1"} <= set(next(csv.reader(file)))
    assert capsys.readouterr().out == ""


def test_tensorboard(runs):
    train(compose([*SMALL, "logger=tensorboard", "trainer.max_epochs=1"]))
    assert any(b"validation/f1" in file.read_bytes() for file in runs.glob("tensorboard/*/*/events*"))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["callbacks=best", "+trainer.limit_val_batches=0"], "needs validation"),
        ([stock("LearningRateMonitor")], "no logger"),
        ([stock("EarlyStopping", monitor="val_loss")], "validation/f1"),
        (["+callbacks.odd._target_=collections.Counter"], "no callback"),
    ],
)
def test_a_part_that_cannot_work_is_refused(overrides, message):
    with pytest.raises(UserError, match=message):
        train(compose([*SMALL, *overrides]))


@pytest.mark.parametrize("experiment", ["cjrc", "transformer_g", "bert_att"])
@pytest.mark.parametrize("through", ["datamodule", "loader"])
def test_a_limited_validation_scores_the_questions_that_it_saw(experiment, through):
    model, data = legal_nlp.build([f"experiment={experiment}", *SMALL, "data.validation=40"])
    given = {"datamodule": data} if through == "datamodule" else {"dataloaders": data.val_dataloader()}
    with quiet_lightning():
        pl.Trainer(limit_val_batches=1, **QUIET).validate(model, **given)
    records, seen = data.corpus.split("validation"), model.validation_scores.items
    every = model.task.score(records, model.predict(records)).items
    assert 0 < len(seen) < len(every)
    assert seen == every[: len(seen)]


def test_build_makes_the_first_stage_which_a_checkpoint_then_holds(runs, tmp_path):
    overrides = [*SUMMARIZER, "first_stage.folds=2", "model.max_length=4", "callbacks=fgm"]
    model, data = legal_nlp.build(overrides)
    assert len(list(runs.glob("steps/*"))) == len(model.first_stage) == 2
    with quiet_lightning():
        (trainer := pl.Trainer(max_steps=1, **QUIET)).fit(model, datamodule=data)
    assert any(isinstance(each, FGM) for each in trainer.callbacks)
    trainer.save_checkpoint(tmp_path / "end.ckpt")
    records = data.corpus.split("test")
    assert type(model).load_from_checkpoint(tmp_path / "end.ckpt").outputs(records) == model.outputs(records)


def test_a_plain_trainer_resumes_where_its_checkpoint_was(tmp_path):
    def fitted(steps, **resuming):
        model, data = legal_nlp.build([*SMALL, "optimizer.warmup=0", "datamodule.batch_size=12"])
        saving = pl.callbacks.ModelCheckpoint(tmp_path, "{step}", every_n_train_steps=1, save_top_k=-1)
        with quiet_lightning():
            pl.Trainer(max_steps=steps, **QUIET | {"enable_checkpointing": True}, callbacks=[saving]).fit(
                model, data, **resuming
            )
        return model.state_dict()

    whole = fitted(7)
    for step in (2, 4):  # within an epoch, and at its end
        torch.testing.assert_close(fitted(7, ckpt_path=tmp_path / f"step={step}.ckpt"), whole, atol=0, rtol=0)


def test_a_plain_trainer_logs_the_hyperparameters_and_its_checkpoint_keeps_fgm(tmp_path):
    model, data = legal_nlp.build([*SMALL, "callbacks=fgm", "fgm.epsilon=0.5", "model.n_best=7", "optimizer.lr=0.02"])
    logger = pl.loggers.CSVLogger(tmp_path)
    with quiet_lightning():
        trainer = pl.Trainer(max_steps=1, limit_val_batches=0, **QUIET | {"logger": logger})
        trainer.fit(model, data)
    logged = yaml.safe_load(Path(logger.log_dir, "hparams.yaml").read_text(encoding="utf-8"))
    assert (logged["n_best"], logged["optimization"]["lr"]) == (7, 0.02)
    trainer.save_checkpoint(tmp_path / "end.ckpt")
    restored = CjrcReader.load_from_checkpoint(tmp_path / "end.ckpt")
    assert [callback.epsilon for callback in restored.callbacks if isinstance(callback, FGM)] == [0.5]


def test_a_loaded_model_is_fitted_in_train_mode(small_run):
    model, modes = load_model(small_run.model), set()
    watch = pl.callbacks.LambdaCallback(
        on_train_batch_start=lambda *_: modes.update(m.training for m in model.modules())
    )
    assert not model.training
    with quiet_lightning():
        pl.Trainer(max_steps=1, limit_val_batches=0, callbacks=[watch], **QUIET).fit(model, legal_nlp.build(SMALL)[1])
    assert modes == {True}


HOST = """
import ctypes, json, logging, sys
import hydra, torch
import legal_nlp

def state():
    loggers = [logging.getLogger(name) for name in ("", "legal_nlp", "transformers")]
    return [torch.get_num_threads(), [(each.level, len(each.handlers)) for each in loggers[:2]], loggers[2].level]

def refuse(name, *more, load=ctypes.CDLL, **options):
    assert name is not None, "the allocator was touched"
    return load(name, *more, **options)

import transformers
torch.set_num_threads(3)
before, ctypes.CDLL = state(), refuse
for folder in sys.argv[2:]:
    model = legal_nlp.load(folder)
    model.summarize("本院认为，借款属实。") if "summarizer" in folder else model.ask("借款五千元。", "借款多少？")
with hydra.initialize(version_base="1.3"):
    legal_nlp.build(json.loads(sys.argv[1]))
    hydra.compose(overrides=["+still=here"])
print(json.dumps(state() == before))
"""


def test_neither_loading_nor_building_changes_the_host(small_run):
    models = [small_run.model, *(Path(__file__).parents[1] / "stored/format-1/models").iterdir()]
    line = [sys.executable, "-c", HOST, json.dumps([*SMALL, "pretraining=reading"]), *map(str, models)]
    assert json.loads(subprocess.check_output(line)) is True
