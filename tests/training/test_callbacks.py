"""Our callbacks, beside the ones of Lightning that they have to work with."""

import copy
import logging

import pytest
import pytorch_lightning as pl
import torch

import legal_nlp
from legal_nlp.errors import UserError
from legal_nlp.papers.cjrc.module import CjrcReader
from legal_nlp.training.callbacks.resuming import SeedEachBatch
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.saved import load_model
from legal_nlp.training.trainer import quiet_lightning
from tests.support import SMALL, built, load
from tests.training.own_classes import Interrupt, Unfreeze
from tests.training.test_lightning import QUIET, fit_of, stock

OWN = "tests.training.own_classes"


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_with_weight_averaging_the_best_epoch_is_scored_and_saved_with_its_averaged_weights(runs, precision):
    overrides = [*SMALL, f"precision={precision}", "trainer.max_epochs=3", "optimizer.lr=0.03", "callbacks=best"]
    overrides += ["callbacks.best.monitor=validation/loss", stock("EMAWeightAveraging", decay=0.5)]
    overrides += [stock("ModelCheckpoint", save_top_k=-1)]  # Lightning's own record of each epoch's average
    run = train(compose(overrides))
    validations = load(fit_of(runs) / "metrics.json")["validations"]
    losses = [validation["validation/loss"] for validation in validations]
    assert losses.index(max(losses)) == 0
    (first_epoch,) = fit_of(runs).glob("checkpoints/epoch=0-*")  # the best, since the mode is max
    model = load_model(run.model)
    torch.testing.assert_close(model.state_dict(), CjrcReader.load_from_checkpoint(first_epoch).state_dict())
    assert run.scores["validation/f1"] == pytest.approx(validations[0]["validation/f1"], abs=1e-3)
    batch = model.collate(built(*SMALL)[2].held_out_examples())
    with torch.no_grad():
        assert float(model.loss(batch)) == pytest.approx(losses[0], rel=1e-5 if precision == "fp32" else 5e-3)


def gradient_warnings(caplog):
    return [r.getMessage() for r in caplog.records if r.levelno == logging.WARNING and "no gradient" in r.getMessage()]


@pytest.mark.parametrize("steps", [2, 22])
def test_trainable_weights_that_get_no_gradient_are_named_once(caplog, steps):
    limits = ["trainer.max_epochs=-1", f"+trainer.max_steps={steps}", "+trainer.limit_val_batches=0"]
    train(compose([*SMALL, *limits, f"model._target_={OWN}.WithSpareLayers"]))
    (warning,) = gradient_warnings(caplog)
    assert f"first {min(steps, 20)} steps" in warning
    assert ": spare.weight, spare.bias. " in warning


