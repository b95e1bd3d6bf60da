"""Read a table's YAML spec: its rows as overrides, its columns, the published scores and the paper's claims."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Final, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct, structs

from legal_nlp.bounds import Positive, Seed
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError, unknown
from legal_nlp.files import PROJECT, read_text
from legal_nlp.metrics.scores import metric_key

SPECS = PROJECT / "experiments" / "tables"
ALL = "all"
HELD_OUT: Final = "held_out"  # the questions of validation and test together

PanelSplit = Literal["validation", "test", "held_out"]


class Column(NamedTuple):
    split: PanelSplit
    metric: str
    subset: str | None

    @property
    def scored_splits(self) -> tuple[Split, ...]:
        """Return the splits whose questions it is taken over."""
        return ("validation", "test") if self.split == HELD_OUT else (self.split,)

    @property
    def name(self) -> str:
        return metric_key(*self)

    @property
    def epoch(self) -> int | None:
        """Return N for the validation subset `epoch_N`, which holds the scores after that epoch of the fit."""
        match = re.fullmatch(r"epoch_(\d+)", self.subset or "")
        return int(match[1]) if match and self.split == "validation" else None

    @property
    def is_logged(self) -> bool:
        """Return whether a run logs this column itself. The others are worked out for the table."""
        return self.epoch is None and self.split != HELD_OUT


class Panel(Struct, frozen=True, forbid_unknown_fields=True):
    """A part of a table. It is printed once for each split, with a column for each metric and subset."""

    title: str
    metrics: Annotated[list[str], Meta(min_length=1)]
    splits: Annotated[tuple[PanelSplit, ...], Meta(min_length=1)] = ("validation",)
    subsets: Annotated[tuple[str, ...], Meta(min_length=1)] = (ALL,)

    def columns(self, split: PanelSplit) -> list[Column]:
        return [Column(split, metric, None if s == ALL else s) for metric in self.metrics for s in self.subsets]


def columns_of(panels: Iterable[Panel]) -> dict[str, Column]:
    return {c.name: c for panel in panels for split in panel.splits for c in panel.columns(split)}


class RowSpec(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    overrides: list[str] = []
    split: Split = "train"  # what a table of counts counts
    published: dict[str, float] = {}  # by column
    profiles: list[str] | None = None  # those on which it runs; None: all
    profile_overrides: dict[str, list[str]] = {}  # by profile, after `overrides`
    predictions: str | Annotated[list[str], Meta(min_length=1)] | None = None  # another system's file, or one a seed

    @property
    def files(self) -> list[str]:
        return [self.predictions] if isinstance(self.predictions, str) else self.predictions or []


class CellRef(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A reference to one cell of a table."""

    row: str
    column: str
    minus: str | None = None  # another row, whose cell in the same column is subtracted


class Plot(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"\A[\w-]+\Z")]  # of its file
    title: str
    x: str  # the axis's label
    column: str
    lines: dict[str, dict[float, str]] = {}  # each line's rows, by their x
    subsets: dict[float, str] = {}  # or else each row is a line, over these subsets of the column
    bars: list[str] = []  # or else each row has a bar for each of these subsets

    def points(self, rows: Iterable[str]) -> dict[str, dict[float, CellRef]]:
        """Return the cells to draw, by the name of their line and their x."""
        subsets = self.subsets or {float(x): subset for x, subset in enumerate(self.bars)}
        if subsets:
            return {row: {x: CellRef(row, f"{self.column}/{s}") for x, s in subsets.items()} for row in rows}
        return {name: {x: CellRef(row, self.column) for x, row in line.items()} for name, line in self.lines.items()}


class ClaimSpec(Struct, frozen=True, forbid_unknown_fields=True):
    """The claim that one cell is higher than another, by more than `margin`."""

    text: str
    higher: CellRef
    lower: CellRef
    published: float | None = None  # the difference
    margin: float = 0.0
    profile_rows: dict[str, dict[str, str]] = {}  # by profile: a row that it names, and the one to take its place

    def for_profile(self, profile: str) -> "ClaimSpec":
        rows = self.profile_rows.get(profile, {})
        higher, lower = (structs.replace(cell, row=rows.get(cell.row, cell.row)) for cell in (self.higher, self.lower))
        return structs.replace(self, higher=higher, lower=lower)


