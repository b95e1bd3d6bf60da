"""Print a table in the terminal. Users' text is shown as text, and never read as markup or escape codes."""

from collections.abc import Iterable
from dataclasses import replace

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from legal_nlp.tables.render.layout import CLAIMS, Grid, Notes, blocks, claims_grid, score_grids
from legal_nlp.tables.table import Table
from legal_nlp.text.escaping import one_line


def _console() -> Console:
    return Console(width=None if Console().is_terminal else 200, highlight=False)  # a file's lines need not fit


def print_grid(grid: Grid) -> None:
    title = Text(one_line(grid.title), style="bold")
    table = rich.table.Table(title=title, title_justify="left", box=rich.box.SIMPLE_HEAD, show_edge=False)
    table.collapse_padding, table.pad_edge = True, False
    for index, heading in enumerate(grid.header):
        table.add_column(Text(one_line(heading)), justify="left" if index < grid.labels else "right", overflow="fold")
    for row in grid.rows:
        table.add_row(*(Text(one_line(cell)) for cell in row))
    _console().print(table)


def _print_blocks(title: str, content: Iterable[Grid | Notes]) -> None:
    console = _console()
    console.print(Text(one_line(title), style="bold underline"))
    for block in content:
        console.print()
        if isinstance(block, Grid):
            print_grid(block)
        else:
            console.print(Text(block.title, style="bold"))
            for line in block.lines:
                console.print(Text(f"- {one_line(line)}"), soft_wrap=True)


def print_table(table: Table) -> None:
    _print_blocks(table.title, blocks(table))


def _headline(table: Table, data: str) -> Grid:
    """Return the first panel, on the last of its splits."""
    grid = score_grids(table.for_display())[len(table.panels[0].splits) - 1]
    return replace(grid, title=f"{data}: {grid.title}")


def print_demo_summary(table: Table, recorded: Table | None) -> None:
    """Print a paper's demo table in short: one panel, the `recorded` result on real data, and what to try next."""
    content: list[Grid | Notes] = [_headline(table, "Fictional data")]
    content += [block for block in blocks(table) if isinstance(block, Notes) or block.title == CLAIMS]
    command = f"legal-nlp table {table.name} profile=cpu"
    if recorded:
        content.append(_headline(recorded, f"Real data, as recorded with profile={recorded.profile}"))
        if recorded.claims:
            content.append(replace(claims_grid(recorded), title="The claims on that real data"))
        command += " --recorded"
    _print_blocks(table.title, content)
    print(f"\nNext, open this table's report.html for its other panels and examples, or try `{command}`.")
