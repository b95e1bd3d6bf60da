import shutil
from itertools import compress, product
from random import Random

import msgspec
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data.demo import sfzy as demo
from legal_nlp.data.sfzy import TASK, Judgment
from legal_nlp.errors import UserError
from legal_nlp.inference.submission import predict_file
from legal_nlp.metrics.sfzy import score
from legal_nlp.nn.sources import FromScratch
from legal_nlp.papers.summarizer.baselines.rules import Opening, Oracle, TextRank
from legal_nlp.papers.summarizer.corpus import SummaryFile
from legal_nlp.papers.summarizer.datamodule import ExtractorDataModule, GeneratorDataModule
from legal_nlp.papers.summarizer.model import LayerNormLstm
from legal_nlp.papers.summarizer.module import Bertsum, Xntl
from legal_nlp.papers.summarizer.units import greedy_labels, texts_of, units
from legal_nlp.training.build import build_pair
from legal_nlp.training.config import compose, resolve
from legal_nlp.training.job import train
from legal_nlp.training.parsing import parse, recipe_of
from legal_nlp.training.saved import load_model
from legal_nlp.training.steps.plan import plan
from tests.support import SMALL, SUMMARIZER, built, built_on, save_lines

JUDGMENTS = demo.judgments("test", 3)


@given(st.text("甲，。” \n", max_size=30), st.sampled_from(["sentence", "clause"]), st.sampled_from([None, 9]))
def test_units_hold_the_whole_text_in_order(text, unit, cut):
    parts = texts_of(text, units(text, unit, cut))
    assert "".join("".join(parts).split()) == "".join(text[:cut].split())
    assert all(part == part.strip() != "" for part in parts)


@pytest.mark.parametrize("judgment", JUDGMENTS, ids=lambda judgment: judgment.id)
def test_greedy_labels_come_close_to_trying_every_choice(judgment):
    parts = texts_of(judgment.text, units(judgment.text, "sentence"))
    choices = [greedy_labels(parts, judgment.summary), *product([0, 1], repeat=len(parts))]
    ours, *every = (score("".join(compress(parts, choice)), judgment.summary)["score"] for choice in choices)
    assert ours > max(every) - 2


def test_the_lstm_follows_equations_1_to_3():
    lstm, vectors, h, c = LayerNormLstm(3, 4), torch.randn(2, 3), torch.zeros(4), torch.zeros(4)
    for vector in vectors:
        gates = F.layer_norm(lstm.of_state[0].weight @ h, [16]) + F.layer_norm(lstm.of_input[0].weight @ vector, [16])
        f, i, o, g = gates.chunk(4)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        h = o.sigmoid() * F.layer_norm(c, [4]).tanh()
    torch.testing.assert_close(lstm(vectors[None])[0, -1], h)


def test_the_extractor_reads_a_long_judgment_whole_with_alternating_segments():
    model, seen = Bertsum(built(*SUMMARIZER)[1].encoder, cut=None, width=4), []
    model.encoder.register_forward_pre_hook(lambda _, inputs: seen.append(inputs))
    (scored,) = model.outputs([Judgment("1", "原告。" * 300 + "告" * 1200, "")])
    (ids, segments, lengths, _), marks = seen[0], model.encoder.tokenizer
    assert (len(scored.scores), sum(lengths), max(lengths) <= 512) == (303, 2100 + 2 * 303, True)
    assert ids[0, [0, 4, 5]].tolist() == [marks.cls_id, marks.sep_id, marks.cls_id]
    assert segments[0, :11].tolist() == [0] * 5 + [1] * 5 + [0]


