"""The step that trains a model."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import pytorch_lightning as pl
import torch
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins.environments import LightningEnvironment

from legal_nlp.data.task import Corpus
from legal_nlp.files import write_json
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers import find_paper
from legal_nlp.papers.datamodule import PaperDataModule
from legal_nlp.papers.module import TrainedModule, has_encoder, is_trained
from legal_nlp.training.callbacks import Checkpoints, History, ReturnFreedMemory, SeedEachBatch, TrainingProgress
from legal_nlp.training.config import instantiate
from legal_nlp.training.distributed import Member
from legal_nlp.training.hardware import Hardware
from legal_nlp.training.saved import load_model, read_heads, save_model
from legal_nlp.training.starting import starting_model, take_weights
from legal_nlp.training.store import CHECKPOINT, EPOCHS, Store

# Lightning's advice that does not apply: batches are cheap to collate, our order resumes by itself, and frozen
# layers are meant to be in eval mode.
_ADVICE = (
    ".*does not have many workers",
    ".*dataloader is not resumable",
    ".*is smaller than the logging interval",
    ".*GPU available but not used",
    ".*LeafSpec",
    ".*`srun` command is available",
    ".*`broadcast_buffers` is deprecated",  # torch 2.11 lacks its successor
    ".*sync_dist=True",  # every process scores all of the validation split
    ".*in eval mode at the start of training",
)


def _encoder(config: dict[str, Any], corpus: Corpus, pretrained: Path | None) -> Encoder:
    if pretrained is None:
        return instantiate(config["encoder"]).build(corpus.texts())
    encoder = Encoder.load(pretrained / "model" / "encoder")
    encoder.fast &= config["encoder"].get("fast", True)
    return encoder


def _model(config: dict[str, Any], corpus: Corpus, pretrained: Path | None, folds: Sequence[Path]) -> Any:
    torch.manual_seed(config["seed"])
    decoding = find_paper(config["paper"]).decoding_keys
    given = {"optimization": instantiate(config["optimizer"])} if is_trained(config["model"]) else {}
    saved = starting_model(config) if config.get("start_from") else None
    if has_encoder(config["model"]):
        given["encoder"] = saved.encoder.train() if saved else _encoder(config, corpus, pretrained)
    model = instantiate({key: value for key, value in config["model"].items() if key not in decoding}, **given)
    if pretrained is not None:
        model.inherit(read_heads(pretrained / "model"))
    if folds:
        model.adopt([load_model(fold) for fold in folds])
    model.study(corpus)
    if saved:
        take_weights(model, saved)
    return model


def build(
    config: dict[str, Any], corpus: Corpus, pretrained: Path | None = None, folds: Sequence[Path] = ()
) -> tuple[TrainedModule, PaperDataModule]:
    """The untrained model and its data. Decoding keeps its defaults, as it is no part of a fit's identity.

    `pretrained` is the folder of a fit whose encoder to start from, and `folds` are those of a first stage.
    """
    model = _model(config, corpus, pretrained, folds)
    return model, instantiate(config["datamodule"], corpus=corpus, model=model, seed=config["seed"])


def build_trainer(
    config: dict[str, Any],
    hardware: Hardware,
    logger: Logger | None,
    callbacks: Sequence[pl.Callback],
    member: Member | None = None,
) -> pl.Trainer:
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    for message in _ADVICE:
        warnings.filterwarnings("ignore", message)
    configured = [instantiate(node) for node in config["callbacks"].values() if node]
    alone = {"plugins": [LightningEnvironment()]}  # one process, also inside a Slurm or MPI allocation
    return instantiate(
        config["trainer"],
        **hardware.trainer_arguments() | (member.trainer_arguments(hardware) if member else alone),
        callbacks=[SeedEachBatch(config["seed"]), ReturnFreedMemory(), *configured, *callbacks],
        logger=logger or False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        num_sanity_val_steps=0,
    )


def fit(
    config: dict[str, Any],
    corpus: Corpus,
    folder: Path,
    hardware: Hardware,
    logger: Logger | None,
    pretrained: Path | None = None,
    folds: Sequence[Path] = (),
    member: Member | None = None,
) -> tuple[dict[str, Any], float]:
    """Train and save the last weights. Returns the metrics, and the seconds that earlier attempts took."""
    if not is_trained(config["model"]):
        save_model(_model(config, corpus, None, folds), config["paper"], folder / "model")
        return {}, 0.0
    history, checkpoints = History(), Checkpoints(folder / CHECKPOINT, config["checkpoint_seconds"])
    model, datamodule = build(config, corpus, pretrained, folds)
    model.join_run(Store.of(config).cache)
    helping = member is not None and member.rank > 0
    progress = [] if helping else [TrainingProgress()]
    trainer = build_trainer(config, hardware, logger, [history, *progress, checkpoints], member)
    trainer.fit(model, datamodule, ckpt_path=checkpoints.to_resume(), weights_only=True)
    if helping:
        return {}, 0.0
    save_model(model, config["paper"], folder / "model")
    write_json(folder / EPOCHS, {epoch: msgspec.Raw(scores) for epoch, scores in history.epochs.items()}, indent=-1)
    metrics = {"data": datamodule.counts, "validations": history.validations, "losses": history.losses}
    return metrics, history.earlier_seconds
