"""The documents in whatever a user names: a file, a folder, a zip, or a table with a judgment in each row."""

import logging
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from legal_nlp.documents import SUFFIXES, TABLES, WORD_XML, archives, document_text
from legal_nlp.documents.columns import KNOWN, OF_TEXT, Layout, NoTextError, layout_of
from legal_nlp.documents.limits import MOST_BYTES, MOST_CHARACTERS, check_length, check_size
from legal_nlp.documents.records import Row
from legal_nlp.documents.tables import Table, has_tabbed_header, plain_name, read_tables
from legal_nlp.errors import UserError
from legal_nlp.files import explaining, open_member, opened, size_of, zip_members

log = logging.getLogger(__name__)

STANDARD_INPUT = "-"
READ = (*SUFFIXES, *TABLES, ".zip")
NO_TEXT = "the row has no text"
MOST_NAMED = 20  # of the rows that have none
_NOT_READ = {".zip": "a zip within a zip", ".rtf": "RTF. Open it in Word or WPS, and save it as .docx"}
_ONE_ROW = re.compile(r"(.+)#((?:[^#]+!)?\d+)")


@dataclass(frozen=True)
class Document:
    name: str  # its path, which for a table's row ends in # and the row's number
    text: str = ""
    id: str | None = None  # of a table's row: its own, or else its number
    error: str = ""  # why it has no text. `NO_TEXT` is no failure: exports list judgments that were not published
    share: float = field(default=1, repr=False, compare=False)  # of all the input that has been read


class _Source(NamedTuple):
    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    found: bool = False  # in a folder or a zip, and not named by the user
    size: int | None = None  # where it is known without reading


def _unicode(name: str) -> str:
    """A file's name need not be."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _is_litter(name: str) -> bool:
    """Hidden files, and those that Word, Windows and macOS keep beside documents."""
    parts = set(name.split("/")) - {".", ".."}
    return any(part.startswith((".", "~$")) or part in ("__MACOSX", "Thumbs.db", "desktop.ini") for part in parts)


def _in_parts(parts: Iterable[tuple[float, Iterator[Document]]], total: float) -> Iterator[Document]:
    """Each part's shares become shares of the whole, by its weight."""
    done = 0.0
    for weight, documents in parts:
        yield from (replace(each, share=(done + weight * each.share) / total) for each in documents)
        done += weight


class Reader:
    """A bad document is given with its error, and stops no other. `skipped` counts the files that are not read."""

    def __init__(self, columns: Sequence[str] = (), leave_out: Collection[Path] = ()) -> None:
        """`leave_out` are a command's own other files, which may lie in a folder of documents."""
        self.columns, self.skipped = columns, 0
        self.may_give_rows = bool(columns)  # of tables, which have ids. `read` settles it before the first document
        self._left_out = {path.resolve() for path in leave_out}

    def _is_tabbed(self, file: IO[bytes], suffix: str) -> bool:
        return suffix == ".txt" and has_tabbed_header(file, OF_TEXT | set(map(plain_name, self.columns)))

    def _may_have_rows(self, name: str) -> bool:
        path = Path(_ONE_ROW.sub(r"\1", name))
        if (suffix := path.suffix.lower()) == ".txt" and path.is_file():
            with suppress(OSError), path.open("rb") as file:  # reading it names the cause
                return self._is_tabbed(file, suffix)
        return suffix in (*TABLES, ".xml", ".zip")

    def _files_in(self, folder: str) -> Iterator[str]:
        def unreadable(error: OSError) -> None:
            raise UserError(f"{error.filename}: {error.strerror}. Check the folder's permissions.") from error

        seen = set()
        for inside, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
            seen.add(os.path.realpath(inside))
            folders[:] = sorted(f for f in folders if not _is_litter(f) and str(Path(inside, f).resolve()) not in seen)
            paths = (os.path.join(inside, name) for name in files if not _is_litter(name))  # noqa: PTH118 (keeps ./)
            yield from (path for path in paths if not self._left_out or Path(path).resolve() not in self._left_out)

    def read(self, names: Sequence[str]) -> Iterator[Document]:
        """Folders are listed at once, so that a mistake shows before any work."""
        paths: list[tuple[str, bool]] = []
        for name in names:
            if name == STANDARD_INPUT or not Path(name).is_dir():
                paths.append((name, False))
                continue
            files = sorted(self._files_in(name), key=lambda path: path.split(os.sep))  # noqa: PTH206
            if not any(file.lower().endswith(READ) for file in files):
                raise UserError(f"The folder {name} has no {', '.join(READ)} file. Check the path.")
            paths += [(file, True) for file in files]
        self.may_give_rows |= any(self._may_have_rows(name) for name, _ in paths)
        weights = [Path(name).stat().st_size + 1 if Path(name).is_file() else 1 for name, _ in paths]
        return _in_parts(zip(weights, (self._path(*each) for each in paths), strict=True), sum(weights))

    def _skip(self, reason: str) -> None:
        self.skipped += 1
        log.warning("Skipped: %s", _unicode(reason))

    def _path(self, name: str, found: bool) -> Iterator[Document]:
        path = Path(name).expanduser() if name.startswith("~/") else Path(name)
        if name == STANDARD_INPUT:
            yield from self._standard_input()
        elif found and not path.is_file():
            self._skip(f"{name} is a broken link, or no ordinary file.")
        elif (row := _ONE_ROW.fullmatch(name)) and self._may_have_rows(name) and not path.exists():
            own = (each for each in self._path(row[1], found) if each.name in (name, row[1]))
            yield next(own, Document(name, error=f"{row[1]} has no judgment in row {row[2]}."))
        else:
            yield from self._source(_Source(name, partial(opened, path), found))

    def _standard_input(self) -> Iterator[Document]:
        """It is one document, unless a column is named."""
        with tempfile.TemporaryFile() if self.columns else nullcontext(sys.stdin.buffer) as file:
            if self.columns:
                shutil.copyfileobj(sys.stdin.buffer, file)
            yield from self._source(_Source(STANDARD_INPUT, lambda: nullcontext(file)))

    def _source(self, source: _Source) -> Iterator[Document]:
        name, suffix = _unicode(source.name), Path(source.name).suffix.lower()
        if source.found and (suffix not in READ or (suffix == ".zip" and source.size is not None)):
            self._skip(f"{name} is {_NOT_READ.get(suffix, 'of no kind that is read')}.")
            return
        piped = name == STANDARD_INPUT and self.columns
        try:
            with explaining(name), source.open() as file:
                if suffix == ".zip":
                    yield from self._zip(source, file)
                elif suffix in TABLES or piped or _is_export(file, suffix) or self._is_tabbed(file, suffix):
                    yield from self._tables(source._replace(name=name), file)
                else:
                    yield Document(name, _whole(source, file))
        except UserError as error:
            yield Document(name, error=_unicode(str(error)))

    def _zip(self, source: _Source, file: IO[bytes]) -> Iterator[Document]:
        size, empty = size_of(file), True
        for archive in archives.in_parts(file):
            for name, member in (each for each in zip_members(archive) if not _is_litter(each[0])):
                packed = _Source(f"{source.name}/{name}", partial(open_member, archive, member), True, member.file_size)
                for document in self._source(packed):
                    empty = False
                    yield replace(document, share=(member.header_offset + document.share * member.compress_size) / size)
        if empty and not source.found:
            raise UserError(f"{source.name} holds no document. Check that this is the right file.")

    def _tables(self, source: _Source, file: IO[bytes]) -> Iterator[Document]:
        """A text column with an unusual name is a last resort, since a cover sheet may have long lines too.

        A table that the user did not name may be a list or an earlier result, so there it is none.
        """
        known, size = KNOWN | set(map(plain_name, self.columns)), source.size or size_of(file)
        for guess in (False,) if source.found or self.columns else (False, True):
            unclear, any_read = [], False
            for table in read_tables(file, source.name, size, known):
                try:
                    layout = self._layout(table, guess)
                except NoTextError as error:
                    unclear.append(str(error))
                else:
                    any_read = True
                    yield from _rows(table, layout)
            if any_read:
                break
        else:
            unclear = unclear or [f"{source.name} is empty."]
            if not source.found:
                raise UserError("\n".join(unclear))
        for reason in unclear:
            self._skip(reason)

    def _layout(self, table: Table, guess: bool) -> Layout:
        if not table.sample:
            raise NoTextError(f"{table.name} has no rows.")
        if not table.columns and table.sample[0].problem:
            raise UserError(f"{table.place(table.sample[0])}: {table.sample[0].problem}.")
        layout = layout_of(table, self.columns, guess)
        if guess or (not self.columns and len(table.sample) > 1):
            log.info("%s: the text is read from %s.", table.name, layout.listed())
        return layout


