"""Write a table's files: JSON, Markdown, CSV, LaTeX, its plots and its report."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from legal_nlp.errors import UserError
from legal_nlp.files import check_output, to_json, write_json, write_text
from legal_nlp.tables.folders import prepare_folders
from legal_nlp.tables.render.latex import FIRST_LINE, to_latex
from legal_nlp.tables.render.markdown import to_markdown
from legal_nlp.tables.stored import StoredRun
from legal_nlp.tables.table import Table
from legal_nlp.text.escaping import EXCEL, to_sheet

log = logging.getLogger(__name__)


def sheet(table: Table) -> list[list[object]]:
    """Return a header, and a line of unrounded values for each row and column."""
    made_by = [table.profile, " / ".join(table.data), " / ".join(table.encoders)]
    lines: list[list[object]] = [
        ["row", "status", "column", "mean", "low", "high", "published", "profile", "data", "encoder", "seeds"]
    ]
    for row in table.rows:
        seeds = " ".join(map(str, row.seeds or table.seeds))
        for column in dict.fromkeys([*row.metrics, *row.published]) or [""]:
            cell = row.metrics.get(column)
            values = [cell.mean, *(cell.interval or (None, None))] if cell else [None] * 3
            lines.append([row.name, row.status, column, *values, row.published.get(column), *made_by, seeds])
    return lines


def draw_plots(table: Table) -> dict[str, str]:
    """Return each of the table's plots as SVG, by its name."""
    if not table.plots:
        return {}
    from legal_nlp.tables.render.plots import draw, to_svg  # matplotlib is slow to import

    return {plot.name: to_svg(draw, table, plot) for plot in table.plots}


def write_plots(plots: Mapping[str, str], folder: Path) -> None:
    for name, svg in plots.items():
        write_text(folder / f"{name}.svg", svg)


def write_table(table: Table, plots: Mapping[str, str], folder: Path) -> None:
    write_text(folder / "table.md", to_markdown(table))
    write_text(folder / "table.tex", to_latex(table))
    write_text(folder / "table.csv", to_sheet(sheet(table)), EXCEL)
    write_plots(plots, folder)
    write_json(folder / "table.json", table)  # last, since `_is_written` goes by it


def check_latex_output(path: Path) -> None:
    """Refuse to write a float over any file but an earlier one."""
    check_output(path, [])
    if path.is_file() and path.stat().st_size and not path.read_bytes().startswith(FIRST_LINE.encode()):
        raise UserError(
            f"{path} holds something other than a table of legal-nlp's, and would be lost. Name a new file."
        )


def write_latex(tables: Sequence[Table], path: Path) -> None:
    """Write one float with the tables side by side."""
    check_latex_output(path)
    write_text(path, to_latex(*tables))
    log.info("Wrote %s.", path)
    if absent := [row.name for table in tables for row in table.rows if row.status != "done"]:
        log.warning("It has no scores for the rows that did not run: %s.", "; ".join(absent))


def _is_written(table: Table, folder: Path) -> bool:
    files = ["report.html", "table.json", "table.md", "table.tex", "table.csv"]
    files += [f"{plot.name}.svg" for plot in table.plots]
    is_complete = all((folder / file).is_file() for file in files)
    return is_complete and (folder / "table.json").read_bytes() == f"{to_json(table)}\n".encode()


def write_files(table: Table, first_seeds: Mapping[str, StoredRun], folders: list[Path]) -> bool:
    """Write a table and its report to each folder, unless they are there already. Return whether they were written.

    `first_seeds` has the first seed of each row that is in the runs folder, for the report's curves and examples.
    """
    is_new = not all(_is_written(table, folder) for folder in folders)
    if is_new:
        from legal_nlp.tables.render.html import to_html  # slow to import

        plots = draw_plots(table)
        report = to_html(table, plots, first_seeds, links_to_index=folders[0].parents[1].name == "tables")
        for folder in folders:
            write_text(folder / "report.html", report)
            write_table(table, plots, folder)
    log.info("The table and its report: %s", folders[0] / "report.html")
    return is_new


def publish(table: Table, first_seeds: Mapping[str, StoredRun], runs: Path) -> list[Path]:
    """Write a table under RUNS/tables, and update the index there. Return the folders that now hold the table."""
    folders = prepare_folders(runs, table)
    if write_files(table, first_seeds, folders) or not (runs / "tables" / "index.html").is_file():
        from legal_nlp.tables.render.html import write_index

        write_index(runs / "tables")
    return folders
