"""FGM against the two-pass loop as people write it by hand."""

import copy

import pytest
import pytorch_lightning as pl
import torch
from torch import nn

from legal_nlp.errors import UserError
from legal_nlp.training.fgm import FGM
from tests.support import SMALL, built

EPSILON, LR = 0.7, 0.1
QUIET = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False, "enable_model_summary": False}
pytestmark = pytest.mark.filterwarnings("ignore:.*(many workers|LeafSpec|GPU available)")


class Classifier(nn.Module):
    def __init__(self, scale=1.0, sparse=False):
        super().__init__()
        self.words, self.head, self.scale = nn.Embedding(20, 8, sparse=sparse), nn.Linear(8, 3), scale

    def loss(self, batch):
        logits = self.head(self.scale * self.words(batch[:, 1:]).tanh().mean(dim=1))
        return nn.functional.cross_entropy(logits, batch[:, 0] % 3)


class Trained(pl.LightningModule):
    def __init__(self, network):
        super().__init__()
        self.network, self.losses = network, []

    def training_step(self, batch):
        loss = self.network.loss(batch)
        self.log("loss", loss, batch_size=1)
        self.losses.append(loss.item())
        return loss

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), LR)  # Adam would hide a wrong scale


def by_callback(network, batches, callbacks, hardware=None, **options):
    where = hardware.trainer_arguments() if hardware else {"accelerator": "cpu"}
    module, trainer = Trained(network), pl.Trainer(max_epochs=1, callbacks=callbacks, **QUIET, **where, **options)
    trainer.fit(module, iter(batches))
    return module, trainer


def by_hand(network, words, batches, hardware, accumulate=1, clip=None):
    optimizer = torch.optim.SGD(network.to(hardware.device).parameters(), LR)
    scaler = torch.amp.GradScaler(enabled=hardware.precision == "fp16")

    def loss(batch):
        with hardware.autocast():
            return scaler.scale(network.loss(batch.to(hardware.device)) / accumulate)

    for number, batch in enumerate(batches, start=1):
        gradient = torch.autograd.grad(loss(batch), words.weight)[0].to_dense()
        loss(batch).backward()
        original = words.weight.data.clone()
        if 0 < gradient.norm() < torch.inf:
            words.weight.data += EPSILON * gradient / gradient.norm()
        loss(batch).backward()
        words.weight.data.copy_(original)
        if number % accumulate == 0:
            scaler.unscale_(optimizer)
            if clip:
                nn.utils.clip_grad_norm_(network.parameters(), clip)
            scaler.step(optimizer)
            scaler.update()
            optimizer.zero_grad()
    return network.cpu()


@pytest.fixture
def batches():
    torch.manual_seed(0)
    return list(torch.randint(20, (6, 4, 5)))


def assert_same(first, second, hardware):
    tolerance = 1e-6 if hardware.precision == "fp32" else 2e-4
    torch.testing.assert_close(first.state_dict(), second.state_dict(), rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    ("accumulate", "clip", "options"),
    [(1, None, {}), (3, None, {}), (2, 0.3, {}), (2, None, {"scale": 0.0}), (2, None, {"sparse": True})],
    ids=["plain", "accumulation", "clipping", "zero gradient", "sparse gradient"],
)
def test_it_equals_the_hand_written_loop(batches, hardware, accumulate, clip, options):
    ours = Classifier(**options)
    theirs = copy.deepcopy(ours)
    by_callback(ours, batches, [FGM(EPSILON)], hardware, accumulate_grad_batches=accumulate, gradient_clip_val=clip)
    assert_same(ours, by_hand(theirs, theirs.words, batches, hardware, accumulate, clip), hardware)


def test_the_comparison_would_notice_a_missing_perturbation(batches, hardware):
    ours = Classifier()
    theirs = copy.deepcopy(ours)
    by_callback(ours, batches, [FGM(0)], hardware)
    with pytest.raises(AssertionError, match="not close"):
        assert_same(ours, by_hand(theirs, theirs.words, batches, hardware), hardware)


@pytest.mark.parametrize("hardware", [("cpu", "fp32")], indirect=True)
def test_on_the_reader_it_perturbs_the_encoders_words(hardware):
    (_, ours, datamodule), (_, theirs, _) = (built(*SMALL) for _ in range(2))
    examples = datamodule.training_examples()
    batches = [ours.collate(examples[start : start + 4]) for start in (0, 4, 8)]
    by_callback(ours, batches, [FGM(EPSILON)], hardware)
    by_hand(theirs, theirs.encoder.transformer.embeddings.word_embeddings, batches, hardware)
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=1e-5)


@pytest.mark.parametrize("fails", [False, True])
def test_the_weights_are_restored_exactly_even_if_the_second_pass_fails(batches, fails):
    network, seen = Classifier(), []
    before = network.words.weight.detach().clone()

    def watch(words, _):
        seen.append(words.weight.detach().clone())
        if fails and len(seen) == 2:
            raise MemoryError

    network.words.register_forward_pre_hook(watch)
    if fails:
        with pytest.raises(MemoryError):
            by_callback(network, batches, [FGM(EPSILON)])
        after = network.words.weight
    else:
        by_callback(network, batches, [FGM(EPSILON)], accumulate_grad_batches=2)
        after = seen[2]  # the second micro-batch's clean pass, before any optimiser step
    assert (seen[1] - before).norm() == pytest.approx(EPSILON)
    assert torch.equal(after, before)


def test_the_logged_loss_is_the_clean_one(batches):
    module, trainer = by_callback(Classifier(), batches[:1], [FGM()])
    clean, adversarial = module.losses
    assert trainer.callback_metrics["loss"] == clean < adversarial


def test_one_of_several_embeddings_is_named_by_its_path(batches):
    network = Classifier()
    network.places = nn.Embedding(5, 8)
    with pytest.raises(UserError, match="found 2 word embeddings"):
        by_callback(network, batches, [FGM()])
    clean, adversarial = by_callback(network, batches[:1], [FGM(embedding="network.words")])[0].losses
    assert clean < adversarial


def test_a_frozen_embedding_is_refused(batches):
    network = Classifier()
    network.words.requires_grad_(False)
    with pytest.raises(UserError, match="frozen"):
        by_callback(network, batches, [FGM()])
