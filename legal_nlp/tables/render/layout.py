"""Lay a table out as plain-text grids and sentences, which each output format then escapes in its own way."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from legal_nlp.metrics import audit
from legal_nlp.tables.spec import ALL, CellRef, Column, Panel
from legal_nlp.tables.table import FEW_SEEDS, Cell, Claim, Row, Table

CLAIMS = "Claims"


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # how many columns on the left hold words; the rest hold numbers


@dataclass(frozen=True)
class Notes:
    title: str
    lines: list[str]


def needs_both_ends(cell: Cell) -> bool:
    """Return whether a cell's interval meets 0 or 100, so that ± half of it would mislead."""
    assert cell.interval is not None
    low, high = cell.interval
    half = (high - low) / 2
    passes_a_limit = cell.mean - half < 0 <= low or high <= 100 < cell.mean + half
    ends_at_a_limit = half > 0 and (low == 0 or high == 100)
    return passes_a_limit or ends_at_a_limit


def format_interval(cell: Cell, both_ends: bool = False) -> str:
    """Return ± half of a cell's interval, or both of its ends if they are asked for or needed."""
    assert cell.interval is not None
    low, high = cell.interval
    return f"[{low:.1f}, {high:.1f}]" if both_ends or needs_both_ends(cell) else f"±{(high - low) / 2:.1f}"


def _format_cell(cell: Cell | None) -> str:
    if cell is None:
        return ""
    return f"{cell.mean:,.0f}" if cell.interval is None else f"{cell.mean:.1f} {format_interval(cell)}"


def _lines(rows: list[Row], columns: list[str], published_format: str) -> list[list[str]]:
    """Return a line for each row, followed by one with the paper's values if it has any."""
    lines = []
    for row in rows:
        name = row.name if row.status == "done" else f"{row.name} ({row.status})"
        lines.append([name, *(_format_cell(row.metrics.get(column)) for column in columns)])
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


def confusion_grid(title: str, counts: Counter[tuple[str, str]]) -> Grid | None:
    """Return the counts of (reference, predicted) answer types as a matrix, or None if all answers are spans."""
    types = sorted({kind for pair in counts for kind in pair}, key=lambda kind: (kind != "span", len(kind), kind))
    lines = [[true, *(str(counts[true, predicted]) for predicted in types)] for true in types if true != "none"]
    return Grid(title, ["reference \\ predicted", *types], lines) if set(types) - {"span", "none"} else None


def _subtraction(claim: Claim) -> str:
    """Say which cell a claim subtracts from which, leaving out what the two have in common."""
    higher, lower = claim.higher, claim.lower

    def rows(cell: CellRef) -> str:
        return f"({cell.row} − {cell.minus})" if cell.minus else cell.row

    if higher.column == lower.column:
        return f"{rows(higher)} − {rows(lower)}"
    if higher.row == lower.row and not (higher.minus or lower.minus):
        return f"{higher.row}: {higher.column} − {lower.column}"
    return f"{rows(higher)} in {higher.column} − {rows(lower)} in {lower.column}"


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


def holm_note(claims: Sequence[Claim]) -> str | None:
    """Say how many claims are tested together, and which verdicts survive Holm's correction."""
    tested = [claim for claim in claims if claim.survives_holm is not None]
    if not tested:
        return None
    texts, survivors = Counter(claim.text for claim in tested), []
    for claim in (claim for claim in tested if claim.survives_holm):
        name = claim.text if texts[claim.text] == 1 else _subtraction(claim)
        survivors.append(f"{name} (contradicted)" if claim.verdict == "contradicted" else name)
    count = f"{len(survivors)} are" if len(survivors) > 1 else f"{len(survivors) or 'none'} is"
    listed = f": {'; '.join(survivors)}" if survivors else ""
    return f"Of the {len(tested)} claims that are tested, {count} decided after Holm's correction{listed}."


def claims_grid(table: Table) -> Grid:
    header = ["claim", "verdict", "computed as", "difference [95%]"]
    if any(claim.published is not None for claim in table.claims):
        header.append("published")
    return Grid(CLAIMS, header, [claim_line(claim)[: len(header)] for claim in table.claims], 3)


def _generated_grid(table: Table) -> Grid:
    """Return the counts of generated data. Rows that share their data share a line."""
    names = list(dict.fromkeys(name for row in table.rows for name in row.generated))
    rows_by_counts: dict[tuple[str, ...], list[str]] = {}
    for row in table.rows:
        if row.generated:
            counts = tuple(f"{row.generated[name]:,.0f}" if name in row.generated else "" for name in names)
            rows_by_counts.setdefault(counts, []).append(row.name)
    lines = [
        ["all rows" if len(rows) == len(table.rows) else "; ".join(rows), *counts]
        for counts, rows in rows_by_counts.items()
    ]
    return Grid("Generated data", ["", *names], lines)


