"""Each fault ends in a clear message or a correct result. docs/faults.md lists them."""

import errno
import io
import logging
import os
import random
import shutil
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import torch

from checks import kill
from legal_nlp.cli import main
from legal_nlp.data.downloads import fetch
from legal_nlp.errors import UserError
from legal_nlp.papers.module import TrainedModule
from legal_nlp.tables.cleanup import free, survey
from legal_nlp.tables.reproduce import reproduce
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.launch.machine import claimed_gpu
from legal_nlp.training.parsing import recipe_of
from legal_nlp.training.steps.plan import plan
from legal_nlp.training.steps.store import Store
from tests.support import SMALL, TRANSFORMER_G, save
from tests.tables.test_reproduce import spec

STEP = TrainedModule.training_step


@pytest.fixture
def at_step(monkeypatch):
    """Do something once, as that optimiser step begins. Gives the steps that are taken."""

    def arrange(number, action):
        taken = []

        def step(self, batch, batch_idx):
            taken.append(self.global_step)
            if len(taken) == number:
                action()
            return STEP(self, batch, batch_idx)

        monkeypatch.setattr(TrainedModule, "training_step", step)
        return taken

    return arrange


def validation(run):
    return {name: value for name, value in run.scores.items() if name.startswith("validation")}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_saves_and_stops_after_the_step_in_hand(number, at_step, small_run, tmp_path, capsys):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a test in the background starts without it
    try:
        taken = at_step(2, lambda: os.kill(os.getpid(), number))
        assert main(["table", str(spec(tmp_path, only=[])), *SMALL]) == 128 + number
    finally:
        signal.signal(signal.SIGINT, before)
    assert (taken, "Stopped" in capsys.readouterr().err) == ([0, 1], True)
    assert train(compose(SMALL)).scores == validation(small_run)
    assert taken == list(range(len(taken)))  # no step was taken twice


@pytest.mark.slow
def test_a_killed_table_ends_with_the_numbers_of_an_undisturbed_one(tmp_path):
    aims = ["saving a checkpoint", "generating data", "any"]
    short = ["data.train=6", "trainer.max_epochs=1", "augmentation.steps.questions.fit.trainer.max_epochs=2"]
    table = kill.TableCommand("cjrc-fgm", [*kill.TABLES["cjrc-fgm"], *short, "pretraining=none"])
    assert [same for _, same in kill.trials(table, aims, tmp_path, random.Random(0))] == [True] * 3


def test_a_full_disk_is_named_and_the_last_checkpoint_is_kept(at_step, small_run, monkeypatch, runs):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        taken = at_step(3, lambda: patch.setattr(os, "fsync", full))
        with pytest.raises(UserError, match="disk is full"):
            train(compose([*SMALL, "checkpoint_seconds=0"]))
    assert not list(runs.rglob("*.part"))
    assert (train(compose(SMALL)).scores, taken[:4]) == (validation(small_run), [0, 1, 2, 2])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
def test_a_disk_that_is_already_full_gets_one_message(monkeypatch, capsys):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr(logging, "raiseExceptions", True)
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    assert main(["train", *SMALL, "hydra.job_logging.handlers.file.filename=/dev/full"]) == 1
    printed = capsys.readouterr().err
    assert (printed.count("disk is full"), "Traceback" in printed) == (1, False)


@pytest.mark.parametrize("damage", [lambda raw: raw[:-999], lambda raw: raw[:9000] + bytes(9000) + raw[18000:]])
def test_a_damaged_checkpoint_starts_its_fit_again(damage, at_step, small_run, runs, caplog):
    at_step(3, sys.exit)
    with pytest.raises(SystemExit):
        train(compose([*SMALL, "checkpoint_seconds=0"]))
    (checkpoint,) = runs.rglob("last.ckpt")
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    assert (train(compose(SMALL)).scores, "starts again" in caplog.text) == (validation(small_run), True)
    assert not checkpoint.exists()


def test_cut_off_cache_files_and_stale_locks_change_nothing(runs):
    overrides = [*TRANSFORMER_G, "model.freeze_encoder=true"]
    expected, cached = train(compose(overrides)).scores, [*runs.glob("cache/*/*.f16"), *runs.glob("cache/*.json")]
    assert {path.suffix for path in cached} == {".f16", ".json"}
    for path in cached:
        path.write_bytes(path.read_bytes()[:99])
    for step in runs.glob("steps/*"):
        (runs / "locks" / step.name).write_text("12345")
        shutil.rmtree(step)
    assert train(compose(overrides)).scores == expected


def test_a_row_out_of_memory_fails_alone(at_step, tmp_path):
    at_step(1, lambda: torch.empty(2**60, dtype=torch.uint8))
    rows = reproduce(spec(tmp_path, large=[], small=["datamodule.batch_size=4"]), SMALL).rows
    assert ([row.status for row in rows], "datamodule.batch_size" in rows[0].reason) == (["failed", "done"], True)


def test_data_that_changes_under_a_fit_is_not_kept_under_its_old_name(at_step, tmp_path, runs):
    mine = fetch("demo", tmp_path)[1]
    overrides = [*SMALL, f"own_data={mine}", "trainer.max_epochs=1"]
    at_step(1, lambda: mine.write_bytes(mine.read_bytes() + b" "))
    with pytest.raises(UserError, match="changed while"):
        train(compose(overrides))
    assert not list(runs.rglob("step.json"))


def test_jobs_spread_over_the_gpus(tmp_path):
    with ExitStack() as held:
        assert [held.enter_context(claimed_gpu(2, tmp_path)) for _ in range(3)] == [0, 1, 0]
    with claimed_gpu(2, tmp_path) as gpu:
        assert gpu == 0


def test_freeing_asks_first_and_keeps_what_a_table_or_a_name_needs(tmp_path, runs, monkeypatch):
    table = reproduce(spec(tmp_path, only=["pretraining=reading"]), SMALL)
    train(compose([*SMALL, "seed=1", "name=mine", "test=true"]))
    needed = set(runs.glob("steps/*"))
    spare = train(compose([*SMALL, "seed=2"])).folder
    with Store(runs).lock(plan(recipe_of(SMALL)).fit), pytest.raises(UserError, match="at work"):
        free(runs, survey(runs)[1].folders)
    for answer, kept in [("\n", True), ("y\n", False)]:
        monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
        assert (main(["runs", "--free"]), spare.exists()) == (kept, kept)
    assert set(runs.glob("steps/*")) == needed > {runs / "steps" / name for name in table.rows[0].steps}


def test_a_newer_runs_folder_is_refused(runs):
    runs.mkdir()
    save(runs / "format.json", {"format_version": 2})
    with pytest.raises(UserError, match=r"format 2.*Upgrade"):
        train(compose(SMALL))
