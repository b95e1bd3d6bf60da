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
_TOLD = ("force=false", "auto_precision=", "sweep=")  # by a sweep, and not by the user


def _typed(runtime: HydraConf) -> list[Override]:
    """A sweep's own overrides."""
    return parse_overrides(list(OmegaConf.load(Path(runtime.sweep.dir, "multirun.yaml")).hydra.overrides.task))


def _varied(runtime: HydraConf) -> list[str]:
    """The overrides that tell this job from the others of its sweep."""
    if runtime.mode is not RunMode.MULTIRUN:
        return []
    shared = [each.key_or_group for each in _typed(runtime) if not each.is_sweep_override()]
    own = parse_overrides(result_overrides(runtime.overrides.task))
    return [str(each.input_line) for each in own if each.key_or_group not in shared]


def _place(runtime: HydraConf) -> list[float]:
    """In the order in which the sweep's values were typed."""
    own = {each.key_or_group: each.get_value_element_as_str() for each in parse_overrides(runtime.overrides.task)}
    listed = (each for each in _typed(runtime) if each.is_sweep_override() and each.is_discrete_sweep())
    swept = [(own.get(each.key_or_group), list(each.sweep_string_iterator())) for each in listed]
    return [*(values.index(value) for value, values in swept if value in values), runtime.job.num]


def _row(runtime: HydraConf) -> str:
    """What varies, but for the seed, or else what was typed."""
    for overrides in (_varied(runtime), result_overrides(runtime.overrides.task)):
        if telling := [each for each in overrides if not each.startswith(("seed=", "test="))]:
            return " ".join(telling).replace("${", "\\${")
    return str(runtime.runtime.choices["experiment"])


def _name(given: str | None, runtime: HydraConf) -> str | None:
    """No two jobs of a sweep take one name."""
    varied = _varied(runtime)
    if given:
        return f"{given}/{','.join(varied)}" if varied else given
    recipes_own = all(each.startswith(("experiment=", "seed=")) for each in varied)
    return recipe_name(runtime.overrides.task) if recipes_own else None


@hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")
def _job(cfg: DictConfig) -> float | None:
    """Returns the objective, for any sweeper that wants one."""
    from legal_nlp.training.job import train  # --help and --cfg do without

    runtime = HydraConfig.get()
    check_chosen_files(cfg, runtime)
    with open_dict(cfg):
        cfg.name, cfg.row = _name(cfg.name, runtime), cfg.row or _row(runtime)
    for key, group in (("own_data", "data"), ("start_from", "encoder")):
        if cfg[key] and (
            lost := [each for each in runtime.overrides.task if each.startswith((f"{group}.", f"{group}="))]
        ):
            log.warning("%s takes the place of `%s`, so this has no effect: %s", key, group, " ".join(lost))
    try:
        run = train(cfg)
    except Exception as error:
        if runtime.mode is RunMode.MULTIRUN:  # Hydra raises only the sweep's first failure, at its end
            log.error("Job %s failed: %s", runtime.job.num, error)
        raise
    if not run.monitor:  # it made an upstream step, or was one of a fit's further processes
        return None
    if cfg.sweep:
        SweepLog.of(run.folder.parents[1], cfg.sweep).note(_place(runtime), _varied(runtime), run.folder.name)
    overall = [f"{name} {value:.2f}" for name, value in run.scores.items() if name.count("/") == 1]
    lines = [
        " ".join(each for each in runtime.overrides.task if not each.startswith(_TOLD)) or "(defaults)",
        "  ".join(overall),
        f"model {run.model}",
    ]
    print("\n  ".join([*lines, f"name {cfg.name}"] if cfg.name else lines), flush=True)
    return run.scores[run.monitor]


def _folders(arguments: Sequence[str]) -> list[str]:
    flags = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    flags.add_argument("--config-dir", "-cd", action="append", default=[])
    return [*flags.parse_known_args(arguments)[0].config_dir, *config_folders(arguments)]


def _is_typed_sweep(arguments: Sequence[str]) -> bool:
    return bool({"-m", "--multirun", "hydra.mode=MULTIRUN"} & set(arguments))


def is_sweep(arguments: Sequence[str]) -> bool:
    """By the command line, or by `hydra.mode` in an experiment of the user's."""
    if _is_typed_sweep(arguments) or not (folders := _folders(arguments)):
        return _is_typed_sweep(arguments)
    chosen = [each for each in arguments if re.fullmatch(r"\+?[\w/]+=[\w/-]+", each)]
    chosen = [
        each for each in chosen if any(Path(f, f"{each.lstrip('+').replace('=', '/')}.yaml").is_file() for f in folders)
    ]
    return compose_with_hydra([*chosen, config_dir(folders[0])])[1].mode is RunMode.MULTIRUN


def _quoted(arguments: Sequence[str]) -> list[str]:
    return [a if a.startswith("-") else quote_if_needed(a, _is_typed_sweep(arguments)) for a in arguments]


def notes_of(arguments: Sequence[str], sweep: int) -> SweepLog:
    """Of the sweep that `main` ran with these arguments."""
    given = [each for each in _quoted(arguments) if each.startswith("paths.runs=")]
    return SweepLog.of(Path(compose(given).paths.runs).expanduser() if given else runs_folder(), sweep)


def main(arguments: Sequence[str], sweep: int | None = None) -> None:
    """The jobs of a `sweep` note their runs under that id."""
    quoted = _quoted(arguments)
    if sweep:  # Hydra wants its overrides together
        first = next((i for i, each in enumerate(quoted) if "=" in each and not each.startswith("-")), len(quoted))
        quoted.insert(first, f"sweep={sweep}")
    # Hydra reads sys.argv, and prints its own traceback unless told to raise.
    argv, sys.argv = sys.argv, ["legal-nlp train", *quoted]
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        with explain_hydra_errors():
            check_config_folders(_folders(quoted))
            _job()
    finally:
        sys.argv = argv
