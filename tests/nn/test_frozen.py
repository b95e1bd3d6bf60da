import pytest
import torch

from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import HIDDEN_SCALE, Encoder
from legal_nlp.nn.sources import FromScratch, Pretrained

IDS, LENGTHS = torch.tensor([[2, 5, 6, 3]]), [4]


@pytest.fixture
def folder(tmp_path):
    FromScratch(width=16, layers=3, dropout=0.5).build(["甲乙"]).save(tmp_path / "bert")
    return str(tmp_path / "bert")


def test_frozen_layers_neither_learn_nor_drop_out(folder):
    encoder = Pretrained(folder, frozen=2).build().train()
    encoder(IDS, IDS * 0, LENGTHS).square().sum().backward()
    trained = {name.split(".")[3] for name, parameter in encoder.named_parameters() if parameter.grad is not None}
    assert trained == {"2"}
    assert [layer.training for layer in encoder.transformer.encoder.layer] == [False, False, True]


def test_an_extra_embedding_joins_above_them_also_after_saving(folder, tmp_path):
    Pretrained(folder, frozen=2).build().save(tmp_path / "saved")
    encoder, extra = Encoder.load(tmp_path / "saved").eval(), torch.randn(1, 4, 16)
    found, bert = encoder(IDS, IDS * 0, LENGTHS, extra), encoder.transformer
    bert.encoder.layer[2].register_forward_pre_hook(lambda _, args: (args[0] + HIDDEN_SCALE * extra, *args[1:]))
    torch.testing.assert_close(found, bert(input_ids=IDS).last_hidden_state)


def test_both_paths_add_it_in_the_same_place(folder):
    extra = torch.randn(1, 4, 16)
    fast, stock = (Pretrained(folder, frozen=2, fast=fast).build().eval() for fast in (True, False))
    torch.testing.assert_close(fast(IDS, IDS * 0, LENGTHS, extra), stock(IDS, IDS * 0, LENGTHS, extra))


def test_freezing_every_layer_is_refused(folder):
    with pytest.raises(UserError, match=r"encoder\.frozen"):
        Pretrained(folder, frozen=3).build()
