"""The fast path against stock `transformers` on the same weights."""

import logging

import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from legal_nlp.nn.attention import fused_attention
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.prepacked import fixed_weights
from legal_nlp.nn.sources import FromScratch, Pretrained
from legal_nlp.nn.tokenizer import Tokenizer

WIDTH, TEXT = 32, "甲乙丙丁戊己庚辛壬癸"
# The error's norm over the reference's, which is always in fp32.
TOLERANCE = {"fp32": 1e-5, "bf16": 3e-2, "fp16": 4e-3}


def tiny(dropout=0.0):
    torch.manual_seed(0)
    encoder = FromScratch(width=WIDTH, dropout=dropout).build([TEXT])
    with torch.no_grad():
        for parameter in encoder.parameters():
            parameter += 0.05 * torch.randn_like(parameter)  # biases and norms start where they'd hide a fault
    return encoder


def inputs(lengths, device="cpu"):
    shape = len(lengths), max(lengths)
    ids, segments, extra = torch.randint(1, 15, shape), torch.randint(2, shape), torch.randn(*shape, WIDTH) / 10
    return ids.to(device), segments.to(device), lengths, extra.to(device).requires_grad_()


def stock(encoder, ids, segments, lengths, extra):
    bert = encoder.transformer
    mask = torch.tensor([[1] * n + [0] * (ids.shape[1] - n) for n in lengths], device=ids.device)
    embedded = bert.get_input_embeddings()(ids) + extra
    return bert(inputs_embeds=embedded, token_type_ids=segments, attention_mask=mask)[0] * mask[..., None]


def error(ours, theirs):
    return float((ours.float() - theirs).norm().detach() / theirs.norm().detach())


def assert_parity(encoder, given, autocast, tolerance):
    # A key's bias shifts a whole row of scores, so its gradient is zero but for rounding.
    wanted = {name: p for name, p in encoder.named_parameters() if not name.endswith("key.bias")} | {"extra": given[3]}
    theirs = stock(encoder, *given)
    with autocast:
        ours = encoder(*given)
    assert error(ours, theirs) < tolerance
    direction = torch.randn_like(theirs)
    gradients = (torch.autograd.grad((output * direction).sum(), list(wanted.values())) for output in (ours, theirs))
    errors = {name: error(a, b) for name, a, b in zip(wanted, *gradients, strict=True)}
    assert {name: value for name, value in errors.items() if not value < tolerance} == {}


def test_outputs_and_gradients_match_stock(hardware):
    encoder, given = tiny().to(hardware.device), inputs([70, 1, 33, 64, 70], hardware.device)
    assert encoder.fast
    assert_parity(encoder, given, hardware.autocast(), TOLERANCE[hardware.precision])


@settings(max_examples=25)
@given(st.lists(st.integers(1, 140), min_size=1, max_size=5).filter(lambda lengths: max(lengths) > 3))
def test_they_match_at_any_lengths(lengths):
    assert_parity(tiny(), inputs(lengths), torch.autocast("cpu", enabled=False), TOLERANCE["fp32"])


def test_prediction_matches_stock_and_follows_the_weights(hardware):
    encoder, given = tiny(dropout=0.5).to(hardware.device).eval(), inputs([70, 1, 33], hardware.device)
    for _ in range(2):
        with torch.inference_mode():
            theirs = stock(encoder, *given)
            with hardware.autocast():
                assert error(encoder(*given), theirs) < TOLERANCE[hardware.precision]
        for parameter in encoder.parameters():
            parameter.data += 0.05 * torch.randn_like(parameter)


@pytest.mark.parametrize("site", ["embeddings", "attention.self", "attention.output", "layer.0.output"])
def test_each_dropout_has_stocks_mean_and_variance(site, hardware):
    encoder = tiny().to(hardware.device)
    next(module for name, module in encoder.named_modules() if name.endswith(f"{site}.dropout")).p = 0.3
    ids, segments, lengths, extra = inputs([9, 6], hardware.device)
    given = ids.repeat(400, 1), segments.repeat(400, 1), lengths * 400, extra.repeat(400, 1, 1)
    with torch.no_grad():
        theirs = stock(encoder, *given).view(400, -1)
        with hardware.autocast():
            ours = encoder(*given).float().view(400, -1)
    variance = float(theirs.var(dim=0).mean())
    assert float(ours.var(dim=0).mean()) == pytest.approx(variance, rel=0.1)
    # Two means of 400 draws differ by chance with a variance of 2 / 400 of the draws'.
    assert (ours.mean(dim=0) - theirs.mean(dim=0)).square().mean() < 3 * 2 * variance / 400


def test_a_seed_decides_the_dropout(hardware):
    encoder, given = tiny(dropout=0.1).to(hardware.device), inputs([9, 6], hardware.device)

    def output(seed):
        torch.manual_seed(seed)
        with hardware.autocast():
            return encoder(*given)

    assert torch.equal(output(1), output(1))
    assert not torch.equal(output(1), output(2))


def test_a_saved_encoder_is_a_hugging_face_folder_that_either_path_runs(tmp_path):
    encoder, given = tiny(), inputs([9, 6])
    encoder.save(tmp_path)
    fast, slow = (Pretrained(str(tmp_path), fast=fast).build() for fast in (True, False))
    assert (fast.fast, slow.fast) == (True, False)
    torch.testing.assert_close(slow(*given), stock(encoder, *given), rtol=0, atol=0)
    torch.testing.assert_close(fast(*given), slow(*given))


@pytest.mark.parametrize(
    "config",
    [
        transformers.XLNetConfig(vocab_size=15, d_model=WIDTH, n_layer=1, n_head=2, d_inner=WIDTH),
        transformers.RobertaConfig(vocab_size=15, hidden_size=WIDTH, num_hidden_layers=1, num_attention_heads=2),
    ],
    ids=lambda config: config.model_type,
)
def test_an_unknown_encoder_runs_on_the_stock_path_and_says_so(config, caplog):
    with caplog.at_level(logging.INFO, "legal_nlp"):
        encoder = Encoder.from_config(config, Tokenizer.from_characters([TEXT])).eval()
    assert "stock path" in caplog.text
    given = inputs([9, 6])
    torch.testing.assert_close(encoder(*given), stock(encoder, *given))


def test_attention_is_kept_off_the_backend_that_plans_for_each_shape(monkeypatch):
    enabled, attend = [], torch.nn.functional.scaled_dot_product_attention
    monkeypatch.setattr(
        torch.nn.functional,
        "scaled_dot_product_attention",
        lambda *given, **more: enabled.append(torch.backends.cuda.cudnn_sdp_enabled()) or attend(*given, **more),
    )
    encoder = tiny()
    encoder.fast = False
    encoder(*inputs([3, 2]))
    fused_attention(*torch.randn(3, 1, 1, 2, 4), None)
    assert (enabled, torch.backends.cuda.cudnn_sdp_enabled()) == ([False] * 3, True)


def test_fixed_weights_give_the_same_states_and_are_not_kept_past_their_block():
    encoder, given = tiny().eval(), inputs([200, 150])
    for _ in range(2):
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
            expected = encoder(*given)
            with fixed_weights():
                torch.testing.assert_close([encoder(*given), encoder(*given)], [expected] * 2, rtol=0, atol=0.04)
            encoder.transformer.encoder.layer[0].output.dense.weight.neg_()
