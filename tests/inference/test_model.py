from functools import cache
from pathlib import Path

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import legal_nlp
from legal_nlp.data.demo import cjrc as demo
from legal_nlp.inference.answers import UNSUPPORTED_CONFIDENCE
from legal_nlp.papers.cjrc.long_context import LongContext
from legal_nlp.papers.ensemble import Ensemble
from legal_nlp.text.sentences import whole_figures
from legal_nlp.training.launch.hardware import Hardware
from tests.support import JUDGMENT, SMALL, built, load

READERS = [
    ("model.refusal_bias=-9", "model.no_bias=-9", "model.prediction_windows=1"),
    ("baseline=span_only",),
    ("experiment=transformer_g", "model.refusal_bias=-9"),
    ("experiment=bert_att",),
    ("experiment=bert_att_best",),
]
ODD = [
    "１２Ａ",
    "😀",
    "👨‍👩‍👧",
    "𠮷",
    "\u200b",
    "“甲”",
    "İß",
    "e\u0301",
    "\n",
    "\r",
    " ",
    "。",
    "，",
    "<br>",
    "&lt;",
    "[SEP]",
]
texts = st.lists(st.sampled_from([*ODD, "自行车", "价值860元", "无标点" * 90]), min_size=1, max_size=14).map("".join)


@cache
def untrained(*overrides):
    model = built(*SMALL, *overrides)[1]
    if hasattr(model, "heads"):
        with torch.no_grad():
            model.heads.kind.bias[0] += 3  # towards spans
    return legal_nlp.Model(model, Hardware.choose("cpu", "fp32"))


@pytest.mark.parametrize("overrides", READERS, ids=" ".join)
@settings(max_examples=25)
@given(text=texts.filter(str.strip), question=st.sampled_from(["自行车价值多少？", "${a}, 😀", "\u200b"]))
def test_offsets_give_back_the_answer_and_the_evidence(overrides, text, question):
    answer = untrained(*overrides).ask(text, question)
    assert all(text[part.start : part.end] == part.text != "" for part in answer.evidence)
    assert 0 <= answer.confidence <= 1
    if answer.kind == "span":
        assert text[answer.start : answer.end] == answer.answer != ""
        assert all(any(e.start <= at < e.end for e in answer.evidence) for at in (answer.start, answer.end - 1))
    else:
        assert (answer.answer, answer.start, answer.end) == (answer.kind.replace("unanswerable", ""), None, None)


@pytest.mark.parametrize("overrides", [READERS[0], *READERS[2:]], ids=" ".join)
def test_at_the_longest_a_document_may_be_its_end_is_read(overrides):
    text = ("本院经审理查明。" * 25000 + JUDGMENT)[-200_000:]
    answer = untrained(*overrides).ask(text, "自行车价值如何？")
    assert (answer.kind, text[answer.start : answer.end]) == ("span", answer.answer)
    assert answer.start > 198_000


def test_ask_gives_the_answers_that_were_scored(small_run, tmp_path):
    model, judgment = legal_nlp.load(small_run.model, "cpu", "fp32"), demo.judgments("validation", 1)[0]
    scored = {each["id"]: each["answer"] for each in load(small_run.folder / "predictions.json")}
    (tmp_path / "a.txt").write_text(judgment.text, encoding="gbk")
    answers = model.ask(tmp_path / "a.txt", [question.text for question in judgment.questions] * 3)
    assert sum(answer.kind != "unanswerable" for answer in answers) > len(answers) / 2
    for answer, question in zip(answers, judgment.questions * 3, strict=True):
        expected = scored[question.id]
        if (answer.kind, answer.confidence) == ("unanswerable", UNSUPPORTED_CONFIDENCE):
            continue  # only `ask` refuses what no words bear out
        if answer.kind == "span":  # only `ask` makes whole a figure that the span cuts
            start = judgment.text.index(expected, answer.start)
            whole = whole_figures(judgment.text, range(start, start + len(expected)))
            expected = judgment.text[whole.start : whole.stop]
        assert answer.answer.upper() == expected.upper()


def test_an_ensemble_of_twins_answers_as_one():
    single = untrained(*READERS[2])
    twins = legal_nlp.Model(Ensemble([single.predictor] * 2), single.hardware)
    assert twins.ask(JUDGMENT, "价值多少？") == single.ask(JUDGMENT, "价值多少？")


@pytest.mark.parametrize(
    ("document", "question", "message"),
    [
        ("判决书.docx", "谁？", r"give Path\('判决书.docx'\)"),
        (Path("nowhere.txt"), "谁？", "No such file"),
        ("甲" * 200_001, "谁？", "200,000"),
        (JUDGMENT, "谁" * 513, "512"),
        (JUDGMENT, " ", "empty"),
        (JUDGMENT, "\udcbc", "not UTF-8"),
    ],
    ids=range(6),
)
def test_a_mistake_is_explained(document, question, message):
    with pytest.raises(legal_nlp.UserError, match=message):
        untrained(*READERS[0]).ask(document, question)


def test_a_model_of_the_wrong_kind_names_one_of_the_right_kind():
    with pytest.raises(legal_nlp.UserError, match="summarizer_best"):
        untrained(*READERS[0]).summarize(JUDGMENT)
    with pytest.raises(legal_nlp.UserError, match="cjrc_best"):
        untrained("experiment=summarizer_best").ask(JUDGMENT, "谁？")


def test_a_buried_passage_keeps_its_references_among_other_causes():
    judgments = demo.judgments("validation", 8)
    for before, after in zip(judgments, LongContext(3000).apply(judgments), strict=True):
        spans = [a for q in after.questions for a in q.answers if a.start is not None]
        assert all(after.text.startswith(a.text, a.start) for a in spans)
        assert len(after.text) == 3000
        assert [j for j in judgments if j.cause == before.cause and j.text in after.text] == [before]
