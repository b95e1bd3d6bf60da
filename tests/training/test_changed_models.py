"""A model that changes its encoder saves and loads, or is refused before it trains."""

import peft
import pytest
import pytorch_lightning as pl
import torch

from legal_nlp.data.demo import cjrc as demo
from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import encoder_of
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.saved import load_model, read_encoder, save_model, write_model
from tests.support import SMALL, built
from tests.training.changed_models import add_adapter, lora_config

RECORDS = demo.judgments("validation", 1)
SHORT = [*SMALL, "trainer.max_epochs=1", "+trainer.limit_train_batches=2"]


def target(name):
    return f"model._target_=tests.training.changed_models.{name}"


def as_if_trained(model):
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.1 * torch.randn_like(weight)
    return model


def reloaded(model, folder):
    """The model from a saved folder, and from a Lightning checkpoint."""
    save_model(model, folder / "model")
    trainer = pl.Trainer(logger=False, enable_checkpointing=False, accelerator="cpu")
    trainer.strategy.connect(model)
    trainer.save_checkpoint(folder / "model.ckpt")
    return [load_model(folder / "model", trust_code=True), type(model).load_from_checkpoint(folder / "model.ckpt")]


def add_tokens(model):
    model.encoder.tokenizer.pretrained.add_tokens(["被告", "原告"])
    model.encoder.transformer.resize_token_embeddings(len(model.encoder.tokenizer), mean_resizing=False)


def drop_a_layer(model):
    del model.encoder.transformer.encoder.layer[1]
    model.encoder.transformer.config.num_hidden_layers = 1


def compile_parts(model):
    for name, child in list(model.named_children()):
        setattr(model, name, torch.compile(child, backend="eager"))


def merge_lora(model):
    model.encoder.transformer = peft.get_peft_model(model.encoder.transformer, lora_config()).merge_and_unload()


@pytest.mark.parametrize("name", ["Lora", "Adapter", "NewTokens", "ResetTopLayer", "Compiled", "CompiledTransformer"])
def test_a_change_by_the_constructor_is_loaded_again(name, tmp_path):
    model = as_if_trained(built(*SMALL, target(name))[1])
    for loaded in reloaded(model, tmp_path):
        with torch.compiler.set_stance("force_eager"):
            assert loaded.outputs(RECORDS) == model.outputs(RECORDS)
        assert getattr(loaded, "first_new_id", None) == getattr(model, "first_new_id", None)


@pytest.mark.parametrize(
    "change",
    [
        add_tokens,
        drop_a_layer,
        compile_parts,
        merge_lora,
        lambda model: peft.inject_adapter_in_model(lora_config(), model.encoder.transformer),
    ],
)
def test_a_later_change_is_loaded_again(change, tmp_path):
    model = built(*SMALL)[1]
    change(model)
    for loaded in reloaded(as_if_trained(model), tmp_path):
        encoder_of(loaded).fast = encoder_of(model).modification() is None  # the two paths round differently
        with torch.compiler.set_stance("force_eager"):
            assert loaded.outputs(RECORDS) == model.outputs(RECORDS)


def test_adapters_that_were_merged_after_training_stay_merged(tmp_path):
    model = as_if_trained(built(*SMALL, target("Lora"))[1])
    model.encoder.transformer = model.encoder.transformer.merge_and_unload()
    for loaded in reloaded(model, tmp_path):
        assert loaded.outputs(RECORDS) == model.outputs(RECORDS)


def test_start_from_a_plain_model_keeps_the_new_adapters(small_run):
    assert "PeftModel" in built(*SMALL, target("Lora"), f"start_from={small_run.model}")[1].encoder.modification()


def test_a_loaded_model_that_is_fitted_again_has_its_dropout_on(small_run):
    model, modes = load_model(small_run.model), []
    model.encoder.register_forward_hook(lambda encoder, *_: modes.append(encoder.transformer.training))
    trainer = pl.Trainer(max_steps=1, limit_val_batches=0, logger=False, enable_checkpointing=False, accelerator="cpu")
    trainer.fit(model, datamodule=built(*SMALL)[2])
    assert modes == [True]


def test_an_added_token_is_used_at_once():
    model = built(*SMALL)[1]
    add_tokens(model)
    assert model.encoder.tokenizer(["被告"])[0].ids.tolist() == [len(model.encoder.tokenizer) - 2]


def test_adapters_that_setup_adds_are_trained_and_saved():
    encoder = read_encoder(train(compose([*SHORT, target("LoraInSetup")])).model)
    assert all(weight.any() for name, weight in encoder.named_parameters() if "lora_B" in name)
    assert encoder.modification()


@pytest.mark.parametrize("name", ["Lora", "NewTokens"])
def test_start_from_takes_over_all_of_a_changed_encoder(name, tmp_path):
    model = as_if_trained(built(*SMALL, target(name))[1])
    save_model(model, tmp_path / "model")
    started = built(*SMALL, target(name), f"start_from={tmp_path / 'model'}")[1]
    torch.testing.assert_close(started.state_dict(), model.state_dict(), rtol=0, atol=0)


def test_a_model_that_would_not_load_is_refused_before_it_trains():
    with pytest.raises(UserError, match=r"(?s)could not be loaded again.*layer\.0\.output\.dense\.1\.weight"):
        train(compose([*SHORT, target("AdapterInSetup")]))


def test_a_replaced_module_without_weights_is_refused_too(tmp_path):
    model = built(*SMALL)[1]
    model.encoder.transformer.encoder.layer[0].intermediate.intermediate_act_fn = torch.nn.ReLU()
    with pytest.raises(UserError, match="intermediate_act_fn"):
        save_model(model, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_weights_that_its_class_does_not_build_are_named_and_not_called_damage(tmp_path):
    model = built(*SMALL)[1]
    add_adapter(model.encoder)
    write_model(model, tmp_path / "model")
    for read in (load_model, read_encoder):
        with pytest.raises(UserError, match=r"Unexpected weights: encoder\.layer\.0") as refusal:
            read(tmp_path / "model")
        assert "damaged" not in str(refusal.value)
