"""A command never quietly gives or destroys another model than the user meant."""

import shutil
import sys
from pathlib import Path

import pytest

from legal_nlp.cli import main
from legal_nlp.errors import UserError
from legal_nlp.papers.module import TrainedModule
from legal_nlp.tables.cleanup import free, survey
from legal_nlp.tables.reproduce import reproduce
from legal_nlp.tables.table import read_table
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.steps.names import find_model, named_models, save_model_name
from tests.support import SMALL, load, save
from tests.tables.test_reproduce import spec


def steps_after_freeing(runs):
    free(runs, survey(runs)[1].folders)
    return {step.name for step in runs.glob("steps/*")}


def test_a_table_with_overrides_stands_beside_the_real_one(runs, tmp_path):
    path, plain = spec(tmp_path, only=SMALL), runs / "tables/mine/demo"
    early = reproduce(path, ["seed=1"])
    assert read_table(plain / "table.json") == early  # until there is a real one
    real, changed = reproduce(path), reproduce(path, ["seed=2", f"fgm.epsilon={tmp_path / 'private'}", "force=false"])
    assert (read_table(plain / "table.json"), changed.overrides) == (real, ["fgm.epsilon=…/private", "seed=2"])
    assert sum("It was run with: seed=1." in file.read_text("utf-8") for file in plain.parent.glob("*/table.md")) == 1
    assert find_model("mine/only", runs).parent.name == real.rows[0].steps[-1]
    assert steps_after_freeing(runs) == early.steps | real.steps | changed.steps


def test_a_table_of_the_first_release_or_with_a_row_that_is_now_lost_is_set_aside(runs, tmp_path):
    first = reproduce(spec(tmp_path, only=SMALL))
    stored = runs / "tables/mine/demo/table.json"
    save(stored, {key: value for key, value in load(stored).items() if key != "overrides"})
    second = reproduce(spec(tmp_path, only=[*SMALL, "optimizer.lr=0.1"]))
    assert not reproduce(spec(tmp_path, only=[*SMALL, "model.max_length=600"])).succeeded
    assert steps_after_freeing(runs) >= first.steps | second.steps


def test_each_job_of_a_sweep_has_its_own_name_and_is_kept(runs):
    assert main(["train", "-m", *SMALL, "seed=0,1", "name=mine"]) == 0
    assert [each.name for each in named_models(runs)] == ["mine/seed=0", "mine/seed=1"]
    assert len(steps_after_freeing(runs)) == 4
    with pytest.raises(UserError, match="Choose from: mine/seed=0, mine/seed=1"):
        find_model("mine", runs)


def test_an_interrupted_fit_is_kept_with_the_steps_that_it_stands_on(runs, monkeypatch):
    step = TrainedModule.training_step

    def interrupted(self, batch, batch_idx):
        return sys.exit() if batch_idx and type(self).__name__ == "CjrcReader" else step(self, batch, batch_idx)

    monkeypatch.setattr(TrainedModule, "training_step", interrupted)
    with pytest.raises(SystemExit):
        train(compose([*SMALL, "pretraining=reading", "checkpoint_seconds=0"]))
    assert len(steps_after_freeing(runs)) == 2


def test_a_fit_that_was_interrupted_before_its_scores_is_kept(runs):
    shutil.rmtree(train(compose(SMALL)).folder)
    assert len(steps_after_freeing(runs)) == 1


def test_a_name_is_refused_if_its_latest_run_is_not_of_its_largest_profile(runs):
    for profile in ("demo", "cpu"):
        (runs / "steps" / profile / "model").mkdir(parents=True)
        (runs / "steps" / profile / "model" / "config.json").write_text(f'{{"profile": "{profile}"}}')
        save_model_name(runs, "best", profile, profile)
    save_model_name(runs, "best", "paper", "deleted")
    assert [find_model(name, runs).parent.name for name in ("best", "best@demo")] == ["cpu", "demo"]
    save_model_name(runs, "best", "demo", "demo")
    with pytest.raises(UserError, match=r"best@demo, which is the latest, or best@cpu"):
        find_model("best", runs)
    with pytest.raises(UserError, match="Did you mean 'best'"):
        find_model("bset", runs)


def test_a_demo_model_is_known_for_one_wherever_it_lies(small_run, tmp_path, runs, caplog):
    released = next((Path(__file__).parents[1] / "stored/format-1/runs").glob("steps/*-fit-*"))
    for folder in (shutil.copytree(small_run.model, tmp_path / "moved"), released):
        find_model(folder, runs)
    assert caplog.text.count("under the demo profile") == 2


def test_weights_have_the_permissions_of_the_other_files(small_run):
    assert len({file.stat().st_mode for file in small_run.model.rglob("*.*")}) == 1
