"""Names for finished models, such as `cjrc_best` or `cjrc-fgm/with FGM`, so that nobody hunts through hashes."""

import logging
import re
import time
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import msgspec

from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UnavailableError, UserError, nearest
from legal_nlp.files import check_format, json_sha256, write_json
from legal_nlp.training.recipe import PROFILES

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
# Overrides that say where and how loudly a command runs.
_LOGISTICS = (
    *("profile=*", "table=*", "row=*", "sweep=*", "logger*", "+logger*", "paths.*", "hydra*", "+hydra*"),
    *("threads=*", "checkpoint_seconds=*", "trainer.accelerator=*", "trainer.log_every_n_steps=*"),
    *("trainer=auto", "trainer=cpu", "trainer=gpu", "evaluation_tokens=*"),
    *("force=*", "keep_runs=*", "auto_precision=*", "only_step=*"),
)
# Those that also leave a run the experiment's own recipe.
_NEUTRAL = (*_LOGISTICS, "experiment=*", "seed=0", "test=*", "trainer.devices=*", "precision=*")


class Named(msgspec.Struct, frozen=True):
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


def beyond_logistics(overrides: Sequence[str]) -> list[str]:
    return [override for override in overrides if not any(fnmatch(override, each) for each in _LOGISTICS)]


def recipe_name(overrides: Sequence[str]) -> str | None:
    """The experiment, unless the overrides change it. So an ablation never takes the recipe's name."""
    if not all(any(fnmatch(override, neutral) for neutral in _NEUTRAL) for override in overrides):
        return None
    return dict(override.split("=", 1) for override in overrides if "=" in override).get("experiment", "cjrc")


def _read(path: Path) -> Named:
    expected = "a model's name that legal-nlp wrote (the file can be deleted)"
    check_format(path, read_json(path, dict[str, Any], expected).get("format_version"), FORMAT_VERSION)
    return read_json(path, Named, expected)


def save_model_name(runs: Path, name: str, profile: str, step: str, overrides: Sequence[str] = ()) -> None:
    """A file for each name, so that jobs side by side never write the same one."""
    path = runs / "names" / f"{json_sha256([name, profile])[:16]}.json"
    if path.exists() and (earlier := _read(path)).step != step and earlier.folder(runs).is_dir():
        log.warning("%s now names this run. The model that had the name is at %s.", earlier.label, earlier.folder(runs))
    write_json(path, Named(FORMAT_VERSION, name, profile, step, time.time(), tuple(overrides)))


def named_models(runs: Path) -> list[Named]:
    found = map(_read, (runs / "names").glob("*.json"))
    return sorted((each for each in found if each.folder(runs).is_dir()), key=lambda each: each.label)


def _rank(named: Named) -> int:
    return PROFILES.index(named.profile) if named.profile in PROFILES else 1


def _named(given: str, runs: Path) -> Named:
    known = named_models(runs)
    if found := [each for each in known if given in (each.name, each.label)]:
        largest, latest = max(found, key=_rank), max(found, key=lambda each: (each.given, _rank(each)))
        if largest.step != latest.step:
            raise UserError(
                f"{given} could mean {latest.label}, which is the latest, or {largest.label}, which is of a larger "
                "profile. Give one of those."
            )
        return largest
    if of_sweep := [each.name for each in known if each.name.startswith(f"{given}/")]:
        raise UserError(f"{given} names several models. Choose from: {', '.join(dict.fromkeys(of_sweep))}.")
    raise UnavailableError(
        f"{given} is not a saved model, nor the name of one in {runs}. "
        f"{nearest(given, [each.name for each in known])}`legal-nlp models` lists the names. "
        "To make one: legal-nlp train experiment=cjrc_best profile=cpu"
    )


def _is_demo(model: Path) -> bool:
    """A model of the first release does not say, but the step around it does."""
    around = model.resolve().parent / "config.yaml"
    said = read_json(model / "config.json", dict[str, Any], "the config.json of a saved model").get("profile")
    return said == "demo" if said else around.is_file() and b"\nprofile_name: demo" in around.read_bytes()


def _as_folder(given: str | Path) -> Path | None:
    folders = (Path(given).expanduser() / "model", Path(given).expanduser())
    return next((folder for folder in folders if (folder / "config.json").is_file()), None)


def published_model(given: str, runs: Path) -> str | None:
    """A `transformers` model's folder or its name on the hub, if that is what is given.

    A mistyped path or name of the user's own is not sent to the hub.
    """
    if folder := _as_folder(given):
        config = read_json(folder / "config.json", dict[str, Any], "the config.json of a model")
        return str(folder) if "model_type" in config and "format_version" not in config else None
    owner = given.partition("/")[0]
    on_hub = re.fullmatch(r"\w[\w.-]*/[\w.-]+", given, re.ASCII) and not Path(owner).exists()
    return given if on_hub and all(each.name.partition("/")[0] != owner for each in named_models(runs)) else None


def model_folder(given: str | Path, runs: Path) -> Path:
    """The folder of a model that is given as a model's folder, a run's folder, `NAME` or `NAME@PROFILE`."""
    return _as_folder(given) or _named(str(given), runs).folder(runs)


def find_model(given: str | Path, runs: Path) -> Path:
    """As `model_folder`, with a warning if the model may not be what its user takes it for."""
    if folder := _as_folder(given):
        demo = _is_demo(folder)
    else:
        named = _named(str(given), runs)
        folder, demo = named.folder(runs), named.profile == "demo"
        if named.overrides:
            log.warning("%s is from a table that was run with %s.", named.label, " ".join(named.overrides))
    if demo:
        log.warning("%s was trained under the demo profile, and is of no use on real judgments.", given)
    return folder
