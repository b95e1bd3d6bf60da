"""Choose the folders that a table is written to, so that it replaces no table that the user may still want.

A plain run of a spec goes to RUNS/tables/NAME/PROFILE. A run with overrides or recorded rows goes to PROFILE+TAG, so
that it never replaces the plain one. It is also copied to PROFILE for as long as that folder is free.
"""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from legal_nlp.files import json_sha256
from legal_nlp.tables.table import Table, table_in

log = logging.getLogger(__name__)

PLANNED_STEPS = "steps.json"  # written before a table runs, so that an unfinished table's steps are kept too


def tag_of(overrides: Sequence[str]) -> str:
    return f"+{json_sha256(overrides)[:6]}" if overrides else ""


def table_folder(runs: Path, name: str, profile: str, overrides: Sequence[str] = ()) -> Path:
    return runs / "tables" / name / f"{profile}{tag_of(overrides)}"


def is_copy(folder: Path, table: Table) -> bool:
    """Return whether `folder` holds only the copy of a table whose own folder has a tag."""
    return bool(table.variant) and folder.name == table.profile


def _back_up_if_lost(folder: Path, new: Table) -> None:
    """Copy aside the table in `folder` if it has a row that the new one lacks, or if its overrides are unknown."""
    old = table_in(folder)
    if old is None or is_copy(folder, old) or old.steps <= new.steps:
        return
    lost_rows = {row.name for row in old.done_rows} - {row.name for row in new.done_rows}
    if lost_rows or old.overrides is None:
        backup = folder.with_name(f"{old.profile}{tag_of(sorted(old.steps))}")
        shutil.copytree(folder, backup, ignore=shutil.ignore_patterns(PLANNED_STEPS), dirs_exist_ok=True)
        log.warning("The table that was here is kept in %s.", backup)


def prepare_folders(runs: Path, table: Table) -> list[Path]:
    """Return the folders to write a table to, its own first. A table there that would be lost is copied aside."""
    own = table_folder(runs, table.name, table.profile, table.variant)
    plain = table_folder(runs, table.name, table.profile)
    _back_up_if_lost(own, table)
    if own == plain:
        return [own]
    old = table_in(plain)
    if old is None or is_copy(plain, old):
        return [own, plain]
    is_same_run = old.overrides is None and bool(old.steps) and old.steps == table.steps
    return [own, plain] if is_same_run else [own]
