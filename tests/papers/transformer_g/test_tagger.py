import shutil

import pytest
import torch
import transformers

from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.nn.sources import FromScratch
from legal_nlp.papers.transformer_g import tagger as tagging
from legal_nlp.papers.transformer_g.tagger import Tagger
from legal_nlp.training.config import compose, quote, resolve
from legal_nlp.training.job import train
from legal_nlp.training.parsing import parse, recipe_of
from legal_nlp.training.saved import load_model
from legal_nlp.training.steps.plan import plan
from tests.support import TRANSFORMER_G, load, multi_hop

TAGGED = ["被告/NN 已经/AD 驾驶/VV 货车/NN 。/PU", "货车/NN 的/DEG 车主/NN 没有/AD 报警/VV ，/PU"]
SENTENCES = [[pair.split("/") for pair in line.split()] for line in TAGGED]
TEXTS = ["".join(word for word, _ in sentence) for sentence in SENTENCES]
EXPECTED = [["被告", "驾驶", "货车"], ["货车", "车主", "报警"]]


def words(tagger, texts, cache=None):
    return [[text[a:b] for a, b in found] for text, found in zip(texts, tagger(texts, cache), strict=True)]


def adamw(parameters, no_deprecation_warning=True, **options):
    return torch.optim.AdamW(parameters, **options)


@pytest.fixture(scope="module")
def hanlp_models(tmp_path_factory):
    """A real tokenizer, tagger and multi-task model, which have learnt two sentences by heart."""
    pytest.importorskip("hanlp")
    from hanlp.common.dataset import SortingSamplerBuilder
    from hanlp.components.mtl.multi_task_learning import MultiTaskLearning
    from hanlp.components.mtl.tasks.pos import TransformerTagging
    from hanlp.components.mtl.tasks.tok.tag_tok import TaggingTokenization
    from hanlp.components.taggers.transformers.transformer_tagger import TransformerTagger
    from hanlp.components.tokenizers.transformer import TransformerTaggingTokenizer
    from hanlp.layers.embeddings.contextual_word_embedding import ContextualWordEmbedding

    root = tmp_path_factory.mktemp("hanlp")
    bert, tok, pos = (str(root / name) for name in ("bert", "tok.txt", "pos.tsv"))
    torch.manual_seed(0)
    FromScratch(width=32, layers=1, dropout=0).build(TEXTS).save(root / "bert")
    (root / "tok.txt").write_text("".join(" ".join(w for w, _ in s) + "\n" for s in SENTENCES) * 20, encoding="utf-8")
    (root / "pos.tsv").write_text("".join("".join(f"{w}\t{t}\n" for w, t in s) + "\n" for s in SENTENCES) * 20, "utf-8")
    common, sampler = {"lr": 0.02, "epochs": 3, "devices": -1, "seed": 1}, SortingSamplerBuilder(batch_size=4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(transformers.optimization, "AdamW", adamw, raising=False)  # HanLP trains with it
        single = {"transformer": bert, "word_dropout": 0, "sampler_builder": sampler, **common}
        TransformerTaggingTokenizer().fit(tok, tok, str(root / "tok"), **single)
        TransformerTagger().fit(pos, pos, str(root / "pos"), **single)
        tasks = {
            "tok": TaggingTokenization(tok, tok, tok, sampler),
            "pos": TransformerTagging(pos, pos, pos, sampler, dependencies="tok"),
        }
        encoder = ContextualWordEmbedding("token", bert, average_subwords=True, max_sequence_length=64)
        MultiTaskLearning().fit(encoder, tasks, str(root / "both"), encoder_lr=0.02, **common)
    return root


def test_rjieba_gives_nouns_and_verbs_at_their_offsets():
    assert words(Tagger(), ["𠮷 " + TEXTS[0], " ", "为什么？"]) == [EXPECTED[0], [], []]


@pytest.mark.parametrize("space", [" ", "\u3000", " \n"])
def test_a_word_that_spans_a_space_is_found_where_it_is_and_not_later(space):
    text = f"货{space}车 撞 货车"
    found = tagging.nouns_and_verbs(text, [("货车", "NN"), ("撞", "VV"), ("货车", "NN")])
    assert [text[start:end] for start, end in found] == [f"货{space}车", "撞", "货车"]


def test_cached_words_are_not_tagged_again(tmp_path, monkeypatch):
    first = words(Tagger(), TEXTS, tmp_path)
    monkeypatch.setattr(tagging, "rjieba", None)
    assert words(Tagger(), TEXTS, tmp_path) == first


@pytest.mark.parametrize("names", [("tok", "pos"), ("both",)])
def test_hanlp_gives_the_nouns_and_verbs_that_it_was_taught(hanlp_models, names):
    tagger = Tagger("hanlp", [str(hanlp_models / name) for name in names])
    assert words(tagger, [*TEXTS, " "]) == [*EXPECTED, []]
    assert tagger.describe() == f"HanLP ({', '.join(names)})"


def test_hanlp_is_put_on_the_models_device(hanlp_models, monkeypatch):
    import hanlp

    asked, load = [], hanlp.load
    monkeypatch.setattr(hanlp, "load", lambda name, devices, **_: asked.append(devices) or load(name, devices=[-1]))
    tagging._hanlp.cache_clear()
    for gpu in (None, 2):
        Tagger("hanlp", [str(hanlp_models / "both")])(TEXTS, gpu=gpu)
    assert asked == [[-1], [2]]


def test_without_hanlp_planning_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(tagging, "find_spec", lambda name: None)
    with pytest.raises(UnavailableError, match="pip install hanlp"):
        plan(recipe_of([*TRANSFORMER_G, "tagger.name=hanlp"]))


def test_a_hanlp_model_that_cannot_serve_is_an_error_and_never_rjieba(hanlp_models, tmp_path):
    with pytest.raises(UnavailableError, match="neither a folder nor a name"):
        Tagger("hanlp", ["NO_SUCH_MODEL"])(TEXTS)
    with pytest.raises(UserError, match="does not both tokenise and tag"):
        Tagger("hanlp", [str(hanlp_models / "tok")])(TEXTS)
    shutil.copytree(hanlp_models / "tok", tmp_path / "tok", ignore=shutil.ignore_patterns("model.pt"))
    with pytest.raises(UnavailableError, match=r"could not load .*model\.pt"):
        Tagger("hanlp", [str(tmp_path / "tok")])(TEXTS)


def test_a_model_records_its_hanlp_and_loads_a_folder_only_if_trusted(hanlp_models, tmp_path, monkeypatch):
    def config(root):
        return compose([*TRANSFORMER_G, "tagger.name=hanlp", f"tagger.models=[{quote(str(root / 'both'))}]"])

    run = train(config(hanlp_models))
    assert load(run.model / "config.json")["settings"]["tagger"] == {
        "name": "hanlp",
        "models": [str(hanlp_models / "both")],
    }
    shutil.copytree(hanlp_models / "both", tmp_path / "both")
    names = [plan(parse(resolve(c))).fit.name for c in (config(hanlp_models), config(tmp_path), compose(TRANSFORMER_G))]
    assert names[0] == names[1] != names[2]
    with pytest.raises(UserError, match="set HANLP_HOME"):
        load_model(run.model).predict([multi_hop(TEXTS)])
    monkeypatch.setenv("HANLP_HOME", str(hanlp_models))
    assert len(load_model(run.model).prepare([multi_hop(TEXTS)])[0].graph.classes) == 1 + 2 + 6
