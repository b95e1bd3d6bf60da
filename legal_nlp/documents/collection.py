"""The documents in whatever a user names: a file, a folder, a zip, or a table with a judgment in each row.

Finding a document is cheap, and turning its bytes into text can be slow. So `DocumentFinder` yields `RawDocument`s,
which any process can decode.
"""

import logging
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from legal_nlp.documents import archives, formats
from legal_nlp.documents.cells import row_text
from legal_nlp.documents.columns import KNOWN_NAMES, TEXT_NAMES, NoTextColumnError, TextColumns, find_text_columns
from legal_nlp.documents.document import character_warnings, file_text
from legal_nlp.documents.limits import MAX_BYTES, MAX_CHARACTERS, check_length, check_size
from legal_nlp.documents.rows import InputRow
from legal_nlp.documents.tables import InputTable, has_tabbed_header, plain_name, read_tables
from legal_nlp.errors import UserError, escape_controls, require_extra
from legal_nlp.files import explaining, open_member, opened, size_of, to_json, zip_members

log = logging.getLogger(__name__)

STANDARD_INPUT = "-"
NO_TEXT = "the row has no text"  # which is no failure: exports list judgments that were not published
CUT_OFF = "its cell has just the 32,767 characters that a spreadsheet holds, so the export cut the text off"
MAX_LISTED = 20  # of a table's rows that have no text
_COLLECTION_SUFFIXES = (*formats.TABLE_SUFFIXES, ".zip")
_SKIP_REASONS = {".zip": "a zip within a zip", ".rtf": formats.RTF, ".ofd": formats.OFD}
_SKIP_REASONS |= dict.fromkeys(formats.IMAGE_SUFFIXES, "a picture. Give --ocr to read it")
_SYSTEM_FILES = {"__MACOSX", "Thumbs.db", "desktop.ini", "_SUCCESS", "_metadata", "_common_metadata"}
_ROW_NAME = re.compile(r"(.+)#((?:[^#]+!)?\d+)")


@dataclass(frozen=True)
class Document:
    """A document's text, or the reason that it has none."""

    name: str  # its path, which for a table's row ends in # and the row's number
    text: str = ""
    id: str | None = None  # of a table's row: its own, or else its number
    error: str = ""
    warnings: list[str] = field(default_factory=list)  # what the text is known to lack, and what is doubtful in it
    loses_rest: bool = field(default=False, repr=False)  # the error ends a collection, whose other documents are unread
    progress: float = field(default=1, repr=False, compare=False)  # the fraction of all the input that has been read

    @property
    def failed(self) -> bool:
        return self.error not in ("", NO_TEXT)

    def json_line(self, record: dict[str, Any]) -> str:
        """Return a line of `--json`: the document's name, its id if it is a table's row, and then the record."""
        names = {"document": self.name} | ({} if self.id is None else {"id": self.id})
        return to_json(names | record, indent=-1)


@dataclass(frozen=True)
class RawDocument:
    """A document that has been found, and not yet turned into text."""

    document: Document
    content: bytes | list[str] | None = None  # a file's bytes, or the text of a row's sections. None after an error
    where: str = ""  # how an error names it

    def decode(self, ocr: bool = False) -> Document:
        """Return the document with its text, or with the error that reading it gave."""
        if self.content is None:
            return self.document
        try:
            if isinstance(self.content, bytes):
                text, warnings = file_text(self.content, Path(self.where), ocr)
            else:
                text = row_text(self.content, self.where)
                warnings = character_warnings(text)
        except UserError as error:
            return replace(self.document, error=escape_controls(str(error)))
        if not text.strip():
            return replace(self.document, error=NO_TEXT)
        return replace(self.document, text=text, warnings=[*self.document.warnings, *warnings])

    def at(self, progress: float) -> "RawDocument":
        return RawDocument(replace(self.document, progress=progress), self.content, self.where)


class InputFile(NamedTuple):
    """A path that the user gave, or a file in a folder that they gave."""

    name: str
    found: bool = False  # in a folder, and not named by the user

    def size(self) -> int:
        path = Path(self.name)
        return path.stat().st_size if path.is_file() else 0


