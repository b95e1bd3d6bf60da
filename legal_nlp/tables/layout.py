"""A table as plain-text grids and sentences, which each writer then escapes in its own way."""

from dataclasses import dataclass

from legal_nlp.tables.spec import ALL, Column, Panel
from legal_nlp.tables.table import Cell, Claim, Row, Table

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


def _figure(cell: Cell | None) -> str:
    if cell is None:
        return ""
    if cell.interval is None:
        return f"{cell.mean:,.0f}"
    return f"{cell.mean:.1f} ±{(cell.interval[1] - cell.interval[0]) / 2:.1f}"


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


def _heading(panel: Panel, column: Column) -> str:
    if len(panel.subsets) > 1 and len(panel.metrics) == 1:
        return column.subset or ALL
    return f"{column.metric} {column.subset}" if column.subset else column.metric


def _scores(table: Table) -> list[Grid]:
    return [
        Grid(
            f"{panel.title}, {split}",
            ["", *(_heading(panel, column) for column in panel.columns(split))],
            _lines(table.rows, [column.name for column in panel.columns(split)], ".1f"),
        )
        for panel in table.panels
        for split in panel.splits
    ]


def claim_line(claim: Claim) -> list[str]:
    verdict = claim.verdict + (" (under 3 seeds)" if claim.few_seeds and claim.verdict != "untested" else "")
    measured = f"{claim.difference:+.1f} [{claim.interval[0]:+.1f}, {claim.interval[1]:+.1f}]" if claim.interval else ""
    return [claim.text, verdict, measured, "" if claim.published is None else f"{claim.published:+.1f}"]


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
    seeds = ", ".join(map(str, table.seeds))
    facts = {"Data": " / ".join(table.data), "Encoder": " / ".join(table.encoders), "Seeds": seeds}
    lines += [f"{name}: {fact}." for name, fact in (facts | {"Paper": table.source}).items() if fact]
    if table.seeds:
        over = "documents and seeds" if len(table.seeds) > 1 else "documents; one seed leaves out training noise"
        lines.append(f"± is half of a 95% bootstrap interval over {over}.")
    if _has_upstream(table):
        lines.append("Upstream steps ran with one seed, so the intervals leave out their training noise.")
    return lines + table.notes


def blocks(table: Table) -> list[Grid | Notes]:
    counts = _lines(table.rows, table.counts, ",.0f") if table.counts else []
    every: list[Grid | Notes] = [
        Grid("Counts", ["", *table.counts], counts),
        *_scores(table),
        Grid(CLAIMS, ["claim", "verdict", "difference [95%]", "published"], list(map(claim_line, table.claims)), 2),
        _generated(table),
        _costs(table),
        Notes("Rows that did not run", [f"{row.name}: {row.reason}" for row in table.rows if row.reason]),
        Notes("Set-up", _setup(table)),
        Notes("Differences from the paper profile", table.differences),
    ]
    return [block for block in every if (block.rows if isinstance(block, Grid) else block.lines)]
