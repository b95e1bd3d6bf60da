"""What every paper's model must do."""

import dataclasses
import pkgutil
import shutil
from itertools import compress

import pytest
import pytorch_lightning as pl
import torch
from msgspec.structs import replace
from pytorch_lightning import callbacks
from pytorch_lightning.loggers import CSVLogger

from legal_nlp import systems
from legal_nlp.format1 import current_path
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.papers import papers
from legal_nlp.papers.summarizer.best.condensing import condensed
from legal_nlp.papers.summarizer.units import greedy_labels, texts_of, units
from legal_nlp.source.class_info import class_info
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.recipe import TRAINED
from legal_nlp.training.saved import load_model, save_model
from legal_nlp.training.trainer import build_trainer, quiet_lightning
from tests.papers.models import MODELS, WRITES, built

EPOCHS = {"bert_att": 60, "summarizer": 80}
# Where the CPU only emulates bf16, `auto` never picks it, and a fit takes many times as long.
IN_BF16 = ("CjrcReader", "TransformerG", "BertAtt", "Xntl") if Hardware.choose("cpu").precision == "bf16" else ()
each_model = pytest.mark.parametrize("name", MODELS)


def reachable(name, records):
    """An extractor can at best give its labels."""
    if name not in ("Bertsum", "ClausePicker"):
        return records
    best = []
    for record in records:
        sentences = texts_of(record.text, units(record.text, "sentence"))
        parts = sentences if name == "Bertsum" else [clause.text for clause in condensed(ParsedJudgment(record.text))]
        best.append(replace(record, summary="".join(compress(parts, greedy_labels(parts, record.summary)))))
    return best


def test_no_model_is_left_out():
    models = {name: target for paper in papers().values() for name, target in paper.models.items()} | systems.MODELS
    assert MODELS.keys() == {name for name, target in models.items() if class_info("", target).descends_from(TRAINED)}


@each_model
def test_it_fits_a_few_examples(name, hardware):
    if (hardware.device.type, hardware.precision) == ("cpu", "bf16") and name not in IN_BF16:
        pytest.skip("slow at this size; the test of the gradients covers it")
    recipe, model, datamodule = built(
        name, "encoder.width=64", *["model.max_length=40"] * (WRITES[-1] in MODELS[name][0])
    )
    trainer = recipe.trainer.with_arguments(max_epochs=EPOCHS.get(recipe.paper.name, 120), limit_val_batches=0)
    with quiet_lightning():
        build_trainer(dataclasses.replace(recipe, trainer=trainer), hardware).fit(model, datamodule)
    records = datamodule.corpus.split("train")
    with hardware.autocast():
        predictions = model.to(hardware.device).predict(records)
    scores = model.task.score(reachable(name, records), predictions)
    assert len(scores.items) >= 8
    assert scores.figure(MODELS[name][1]) > 95


@each_model
def test_every_parameter_gets_a_gradient_and_bf16_gives_nearly_the_same_loss(name):
    _, model, datamodule = built(name)
    batch = model.eval().collate(datamodule.training_examples())
    with torch.autocast("cpu", torch.bfloat16):
        rough = model.loss(batch)
    rough.backward()
    torch.testing.assert_close(rough.float(), model.loss(batch), rtol=0.02, atol=0)
    trained = {key: p for key, p in model.named_parameters() if p.requires_grad}
    assert [key for key, p in trained.items() if p.grad is None or not p.grad.to_dense().any()] == []


@each_model
def test_batched_equals_single(name):
    _, model, datamodule = built(name)
    examples = datamodule.training_examples()
    assert len(set(map(len, examples))) > 1
    alone = torch.stack([model.eval().loss(model.collate([example])) for example in examples])
    torch.testing.assert_close(model.loss(model.collate(examples)), alone.mean())
    records = datamodule.corpus.split("validation")
    outputs = [output for example in model.prepare(records) for output in model.predict_step(model.collate([example]))]
    assert model.decode(records, outputs) == model.predict(records)


@each_model
def test_it_saves_moves_loads_and_predicts_the_same(name, tmp_path):
    _, model, datamodule = built(name)
    save_model(model, tmp_path / "here")
    loaded = load_model(shutil.move(tmp_path / "here", tmp_path / "那里"))
    records = datamodule.corpus.split("validation")
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), rtol=0, atol=0)
    assert loaded.outputs(records) == model.outputs(records)
    assert type(loaded) is type(model)


@each_model
def test_a_plain_trainer_with_stock_callbacks_takes_it_through_every_stage(name, tmp_path):
    _, model, datamodule = built(
        name, *["data.train=12", "data.test=6"] if name == "QuestionGenerator" else ["data.train=3"]
    )
    checkpoint = callbacks.ModelCheckpoint(monitor=model.monitor, mode="max", save_last=True)
    stock = [checkpoint, callbacks.EarlyStopping(model.monitor, mode="max"), callbacks.LearningRateMonitor()]
    with quiet_lightning():
        trainer = pl.Trainer(
            max_steps=2, accelerator="cpu", callbacks=stock, logger=CSVLogger(tmp_path), val_check_interval=1
        )
        trainer.fit(model, datamodule=datamodule)
        (validated,), (tested,) = (stage(model, datamodule=datamodule) for stage in (trainer.validate, trainer.test))
        outputs = [output for batch in trainer.predict(model, datamodule=datamodule) for output in batch]
    records = datamodule.corpus.split("test")
    predictions = model.predict(records)
    assert model.monitor in validated
    assert tested == pytest.approx(model.task.score(records, predictions).flat("test"), abs=1e-3)
    assert model.decode(records, outputs) == predictions

    trainer.save_checkpoint(tmp_path / "end.ckpt")
    restored = type(model).load_from_checkpoint(tmp_path / "end.ckpt")
    assert (restored.outputs(records), restored.optimization) == (model.outputs(records), model.optimization)
    assert type(type(model).load_from_checkpoint(checkpoint.best_model_path)) is type(model)


@pytest.mark.parametrize("name", ["TransformerG", "MatchLstm", "Xntl", "ClausePicker"])
def test_weights_load_under_the_names_that_they_had_in_format_1(name):
    model, other = built(name)[1], built(name, "seed=1")[1]
    stored = {key.removeprefix("network."): weight for key, weight in model.state_dict().items()}
    assert stored.keys() != model.state_dict().keys()
    other.load_state_dict(stored)
    torch.testing.assert_close(other.state_dict(), model.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("paper", "module", "name"),
    [
        ("bert_att", "module", "RunPicker"),
        ("bert_att", "datamodule", "RunDataModule"),
        ("summarizer", "module", "ClausePicker"),
        ("summarizer", "datamodule", "ClauseDataModule"),
    ],
)
def test_a_class_of_best_is_also_found_beside_the_papers_own(paper, module, name):
    beside, own = f"legal_nlp.papers.{paper}.{module}.{name}", f"legal_nlp.papers.{paper}.best.module.{name}"
    assert pkgutil.resolve_name(beside) is pkgutil.resolve_name(own)
    assert current_path(beside) == own