PRUNING = {"pruning_fn": "l1_unstructured", "amount": 0.3}
REFUSED = {
    "BackboneFinetuning": [stock("BackboneFinetuning")],
    "BaseFinetuning": [stock("BaseFinetuning")],
    "BasePredictionWriter": [stock("BasePredictionWriter")],
    "BatchSizeFinder": [stock("BatchSizeFinder")],
    "OnExceptionCheckpoint": [stock("OnExceptionCheckpoint", dirpath="crashes")],
    "EarlyStopping": [stock("EarlyStopping")],  # with no monitor
    "make_pruning_permanent": [stock("ModelPruning", **PRUNING, make_pruning_permanent=False)],
    "ModelPruning": [stock("ModelPruning", **PRUNING), "callbacks=best"],
    "StochasticWeightAveraging": [stock("StochasticWeightAveraging", swa_lrs=0.01), "callbacks=best"],
    "SpikeDetection": [stock("SpikeDetection", rtol=1e-9, mode="max")],  # which finds a spike
    "AsyncCheckpointIO": ["+trainer.plugins._target_=pytorch_lightning.plugins.AsyncCheckpointIO"],
    "plugins": ["+trainer.plugins=async"],
    "limit_test_batches": ["+trainer.limit_test_batches=0"],
    "limit_predict_batches": ["+trainer.limit_predict_batches=1"],
    "barebones": ["+trainer.barebones=true"],
    "model_registry": ["+trainer.model_registry=mine"],
    "val_check_interval": ["+trainer.val_check_interval=99"],
    "limit_train_batches": ["+trainer.limit_train_batches=0"],
    "gradient_clip_val": ["trainer.gradient_clip_val=high"],
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_a_job_cannot_honour_is_refused_by_name(name, tmp_path, runs, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match=name):
        train(compose([*SMALL, *REFUSED[name]]))
    assert list(tmp_path.iterdir()) == [runs]


def test_a_profiler_and_a_model_summary_are_shown_and_change_no_weight(caplog):
    quick = [*SMALL, "trainer.max_epochs=1"]
    plain = load_model(train(compose(quick)).model).state_dict()
    logging.getLogger("pytorch_lightning").addHandler(caplog.handler)
    try:
        profiled = train(compose([*quick, "+trainer.profiler=pytorch", stock("ModelSummary")]))
    finally:
        logging.getLogger("pytorch_lightning").removeHandler(caplog.handler)
    assert [text in caplog.text for text in ("Profiler Report", "Trainable params", "GPU available")] == [1, 1, 0]
    torch.testing.assert_close(load_model(profiled.model).state_dict(), plain, atol=0, rtol=0)


def test_a_plain_trainer_names_them_too(caplog):
    model, data = legal_nlp.build([*SMALL, f"model._target_={OWN}.WithSpareLayers"])
    with quiet_lightning():
        pl.Trainer(max_steps=2, limit_val_batches=0, **QUIET).fit(model, data)
    assert ["spare.weight" in warning for warning in gradient_warnings(caplog)] == [True]


def test_a_fine_tuning_callback_trains_the_encoder_from_when_it_says():
    model, data = legal_nlp.build(SMALL)
    before, changed = copy.deepcopy(model.encoder.state_dict()), []

    def look(trainer, module):
        changed.append({not weight.equal(before[name]) for name, weight in module.encoder.named_parameters()})

    callbacks = [Unfreeze(), pl.callbacks.LambdaCallback(on_train_epoch_end=look)]
    with quiet_lightning():
        trainer = pl.Trainer(max_epochs=2, limit_val_batches=0, callbacks=callbacks, **QUIET)
        trainer.fit(model, data)
    assert changed == [{False}, {True}]
    rates = [group["lr"] for group in trainer.optimizers[0].param_groups]
    assert (rates[0], rates[-1]) == (0, 0.01)


def test_a_fit_after_the_learning_rate_finder_is_the_fit_at_the_rate_that_it_found(runs, tmp_path):
    def fitted(*overrides, callbacks=()):
        model, data = legal_nlp.build([*SMALL, "optimizer.head_lr_scale=2", *overrides])
        with quiet_lightning():
            arguments = {"max_epochs": 5, "limit_val_batches": 0, "default_root_dir": tmp_path}
            pl.Trainer(callbacks=[SeedEachBatch(0), *callbacks], **arguments, **QUIET).fit(model, data)
        return model

    finder = pl.callbacks.LearningRateFinder(num_training_steps=15, early_stop_threshold=None)
    tuned = fitted(callbacks=[finder])
    plain = fitted(f"optimizer.lr={finder.optimal_lr.suggestion()}")
    torch.testing.assert_close(tuned.state_dict(), plain.state_dict(), atol=0, rtol=0)


def test_overfitting_trains_on_the_same_batches_in_every_epoch():
    model, data = legal_nlp.build(SMALL)
    seen = []
    watch = pl.callbacks.LambdaCallback(on_train_batch_start=lambda _, __, batch, ___: seen.append(list(batch.lengths)))
    with quiet_lightning():
        pl.Trainer(max_epochs=2, overfit_batches=2, callbacks=[watch], **QUIET).fit(model, data)
    assert seen[:2] == seen[2:] != [seen[0]] * 2


@pytest.mark.parametrize(
    "overrides",
    [
        ["+trainer.val_check_interval=1", "callbacks=best", stock("EMAWeightAveraging", decay=0.5)],
        [stock("ModelPruning", **PRUNING), stock("SpikeDetection")],
        ["+trainer.overfit_batches=3"],
        [f"+callbacks.unfreeze._target_={OWN}.Unfreeze"],
        [stock("LearningRateFinder", num_training_steps=15, early_stop_threshold="null"), "trainer.max_epochs=5"],
    ],
    ids=["validation within an epoch", "state that is lost", "overfitting", "fine-tuning", "a found learning rate"],
)
def test_an_interrupted_fit_ends_as_an_uninterrupted_one(runs, monkeypatch, overrides):
    overrides = [*SMALL, "trainer.max_epochs=2", f"+callbacks.stop._target_={OWN}.Interrupt", *overrides]

    def outcome(*more):
        weights = load_model(train(compose([*overrides, *more])).model).state_dict()
        return weights, load(fit_of(runs) / "metrics.json")

    weights, metrics = outcome()
    monkeypatch.setattr(Interrupt, "armed", True)
    with pytest.raises(UserError, match="interrupted"):
        outcome("force=true", "checkpoint_seconds=0")
    resumed_weights, resumed_metrics = outcome()
    assert resumed_metrics == metrics
    torch.testing.assert_close(resumed_weights, weights, atol=0, rtol=0)
