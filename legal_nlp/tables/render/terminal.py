"""Print a table in the terminal."""

from collections.abc import Iterable

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from legal_nlp.tables.render.layout import Grid, Notes, blocks
from legal_nlp.tables.table import Table
from legal_nlp.text.escaping import one_line


def _console() -> Console:
    return Console(width=None if Console().is_terminal else 200, highlight=False)  # a file's lines need not fit


def print_grid(grid: Grid) -> None:
    title = Text(one_line(grid.title), style="bold")
    shown = rich.table.Table(title=title, title_justify="left", box=rich.box.SIMPLE_HEAD, show_edge=False)
    shown.collapse_padding, shown.pad_edge = True, False
    for index, heading in enumerate(grid.header):
        shown.add_column(Text(one_line(heading)), justify="left" if index < grid.labels else "right", overflow="fold")
    for row in grid.rows:
        shown.add_row(*(Text(one_line(cell)) for cell in row))
    _console().print(shown)


def print_table(table: Table) -> None:
    print_blocks(table.title, blocks(table))


def print_blocks(title: str, shown: Iterable[Grid | Notes]) -> None:
    console = _console()
    console.print(Text(one_line(title), style="bold underline"))
    for block in shown:
        console.print()
        if isinstance(block, Grid):
            print_grid(block)
        else:
            console.print(Text(block.title, style="bold"))
            for line in block.lines:
                console.print(Text(f"- {one_line(line)}"), soft_wrap=True)
