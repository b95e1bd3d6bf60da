"""The runs folder: one folder per step, finished once it has its `step.json`."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock

from legal_nlp.data.parsing import read_json
from legal_nlp.files import check_format, write_json
from legal_nlp.metrics.scores import Scores
from legal_nlp.training.steps import Step

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
CHECKPOINT = "last.ckpt"
EPOCHS = "epochs.json"


@dataclass(frozen=True)
class Store:
    root: Path

    def __post_init__(self) -> None:
        if (marker := self.root / "format.json").exists():
            found = read_json(marker, dict[str, Any], "the format of a runs folder (the file can be deleted)")
            check_format(marker, found.get("format_version"), FORMAT_VERSION)

    @classmethod
    def of(cls, config: dict[str, Any]) -> "Store":
        return cls(Path(config["paths"]["runs"]).expanduser())

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def locks(self) -> Path:
        return self.root / "locks"

    def table(self, name: str, profile: str) -> Path:
        return self.root / "tables" / name / profile

    def folder(self, step: Step) -> Path:
        return self.root / "steps" / step.name

    def finished(self, step: Step) -> bool:
        marker = self.folder(step) / "step.json"
        if marker.exists():
            check_format(marker, self.read(step, marker.name).get("format_version"), FORMAT_VERSION)
        return marker.exists()

    def read(self, step: Step, name: str, shape: Any = dict[str, Any]) -> Any:
        expected = "a file that legal-nlp wrote (delete its folder to have the step run again)"
        return read_json(self.folder(step) / name, shape, expected)

    def scores(self, step: Step) -> Scores:
        return self.read(step, "scores.json", Scores)

    def epochs(self, fit: Step) -> dict[int, Scores]:
        """The validation scores after each epoch, as far as the step kept them."""
        return self.read(fit, EPOCHS, dict[int, Scores]) if (self.folder(fit) / EPOCHS).exists() else {}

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
        """The step's folder, cleared of all that an interrupted attempt left but its checkpoint."""
        folder = self.folder(step)
        folder.mkdir(parents=True, exist_ok=True)
        if not (self.root / "format.json").exists():
            write_json(self.root / "format.json", {"format_version": FORMAT_VERSION})
        for path in folder.iterdir():
            if path.name != CHECKPOINT:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        return folder

    def finish(self, step: Step) -> None:
        write_json(self.folder(step) / "step.json", {"format_version": FORMAT_VERSION, "identity": step.identity})
        (self.folder(step) / CHECKPOINT).unlink(missing_ok=True)
