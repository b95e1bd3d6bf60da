"""A measured table's files, its report and its place in the index."""

import logging
from collections.abc import Mapping
from pathlib import Path

from legal_nlp.tables.examples import examples
from legal_nlp.tables.folders import claim_folders
from legal_nlp.tables.stored import StoredRun
from legal_nlp.tables.table import Table
from legal_nlp.tables.writers import is_written, write_table

log = logging.getLogger(__name__)


def write_files(table: Table, stored: Mapping[str, StoredRun], folders: list[Path]) -> bool:
    """`stored` has the first seed of each row that is in the runs folder. Returns whether anything was new."""
    if new := not all(is_written(table, folder) and (folder / "report.html").is_file() for folder in folders):
        from legal_nlp.tables.report import write_report  # slow to import

        write_report(table, stored, examples(table, stored), folders)
        for folder in folders:
            write_table(table, folder)
    log.info("The table and its report: %s", folders[0] / "report.html")
    return new


def publish(table: Table, stored: Mapping[str, StoredRun], runs: Path) -> list[Path]:
    """Under RUNS/tables. Returns the folders that now have the table."""
    folders = claim_folders(runs, table)
    if write_files(table, stored, folders) or not (runs / "tables" / "index.html").is_file():
        from legal_nlp.tables.report import write_index

        write_index(runs / "tables")
    return folders
