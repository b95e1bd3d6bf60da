"""A table as plain-text grids and sentences, which each writer then escapes in its own way."""

from collections.abc import Iterable
from dataclasses import dataclass

from legal_nlp.tables.spec import ALL, Column, Panel, Place
from legal_nlp.tables.table import FEW_SEEDS, Cell, Claim, Row, Table

CLAIMS = "Claims"


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # how many columns on the left hold words; the rest hold figures


@dataclass(frozen=True)
class Notes:
    title: str
    lines: list[str]


def spread(cell: Cell) -> str:
    """Half of its interval, or both ends if that would reach past 0 or 100."""
    assert cell.interval is not None
    (low, high), half = cell.interval, (cell.interval[1] - cell.interval[0]) / 2
    lopsided = cell.mean - half < 0 <= low or high <= 100 < cell.mean + half
    return f"[{low:.1f}, {high:.1f}]" if lopsided or (half and (low == 0 or high == 100)) else f"±{half:.1f}"


def _figure(cell: Cell | None) -> str:
    if cell is None:
        return ""
    return f"{cell.mean:,.0f}" if cell.interval is None else f"{cell.mean:.1f} {spread(cell)}"


def _lines(rows: list[Row], columns: list[str], published_format: str) -> list[list[str]]:
    """Each row's figures, over the paper's."""
    lines = []
    for row in rows:
        name = row.name if row.status == "done" else f"{row.name} ({row.status})"
        lines.append([name, *(_figure(row.metrics.get(column)) for column in columns)])
        published = [format(row.published[c], published_format) if c in row.published else "" for c in columns]
        if any(published):
            lines.append([f"{row.name}, published", *published])
    return lines


def heading(panel: Panel, column: Column) -> str:
    if len(panel.subsets) > 1 and len(panel.metrics) == 1:
        return column.subset or ALL
    return f"{column.metric} {column.subset}" if column.subset else column.metric


def score_grids(table: Table) -> list[Grid]:
    return [
        Grid(
            f"{panel.title}, {split}",
            ["", *(heading(panel, column) for column in panel.columns(split))],
            _lines(table.rows, [column.name for column in panel.columns(split)], ".1f"),
        )
        for panel in table.panels
        for split in panel.splits
    ]


def _subtraction(claim: Claim) -> str:
    """Which is taken from which."""
    places = claim.higher, claim.lower
    same_rows, same_column = len({(p.row, p.minus) for p in places}) == 1, claim.higher.column == claim.lower.column

    def named(place: Place) -> str:
        rows = f"({place.row} − {place.minus})" if place.minus else place.row
        return rows if same_column else place.column if same_rows and not place.minus else f"{rows} in {place.column}"

    shared = f"{claim.higher.row}: " if same_rows and not claim.higher.minus else ""
    return shared + " − ".join(map(named, places))


def _published(claim: Claim) -> str:
    if claim.published is None:
        return ""
    if claim.verdict != "inconclusive" or claim.interval is None:
        return f"{claim.published:+.1f}"
    inside = claim.interval[0] <= claim.published <= claim.interval[1]
    return f"{claim.published:+.1f}, {'inside' if inside else 'outside'} the interval"


def claim_line(claim: Claim) -> list[str]:
    reason = claim.reason or (FEW_SEEDS if claim.few_seeds else None)
    measured = f"{claim.difference:+.1f} [{claim.interval[0]:+.1f}, {claim.interval[1]:+.1f}]" if claim.interval else ""
    verdict = f"{claim.verdict} ({reason})" if reason else claim.verdict
    return [claim.text, verdict, _subtraction(claim), measured, _published(claim)]


def claims_grid(table: Table) -> Grid:
    header = ["claim", "verdict", "taken as", "difference [95%]", "published"]
    shown = len(header) - all(claim.published is None for claim in table.claims)
    return Grid(CLAIMS, header[:shown], [claim_line(claim)[:shown] for claim in table.claims], 3)


