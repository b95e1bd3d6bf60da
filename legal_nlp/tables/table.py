"""A measured table: what `table.json` holds."""

from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, structs

from legal_nlp.data.parsing import read_json
from legal_nlp.files import check_format
from legal_nlp.tables.spec import Panel, Place, Plot

FORMAT_VERSION = 1
FEW_SEEDS = "under 3 seeds"

Status = Literal["done", "failed", "unavailable"]
Verdict = Literal["holds", "contradicted", "inconclusive", "untested"]


class Cell(Struct, frozen=True, omit_defaults=True):
    mean: float
    interval: tuple[float, float] | None = None  # 95%
    by_seed: dict[int, float] = {}
    count: int | None = None  # of questions


class Cost(Struct, frozen=True, omit_defaults=True):
    """Of one seed, training and scoring together."""

    seconds: float  # the mean
    peak_memory_gb: float
    hardware: list[str]
    commits: list[str]
    peak_gpu_gb: float | None = None
    upstream_seconds: float = 0.0  # of the steps that it stands on, which rows and seeds share
    scoring_seconds: float | None = None  # the part of `seconds` that went to predicting and scoring


class Row(Struct, frozen=True):
    name: str
    status: Status
    reason: str | None = None  # why it has no metrics
    metrics: dict[str, Cell] = {}
    published: dict[str, float] = {}
    cost: Cost | None = None
    steps: list[str] = []  # folders under RUNS/steps
    generated: dict[str, float] = {}  # what the steps that made its data report

    @property
    def seeds(self) -> list[int]:
        return sorted({seed for cell in self.metrics.values() for seed in cell.by_seed})


class Claim(Struct, frozen=True):
    text: str
    higher: Place
    lower: Place
    verdict: Verdict
    difference: float | None = None
    interval: tuple[float, float] | None = None
    published: float | None = None
    few_seeds: bool = False  # a trained row of it has under three, so the interval leaves out training noise
    margin: float = 0.0  # what the difference has to exceed
    reason: str | None = None  # why it is untested


class Table(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    name: str
    title: str
    source: str | None
    profile: str
    data: list[str]
    encoders: list[str]
    seeds: list[int]
    differences: list[str]  # from the `paper` profile
    notes: list[str]
    panels: list[Panel]
    counts: list[str]
    rows: list[Row]
    claims: list[Claim]
    plots: list[Plot] = []
    overrides: list[str] | None = None  # that it was run with and that can change a figure; None: not recorded
    precisions: list[str] = []  # that its trained rows ran in
    recorded: dict[str, list[int]] = {}  # by row, the seeds that were read from recorded results, and not run

    @property
    def variant(self) -> list[str]:
        """What tells it from the table as it is written and run."""
        return [*(self.overrides or ()), *["--recorded"] * bool(self.recorded)]

    @property
    def steps(self) -> set[str]:
        return {step for row in self.rows for step in row.steps}

    @property
    def shown(self) -> "Table":
        """As people read it. A paper's figures would mislead beside those of fictional data."""
        if self.profile != "demo":
            return self
        rows = [structs.replace(row, published={}) for row in self.rows]
        return structs.replace(self, rows=rows, claims=[structs.replace(each, published=None) for each in self.claims])

    @property
    def succeeded(self) -> bool:
        statuses = {row.status for row in self.rows}
        return "done" in statuses and "failed" not in statuses


def read_table(path: str | Path) -> Table:
    path, expected = Path(path), "a table.json that legal-nlp wrote"
    check_format(path, read_json(path, dict[str, Any], expected).get("format_version"), FORMAT_VERSION)
    return read_json(path, Table, expected)
