"""`legal-nlp train`: the Hydra application."""

import logging
import os
import sys
from collections.abc import Sequence

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, open_dict

from legal_nlp.training.config import CONF, explained, quote_if_needed
from legal_nlp.training.names import recipe_name

log = logging.getLogger(__name__)


@hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")
def _job(cfg: DictConfig) -> None:
    from legal_nlp.training.job import train  # torch: --help and --cfg do without

    runtime = HydraConfig.get()
    with open_dict(cfg):
        cfg.name = cfg.get("name") or recipe_name(runtime.overrides.task)
    try:
        run = train(cfg)
    except Exception as error:
        if runtime.mode is RunMode.MULTIRUN:  # Hydra raises only the sweep's first failure, at its end
            log.error("Job %s failed: %s", runtime.job.num, error)
        raise
    if cfg.only_step:
        return
    overall = [f"{name} {value:.2f}" for name, value in run.scores.items() if name.count("/") == 1]
    lines = [" ".join(runtime.overrides.task) or "(defaults)", "  ".join(overall), f"model {run.model}"]
    print("\n  ".join([*lines, f"name {cfg.name}"] if cfg.name else lines), flush=True)


def main(arguments: Sequence[str]) -> None:
    sweep = bool({"-m", "--multirun"} & set(arguments))
    quoted = [a if a.startswith("-") else quote_if_needed(a, sweep) for a in arguments]
    # Hydra reads sys.argv, and prints its own traceback unless told to raise.
    argv, sys.argv = sys.argv, ["legal-nlp train", *quoted]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        with explained():
            _job()
    finally:
        sys.argv = argv
