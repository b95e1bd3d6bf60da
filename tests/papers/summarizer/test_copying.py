from itertools import accumulate, count, islice
from random import Random
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.data.sfzy import Judgment
from legal_nlp.papers.summarizer.corpus import SummaryFile
from legal_nlp.papers.summarizer.upstream.copying import CopyingFiles, CopyingPairs, copying_pair
from legal_nlp.training.build import build_pair
from legal_nlp.training.config import compose, resolve
from legal_nlp.training.job import train
from legal_nlp.training.parsing import parse
from legal_nlp.training.recipe import ObjectConfig
from legal_nlp.training.saved import load_model
from legal_nlp.training.steps.identity import by_content
from legal_nlp.training.steps.plan import plan
from tests.support import SUMMARIZER, save_lines

COPYING = [*SUMMARIZER, "first_stage=none", "pretraining=copying"]
COPYING += ["pretraining.data.characters=2000", "pretraining.data.growing=1000"]


def distinct_clauses(rng):
    characters = map(chr, count(0x4E00))
    while True:
        yield "".join(islice(characters, rng.randint(1, 9)))


@given(st.integers(0, 999), st.integers(1, 80), st.sampled_from([0, 0.3]), st.sampled_from([0, 0.3]))
def test_a_pair_keeps_the_texts_order_and_differs_only_as_it_is_asked_to(seed, length, dropped, restored):
    source, target = copying_pair(distinct_clauses(Random(seed)), length, dropped, restored, Random(seed))
    assert length * 0.75 <= len(source) <= length >= len(target)
    assert source[0] == target[0]
    assert all(list(text) == sorted(set(text)) for text in (source, target))
    assert restored or set(target) <= set(source)
    assert dropped or {character for character in source if character <= target[-1]} <= set(target)


@given(st.integers(0, 999), st.integers(40, 200))
def test_a_long_source_ends_with_a_whole_clause(seed, length):
    clauses = (clause + "。" for clause in distinct_clauses(Random(seed)))
    source, target = copying_pair(clauses, length, 0.3, 0, Random(seed))
    assert source[-1] == target[-1] == "。"


def test_pairs_grow_and_have_no_summary_and_no_twin_of_a_held_out_judgment():
    held_out, own = "戊某租用己某的仓库存放货物，逾期未付租金。", "甲某向乙某借款购买货车，到期没有归还。"
    splits = {
        "train": [Judgment("own", own, "摘要"), Judgment("twin", held_out.replace("，", "、"), "摘要")],
        "validation": [],
        "test": [Judgment("held", held_out, "摘要")],
    }
    target = SimpleNamespace(split=splits.get)
    pairs = CopyingPairs(target=target, characters=4000, growing=2000, longest=60).split("train")
    lengths = [len(pair.text) for pair in pairs]
    grown = [length for length, made in zip(lengths, accumulate(lengths), strict=True) if made > 2100]
    assert max(lengths[:5]) <= 13
    assert 22 <= min(grown) < 35 < 50 < max(grown) <= 60
    assert sum(lengths) == pytest.approx(4000, abs=60)
    assert set("".join(pair.text + pair.summary for pair in pairs)) == set(own)


def test_runs_with_and_without_abridged_pairs_share_a_pretraining_but_other_splits_do_not(tmp_path):
    texts = ["".join(Random(n).choices("甲乙丙丁戊己庚辛", k=60)) + "。" for n in range(10)]
    save_lines(tmp_path / "whole.jsonl", ({"id": n, "text": text, "summary": "甲"} for n, text in enumerate(texts)))
    save_lines(tmp_path / "pairs.jsonl", [{"document": "子丑寅卯辰巳。", "summary": "午未"}])

    def pretraining(**keys):
        target = {"_target_": f"{SummaryFile.__module__}.SummaryFile", "root": str(tmp_path), "file": "whole.jsonl"}
        node = {"_target_": f"{CopyingFiles.__module__}.CopyingFiles", "root": str(tmp_path), "characters": 500}
        config = ObjectConfig.of("pretraining.data", node | {"target": target | keys})
        return by_content(config), list(config.build().texts())

    identity, read = pretraining()
    assert pretraining(abridged=["pairs.jsonl"]) == (identity, read)
    assert pretraining(split_seed=1)[0] != identity


@pytest.mark.parametrize("softmax", ["hierarchical", "flat"])
def test_the_fit_starts_from_every_pretrained_weight_and_its_tree(softmax):
    config = compose([*COPYING, f"model.softmax={softmax}", "optimizer.lr=0", "model.max_length=4"])
    run, recipe = train(config), parse(resolve(config))
    step = plan(recipe).upstream["pretraining"]
    pretrained = load_model(recipe.runtime.runs / "steps" / step.name / "model").state_dict()
    torch.testing.assert_close(load_model(run.model).state_dict(), pretrained)

    batches = list(build_pair(step.recipe, {})[1].train_dataloader())
    served = [int(example.id) for batch in batches for example in batch.examples]
    assert served == list(range(len(served)))
    assert len(batches) > 1
    assert all(batch.tokens.numel() <= 1024 for batch in batches)