def _is_export(file: IO[bytes], suffix: str) -> bool:
    if suffix != ".xml":
        return False
    opening = file.read(4096)
    file.seek(0)
    return not WORD_XML.search(opening.decode("latin-1"))


def _whole(source: _Source, file: IO[bytes]) -> str:
    path = Path("standard input" if source.name == STANDARD_INPUT else source.name)
    check_size(path, source.size or 0)
    if path.suffix.lower() == ".txt" and (source.size or 0) > 8 * MOST_CHARACTERS:  # a zip may have thousands
        check_length(path, source.size or 0)
    return document_text(file.read(min(source.size or MOST_BYTES, MOST_BYTES) + 1), path)


def _of_row(table: Table, layout: Layout, row: Row) -> Document:
    alone = table.unit == "record" and len(table.sample) == 1
    name = table.file if alone else f"{table.file}#{table.key(row)}"
    number = "#" * bool(layout.id) + table.key(row)  # which is then no other row's id
    known = Document(name, id=layout.id_of(row).encode(errors="replace").decode() or number, share=row.share)
    if row.problem:
        return replace(known, error=f"{table.place(row)}: {row.problem}.")
    try:
        text = layout.text_of(row, table.place(row))
    except UserError as error:
        return replace(known, error=str(error))
    if not text.strip():
        return replace(known, error=NO_TEXT)
    if layout.is_cut_off(row):
        log.warning("%s has just the most characters that a cell holds, so its export cut it off.", table.place(row))
    return replace(known, text=text)


def _rows(table: Table, layout: Layout) -> Iterator[Document]:
    count, empty, named = 0, 0, []
    for row in table.rows:
        yield (document := _of_row(table, layout, row))
        count, empty = count + 1, empty + (document.error == NO_TEXT)
        if document.error == NO_TEXT and empty <= MOST_NAMED + 1:
            named.append(str(row.number) if empty <= MOST_NAMED else "...")
    if empty == count:
        raise UserError(f"{table.name} has no text in {layout.listed()}. Its columns are: {table.listed()}.")
    if empty:
        log.warning("%s has no text in %d of its %d %ss: %s", table.name, empty, count, table.unit, ", ".join(named))


def read_documents(path: str | Path, columns: Sequence[str] = ()) -> Iterator[Document]:
    """Each document of a folder, a zip or a table, one at a time. `columns` name a table's text, if that is unclear."""
    return Reader([columns] if isinstance(columns, str) else columns).read([str(Path(path).expanduser())])
