"""One operation on many documents, in this process or in several. A bad document stops no other.

The calling process finds the documents and hands the results on in order. Decoding a file and the operation itself
happen in `BatchJob.work`, which is the same code in this process, in a worker of `--jobs`, and on a Dask cluster.
"""

import gc
import hashlib
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic

import msgspec

from legal_nlp import __version__, judgments
from legal_nlp.documents.collection import Document, RawDocument
from legal_nlp.errors import UserError, escape_controls, exhaustion
from legal_nlp.inference.journal import Journal
from legal_nlp.inference.operations import Operation, Result
from legal_nlp.judgments.records import Section
from legal_nlp.judgments.tables import Row

CHUNKS_PER_WORKER = 4  # that are in hand at once, so that no worker waits and memory stays flat
CHUNK_CHARACTERS = 500_000  # at which a chunk of documents is sent even if it is not full


@dataclass(frozen=True)
class _Work(Generic[Result]):
    """What is learnt from a document's content. Workers send it, and the journal stores it, as JSON."""

    result: Result | None = None
    error: str = ""
    warnings: list[str] = field(default_factory=list)
    text: str = ""
    sections: list[Section] = field(default_factory=list)


@dataclass(frozen=True)
class Processed(Generic[Result]):
    """A document with its result, which is None if the document has an error."""

    document: Document  # it has its text only if the batch keeps texts
    result: Result | None = None
    sections: Sequence[Section] = ()  # likewise


@dataclass(frozen=True)
class BatchJob(Generic[Result]):
    """An operation, and how documents are read for it. `keep_text` returns each text and its sections as well."""

    operation: Operation[Result]
    ocr: bool = False
    keep_text: bool = False

    def settings(self) -> bytes:
        """Return all that a document's result depends on besides its content."""
        operation = self.operation
        return msgspec.json.encode([__version__, operation.command, operation.settings(), self.ocr, self.keep_text])

    def columns(self, with_ids: bool = True) -> dict[str, type]:
        """Return the type of each column of a table of results."""
        names: dict[str, type] = {"document": str, "id": str} if with_ids else {"document": str}
        return names | self.operation.columns() | {"error": str}

    def rows(self, processed: Processed[Result]) -> list[Row]:
        """Return a document's rows in a table of results. One with an error has one row, which says so."""
        document = processed.document
        names: Row = {"document": document.name, "id": document.id}
        if processed.result is None:
            return [names | {"error": document.error}]
        return [names | row for row in self.operation.rows(processed.result)]

    def work(self, raw: RawDocument) -> bytes:
        """Decode one document and run the operation on it."""
        self.operation.prepare()
        try:
            document = raw.decode(self.ocr)
            work: _Work[Result] = _Work(error=document.error)
            if not document.error:
                work = _Work(self.operation.run(document), warnings=document.warnings)
            if self.keep_text and not document.error:
                work = replace(work, text=document.text, sections=judgments.extract(document.text).sections)
            return msgspec.json.encode(work)
        except Exception as error:  # among millions of documents, a fault that one brings out must not end the run
            if exhaustion(error) or isinstance(error, ImportError):
                raise
            message = f"{raw.where} could not be processed: {type(error).__name__}: {error}"
            return msgspec.json.encode(_Work(error=escape_controls(message)))

    def run(
        self, documents: Iterable[RawDocument], jobs: int = 1, journal: Journal | None = None
    ) -> Generator[Processed[Result], None, None]:
        """Yield each document's result, in order. `jobs` processes share the work that `journal` does not hold."""
        settings = self.settings()
        decoder = msgspec.json.Decoder(_Work[self.operation.result_type])  # type: ignore[name-defined]
        items = (_Item(raw) for raw in documents)
        if journal:
            items = (item.looked_up(journal, settings) for item in items)
        for item in _in_workers(self, items, jobs) if jobs > 1 else _in_this_process(self, items):
            if item.work is None:
                yield Processed(item.raw.document)
                continue
            work = decoder.decode(item.work)
            if journal and item.key and not work.error:  # an error names its document, and may not happen again
                journal.save(item.key, item.work)
            document = replace(item.raw.document, text=work.text, error=work.error, warnings=work.warnings)
            yield Processed(document, work.result, work.sections)


@dataclass
class _Item:
    """A document on its way through a batch."""

    raw: RawDocument
    work: bytes | None = None
    key: bytes | None = None  # under which the journal is to store the work

    @property
    def is_pending(self) -> bool:
        return self.work is None and self.raw.content is not None

    def looked_up(self, journal: Journal, settings: bytes) -> "_Item":
        """Take the work from the journal. It is found by content, so that a changed document is done anew."""
        raw = self.raw
        if raw.content is None:
            return self
        digest = hashlib.sha256(settings + ascii(raw.document.warnings).encode())
        if isinstance(raw.content, bytes):
            digest.update(ascii(Path(raw.where).suffix).encode())  # which decides how some content is read
            digest.update(raw.content)
        else:
            digest.update("\0".join(raw.content).encode("utf-16", "surrogatepass"))
        work = journal.load(digest.digest())
        return _Item(raw, work, key=None if work else digest.digest())


def _in_this_process(batch: BatchJob[Result], items: Iterable[_Item]) -> Iterator[_Item]:
    for item in items:
        if item.is_pending:
            item.work = batch.work(item.raw)
        yield item


def _chunks(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    """Group items for the workers. A file that may be slow to decode, such as a PDF, ends its chunk."""
    chunk: list[_Item] = []
    characters = 0
    for item in items:
        chunk.append(item)
        content = item.raw.content or []
        characters += len(content) if isinstance(content, bytes) else sum(map(len, content))
        is_slow = isinstance(content, bytes) and not item.raw.where.lower().endswith(".txt")
        if len(chunk) == size or characters >= CHUNK_CHARACTERS or is_slow:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _in_workers(batch: BatchJob[Result], items: Iterable[_Item], jobs: int) -> Iterator[_Item]:
    """Yield the items in order with their work, which `jobs` processes do a few chunks ahead."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # A forked copy of a process that has started threads, as torch does, can hang.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker, (max(cores // jobs, 1),))
    in_hand: deque[tuple[list[_Item], Future[list[bytes]] | None]] = deque()

    def oldest() -> list[_Item]:
        chunk, future = in_hand.popleft()
        pending = [item for item in chunk if item.is_pending]
        for item, work in zip(pending, future.result() if future else [], strict=True):
            item.work = work
        return chunk

    try:
        for chunk in _chunks(items, batch.operation.chunk_size):
            pending = [item.raw for item in chunk if item.is_pending]
            in_hand.append((chunk, pool.submit(_work_on_chunk, batch, pending) if pending else None))
            if len(in_hand) >= CHUNKS_PER_WORKER * jobs:
                yield from oldest()
        while in_hand:
            yield from oldest()
    except BrokenProcessPool as error:
        raise UserError(
            "A worker process ended without a word, as one does when the system kills it for want of memory. "
            "Run the command again, with fewer --jobs."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(threads: int) -> None:
    """Set a worker up: its share of the cores, no Ctrl-C while it is idle, and no life after its parent's."""

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    gc.set_threshold(100_000)  # as the command's own process has it


def _work_on_chunk(batch: BatchJob[Result], documents: Sequence[RawDocument]) -> list[bytes]:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # so that Ctrl-C does not wait for a long scan
    try:
        return [batch.work(raw) for raw in documents]
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
