"""The results of a batch that has not finished, kept beside its CSV file, so that it can go on from there."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from types import GenericAlias

import msgspec

from legal_nlp import __version__
from legal_nlp.errors import UserError
from legal_nlp.inference.batch import Job, Result

log = logging.getLogger(__name__)


def _remembering(job: Job[Result], database: sqlite3.Connection) -> Job[Result]:
    """A result is found again by its document's text and by the job, so a changed file or question is done anew."""
    settings = msgspec.json.encode([__version__, job.kind.__name__, job.settings])
    decoder = msgspec.json.Decoder(GenericAlias(list, job.kind))

    def work(text: str) -> Sequence[Result]:
        key = hashlib.sha256(settings + text.encode()).digest()
        if kept := database.execute("SELECT results FROM results WHERE key = ?", [key]).fetchone():
            return decoder.decode(kept[0])
        results = job.work(text)
        database.execute("INSERT INTO results VALUES (?, ?)", [key, msgspec.json.encode(results)])
        return results

    return replace(job, work=work)


def _count(database: sqlite3.Connection) -> int:
    return database.execute("SELECT count(*) FROM results").fetchone()[0]


@contextmanager
def resumable(job: Job[Result], sheet: Path) -> Iterator[Job[Result]]:
    """The same job, which keeps each result until the block succeeds, and uses those that an earlier run kept."""
    path = sheet.with_name(f".{sheet.name}.journal")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            # The lock keeps a second command off the same file. With it, this mode needs no shared memory.
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, results BLOB)"
            )
            if kept := _count(database):
                log.info("Going on from an earlier run, which kept the results of %d documents.", kept)
            try:
                yield _remembering(job, database)
            except BaseException:
                if not _count(database):
                    database.close()
                    path.unlink()
                raise
    except (sqlite3.Error, msgspec.DecodeError) as error:
        if "locked" in str(error):
            raise UserError(f"Another command is writing {sheet}. Wait for it, or name another file.") from error
        raise UserError(f"{path} cannot be used: {error}. Free some space, or delete it to start anew.") from error
    path.unlink()
