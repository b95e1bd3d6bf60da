"""The offline wandb runs, read back with wandb's own reader."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from legal_nlp.cli import main
from legal_nlp.errors import Stopped
from legal_nlp.files import PROJECT
from legal_nlp.tables.render.dashboard import dashboard
from legal_nlp.tables.reproduce import reproduce
from legal_nlp.training.callbacks.history import History
from legal_nlp.training.launch.tracking import _OFFLINE, wandb_environment
from tests.support import SMALL, load
from tests.tables.test_reproduce import spec

LOGGED = [*(override for override in SMALL if not override.startswith("logger")), "trainer.log_every_n_steps=1"]
LOGGED += ["data.test=30"]  # enough for every type of answer


def leet(*arguments):
    line = [sys.executable, "-m", "wandb", "leet", *map(str, arguments)]
    return json.loads(subprocess.run(line, capture_output=True, check=True, env=os.environ | _OFFLINE).stdout)


def test_each_job_is_a_run_with_its_group_config_curves_and_scores(runs, tmp_path, monkeypatch):
    for name in ("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("WANDB_DATA_DIR", "WANDB_CACHE_DIR"):
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    table = reproduce("cjrc-fgm", LOGGED)
    outside = [path for path in tmp_path.rglob("*") if path.is_file() and not path.is_relative_to(runs)]
    assert [path for path in outside if "matplotlib" not in path.parts and "fontconfig" not in path.parts] == []
    found = {run["name"]: run for run in leet("runs", runs / "wandb")["runs"]}
    upstream = ["augmentation.steps.questions.fit", "augmentation.steps.questions", "pretraining"]
    names = [f"{name}, seed 0" for name in upstream + [row.name for row in table.rows]]
    assert {name: run["state"] for name, run in found.items()} == dict.fromkeys([*names, "cjrc-fgm"], "finished")
    assert leet("summary", found[names[1]]["file"])["history_keys"]["generated"]["last"] == 8
    for row in table.rows:
        file = found[f"{row.name}, seed 0"]["file"]
        summary = leet("summary", file)
        assert (summary["config"]["row"], summary["config"]["data"]["train"]) == (row.name, 8)
        assert f"cjrc-fgm/{row.name}".encode() in Path(file).read_bytes()  # the group, which leet doesn't print
        assert summary["history_keys"]["test/f1"]["last"] == pytest.approx(row.metrics["test/f1"].mean)
        curve = [point["train/loss"] for point in leet("history", file, "--keys", "train/loss")["rows"]]
        assert curve == pytest.approx(load(runs / "steps" / row.steps[len(upstream)] / "metrics.json")["losses"])
    sheets = {path.name.split("_")[0]: load(path) for path in runs.glob("wandb/*/files/media/table/*.json")}
    assert [line[3] for line in sheets["rows"]["data"] if line[3] is not None] == [
        cell.mean for row in table.rows for cell in row.metrics.values()
    ]
    assert "prediction" in sheets["examples"]["columns"]
    made = dashboard("cjrc-fgm", LOGGED)
    curves, bars, tables, _ = (section.panels for section in made.workspace.sections)
    shown = {name for p in curves for name in (p.x, *p.y)} | {name for p in bars for name in p.metrics}
    assert {"train/loss", "test/paper_f1/span"} <= shown <= summary["history_keys"].keys()
    assert ({panel.table_name for panel in tables}, made.url) == (sheets.keys(), None)
    reproduce("cjrc-fgm", LOGGED)
    assert len(leet("runs", runs / "wandb")["runs"]) == len(found)


def curve(run, key="train/loss"):
    return [point[key] for point in leet("history", run["file"], "--keys", key)["rows"]]


def test_a_reused_fit_has_its_curves_in_a_run_named_by_what_was_typed(runs, monkeypatch):
    monkeypatch.setenv("WANDB_PROJECT", "my-project")
    monkeypatch.setenv("WANDB_TAGS", "first-tag, second-tag")
    assert main(["train", *LOGGED, "logger=none"]) == 0
    assert main(["train", "-m", *LOGGED, "model.n_best=3,20"]) == 0
    found, history = leet("runs", runs / "wandb")["runs"], load(next(runs.glob("steps/*-fit-*/metrics.json")))
    assert {run["name"] for run in found} == {"model.n_best=3, seed 0", "model.n_best=20, seed 0"}
    for run in found:
        assert curve(run) == pytest.approx(history["losses"])
        assert curve(run, "validation/loss") == pytest.approx([v["validation/loss"] for v in history["validations"]])
        assert all(word in Path(run["file"]).read_bytes() for word in (b"my-project", b"second-tag"))


def test_an_agents_run_is_the_one_with_the_scores(runs, monkeypatch):
    for name, value in {"MODE": "offline", "SWEEP_ID": "sweep", "RUN_ID": "agents"}.items():
        monkeypatch.setenv(f"WANDB_{name}", value)
    program, *line = yaml.safe_load((PROJECT / "examples/wandb-sweep.yaml").read_bytes())["command"][:-1]
    assert (program, main([*line, *LOGGED, "pretraining=reading"])) == ("legal-nlp", 0)
    assert [folder.name.endswith("-agents") for folder in sorted(runs.glob("wandb/offline-run-*"))].count(True) == 1
    assert "validation/f1" in leet("summary", next(runs.glob("wandb/*-agents/*.wandb")))["history_keys"]


def test_an_interrupted_fit_goes_on_in_its_run(runs, monkeypatch):
    with wandb_environment("offline", runs):
        import wandb

    def stop(*_):
        raise Stopped(signal.SIGTERM)

    def init(start=wandb.init, **arguments):
        run = start(**arguments)
        started.append((run.id, run.settings.resume))
        return run

    started = []
    monkeypatch.setattr(wandb, "init", init)
    arguments, collect = ["train", *LOGGED, "checkpoint_seconds=0"], History.on_validation_end
    monkeypatch.setattr(History, "on_validation_end", stop)
    assert main(arguments) == 143
    monkeypatch.setattr(History, "on_validation_end", collect)
    assert main(arguments) == 0
    (first, _), (second, resumes) = started
    assert (first, resumes) == (second, "allow")  # without that, syncing would upload the same step numbers twice
    assert {file.name for file in runs.glob("wandb/offline-run-*/*.wandb")} == {f"run-{first}.wandb"}


def test_a_crash_shows_as_failed(runs):
    assert not reproduce(
        "cjrc-fgm", [*LOGGED, "model.max_length=600", "augmentation=none", "pretraining=none"]
    ).succeeded
    assert [run["state"] for run in leet("runs", runs / "wandb")["runs"]] == ["failed"] * 2


def test_a_run_has_the_name_that_was_given(runs):
    assert main(["train", *LOGGED, "trainer.max_epochs=1", "name=mine"]) == 0
    assert [run["name"] for run in leet("runs", runs / "wandb")["runs"]] == ["mine"]


class ViewServer:
    """What wandb's server does with a project's saved views: an upsert without an id adds one."""

    default_entity, app_url = "court", "http://127.0.0.1:9/"

    def __init__(self):
        self._service_api = self
        self.views = {"0": {"id": "0", "name": "nw-theirs-v", "displayName": "A colleague's", "spec": "{}"}}

    def execute_graphql(self, query, variables):
        if "upsertView" not in query:
            return {"project": {"allViews": {"edges": [{"node": view} for view in self.views.values()]}}}
        key = variables.get("id", str(len(self.views)))
        self.views[key] = variables | {"id": key}
        return {"upsertView": {"view": self.views[key]}}


def test_the_workspace_is_saved_only_for_a_user_who_is_logged_in_and_then_updated(tmp_path, monkeypatch, capsys):
    server = ViewServer()
    monkeypatch.setattr("wandb.Api", lambda: server)
    path = spec(tmp_path, plain=[])
    assert main(["dashboard", str(path)]) == 0
    assert ("wandb leet" in capsys.readouterr().out, len(server.views)) == (True, 1)
    monkeypatch.setenv("WANDB_BASE_URL", server.app_url.rstrip("/"))
    (tmp_path / "netrc").write_text(f"machine 127.0.0.1:9 login user password {'a' * 40}")
    assert main(["dashboard", str(path)]) == 0
    url = capsys.readouterr().out
    path.write_text(path.read_text().replace("f1", "em"))
    assert main(["dashboard", str(path)]) == 0
    assert capsys.readouterr().out == url
    assert url.startswith(f"{server.app_url}court/legal-nlp?nw=")
    views = [(view["displayName"], "validation/em" in view["spec"]) for view in server.views.values()]
    assert views == [("A colleague's", False), ("mine (demo)", True)]
