from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from legal_nlp.data.demo import sfzy as demo
from legal_nlp.data.sfzy import Judgment
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.predictor import Origin
from legal_nlp.papers.summarizer import generation, ycn
from legal_nlp.papers.summarizer.datamodule import GeneratorDataModule
from legal_nlp.papers.summarizer.generation import StepScorer
from legal_nlp.papers.summarizer.module import Xntl
from legal_nlp.papers.summarizer.softmax import HierarchicalSoftmax
from legal_nlp.papers.summarizer.transformer_xl import Positions, RelativeAttention
from legal_nlp.training.saved import load_model, save_model
from tests.support import SUMMARIZER, built, corpus_of

RARE = Judgment("rare", "被告𠮷某欠Ｘ公司“ABC”款。", "𠮷某欠Ｘ公司“ABC”龘款")
GENERATORS = {
    "xntl": ["model.segment=4", "model.memory=3", "model.ycn=false"],
    "flat": ["model.softmax=flat", "model.ycn=false", "model.memory=0", "model.segment=5"],
    "bert": ["baseline=bert_generator"],
    "pointer": ["baseline=pointer_generator"],
    "copynet": ["baseline=copynet"],
}


def generator(*overrides):
    return built(*SUMMARIZER, "first_stage=none", *overrides)[1].eval().requires_grad_(False)


def taught(model, *judgments):
    return GeneratorDataModule(None, model, 0).evaluation_examples(judgments)


def decode_with(model, **settings):
    model.decoder = replace(model.decoder, **settings)


