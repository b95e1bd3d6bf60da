"""The runs folder: one folder per step, finished once it has its `step.json`."""

import json
import logging
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import yaml

from legal_nlp.data.parsing import read_json
from legal_nlp.files import check_format, write_json, write_text
from legal_nlp.metrics.scores import Scores
from legal_nlp.training.recipe import Precision
from legal_nlp.training.steps.graph import Plan, Step

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
CHECKPOINT = "last.ckpt"
EPOCHS = "epochs.json"
N_BEST = "n_best.json"
USERS_CHECKPOINTS = "checkpoints"  # where a ModelCheckpoint of the config writes
_FINISHED, _BEGUN = "step.json", "begun.json"  # each has the step's identity
STORED_FILE = "a file that legal-nlp wrote (delete its folder to have the step run again)"


def read_identity(folder: Path) -> dict[str, Any]:
    """Of a step that is finished or begun. Its values include the names of the steps that it reads."""
    marker = next((path for path in (folder / _FINISHED, folder / _BEGUN) if path.exists()), None)
    return read_json(marker, dict[str, Any], STORED_FILE).get("identity", {}) if marker else {}


def is_finished(folder: Path) -> bool:
    return (folder / _FINISHED).exists()


def read_inputs(folder: Path) -> set[str]:
    return {value for value in read_identity(folder).values() if isinstance(value, str)}


def _classes(identity: dict[str, Any]) -> set[str]:
    return set(re.findall(r'"_target_": "([^"]+)"', json.dumps(identity)))


def is_locked(lock: Path) -> bool:
    try:
        with filelock.FileLock(lock, blocking=False):
            return False
    except filelock.Timeout:
        return True


@dataclass(frozen=True)
class Store:
    root: Path

    def __post_init__(self) -> None:
        if (marker := self.root / "format.json").exists():
            found = read_json(marker, dict[str, Any], "the format of a runs folder (the file can be deleted)")
            check_format(marker, found.get("format_version"), FORMAT_VERSION)

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def locks(self) -> Path:
        return self.root / "locks"

    def folder(self, step: Step) -> Path:
        return self.root / "steps" / step.name

    def finished(self, step: Step) -> bool:
        marker = self.folder(step) / _FINISHED
        if marker.exists():
            check_format(marker, self.read(step, marker.name).get("format_version"), FORMAT_VERSION)
        return marker.exists()

    def read(self, step: Step, name: str, shape: Any = dict[str, Any]) -> Any:
        return read_json(self.folder(step) / name, shape, STORED_FILE)

    def precision(self, step: Step) -> Precision:
        """That a finished step ran in."""
        return self.read(step, "provenance.json")["precision"]

    def can_resume(self, step: Step) -> bool:
        return (self.folder(step) / CHECKPOINT).exists()

    def begun_under_auto(self, step: Step) -> bool:
        config = self.folder(step) / "config.yaml"
        return config.exists() and "precision: auto" in config.read_text(encoding="utf-8").splitlines()

    def like(self, step: Step) -> list[dict[str, Any]]:
        """The identities of the finished steps of its paper and kind, the newest first."""
        markers = self.root.glob(f"steps/{step.name.rpartition('-')[0]}-*/{_FINISHED}")
        return [read_identity(marker.parent) for marker in sorted(markers, key=lambda path: -path.stat().st_mtime)]

    def of_other_code(self, step: Step) -> list[dict[str, Any]]:
        """Its identity under the code that last made a step of the same classes. Older code may really differ."""
        bare = {key: value for key, value in step.identity.items() if key != "code"}
        others = (other for other in self.like(step) if other.get("code") != step.identity.get("code"))
        inputs = {role: earlier.name for role, earlier in step.inputs.items() if role == "fit"}
        last = next((o for o in others if _classes(o) == _classes(bare) and inputs.items() <= o.items()), None)
        return [] if last is None else [bare | {key: last[key] for key in last.keys() & {"code"}}]

    def declared_same(self, step: Step) -> list[dict[str, Any]]:
        """The identity of the step that `keep_runs` has put in its place, if any."""
        path = self.root / "kept" / f"{step.name}.json"
        return [read_json(path, dict[str, Any], STORED_FILE)] if path.exists() else []

    def declare_same(self, steps: Iterable[Step]) -> None:
        """So that later commands need not be told again."""
        for step in steps:
            if step.stands_for and step.recipe.runtime.keep_runs:
                log.info("Keeping %s, which other code made.", step.name)
                write_json(self.root / "kept" / f"{step.stands_for}.json", step.identity)

    def scores(self, step: Step) -> Scores:
        return self.read(step, "scores.json", Scores)

    def metrics(self, plan: Plan) -> dict[str, float]:
        """A finished job's, by name: validation/f1, test/f1/span, ..."""
        return {k: v for split, step in plan.evaluations.items() for k, v in self.scores(step).flat(split).items()}

    @contextmanager
    def lock(self, step: Step) -> Iterator[None]:
        """Keep two commands from making one step. The system frees the lock when its holder dies."""
        path = self.locks / step.name
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(path)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            log.info("Another command is making %s. Waiting for it.", step.name)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def begin(self, step: Step) -> Path:
        """The step's folder, cleared of all that an interrupted attempt left but its checkpoints."""
        folder = self.folder(step)
        folder.mkdir(parents=True, exist_ok=True)
        if not (self.root / "format.json").exists():
            write_json(self.root / "format.json", {"format_version": FORMAT_VERSION})
        kept = (CHECKPOINT, USERS_CHECKPOINTS, _BEGUN) if self.can_resume(step) else ()
        for path in folder.iterdir():
            if path.name not in kept:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        write_json(folder / _BEGUN, {"format_version": FORMAT_VERSION, "identity": step.identity})
        write_text(folder / "config.yaml", yaml.safe_dump(step.recipe.config, allow_unicode=True, sort_keys=False))
        return folder

    def finish(self, step: Step) -> None:
        (self.folder(step) / _BEGUN).replace(self.folder(step) / _FINISHED)
        (self.folder(step) / CHECKPOINT).unlink(missing_ok=True)

    def forget(self, steps: Iterable[Step]) -> None:
        """Have these steps, and all that stand on them, made again when they are next asked for."""
        folders, names = {folder.name: folder for folder in self.root.glob("steps/*/")}, {step.name for step in steps}
        while names:
            for folder in [folders.pop(name) for name in names & folders.keys()]:
                (folder / _FINISHED).unlink(missing_ok=True)
                (folder / CHECKPOINT).unlink(missing_ok=True)
            names = {name for name, folder in folders.items() if read_inputs(folder) & names}
