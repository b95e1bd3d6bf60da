"""A measured table's files, its report and its place in the index."""

import logging
from collections.abc import Mapping
from pathlib import Path

from legal_nlp.tables.examples import Examples, examples
from legal_nlp.tables.folders import claim_folders
from legal_nlp.tables.report import write_index, write_report
from legal_nlp.tables.stored import StoredRun
from legal_nlp.tables.table import Table
from legal_nlp.tables.writers import write_table

log = logging.getLogger(__name__)


def write_files(table: Table, stored: Mapping[str, StoredRun], folders: list[Path]) -> Examples:
    """`stored` has the first seed of each row that is in the runs folder."""
    for folder in folders:
        write_table(table, folder)
    write_report(table, stored, shown := examples(table, stored), folders)
    log.info("Wrote the table, and its report: %s", folders[0] / "report.html")
    return shown


def publish(table: Table, stored: Mapping[str, StoredRun], runs: Path) -> tuple[Examples, list[Path]]:
    """Under RUNS/tables. Returns the report's examples, and the folders that now have the table."""
    folders = claim_folders(runs, table)
    shown = write_files(table, stored, folders)
    write_index(runs / "tables")
    return shown, folders
