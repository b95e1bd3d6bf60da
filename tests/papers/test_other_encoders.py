"""Every model on encoders that are not BERT: it works, or is refused by name."""

from dataclasses import replace
from functools import cache

import pytest
import pytorch_lightning as pl
import torch
import transformers

from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.nn.encoder import SEPARATOR_IDS, Encoder
from legal_nlp.nn.optimization import Optimization
from legal_nlp.nn.sources import Pretrained
from legal_nlp.papers.cjrc.evidence import as_record
from legal_nlp.papers.cjrc.module import CjrcReader
from legal_nlp.training.build import build_pair
from legal_nlp.training.config import compose
from legal_nlp.training.fgm import FGM
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.recipe import ObjectConfig
from legal_nlp.training.saved import read_model, save_model
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.trainer import quiet_lightning
from tests.encoders import KINDS, save_encoder
from tests.papers.models import MODELS
from tests.support import JUDGMENT, SMALL, multi_hop, web_question, without_steps

QUESTION = "被告人窃得什么？"
NO_ENCODER, NEED_BERT = ("RunPicker", "ClausePicker", "Generative"), ("QuestionGenerator", "BertGenerator")


@pytest.fixture(scope="module", params=KINDS)
def source(request, tmp_path_factory):
    overrides = save_encoder(request.param, tmp_path_factory.mktemp(request.param))
    return Pretrained(**dict(each.removeprefix("encoder.").split("=") for each in overrides[1:]))


@cache
def recipe_for(name):
    recipe = recipe_of([*SMALL, *MODELS[name][0], "data.train=12" if name in NEED_BERT else "data.train=2"])
    for key in MODELS[name][2:]:
        recipe = plan(recipe).upstream[key].recipe
    return without_steps(recipe)


def built(name, source):
    return build_pair(
        replace(recipe_for(name), encoder=ObjectConfig("encoder", f"{Pretrained.__module__}.Pretrained", vars(source))),
        {},
    )


@pytest.mark.parametrize("name", [name for name in MODELS if name not in (*NO_ENCODER, *NEED_BERT, "FastReader")])
def test_it_gets_its_gradients_and_predicts_the_same_once_saved(name, source, tmp_path):
    model, datamodule = built(name, source)
    model.loss(model.collate([datamodule.training_examples()[0]])).backward()
    assert [key for key, weight in model.named_parameters() if weight.requires_grad and weight.grad is None] == []
    save_model(model, tmp_path / "model")
    records = datamodule.corpus.split("validation")[:1]
    assert read_model(tmp_path / "model").outputs(records) == model.outputs(records)


@pytest.mark.parametrize("name", NEED_BERT)
def test_what_needs_a_bert_is_refused_by_name(name, source):
    with pytest.raises(UserError, match=r"needs a BERT.* \w+Model"):
        built(name, source)


def test_frozen_layers_are_refused_by_name(source):
    with pytest.raises(UserError, match=r"For this \w+Model, give encoder.frozen=0"):
        replace(source, frozen=1).build()


@pytest.mark.parametrize(
    ("name", "record", "marks"),
    [
        ("CjrcReader", as_record(JUDGMENT, [QUESTION]), 0),
        ("TransformerG", multi_hop([JUDGMENT], QUESTION), 2),
        ("PlainBert", web_question([JUDGMENT], text=QUESTION), 0),
    ],
)
def test_a_pair_is_what_the_tokenizer_makes_of_it(name, record, marks, source):
    model, given = built(name, source)[0], []
    model.encoder.register_forward_pre_hook(lambda _, inputs: given.append(inputs))
    model.outputs([record])
    ((ids, segments, *_),), own = given, model.encoder.tokenizer.pretrained(QUESTION, JUDGMENT)
    assert ids[0, marks:].tolist() == own["input_ids"]
    if "token_type_ids" in own:
        assert segments[0, marks:].tolist() == own["token_type_ids"]
    assert segments[0, marks:-1].tolist() == [int(text == 1) for text in own.sequence_ids()[:-1]]


