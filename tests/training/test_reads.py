"""A step depends on what a user's code really read, and a saved model carries what it needs."""

import importlib
import shutil
import sys
from pathlib import Path

import pytest

from legal_nlp.data.cjrc import TASK
from legal_nlp.source import modules
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.saved import load_model
from legal_nlp.training.steps.plan import plan
from tests.support import SMALL

MODEL = """
import functools, importlib, os, runpy
from pathlib import Path
from legal_nlp.data.cjrc import TASK
from legal_nlp.files import read_text
from legal_nlp.papers.predictor import Predictor

HERE = Path(__file__).parent
{top}

class Constant(Predictor):
    task = TASK

    def __init__(self, path: str = "", label: int = 0):
        super().__init__()
        self.path, self.answer = path, {init}

    def outputs(self, records):
        return [(question.id, {predict}) for record in records for question in record.questions]

    def decode(self, records, outputs):
        return dict(outputs)
"""
BASE = [*SMALL, "~model", "+model._target_=constant.Constant"]
CACHED = "@functools.cache\ndef read():\n    return (HERE / 'said.txt').read_text()"
# For each way of reading: the file, the model's parts, and its overrides.
WAYS = {
    "named by an argument": ("said.txt", {"init": "open(path).read()"}, ["+model.path=said.txt"]),
    "named, and read late": ("said.txt", {"predict": "read_text(Path(self.path))"}, ["+model.path=said.txt"]),
    "in a named folder": ("in/said.txt", {"predict": "Path(self.path, 'said.txt').read_text()"}, ["+model.path=in"]),
    "beside the module": ("said.txt", {"init": "(HERE / 'said.txt').read_text()"}, []),
    "on import": ("said.txt", {"top": "SAID = (HERE / 'said.txt').read_text()", "init": "SAID"}, []),
    "once, and late": ("said.txt", {"top": CACHED, "predict": "read()"}, []),
    "by importlib": ("helper.py", {"init": "importlib.import_module('helper').SAID"}, []),
    "by importlib, late": ("helper.py", {"predict": "importlib.import_module('helper').SAID"}, []),
    "by runpy": ("helper.py", {"init": "runpy.run_path(str(HERE / 'helper.py'))['SAID']"}, []),
}


def restart():
    """Leave the user's modules as a new process would find them."""
    for name in ("constant", "helper", "weighted"):
        sys.modules.pop(name, None)
    sys.path_importer_cache.clear()
    importlib.invalidate_caches()


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    for name in ("path", "meta_path"):
        monkeypatch.setattr(sys, name, [*getattr(sys, name)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path / "project"
    restart()


def write_model(top="", init="''", predict="self.answer"):
    Path("constant.py").write_text(MODEL.format(top=top, init=init, predict=predict))


def say(file, answer):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(f"SAID = {answer!r}" if str(file).endswith(".py") else answer)
    restart()


def run(*overrides):
    return train(compose([*BASE, *overrides]))


def planned(*overrides):
    return plan(recipe_of([*BASE, *overrides])).evaluations["validation"].name


def answers(result):
    return set(TASK.read_predictions(result.folder / "predictions.json").values())


@pytest.mark.parametrize("way", WAYS)
def test_a_changed_file_runs_the_step_again_and_the_saved_model_keeps_its_own(way, project, tmp_path, monkeypatch):
    file, parts, overrides = WAYS[way]
    write_model(**parts)
    say(file, "first")
    first = run(*overrides)
    assert planned(*overrides) == first.folder.name
    say(file, "second")
    second = run(*overrides, "keep_runs=true" if file.endswith(".txt") else "keep_runs=false")
    assert (answers(first), answers(second), planned(*overrides)) == ({"first"}, {"second"}, second.folder.name)
    say(file, "first")
    assert planned(*overrides) == first.folder.name

    records = recipe_of(SMALL).scored_records("validation")[:1]
    restart()
    assert set(load_model(second.model, trust_code=True).predict(records).values()) == {"second"}
    moved = shutil.copytree(second.model, tmp_path / "moved")
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(project)
    restart()
    assert set(load_model(moved, trust_code=True).predict(records).values()) == {"second"}


@pytest.mark.parametrize("way", ["once, and late", "by importlib"])
def test_what_a_process_read_for_one_job_counts_for_the_next(way):
    file, parts, _ = WAYS[way]
    write_model(**parts)
    say(file, "first")
    run()
    second_job = run("+model.label=1")
    say(file, "second")
    assert planned("+model.label=1") != second_job.folder.name


def test_the_file_of_one_row_is_nothing_to_another(caplog):
    write_model(init="open(path).read()")
    say("a.txt", "a"), say("b.txt", "b")
    _, other = run("+model.path=a.txt"), run("+model.path=b.txt")
    say("a.txt", "edited")
    assert planned("+model.path=b.txt") == other.folder.name
    assert [path.name for path in other.model.rglob("*.txt")] == ["b.txt"]
    caplog.set_level("INFO")
    run("+model.path=a.txt")
    assert "what it read has changed: a.txt." in caplog.text


@pytest.mark.parametrize("reading", ["str(sorted(os.listdir('in')))", "maybe()"])
def test_a_file_that_appears_counts(reading):
    maybe = "def maybe():\n    try:\n        return open('in/new.txt').read()\n    except OSError:\n        return ''"
    write_model(top=maybe, init=reading)
    say("in/old.txt", "old")
    before = run()
    say("in/new.txt", "new")
    assert planned() != before.folder.name


def test_a_file_that_the_code_writes_is_no_input():
    write_model(init="str(Path(path).write_text(Path(path).read_text() + '+'))")
    say("log.txt", "")
    assert run("+model.path=log.txt").folder.name == planned("+model.path=log.txt")


def test_a_moved_project_keeps_its_steps_and_a_copy_has_its_own_files(project, tmp_path, monkeypatch):
    write_model(**WAYS["beside the module"][1])
    say("said.txt", "first")
    first = run()
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "copy"))
    sys.path.remove(str(project))
    restart()
    assert planned() == first.folder.name
    say("said.txt", "second")
    assert planned() != first.folder.name


