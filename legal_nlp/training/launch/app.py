"""`legal-nlp train`: the Hydra application."""

import argparse
import logging
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import hydra
from hydra.conf import HydraConf
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Override
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from legal_nlp.files import runs_folder
from legal_nlp.training.config import (
    CONF,
    check_chosen_files,
    check_config_folders,
    compose,
    compose_with_hydra,
    config_dir,
    config_folders,
    explain_hydra_errors,
    parse_overrides,
    quote_if_needed,
)
from legal_nlp.training.keys import result_overrides
from legal_nlp.training.steps.names import recipe_name
from legal_nlp.training.steps.sweeps import SweepLog

log = logging.getLogger(__name__)
_ADDED_BY_SWEEPS = ("force=false", "auto_precision=", "sweep=")  # overrides that the user did not type


def _sweep_overrides(hydra_config: HydraConf) -> list[Override]:
    """Return the overrides of the whole sweep that this job is part of."""
    sweep = OmegaConf.load(Path(hydra_config.sweep.dir, "multirun.yaml"))
    return parse_overrides(list(sweep.hydra.overrides.task))


def _varied_overrides(hydra_config: HydraConf) -> list[str]:
    """Return the overrides that tell this job from the others of its sweep."""
    if hydra_config.mode is not RunMode.MULTIRUN:
        return []
    fixed = {override.key_or_group for override in _sweep_overrides(hydra_config) if not override.is_sweep_override()}
    overrides = parse_overrides(result_overrides(hydra_config.overrides.task))
    return [str(override.input_line) for override in overrides if override.key_or_group not in fixed]


def _sort_key(hydra_config: HydraConf) -> list[float]:
    """Return a key that sorts a sweep's jobs in the order in which their values were typed."""
    overrides = parse_overrides(hydra_config.overrides.task)
    job_values = {override.key_or_group: override.get_value_element_as_str() for override in overrides}
    key: list[float] = []
    for override in _sweep_overrides(hydra_config):
        if override.is_sweep_override() and override.is_discrete_sweep():
            choices = list(override.sweep_string_iterator())
            if job_values.get(override.key_or_group) in choices:
                key.append(choices.index(job_values[override.key_or_group]))
    return [*key, hydra_config.job.num]


def _row_name(hydra_config: HydraConf) -> str:
    """Name the job's row by the overrides that vary, or else by those that were typed, leaving out the seed."""
    for overrides in (_varied_overrides(hydra_config), result_overrides(hydra_config.overrides.task)):
        if shown := [override for override in overrides if not override.startswith(("seed=", "test="))]:
            return " ".join(shown).replace("${", "\\${")
    return str(hydra_config.runtime.choices["experiment"])


def _model_name(given: str | None, hydra_config: HydraConf) -> str | None:
    """Return the name of the job's model, if it gets one. No two jobs of a sweep get the same name."""
    varied = _varied_overrides(hydra_config)
    if given:
        return f"{given}/{','.join(varied)}" if varied else given
    if all(override.startswith(("experiment=", "seed=")) for override in varied):
        return recipe_name(hydra_config.overrides.task)
    return None


def _warn_of_replaced_groups(cfg: DictConfig, overrides: Sequence[str]) -> None:
    for key, group in (("own_data", "data"), ("start_from", "encoder")):
        unused = [override for override in overrides if override.startswith((f"{group}.", f"{group}="))]
        unused = [override for override in unused if not override.startswith("encoder.lora=")]
        if cfg[key] and unused:
            log.warning("%s takes the place of `%s`, so this has no effect: %s", key, group, " ".join(unused))


@hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")
def _run_job(cfg: DictConfig) -> float | None:
    """Train one config and print its scores. Return its validation metric, for a sweeper that wants an objective."""
    from legal_nlp.training.job import train  # --help and --cfg do not need it

    hydra_config = HydraConfig.get()
    overrides = hydra_config.overrides.task
    with open_dict(cfg):
        cfg.name = _model_name(cfg.name, hydra_config)
        cfg.row = cfg.row or _row_name(hydra_config)
    _warn_of_replaced_groups(cfg, overrides)
    try:
        check_chosen_files(cfg, hydra_config)
        run = train(cfg)
    except Exception as error:
        if hydra_config.mode is RunMode.MULTIRUN:  # Hydra raises only the sweep's first failure, at its end
            log.error("Job %s failed: %s", hydra_config.job.num, error)
        raise
    if not run.monitor:  # the job ran only an upstream step, or was a DDP rank above 0
        return None
    if cfg.sweep:
        sweep_log = SweepLog.of(run.folder.parents[1], cfg.sweep)
        sweep_log.note(_sort_key(hydra_config), _varied_overrides(hydra_config), run.folder.name)
    lines = [
        " ".join(override for override in overrides if not override.startswith(_ADDED_BY_SWEEPS)) or "(defaults)",
        "  ".join(f"{name} {value:.2f}" for name, value in run.scores.items() if name.count("/") == 1),
        f"model {run.model}",
    ]
    if cfg.name:
        lines.append(f"name {cfg.name}")
    print("\n  ".join(lines), flush=True)
    return run.scores.get(run.monitor)  # a file of predictions may be for the test split alone


def _config_folders(arguments: Sequence[str]) -> list[str]:
    flags = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    flags.add_argument("--config-dir", "-cd", action="append", default=[])
    return [*flags.parse_known_args(arguments)[0].config_dir, *config_folders(arguments)]


def _has_multirun_flag(arguments: Sequence[str]) -> bool:
    return bool({"-m", "--multirun", "hydra.mode=MULTIRUN"} & set(arguments))


def _chooses_file_in(folder: str, argument: str) -> bool:
    choice = re.fullmatch(r"\+?([\w/]+)=([\w/-]+)", argument)
    return choice is not None and Path(folder, choice[1], f"{choice[2]}.yaml").is_file()


def is_sweep(arguments: Sequence[str]) -> bool:
    """Return whether the command is a sweep, by its flags or by `hydra.mode` in a config file of the user's."""
    if _has_multirun_flag(arguments):
        return True
    folders = _config_folders(arguments)
    if not folders:
        return False
    own_choices = [argument for argument in arguments if any(_chooses_file_in(folder, argument) for folder in folders)]
    _, hydra_config = compose_with_hydra([*own_choices, config_dir(folders[0])])
    return hydra_config.mode is RunMode.MULTIRUN


def _quote_overrides(arguments: Sequence[str]) -> list[str]:
    sweep = _has_multirun_flag(arguments)
    return [argument if argument.startswith("-") else quote_if_needed(argument, sweep) for argument in arguments]


def sweep_log_of(arguments: Sequence[str], sweep: int) -> SweepLog:
    """Return the log of the sweep that `main` ran with these arguments."""
    runs_override = [argument for argument in _quote_overrides(arguments) if argument.startswith("paths.runs=")]
    runs = Path(compose(runs_override).paths.runs).expanduser() if runs_override else runs_folder()
    return SweepLog.of(runs, sweep)


def main(arguments: Sequence[str], sweep: int | None = None) -> None:
    """Run `legal-nlp train` with these arguments. Given the id of a `sweep`, its jobs record their runs under it."""
    arguments = _quote_overrides(arguments)
    if sweep:  # Hydra's parser needs the overrides to be adjacent
        positions = (i for i, argument in enumerate(arguments) if "=" in argument and not argument.startswith("-"))
        arguments.insert(next(positions, len(arguments)), f"sweep={sweep}")
    check_config_folders(_config_folders(arguments))
    # Hydra reads sys.argv, and prints its own traceback unless told to raise.
    argv, sys.argv = sys.argv, ["legal-nlp train", *arguments]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        with explain_hydra_errors():
            _run_job()
    finally:
        sys.argv = argv