def test_the_states_are_those_of_the_model_itself_even_in_a_padded_batch(source):
    reader = CjrcReader(encoder := replace(source, layers=1).build()).eval()
    batch = reader.collate(reader.prepare([as_record(JUDGMENT, [QUESTION]), as_record(JUDGMENT * 2, ["谁？"])]))
    own = encoder.tokenizer.pretrained(QUESTION, JUDGMENT, return_tensors="pt")
    if encoder.transformer.config.model_type == "longformer":
        own["global_attention_mask"] = (torch.arange(batch.lengths[0]) <= len(QUESTION))[None].long()
    ours = encoder(batch.ids, batch.segments, batch.lengths)[:1, : batch.lengths[0]]
    torch.testing.assert_close(ours, encoder.transformer(**own).last_hidden_state)


def test_it_reads_as_many_tokens_as_it_says(source):
    encoder = source.build()
    assert encoder.max_length == (1024 if source.tokenizer else 512)
    ids = torch.full((1, encoder.max_length), 7)
    assert encoder(ids, torch.zeros_like(ids), [encoder.max_length]).isfinite().all()


def test_it_trains_with_fgm_and_layer_decay_and_its_checkpoint_loads(source, tmp_path):
    model, datamodule = built("CjrcReader", source)
    model.optimization = Optimization(lr=0.01, layer_decay=0.5)
    with quiet_lightning():
        quiet = {"accelerator": "cpu", "logger": False, "enable_checkpointing": False, "limit_val_batches": 0}
        (trainer := pl.Trainer(max_steps=1, callbacks=[FGM()], **quiet)).fit(model, datamodule)
    assert {group["initial_lr"] for group in trainer.optimizers[0].param_groups} == {0.01, 0.005, 0.0025}
    assert model.heads.match.any()
    trainer.save_checkpoint(tmp_path / "end.ckpt")
    records = datamodule.corpus.split("test")[:1]
    assert type(model).load_from_checkpoint(tmp_path / "end.ckpt").outputs(records) == model.outputs(records)


def test_a_saved_encoder_keeps_the_separators_that_it_was_trained_with(tmp_path):
    save_encoder("xlm-roberta", tmp_path / "source")
    encoder = Pretrained(str(tmp_path / "source")).build()
    encoder.save(tmp_path / "two")
    delattr(encoder.transformer.config, SEPARATOR_IDS)
    encoder.save(tmp_path / "one")
    assert [len(Encoder.load(tmp_path / name).tokenizer.separator_ids) for name in ("one", "two")] == [1, 2]


def test_only_a_bert_is_named_by_its_files_alone(tmp_path):
    for kind in ("bert", "xlm-roberta"):
        save_encoder(kind, tmp_path / kind)
    names = [tmp_path / "bert", "google-bert/bert-base-chinese", tmp_path / "xlm-roberta", "fictional/encoder"]
    assert [bool(Pretrained(str(name)).checksums()["inputs"]) for name in names] == [False, False, True, True]


def test_a_missing_or_foreign_tokenizer_and_a_model_of_another_kind_are_refused(tmp_path):
    assert compose(save_encoder("longformer", tmp_path / "long")).encoder.tokenizer
    save_encoder("xlm-roberta", tmp_path / "other")
    with pytest.raises(UnavailableError, match=r"encoder\.tokenizer=NAME"):
        Pretrained(str(tmp_path / "long")).build()
    with pytest.raises(UserError, match="that it was trained with"):
        Pretrained(str(tmp_path / "other"), tokenizer=str(tmp_path / "long/lender")).build()
    transformers.T5Config().save_pretrained(tmp_path / "t5")
    with pytest.raises(UserError, match="is a t5 model"):
        Pretrained(str(tmp_path / "t5")).build()
