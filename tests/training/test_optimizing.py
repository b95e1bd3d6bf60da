"""The `optimizer` and `schedule` groups."""

import sys

import pytest
import pytorch_lightning as pl
import torch

import legal_nlp
from legal_nlp.errors import UserError
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.trainer import quiet_lightning
from tests.support import SMALL

SCHEDULER = "schedule._target_=torch.optim.lr_scheduler"
SIGN = """
import torch

class Sign(torch.optim.Optimizer):
    def __init__(self, params, lr, size=1.0):
        super().__init__(params, {"lr": lr, "size": size})

    def step(self, closure):
        closure()
        for group in self.param_groups:
            for weight in group["params"]:
                weight.data -= group["lr"] * group["size"] * weight.grad.sign()
"""


def planned(*overrides):
    return plan(recipe_of([*SMALL, *overrides]))


def test_the_experiments_rate_holds_for_another_optimiser_unless_one_is_typed():
    chosen = ["experiment=cjrc_best", "profile=cpu", "optimizer=sgd"]
    own, typed = (recipe_of([*chosen, *more]).optimizer.build() for more in ([], ["optimizer.lr=0.5"]))
    assert (own.optimizer, own.lr, own.head_lr_scale, typed.lr) == ("torch.optim.SGD", 8e-5, 8, 0.5)


def test_only_a_real_change_renames_a_fit_and_no_upstream_fit_of_its_own():
    same = ["optimizer._target_=legal_nlp.nn.optimization.Optimization", "+optimizer.eps=1e-8"]
    other = ["optimizer=sgd", "schedule=cosine", "optimizer.layer_decay=0.9", "+optimizer.eps=1e-6"]
    plans = [planned("pretraining=reading", each) for each in ["schedule=linear", *same, *other]]
    names = [each.fit.name for each in plans]
    assert [names.index(name) for name in names] == [0, 0, 0, 3, 4, 5, 6]
    assert len({each.upstream["pretraining"].name for each in plans}) == 1


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("optimizer=sgd +optimizer.nestrov=true", "Did you mean 'nesterov'"),
        ("+optimizer.layerdecay=0.5", "Did you mean 'layer_decay'"),
        ("optimizer=sgd optimizer.momentum=-1", "SGD cannot train here: Invalid momentum"),
        ("optimizer.layer_decay=0", "optimizer.layer_decay=0 is not valid"),
        ("optimizer._target_=torch.optim.Adamm", "cannot be imported"),
        ("optimizer._target_=torch.nn.ReLU", "ReLU is no Optimizer"),
        ("optimizer._target_=torch.optim.Rprop", "optimizer.weight_decay=0"),
        ("optimizer._target_=torch.optim.LBFGS", "LBFGS cannot train here"),
        ("optimizer._target_=torch.optim.Muon", "Muon cannot train here"),
        ("optimizer._target_=torch.optim.SparseAdam optimizer.weight_decay=0", "SparseAdam cannot train here"),
        ("schedule=cosine +schedule.tmax=3", "no schedule key 'tmax'"),
        ("schedule=cosine trainer.max_epochs=-1", "needs a fit with a set end"),
        ("+schedule.gamma=0.5", "schedule names no class"),
        (f"{SCHEDULER}.StepLR", r"\+schedule.step_size=VALUE"),
        (f"{SCHEDULER}.ReduceLROnPlateau", "ReduceLROnPlateau steps on validation"),
    ],
)
def test_a_mistake_is_refused_before_any_training(overrides, message):
    with pytest.raises(UserError, match=message):
        recipe_of(overrides.split())


def test_a_users_optimiser_is_used_and_an_edit_of_it_renames_the_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    overrides = ["optimizer._target_=signs.Sign", "optimizer.weight_decay=0", "+optimizer.size=2"]
    (tmp_path / "signs.py").write_text(SIGN)
    step = planned(*overrides).fit
    optimizer, _ = step.recipe.optimizer.build().build(torch.nn.Linear(1, 1), 10)
    assert (type(optimizer).__name__, optimizer.defaults) == ("Sign", {"lr": 3e-3, "size": 2})
    del sys.modules["signs"]
    (tmp_path / "signs.py").write_text(SIGN.replace(".sign()", ".tanh().sign()"))
    assert planned(*overrides).fit.name != step.name
    del sys.modules["signs"]


def test_a_trainer_resumes_exactly_and_its_checkpoint_loads(tmp_path):
    def fitted(**resuming):
        chosen = ["optimizer=sgd", "schedule=cosine", "optimizer.warmup=0.4", "optimizer.layer_decay=0.5"]
        model, data = legal_nlp.build([*SMALL, *chosen, "datamodule.batch_size=4"])
        saving = pl.callbacks.ModelCheckpoint(tmp_path, "{step}", every_n_train_steps=1, save_top_k=-1)
        with quiet_lightning():
            trainer = pl.Trainer(max_steps=5, accelerator="cpu", logger=False, callbacks=[saving], limit_val_batches=0)
            trainer.fit(model, data, **resuming)
        assert type(trainer.optimizers[0]) is torch.optim.SGD
        return model

    whole = fitted()
    assert type(whole).load_from_checkpoint(tmp_path / "step=3.ckpt").optimization == whole.optimization
    for step in (1, 3):  # within the warm-up, and after it
        resumed = fitted(ckpt_path=tmp_path / f"step={step}.ckpt")
        torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), atol=0, rtol=0)