def _generated(table: Table) -> Grid:
    """Rows that share their data share a line."""
    names = list(dict.fromkeys(name for row in table.rows for name in row.generated))
    lines: dict[tuple[str, ...], list[str]] = {}
    for row in table.rows:
        if row.generated:
            figures = tuple(f"{row.generated[name]:,.0f}" if name in row.generated else "" for name in names)
            lines.setdefault(figures, []).append(row.name)
    shown = [["all rows" if len(rows) == len(table.rows) else "; ".join(rows), *line] for line, rows in lines.items()]
    return Grid("Generated data", ["", *names], shown)


def _has_upstream(table: Table) -> bool:
    return any(row.cost and row.cost.upstream_seconds for row in table.rows)


def _costs(table: Table) -> Grid:
    upstream = ["shared upstream minutes"] if _has_upstream(table) else []
    scoring = ["of them scoring"] if any(row.cost and row.cost.scoring_seconds for row in table.rows) else []
    lines = [
        [
            row.name,
            " / ".join(row.cost.hardware),
            f"{row.cost.seconds / 60:.1f}",
            *(f"{(row.cost.scoring_seconds or 0) / 60:.1f}" for _ in scoring),
            *(f"{row.cost.upstream_seconds / 60:.1f}" for _ in upstream),
            f"{row.cost.peak_memory_gb:.1f}" + (f" + {row.cost.peak_gpu_gb:.1f} GPU" if row.cost.peak_gpu_gb else ""),
        ]
        for row in table.rows
        if row.cost
    ]
    return Grid("Cost of one seed", ["", "hardware", "minutes", *scoring, *upstream, "peak GB"], lines, 2)


def _listed(seeds: Iterable[int]) -> str:
    return ", ".join(map(str, seeds))


def _recorded(table: Table) -> list[str]:
    if all(row.name in table.recorded and table.recorded[row.name] == row.seeds for row in table.rows if row.metrics):
        return ["Nothing was trained: these are the recorded results."] if table.recorded else []
    named = [f"{row} (seeds {_listed(seeds)})" for row, seeds in table.recorded.items()]
    return [f"Read from recorded results, and not run here: {'; '.join(named)}."] if named else []


def _setup(table: Table) -> list[str]:
    lines = [f"Profile: {table.profile}."]
    if table.profile == "demo":
        lines.append("The data is fictional: this table shows the machinery, and gives no verdict on the paper.")
    if table.overrides:
        lines.append(f"This is not the table as it is written. It was run with: {' '.join(table.overrides)}.")
    if len(table.precisions) > 1:
        lines.append(
            f"Its steps ran in different precisions, {' and '.join(table.precisions)}, which moves scores too."
        )
    fewer = [f"; {row.name} has only {_listed(row.seeds)}" for row in table.rows if [] != row.seeds != table.seeds]
    lines, seeds = lines + _recorded(table), _listed(table.seeds) + "".join(fewer)
    facts = {"Data": " / ".join(table.data), "Encoder": " / ".join(table.encoders), "Seeds": seeds}
    lines += [f"{name}: {fact}." for name, fact in (facts | {"Paper": table.source}).items() if fact]
    if table.seeds:
        over = "documents and seeds" if len(table.seeds) > 1 else "documents; one seed leaves out training noise"
        lines.append(f"± is half of a 95% bootstrap interval over {over}.")
    if _has_upstream(table):
        lines.append("Upstream steps ran with one seed, so the intervals leave out their training noise.")
    return lines + table.notes


def blocks(table: Table) -> list[Grid | Notes]:
    table = table.shown
    counts = _lines(table.rows, table.counts, ",.0f") if table.counts else []
    every: list[Grid | Notes] = [
        Grid("Counts", ["", *table.counts], counts),
        *score_grids(table),
        claims_grid(table),
        _generated(table),
        _costs(table),
        Notes("Rows that did not run", [f"{row.name}: {row.reason}" for row in table.rows if row.reason]),
        Notes("Set-up", _setup(table)),
        Notes("Differences from the paper profile", table.differences),
    ]
    return [block for block in every if (block.rows if isinstance(block, Grid) else block.lines)]
