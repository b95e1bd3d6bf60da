"""The typed records of a finished table, which `table.json` stores."""

from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field, structs

from legal_nlp.data.parsing import read_json
from legal_nlp.files import check_format
from legal_nlp.tables.spec import CellRef, Column, LatexStyle, Panel, Plot, columns_of

FORMAT_VERSION = 1
# Why a claim is untested. These are stored in table.json.
FEW_SEEDS = "under 3 seeds"
FICTIONAL_DATA = "fictional data"
DEMO_PROFILE = "demo profile"

Status = Literal["done", "failed", "unavailable"]
Verdict = Literal["holds", "contradicted", "inconclusive", "untested"]


class Cell(Struct, frozen=True, omit_defaults=True):
    mean: float
    interval: tuple[float, float] | None = None  # 95%
    by_seed: dict[int, float] = {}
    count: int | None = None  # of questions


class Cost(Struct, frozen=True, omit_defaults=True):
    """What it took to train and score one seed of a row, and what it ran on."""

    seconds: float  # the mean
    peak_memory_gb: float
    hardware: list[str]
    commits: list[str]
    peak_gpu_gb: float | None = None
    upstream_seconds: float = 0.0  # of the steps that it depends on, which rows and seeds share
    scoring_seconds: float | None = None  # the part of `seconds` that went to predicting and scoring
    versions: dict[str, list[str]] = {}  # by library, those that its steps ran under
    tokens: dict[str, float] = {}  # `prompt` and `completion`, as an LLM's server counted them


class Problem(Struct, frozen=True):
    """Outputs of one kind that were missing or unusable, over all of a row's seeds."""

    split: str
    kind: str  # as `metrics.audit` words it
    count: int
    ids: list[str]  # the first few


class Row(Struct, frozen=True):
    name: str
    status: Status
    reason: str | None = None  # why it has no metrics
    metrics: dict[str, Cell] = {}
    published: dict[str, float] = {}
    cost: Cost | None = None
    steps: list[str] = []  # folders under RUNS/steps
    generated: dict[str, float] = {}  # what the steps that made its data report
    problems: list[Problem] = []

    @property
    def seeds(self) -> list[int]:
        return sorted({seed for cell in self.metrics.values() for seed in cell.by_seed})


class Claim(Struct, frozen=True):
    text: str
    higher: CellRef
    lower: CellRef
    verdict: Verdict
    difference: float | None = None
    interval: tuple[float, float] | None = None
    published: float | None = None
    few_seeds: bool = False  # a trained row of it has under three, so the interval leaves out training noise
    margin: float = 0.0  # what the difference has to exceed
    reason: str | None = None  # why it is untested
    p_value: float | None = None  # two-sided, if it is tested
    survives_holm: bool | None = None  # whether its verdict stands after the correction, if several claims are tested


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
    overrides: list[str] | None = None  # that it was run with and that can change a score; None: not recorded
    precisions: list[str] = []  # that its trained rows ran in
    recorded: dict[str, list[int]] = {}  # by row, the seeds that were read from recorded results, and not run
    fictional: bool = False  # every row was scored on the package's demo data
    latex: LatexStyle = field(default_factory=LatexStyle)
    paired: list[Claim] = []  # each row against the reference row, in the columns of table.tex

    @property
    def variant(self) -> list[str]:
        """Return the overrides and flags that set this table apart from a plain run of its spec."""
        overrides = self.overrides or []
        return [*overrides, "--recorded"] if self.recorded else overrides

    @property
    def steps(self) -> set[str]:
        return {step for row in self.rows for step in row.steps}

    @property
    def done_rows(self) -> list[Row]:
        return [row for row in self.rows if row.status == "done"]

    @property
    def latex_columns(self) -> list[Column]:
        """Return the columns that the spec chooses, or else those of the first panel on the last of its splits."""
        if self.latex.columns:
            return [columns_of(self.panels)[name] for name in self.latex.columns]
        return self.panels[0].columns(self.panels[0].splits[-1]) if self.panels else []

    @property
    def reference_row(self) -> Row | None:
        """Return the row that the others are tested against, if it and another have scores."""
        rows = [row for row in self.done_rows if self.latex.against in (None, row.name)]
        return rows[0] if rows and self.panels and len(self.done_rows) > 1 else None

    def for_display(self) -> "Table":
        """Return the table without the paper's scores if it is only a demo, beside which they would mislead."""
        if self.profile != "demo" and not self.fictional:
            return self
        rows = [structs.replace(row, published={}) for row in self.rows]
        claims = [structs.replace(claim, published=None) for claim in self.claims]
        return structs.replace(self, rows=rows, claims=claims)

    @property
    def succeeded(self) -> bool:
        statuses = {row.status for row in self.rows}
        return "done" in statuses and "failed" not in statuses


def read_table(path: str | Path) -> Table:
    """Read a `table.json` that this or an earlier release wrote."""
    path, expected = Path(path), "a table.json that legal-nlp wrote"
    stored = read_json(path, dict[str, Any], expected)
    check_format(path, stored.get("format_version"), FORMAT_VERSION)
    table = read_json(path, Table, expected)
    if "fictional" in stored:
        return table
    # Earlier releases say so only in their description of the data, whose first sentence is about the scored data.
    return structs.replace(table, fictional=any(sentence.startswith("fictional ") for sentence in table.data[:1]))


def table_in(folder: Path) -> Table | None:
    """Return the table that a folder holds, if any."""
    return read_table(folder / "table.json") if (folder / "table.json").is_file() else None
