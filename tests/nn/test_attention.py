"""Which kernel attends, and that each gives plain attention's results."""

from itertools import pairwise

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel, varlen

from legal_nlp.nn.attention import Packing, _varlen_attention, attend, fused_attention

LENGTHS = [70, 1, 33, 64]


def packed(lengths=LENGTHS, size=16, device="meta", dtype=torch.bfloat16):
    qkv = torch.randn(sum(lengths), 3, 2, size).to(device, dtype).requires_grad_()
    return qkv, Packing.of(lengths, torch.empty(0, max(lengths), device=device))


def plain_attention(query, key, value):
    weights = (torch.einsum("qhs,khs->hqk", query, key) / query.shape[-1] ** 0.5).softmax(dim=-1)
    return torch.einsum("hqk,khs->qhs", weights, value)


def assert_is_plain_attention(context, qkv, tolerance):
    expected = torch.cat([plain_attention(*rows.unbind(dim=1)) for rows in qkv.float().split(LENGTHS)]).flatten(1)
    direction = torch.randn_like(expected)
    gradients = [torch.autograd.grad((output * direction).sum(), qkv)[0].float() for output in (context, expected)]
    for ours, theirs in ((context, expected), gradients):
        assert (ours - theirs).norm() < tolerance * theirs.norm()


@pytest.fixture
def kernel_calls(monkeypatch):
    calls, kernel = [], varlen.varlen_attn
    monkeypatch.setattr(varlen, "varlen_attn", lambda *given: calls.append(1) or kernel(*given))
    return calls


@pytest.fixture
def capable_card(monkeypatch):
    monkeypatch.setattr(torch.backends.cuda, "can_use_flash_attention", lambda parameters: True)


def test_the_kernel_is_given_each_sequences_bounds(monkeypatch):
    def documented_kernel(query, key, value, cu_seq_q, cu_seq_k, max_q, max_k):
        assert (cu_seq_q.dtype, cu_seq_k.tolist(), max_q, max_k) == (torch.int32, cu_seq_q.tolist(), 70, 70)
        return torch.cat([plain_attention(query[a:b], key[a:b], value[a:b]) for a, b in pairwise(cu_seq_q.tolist())])

    monkeypatch.setattr(varlen, "varlen_attn", documented_kernel)
    qkv, packing = packed(device="cpu", dtype=torch.float32)
    assert_is_plain_attention(_varlen_attention(qkv, packing).flatten(1), qkv, 1e-5)


@pytest.mark.usefixtures("capable_card")
@pytest.mark.parametrize(
    ("given", "rate", "used"),
    [
        ({}, 0.0, True),
        ({"dtype": torch.float16}, 0.0, True),
        ({}, 0.1, False),
        ({"dtype": torch.float32}, 0.0, False),
        ({"size": 12}, 0.0, False),
        ({"lengths": [5, 5]}, 0.0, False),
        ({"lengths": [5, 0]}, 0.0, False),
    ],
)
def test_the_kernel_takes_only_the_batches_that_suit_it(given, rate, used, kernel_calls):
    qkv, packing = packed(**given)
    context = attend(qkv, packing, rate)
    context.sum().backward()
    assert (context.shape, qkv.grad.shape) == ((len(qkv), 2 * qkv.shape[-1]), qkv.shape)
    assert len(kernel_calls) == used


@pytest.mark.usefixtures("capable_card")
def test_the_kernel_is_not_used_in_deterministic_mode(kernel_calls, monkeypatch):
    monkeypatch.setattr(torch, "are_deterministic_algorithms_enabled", lambda: True)
    attend(*packed(), 0.0)
    assert not kernel_calls


def test_the_kernel_is_not_used_where_torch_has_no_flash_attention(kernel_calls):
    with sdpa_kernel(SDPBackend.MATH):
        attend(*packed(), 0.0)
    assert not kernel_calls


@pytest.mark.gpu
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.bfloat16, 3e-2), (torch.float16, 4e-3)])
def test_the_kernels_outputs_and_gradients_are_plain_attentions(dtype, tolerance, kernel_calls):
    if torch.cuda.get_device_capability() < (8, 0) or not torch.backends.cuda.is_flash_attention_available():
        pytest.skip("no FlashAttention on this card or in this build")
    qkv, packing = packed(size=64, device="cuda", dtype=dtype)
    assert_is_plain_attention(attend(qkv, packing, 0.0), qkv, tolerance)
    assert kernel_calls


@pytest.mark.parametrize(("queries", "dtype", "tolerance"), [(1, torch.float32, 1e-5), (7, torch.bfloat16, 3e-2)])
@pytest.mark.parametrize("additive", [False, True])
def test_the_cpus_own_products_give_what_torchs_kernel_does(queries, dtype, tolerance, additive):
    query, key, value = (torch.randn(2, 3, length, 8) for length in (queries, 9, 9))
    mask = (torch.arange(9) < torch.tensor([[9], [4]]))[:, None, None]
    expected = torch.nn.functional.scaled_dot_product_attention(query, key, value, mask)
    context = fused_attention(query.to(dtype), key.to(dtype), value.to(dtype), mask.float().log() if additive else mask)
    assert (context - expected).norm() < tolerance * expected.norm()


def test_dropout_in_the_cpus_own_products_keeps_the_mean():
    query, key, value = torch.zeros(4000, 1, 1, 1), torch.zeros(4000, 1, 4, 1), torch.ones(4000, 1, 4, 1)
    context = fused_attention(query, key, value, None, 0.5)
    assert (context.mean().item(), context.var().item()) == pytest.approx((1, 0.25), abs=0.04)
