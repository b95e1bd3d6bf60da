"""A batch on a Dask cluster: input files in, a folder of Parquet parts out, and a rerun skips the finished parts.

A partition is a table, a zip, or a run of single documents. Its results are cut into parts of `PART_DOCUMENTS`, each
of which is renamed into place when it is whole. Dask schedules the tasks and repeats those of a worker that dies. They
share nothing but the folder.

A CSV file cannot be entered in the middle, since its cells hold line breaks. But reading a row costs far less than
working on it. So several tasks share a large file by each reading all of it, and working on every nth part.
"""

import logging
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import filelock

from legal_nlp.documents.collection import NO_TEXT, STANDARD_INPUT, DocumentFinder, InputFile, RawDocument
from legal_nlp.documents.formats import TABLE_SUFFIXES
from legal_nlp.errors import UserError, escape_controls, require_extra
from legal_nlp.files import json_sha256, move_into_place, scratch_path
from legal_nlp.inference.batch import BatchJob
from legal_nlp.inference.operations import ExtractFields
from legal_nlp.inference.output.writers import ParquetWriter
from legal_nlp.progress import Progress

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger(__name__)

PART_DOCUMENTS = 5000  # which is the most work that a killed worker loses
PARTITION_FILES = 500  # single documents in a partition
LARGE_BYTES = 2**20  # from which a JSON, XML or text file is taken for a table, and is a partition of its own
MAX_TASKS_PER_FILE = 32
_PART = re.compile(r".*-([0-9a-f]{16})-\d+(?:-incomplete)?\.parquet")


@dataclass(frozen=True)
class Totals:
    """What a folder of parts holds, and what kept it from being whole."""

    rows: int
    failed: int  # documents that could not be read, each of which has a row with its error
    skipped: int  # files and sheets of no kind that is read
    unfinished: list[str] = field(default_factory=list)  # why some inputs were not read to their end


@dataclass(frozen=True)
class _Partition:
    files: Sequence[InputFile]
    key: str  # a hash of its files' names, sizes and times, and of the batch's settings

    def part(self, folder: Path, index: int) -> Path:
        stem = re.sub(r"\W", "_", Path(self.files[0].name).stem)[:40].lstrip("_") or "part"
        return folder / f"{stem}-{self.key}-{index:05}.parquet"


def _partitions(files: Sequence[InputFile], settings: object) -> Iterator[_Partition]:
    def is_collection(file: InputFile) -> bool:
        suffix = Path(file.name).suffix.lower()
        if suffix in (".json", ".xml", ".txt"):
            return file.size() >= LARGE_BYTES
        return suffix in (*TABLE_SUFFIXES, ".zip")

    def version(file: InputFile) -> object:
        path = Path(file.name)
        return [ascii(file.name), file.size(), path.stat().st_mtime_ns if path.exists() else None]

    groups: list[list[InputFile]] = []
    singles: list[InputFile] = []
    for file in files:
        if is_collection(file):
            groups.append([file])
        else:
            singles.append(file)
    groups += [singles[start : start + PARTITION_FILES] for start in range(0, len(singles), PARTITION_FILES)]
    return (_Partition(group, json_sha256([settings, list(map(version, group))])[:16]) for group in groups)


def _write_part(path: Path, documents: Iterable[RawDocument], batch: BatchJob[Any]) -> None:
    """Write one part. If a collection broke off in it, it gets another name, so that a rerun tries it again."""
    incomplete, is_whole = path.with_stem(f"{path.stem}-incomplete"), True
    scratch = scratch_path(path)
    with closing(ParquetWriter(scratch, batch, with_ids=True)) as writer:
        for processed in batch.run(documents):
            is_whole &= not processed.document.loses_rest
            writer.add(processed)
    incomplete.unlink(missing_ok=True)
    move_into_place(scratch, path if is_whole else incomplete)


def _write_parts(
    partition: _Partition, share: tuple[int, int], folder: Path, batch: BatchJob[Any], columns: Sequence[str], size: int
) -> tuple[int, list[str]]:
    """Write the missing parts whose index is `share[0]` modulo `share[1]`. It is the task that Dask runs.

    Returns the number of files that were skipped, and the errors that ended a collection early.
    """
    finder, unfinished = DocumentFinder(columns, ocr=batch.ocr), []

    def numbered() -> Iterator[tuple[int, RawDocument]]:
        for number, raw in enumerate(finder.read(partition.files)):
            if raw.document.loses_rest:
                unfinished.append(raw.document.error)
            yield number // size, raw

    for index, group in groupby(numbered(), key=lambda pair: pair[0]):
        path = partition.part(folder, index)
        if index % share[1] == share[0] and not path.exists():
            _write_part(path, (raw for _, raw in group), batch)
    return finder.skipped if share[0] == 0 else 0, unfinished


