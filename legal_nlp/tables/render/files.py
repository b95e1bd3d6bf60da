"""A measured table's files, its report and its place in the index."""

import logging
from collections.abc import Mapping
from pathlib import Path

from legal_nlp.files import to_json, write_json, write_text
from legal_nlp.tables.folders import claim_folders
from legal_nlp.tables.render.examples import examples
from legal_nlp.tables.render.latex import to_latex
from legal_nlp.tables.render.markdown import to_markdown
from legal_nlp.tables.stored import StoredRun
from legal_nlp.tables.table import Table
from legal_nlp.text.escaping import EXCEL, to_sheet

log = logging.getLogger(__name__)


def write_files(table: Table, stored: Mapping[str, StoredRun], folders: list[Path]) -> bool:
    """`stored` has the first seed of each row that is in the runs folder. Returns whether anything was new."""
    if new := not all(is_written(table, folder) and (folder / "report.html").is_file() for folder in folders):
        from legal_nlp.tables.render.html import write_report  # slow to import

        write_report(table, stored, examples(table, stored), folders)
        for folder in folders:
            write_table(table, folder)
    log.info("The table and its report: %s", folders[0] / "report.html")
    return new


def publish(table: Table, stored: Mapping[str, StoredRun], runs: Path) -> list[Path]:
    """Under RUNS/tables. Returns the folders that now have the table."""
    folders = claim_folders(runs, table)
    if write_files(table, stored, folders) or not (runs / "tables" / "index.html").is_file():
        from legal_nlp.tables.render.html import write_index

        write_index(runs / "tables")
    return folders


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
        from legal_nlp.tables.render.plots import write_plots  # slow to import, and `score` prints through this module

        write_plots(table, folder)
    write_json(folder / "table.json", table)  # last, since `is_written` goes by it


def is_written(table: Table, folder: Path) -> bool:
    files = ["table.json", "table.md", "table.tex", "table.csv", *(f"{plot.name}.svg" for plot in table.plots)]
    whole = all((folder / file).is_file() for file in files)
    return whole and (folder / "table.json").read_bytes() == f"{to_json(table)}\n".encode()
