import io
import math

import pytest
import torch
from torch import nn

from legal_nlp.errors import UserError
from legal_nlp.nn.optimization import Optimization
from legal_nlp.nn.sources import FromScratch

SCHEDULERS = "torch.optim.lr_scheduler"


def test_heads_learn_faster_and_only_matrices_decay():
    model = nn.ModuleDict({"encoder": FromScratch(width=8).build(["甲"]), "head": nn.Linear(8, 2)})
    optimizer, _ = Optimization(lr=0.5, head_lr_scale=4, weight_decay=0.1).build(model, steps=10)
    settings = {p: (g["initial_lr"], g["weight_decay"]) for g in optimizer.param_groups for p in g["params"]}
    assert len(settings) == len(list(model.parameters()))
    assert settings[model.encoder.get_input_embeddings().weight] == (0.5, 0.1)
    assert (settings[model.head.weight], settings[model.head.bias]) == ((2, 0.1), (2, 0))


def test_the_rate_rises_and_falls_and_no_step_is_wasted_at_zero():
    optimizer, schedule = Optimization(lr=1, warmup=0.2).build(nn.Linear(1, 1), steps=10)
    rates = []
    for _ in range(10):
        rates.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        schedule.step()
    assert rates == pytest.approx([1 / 3, 2 / 3, *(n / 8 for n in range(8, 0, -1))])


def rates_of(optimization, steps=10):
    optimizer, schedule = optimization.build(nn.Linear(1, 1), steps)
    rates = []
    for _ in range(steps):
        rates.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        schedule.step()
    return rates


@pytest.mark.parametrize(
    ("name", "arguments", "after"),
    [
        ("CosineAnnealingLR", {}, [(1 + math.cos(math.pi * n / 8)) / 2 for n in range(8)]),
        ("ConstantLR", {"factor": 1.0}, [1] * 8),
        ("StepLR", {"step_size": 4, "gamma": 0.5}, [1] * 4 + [0.5] * 4),
    ],
)
def test_a_torch_scheduler_takes_the_steps_after_the_warm_up(name, arguments, after):
    optimization = Optimization(lr=1, warmup=0.2, schedule=f"{SCHEDULERS}.{name}", schedule_arguments=arguments)
    assert rates_of(optimization) == pytest.approx([0.5, 1, *after])


def test_one_cycle_peaks_at_each_weights_own_rate():
    rates = rates_of(Optimization(lr=1, head_lr_scale=3, schedule=f"{SCHEDULERS}.OneCycleLR"))
    assert (rates[0], rates[2], rates[-1]) == pytest.approx((3 / 25, 3, 3 / 25e4))


def test_each_lower_layer_learns_more_slowly():
    model = nn.ModuleDict({"encoder": FromScratch(width=8, layers=3).build(["甲"]), "head": nn.Linear(8, 2)})
    optimizer, _ = Optimization(lr=1, head_lr_scale=4, layer_decay=0.5).build(model, steps=10)
    rates, bert = {p: g["initial_lr"] for g in optimizer.param_groups for p in g["params"]}, model.encoder.transformer
    parts = [bert.embeddings, *bert.encoder.layer, model.head]
    assert [{rates[p] for p in part.parameters()} for part in parts] == [{1 / 8}, {1 / 4}, {1 / 2}, {1}, {4}]
    with pytest.raises(UserError, match="Linear has no encoder"):
        Optimization(layer_decay=0.5).build(model.head, steps=10)


@pytest.mark.parametrize(
    ("optimizer", "name", "arguments"),
    [
        ("AdamW", "CosineAnnealingLR", {}),
        ("SGD", "OneCycleLR", {}),
        ("Adafactor", "PolynomialLR", {"power": 2}),
        ("RAdam", "MultiStepLR", {"milestones": [2, 5]}),
        ("NAdam", "CosineAnnealingWarmRestarts", {"T_0": 3}),
        ("RMSprop", "CyclicLR", {"base_lr": 0.01, "step_size_up": 2}),
        ("Adagrad", "ExponentialLR", {"gamma": 0.9}),
    ],
)
def test_it_resumes_exactly_from_any_step(optimizer, name, arguments):
    classes = {"optimizer": f"torch.optim.{optimizer}", "schedule": f"{SCHEDULERS}.{name}"}
    optimization = Optimization(lr=0.1, warmup=0.3, schedule_arguments=arguments, **classes)

    def started():
        torch.manual_seed(0)
        return (model := nn.Linear(2, 2)), *optimization.build(model, 10)

    def weights(broken_at):
        parts = started()
        for step in range(10):
            if step == broken_at:
                torch.save([part.state_dict() for part in parts], file := io.BytesIO())
                for part, state in zip(parts := started(), torch.load(io.BytesIO(file.getvalue())), strict=True):
                    part.load_state_dict(state)
            parts[1].zero_grad()
            parts[0](torch.ones(2)).square().sum().backward()
            parts[1].step()
            parts[2].step()
        return parts[0].weight.tolist()

    assert [weights(step) for step in (1, 3, 4, 7)] == [weights(None)] * 4


def test_a_checkpoint_cannot_have_a_module_imported():
    with pytest.raises(UserError, match="import it first"):
        Optimization(optimizer="fictional.Lion").build(nn.Linear(1, 1), 10)
