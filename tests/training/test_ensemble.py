import shutil

import pytest

from legal_nlp.cli import main
from legal_nlp.data import cail2020
from legal_nlp.data.demo import cail2020 as demo
from legal_nlp.errors import UserError
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import load_model, save_ensemble
from legal_nlp.training.steps.plan import plan
from tests.support import TRANSFORMER_G

RECORDS = demo.questions("validation", 4)


def test_members_are_the_single_models_and_no_two_seeds_share_one():
    def planned(*overrides):
        return plan(recipe_of([*TRANSFORMER_G, *overrides]))

    members = [step for seed in (0, 1) for step in planned("ensemble=2", f"seed={seed}").members]
    assert members == [planned(f"seed={seed}").fit for seed in range(4)]


def test_a_run_and_the_command_make_the_same_movable_ensemble(runs, tmp_path):
    run = train(compose([*TRANSFORMER_G, "ensemble=2"]))
    singles = [train(compose([*TRANSFORMER_G, f"seed={seed}"])).model for seed in (0, 1)]
    assert len(list(runs.glob("steps/*-fit-*"))) == 2
    assert main(["ensemble", *map(str, singles), "-o", str(tmp_path / "here")]) == 0
    expected, outputs = (
        cail2020.read_predictions(run.folder / "predictions.json"),
        [load_model(s).outputs(RECORDS) for s in singles],
    )
    strict = train(compose([*TRANSFORMER_G, "ensemble=2", "model.refusal_bias=50"]))
    assert {p.answer for p in load_model(strict.model).predict(RECORDS).values()} == {"unknown"}
    shutil.rmtree(runs)
    ensemble = load_model(shutil.move(tmp_path / "here", tmp_path / "那里"))
    assert (ensemble.outputs(RECORDS), ensemble.predict(RECORDS)) == (outputs, expected)


def test_models_with_other_heads_and_windows_join_but_other_papers_do_not(small_run, tmp_path):
    models = [train(compose([*TRANSFORMER_G, *o])).model for o in ([], ["baseline=official", "model.max_length=64"])]
    save_ensemble(models, tmp_path / "mixed")
    assert load_model(tmp_path / "mixed").predict(RECORDS).keys() == {record.id for record in RECORDS}
    for given, folder, message in [
        (models, "mixed", "exists"),
        (models, models[0] / "new", "inside one of the models"),
        (models[:1], "new", "two or more"),
        ([models[0], small_run.model], "new", "all of one paper"),
        ([small_run.model] * 2, "new", "makes no ensembles"),
    ]:
        with pytest.raises(UserError, match=message):
            save_ensemble(given, tmp_path / folder)
    assert not (tmp_path / "new").exists()
