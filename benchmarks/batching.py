"""What batching saves the models that work a token at a time: operator calls, and the CPU's time."""

import time
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from legal_nlp.papers.bert_att.baselines.match_lstm import MatchLayer
from legal_nlp.tables.render.layout import Grid
from legal_nlp.tables.render.terminal import print_grid
from legal_nlp.training.build import build_pair
from legal_nlp.training.parsing import recipe_of

Work = Callable[[], object]
GENERATORS = {"XNTL": "none", "Pointer-Generator": "pointer_generator", "BERT": "bert_generator"}


class _Calls(TorchDispatchMode):
    count = 0

    def __torch_dispatch__(self, operation: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.count += 1
        return operation(*args, **kwargs or {})


def _cost(work: Work) -> dict[str, float]:
    calls = _Calls()
    with calls:
        work()
    started = time.process_time()
    work()
    return {"calls": calls.count, "seconds": time.process_time() - started}


def _one_direction(layer: MatchLayer, cell: torch.nn.LSTMCell, passage: Tensor, question: Tensor) -> Tensor:
    """Run one direction of the recurrence as the paper writes it."""
    keys, state, states = layer.of_question(question), (torch.zeros_like(passage[:, 0]),) * 2, []
    for word, query in zip(passage.unbind(1), layer.of_passage(passage).unbind(1), strict=True):
        attention = layer.score((keys + (query + layer.of_state(state[0]))[:, None]).tanh()).mT.softmax(dim=-1)
        state = cell(torch.cat([word, (attention @ question)[:, 0]], dim=-1), state)
        states.append(state[0])
    return torch.stack(states, dim=1)


def match_lstm(passages: int = 20, length: int = 400) -> dict[str, dict[str, float]]:
    """Measure a forward and backward pass, with the two directions apart and batched."""
    layer = MatchLayer(150)
    passage, question = (torch.randn(passages, n, 150, requires_grad=True) for n in (length, 12))
    real = [torch.ones(states.shape[:2], dtype=torch.bool) for states in (passage, question)]

    def apart() -> None:
        ways = (layer.ahead, passage), (layer.back, passage.flip(1))
        torch.cat([_one_direction(layer, cell, words, question) for cell, words in ways]).sum().backward()

    return {"apart": _cost(apart), "batched": _cost(lambda: layer(passage, question, *real).sum().backward())}


def generation(
    baseline: str, overrides: list[str], judgments: int = 8, length: int = 40
) -> dict[str, dict[str, float]]:
    """Measure an untrained generator in fp32, on one judgment at a time and on a batch."""
    given = ["experiment=summarizer", "profile=cpu", "first_stage=none", f"baseline={baseline}", *overrides]
    # A short source makes the time that of generating, and not of the encoder.
    given += [f"++model.min_length={length}", f"++model.max_length={length}", "++model.source_length=128"]
    model, datamodule = build_pair(recipe_of(given), {}, decoding=True)
    sources = model.prepare(datamodule.corpus.split("validation")[:judgments])
    return {
        "apart": _cost(lambda: [model.run([source]) for source in sources]),
        "batched": _cost(lambda: model.run(sources)),
    }


def report(overrides: list[str]) -> dict[str, Any]:
    costs = {"Match-LSTM": match_lstm()}
    costs |= {name: generation(baseline, overrides) for name, baseline in GENERATORS.items()}
    rows = [
        [name, way, f"{cost['calls']:,}", f"{cost['seconds']:.2f}"]
        for name in costs
        for way, cost in costs[name].items()
    ]
    print_grid(Grid("Batching", ["", "", "operator calls", "CPU seconds"], rows, 2))
    return {"batching": costs}
