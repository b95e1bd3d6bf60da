"""The rate at which an encoder would run if it did nothing but multiply matrices at this machine's best speed."""

from typing import Any

import torch

from benchmarks.race import now
from benchmarks.workload import BATCH_SIZE, MAX_LENGTH, Round
from legal_nlp.training.launch.hardware import Hardware

_SECONDS = 0.25  # for each shape


def _matmul_rate(inputs: int, outputs: int, hardware: Hardware) -> float:
    """Floating-point operations a second."""
    rows, repeats = BATCH_SIZE * MAX_LENGTH, 100 if hardware.device.type == "cuda" else 1
    x, weight = (torch.randn(n, inputs, device=hardware.device).to(hardware.dtype) for n in (rows, outputs))
    result = x @ weight.T
    done, started = 0, now(hardware)
    while (seconds := now(hardware) - started) < _SECONDS:
        for _ in range(repeats):
            torch.mm(x, weight.T, out=result)
        done += repeats
    return 2 * rows * inputs * outputs * done / seconds


def operations(config: Any, length: int) -> int:
    """Of one forward pass over a window: the four projections, the feed-forward pair, and attention's two products."""
    width = config.hidden_size
    per_token = 4 * width**2 + 2 * width * config.intermediate_size + 2 * length * width
    return 2 * config.num_hidden_layers * length * per_token


def limit(config: Any, hardware: Hardware, training: bool, windows: Round) -> float:
    """In tokens a second. A backward pass is two products for each one of the forward pass."""
    width, inner = config.hidden_size, config.intermediate_size
    rate = max(_matmul_rate(*shape, hardware) for shape in [(width, width), (width, inner), (inner, width)])
    needed = sum(operations(config, len(window)) for window in windows) * (3 if training else 1)
    return sum(map(len, windows)) * rate / needed
