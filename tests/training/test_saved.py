import shutil

import pytest

from legal_nlp.data import cjrc
from legal_nlp.data.demo import cjrc as demo
from legal_nlp.errors import UserError
from legal_nlp.inference.submission import predict_file
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.saved import load_model
from tests.support import load, save


@pytest.fixture
def model(small_run, tmp_path):
    return shutil.copytree(small_run.model, tmp_path / "model")


@pytest.fixture
def source(tmp_path):
    cjrc.write(tmp_path / "input.json", demo.judgments("validation", 4))
    return tmp_path / "input.json"


def test_predict_writes_what_the_run_scored(small_run, model, source, tmp_path):
    assert predict_file(model, source, tmp_path / "out.json", Hardware.choose("cpu", "fp32")) == 24
    assert load(tmp_path / "out.json") == load(small_run.folder / "predictions.json")


def test_predict_never_overwrites_its_input(model, source):
    before = source.read_bytes()
    with pytest.raises(UserError, match="an input"):
        predict_file(model, source, source)
    assert source.read_bytes() == before


def test_a_model_holds_no_pickle_and_no_path(small_run):
    files = [path for path in small_run.model.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".safetensors", ".npz"}  # the last is read without pickle
    assert not any(str(small_run.folder.parents[1]).encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "Nothing"}, "no cjrc model"),
        ({"model": "builtins.print"}, "--trust-code"),
        ({"paper": "builtins.print"}, "no paper"),
        ({"settings": {"stride": {"_target_": "builtins.print"}}}, "--trust-code"),
        ({"settings": {"_target_": "builtins.print"}}, "_target_"),
        ({"format_version": 99}, "Upgrade"),
    ],
)
def test_a_config_can_name_only_what_the_package_lists(model, change, message):
    save(model / "config.json", load(model / "config.json") | change)
    with pytest.raises(UserError, match=message):
        load_model(model)


@pytest.mark.parametrize("name", ["heads.safetensors", "encoder/model.safetensors", "encoder/tokenizer.json"])
@pytest.mark.parametrize("lost", [False, True], ids=["cut off", "lost"])
def test_a_damaged_model_is_refused(model, name, lost):
    (model / name).unlink() if lost else (model / name).write_bytes((model / name).read_bytes()[:100])
    with pytest.raises(UserError, match="damaged"):
        load_model(model)
