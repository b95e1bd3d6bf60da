"""Prepacked and int8 products, against torch's own linear layer."""

import copy

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from legal_nlp.nn import prepacked
from legal_nlp.nn.prepacked import fixed_weights, has_int8, linear, quantize_rows

needs_int8 = pytest.mark.skipif(not has_int8(), reason="this CPU has no VNNI")
DTYPES = [torch.float32, *[torch.bfloat16] * torch.cpu._is_avx512_bf16_supported()]


def predicted(rows, layer, int8):
    with torch.no_grad(), torch.autocast("cpu", enabled=rows.dtype == torch.bfloat16), fixed_weights(int8):
        return linear(rows, layer).float()


@settings(max_examples=30)
@given(st.integers(0, 999), st.sampled_from([1e-9, 1, 1e6]), st.sampled_from([torch.float32, torch.bfloat16]))
def test_a_quantised_value_is_within_a_step_of_its_own(seed, size, dtype):
    matrix = (size * torch.randn(50, 40, generator=torch.Generator().manual_seed(seed))).to(dtype)
    matrix[0] = 0
    integers, scales = quantize_rows(matrix)
    assert ((integers * scales.double() - matrix).abs() <= 0.76 * scales).all()


@needs_int8
@pytest.mark.parametrize("dtype", DTYPES)
def test_int8_is_close_to_fp32_and_a_row_does_not_depend_on_its_batch(dtype):
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(96, 48), torch.randn(300, 96).to(dtype)
    rows[5] *= 1000
    result, expected = predicted(rows, layer, True), layer(rows.float())
    errors = (result - expected).norm(dim=1) / expected.norm(dim=1)
    assert 1e-3 < errors.min() < errors.max() < 0.03
    assert torch.equal(predicted(rows[:3], layer, True), result[:3])


def test_a_cpu_without_vnni_keeps_its_precision(monkeypatch):
    monkeypatch.setattr(prepacked, "has_int8", lambda: False)
    layer, rows = torch.nn.Linear(8, 4), torch.randn(3, 8)
    assert torch.equal(predicted(rows, layer, True), layer(rows))


CHANGES = {
    "in place": lambda layer: layer.weight[1, 1].add_(9),
    "through .data": lambda layer: layer.weight.data.neg_(),
    "the bias": lambda layer: layer.bias.data[3].add_(9),
    "a new weight": lambda layer: setattr(layer, "weight", torch.nn.Parameter(3 * layer.weight)),
}


@needs_int8
@pytest.mark.parametrize("change", CHANGES)
def test_weights_are_laid_out_once_until_they_change(change, monkeypatch):
    made, make = [], prepacked._int8_product
    monkeypatch.setattr(prepacked, "_int8_product", lambda *arguments: made.append(1) or make(*arguments))
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(32, 8), torch.randn(20, 32)
    assert torch.equal(predicted(rows, layer, True), predicted(rows, layer, True))
    assert len(made) == 1
    with torch.no_grad():
        CHANGES[change](layer)
    assert torch.equal(predicted(rows, layer, True), predicted(rows, copy.deepcopy(layer), True))
