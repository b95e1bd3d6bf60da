import pytest
import torch

from legal_nlp.nn.dropout import dropout_add, keep_mask


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("rate", [0.01, 0.1, 0.5])
def test_it_drops_at_its_rate_and_keeps_the_mean(rate, dtype):
    torch.manual_seed(0)
    update = (1 + torch.rand(1000, 1000)).to(dtype)
    dropped = dropout_add(torch.zeros_like(update), update, rate).double()
    assert float((dropped == 0).double().mean()) == pytest.approx(rate, rel=0.03)
    assert float(dropped.sum() / update.double()[dropped != 0].sum()) == pytest.approx(1 / (1 - rate), rel=5e-4)


def test_neither_neighbours_nor_successive_masks_are_correlated():
    torch.manual_seed(0)
    masks = torch.stack([keep_mask(torch.empty(40), 0.1) for _ in range(10_000)])
    assert masks.mean(dim=0) == pytest.approx([0.9] * 40, abs=0.015)
    both = torch.cat([masks[:-1], masks[1:]], dim=1)
    assert (both.T.corrcoef() - torch.eye(80)).abs().max() < 0.05


def test_a_mask_depends_on_the_seed_and_not_on_the_masks_before_it():
    def mask():
        torch.manual_seed(3)
        return keep_mask(torch.empty(1000), 0.2).clone()

    first = mask()
    keep_mask(torch.empty(2**22), 0.2)
    assert torch.equal(mask(), first)
