import pytest
from torch import nn

from legal_nlp.nn.optimization import Optimization
from legal_nlp.nn.sources import FromScratch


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