def test_two_stages_train_out_of_fold_and_save_as_one_model(tmp_path):
    config = compose([*SUMMARIZER, "first_stage.folds=3", "trainer.max_epochs=1", "model.max_length=4"])
    run, recipe = train(config), parse(resolve(config))
    folds = list(plan(recipe).upstream.values())
    saw = [{example.id for example in build_pair(fold.recipe, {})[1].training_examples()} for fold in folds]
    model, datamodule = built_on(recipe)
    asked = []
    for number, fold in enumerate(model.first_stage):
        fold.register_forward_pre_hook(lambda _, inputs, n=number: asked.extend((n, e.id) for e in inputs[0].examples))
    assert sorted(source.id for source in datamodule.training_examples()) == sorted(name for _, name in asked)
    assert [name for number, name in asked if name in saw[number]] == []
    assert sum(map(len, saw)) == 2 * len(asked) == 16

    moved = shutil.copytree(run.model, tmp_path / "那里")
    shutil.rmtree(recipe.runtime.runs)
    assert len({fold.encoder for fold in load_model(moved).first_stage}) == 1
    official = [{"id": j.id, "text": [{"sentence": j.text, "label": 1}], "summary": j.summary} for j in JUDGMENTS]
    bare = [{"id": j.id, "text": [{"sentence": j.text}]} for j in JUDGMENTS]
    for name, records in {"official": official, "bare": bare}.items():
        assert predict_file(moved, save_lines(tmp_path / name, records), tmp_path / f"{name}.out") == 3
    assert TASK.read_predictions(tmp_path / "official.out") == TASK.read_predictions(tmp_path / "bare.out")


def test_a_model_that_reads_no_first_stage_is_refused_in_planning():
    with pytest.raises(UserError, match="first_stage=none"):
        plan(recipe_of([*SUMMARIZER, "baseline=opening", "first_stage=bertsum"]))


def test_textrank_picks_the_sentence_that_the_others_repeat():
    judgment = Judgment("1", "今日下雨。借款属实。被告借款，利息未付，担保有效。利息过高。担保到期。", "")
    assert TextRank(top=1).predict([judgment]) == {"1": "被告借款，利息未付，担保有效。"}


def test_the_oracle_refuses_an_unlabelled_judgment():
    with pytest.raises(UserError, match="reads the reference"):
        Oracle().predict([msgspec.structs.replace(JUDGMENTS[0], summary="")])


@pytest.mark.parametrize("overrides", [["experiment=summarizer_best"], ["experiment=summarizer", "model.max_length=3"]])
def test_odd_texts_get_a_summary_with_its_evidence(overrides):
    texts = ["", " \n", "。。", "😀", "无标点" * 400, JUDGMENTS[0].text]
    summaries = list(map(built(*overrides, *SMALL)[1].summary, texts))
    assert [bool(summaries[i].evidence) for i in (0, 1, -1)] == [False, False, True]
    assert all(text[e.start : e.end] == e.text for s, text in zip(summaries, texts, strict=True) for e in s.evidence)


@pytest.mark.real_data
def test_the_yardsticks_score_their_known_figures(real_file):
    judgments = TASK.read(real_file("sfzy/laiw_legal_js.jsonl"))
    figures = [
        TASK.score(judgments, rule.predict(judgments)).figure("score")
        for rule in (Opening(), Opening(marker="本院认为"))
    ]
    assert figures == pytest.approx([21.6, 52.4], abs=0.05)


def test_abridged_pairs_teach_the_generator_alone_and_none_repeats_a_held_out_judgment(tmp_path):
    texts = ["".join(Random(n).choices("甲乙丙丁戊己庚辛", k=60)) + "。" for n in range(11)]
    save_lines(
        tmp_path / "whole.jsonl", ({"id": n, "text": text, "summary": "甲"} for n, text in enumerate(texts[:10]))
    )
    plain = SummaryFile(str(tmp_path), "whole.jsonl")
    sources = [texts[10][:30], plain.split("test")[0].text[:30], plain.split("validation")[0].text[20:]]
    save_lines(tmp_path / "pairs.jsonl", ({"document": text, "summary": "乙"} for text in sources))
    corpus = SummaryFile(str(tmp_path), "whole.jsonl", abridged=["pairs.jsonl"])
    encoder, own = FromScratch(width=8).build(texts), {judgment.id for judgment in plain.split("train")}
    generator, extractor = Xntl(encoder, width=8, layers=1, heads=1), Bertsum(encoder, width=8)
    assert {each.id for each in GeneratorDataModule(corpus, generator, 0).training_examples()} == own | {
        f"{tmp_path}/pairs.jsonl-1"
    }
    assert {each.id for each in ExtractorDataModule(corpus, extractor, 0).training_examples()} == own
    assert corpus.split("test") == plain.split("test")
