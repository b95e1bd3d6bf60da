"""cjrc_fast and its teacher."""

import runpy

import pytest
import torch

from legal_nlp.errors import UserError
from legal_nlp.inference.export import export
from legal_nlp.papers.cjrc.best import distillation, locator
from legal_nlp.papers.cjrc.evidence import as_record
from legal_nlp.papers.cjrc.features import UNLABELLED
from legal_nlp.training.config import compose, quote
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import read_model
from legal_nlp.training.steps.plan import plan_without_files
from tests.support import FAST, JUDGMENT, built


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    runs = quote(str(tmp_path_factory.mktemp("runs")))
    return train(compose([*FAST, "calibrate=false", "teacher.trainer.max_epochs=1", f"paths.runs={runs}"])).model


@pytest.mark.parametrize("profile", ["demo", "cpu", "paper"])
def test_the_teacher_is_the_fit_of_cjrc_best(profile):
    fast, best = (recipe_of([f"experiment={name}", f"profile={profile}"]) for name in ("cjrc_fast", "cjrc_best"))
    assert plan_without_files(fast).upstream["teacher"].name == plan_without_files(best).fit.name


def test_the_teacher_has_the_students_data_and_devices():
    recipe = recipe_of(["experiment=cjrc_fast", "profile=paper", "trainer=cpu", "data.split_seed=3"])
    teacher = plan_without_files(recipe).upstream["teacher"].recipe
    assert (teacher.data.arguments, teacher.devices) == (recipe.data.arguments, recipe.devices)


@pytest.mark.parametrize(
    "overrides", [["teacher=cjrc_best"], [*FAST, "pretraining=reading"], ["experiment=cjrc_fast", "encoder=tiny"]]
)
def test_what_would_ignore_the_teacher_is_refused(overrides):
    with pytest.raises(UserError, match="teacher"):
        recipe_of(overrides)


def test_an_unpruned_student_starts_as_its_teacher_and_unlabelled_windows_teach_only_through_it(monkeypatch):
    monkeypatch.setattr("legal_nlp.nn.prepacked.has_int8", lambda: False)
    _, model, datamodule = built(*FAST, "encoder.intermediate_size=32")
    unlabelled = [window for window in datamodule.training_examples() if window.target == UNLABELLED]
    assert len(unlabelled) == datamodule.counts["unlabelled_windows"] > 0
    batch, (teacher,) = model.collate(unlabelled), model.teachers
    torch.testing.assert_close(model(batch), teacher(batch), rtol=1e-3, atol=1e-3)
    assert not set(map(id, teacher.parameters())) & set(map(id, model.parameters()))
    at_the_teacher = model.loss(batch)
    assert at_the_teacher.item() == pytest.approx(
        distillation.distillation_loss(*[teacher(batch)] * 2, batch).item(), abs=1e-3
    )
    model.heads.kind.bias.data[0] += 2
    assert model.loss(batch) > at_the_teacher + 0.1


def test_a_judgment_is_asked_what_one_of_its_sentences_nearly_says():
    text = "被告人甲某被刑事拘留。甲某已退还全部赃款。"
    said, nearly, unrelated = "甲某是否已退还全部赃款？", "甲某是否已退还部分赃款？", "双方是否签订了合同？"
    assert distillation.nearest_miss([said, unrelated, nearly], text) == nearly


def test_an_answer_does_not_depend_on_the_other_questions(student):
    model, questions = read_model(student), ["自行车价值多少？", "甲某是否退赃？", "何时？", "被告人在哪里窃得自行车？"]
    for question, together in zip(questions, model.answer(JUDGMENT * 4, questions), strict=True):
        (alone,) = model.answer(JUDGMENT * 4, [question])
        assert (alone.answer, alone.confidence) == (together.answer, pytest.approx(together.confidence, abs=1e-5))


def test_it_is_trained_further_with_no_teacher_and_no_new_locator(student, monkeypatch):
    monkeypatch.setattr(locator.Locator, "fit", lambda *_: pytest.fail("the saved locator would replace it"))
    _, model, datamodule = built(*FAST, f"start_from={quote(str(student))}")
    assert not model.teachers
    assert UNLABELLED not in [window.target for window in datamodule.training_examples()]
    torch.testing.assert_close(model.state_dict(), read_model(student).state_dict())


def test_its_export_runs_an_int8_graph_that_is_close_to_it(student, tmp_path):
    export(student, "onnx", tmp_path / "out")
    graph = (tmp_path / "out/model.int8.onnx").read_bytes()
    assert b"MatMulInteger" in graph
    assert b"SkipLayerNormalization" not in graph
    (tmp_path / "out/model.onnx").unlink()
    script = runpy.run_path(tmp_path / "out/example.py")["Reader"](tmp_path / "out")
    (theirs,) = script.window_outputs(JUDGMENT, "价值多少？")
    (ours,) = read_model(student).outputs([as_record(JUDGMENT, ["价值多少？"])])
    assert list(theirs.kinds.values()) == pytest.approx(list(ours.kinds.values()), abs=0.005)
    assert theirs.spans[0].probability == pytest.approx(ours.spans[0].probability, rel=0.05)