def test_an_installed_package_counts_and_keep_runs_waives_one_upgrade(tmp_path, monkeypatch):
    monkeypatch.setattr(modules, "_INSTALL_FOLDERS", [*modules._INSTALL_FOLDERS, tmp_path / "site"])
    (tmp_path / "site").mkdir()
    sys.path.append(str(tmp_path / "site"))
    write_model(top="import helper", init="helper.SAID")
    say(tmp_path / "site/helper/__init__.py", "first")
    first = run()
    say(tmp_path / "site/helper/__init__.py", "second")
    assert planned() != first.folder.name
    assert run("keep_runs=true").folder.name == planned() == first.folder.name
    say(tmp_path / "site/helper/__init__.py", "third")
    assert answers(run()) == {"third"}


WEIGHTED = """
from pathlib import Path
from legal_nlp.papers.cjrc.datamodule import CjrcDataModule
from legal_nlp.papers.cjrc.module import CjrcReader

class Weighted(CjrcReader):
    def loss(self, batch):
        if self.global_step == 2 and Path("stop").exists():
            raise SystemExit
        return float(Path("weight.txt").read_text()) * super().loss(batch)

class Chosen(CjrcDataModule):
    def training_examples(self):
        return super().training_examples()[: int(Path(__file__).with_name("private.txt").read_text())]
"""


def test_a_checkpoint_is_not_resumed_after_a_change_and_training_data_stays_out_of_the_model():
    own = [*SMALL, "model._target_=weighted.Weighted", "datamodule._target_=weighted.Chosen", "checkpoint_seconds=0"]
    for file, text in {"weighted.py": WEIGHTED, "weight.txt": "1", "private.txt": "40", "stop": ""}.items():
        Path(file).write_text(text)
    interrupted = plan(recipe_of(own)).fit.name
    with pytest.raises(SystemExit):
        train(compose(own))
    Path("stop").unlink()
    assert plan(recipe_of(own)).fit.name == interrupted
    Path("weight.txt").write_text("2")
    assert plan(recipe_of(own)).fit.name != interrupted
    assert [path.name for path in (train(compose(own)).model / "code").iterdir()] == ["weighted.py"]


def test_what_libraries_look_up_for_themselves_is_no_input():
    write_model(top="import importlib.metadata", init="str(importlib.metadata.version('torch'))")
    first = run()
    say("notes.txt", "unrelated")
    assert planned() == first.folder.name


def test_an_installed_model_takes_the_files_of_its_package_along(tmp_path, monkeypatch):
    monkeypatch.setattr(modules, "_INSTALL_FOLDERS", [*modules._INSTALL_FOLDERS, tmp_path / "site"])
    write_model(**WAYS["beside the module"][1])
    (package := tmp_path / "site/constant").mkdir(parents=True)
    Path("constant.py").rename(package / "__init__.py")
    sys.path.append(str(tmp_path / "site"))
    say(package / "said.txt", "first")
    first = run()
    say(package / "said.txt", "second")
    assert planned() != first.folder.name
    records = recipe_of(SMALL).scored_records("validation")[:1]
    assert set(load_model(first.model, trust_code=True).predict(records).values()) == {"first"}


SCRATCH = """
import tempfile

def script():
    Path("results.txt").read_text()

def scratch(first=[True]):
    if first and first.pop():  # as in a fit, and not in the steps after it
        Path("count.txt").write_text(Path("count.txt").read_text() + "+")
        with tempfile.TemporaryDirectory() as folder:
            os.symlink(HERE / "count.txt", Path(folder, "made.txt"))  # as unseen as a compiled library's writing
            Path(folder, "made.txt").read_text()
    return ""
"""


def test_scratch_files_and_what_a_script_in_the_module_reads_are_no_inputs():
    write_model(top=SCRATCH, init="scratch()")
    say("count.txt", ""), say("results.txt", "")
    planned()
    sys.modules["constant"].script()
    first = run()
    say("results.txt", "edited")
    assert planned() == first.folder.name