class LatexStyle(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What `table.tex` shows, and how."""

    columns: tuple[str, ...] = ()  # by default those of the first panel, on the last of its splits
    against: str | None = None  # the row that the others are tested against; by default the first
    difference: str | bool = True  # the column whose differences are shown; true chooses one, and false shows none
    spread: Literal["interval", "sd", "none"] = "interval"
    published: bool = False  # add the rows' published scores
    labels: dict[str, str] = {}  # for rows, metrics, subsets, splits and columns, by their names
    raw_labels: dict[str, str] = {}  # the same, as LaTeX
    raw_caption: str | None = None  # LaTeX in place of the title
    data_set: str | None = None  # its heading beside other tables; by default the table's name
    width: Positive = 12.0  # of the text, in centimetres


class Spec(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    rows: Annotated[list[RowSpec], Meta(min_length=1)]
    source: str | None = None  # the paper
    notes: list[str] = []
    overrides: list[str] = []  # for every row
    seeds: dict[str, Annotated[list[Seed], Meta(min_length=1)]] = {}  # by profile; otherwise the config's seed
    panels: list[Panel] = []
    counts: list[str] = []  # in place of panels: keys of `legal-nlp data check`
    claims: list[ClaimSpec] = []
    plots: list[Plot] = []
    latex: LatexStyle = msgspec.field(default_factory=LatexStyle)
    profile_overrides: dict[str, list[str]] = {}  # by profile, after `overrides`

    @property
    def columns(self) -> dict[str, Column]:
        return columns_of(self.panels)

    @property
    def shows_epochs(self) -> bool:
        return any(column.epoch for column in self.columns.values())


def _check_latex(spec: Spec) -> None:
    style, rows = spec.latex, [row.name for row in spec.rows]
    if style.against is not None and style.against not in rows:
        raise unknown("row", style.against, rows)
    for column in set(style.columns) - spec.columns.keys():
        raise unknown("column", column, spec.columns)
    shown = style.columns or [c.name for panel in spec.panels[:1] for c in panel.columns(panel.splits[-1])]
    if isinstance(style.difference, str) and style.difference not in shown:
        raise unknown("column in table.tex named", style.difference, shown)
    parts = {part or ALL for column in spec.columns.values() for part in column}
    known = {*rows, *spec.counts, *spec.columns, *parts}
    for name in (style.labels | style.raw_labels).keys() - known:
        raise unknown("row or column to label named", name, known)


def _with_files_found(row: RowSpec, folder: Path) -> RowSpec:
    """Look for a row's files in the working folder, and then in the spec's."""
    beside = {file: folder / file for file in row.files if not Path(file).expanduser().exists()}
    files = [str(beside[file]) if file in beside and beside[file].exists() else file for file in row.files]
    return row if files == row.files else structs.replace(row, predictions=files)


def _check(spec: Spec) -> None:
    if bool(spec.panels) == bool(spec.counts):
        raise UserError("Give either `panels`, for scores, or `counts`, for a table of the data.")
    rows = Counter(row.name for row in spec.rows)
    for name, count in rows.items():
        if count > 1:
            raise UserError(f"{count} rows are named {name!r}. Give each its own name.")
    for column in (column for row in spec.rows for column in row.published):
        if column not in (spec.counts or spec.columns):
            raise unknown("column", column, spec.counts or spec.columns)
    cells = [cell for claim in spec.claims for cell in (claim.higher, claim.lower)]
    for swapped in (swap for claim in spec.claims for swap in claim.profile_rows.values()):
        for name in {*swapped, *swapped.values()} - rows.keys():
            raise unknown("row", name, rows)
    for plot in spec.plots:
        if sum(map(bool, (plot.lines, plot.subsets, plot.bars))) != 1:
            raise UserError(f"Give the plot {plot.name} either `lines` or `subsets` or `bars`.")
        cells += [cell for line in plot.points(rows).values() for cell in line.values()]
    for cell in cells:
        for name in {cell.row, cell.minus or cell.row} - rows.keys():
            raise unknown("row", name, rows)
        if cell.column not in spec.columns:
            raise unknown("column", cell.column, spec.columns)


def read_spec(path: Path) -> Spec:
    text = read_text(path)
    try:
        spec = msgspec.yaml.decode(text, type=Spec)
        _check(spec)
        _check_latex(spec)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{path}: {error}\nFix the spec; docs/tables.md describes its keys.") from error
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    return structs.replace(spec, rows=[_with_files_found(row, path.parent) for row in spec.rows])


def list_specs() -> dict[str, Spec]:
    return {path.stem: read_spec(path) for path in sorted(SPECS.glob("*.yaml"))}


def is_edited_copy(name: str, spec: Spec) -> bool:
    """Return whether a spec has a shipped table's name, but not its content."""
    shipped = SPECS / f"{name}.yaml"
    return shipped.is_file() and read_spec(shipped) != spec


def find_spec(name: str | Path) -> tuple[str, Spec]:
    """Return the name and the spec of a table, given as a shipped table's name or as a path."""
    path = Path(name)
    if path.suffix.lower() in (".yaml", ".yml"):
        return path.stem, read_spec(path)
    name, specs = str(name).lower(), list_specs()
    if name not in specs:
        raise unknown("table", name, specs)
    return name, specs[name]