def _cost_grid(table: Table) -> Grid:
    costs = {row.name: row.cost for row in table.rows if row.cost}
    seconds = {
        "minutes": [cost.seconds for cost in costs.values()],
        "of them scoring": [cost.scoring_seconds or 0 for cost in costs.values()],
        "shared upstream minutes": [cost.upstream_seconds for cost in costs.values()],
    }
    seconds = {name: column for name, column in seconds.items() if any(column)}
    kinds = list(dict.fromkeys(kind for cost in costs.values() for kind in cost.tokens))
    lines = []
    for index, (name, cost) in enumerate(costs.items()):
        memory = f"{cost.peak_memory_gb:.1f}" + (f" + {cost.peak_gpu_gb:.1f} GPU" if cost.peak_gpu_gb else "")
        minutes = (f"{column[index] / 60:.1f}" for column in seconds.values())
        tokens = (f"{cost.tokens[kind]:,.0f}" if kind in cost.tokens else "" for kind in kinds)
        lines.append([name, " / ".join(cost.hardware), *minutes, memory, *tokens])
    return Grid("Cost of one seed", ["", "hardware", *seconds, "peak GB", *(f"{k} tokens" for k in kinds)], lines, 2)


def _problem_notes(row: Row) -> list[str]:
    seeds, notes = f", over {len(row.seeds)} seeds" if len(row.seeds) > 1 else "", []
    for problem in row.problems:
        split = "" if problem.kind == audit.UNKNOWN else f", {problem.split}"
        notes.append(f"{row.name}{split}{seeds}. {audit.describe_ids(problem.kind, problem.ids, problem.count)}")
    return notes


def _join(seeds: Iterable[int]) -> str:
    return ", ".join(map(str, seeds))


def demo_notice(table: Table) -> str | None:
    """Return why a table gives no verdict, if that is because of its data or its profile."""
    if table.fictional:
        return "The data is fictional: this table shows the machinery, and gives no verdict on the paper."
    if table.profile == "demo":
        return "The demo profile only shows the machinery, so this table gives no verdict."
    return None


def version_notes(table: Table) -> list[str]:
    """Return a sentence for each library whose version was not the same in all of a table's steps."""
    rows: dict[str, dict[str, list[str]]] = {}  # by library and version
    for row in table.rows:
        for library, versions in row.cost.versions.items() if row.cost else ():
            for version in versions:
                rows.setdefault(library, {}).setdefault(version, []).append(row.name)
    notes = []
    for library, by_version in rows.items():
        if len(by_version) > 1:
            listed = " and ".join(f"{version} ({'; '.join(names)})" for version, names in by_version.items())
            notes.append(f"The rows were made under different versions of {library}, which can move scores: {listed}.")
    return notes


def _recorded_note(table: Table) -> str | None:
    if not table.recorded:
        return None
    if all(table.recorded.get(row.name) == row.seeds for row in table.rows if row.metrics):
        return "Nothing was trained: these are the recorded results."
    rows = "; ".join(f"{row} (seeds {_join(seeds)})" for row, seeds in table.recorded.items())
    return f"Read from recorded results, and not run here: {rows}."


def _setup_notes(table: Table) -> list[str]:
    lines = [f"Profile: {table.profile}.", demo_notice(table)]
    if table.overrides:
        lines.append(f"This is not the table as it is written. It was run with: {' '.join(table.overrides)}.")
    if len(table.precisions) > 1:
        precisions = " and ".join(table.precisions)
        lines.append(f"Its steps ran in different precisions, {precisions}, which moves scores too.")
    lines += [*version_notes(table), _recorded_note(table)]
    fewer = [
        f"{row.name} has {'only ' if set(row.seeds) < set(table.seeds) else ''}{_join(row.seeds)}"
        for row in table.rows
        if row.seeds not in ([], table.seeds)
    ]
    facts = {
        "Data": " / ".join(table.data),
        "Encoder": " / ".join(table.encoders),
        "Seeds": "; ".join([_join(table.seeds), *fewer]),
        "Paper": table.source,
    }
    lines += [f"{name}: {fact}." for name, fact in facts.items() if fact]
    if table.seeds:
        has_seeds = len(table.seeds) > 1 or any(len(row.seeds) > 1 for row in table.rows)
        over = "documents and seeds" if has_seeds else "documents; one seed leaves out training noise"
        lines.append(f"± is half of a 95% bootstrap interval over {over}.")
    if any(row.cost and row.cost.upstream_seconds for row in table.rows):
        lines.append("Upstream steps ran with one seed, so the intervals leave out their training noise.")
    return [line for line in lines if line] + table.notes


def blocks(table: Table) -> list[Grid | Notes]:
    """Return all of a table's grids and notes that are not empty, in the order in which they are shown."""
    table = table.for_display()
    grids = [
        Grid("Counts", ["", *table.counts], _lines(table.rows, table.counts, ",.0f") if table.counts else []),
        *score_grids(table),
        claims_grid(table),
        _generated_grid(table),
        _cost_grid(table),
    ]
    notes = [
        Notes("Several claims at once", list(filter(None, [holm_note(table.claims)]))),
        Notes("Missing and unusable output", [note for row in table.rows for note in _problem_notes(row)]),
        Notes("Rows that did not run", [f"{row.name}: {row.reason}" for row in table.rows if row.reason]),
        Notes("Set-up", _setup_notes(table)),
        Notes("Differences from the paper profile", table.differences),
    ]
    return [*(grid for grid in grids if grid.rows), *(block for block in notes if block.lines)]
