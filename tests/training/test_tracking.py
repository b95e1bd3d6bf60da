"""The offline wandb runs, read back with wandb's own reader."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from legal_nlp.tables.reproduce import reproduce
from legal_nlp.training.tracking import _OFFLINE
from tests.support import SMALL, load

LOGGED = [*(override for override in SMALL if not override.startswith("logger")), "trainer.log_every_n_steps=1"]


def leet(*arguments):
    line = [sys.executable, "-m", "wandb", "leet", *map(str, arguments)]
    return json.loads(subprocess.run(line, capture_output=True, check=True, env=os.environ | _OFFLINE).stdout)


def test_each_job_is_a_run_with_its_group_config_curves_and_scores(runs):
    table = reproduce("cjrc-fgm", LOGGED)
    found = {run["name"]: run for run in leet("runs", runs / "wandb")["runs"]}
    upstream = ["augmentation.steps.questions.fit", "augmentation.steps.questions", "pretraining"]
    names = [f"{name}, seed 0" for name in upstream + [row.name for row in table.rows]]
    assert {name: run["state"] for name, run in found.items()} == dict.fromkeys(names, "finished")
    assert leet("summary", found[names[1]]["file"])["history_keys"]["generated"]["last"] == 8
    for row in table.rows:
        file = found[f"{row.name}, seed 0"]["file"]
        summary = leet("summary", file)
        assert (summary["config"]["row"], summary["config"]["data"]["train"]) == (row.name, 8)
        assert f"cjrc-fgm/{row.name}".encode() in Path(file).read_bytes()  # the group, which leet doesn't print
        assert summary["history_keys"]["test/f1"]["last"] == pytest.approx(row.metrics["test/f1"].mean)
        curve = [point["train/loss"] for point in leet("history", file, "--keys", "train/loss")["rows"]]
        assert curve == pytest.approx(load(runs / "steps" / row.steps[len(upstream)] / "metrics.json")["losses"])


def test_a_crash_shows_as_failed(runs):
    assert not reproduce(
        "cjrc-fgm", [*LOGGED, "model.max_length=600", "augmentation=none", "pretraining=none"]
    ).succeeded
    assert [run["state"] for run in leet("runs", runs / "wandb")["runs"]] == ["failed"] * 2
