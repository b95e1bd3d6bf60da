"""`legal-nlp train`: the Hydra application."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import hydra
from hydra.conf import HydraConf
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from legal_nlp.training.config import CONF, config_folders, explained, parse_overrides, quote_if_needed
from legal_nlp.training.profiles import register_profiles
from legal_nlp.training.steps.names import beyond_logistics, recipe_name

log = logging.getLogger(__name__)
_TOLD = ("force=false", "auto_precision=")  # by a sweep, and not by the user


def _varied(runtime: HydraConf) -> list[str]:
    """The overrides that tell this job from the others of its sweep."""
    if runtime.mode is not RunMode.MULTIRUN:
        return []
    typed = OmegaConf.load(Path(runtime.sweep.dir, "multirun.yaml")).hydra.overrides.task
    shared = [each.key_or_group for each in parse_overrides(list(typed)) if not each.is_sweep_override()]
    own = parse_overrides(beyond_logistics(runtime.overrides.task))
    return [str(each.input_line) for each in own if each.key_or_group not in [*shared, "name"]]


def _name(given: str | None, runtime: HydraConf) -> str | None:
    """No two jobs of a sweep take one name."""
    varied = _varied(runtime)
    if given:
        return f"{given}/{','.join(varied)}" if varied else given
    recipes_own = all(each.startswith(("experiment=", "seed=")) for each in varied)
    return recipe_name(runtime.overrides.task) if recipes_own else None


@hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")
def _job(cfg: DictConfig) -> None:
    from legal_nlp.training.job import train  # --help and --cfg do without

    runtime = HydraConfig.get()
    with open_dict(cfg):
        cfg.name = _name(cfg.name, runtime)
    try:
        run = train(cfg)
    except Exception as error:
        if runtime.mode is RunMode.MULTIRUN:  # Hydra raises only the sweep's first failure, at its end
            log.error("Job %s failed: %s", runtime.job.num, error)
        raise
    if not run.scores:  # it made an upstream step, or was one of a fit's further processes
        return
    overall = [f"{name} {value:.2f}" for name, value in run.scores.items() if name.count("/") == 1]
    lines = [
        " ".join(each for each in runtime.overrides.task if not each.startswith(_TOLD)) or "(defaults)",
        "  ".join(overall),
        f"model {run.model}",
    ]
    print("\n  ".join([*lines, f"name {cfg.name}"] if cfg.name else lines), flush=True)


def main(arguments: Sequence[str]) -> None:
    sweep = bool({"-m", "--multirun"} & set(arguments))
    quoted = [a if a.startswith("-") else quote_if_needed(a, sweep) for a in arguments]
    flags = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    flags.add_argument("--config-dir", "-cd", action="append", default=[])
    folders = [*flags.parse_known_args(quoted)[0].config_dir, *config_folders(quoted)]
    # Hydra reads sys.argv, and prints its own traceback unless told to raise.
    argv, sys.argv = sys.argv, ["legal-nlp train", *quoted]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        with explained():
            register_profiles([CONF, *map(Path, folders)])
            _job()
    finally:
        sys.argv = argv
