import pytest
import pytorch_lightning as pl
import safetensors.torch
import torch

from legal_nlp.errors import UserError
from legal_nlp.nn.sources import FromScratch
from legal_nlp.training.config import compose
from legal_nlp.training.fgm import FGM
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import load_model, save_model
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.trainer import quiet_lightning
from tests.papers.models import built
from tests.support import SMALL

LORA = ["encoder.lora=2", "optimizer.lr=0.05"]


def fit(model, datamodule, *callbacks):
    options = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False, "limit_val_batches": 0}
    with quiet_lightning():
        trainer = pl.Trainer(
            accelerator="cpu", max_steps=2, callbacks=[*callbacks], enable_model_summary=False, **options
        )
        trainer.fit(model, datamodule)
    return trainer


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("CjrcReader", []),
        ("TransformerG", []),
        ("BertAtt", ["model.freeze_encoder=true"]),
        ("Xntl", []),
        ("BertGenerator", []),
    ],
)
def test_only_the_adapters_train_and_the_saved_model_has_them_merged(name, more, tmp_path):
    _, model, datamodule = built(name, *LORA, *more)
    before = {key: weight.clone() for key, weight in model.encoder.named_parameters()}
    trainer = fit(model, datamodule, FGM())
    changed = {key for key, weight in model.encoder.named_parameters() if not torch.equal(weight, before[key])}
    assert changed == {key for key in before if "lora_" in key} != set()

    trainer.save_checkpoint(tmp_path / "end.ckpt")
    save_model(type(model).load_from_checkpoint(tmp_path / "end.ckpt"), tmp_path / "saved")
    loaded, batch = load_model(tmp_path / "saved"), model.eval().collate([datamodule.training_examples()[0]])
    assert (loaded.encoder.uses_fast_path(), [key for key in loaded.state_dict() if "lora" in key]) == (True, [])
    torch.testing.assert_close(loaded.loss(batch), model.loss(batch), rtol=1e-3, atol=1e-4)


def test_fgm_adds_the_gradient_under_the_perturbed_frozen_embedding():
    class Gradients(pl.Callback):
        def on_before_optimizer_step(self, trainer, module, optimizer):
            if not trainer.global_step:
                self.seen = {
                    key: weight.grad.clone() for key, weight in module.named_parameters() if weight.grad is not None
                }

    _, model, datamodule = built("CjrcReader", *LORA)
    batch, embedding = next(iter(datamodule.train_dataloader())), model.encoder.get_input_embeddings().weight
    trained = {key: weight for key, weight in model.named_parameters() if weight.requires_grad}
    embedding.requires_grad_()
    direction, *clean = torch.autograd.grad(model.loss(batch), [embedding, *trained.values()])
    embedding.data += direction / direction.norm()
    attacked = torch.autograd.grad(model.loss(batch), [*trained.values()])

    fit(*built("CjrcReader", *LORA)[1:], FGM(), gradients := Gradients())
    torch.testing.assert_close(gradients.seen, {key: a + b for key, a, b in zip(trained, clean, attacked, strict=True)})


def test_frozen_layers_get_no_adapters(tmp_path):
    FromScratch(16).build(["甲"]).save(tmp_path / "bert")
    pretrained = [
        "encoder=bert_base_chinese",
        f"encoder.name={tmp_path / 'bert'}",
        "encoder.frozen=1",
        "encoder.lora=2",
    ]
    encoder = recipe_of(pretrained).encoder.build().build()
    encoder.add_lora(2)
    assert {key.split(".")[3] for key, weight in encoder.named_parameters() if weight.requires_grad} == {"1"}


def test_a_job_adapts_the_model_that_it_starts_from(small_run):
    start = [*SMALL, f"start_from={small_run.model}", "trainer.max_epochs=1"]
    run = train(compose([*start, *LORA]))
    assert run.folder.name != plan(recipe_of([*start, LORA[1]])).evaluations["validation"].name
    before, after = (safetensors.torch.load_file(r.model / "encoder/model.safetensors") for r in (small_run, run))
    changed = {key for key in before.keys() | after.keys() if not torch.equal(before[key], after[key])}
    assert changed == {key for key, weight in before.items() if ".layer." in key and weight.ndim == 2}


def test_a_frozen_first_stage_is_shared_with_the_runs_that_have_no_lora():
    plain, adapted = (plan(recipe_of(["experiment=summarizer", *SMALL, *more])) for more in ([], LORA))
    assert [step.name for step in plain.upstream.values()] == [step.name for step in adapted.upstream.values()]


def test_a_model_with_no_layers_to_adapt_refuses():
    with pytest.raises(UserError, match="runs none of the encoder's layers"):
        built("Bidaf", *LORA)
    with pytest.raises(UserError, match="has no encoder"):
        built("ClausePicker", *LORA)
