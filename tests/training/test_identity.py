"""A result belongs to the code and the precision that made it."""

import importlib
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from legal_nlp.nn import sources
from legal_nlp.papers import cjrc, papers
from legal_nlp.tables.render.layout import blocks
from legal_nlp.tables.reproduce import reproduce
from legal_nlp.training.config import compose, config_dir
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps.identity import step_name
from legal_nlp.training.steps.plan import plan
from tests.encoders import save_encoder
from tests.support import AUTO, SMALL, SMALL_DATA, load, on_machine, save
from tests.tables.test_reproduce import spec


def names(*overrides):
    return [step.name for step in plan(recipe_of(overrides)).steps]


def test_a_mended_scorer_retrains_nothing(monkeypatch):
    before = names(*SMALL)
    monkeypatch.setitem(papers(), "cjrc", replace(cjrc.PAPER, task=replace(cjrc.PAPER.task, scoring_version=99)))
    assert [ours == theirs for ours, theirs in zip(before, names(*SMALL), strict=True)] == [True, False]


def test_a_decoding_key_s_version_renames_only_the_scoring_that_sets_the_key(monkeypatch):
    configs = [SMALL, [*SMALL, "model.max_answer_length=3"]]
    before = [name for config in configs for name in names(*config)]
    monkeypatch.setitem(papers(), "cjrc", replace(cjrc.PAPER, decoding_versions={"max_answer_length": 99}))
    after = [name for config in configs for name in names(*config)]
    assert [ours == theirs for ours, theirs in zip(before, after, strict=True)] == [True, True, True, False]


def test_a_class_is_hashed_by_its_stable_id():
    assert names(*SMALL, "model._target_=legal_nlp.papers.cjrc.reader.CjrcReader") == names(*SMALL)


@pytest.fixture
def own_code(tmp_path, monkeypatch):
    """Writes a callback, a corpus and a DataModule, and gives the overrides that use them."""

    def write(scale):
        (tmp_path / "own.py").write_text(
            "import pytorch_lightning as pl\nfrom legal_nlp.data.demo import cjrc\n"
            "from legal_nlp.papers.cjrc.datamodule import CjrcDataModule\nfrom legal_nlp.papers.splits import Splits\n"
            f"class Idle(pl.Callback):\n    scale = {scale}\n"
            "class Few(Splits):\n    def split(self, name):\n        return cjrc.judgments(name, 3)\n"
            "class Half(CjrcDataModule):\n    def training_examples(self):\n"
            "        return super().training_examples()[::2]\n"
        )
        sys.modules.pop("own", None)
        importlib.invalidate_caches()

    (tmp_path / "conf/data").mkdir(parents=True)
    (tmp_path / "conf/data/few.yaml").write_text("_target_: own.Few")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    own = [
        "+callbacks.idle._target_=own.Idle",
        "datamodule._target_=own.Half",
        "data=few",
        config_dir(tmp_path / "conf"),
    ]
    yield write, [*(override for override in SMALL if not override.startswith("data")), *own]
    sys.modules.pop("own", None)


def test_keep_runs_waives_one_edit_for_good_and_force_reruns(own_code, runs, caplog):
    write, overrides = own_code
    write(1)
    first = train(compose([*overrides, "test=true"]))
    write(2)
    assert first.folder.name not in names(*overrides)
    assert train(compose([*overrides, "keep_runs=true"])).folder == first.folder == train(compose(overrides)).folder
    write(3)
    caplog.set_level("INFO")
    again = train(compose([*overrides, "test=true"]))
    assert (again.folder != first.folder, "the code has changed, in own " in caplog.text) == (True, True)

    fit, validation, test = (runs / "steps" / name / "step.json" for name in names(*overrides, "test=true"))
    before = fit.stat().st_mtime_ns
    train(compose([*overrides, "force=true"]))
    assert (fit.stat().st_mtime_ns > before, validation.exists(), test.exists()) == (True, True, False)


def test_keep_runs_reaches_no_further_back_than_the_last_code(own_code):
    write, overrides = own_code
    write(1)
    old = train(compose([*overrides, "seed=1"]))
    write(2)
    last = train(compose(overrides))
    write(3)
    assert last.folder.name in names(*overrides, "keep_runs=true")
    assert old.folder.name not in names(*overrides, "keep_runs=true", "seed=1")


def test_auto_is_hashed_as_what_it_means_and_goes_on_as_it_began(monkeypatch):
    on_machine(monkeypatch, "bf16")
    assert names(*AUTO) == names(*AUTO, "precision=bf16") != names(*SMALL)
    train(compose(SMALL))
    assert names(*AUTO) == names(*AUTO, "precision=bf16")  # fp32 was asked for by name
    on_machine(monkeypatch, "fp32")
    train(compose([*AUTO, "seed=1"]))
    on_machine(monkeypatch, "bf16")
    assert names(*AUTO, "seed=1") == names(*SMALL, "seed=1")


def as_released(runs, steps, precision):
    """Rename a fit and its validation to what format 1 made of precision=auto."""
    fit = {}
    for name in steps:
        identity = load(runs / "steps" / name / "step.json")["identity"] | {"precision": "auto"} | fit
        folder = (runs / "steps" / name).rename(runs / "steps" / step_name(identity))
        save(folder / "step.json", {"format_version": 1, "identity": identity})
        save(folder / "provenance.json", load(folder / "provenance.json") | {"precision": precision})
        fit = {"fit": folder.name}
        yield folder.name


def test_a_released_step_has_the_precision_that_it_ran_in_and_a_table_says_if_they_mix(runs, tmp_path, monkeypatch):
    on_machine(monkeypatch, "fp32")
    path = spec(tmp_path, first=[], second=["optimizer.lr=0.01"])
    rows = reproduce(path, AUTO).rows
    released = [list(as_released(runs, row.steps, each)) for row, each in zip(rows, ("fp32", "bf16"), strict=True)]
    assert names(*SMALL) == released[0] != names(*AUTO, "precision=bf16")
    table = reproduce(path, AUTO)
    assert [row.steps for row in table.rows] == released
    assert "different precisions, bf16 and fp32" in str(blocks(table))


def test_a_step_that_was_named_with_its_encoders_readme_outlives_an_edit_of_it(tmp_path, monkeypatch):
    overrides = [*SMALL_DATA, "trainer=cpu", "precision=fp32", "logger=none", *save_encoder("electra", tmp_path / "e")]
    (tmp_path / "e/README.md").write_text("An encoder.")
    with monkeypatch.context() as released:
        released.setattr(sources, "_DOCUMENTATION", re.compile(r"^\."))
        first = train(compose(overrides))
    assert train(compose(overrides)).folder == first.folder
    (tmp_path / "e/README.md").write_text("A small encoder.")
    assert first.folder.name in names(*overrides)
    save(tmp_path / "e/config.json", load(tmp_path / "e/config.json") | {"hidden_act": "relu"})
    assert first.folder.name not in names(*overrides)


def test_a_finished_table_is_shown_without_importing_torch(tmp_path):
    path = spec(tmp_path, first=[], second=["callbacks=fgm"])
    reproduce(path, SMALL)
    program = "import sys, legal_nlp.cli; sys.exit(legal_nlp.cli.main(sys.argv[1:]) or 'torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", program, "table", str(path), *SMALL], check=True)
