"""The runs folder. It has a folder for each step, and a step is finished once its folder has `step.json`."""

import logging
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
from legal_nlp.training.steps.identity import Identity
from legal_nlp.training.steps.reads import UNKNOWN, Reads

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
# Files and folders within a step's folder.
AUDIT = "audit.json"
CHECKPOINT = "last.ckpt"
EPOCHS = "epochs.json"
N_BEST = "n_best.json"
USERS_CHECKPOINTS = "checkpoints"  # where a ModelCheckpoint in the config writes
_FINISHED, _BEGUN = "step.json", "begun.json"  # each has the step's identity
# What an error says that a damaged file should have been.
STORED_FILE = "a file that legal-nlp wrote (delete its folder to have the step run again)"


def read_identity(folder: Path) -> Identity:
    """Return the identity of the finished or begun step in a folder, or an empty one."""
    marker = next((path for path in (folder / _FINISHED, folder / _BEGUN) if path.exists()), None)
    return read_json(marker, dict[str, Any], STORED_FILE).get("identity", {}) if marker else {}


def read_inputs(folder: Path) -> set[str]:
    """Return the strings in a step's identity, among which are the names of the steps that it depends on."""
    return {value for value in read_identity(folder).values() if isinstance(value, str)}


def is_finished(folder: Path) -> bool:
    return (folder / _FINISHED).exists()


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
            content = read_json(marker, dict[str, Any], "the format of a runs folder (the file can be deleted)")
            check_format(marker, content.get("format_version"), FORMAT_VERSION)

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def locks(self) -> Path:
        return self.root / "locks"

    def folder(self, step: Step) -> Path:
        return self.root / "steps" / step.name

    def input_folders(self, step: Step) -> dict[str, Path]:
        return {role: self.folder(earlier) for role, earlier in step.inputs.items()}

    def finished(self, step: Step) -> bool:
        marker = self.folder(step) / _FINISHED
        if marker.exists():
            check_format(marker, self.read(step, marker.name).get("format_version"), FORMAT_VERSION)
        return marker.exists()

    def read(self, step: Step, name: str, shape: Any = dict[str, Any]) -> Any:
        """Read a JSON file in a step's folder."""
        return read_json(self.folder(step) / name, shape, STORED_FILE)

    def precision(self, step: Step) -> Precision:
        """Return the precision that a finished step ran in."""
        return self.read(step, "provenance.json")["precision"]

    def scores(self, step: Step) -> Scores:
        return self.read(step, "scores.json", Scores)

    def metrics(self, plan: Plan) -> dict[str, float]:
        """Return a finished job's metrics by name, such as `validation/f1` and `test/f1/span`."""
        return {k: v for split, step in plan.evaluations.items() for k, v in self.scores(step).flat(split).items()}

    def can_resume(self, step: Step) -> bool:
        return (self.folder(step) / CHECKPOINT).exists()

    def begun_under_auto(self, step: Step) -> bool:
        config = self.folder(step) / "config.yaml"
        return config.exists() and "precision: auto" in config.read_text(encoding="utf-8").splitlines()

    def identities_like(self, step: Step) -> list[Identity]:
        """Return the identities of the finished steps of the same paper and kind, the newest first."""
        markers = self.root.glob(f"steps/{step.name.rpartition('-')[0]}-*/{_FINISHED}")
        return [read_identity(marker.parent) for marker in sorted(markers, key=lambda path: -path.stat().st_mtime)]

    def reads(self, step_name: str) -> Reads:
        """Return what a user's code read under this step's name. Other steps' names depend on it, so it is kept."""
        path = self.root / "reads" / f"{step_name}.json"
        return read_json(path, Reads, "a record of the files that a step read") if path.exists() else {}

    def add_reads(self, step: Step, reads: Reads) -> None:
        earlier = self.reads(step.name)
        merged = earlier | {key: value if earlier.get(key, value) == value else UNKNOWN for key, value in reads.items()}
        if merged != earlier:
            write_json(self.root / "reads" / f"{step.name}.json", merged)

    def substitute(self, step: Step) -> Identity | None:
        """Return the identity of the stored step that is known to give the same result as this one, if any."""
        path = self.root / "kept" / f"{step.name}.json"
        return read_json(path, dict[str, Any], STORED_FILE) if path.exists() else None

    def remember_substitutes(self, steps: Iterable[Step]) -> None:
        """Record which stored steps stand for planned ones, so that `keep_runs` has to be given only once."""
        for step in (step for step in steps if step.stands_for):
            path = self.root / "kept" / f"{step.stands_for}.json"
            if step.recipe.runtime.keep_runs:
                log.info("Keeping %s, which other code made.", step.name)
            if step.recipe.runtime.keep_runs or not path.exists():
                write_json(path, step.identity | ({"waived": step.waived} if step.waived else {}))

    @contextmanager
    def lock(self, step: Step) -> Iterator[None]:
        """Keep two commands from running one step. The system frees the lock when its holder dies."""
        if is_locked(self.locks / step.name):
            log.info("Another command is making %s. Waiting for it.", step.name)
        with filelock.FileLock(self.locks / step.name):
            yield

    def begin(self, step: Step) -> Path:
        """Create the step's folder and return it. Of an interrupted attempt, only its checkpoints are kept."""
        folder = self.folder(step)
        folder.mkdir(parents=True, exist_ok=True)
        if not (self.root / "format.json").exists():
            write_json(self.root / "format.json", {"format_version": FORMAT_VERSION})
        kept = (CHECKPOINT, USERS_CHECKPOINTS, _BEGUN) if self.can_resume(step) else ()
        for path in (path for path in folder.iterdir() if path.name not in kept):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        write_json(folder / _BEGUN, {"format_version": FORMAT_VERSION, "identity": step.identity})
        write_text(folder / "config.yaml", yaml.safe_dump(step.recipe.config, allow_unicode=True, sort_keys=False))
        return folder

    def finish(self, step: Step) -> None:
        (self.folder(step) / _BEGUN).replace(self.folder(step) / _FINISHED)
        (self.folder(step) / CHECKPOINT).unlink(missing_ok=True)

    def forget(self, steps: Iterable[Step]) -> None:
        """Have these steps, and all that depend on them, run again when they are next asked for."""
        folders, names = {folder.name: folder for folder in self.root.glob("steps/*/")}, {step.name for step in steps}
        while names:
            for folder in [folders.pop(name) for name in names & folders.keys()]:
                (folder / _FINISHED).unlink(missing_ok=True)
                (folder / CHECKPOINT).unlink(missing_ok=True)
            names = {name for name, folder in folders.items() if read_inputs(folder) & names}
