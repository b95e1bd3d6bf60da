"""Training on a user's file, going on from a saved model, and finding models by name."""

import pytest
import torch

from legal_nlp.data import cail2020, cjrc
from legal_nlp.data.downloads import fetch
from legal_nlp.data.trained_on import TrainedOn
from legal_nlp.errors import UserError
from legal_nlp.papers.own_data import OwnData
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import load_model
from legal_nlp.training.steps.names import recipe_name
from legal_nlp.training.steps.plan import plan
from tests.support import JUDGMENT, SMALL, built, save_lines

ANSWERS = ["860元", "Yes", "否", ""]
LINES = [
    {"text": f"第{number}号。{JUDGMENT}", "question": f"问题{answer}？", "answer": answer, "summary": "甲某已退赃。"}
    for number in range(5)
    for answer in ANSWERS
]
DEMOS = {"cjrc": "demo", "transformer_g": "demo-cail2020", "bert_att": "demo-dureader", "summarizer": "demo-sfzy"}


@pytest.fixture
def mine(tmp_path):
    return save_lines(tmp_path / "我的.jsonl", LINES, "gbk")


@pytest.mark.parametrize("experiment", ["cjrc", "transformer_g", "bert_att", "summarizer_best"])
def test_one_override_trains_on_the_simple_format(experiment, mine):
    small = [f"experiment={experiment}", *SMALL, "trainer.max_epochs=1", f"own_data={mine}"]
    first = train(compose([*small, "name=first"]))
    assert first.scores
    *_, model, datamodule = built(*small, "start_from=first", "seed=1")
    weights = load_model("first").state_dict()
    weights.pop("network.ngram_weights", None)  # a picker's regressions go on learning at once
    torch.testing.assert_close({name: model.state_dict()[name] for name in weights}, weights)
    assert all(module.training for module in model.modules())
    assert all(datamodule.corpus.split(name) for name in ("validation", "test"))
    assert datamodule.corpus.start_from == str(first.model)
    assert TrainedOn.of(first.model).complete
    assert TrainedOn.of(first.model).includes([JUDGMENT, "与此无关的另一份文书" * 3]) == [True, False]


@pytest.mark.parametrize("paper", DEMOS)
def test_an_official_file_is_divided_by_document(paper, tmp_path):
    corpus = OwnData(paper, str(fetch(DEMOS[paper], tmp_path)[1]))
    train_, validation, test = ({str(r) for r in corpus.split(name)} for name in ("train", "validation", "test"))
    assert len(train_ | validation | test) == len(train_) + len(validation) + len(test)
    assert len(train_) > 3 * len(test) > 0


def test_the_simple_formats_answers_and_support(tmp_path):
    path = save_lines(tmp_path / "a.jsonl", [*LINES[:4], LINES[1] | {"support": ["已退赃"]}])
    (judgment,) = cjrc.from_simple(path)
    assert [q.kind for q in judgment.questions] == ["span", "yes", "no", "unanswerable", "yes"]
    questions = cail2020.from_simple(path)
    assert [q.answer for q in questions] == ["860元", "yes", "no", "unknown", "yes"]
    support = [[q.sentences[number] for _, number in q.supporting_facts] for q in questions]
    assert support == [["价值860元。"], [], [], [], ["甲某已退赃。"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": "九百元"}, "line 2: '九百元' is not in"),
        ({"answer": None}, "line 2: a value"),
        ({}, "three distinct"),
    ],
)
def test_a_bad_line_is_named(change, message, tmp_path):
    with pytest.raises(UserError, match=message):
        OwnData("cjrc", str(save_lines(tmp_path / "a.jsonl", [LINES[0], LINES[0] | change]))).split("train")


def test_a_fit_is_told_apart_by_the_model_that_it_starts_from_and_skips_pretraining(small_run):
    plans = [
        plan(recipe_of([*SMALL, *more])) for more in ([], [f"start_from={small_run.model}", "pretraining=reading"])
    ]
    assert plans[0].fit.name != plans[1].fit.name
    assert plans[1].upstream == {}
    for override in ("baseline=bidaf", "model.match_embedding=false"):
        with pytest.raises(UserError, match="that it was trained with"):
            built(*SMALL, f"start_from={small_run.model}", override)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("", "cjrc"),
        ("experiment=cjrc_best profile=cpu test=true logger=none", "cjrc_best"),
        ("experiment=cjrc_best optimizer.lr=1", None),
        ("experiment=cjrc_best own_data=a.jsonl", None),
        ("seed=1", None),
    ],
)
def test_only_the_unchanged_recipe_gets_its_name(line, name):
    assert recipe_name(line.split()) == name
