"""A table in the terminal, and as JSON, Markdown, CSV and LaTeX. In each, a row's name stays text."""

import re
from collections.abc import Iterable
from pathlib import Path

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from legal_nlp.files import to_json, write_json, write_text
from legal_nlp.tables.latex import to_latex
from legal_nlp.tables.layout import Grid, Notes, blocks
from legal_nlp.tables.table import Table
from legal_nlp.text.escaping import EXCEL, one_line, to_sheet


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


def markdown_text(text: str) -> str:
    # An underscore inside a word marks nothing, so config keys stay readable.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def markdown_block(block: Grid | Notes) -> list[str]:
    if isinstance(block, Notes):
        return [f"- {markdown_text(line)}" for line in block.lines]
    rule = ["---" if index < block.labels else "--:" for index in range(len(block.header))]
    header, *rows = ([markdown_text(cell) for cell in row] for row in [block.header, *block.rows])
    return [f"| {' | '.join(row)} |" for row in [header, rule, *rows]]


def to_markdown(table: Table) -> str:
    lines = [f"# {markdown_text(table.title)}"]
    for block in blocks(table):
        lines += ["", f"## {markdown_text(block.title)}", "", *markdown_block(block)]
    for plot in table.plots:
        lines += ["", f"![{markdown_text(plot.title)}]({plot.name}.svg)"]
    return "\n".join(lines) + "\n"


def sheet(table: Table) -> list[list[object]]:
    """A header, and a line for each row and column, unrounded."""
    made_by = [table.profile, " / ".join(table.data), " / ".join(table.encoders)]
    lines: list[list[object]] = [
        ["row", "status", "column", "mean", "low", "high", "published", "profile", "data", "encoder", "seeds"]
    ]
    for row in table.rows:
        seeds = " ".join(map(str, row.seeds or table.seeds))
        for column in dict.fromkeys([*row.metrics, *row.published]) or [""]:
            cell = row.metrics.get(column)
            figures = [cell.mean, *(cell.interval or (None, None))] if cell else [None] * 3
            lines.append([row.name, row.status, column, *figures, row.published.get(column), *made_by, seeds])
    return lines


def to_csv(table: Table) -> str:
    return to_sheet(sheet(table))


def write_table(table: Table, folder: Path) -> None:
    write_text(folder / "table.md", to_markdown(table))
    write_text(folder / "table.tex", to_latex(table))
    write_text(folder / "table.csv", to_csv(table), EXCEL)
    if table.plots:
        from legal_nlp.tables.plots import write_plots  # slow to import, and `score` prints through this module

        write_plots(table, folder)
    write_json(folder / "table.json", table)  # last, since `is_written` goes by it


def is_written(table: Table, folder: Path) -> bool:
    files = ["table.json", "table.md", "table.tex", "table.csv", *(f"{plot.name}.svg" for plot in table.plots)]
    whole = all((folder / file).is_file() for file in files)
    return whole and (folder / "table.json").read_bytes() == f"{to_json(table)}\n".encode()
