import shutil

import pytest
import pytorch_lightning as pl
import torch

import legal_nlp
from legal_nlp.data.sfzy import Judgment
from legal_nlp.errors import UserError
from legal_nlp.metrics import audit
from legal_nlp.nn.optimization import Optimization
from legal_nlp.nn.sources import FromScratch
from legal_nlp.systems.formats import Query
from legal_nlp.systems.generative import Generative, GenerativeDataModule
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import save_model
from legal_nlp.training.trainer import quiet_lightning
from tests.generators import tiny_generator
from tests.support import JUDGMENT, SMALL, built, corpus_of, load

THINGS = ["自行车", "手机", "现金五百元", "电脑", "项链", "香烟两条", "摩托车", "电缆"]
EIGHT = [
    Judgment(str(n), f"被告人{'又' * (n % 3)}窃得{thing}。", f"盗窃{thing}，判{n + 10}个月")
    for n, thing in enumerate(THINGS)
]


@pytest.mark.parametrize(("kind", "lora"), [("t5", None), ("gpt2", None), ("llama", 8)])
def test_it_learns_eight_summaries(kind, lora):
    torch.manual_seed(0)
    model = Generative("summarizer", str(tiny_generator(kind)), "{text}", lora=lora, max_new_tokens=20)
    model.optimization = Optimization(lr=2e-2 if kind != "gpt2" else 1e-2, weight_decay=0)
    frozen = {name: weight.clone() for name, weight in model.named_parameters() if not weight.requires_grad}
    options = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False, "gradient_clip_val": 1.0}
    with quiet_lightning():
        trainer = pl.Trainer(
            accelerator="cpu", max_epochs=200, limit_val_batches=0, enable_model_summary=False, **options
        )
        trainer.fit(model, GenerativeDataModule(corpus_of(EIGHT), model, 0, batch_size=8))
    assert model.predict(EIGHT) == {judgment.id: judgment.summary for judgment in EIGHT}
    assert bool(frozen) == bool(lora)
    assert all(torch.equal(weight, model.get_parameter(name)) for name, weight in frozen.items())


@pytest.mark.parametrize("kind", ["t5", "llama"])
def test_the_loss_is_that_of_transformers_on_the_reply_alone(kind):
    model = Generative("summarizer", str(tiny_generator(kind)), "{text}").eval()
    (example,) = GenerativeDataModule(corpus_of(EIGHT[:1]), model, 0).training_examples()
    ids, labels = example.prompt, example.target
    if kind == "llama":
        ids, labels = [*ids, *labels], [-100] * len(ids) + labels
    theirs = model.transformer(input_ids=torch.tensor([ids]), labels=torch.tensor([labels])).loss
    torch.testing.assert_close(model.loss(model.collate([example])), theirs)


@pytest.mark.parametrize("kind", ["t5", "gpt2"])
def test_a_saved_model_has_merged_weights_that_transformers_loads(kind, tmp_path):
    source = shutil.copytree(tiny_generator(kind), tmp_path / "source")
    _, model, datamodule = built(*SMALL, "baseline=generative", f"model.name={source}", "encoder.lora=2")
    for name, weight in model.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.1)
    batch = model.eval().collate(datamodule.training_examples()[:2])
    save_model(model, tmp_path / "saved")
    shutil.rmtree(source)
    loaded = legal_nlp.load(tmp_path / "saved").predictor
    torch.testing.assert_close(loaded(batch), model(batch), atol=1e-4, rtol=1e-4)
    stock = type(model.transformer).from_pretrained(tmp_path / "saved/transformer")
    torch.testing.assert_close(stock.state_dict(), loaded.transformer.state_dict())


def test_a_job_trains_with_lora_and_fgm_and_a_wider_beam_retrains_nothing(runs):
    job = [*SMALL, "baseline=generative", f"model.name={tiny_generator('t5')}", "model.lora=2", "callbacks=fgm"]
    job += ["experiment=transformer_g", "model.max_new_tokens=3", "trainer.max_epochs=1"]
    greedy, beam = train(compose(job)), train(compose([*job, "model.num_beams=2"]))
    assert (greedy.folder != beam.folder, len(list(runs.glob("steps/*-fit-*")))) == (True, 1)
    assert len(load(beam.folder / "audit.json")["problems"][audit.CUT_OFF]) == 4
    assert not any(str(tiny_generator("t5")) in file.read_text() for file in beam.model.rglob("*.json"))
    answer = legal_nlp.load(beam.model).ask(JUDGMENT, "自行车价值多少？")
    assert (answer.kind, "cut off" in answer.warnings[-1]) == ("unanswerable", True)


def test_a_long_text_is_cut_to_the_part_near_the_question_and_the_question_stays():
    model = Generative("cjrc", str(tiny_generator("t5")), "{text}问：{question}", max_length=200)
    text = "双方此前素有往来。" * 80 + JUDGMENT + "证人到庭陈述。" * 80
    _, example = model.featurizer.fitted(Query("1", text, "自行车价值多少？"))
    shown = model.featurizer.tokenizer.decode(example.prompt)
    assert (len(example) <= 200, example.shortened, "价值860元" in shown) == (True, True, True)
    assert shown.endswith("问：自行车价值多少？")


def test_what_it_cannot_do_is_refused_by_name(tmp_path):
    FromScratch(16).build(["甲"]).save(tmp_path / "bert")
    with pytest.raises(UserError, match="no decoder or encoder-decoder"):
        Generative("summarizer", str(tmp_path / "bert"), "{text}")
    with pytest.raises(UserError, match="256 positions"):
        Generative("summarizer", str(tiny_generator("gpt2")), "{text}", max_length=200)
    with pytest.raises(UserError, match="MODEL/transformer"):
        recipe_of(["baseline=generative", "model.name=x", "pretraining=reading"])