class _Source(NamedTuple):
    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    found: bool = False  # in a folder or a zip, and not named by the user
    size: int | None = None  # of a file in a zip, which is known without reading it


def _valid_unicode(name: str) -> str:
    """Write out the bytes of a file's name that are not UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _is_system_file(name: str) -> bool:
    """Return whether it is hidden, or is kept beside documents by Word, Windows, macOS or Spark."""
    parts = set(name.split("/")) - {".", ".."}
    return any(part.startswith((".", "~$")) or part in _SYSTEM_FILES for part in parts)


def _failure(name: str, message: str, loses_rest: bool = False) -> RawDocument:
    return RawDocument(Document(name, error=escape_controls(message), loses_rest=loses_rest))


class DocumentFinder:
    """Finds the documents in files and folders. A bad one is yielded with its error, and stops no other.

    `columns` name a table's text. `leave_out` are a command's own other files, which may lie among the documents.
    With `ocr`, pictures are documents too. `skipped` counts the files and sheets that were passed over.
    """

    def __init__(self, columns: Sequence[str] = (), leave_out: Collection[Path] = (), ocr: bool = False) -> None:
        if ocr:
            require_extra("ocr", "OCR", "rapidocr", "onnxruntime")
        self.columns, self.skipped = columns, 0
        self._suffixes = (*formats.DOCUMENT_SUFFIXES, *_COLLECTION_SUFFIXES, *(formats.IMAGE_SUFFIXES if ocr else ()))
        self._left_out = {path.resolve() for path in leave_out}

    def list_files(self, names: Sequence[str]) -> list[InputFile]:
        """List the folders among `names`, in order, so that a mistake shows before any work."""
        files = []
        for name in names:
            if name == STANDARD_INPUT or not Path(name).is_dir():
                files.append(InputFile(name))
                continue
            paths = sorted(self._walk(name), key=lambda path: path.split(os.sep))  # noqa: PTH206
            if not any(path.lower().endswith(self._suffixes) for path in paths):
                kinds = {_SKIP_REASONS.get(Path(path).suffix.lower()) for path in paths} - {None}
                fix = " ".join(sorted(f"It has {kind}." for kind in kinds)) or "Check the path."
                raise UserError(f"The folder {name} has no {', '.join(self._suffixes)} file. {fix}")
            files += [InputFile(path, found=True) for path in paths]
        return files

    def may_have_rows(self, name: str) -> bool:
        """Return whether the file may be or hold a table, whose rows have ids."""
        path = Path(_ROW_NAME.sub(r"\1", name))
        suffix = path.suffix.lower()
        if suffix == ".txt" and path.is_file():
            with suppress(OSError), path.open("rb") as file:  # reading it names the cause
                return self._is_tabbed(file, suffix)
        return suffix in (*_COLLECTION_SUFFIXES, ".xml") or (name == STANDARD_INPUT and bool(self.columns))

    def read(self, files: Sequence[InputFile]) -> Iterator[RawDocument]:
        """Yield the documents of those files, with their progress through all of them by size."""
        sizes = [file.size() + 1 for file in files]
        done, total = 0, sum(sizes)
        for file, size in zip(files, sizes, strict=True):
            for raw in self._read_path(*file):
                yield raw.at((done + size * raw.document.progress) / total)
            done += size

    def _is_tabbed(self, file: IO[bytes], suffix: str) -> bool:
        return suffix == ".txt" and has_tabbed_header(file, TEXT_NAMES | set(map(plain_name, self.columns)))

    def _walk(self, top: str) -> Iterator[str]:
        def unreadable(error: OSError) -> None:
            raise UserError(f"{error.filename}: {error.strerror}. Check the folder's permissions.") from error

        seen = set(self._left_out)
        for folder, folders, files in os.walk(top, onerror=unreadable, followlinks=True):
            seen.add(Path(folder).resolve())
            folders[:] = sorted(
                name for name in folders if not _is_system_file(name) and Path(folder, name).resolve() not in seen
            )
            # Joined as strings, a path keeps the ./ that it was given with.
            paths = (os.path.join(folder, name) for name in files if not _is_system_file(name))  # noqa: PTH118
            yield from (path for path in paths if not self._left_out or Path(path).resolve() not in self._left_out)

    def _skip(self, reason: str) -> None:
        self.skipped += 1
        log.warning("Skipped: %s", escape_controls(_valid_unicode(reason)))

    def _read_path(self, name: str, found: bool) -> Iterator[RawDocument]:
        path = Path(name).expanduser() if name.startswith("~/") else Path(name)
        row_name = _ROW_NAME.fullmatch(name)
        if name == STANDARD_INPUT:
            yield from self._read_standard_input()
        elif found and not path.is_file():
            self._skip(f"{name} is a broken link, or no ordinary file.")
        elif row_name and self.may_have_rows(name) and not path.exists():
            table, row = row_name.groups()
            matches = (raw for raw in self._read_path(table, found) if raw.document.name in (name, table))
            yield next(matches, _failure(name, f"{table} has no judgment in row {row}."))
        else:
            yield from self._read_source(_Source(name, partial(opened, path), found))

    def _read_standard_input(self) -> Iterator[RawDocument]:
        """Read standard input as one document, or as a table if a column is named."""
        with tempfile.TemporaryFile() if self.columns else nullcontext(sys.stdin.buffer) as file:
            if self.columns:
                shutil.copyfileobj(sys.stdin.buffer, file)
            yield from self._read_source(_Source(STANDARD_INPUT, lambda: nullcontext(file)))

    def _read_source(self, source: _Source) -> Iterator[RawDocument]:
        name, suffix = _valid_unicode(source.name), Path(source.name).suffix.lower()
        if source.found and (suffix not in self._suffixes or (suffix == ".zip" and source.size is not None)):
            self._skip(f"{name} is {_SKIP_REASONS.get(suffix, 'of no kind that is read')}.")
            return
        is_collection = suffix in _COLLECTION_SUFFIXES or (name == STANDARD_INPUT and bool(self.columns))
        last: RawDocument | None = None
        try:
            with explaining(name), source.open() as file:
                if suffix == ".zip":
                    documents = self._read_zip(source, file)
                elif is_collection or _is_xml_export(file, suffix) or self._is_tabbed(file, suffix):
                    documents = self._read_tables(source._replace(name=name), file)
                else:
                    documents = iter([_read_file(source._replace(name=name), file)])
                for last in documents:
                    yield last
        except UserError as error:
            message = str(error)
            if last and not isinstance(error, NoTextColumnError):
                message += f" Nothing after {last.document.name} was read."
            yield _failure(name, message, loses_rest=is_collection or last is not None)

    def _read_zip(self, source: _Source, file: IO[bytes]) -> Iterator[RawDocument]:
        size, is_empty = size_of(file), True
        for archive in archives.in_parts(file):
            for name, member in zip_members(archive):
                if _is_system_file(name):
                    continue
                packed = _Source(f"{source.name}/{name}", partial(open_member, archive, member), True, member.file_size)
                for raw in self._read_source(packed):
                    is_empty = False
                    yield raw.at((member.header_offset + raw.document.progress * member.compress_size) / size)
        if is_empty and not source.found:
            raise UserError(f"{source.name} holds no document. Check that this is the right file.")

    def _read_tables(self, source: _Source, file: IO[bytes]) -> Iterator[RawDocument]:
        """Read each sheet that has a text column of a usual name, or else guess one by its length.

        Guessing comes last, since a cover sheet may have long lines too. A table that the user did not name may be a
        list or an earlier result, so nothing is guessed there.
        """
        known, size = KNOWN_NAMES | set(map(plain_name, self.columns)), source.size or size_of(file)
        for guess in (False,) if source.found or self.columns else (False, True):
            unclear, any_read = [], False
            for table in read_tables(file, source.name, size, known):
                try:
                    layout = self._layout(table, guess)
                except NoTextColumnError as error:
                    unclear.append(str(error))
                else:
                    any_read = True
                    yield from table_documents(table, layout)
            if any_read:
                break
        else:
            unclear = unclear or [f"{source.name} is empty."]
            if not source.found:
                raise UserError(" ".join(unclear))
        for reason in unclear:
            self._skip(reason)

    def _layout(self, table: InputTable, guess: bool) -> TextColumns:
        if not table.sample:
            raise NoTextColumnError(f"{table.name} has no rows.")
        if not any(any(row.cells.values()) for row in table.sample) and table.sample[0].problem:
            raise UserError(f"{table.place(table.sample[0])}: {table.sample[0].problem}.")
        layout = find_text_columns(table, self.columns, guess)
        if guess or (not self.columns and len(table.sample) > 1):
            log.info("%s", escape_controls(f"{table.name}: the text is read from {layout.listed()}."))
        return layout


def _is_xml_export(file: IO[bytes], suffix: str) -> bool:
    if suffix != ".xml":
        return False
    opening = file.read(4096)
    file.seek(0)
    return not formats.WORD_XML.search(opening.decode("latin-1"))


def _read_file(source: _Source, file: IO[bytes]) -> RawDocument:
    where, size = "standard input" if source.name == STANDARD_INPUT else source.name, source.size or 0
    check_size(where, size)
    if where.lower().endswith(".txt") and size > 8 * MAX_CHARACTERS:  # a zip may have thousands, so none is unpacked
        check_length(where, size)
    return RawDocument(Document(source.name), file.read(min(size or MAX_BYTES, MAX_BYTES) + 1), where)


def row_document(table: InputTable, layout: TextColumns, row: InputRow) -> RawDocument:
    """Return the document in one row of a table."""
    is_only_record = table.unit == "record" and len(table.sample) == 1
    name = table.file if is_only_record else f"{table.file}#{table.key(row)}"
    # Where other rows have ids, the # keeps a row's number from being taken for one of those.
    number = f"#{table.key(row)}" if layout.id else table.key(row)
    document = Document(name, id=layout.id_of(row).encode(errors="replace").decode() or number, progress=row.progress)
    if row.problem:
        return RawDocument(replace(document, error=escape_controls(f"{table.place(row)}: {row.problem}.")))
    sections = layout.sections_of(row)
    if not sections:
        return RawDocument(replace(document, error=NO_TEXT))
    document.warnings.extend(row.warnings)
    if layout.is_cut_off(row):
        document.warnings.append(CUT_OFF)
    return RawDocument(document, sections, table.place(row))


def table_documents(table: InputTable, layout: TextColumns) -> Iterator[RawDocument]:
    """Yield the document in each row, and then log which rows had no text."""
    count, empty, listed = 0, 0, []
    for row in table.rows:
        raw = row_document(table, layout, row)
        yield raw
        count += 1
        if raw.document.error == NO_TEXT:
            empty += 1
            if empty <= MAX_LISTED + 1:
                listed.append(str(row.number) if empty <= MAX_LISTED else "...")
    if empty == count:
        raise NoTextColumnError(f"{table.name} has no text in {layout.listed()}. Its columns are: {table.listed()}.")
    if empty:
        name = escape_controls(table.name)
        log.warning("%s has no text in %d of its %d %ss: %s", name, empty, count, table.unit, ", ".join(listed))


def log_warnings(document: Document) -> Document:
    """Log what the document is known to lack, and return it."""
    for warning in document.warnings:
        log.warning("%s: %s.", escape_controls(document.name), warning)
    return document


def read_documents(path: str | Path, columns: Sequence[str] = (), ocr: bool = False) -> Iterator[Document]:
    """Yield each document of a file, a folder, a zip or a table, one at a time.

    `columns` name the columns that hold a table's text, if that is unclear. With `ocr`, scanned pages and pictures
    are read too. A document that cannot be read has an `error` and no text, and stops no other.
    """
    finder = DocumentFinder([columns] if isinstance(columns, str) else columns, ocr=ocr)
    files = finder.list_files([str(Path(path).expanduser())])
    return (log_warnings(raw.decode(ocr)) for raw in finder.read(files))
