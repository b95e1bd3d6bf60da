"""`python -m checks.claims` writes docs/claims.md from the recorded tables. A test checks that it is up to date."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import NamedTuple, get_args

from msgspec import structs

from legal_nlp.files import PROJECT, write_text
from legal_nlp.metrics.bootstrap import Estimate
from legal_nlp.tables.recorded import RESULTS, Results, read_results
from legal_nlp.tables.render.layout import Grid, Notes, claims_grid
from legal_nlp.tables.render.markdown import markdown_block, markdown_text
from legal_nlp.tables.spec import CellRef, ClaimSpec, Spec, read_spec
from legal_nlp.tables.statistics import ENOUGH_SEEDS, judge_claim, summarize_row
from legal_nlp.tables.table import FEW_SEEDS, Claim, Table, Verdict, read_table

PAGE = PROJECT / "docs" / "claims.md"
PAPERS = {
    "cjrc": ("The CJRC reader", "papers/cjrc.md"),
    "cail2020": ("TransformerG", "papers/transformer_g.md"),
    "dureader": ("BERT_Att", "papers/bert_att.md"),
    "summary": ("BERTSUM-XNTL", "papers/summarizer.md"),
}
OURS = "Ours: "  # opens a claim in a paper's table that the paper does not make
NO_INTERVAL = "only means recorded"
OPENING = """# The papers' claims

