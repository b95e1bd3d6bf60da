import msgspec
import pytest
import torch

from legal_nlp.cli import main
from legal_nlp.data import cail2020
from legal_nlp.data.cail2020 import Prediction, Question
from legal_nlp.data.demo import cail2020 as demo
from legal_nlp.nn.sources import FromScratch, Pretrained
from legal_nlp.papers.transformer_g.datamodule import Cail2020DataModule
from legal_nlp.papers.transformer_g.module import OfficialBaseline
from legal_nlp.training.config import compose, resolve
from legal_nlp.training.job import train
from legal_nlp.training.parsing import parse, recipe_of
from legal_nlp.training.saved import load_model, read_heads
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.steps.store import Store
from tests.support import TRANSFORMER_G, built, built_on, corpus_of, load, multi_hop, save

AWKWARD = [
    multi_hop(["甲" * 400], "乙", name="one long sentence"),
    multi_hop(["被告驾驶货车。"], "为什么？", name="no nouns"),
    multi_hop(["", " ", "货车。"], "", name="blank"),
    multi_hop([], "货车？", name="empty"),
    multi_hop(["车，"] * 150, "[SEP]" * 50, name="many sentences"),
    Question(7, [("甲", ["甲，", "乙。"]), ("丙", ["丙。"])], "谁？"),
]


def text_states(model, batch):
    """Return the paper's C."""
    states = model.states(batch.ids, batch.segments, batch.lengths, model.cache, model.inputs(batch.shared))
    return model.network.narrow(states)


@pytest.mark.parametrize("baseline", ["none", "official"])
def test_no_label_reaches_the_input(baseline):
    _, model, datamodule = built(*TRANSFORMER_G, f"baseline={baseline}")
    records = datamodule.corpus.split("train")
    relabelled = [msgspec.structs.replace(r, answer="no", supporting_facts=r.facts[::2]) for r in records]
    others = Cail2020DataModule(corpus_of(relabelled), model, 0).training_examples()
    batches = [model.collate(e) for e in (datamodule.training_examples(), others, model.prepare(records))]
    assert not torch.equal(batches[0].node_targets, batches[1].node_targets)
    for batch in batches[1:]:
        torch.testing.assert_close(model.eval()(batch), model(batches[0]), rtol=0, atol=0)


@pytest.mark.parametrize("fusion", ["G", "GO", "GC"])
@pytest.mark.parametrize("scoring", ["dot_product", "additive"])
def test_every_form_trains_all_its_parameters(fusion, scoring, hardware):
    _, model, datamodule = built(*TRANSFORMER_G, f"model.fusion={fusion}", f"model.graph_attention={scoring}")
    with hardware.autocast():
        loss = model.to(hardware.device).loss(model.collate(datamodule.training_examples()).to(hardware.device))
    loss.backward()
    assert [name for name, p in model.named_parameters() if p.grad is None or not p.grad.isfinite().all()] == []


@pytest.mark.parametrize("baseline", ["none", "official"])
def test_awkward_contexts_get_answers_from_their_own_text(baseline):
    _, model, _ = built(*TRANSFORMER_G, f"baseline={baseline}")
    readings, predictions = model.read(AWKWARD), model.predict(AWKWARD)
    assert predictions["empty"] == Prediction("unknown", [])
    assert model.predict(AWKWARD[3:4]) == {"empty": Prediction("unknown", [])}
    for record in AWKWARD:
        reading, prediction = readings[str(record.id)], predictions[str(record.id)]
        assert reading.answer == (record.text[slice(*reading.span)] if reading.span else reading.kind)
        assert set(prediction.support) <= set(record.facts)
    assert {n for w in model.outputs(AWKWARD[4:5]) for n in w.probabilities.support} == set(range(150))


@pytest.mark.slow
def test_on_held_out_demo_cases_it_beats_always_unknown_and_predict_writes_a_submission(tmp_path):
    sizes = ["data.train=800", "data.validation=60", "encoder.width=64", "trainer.max_epochs=2", "model.layers=1"]
    run = train(compose([*TRANSFORMER_G, *sizes, "datamodule.batch_size=8"]))
    gold = demo.questions("validation", 60)
    refusing = cail2020.score(gold, {q.id: Prediction("unknown", []) for q in gold}).figure("joint_f1")
    assert run.scores["validation/joint_f1"] > refusing + 10
    unlabelled = save(tmp_path / "in.json", [{"_id": q.id, "context": q.context, "question": q.question} for q in gold])
    assert main(["predict", str(run.model), str(unlabelled), "-o", str(tmp_path / "out.json"), "--precision=fp32"]) == 0
    submission = load(tmp_path / "out.json")
    assert submission == load(run.folder / "predictions.json")
    assert (list(submission), len(submission["sp"])) == (["answer", "sp"], 60)


