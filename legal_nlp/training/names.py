"""Names for finished models, such as `cjrc_best` or `cjrc-fgm/with FGM`, so that nobody hunts through hashes."""

import logging
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import msgspec

from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UnavailableError, nearest
from legal_nlp.files import check_format, json_sha256, write_json

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
PROFILES = ("demo", "cpu", "paper")  # a name with no profile means the last of these that has it
# Overrides that leave a run the experiment's own recipe.
_NEUTRAL = (
    *("experiment=*", "profile=*", "seed=0", "test=*", "table=*", "row=*", "logger*", "paths.*", "hydra*"),
    *("threads=*", "trainer=*", "trainer.devices=*", "precision=*", "checkpoint_seconds=*"),
)


class Named(msgspec.Struct, frozen=True):
    format_version: int
    name: str
    profile: str
    step: str

    @property
    def label(self) -> str:
        return f"{self.name}@{self.profile}"

    def folder(self, runs: Path) -> Path:
        return runs / "steps" / self.step / "model"


def recipe_name(overrides: Sequence[str]) -> str | None:
    """The experiment, unless the overrides change it. So an ablation never takes the recipe's name."""
    if not all(any(fnmatch(override, neutral) for neutral in _NEUTRAL) for override in overrides):
        return None
    return dict(override.split("=", 1) for override in overrides if "=" in override).get("experiment", "cjrc")


def give_name(runs: Path, name: str, profile: str, step: str) -> None:
    """A file for each name, so that jobs side by side never write the same one."""
    write_json(runs / "names" / f"{json_sha256([name, profile])[:16]}.json", Named(FORMAT_VERSION, name, profile, step))


def named_models(runs: Path) -> list[Named]:
    found = []
    for path in (runs / "names").glob("*.json"):
        expected = "a model's name that legal-nlp wrote (the file can be deleted)"
        check_format(path, read_json(path, dict[str, Any], expected).get("format_version"), FORMAT_VERSION)
        found.append(read_json(path, Named, expected))
    return sorted((each for each in found if each.folder(runs).is_dir()), key=lambda each: each.label)


def _rank(named: Named) -> int:
    return PROFILES.index(named.profile) if named.profile in PROFILES else 1


def find_model(given: str | Path, runs: Path) -> Path:
    """The folder of a model that is given as a model's folder, a run's folder, `NAME` or `NAME@PROFILE`."""
    for folder in (Path(given).expanduser() / "model", Path(given).expanduser()):
        if (folder / "config.json").is_file():
            return folder
    known = named_models(runs)
    if not (found := [each for each in known if str(given) in (each.name, each.label)]):
        raise UnavailableError(
            f"{given} is not a saved model, nor the name of one in {runs}. "
            f"{nearest(str(given), [each.name for each in known])}`legal-nlp models` lists the names. "
            "To make one: legal-nlp train experiment=cjrc_best profile=cpu"
        )
    best = max(found, key=_rank)
    if best.profile == "demo":
        log.warning("%s was trained under the demo profile, and is of no use on real judgments.", best.label)
    return best.folder(runs)
