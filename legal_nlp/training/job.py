"""A job: the steps that one config still owes, in one process and one wandb run."""

import logging
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf
from pytorch_lightning.loggers import Logger

from legal_nlp.data.task import Corpus
from legal_nlp.files import write_json, write_text
from legal_nlp.training.config import instantiate, plain
from legal_nlp.training.evaluate import evaluate
from legal_nlp.training.fit import fit
from legal_nlp.training.hardware import Hardware
from legal_nlp.training.plan import Plan, Step, plan
from legal_nlp.training.provenance import Meter
from legal_nlp.training.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    folder: Path  # the validation step's: config, metrics, predictions, provenance and model/
    scores: dict[str, float]  # by figure name: validation/f1, test/f1/span, ...

    @property
    def model(self) -> Path:
        return self.folder / "model"


def choose_hardware(config: dict[str, Any]) -> Hardware:
    devices = config["trainer"]["devices"]
    gpu = devices[0] if isinstance(devices, list) else 0
    return Hardware.choose(config["trainer"]["accelerator"], config["precision"], config["threads"], gpu)


def _make(
    step: Step, steps: Plan, config: dict[str, Any], corpus: Corpus, hardware: Hardware, logger: Logger | None
) -> None:
    store = Store.of(config)
    with store.lock(step):
        if store.finished(step):
            return
        log.info("Making %s on %s in %s.", step.name, hardware.name, hardware.precision)
        folder = store.begin(step)
        write_text(folder / "config.yaml", OmegaConf.to_yaml(config))
        with Meter(hardware) as meter:
            if step is steps.fit:
                metrics, meter.seconds = fit(config, corpus, folder, hardware, logger)
            else:
                records = corpus.split(step.identity["kind"])
                metrics = evaluate(config, records, store.folder(steps.fit), folder, hardware)
        write_json(folder / "metrics.json", metrics)
        write_json(folder / "provenance.json", meter.provenance())
        store.finish(step)


def _result(steps: Plan, store: Store) -> Run:
    scores = {k: v for split, step in steps.evaluations.items() for k, v in store.scores(step).flat(split).items()}
    return Run(store.folder(steps.evaluations["validation"]), scores)


def train(cfg: DictConfig) -> Run:
    """Fit and score one config. A finished step is reused, and an interrupted one resumes."""
    config = plain(cfg)
    steps, store = plan(config), Store.of(config)
    owed = [step for step in steps.steps if not store.finished(step)]
    if not owed:
        log.info("Reusing %s: nothing is owed.", steps.fit.name)
        return _result(steps, store)
    hardware, corpus = choose_hardware(config), instantiate(config["data"])
    tracker = instantiate(config["logger"]).run(config, steps.fit.name, store.root) if config["logger"] else None
    with tracker or nullcontext() as logger:
        for step in owed:
            _make(step, steps, config, corpus, hardware, logger)
        run = _result(steps, store)
        if logger is not None:
            logger.log_metrics(run.scores)
    return run
