import pytest
import torch

from legal_nlp.errors import UserError
from legal_nlp.tables.reproduce import dry_run, reproduce
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import load_model
from legal_nlp.training.steps.graph import schedule
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.steps.store import Store
from tests.support import SMALL, STACK, built_on, command, load, released_names

GENERATOR, QUESTIONS = "augmentation.steps.questions.fit", "augmentation.steps.questions"


def planned(*overrides):
    return plan(recipe_of([*SMALL, *STACK, *overrides]))


@pytest.mark.parametrize(
    ("override", "renamed"),
    [
        ("seed=1", {"fit"}),
        ("callbacks=fgm", {"fit"}),
        ("trainer.max_epochs=5", {"fit"}),
        ("datamodule.fraction=0.5", {"fit"}),
        ("augmentation.share=0.5", {"fit"}),
        ("augmentation.answered=drop", {"fit"}),
        ("augmentation.answered=count", set()),
        ("noise=wrong_characters", set()),
        ("calibrate=true", set()),
        ("paths.data=elsewhere", set()),
        (f"{GENERATOR}.model.beam_width=3", {QUESTIONS, "fit"}),
        (f"{GENERATOR}.optimizer.lr=0.1", {GENERATOR, QUESTIONS, "fit"}),
        ("pretraining.trainer.max_epochs=5", {"pretraining", "fit"}),
        ("data.train=9", {GENERATOR, QUESTIONS, "pretraining", "fit"}),
        ("encoder.layers=1", {GENERATOR, QUESTIONS, "pretraining", "fit"}),
    ],
)
def test_a_change_renames_the_steps_that_it_decides_and_no_other(override, renamed):
    before, after = (steps.upstream | {"fit": steps.fit} for steps in (planned(), planned(override)))
    assert {key for key in before if before[key] != after[key]} == renamed


@pytest.mark.usefixtures("released_demo")
def test_the_stacks_step_names_stay_as_released():
    assert released_names(*STACK) == [
        "cjrc-fit-b7f8beab3f74404f",
        "cjrc-data-3b07a52875ddd711",
        "cjrc-fit-73fbc4bc6459a1c4",
        "cjrc-fit-bf7a99d1f65ae436",
        "cjrc-validation-f2af82a9ba67d906",
    ]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("augmentation.share=2", "augmentation.share=2 is not valid"),
        ("pretraining.optimizer.lr=-1", "pretraining.optimizer.lr=-1 is not valid"),
        ("+pretraining.epochs=2", "no pretraining key 'epochs'"),
    ],
)
def test_a_wrong_upstream_value_is_refused_under_its_key(override, message):
    with pytest.raises(UserError, match=message):
        planned(override)


def test_each_shared_step_is_one_job_in_a_wave_before_those_that_read_it():
    first, second = planned(), planned("seed=1")
    generator, questions, pretraining = (step.name for step in first.upstream.values())

    def jobs(*finished):
        waves = schedule({0: first, 1: second}, lambda step: step.name in finished)
        return [[job.only_step or job.index for job in wave] for wave in waves]

    assert jobs() == [[generator, pretraining], [questions], [0, 1]]
    assert jobs(generator, questions) == [[pretraining], [0, 1]]


def test_only_the_encoder_carries_over_from_pretraining(runs):
    recipe = recipe_of([*SMALL, "pretraining=reading"])
    step = plan(recipe).upstream["pretraining"]
    folder = train(compose([*SMALL, "pretraining=reading", f"only_step={step.name}"])).folder
    assert [path.name for path in (runs / "steps").iterdir()] == [step.name]
    pretrained, (reader, _) = load_model(folder), built_on(recipe)
    torch.testing.assert_close(reader.encoder.state_dict(), pretrained.encoder.state_dict(), rtol=0, atol=0)
    assert {name for name in pretrained.state_dict() if not name.startswith("encoder.")} == {
        "match",
        "boundaries.weight",
    }
    assert not torch.equal(reader.heads.boundaries.weight, pretrained.boundaries.weight)
    assert (bool(pretrained.match.any()), bool(reader.heads.match.any())) == (True, False)
    # With no learning, the fitted reader still has the pre-trained encoder.
    fitted = load_model(train(compose([*SMALL, "pretraining=reading", "optimizer.lr=0"])).model)
    torch.testing.assert_close(fitted.encoder.state_dict(), pretrained.encoder.state_dict(), rtol=0, atol=0)


@pytest.mark.slow
def test_a_sweep_makes_shared_steps_once_in_waves_under_a_parallel_launcher(runs, tmp_path):
    pytest.importorskip("hydra_plugins.hydra_joblib_launcher")
    parallel = ["threads=1", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    done = command("train", "-m", *SMALL, *STACK, "seed=0,1", *parallel)
    assert (done.returncode, done.stdout.count("validation/f1")) == (0, 2), done.stderr
    assert "Waiting for it" not in done.stderr
    assert done.stderr.count("Making ") == len(list(runs.glob("steps/*"))) == 3 + 2 * 2
    steps = dry_run("cjrc-fgm", [*SMALL, "trainer.max_epochs=2"])
    assert {state for *_, step, state in steps if step == planned().fit.name} == {"reused"}
    shared, alone = (
        train(compose([*SMALL, *STACK, "threads=1", f"paths.runs={at}"])) for at in (runs, tmp_path / "alone")
    )
    assert shared.scores == alone.scores


def test_jobs_are_not_started_on_a_failed_upstream_step(runs):
    broken = "pretraining.model.max_length=600"
    done = command("train", "-m", *SMALL, "pretraining=reading", broken, "seed=0,1")
    assert (done.returncode, done.stderr.count("Making "), "Traceback" in done.stderr) == (1, 1, False)
    table = reproduce("cjrc-fgm", [*SMALL, broken])
    assert [(row.status, "takes 512 tokens" in row.reason) for row in table.rows] == [("failed", True)] * 2


def test_noise_changes_the_scored_text_and_trains_nothing(runs):
    clean, noisy = (train(compose([*SMALL, *more])) for more in ([], ["noise=wrong_characters", "noise.rate=1"]))
    assert len(list(runs.glob("steps/*-fit-*"))) == 1
    assert load(clean.folder / "predictions.json") != load(noisy.folder / "predictions.json")


def test_calibration_is_fitted_on_validation_and_saved_with_the_model(runs):
    overrides = [*SMALL, "data.validation=30", "test=true"]
    raw, run = train(compose(overrides)), train(compose([*overrides, "calibrate=true"]))
    assert run.scores["test/f1"] == raw.scores["test/f1"]
    assert run.scores["validation/confidence"] == pytest.approx(run.scores["validation/f1"], abs=1.5)
    recipe = recipe_of([*overrides, "calibrate=true"])
    judgments = recipe.data.build().split("test")
    scored = {i.id: i.values["confidence"] / 100 for i in Store(runs).scores(plan(recipe).evaluations["test"]).items}
    calibrated, plain_ = (
        {k: r.confidence for k, r in load_model(m).read(judgments).items()} for m in (run.model, raw.model)
    )
    assert calibrated == pytest.approx(scored)
    assert calibrated != pytest.approx(plain_)