This page lists each claim that a table tests, with its [verdict](tables.md#intervals-and-verdicts). Those that
begin with "Ours", and those of our own recipes, are questions that the papers do not ask. Each paper's page lists the
rest of its claims, which no table tests.

{tally}

A difference is in points of the claim's metric, with its 95% interval, and "published" is the difference that the paper
reports. Where a table has too few seeds and other tables have recorded the same configs with enough, the verdict is
from those, and a line below says so. "Not measured" means that a row has not been run on real data, or lacks that
score. A difference has no interval if its table was recorded before the claim, and without each question's score.

All were measured on the `cpu` profile, with smaller models and less data than the papers had. So a verdict says whether
the effect shows at that size, and not whether the paper's score is right. Below each table are the data and
the encoder that we used, and the paper's. Its title links to the whole table, which lists every other setting that
differs.

`python -m checks.claims` writes this page from the recorded results."""


class RowRef(NamedTuple):
    table: str
    row: str


# For a row, the row of another table that has the same config, and whose scores by question are recorded.
SAME_CONFIG = {
    RowRef("cjrc-comparison", "the paper's reader"): RowRef("cjrc-augmentation", "without"),
    RowRef("cjrc-comparison", "the paper's reader with its three methods"): RowRef("cjrc-fgm", "with FGM"),
    RowRef("cjrc-pretraining", "plain 100%"): RowRef("cjrc-augmentation", "with generated questions"),
    RowRef("cjrc-pretraining", "pre-trained 100%"): RowRef("cjrc-fgm", "without FGM"),
}


class Evidence(NamedTuple):
    claim: Claim
    other_tables: list[str]  # those that decided it, if its own table could not


@cache
def specs() -> dict[str, Spec]:
    """Return the specs of the papers' tables and of our recipes, by name."""
    return {path.stem: read_spec(path) for path in sorted(PROJECT.glob("experiments/*/*.yaml"))}


@cache
def _results(table: str) -> Results:
    return read_results(PROJECT / RESULTS / table)


def rows_of(claim: ClaimSpec | Claim) -> set[str]:
    return {row for cell in (claim.higher, claim.lower) for row in (cell.row, cell.minus) if row}


def _from_scores(claim: ClaimSpec, spec: Spec, sources: Mapping[str, RowRef]) -> Claim:
    """Judge a claim from recorded scores by question. `sources` says where each of its rows is recorded."""
    columns = {spec.columns[cell.column] for cell in (claim.higher, claim.lower)}
    estimates: dict[CellRef, Estimate] = {}
    for row, source in sources.items():
        if by_seed := _results(source.table).get(source.row):
            estimates |= summarize_row(row, {}, columns, by_seed)[1]
    return judge_claim(claim, estimates)


def _difference_of_means(claim: ClaimSpec, table: Table) -> float | None:
    means = {(row.name, column): cell.mean for row in table.rows for column, cell in row.metrics.items()}
    try:
        higher, lower = (
            means[cell.row, cell.column] - (means[cell.minus, cell.column] if cell.minus else 0)
            for cell in (claim.higher, claim.lower)
        )
    except KeyError:
        return None
    return higher - lower


def from_own_table(claim: ClaimSpec, spec: Spec, table: Table) -> Claim:
    """Judge a claim from its own table's record, which may be older than the claim."""
    for recorded in table.claims:
        if recorded.interval and all(getattr(recorded, k) == getattr(claim, k) for k in ("higher", "lower", "margin")):
            return structs.replace(recorded, text=claim.text, published=claim.published)
    judged = _from_scores(claim, spec, {row: RowRef(table.name, row) for row in rows_of(claim)})
    difference = _difference_of_means(claim, table)
    if judged.interval or difference is None:
        return judged
    reason = FEW_SEEDS if len(table.seeds) < ENOUGH_SEEDS else NO_INTERVAL
    return structs.replace(judged, difference=difference, reason=reason)


def best_evidence(claim: ClaimSpec, spec: Spec, table: Table) -> Evidence:
    """Judge a claim from its own table, or from the same configs in other tables if only those can decide it."""
    own = from_own_table(claim, spec, table)
    rows = [RowRef(table.name, row) for row in rows_of(claim)]
    if own.verdict == "untested" and all(row in SAME_CONFIG for row in rows):
        judged = _from_scores(claim, spec, {row.row: SAME_CONFIG[row] for row in rows})
        if judged.verdict != "untested":
            return Evidence(judged, sorted({SAME_CONFIG[row].table for row in rows}))
    return Evidence(own, [])


def _paper(table: Table) -> str:
    return table.name.partition("-")[0]


def evidence_by_table() -> list[tuple[Table, list[Evidence]]]:
    """Return each recorded table that has claims, with the evidence on them. A paper's tables come before ours."""
    files = {name: PROJECT / RESULTS / name / "table.json" for name, spec in specs().items() if spec.claims}
    tables = [read_table(file) for file in files.values() if file.exists()]
    judged = []
    for table in sorted(tables, key=lambda table: ([*PAPERS].index(_paper(table)), not table.source)):
        spec = specs()[table.name]
        judged.append((table, [best_evidence(claim.for_profile(table.profile), spec, table) for claim in spec.claims]))
    return judged


def _link(text: str, table: str) -> str:
    return f"[{markdown_text(text)}](../{RESULTS.as_posix()}/{table}/table.md)"


def _grid(table: Table, claims: list[Claim]) -> Grid:
    """Return the grid of claims, with a difference also where it has no interval."""
    grid = claims_grid(structs.replace(table, claims=claims))
    lines = [
        line if claim.interval or claim.difference is None else [*line[:3], f"{claim.difference:+.1f}", *line[4:]]
        for claim, line in zip(claims, grid.rows, strict=True)
    ]
    return replace(grid, rows=lines)


def _section(table: Table, evidence: list[Evidence]) -> Iterator[str]:
    yield f"\n### {_link(table.title, table.name)}\n"
    yield from markdown_block(_grid(table, [claim for claim, _ in evidence]))
    yield ""
    for claim, other_tables in evidence:
        if other_tables:
            links = " and ".join(_link(name, name) for name in other_tables)
            yield f'- "{markdown_text(claim.text)}" is judged on the seeds of {links}.'
    encoders = f" Encoder: {' / '.join(table.encoders)}." if table.encoders else ""
    lines = [f"Here: {' / '.join(table.data)}.{encoders} Seeds: {len(table.seeds)}."]
    if there := [line.partition("there it is ")[2] for line in table.differences if "there it is " in line]:
        lines.append(f"The paper profile: {'. Encoder: '.join(there)}.")
    yield from markdown_block(Notes("", lines))


def _tally(tables: list[tuple[Table, list[Evidence]]]) -> Grid:
    counts: dict[str, Counter[str]] = {"the papers' claims": Counter(), "our questions": Counter()}
    for table, evidence in tables:
        for claim, _ in evidence:
            is_ours = claim.text.startswith(OURS) or not table.source
            counts["our questions" if is_ours else "the papers' claims"][claim.verdict] += 1
    verdicts = get_args(Verdict)
    return Grid("", ["", *verdicts], [[name, *(str(own[v]) for v in verdicts)] for name, own in counts.items()])


def page() -> str:
    tables = evidence_by_table()
    lines = [OPENING.format(tally="\n".join(markdown_block(_tally(tables))))]
    for paper, own in groupby(tables, lambda pair: _paper(pair[0])):
        title, path = PAPERS[paper]
        lines.append(f"\n## [{title}]({path})\n\nSee also [what no table tests]({path}#what-no-table-tests).")
        lines += [line for table, evidence in own for line in _section(table, evidence)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    write_text(PAGE, page())