@pytest.mark.parametrize("name", GENERATORS)
def test_cached_decoding_equals_teacher_forcing(name):
    model = generator(*GENERATORS[name])
    decode_with(model, beam_width=10**6)
    batch = model.collate(taught(model, RARE, *demo.judgments("test", 1)))
    scorer, targets = (
        StepScorer(model.network, model.decoder, model.network.encode_source(batch, None), batch),
        [tuple(each.target[:10].tolist()) for each in batch.examples],
    )
    expected = model.network.log_probs(model(batch), batch)
    scorer([(0, ()), (1, ())])
    for length in range(1, 10):  # the second runs behind the first, so that their pasts differ in length
        asked = [(0, targets[0][:length]), (1, targets[1][: length // 2 + 1]), (0, targets[0][:length])]
        for (source, prefix), found in zip(asked, scorer(asked), strict=True):
            token = targets[source][len(prefix)]
            assert dict(found)[token] == pytest.approx(expected[source, len(prefix), token].item(), abs=1e-4)


@pytest.mark.parametrize("search", ["best_first", "beam"])
@pytest.mark.parametrize("name", ["ycn", *GENERATORS])
def test_a_batch_is_written_as_each_judgment_is_alone_in_fewer_steps(name, search, monkeypatch):
    model = generator(*GENERATORS.get(name, ["model.segment=4", "model.memory=3"]))
    decode_with(model, search=search, min_length=6, max_length=9, no_repeat=2, beam_width=2)
    steps, advance, judgments = [], model.network.decode_step, list(demo.judgments("test", 3))
    monkeypatch.setattr(model.network, "decode_step", lambda *given: steps.append(1) or advance(*given))
    together, count = sorted(model.outputs(judgments), key=lambda each: each.id), len(steps)
    assert together == [model.outputs([each])[0] for each in judgments]
    assert 2 * count < len(steps) - count


@pytest.mark.parametrize("search", ["best_first", "beam"])
def test_a_search_fills_one_block_of_memory_and_writes_the_same_if_that_must_grow(search, monkeypatch):
    model, blocks, append = generator(*GENERATORS["xntl"]), [], generation.DecoderCache.append
    decode_with(model, search=search, min_length=9, max_length=9, beam_width=3)

    def recorded_append(cache, entries):
        histories = append(cache, entries)
        blocks.append(len(cache._entries))
        return histories

    monkeypatch.setattr(generation.DecoderCache, "append", recorded_append)
    outputs = model.outputs([RARE])
    assert len(set(blocks)) == 1
    monkeypatch.setattr(generation, "MAX_RESERVED_BYTES", 0)
    assert model.outputs([RARE]) == outputs
    assert len(set(blocks)) > 3


@pytest.mark.parametrize("name", ["xntl", "bert"])
def test_a_longer_summary_copies_the_weights_no_more_often(name):
    model = generator(*GENERATORS[name]).requires_grad_(True)  # as when it is loaded
    weights, copies = {id(m.weight) for m in model.modules() if isinstance(m, torch.nn.Linear)}, []

    class Counting(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args, kwargs=None):
            if operation.overloadpacket in (torch.ops.aten.to, torch.ops.aten._to_copy, torch.ops.aten.cat):
                copies[-1] += any(id(leaf) in weights for leaf in tree_leaves(args))
            return operation(*args, **kwargs or {})

    for length in (2, 2, 6):  # the first call also lays out weights that the others reuse
        decode_with(model, min_length=length, max_length=length)
        copies.append(0)
        with torch.autocast("cpu", torch.bfloat16), Counting():
            model.predict([RARE])
    assert 0 < copies[1] == copies[2]


@pytest.mark.parametrize("name", ["pointer", "copynet"])
def test_a_pointers_probabilities_sum_to_one(name):
    model = generator(*GENERATORS[name])
    batch = model.collate(taught(model, RARE, *demo.judgments("test", 1)))
    totals = model.network.log_probs(model(batch), batch).exp().sum(dim=-1)
    torch.testing.assert_close(totals, torch.ones_like(totals))


@given(st.lists(st.integers(0, 1000), min_size=2, max_size=40))
def test_the_hierarchical_softmax_sums_to_one_and_its_paths_give_the_same(counts):
    layer, states = HierarchicalSoftmax(4, len(counts)), torch.randn(len(counts), 4)
    layer.set_counts(torch.tensor(counts))
    chances, lengths = layer(states), (layer.paths < 2 * len(counts) - 2).sum(dim=1)
    torch.testing.assert_close(chances.exp().sum(dim=-1), torch.ones(len(counts)))
    torch.testing.assert_close(layer.log_prob(states, torch.arange(len(counts))), chances.diagonal())
    assert lengths[np.argmax(counts)] <= lengths[np.argmin(counts)]


def test_relative_attention_is_transformer_xls_formula():
    layer, hidden, r = RelativeAttention(4, 1), torch.randn(3, 4), torch.randn(3, 4)
    for bias in (layer.u, layer.v):
        torch.nn.init.normal_(bias)
    (q, k, values), u, v = layer.projection(hidden).chunk(3, dim=-1), layer.u[0, 0], layer.v[0, 0]
    rows = [[(q[i] + u) @ k[j] + (q[i] + v) @ layer.of_distance[0] @ r[i - j] for j in range(i + 1)] for i in range(3)]
    expected = torch.stack([(torch.stack(row) / 2).softmax(dim=0) @ values[: len(row)] for row in rows])
    past = torch.stack([k, values])[:, None, None]
    for seen in range(3):  # the last leaves one query
        positions = Positions.of(r, 3 - seen, torch.ones(1, seen, dtype=torch.bool))
        update, _ = layer(hidden[None, seen:], past[..., :seen, :], positions)
        torch.testing.assert_close(update[0], layer.output(expected[seen:]))


def test_tags_follow_the_longest_common_subsequence():
    assert "".join("YCN"[tag] for tag in ycn.tags([1, 2, 3, 4, 5, 6], [9, 1, 2, 3, 5, 8, 6])) == "NYCCYNY"


@pytest.mark.parametrize("liked", [[5.0, 0, 0], [2.0, 5, 0]], ids=["Y", "C"])
def test_copying_gives_the_sources_own_characters(liked):
    model = generator("model.max_length=30")
    decode_with(model, min_length=30)
    model.network.tagger.bias[:] = 100 * torch.tensor(liked)
    (summary,) = model.predict([RARE]).values()
    assert set() < set(summary) <= set(RARE.text)
    if liked[1]:  # each copy runs on to the source's end
        assert all(f"{part}。" in RARE.text for part in summary.split("。")[:-1])


def test_rare_characters_are_taught_by_copying_and_the_rest_are_left_out():
    model = generator()
    (source,) = taught(model, RARE)
    assert model.encoder.tokenizer.unknown_id not in source.target
    assert model.featurizer.detokenize(source, source.target.tolist()) == RARE.summary.replace("龘", "")


def test_training_summaries_that_are_cut_are_counted_in_the_log(caplog):
    judgments = [Judgment(str(length), "被告欠款。", "款" * length) for length in (3, 4, 9)]
    datamodule = GeneratorDataModule(corpus_of(judgments), generator("model.max_length=4"), 0)
    assert [len(example.target) for example in datamodule.training_examples()] == [4, 4, 4]
    datamodule.held_out_examples()
    assert datamodule.counts["summaries_cut"] == 2
    assert caplog.text.count("2 of 3 training summaries are cut to 4 tokens") == 1


def test_a_model_that_wants_to_write_unk_copies_instead_and_both_searches_agree():
    model = generator("model.softmax=flat", "model.ycn=false", "model.max_length=6")
    model.network.softmax.logits.bias[model.encoder.tokenizer.unknown_id] = 20
    (first,) = model.outputs([RARE])
    decode_with(model, search="beam")
    (second,) = model.outputs([RARE])
    assert first.text == second.text
    assert set() < set(first.text) <= set(RARE.text)
    assert first.calls <= second.calls


def test_it_trains_and_writes_on_a_tiny_xlnet(tmp_path):
    words = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "▁", "被告", "公司", *"某欠款。"]
    transformers.XLNetTokenizer(vocab=[(word, -1.0) for word in words]).save_pretrained(tmp_path / "words")
    config = transformers.XLNetConfig(vocab_size=20, d_model=16, n_layer=1, n_head=2, d_inner=16, dropout=0.0)
    encoder = Encoder.from_config(config, type(generator().encoder.tokenizer).load(tmp_path / "words"))
    model, judgment = (
        Xntl(encoder, width=16, layers=1, heads=2, dropout=0.0),
        Judgment("1", "被告𠮷某欠款。", "𠮷某欠款"),
    )
    batch, optimizer = model.collate(taught(model, judgment)), torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(40):
        optimizer.zero_grad()
        model.loss(batch).backward()
        optimizer.step()
    assert [name for name, weight in model.named_parameters() if weight.requires_grad and weight.grad is None] == []
    model.origin = Origin("summarizer")
    save_model(model, tmp_path / "model")
    assert load_model(tmp_path / "model").predict([judgment]) == {"1": judgment.summary}


def test_a_copy_runs_through_a_second_statute_that_begins_as_the_first():
    cited = "依照《中华人民共和国合同法》第八条、《中华人民共和国担保法》第六条"
    model = generator("model.max_length=60")
    decode_with(model, no_repeat=8, beam_width=10**6)
    model.network.tagger.bias[:] = torch.tensor([200.0, 500, 0])  # it goes on copying wherever it can
    batch = model.collate(taught(model, Judgment("cited", cited, cited)))
    scorer = StepScorer(model.network, model.decoder, model.network.encode_source(batch, None), batch)
    target = tuple(batch.examples[0].target.tolist())
    offered = [[token for token, _ in scorer([(0, target[:length])])[0]] for length in range(len(target) - 1)]
    assert offered[1:] == [[token] for token in target[1:-1]]
