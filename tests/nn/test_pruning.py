"""A pruned BERT against the one that it was cut from."""

import pytest
import torch

from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import FROZEN_LAYERS, Encoder
from legal_nlp.nn.pruning import EncoderInput, prune_into, select_neurons, smaller_encoder
from legal_nlp.nn.sources import FromScratch, Pruned
from tests.nn.test_encoder import TEXT, WIDTH, inputs


def large_encoder(frozen=0):
    torch.manual_seed(0)
    encoder = FromScratch(width=WIDTH, layers=4, dropout=0).build([TEXT])
    encoder.transformer.config.update({FROZEN_LAYERS: frozen})
    return Encoder(encoder.transformer, encoder.tokenizer).eval()


def error_after_pruning(large, layers, size):
    """The relative error on other inputs than those that it was pruned on."""
    small, unseen = smaller_encoder(large, layers, size).eval(), inputs([30, 12])
    prune_into(small, large, layers, EncoderInput(*inputs([40] * 30 + [7])))
    with torch.no_grad():
        return ((small(*unseen) - large(*unseen)).norm() / large(*unseen).norm()).item()


@pytest.mark.parametrize("frozen", [0, 2])
def test_pruning_nothing_changes_nothing(frozen):
    assert error_after_pruning(large_encoder(frozen), [0, 1, 2, 3], 2 * WIDTH) < 1e-4


def test_a_smaller_encoder_errs_more_but_stays_near():
    sizes = [([0, 1, 2, 3], 48), ([0, 1, 2, 3], 16), ([0, 2], 16)]
    first, second, third = (error_after_pruning(large_encoder(2), *size) for size in sizes)
    assert first < second < third < 0.5


def test_neurons_that_others_repeat_or_that_nothing_reads_go_first():
    torch.manual_seed(0)
    activations, weight = torch.randn(2000, 6), 1 + torch.rand(3, 6)
    activations[:, 4], weight[:, 5] = activations[:, 0], 0
    targets = activations @ weight.T + 1
    kept, fitted, bias = select_neurons(activations, targets, weight, 4)
    assert kept.tolist() in ([0, 1, 2, 3], [1, 2, 3, 4])
    assert (activations[:, kept] @ fitted.T + bias - targets).norm() < 0.02 * targets.norm()


@pytest.mark.parametrize(("layers", "size"), [([0, 4], 8), ([0, 1], 999), ([1, 2], 8), ([0, 2, 1], 8), ([], 8)])
def test_a_shape_that_the_teacher_lacks_is_refused(layers, size):
    with pytest.raises(UserError, match="kept_layers"):
        Pruned(layers, size).shaped_from(large_encoder())
