"""Two CPU processes against one that accumulates the same micro-batches."""

import os
import socket
import subprocess
import sys

import msgspec
import pytest
import torch

from legal_nlp.errors import Stopped, UserError
from legal_nlp.metrics.scores import Scores
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.saved import load_model
from tests.support import SMALL, load

# Six judgments or questions give each paper an even number of batches. Three do not divide between two processes.
SAME = [*SMALL, "data.train=6", "data.validation=3", "encoder.dropout=0", "trainer.max_epochs=2", "optimizer.lr=1e-3"]
PAPERS = {
    # With its pre-training, two fits share one group of processes.
    "cjrc": ["pretraining=reading", "callbacks=fgm", "model.max_length=256", "datamodule.batch_size=9"],
    "transformer_g": ["callbacks=fgm", "model.max_length=256", "model.dropout=0", "datamodule.batch_size=3"],
    "bert_att": ["model.dropout=0", "datamodule.batch_size=3", "datamodule.yes_no=all", "data.validation=1"],
    "summarizer": ["first_stage=none", "model.max_length=8", "datamodule.batch_size=3"],
}


def fitted(run):
    return run.folder.with_name(load(run.folder / "step.json")["identity"]["fit"])


@pytest.mark.slow
def test_they_are_one_run_that_saves_on_a_signal_and_resumes_exactly(runs, tmp_path, monkeypatch, capfd):
    overrides = [*(each for each in SMALL if each != "logger=none"), "trainer.devices=2", "datamodule.batch_size=7"]
    overrides.append("+callbacks.signals._target_=tests.training.signalling.SignalsItsJob")
    whole = train(compose(overrides))
    assert [len(list(runs.glob(each))) for each in ("steps/*-fit-*", "wandb/offline-run-*")] == [1, 1]

    overrides += ["logger=none", f"paths.runs={tmp_path / 'broken'}"]
    with monkeypatch.context() as patch:
        patch.setenv("JOB_TO_SIGNAL", str(os.getpid()))
        with pytest.raises(Stopped):
            train(compose(overrides))
    resumed = train(compose(overrides))
    assert "Resuming" in capfd.readouterr().err
    assert load(fitted(resumed) / "metrics.json") == load(fitted(whole) / "metrics.json")
    torch.testing.assert_close(*(load_model(run.model).state_dict() for run in (whole, resumed)), atol=0, rtol=0)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def nodes(starter):
    """For each of two nodes on loopback: what stands before `-m legal_nlp`, and its variables."""
    port = free_port()
    for node in "01":
        meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}
        slurm = {"SLURM_NTASKS": "2", "SLURM_NTASKS_PER_NODE": "1", "SLURM_PROCID": node, "SLURM_NODEID": node}
        torchrun = (
            f"-m torch.distributed.run --nnodes=2 --node-rank={node} --master-addr=127.0.0.1 --master-port={port}"
        )
        yield {
            "torchrun": (torchrun.split(), {}),
            "slurm": ([], meeting | slurm | {"SLURM_LOCALID": "0", "SLURM_JOB_ID": "7"}),
            "by hand": ([], meeting | {"NODE_RANK": node}),
        }[starter]


def on_two_nodes(starter, overrides):
    started = [
        subprocess.Popen(
            [sys.executable, *before, "-m", "legal_nlp", "train", *overrides, "+trainer.num_nodes=2"],
            env=os.environ | variables | {"GLOO_SOCKET_IFNAME": "lo"},
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        for before, variables in nodes(starter)
    ]
    try:
        printed = [process.communicate(timeout=300)[0] for process in started]
    finally:
        for process in started:
            process.kill()
    assert [process.returncode for process in started] == [0, 0]
    assert ["validation/" in own for own in printed] == [True, False]


# Starting the processes takes most of the time, so each paper meets one way of starting them.
@pytest.mark.parametrize(
    ("paper", "starter"),
    [("cjrc", "torchrun"), ("transformer_g", "slurm"), ("summarizer", "by hand"), ("bert_att", "one node")],
)
@pytest.mark.slow
def test_two_processes_make_the_update_of_one_and_score_each_question_once(paper, starter, runs):
    overrides = [f"experiment={paper}", *SAME, *PAPERS[paper]]
    if starter != "one node":
        on_two_nodes(starter, overrides)
    made = set(runs.glob("steps/*"))
    pair = [train(compose([*overrides, "trainer.devices=2"]))]
    assert starter == "one node" or set(runs.glob("steps/*")) == made  # two nodes name their steps as two devices do
    if paper == "cjrc":  # two epochs, each with four batches in two rounds
        assert len(load(fitted(pair[0]) / "metrics.json")["losses"]) == 4

    pair.append(train(compose([*overrides, "trainer.accumulate_grad_batches=2"])))
    assert pair[0].folder != pair[1].folder
    torch.testing.assert_close(*(load_model(run.model).state_dict() for run in pair), atol=2e-4, rtol=0)
    together, alone = (msgspec.convert(load(fitted(run) / "epochs.json")["2"], Scores) for run in pair)
    assert [item.id for item in alone.items] == [item.id for item in together.items]
    assert together.figures() == pytest.approx(alone.figures(), abs=1e-2)


def test_torchrun_and_the_config_must_agree(monkeypatch):
    for name, value in {"TORCHELASTIC_RUN_ID": "a", "WORLD_SIZE": "4", "LOCAL_WORLD_SIZE": "2"}.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=r"trainer.devices=2 \+trainer.num_nodes=2"):
        train(compose(SMALL))


def test_a_child_command_that_cannot_start_is_an_error_and_no_hang(monkeypatch):
    monkeypatch.setenv("PYTHONHOME", "nowhere")
    with pytest.raises(UserError, match="ended early"):
        train(compose([*SMALL, "trainer.devices=2"]))