@contextmanager
def _claimed(folder: Path, partitions: Sequence[_Partition]) -> Iterator[None]:
    """Lock the folder, and refuse one that has anything but these partitions' parts, which would mix with them."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Name a new folder for the parts.")
    keys = {partition.key for partition in partitions}
    names = sorted(path.name for path in folder.glob("[!.]*"))
    if foreign := [name for name in names if not (match := _PART.fullmatch(name)) or match[1] not in keys]:
        raise UserError(
            f"{folder} has {len(foreign)} files that are not parts of these inputs as they are now, with these "
            f"options, such as {escape_controls(foreign[0])}. Move those away, or name a new folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder / ".lock", timeout=0):
            yield
            for scratch in folder.glob(".*.part"):  # of tasks that did not finish
                scratch.unlink(missing_ok=True)
    except filelock.Timeout as error:
        raise UserError(f"Another command is writing to {folder}. Wait for it, or name another folder.") from error


def _count_rows(folder: Path) -> tuple[int, int]:
    """Return the number of rows in the folder's parts, and of those that stand for a document that failed."""
    import pyarrow.parquet

    rows = failed = 0
    for path in folder.glob("[!.]*.parquet"):
        errors = pyarrow.parquet.ParquetFile(path).read(columns=["error"])["error"]
        rows += len(errors)
        failed += sum(error != NO_TEXT for error in errors.drop_null().to_pylist())
    return rows, failed


def write_parts(
    inputs: Sequence[str],
    folder: Path,
    batch: BatchJob[Any],
    client: "Client",
    columns: Sequence[str] = (),
    leave_out: Sequence[Path] = (),
) -> Totals:
    """Run a batch on a Dask cluster, and write its rows to `folder`. Every worker must see the same paths."""
    from distributed import KilledWorker, as_completed

    ParquetWriter.check_installed()
    if STANDARD_INPUT in inputs:
        raise UserError("Workers cannot read standard input. Save it as a file, and name that.")
    paths = [Path(name).expanduser().absolute() for name in inputs]
    if missing := [path for path in paths if not path.exists()]:
        raise UserError(f"{missing[0]} does not exist. Check the path.")
    folder = folder.expanduser().absolute()
    files = list(
        dict.fromkeys(DocumentFinder(columns, [folder, *leave_out], batch.ocr).list_files(list(map(str, paths))))
    )
    settings = [batch.settings(), list(batch.columns()), columns, PART_DOCUMENTS]
    partitions = list(_partitions(files, settings))
    skipped, unfinished = 0, set()
    with _claimed(folder, partitions):
        client.wait_for_workers(1)
        sizes = [sum(file.size() for file in partition.files) for partition in partitions]
        bytes_per_task = max(sum(sizes) / sum(client.nthreads().values()), 1)
        tasks = {}
        for partition, size in zip(partitions, sizes, strict=True):
            count = min(math.ceil(size / bytes_per_task), MAX_TASKS_PER_FILE) if len(partition.files) == 1 else 1
            for index in range(max(count, 1)):
                arguments = (partition, (index, max(count, 1)), folder, batch, columns, PART_DOCUMENTS)
                tasks[client.submit(_write_parts, *arguments, pure=False, priority=size)] = partition
        try:
            with Progress("partitions", len(tasks)) as progress:
                for task in as_completed(tasks):
                    try:
                        own_skipped, errors = task.result()
                    except KilledWorker:
                        own_skipped, errors = 0, [f"Each worker that tried {tasks[task].files[0].name} died."]
                    skipped += own_skipped
                    unfinished.update(errors)
                    progress.advance()
        finally:
            client.cancel(list(tasks))
        return Totals(*_count_rows(folder), skipped, sorted(unfinished))


@contextmanager
def connect(address: str | None = None, workers: int = 1) -> Iterator["Client"]:
    """Yield a client of the Dask scheduler at `address`, or else of a new cluster that listens on loopback only."""
    require_extra("dask", "Writing parts", "cryptography", "distributed", "pyarrow")
    from distributed import Client, LocalCluster

    logging.getLogger("distributed").setLevel(logging.WARNING)  # on import it asks for a line at every event
    if address:
        try:
            client = Client(address)
        except (OSError, ValueError) as error:
            raise UserError(f"No Dask scheduler answers at {address}: {error}") from error
        with client:
            yield client
        return
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        security=True,  # with a key made for this run, since whoever can connect can run code as this user
        silence_logs=logging.ERROR,
    )
    with cluster, Client(cluster) as client:
        yield client


def extract_parts(
    inputs: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    folder: str | os.PathLike[str],
    client: "Client",
    rows: str = "documents",
    columns: str | Sequence[str] = (),
    ocr: bool = False,
) -> Totals:
    """Extract the fields of many judgments on a Dask cluster, into a folder of Parquet parts.

    Args:
        inputs: files, folders, zips or tables. Every worker must see them, and `folder`, at the same paths.
        folder: where the parts go. Called again, this writes only the parts that the folder lacks.
        client: a `distributed.Client`. Give its workers one thread each.
        rows: what a row stands for: `documents`, `defendants` or `awards`.
        columns: the columns that hold a table's text, if that is unclear.
        ocr: whether scanned pages and pictures are read.

    Returns:
        The numbers of `rows`, of documents that `failed` and of files that were `skipped`, and under `unfinished` the
        errors that kept an input from being read to its end.
    """
    names = [os.fspath(name) for name in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    given = [columns] if isinstance(columns, str) else list(columns)
    totals = write_parts(names, Path(folder), BatchJob(ExtractFields(rows), ocr), client, given)
    for error in totals.unfinished:
        log.error("Not read to its end: %s", error)
    return totals
