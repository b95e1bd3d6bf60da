import shutil

import pytest
from hydra.core.config_store import ConfigStore

from legal_nlp.training import composed as keeping
from legal_nlp.training import config
from legal_nlp.training.composed import composed
from legal_nlp.training.config import compose, resolve


@pytest.fixture(autouse=True)
def nothing_kept(monkeypatch, runs):
    monkeypatch.setattr(keeping, "_in_memory", {})
    runs.mkdir()


def test_a_kept_config_is_the_composed_one_under_the_present_variables(monkeypatch):
    overrides = ["experiment=summarizer", "profile=cpu", "optimizer.lr=1e-4", "model.top=1"]
    composed(overrides)
    keeping._in_memory.clear()
    monkeypatch.setenv("LEGAL_NLP_DATA", "elsewhere")
    monkeypatch.setattr(keeping, "own_hydra", None)
    assert repr(resolve(composed(overrides))) == repr(resolve(compose(overrides)))


def test_an_edit_is_never_answered_with_a_kept_config(tmp_path, monkeypatch):
    conf = shutil.copytree(config.CONF, tmp_path / "conf", ignore=shutil.ignore_patterns("__pycache__"))
    for module in (config, keeping):
        monkeypatch.setattr(module, "CONF", conf)
    monkeypatch.setattr("legal_nlp.training.profiles._registered", {})
    monkeypatch.setattr("legal_nlp.training.profiles.origins", {})
    for rate in (0.25, 0.5):
        (conf / "noise/edited.yaml").write_text(f"rate: {rate}")
        assert composed(["noise=edited"]).noise.rate == rate
    for rate in (0.25, 0.5):
        ConfigStore.instance().store("stored", {"rate": rate}, "noise")
        assert composed(["noise=stored"]).noise.rate == rate