def test_fgm_changes_the_fit(on_hardware):
    runs = [train(compose([*TRANSFORMER_G, *on_hardware, f"callbacks={name}"])) for name in ("none", "fgm")]
    assert not torch.equal(*(read_heads(run.model)["network.boundaries.weight"] for run in runs))


@pytest.mark.parametrize(("experiment", "kept"), [("transformer_g", False), ("transformer_g_best", True)])
def test_what_carries_over_from_the_2019_data(experiment, kept):
    cfg = compose([*TRANSFORMER_G, f"experiment={experiment}", *([] if kept else ["pretraining=cail2019"])])
    train(cfg)
    recipe = parse(resolve(cfg))
    before = load_model(Store(recipe.runtime.runs).folder(plan(recipe).upstream["pretraining"]))
    model, _ = built_on(recipe)
    assert before.inputs.match.any()
    for part in ("encoder", "inputs"):
        torch.testing.assert_close(getattr(model, part).state_dict(), getattr(before, part).state_dict())
    assert torch.equal(model.network.boundaries.weight, before.network.boundaries.weight) is kept


def test_a_frozen_encoder_runs_once_for_all_rows_and_its_cache_changes_nothing(runs, on_hardware):
    frozen = [*TRANSFORMER_G, *on_hardware, "model.freeze_encoder=true", "model.width=8", "encoder.dropout=0.5"]
    frozen.append("pretraining=cail2019")
    run = train(compose(frozen))
    cached = {path: path.stat().st_mtime_ns for path in runs.glob("cache/states-*/*.f16")}
    train(compose([*frozen, "seed=1", "model.fusion=GC"]))
    assert {path: path.stat().st_mtime_ns for path in runs.glob("cache/states-*/*.f16")} == cached
    model, corpus = load_model(run.model).train(), recipe_of(frozen).data.build()
    examples = model.prepare([*corpus.split("train"), *corpus.split("validation")])
    assert len(cached) == len({model.collate([e]).ids.numpy().tobytes() for e in examples})
    batch = model.collate(model.prepare(demo.questions("validation", 4)))
    states = model.encoder(batch.ids, batch.segments, batch.lengths, model.inputs(batch.shared))
    encoded_together = model.network.narrow(torch.cat([own[:n] for own, n in zip(states, batch.lengths, strict=True)]))
    model.use_cache(runs / "cache")
    for _ in ("written", "read"):
        torch.testing.assert_close(text_states(model, batch), encoded_together, atol=0.01, rtol=0)
    with torch.autocast("cpu", torch.bfloat16):
        torch.testing.assert_close(text_states(model, batch).float(), encoded_together, atol=0.2, rtol=0)
    other = load_model(run.model)
    other.inputs.marks += torch.randn_like(other.inputs.marks)
    other.use_cache(runs / "cache")
    assert not torch.equal(text_states(other, batch), text_states(model, batch))


def test_cached_frozen_layers_give_the_same_states_and_gradients_whatever_stands_above_them(tmp_path):
    questions = demo.questions("validation", 4)
    FromScratch(width=16, layers=3).build(q.text + q.question for q in questions).save(tmp_path / "bert")

    def reader(cached, layers=3, frozen=1):
        encoder = Pretrained(str(tmp_path / "bert"), layers=layers, frozen=frozen, dropout=0.0).build()
        model = OfficialBaseline(encoder, max_length=128, match_embedding=True, cache_frozen_layers=cached)
        torch.nn.init.normal_(model.inputs.match, std=0.02, generator=torch.Generator().manual_seed(layers))
        model.use_cache(tmp_path / "cache")
        return model.train()

    def states_and_gradients(model):
        states = text_states(model, model.collate(model.prepare(questions)))
        states[:, 0].mean().backward()
        return states, {name: p.grad for name, p in model.named_parameters() if p.grad is not None}

    def files():
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/states-*/*.f16")}

    states_and_gradients(reader(False)), states_and_gradients(reader(True, frozen=0))
    assert not files()
    states_and_gradients(reader(True))
    written = files()
    assert len(written) == len(reader(True).prepare(questions))
    for layers in (3, 2):
        found, expected = (states_and_gradients(reader(cached, layers)) for cached in (True, False))
        assert "inputs.match" in found[1]
        torch.testing.assert_close(found, expected, atol=0.005, rtol=0.005)
    assert files() == written
    found, expected = (states_and_gradients(reader(cached, frozen=2)) for cached in (True, False))
    torch.testing.assert_close(found, expected, atol=0.005, rtol=0.005)
    assert len(files()) == 2 * len(written)
