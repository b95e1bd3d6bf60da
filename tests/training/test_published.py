"""`start_from` a question-answering model of `transformers`."""

import pytest
import torch
import transformers

from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import load_model
from legal_nlp.training.steps.names import published_model
from legal_nlp.training.steps.plan import plan
from tests.encoders import save_encoder
from tests.support import JUDGMENT, SMALL, built, save_lines

QUESTION = "自行车价值多少？"


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    save_encoder("xlm-roberta", folder := tmp_path_factory.mktemp("qa"), transformers.AutoModelForQuestionAnswering)
    return folder


def test_it_is_scored_untrained_and_gives_its_own_best_span(published):
    run = train(compose([*SMALL, f"start_from={published}", "trainer.max_epochs=0"]))
    assert "validation/f1" in run.scores
    given = transformers.AutoTokenizer.from_pretrained(published)(QUESTION, JUDGMENT, return_tensors="pt")
    start, end = (row[0] for row in transformers.AutoModelForQuestionAnswering.from_pretrained(published)(**given)[:2])
    passage = [at for at, text in enumerate(given.sequence_ids()) if text == 1]
    first, last = max(((a, b) for a in passage for b in passage if a <= b), key=lambda at: start[at[0]] + end[at[1]])
    (answer,) = load_model(run.model).answer(JUDGMENT, [QUESTION])
    assert (answer.start, answer.end) == (given.token_to_chars(first).start, given.token_to_chars(last).end)


def test_it_is_fine_tuned_on_a_users_file(published, tmp_path, caplog):
    rows = [{"text": f"第{n}号。{JUDGMENT}", "question": QUESTION, "answer": "860元"} for n in range(5)]
    overrides = [*SMALL, "baseline=span_only", f"own_data={save_lines(tmp_path / 'a.jsonl', rows)}"]
    overrides.append(f"start_from={published}")
    theirs = transformers.AutoModelForQuestionAnswering.from_pretrained(published).qa_outputs.weight
    assert torch.equal(built(*overrides)[1].boundaries.weight, theirs)
    assert 0 < (load_model(train(compose(overrides)).model).boundaries.weight - theirs).abs().max() < 0.1
    assert "cannot be known" in caplog.text


def test_what_it_cannot_serve_is_refused_by_name(published, tmp_path):
    with pytest.raises(UserError, match="TransformerG cannot start from"):
        plan(recipe_of(["experiment=transformer_g", *SMALL, f"start_from={published}"]))
    save_encoder("bert", tmp_path / "plain")
    with pytest.raises(UserError, match="no question-answering model"):
        built(*SMALL, f"start_from={tmp_path / 'plain'}")
    with pytest.raises(UnavailableError, match="transformers cannot load it"):
        built(*SMALL, "start_from=fictional/no-such-reader")
    with pytest.raises(UserError, match="max_epochs=0 is not valid"):
        recipe_of(["trainer.max_epochs=0"])


def test_only_a_name_that_is_not_the_users_own_is_taken_for_the_hubs(runs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    given = ["fictional/reader", "models/mistyped", "cjrc_best", "a/b/c", "/a", "mine/seed=1"]
    assert [name for name in given if published_model(name, runs)] == ["fictional/reader"]
