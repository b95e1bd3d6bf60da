"""What every paper's model must do. A new model adds a line to MODELS."""

import shutil

import pytest
import torch

from legal_nlp.papers import papers
from legal_nlp.papers.module import is_trained
from legal_nlp.training.config import compose, instantiate, plain
from legal_nlp.training.fit import build, build_trainer
from legal_nlp.training.plan import plan
from legal_nlp.training.saved import load_model, save_model
from tests.support import SMALL

# The overrides that give the model at least eight examples, the metric on which it must fit them, and for the
# model of an upstream step, that step's key.
MODELS = {
    "CjrcReader": (["experiment=cjrc", "data.train=2", "model.max_length=256"], "f1"),
    "SpanReader": (["baseline=span_only", "data.train=2", "model.max_length=256"], "f1"),
    "Bidaf": (["baseline=bidaf", "data.train=2", "model.max_length=256", "model.dropout=0"], "f1"),
    "TransformerG": (["experiment=transformer_g", "model.max_length=256", "model.dropout=0"], "joint_f1"),
    "OfficialBaseline": (["experiment=transformer_g", "baseline=official", "model.max_length=256"], "joint_f1"),
    "BertAtt": (["experiment=bert_att", "model.dropout=0"], "rouge_l"),
    "MatchLstm": (["experiment=bert_att", "baseline=match_lstm", "model.dropout=0"], "rouge_l"),
    "PassageBidaf": (["experiment=bert_att", "baseline=passage_bidaf", "model.dropout=0"], "rouge_l"),
    "PlainBert": (["experiment=bert_att", "baseline=plain_bert"], "rouge_l"),
    "RunPicker": (["experiment=bert_att_best", "model.penalty=0"], "rouge_l"),
    "QuestionGenerator": (
        ["augmentation=unanswerable", "data.train=12"],
        "paper_f1",
        "augmentation.steps.questions.fit",
    ),
}
each_model = pytest.mark.parametrize("name", MODELS)


def built(name, *overrides):
    config = plain(compose([*SMALL, *MODELS[name][0], *overrides]))
    for key in MODELS[name][2:]:
        config = plan(config).upstream[key].config
    return config, *build(config, instantiate(config["data"]))


def test_no_model_is_left_out():
    models = {name: target for paper in papers().values() for name, target in paper.models.items()}
    assert MODELS.keys() == {name for name, target in models.items() if is_trained({"_target_": target})}


@each_model
def test_it_fits_a_few_examples(name, hardware):
    config, model, datamodule = built(name, "encoder.width=64")
    config["trainer"] |= {"max_epochs": 60 if config["paper"] == "bert_att" else 120, "limit_val_batches": 0}
    build_trainer(config, hardware, None, []).fit(model, datamodule)
    records = datamodule.corpus.split("train")
    with hardware.autocast():
        scores = model.task.score(records, model.to(hardware.device).predict(records))
    assert len(scores.items) >= 8
    assert scores.figure(MODELS[name][1]) > 95


@each_model
def test_every_parameter_gets_a_gradient(name):
    _, model, datamodule = built(name)
    model.loss(model.collate(datamodule.training_examples())).backward()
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
    config, model, datamodule = built(name)
    save_model(model, config["paper"], tmp_path / "here")
    loaded = load_model(shutil.move(tmp_path / "here", tmp_path / "那里"))
    records = datamodule.corpus.split("validation")
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), rtol=0, atol=0)
    assert loaded.outputs(records) == model.outputs(records)
