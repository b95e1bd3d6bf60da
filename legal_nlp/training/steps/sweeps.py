"""A log of each sweep's finished jobs, under RUNS/sweeps/, so that its runs can be compared."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from legal_nlp.data.parsing import read_json
from legal_nlp.files import json_sha256, write_json
from legal_nlp.training.steps.store import STORED_FILE


class Finished(Struct, frozen=True):
    place: list[float]  # in the sweep's own order, which is not the order of its waves
    overrides: list[str]  # those that tell it from the others
    step: str  # its validation step


class Best(Struct, frozen=True):
    """The best trial of a hyperparameter search."""

    overrides: list[str]
    metric: str
    value: float


def new_sweep_id() -> int:
    return time.time_ns()


@dataclass(frozen=True)
class SweepLog:
    folder: Path

    @classmethod
    def of(cls, runs: Path, sweep: int) -> "SweepLog":
        return cls(runs / "sweeps" / str(sweep))

    @classmethod
    def last(cls, runs: Path) -> "SweepLog | None":
        return next(map(cls, sorted(runs.glob("sweeps/*/"), reverse=True)), None)

    def note(self, sort_key: Sequence[float], overrides: Sequence[str], step: str) -> None:
        """Log a finished job. Each has its own file, so that parallel jobs never write the same one."""
        name = json_sha256(sorted(overrides))[:16]
        write_json(self.folder / f"job-{name}.json", Finished([*sort_key], [*overrides], step))

    def note_best(self, best: Best) -> None:
        write_json(self.folder / "best.json", best)

    def finished(self) -> list[Finished]:
        jobs = (read_json(path, Finished, STORED_FILE) for path in self.folder.glob("job-*.json"))
        return sorted(jobs, key=lambda job: job.place)

    def best(self) -> Best | None:
        return read_json(path, Best, STORED_FILE) if (path := self.folder / "best.json").exists() else None
