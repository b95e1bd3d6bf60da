"""A paper's table on the demo profile, as a newcomer sees it: one panel, the real result beside it, and what next."""

from dataclasses import replace

from legal_nlp.tables.folders import table_in
from legal_nlp.tables.recorded import recorded_tables
from legal_nlp.tables.render.layout import CLAIMS, Grid, Notes, blocks, claims_grid, score_grids
from legal_nlp.tables.render.terminal import print_blocks
from legal_nlp.tables.spec import SPECS
from legal_nlp.tables.table import Table


def is_demo_of_a_paper(table: Table) -> bool:
    return table.profile == "demo" and bool(table.source and table.panels) and (SPECS / f"{table.name}.yaml").is_file()


def _headline(table: Table, data: str) -> Grid:
    """The first panel, on the last of its splits."""
    grid = score_grids(table.shown)[len(table.panels[0].splits) - 1]
    return replace(grid, title=f"{data}: {grid.title}")


def print_first_look(table: Table) -> None:
    shown: list[Grid | Notes] = [_headline(table, "Fictional data")]
    shown += [block for block in blocks(table) if isinstance(block, Notes) or block.title == CLAIMS]
    folder = recorded_tables().get(table.name)
    if recorded := folder and table_in(folder):
        real = f"Real data, as recorded with profile={recorded.profile}"
        grids = [_headline(recorded, real), replace(claims_grid(recorded), title="The claims on that real data")]
        shown += [grid for grid in grids if grid.rows]
    print_blocks(table.title, shown)
    step = f"`legal-nlp table {table.name} profile=cpu{' --recorded' * bool(recorded)}`"
    print(f"\nNext, open this table's report.html for its other panels and examples, or try {step}.")
