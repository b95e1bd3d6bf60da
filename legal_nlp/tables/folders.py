"""Where a table is written, so that no run of it replaces another that the user may still want.

The table as it is written has RUNS/tables/NAME/PROFILE. One with overrides or recorded rows has PROFILE+TAG,
and is shown under PROFILE too for as long as there is no other.
"""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from legal_nlp.files import json_sha256
from legal_nlp.tables.table import Table, read_table

log = logging.getLogger(__name__)
PLANNED = "steps.json"  # in a table's folder, from before it runs: an unfinished table needs its steps too


def tag_of(overrides: Sequence[str]) -> str:
    return f"+{json_sha256(overrides)[:6]}" if overrides else ""


def table_folder(runs: Path, name: str, profile: str, overrides: Sequence[str] = ()) -> Path:
    return runs / "tables" / name / f"{profile}{tag_of(overrides)}"


def table_in(folder: Path) -> Table | None:
    return read_table(folder / "table.json") if (folder / "table.json").is_file() else None


def is_copy(folder: Path, table: Table) -> bool:
    return bool(table.variant) and folder.name == table.profile


def _keep_if_lost(folder: Path, new: Table) -> None:
    """Set aside a table that has a row which the new one lacks, or whose overrides are not known."""
    if (old := table_in(folder)) is None or is_copy(folder, old) or old.steps <= new.steps:
        return
    done = {row.name for row in new.rows if row.status == "done"}
    if old.overrides is None or any(row.status == "done" and row.name not in done for row in old.rows):
        aside = folder.with_name(f"{old.profile}{tag_of(sorted(old.steps))}")
        shutil.copytree(folder, aside, ignore=shutil.ignore_patterns(PLANNED), dirs_exist_ok=True)
        log.warning("The table that was here is kept in %s.", aside)


def claim_folders(runs: Path, table: Table) -> list[Path]:
    """Those to write the table to, its own first."""
    own, plain = (table_folder(runs, table.name, table.profile, each) for each in (table.variant, ()))
    _keep_if_lost(own, table)
    there = table_in(plain)
    free = there is None or is_copy(plain, there) or (there.overrides is None and there.steps == table.steps != set())
    return [own, plain] if own != plain and free else [own]
