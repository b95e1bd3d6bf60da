import shutil

import pytest

from legal_nlp.data.downloads import fetch
from legal_nlp.errors import UserError
from legal_nlp.training.config import quote
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps.graph import Plan, Step, schedule
from legal_nlp.training.steps.plan import plan
from tests.support import released_names


def names(*overrides):
    return [step.name for step in plan(recipe_of(overrides)).steps]


@pytest.mark.usefixtures("released_demo")
@pytest.mark.usefixtures("as_stamped")
def test_step_names_stay_as_released():
    """If this fails, users' finished steps would be trained again. Raise the paper's version on purpose only."""
    assert released_names("test=true") == [
        "cjrc-fit-bac0d487f3fdbb16",
        "cjrc-validation-6602af9b17697f61",
        "cjrc-test-564283a3660cd859",
    ]


@pytest.mark.parametrize(
    "override",
    ["paths.runs=elsewhere", "logger=none", "threads=1", "trainer=cpu", "checkpoint_seconds=1", "fgm.epsilon=3"],
)
def test_logistics_leave_the_names_alone(override):
    assert names(override) == names()


def test_a_neutral_value_hashes_as_its_absence_and_a_number_however_it_is_written():
    assert names("~datamodule.drop_missed") == names()
    assert names("optimizer.head_lr_scale=2") == names("optimizer.head_lr_scale=2.0")


@pytest.mark.parametrize(
    "override",
    ["seed=1", "callbacks=fgm", "precision=fp16", "model.stride=9", "data.train=9", "encoder.layers=1",
     "optimizer.lr=0.5", "trainer.max_epochs=9", "datamodule.batch_size=9"],
)  # fmt: skip
def test_what_decides_the_weights_renames_every_step(override):
    assert not set(names(override)) & set(names())


def test_decoding_renames_only_the_evaluation():
    (fit, validation), (same_fit, other_validation) = names(), names("model.n_best=3")
    assert fit == same_fit
    assert validation != other_validation


def test_data_counts_by_its_content_and_not_its_place(tmp_path):
    def at(root):
        files = ["data.train=demo/cjrc/train.json", "data.test=demo/cjrc/test.json"]
        return names("data=cjrc_cpu", *files, f"paths.data={quote(str(root))}")

    fetch("demo", tmp_path / "first")
    shutil.copytree(tmp_path / "first", tmp_path / "second")
    assert at(tmp_path / "first") == at(tmp_path / "second")
    shutil.copy(tmp_path / "second/demo/cjrc/validation.json", tmp_path / "second/demo/cjrc/train.json")
    assert at(tmp_path / "first") != at(tmp_path / "second")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("+model.strid=3", "Did you mean 'stride'"),
        ("model.stride=0", "model.stride=0 is not valid"),
        ("optimizer.lr=fast", "optimizer.lr='fast' is not valid"),
        ("precision=int4", "precision='int4' is not valid"),
        ("trainer.devices=[1,1]", "distinct"),
        ("+trainer.precision=32", "Give precision="),
        ("+trainer.max_epoch=2", "Did you mean 'max_epochs'"),
        ("+trainer.strategy=fsdp", "auto or ddp"),
        ("model._target_=torch.nn.Linear", "cannot be scored"),
        ("model._target_=nowhere.Mine", "working folder"),
    ],
)
def test_a_wrong_value_is_refused_before_training(override, message):
    with pytest.raises(UserError, match=message):
        names(override)


def test_a_job_waits_for_the_wave_that_makes_its_upstream():
    def job(fit, validation):
        return Plan(Step(fit, {}, None, "fp32"), {"validation": Step(validation, {}, None, "fp32")})

    jobs = [job("a", "a1"), job("a", "a2"), job("a", "a1"), job("b", "b1"), job("done", "c1"), job("done", "done")]
    waves = schedule(dict(enumerate(jobs)), lambda step: step.name == "done")
    assert [[job.index for job in wave] for wave in waves] == [[0, 3, 4], [1]]


def test_a_fit_counts_its_processes_and_not_where_they_run():
    assert names("trainer.devices=auto", "trainer=cpu") == names("trainer=cpu")
    assert names("trainer.devices=2", "+trainer.strategy=ddp") == names("+trainer.num_nodes=2") != names()
