"""A job: the steps that one config still owes. Each upstream step is a wandb run, and the rest are one."""

import logging
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from omegaconf import DictConfig, OmegaConf
from pytorch_lightning.loggers import Logger

from legal_nlp.errors import UserError, exhaustion, unknown
from legal_nlp.files import write_json, write_text
from legal_nlp.training.config import instantiate, plain
from legal_nlp.training.distributed import Member, with_helpers
from legal_nlp.training.evaluate import CALIBRATED, as_calibrated, calibrate, evaluate, make_data, scored_records
from legal_nlp.training.fit import fit
from legal_nlp.training.hardware import Hardware, claimed_gpu, usable_cores
from legal_nlp.training.names import give_name
from legal_nlp.training.plan import Plan, Step, check_data, devices_of, plan
from legal_nlp.training.provenance import Meter
from legal_nlp.training.saved import save_ensemble
from legal_nlp.training.store import CHECKPOINT, Store
from legal_nlp.training.upstream import FOLD, without

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    folder: Path  # the validation step's: config, metrics, predictions, provenance and model/
    scores: dict[str, float]  # by figure name: validation/f1, test/f1/span, ...

    @property
    def model(self) -> Path:
        return self.folder / "model"


def choose_hardware(config: dict[str, Any], rank: int = 0) -> Hardware:
    devices = devices_of(config)
    threads = config["threads"] or max(usable_cores() // len(devices), 1)
    return Hardware.choose(config["trainer"]["accelerator"], config["precision"], threads, devices[rank])


def fit_with(
    config: dict[str, Any],
    inputs: dict[str, Path],
    folder: Path,
    hardware: Hardware,
    logger: Logger | None,
    member: Member | None,
) -> tuple[dict[str, Any], float]:
    """`fit`, on what its upstream steps made."""
    corpus = instantiate(config["data"])
    if config.get("augmentation"):
        corpus = instantiate(without(config["augmentation"], "steps")).apply(corpus, inputs)
    folds = [earlier for role, earlier in inputs.items() if role.startswith(FOLD)]
    return fit(config, corpus, folder, hardware, logger, inputs.get("pretraining"), folds, member)


def _work(step: Step, folder: Path, meter: Meter, logger: Logger | None) -> dict[str, Any]:
    """Write the step's files, and return its metrics."""
    config, kind, hardware = step.config, step.identity["kind"], meter.hardware
    inputs = {role: Store.of(config).folder(earlier) for role, earlier in step.inputs.items()}
    if kind == "fit":
        helped = "processes" in step.identity
        with with_helpers(devices_of(config), config, inputs, folder, hardware) if helped else nullcontext() as member:
            metrics, meter.seconds = fit_with(config, inputs, folder, hardware, logger, member)
        return metrics
    corpus = instantiate(config["data"])
    if kind == "ensemble":
        save_ensemble(list(inputs.values()), folder / "model")
        return {"members": len(inputs)}
    if kind == "data":
        return make_data(config, corpus, inputs, folder, hardware)
    if kind == "calibration":
        return calibrate(config, corpus.split("validation"), inputs["fit"], folder, hardware)
    if kind == "validation" and not config.get("noise") and (inputs["fit"] / CALIBRATED).is_dir():
        return as_calibrated(inputs["fit"], folder)
    return evaluate(config, scored_records(config, kind), inputs["fit"], folder, hardware)


def _make(step: Step, store: Store, logger: Logger | None) -> None:
    with store.lock(step):
        if store.finished(step):
            return
        hardware = choose_hardware(step.config)
        log.info("Making %s on %s in %s.", step.name, hardware.name, hardware.precision)
        folder = store.begin(step)
        write_text(folder / "config.yaml", OmegaConf.to_yaml(step.config))
        with Meter(hardware) as meter:
            metrics = _work(step, folder, meter, logger)
        try:
            check_data(step)
        except UserError:
            (folder / CHECKPOINT).unlink(missing_ok=True)
            raise
        write_json(folder / "metrics.json", metrics)
        write_json(folder / "provenance.json", meter.provenance())
        store.finish(step)


def _tracked(config: dict[str, Any], name: str) -> AbstractContextManager[Logger | None]:
    choose_hardware(config)  # a missing GPU is refused before a run is opened
    return instantiate(config["logger"]).run(config, name, Store.of(config).root) if config["logger"] else nullcontext()


def _make_upstream(steps: Plan, wanted: list[Step], store: Store) -> None:
    for key, step in steps.upstream.items():
        if step in wanted and not store.finished(step):
            log.info("Upstream step: %s.", key)
            with _tracked(step.config | {"row": key}, step.name) as logger:
                _make(step, store, logger)
                if logger is not None and step.identity["kind"] == "data":
                    logger.log_metrics(store.read(step, "metrics.json"))


def _result(steps: Plan, store: Store) -> Run:
    scores = {k: v for split, step in steps.evaluations.items() for k, v in store.scores(step).flat(split).items()}
    return Run(store.folder(steps.evaluations["validation"]), scores)


def _train(config: dict[str, Any]) -> Run:
    steps, store = plan(config), Store.of(config)
    if name := config.get("only_step"):
        upstream = {step.name: step for step in steps.upstream.values()}
        if name not in upstream:
            raise unknown("upstream step", name, upstream)
        _make_upstream(steps, upstream[name].steps, store)
        return Run(store.folder(upstream[name]), {})
    _make_upstream(steps, steps.steps, store)
    if owed := [step for step in steps.own if not store.finished(step)]:
        with _tracked(config | {"step": steps.evaluations["validation"].name}, steps.fit.name) as logger:
            for step in owed:
                _make(step, store, logger)
            if logger is not None:
                logger.log_metrics(_result(steps, store).scores)
    else:
        log.info("Reusing %s: nothing is owed.", steps.fit.name)
    if config.get("name"):
        give_name(store.root, config["name"], config["profile_name"], steps.evaluations["validation"].name)
    return _result(steps, store)


def train(cfg: DictConfig) -> Run:
    """Fit and score one config, after its upstream steps. A finished step is reused, and an interrupted one resumes."""
    config = plain(cfg)
    trainer, gpus = config["trainer"], torch.cuda.device_count()
    try:
        with ExitStack() as held:
            if gpus > 1 and trainer["devices"] == 1 and trainer["accelerator"] != "cpu":
                trainer["devices"] = [held.enter_context(claimed_gpu(gpus, Store.of(config).locks))]
            return _train(config)
    except Exception as error:
        if explained := exhaustion(error):
            raise explained from error
        raise
