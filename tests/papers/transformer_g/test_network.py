import math

import pytest
import torch
import torch.nn.functional as F

from legal_nlp.papers.transformer_g.model import (
    CrossAttention,
    GraphAttention,
    SelfAttention,
    TransformerGLayer,
    max_pool,
    packing_of,
)

WIDTH, HEADS, CPU = 8, 2, torch.device("cpu")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def by_head(states):
    return states.view(len(states), HEADS, -1).transpose(0, 1)


def norm(states):
    return F.layer_norm(states, [WIDTH])


def test_a_node_is_the_maximum_of_its_tokens():
    text = torch.randn(6, WIDTH)
    pooled = max_pool(text, torch.tensor([0, 1, 2, 1, 4, 5]), torch.tensor([0, 3, 4]))
    torch.testing.assert_close(pooled, torch.stack([text[:3].amax(0), text[1], text[4:].amax(0)]))


def test_deterministic_pooling_gives_the_same_nodes_and_gradients_even_in_a_tie(monkeypatch):
    text = torch.randint(3, (6, WIDTH)).float().requires_grad_()
    members, offsets, weights = torch.tensor([0, 1, 2, 1, 4, 5]), torch.tensor([0, 3, 4]), torch.randn(3, WIDTH)

    def pooled():
        nodes = max_pool(text, members, offsets)
        return nodes, torch.autograd.grad(nodes, text, weights), nodes.grad_fn.name()

    *expected, operation = pooled()
    monkeypatch.setattr(torch, "are_deterministic_algorithms_enabled", lambda: True)
    *found, deterministic_operation = pooled()
    torch.testing.assert_close(found, expected)
    assert (operation, deterministic_operation) == ("EmbeddingBagBackward0", "GatherBackward0")


@pytest.mark.parametrize("scoring", ["dot_product", "additive"])
def test_graph_attention_equals_the_dense_equations(scoring):
    layer, nodes = GraphAttention(WIDTH, HEADS, 0.0, scoring), torch.randn(7, WIDTH)
    adjacent, conv = (torch.rand(7, 7) < 0.3) | torch.eye(7, dtype=torch.bool), layer.conv  # [i, j]: i sees j
    if scoring == "dot_product":
        query, key, value = (by_head(linear(nodes)) for linear in (conv.lin_query, conv.lin_key, conv.lin_value))
        scores = query @ key.mT / math.sqrt(WIDTH / HEADS)
    else:
        value = by_head(conv.lin(nodes))
        scores = F.leaky_relu(value @ conv.att_dst[0, :, :, None] + (value @ conv.att_src[0, :, :, None]).mT, 0.2)
    update = (scores.masked_fill(~adjacent, -math.inf).softmax(dim=-1) @ value).transpose(0, 1).flatten(1)
    torch.testing.assert_close(layer(nodes, adjacent.nonzero().T.flip(0)), norm(nodes + update))


@pytest.mark.parametrize("cross", [False, True])
def test_attention_equals_torchs_own_on_each_example(cross):
    own, other = torch.randn(7, WIDTH), torch.randn(5, WIDTH)
    layer = (CrossAttention if cross else SelfAttention)(WIDTH, HEADS, 0.0)
    reference, inputs = (
        torch.nn.MultiheadAttention(WIDTH, HEADS),
        [layer.query, layer.key_value] if cross else [layer.qkv],
    )
    reference.out_proj = layer.output
    reference.in_proj_weight.data, reference.in_proj_bias.data = (
        torch.cat([getattr(linear, name) for linear in inputs]) for name in ("weight", "bias")
    )
    pairs = zip(own.split([3, 4]), other.split([4, 1]) if cross else own.split([3, 4]), strict=True)
    expected = torch.cat([norm(a + reference(a, b, b)[0]) for a, b in pairs])
    more = (other, packing_of([4, 1], CPU)) if cross else ()
    torch.testing.assert_close(layer(own, packing_of([3, 4], CPU), *more), expected)


@pytest.mark.parametrize(("fusion", "sees"), [("G", (True, False)), ("GO", (False, True)), ("GC", (True, True))])
def test_who_sees_whom(fusion, sees):
    text, nodes = torch.randn(5, WIDTH, requires_grad=True), torch.randn(3, WIDTH, requires_grad=True)
    layer = TransformerGLayer(WIDTH, HEADS, 0.0, fusion, "dot_product")
    outputs = layer(text, packing_of([5], CPU), nodes, packing_of([3], CPU), torch.arange(3).repeat(2, 1))
    reaches = [
        torch.autograd.grad(output[0, 0], other, allow_unused=True, retain_graph=True)[0] is not None
        for output, other in zip(outputs, (nodes, text), strict=True)
    ]
    assert tuple(reaches) == sees
