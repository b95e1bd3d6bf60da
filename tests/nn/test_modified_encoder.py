"""An encoder that a user has changed computes what `transformers` does, and is never served from a cache."""

import logging

import peft
import pytest
import torch
from torch import nn
from transformers.models.bert import modeling_bert

from legal_nlp.nn import fast_bert, unilm
from legal_nlp.nn.prepacked import fixed_weights
from legal_nlp.nn.sources import Pretrained
from legal_nlp.nn.states import EncoderStates
from tests.nn.test_encoder import WIDTH, inputs, stock, tiny


def first_layer(encoder):
    return encoder.transformer.encoder.layer[0]


def add_lora(encoder, wrap=True):
    config = peft.LoraConfig(r=2, target_modules=["query", "value"], init_lora_weights=False)
    if wrap:
        encoder.transformer = peft.get_peft_model(encoder.transformer, config)
    else:
        peft.inject_adapter_in_model(config, encoder.transformer)


def add_adapter(encoder):
    output = first_layer(encoder).output
    output.dense = nn.Sequential(output.dense, nn.Linear(WIDTH, WIDTH))


def add_noise(encoder):
    shift = torch.randn(WIDTH)
    return encoder.transformer.embeddings.register_forward_hook(lambda _module, _inputs, output: output + shift)


def replace_forward(encoder):
    first_layer(encoder).output.forward = lambda hidden, residual: residual


CHANGES = {
    "hook": add_noise,
    "pre-hook": lambda encoder: first_layer(encoder).register_forward_pre_hook(lambda _, a: (-a[0], *a[1:])),
    "peft": add_lora,
    "injected": lambda encoder: add_lora(encoder, wrap=False),
    "adapter": add_adapter,
    "forward": replace_forward,
    "parametrized": lambda encoder: nn.utils.parametrizations.orthogonal(first_layer(encoder).attention.self.key),
    "scaling": lambda encoder: setattr(first_layer(encoder).attention.self, "scaling", 2.0),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_after_the_first_pass_takes_effect_and_is_logged_once(change, caplog):
    encoder, given = tiny(), inputs([9, 6])
    before = encoder(*given)
    CHANGES[change](encoder)
    with caplog.at_level(logging.INFO, "legal_nlp"):
        after, _ = encoder(*given), encoder(*given)
    assert torch.equal(after, stock(encoder, *given))
    assert not torch.allclose(after, before, atol=1e-3)
    assert caplog.text.count("stock path") == 1


@pytest.mark.parametrize("register", ["register_forward_hook", "register_full_backward_hook"])
@pytest.mark.filterwarnings("ignore:.*backward hook")
def test_a_hook_on_any_module_runs_as_it_does_in_transformers(register):
    encoder, given = tiny(), inputs([9, 6])
    for module in encoder.transformer.modules():
        counts = []
        for run in (encoder, lambda *given: stock(encoder, *given)):
            calls = []
            with getattr(module, register)(lambda *_, calls=calls: calls.append(1)):
                run(*given).sum().backward()
            counts.append(len(calls))
        assert counts[0] == counts[1], module
    assert encoder.uses_fast_path()


def test_what_changes_a_whole_class_or_process_leaves_the_fast_path(monkeypatch):
    encoder = tiny()
    with nn.modules.module.register_module_forward_hook(lambda *_: None):
        assert not encoder.uses_fast_path()
    with monkeypatch.context() as patch:
        patch.setattr(modeling_bert.BertOutput, "forward", lambda self, hidden, residual: residual)
        assert not encoder.uses_fast_path()
    assert encoder.uses_fast_path()
    encoder.transformer.activation_checkpointing_enable()
    assert not encoder.uses_fast_path()


def test_what_changes_no_module_stays_on_the_fast_path(monkeypatch):
    encoder, given, passes = tiny(), inputs([9, 6]), []
    encoder.transformer(input_ids=given[0], output_hidden_states=True)
    encoder.transformer.resize_token_embeddings(40, mean_resizing=False)
    encoder.get_input_embeddings().weight.register_hook(lambda gradient: passes.append("hook"))  # as FGM does
    embed = fast_bert.embed
    monkeypatch.setattr(fast_bert, "embed", lambda *given: passes.append("fast") or embed(*given))
    encoder(*given).sum().backward()
    assert passes == ["fast", "hook"]


def test_prepacked_weights_do_not_hide_an_adapter():
    encoder, given = tiny().eval(), inputs([200, 150])
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16), fixed_weights():
        encoder(*given)
        add_lora(encoder, wrap=False)
        assert torch.equal(encoder(*given), stock(encoder, *given))


@pytest.fixture(params=["all", "lower"])
def cached(request, tmp_path):
    """An encoder whose states for one batch are in the cache, and a function that returns them."""
    tiny().save(tmp_path / "bert")
    whole = request.param == "all"
    encoder = Pretrained(str(tmp_path / "bert"), frozen=0 if whole else 1).build()
    states, (ids, segments, lengths, _) = EncoderStates(encoder, whole, not whole), inputs([7, 7])

    def compare():
        ours = states(ids, segments, lengths, tmp_path / "cache")
        torch.testing.assert_close(ours, stock(encoder, ids, segments, lengths, 0).flatten(0, 1), atol=0.01, rtol=0)
        return ours

    compare()
    assert len(list(tmp_path.glob("cache/*/*"))) == 2
    return encoder, compare


@pytest.mark.parametrize("change", ["hook", "peft", "adapter"])
def test_cached_states_step_aside_for_a_change(cached, change):
    encoder, compare = cached
    CHANGES[change](encoder)
    states = compare()
    if change != "hook":
        assert states.requires_grad


def test_cached_states_follow_weights_that_are_replaced_or_unfrozen(cached):
    encoder, compare = cached
    weight = encoder.get_input_embeddings().weight
    with torch.no_grad():
        weight.neg_()
    compare()
    weight.requires_grad_()
    compare().square().sum().backward()
    assert weight.grad.any()


def test_the_generator_runs_a_change_and_continues_from_its_cache():
    encoder = tiny().eval()
    ids, real = torch.randint(5, 15, (2, 6)), torch.tensor([[True] * 6, [True, True, False, True, True, True]])
    segments = torch.tensor([[0, 0, 0, 1, 1, 1]] * 2)

    def in_two_parts():
        first, cache = unilm.encode(encoder, ids[:, :4], segments[:, :4], real[:, :4])
        return torch.cat([first, unilm.encode(encoder, ids[:, 4:], segments[:, 4:], real[:, 4:], cache)[0]], dim=1)

    fast = in_two_parts()
    with first_layer(encoder).register_forward_hook(lambda *_: None):
        torch.testing.assert_close(in_two_parts(), fast)
    add_lora(encoder)
    assert not torch.allclose(in_two_parts(), fast, atol=1e-3)
