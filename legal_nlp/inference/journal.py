"""The work that a batch has finished, kept in a hidden file beside its results so that it can resume."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from legal_nlp.errors import UserError
from legal_nlp.files import create_like

log = logging.getLogger(__name__)


class Journal:
    """A store of bytes by key, of which each is safe from a crash of the program as soon as it is saved."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # The lock keeps a second command off the same file. With it, this mode needs no shared memory.
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, results BLOB)"
        )

    def count(self) -> int:
        return self._database.execute("SELECT count(*) FROM results").fetchone()[0]

    def load(self, key: bytes) -> bytes | None:
        row = self._database.execute("SELECT results FROM results WHERE key = ?", [key]).fetchone()
        return row[0] if row else None

    def save(self, key: bytes, value: bytes) -> None:
        self._database.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", [key, value])


@contextmanager
def open_journal(output: Path) -> Iterator[Journal]:
    """Open the journal for a file of results, with what an earlier run left. It is deleted if the block succeeds."""
    path = output.with_name(f".{output.name}.journal")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        create_like(path, output)
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            journal = Journal(database)
            if count := journal.count():
                log.info("Going on from an earlier run, which kept the results of %d documents.", count)
            try:
                yield journal
            except BaseException:
                if not journal.count():
                    database.close()
                    path.unlink()
                raise
    except (sqlite3.Error, msgspec.DecodeError) as error:
        if "locked" in str(error):
            raise UserError(f"Another command is writing {output}. Wait for it, or name another file.") from error
        raise UserError(f"{path} cannot be used: {error}. Free some space, or delete it to start anew.") from error
    path.unlink()
