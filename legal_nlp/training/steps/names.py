"""Names for finished models, such as `cjrc_best` or `cjrc-fgm/with FGM`, so that nobody hunts through hashes."""

import logging
import re
import time
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import msgspec

from legal_nlp import format1
from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UnavailableError, UserError, nearest
from legal_nlp.files import check_format, json_sha256, write_json
from legal_nlp.training.keys import result_overrides
from legal_nlp.training.recipe import PROFILES
from legal_nlp.training.shared_models import shared_model

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
# Overrides that can change a result, but with which a run is still the experiment's own recipe.
_SAME_RECIPE = ("experiment=*", "seed=0", "test=*", "trainer.devices=*", "precision=*")


class ModelName(msgspec.Struct, frozen=True):
    """A name that stands for a step's model."""

    format_version: int
    name: str
    profile: str
    step: str
    given: float = 0.0  # when, in seconds since the epoch
    overrides: tuple[str, ...] = ()  # of a table that was not run as it is written

    @property
    def label(self) -> str:
        return f"{self.name}@{self.profile}"

    def folder(self, runs: Path) -> Path:
        return runs / "steps" / self.step / "model"


def recipe_name(overrides: Sequence[str]) -> str | None:
    """Return the experiment's name, or None if the overrides change it, so that an ablation never takes that name."""
    if not all(any(fnmatch(override, same) for same in _SAME_RECIPE) for override in result_overrides(overrides)):
        return None
    return dict(override.split("=", 1) for override in overrides if "=" in override).get("experiment", "cjrc")


def _read(path: Path) -> ModelName:
    expected = "a model's name that legal-nlp wrote (the file can be deleted)"
    check_format(path, read_json(path, dict[str, Any], expected).get("format_version"), FORMAT_VERSION)
    return read_json(path, ModelName, expected)


def save_model_name(runs: Path, name: str, profile: str, step: str, overrides: Sequence[str] = ()) -> None:
    """Point a name at a step's model. Each name has its own file, so that parallel jobs never write the same one."""
    path = runs / "names" / f"{json_sha256([name, profile])[:16]}.json"
    if path.exists() and (earlier := _read(path)).step != step and earlier.folder(runs).is_dir():
        log.warning("%s now names this run. The model that had the name is at %s.", earlier.label, earlier.folder(runs))
    write_json(path, ModelName(FORMAT_VERSION, name, profile, step, time.time(), tuple(overrides)))


def named_models(runs: Path) -> list[ModelName]:
    """Return the names whose models still exist, in alphabetical order."""
    names = map(_read, (runs / "names").glob("*.json"))
    return sorted((named for named in names if named.folder(runs).is_dir()), key=lambda named: named.label)


def _profile_size(named: ModelName) -> int:
    return PROFILES.index(named.profile) if named.profile in PROFILES else 1


def _look_up(given: str, runs: Path) -> ModelName:
    known = named_models(runs)
    if matches := [named for named in known if given in (named.name, named.label)]:
        largest, latest = (
            max(matches, key=_profile_size),
            max(matches, key=lambda named: (named.given, _profile_size(named))),
        )
        if largest.step != latest.step:
            raise UserError(
                f"{given} could mean {latest.label}, which is the latest, or {largest.label}, which is of a larger "
                "profile. Give one of those."
            )
        return largest
    if in_sweep := [named.name for named in known if named.name.startswith(f"{given}/")]:
        raise UserError(f"{given} names several models. Choose from: {', '.join(dict.fromkeys(in_sweep))}.")
    raise UnavailableError(
        f"{given} is not a saved model, nor the name of one in {runs}. "
        f"{nearest(given, [named.name for named in known])}`legal-nlp models` lists the names. "
        "To make one: legal-nlp train experiment=cjrc_best profile=cpu"
    )


def _is_demo(model: Path) -> bool:
    config = read_json(model / "config.json", dict[str, Any], "the config.json of a saved model")
    if config.get("model") == "Llm":  # it is the server's model, under any profile
        return False
    return config["profile"] == "demo" if config.get("profile") else format1.is_demo_model(model)


def _as_folder(given: str | Path) -> Path | None:
    folders = (Path(given).expanduser() / "model", Path(given).expanduser())
    return next((folder for folder in folders if (folder / "config.json").is_file()), None)


def published_model(given: str, runs: Path) -> str | None:
    """Return the folder or hub name of a `transformers` model, or None if something else is given.

    A mistyped path or name of the user's own is not sent to the hub.
    """
    if folder := _as_folder(given):
        config = read_json(folder / "config.json", dict[str, Any], "the config.json of a model")
        return str(folder) if "model_type" in config and "format_version" not in config else None
    owner = given.partition("/")[0]
    on_hub = re.fullmatch(r"\w[\w.-]*/[\w.-]+(?<!\.zip)", given, re.ASCII) and not Path(owner).exists()
    return given if on_hub and all(named.name.partition("/")[0] != owner for named in named_models(runs)) else None


def model_folder(given: str | Path, runs: Path) -> Path:
    """Return the folder of a model, given its own or its run's, a zip, `hf://OWNER/NAME`, `NAME` or `NAME@PROFILE`."""
    return _as_folder(given) or shared_model(given, runs) or _look_up(str(given), runs).folder(runs)


def find_model(given: str | Path, runs: Path) -> Path:
    """Return `model_folder(given, runs)`, and warn if the model is from the demo or from an altered table."""
    if folder := _as_folder(given) or shared_model(given, runs):
        demo = _is_demo(folder)
    else:
        named = _look_up(str(given), runs)
        folder, demo = named.folder(runs), named.profile == "demo" and _is_demo(named.folder(runs))
        if named.overrides:
            log.warning("%s is from a table that was run with %s.", named.label, " ".join(named.overrides))
    if demo:
        log.warning("%s was trained under the demo profile, and is of no use on real judgments.", given)
    return folder
