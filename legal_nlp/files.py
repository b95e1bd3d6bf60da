"""Where things are kept, and how text is read and files are written."""

import codecs
import hashlib
import io
import os
import time
import uuid
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from pathlib import Path
from typing import IO, Any

import chardet
import filelock
import msgspec

from legal_nlp.errors import UserError, unknown

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5"]
OPENING = 2**20  # bytes, which tell the encoding of a file that is read a line at a time
LARGE, SETTLED = 2**25, 2.0  # bytes, and seconds since a file's last change
_checksums: ContextVar[Path | None] = ContextVar("checksums", default=None)
_UNDECODED = "\ud800"  # half a surrogate pair, which no decoder gives
codecs.register_error("legal_nlp.mark", lambda error: (_UNDECODED, error.end))
_PACKAGE = Path(__file__).resolve().parent
# A wheel carries conf/ and experiments/tables/ inside the package; a checkout has them beside it.
PROJECT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent


def data_folder() -> Path:
    return Path(os.environ.get("LEGAL_NLP_DATA") or "data").expanduser()


def runs_folder() -> Path:
    return Path(os.environ.get("LEGAL_NLP_RUNS") or "runs").expanduser()


def file_names(files: Iterable[str]) -> str:
    """For tables, which get published: a path outside the data folder shows only its name."""
    return " and ".join(path.name if path.is_absolute() else str(path) for path in map(Path, files))


def on_disk(path: Path) -> Path:
    """The zip that a path such as `data.zip/train.json` leads into, or else the path itself."""
    return next((p for p in path.parents if p.suffix.lower() == ".zip" and not p.is_dir()), path)


@contextmanager
def explaining(file: object) -> Iterator[None]:
    """Turn the failure to read a file, or to unpack it, into a UserError."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{file}: {error.strerror or error}. Check the path and its permissions.") from error
    # RuntimeError is a password or a rare method, and ValueError a broken name or offset.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UserError(f"{file} cannot be unpacked: {error}. Download it again, or unpack it yourself.") from error


def zip_members(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """Its files by name. Windows writes names in its own encoding, which `zipfile` takes for code page 437."""

    def unmarked(member: zipfile.ZipInfo) -> bool:
        return not member.flag_bits & 0x800 and not member.filename.isascii()

    sample = [member.orig_filename.encode("cp437") for member in islice(filter(unmarked, archive.infolist()), 1000)]
    encoding = _encoding(b"\n".join(sample))
    for member in archive.infolist():
        name = member.filename
        if unmarked(member):
            name = member.orig_filename.encode("cp437").decode(encoding, "backslashreplace")
        if not name.endswith(("/", "\\")):
            yield name.replace("\\", "/"), member


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    """`zipfile` can hold only these two methods to the number of bytes that are asked for."""
    if member.flag_bits & 1:
        raise RuntimeError("it has a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise RuntimeError("it is compressed by another method than Deflate")
    return archive.open(member)


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A file, which may lie in a zip."""
    file = on_disk(path)
    with explaining(file), path.open("rb") if file == path else _in_zip(file, path) as stream:
        yield stream


def size_of(file: IO[bytes]) -> int:
    """A file in a zip is unpacked to its end to find it."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size


@contextmanager
def _in_zip(file: Path, path: Path) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(file) as archive:
        members, name = dict(zip_members(archive)), path.relative_to(file).as_posix()
        if name not in members:
            raise unknown(f"file in {file} named", name, islice(members, 50))
        with open_member(archive, members[name]) as packed:
            yield packed


def _encoding(raw: bytes) -> str:
    found = chardet.detect(
        raw, include_encodings=ENCODINGS, no_match_encoding="utf-8", max_bytes=len(raw) + 1, compat_names=False
    )
    return found["encoding"] or "utf-8"  # of binary data, which then fails to decode


def _not_text(where: object, raw: bytes = b"") -> UserError:
    if raw.startswith(b"PK\x03\x04"):
        return UserError(f"{where} is a zip. Name a file inside it, as in {Path(str(where)).name}/train.json.")
    return UserError(
        f"{where} is not UTF-8, GB18030, Big5 or UTF-16 text, or is cut off inside a character. "
        "Copy it again, or save it as UTF-8."
    )


def to_text(raw: bytes, where: object) -> str:
    """UTF-8, GB18030 (so also GBK), Big5 or UTF-16, without its byte-order mark. `where` is for errors."""
    try:
        return raw.decode(_encoding(raw))
    except UnicodeError as error:
        raise _not_text(where, raw) from error


def read_bytes(path: Path, most: int = -1) -> bytes:
    with opened(path) as file:
        return file.read(most)


def read_text(path: Path) -> str:
    return to_text(read_bytes(path), path)


def text_lines(file: IO[bytes], where: object, longest: int = -1) -> Generator[str, None, None]:
    """As `to_text`, a line at a time, each with a line feed for its line end. A longer line comes in parts."""
    opening = file.read(OPENING)
    file.seek(0)
    # Bad bytes are marked, not raised, since the decoder reads ahead of the line that is being counted.
    text = io.TextIOWrapper(file, _encoding(opening), "legal_nlp.mark")
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest), ""), start=1):
            if _UNDECODED in line:
                raise _not_text(where, opening) if opening[:2] == b"PK" else _not_text(f"{where}, line {number},")
            yield line.removeprefix("\ufeff")  # files that were joined have several marks
    finally:
        if not file.closed:
            text.detach()  # the file is the caller's to close


def read_lines(path: Path) -> Iterator[str]:
    """A file's lines, without their ends."""
    with opened(path) as file:
        yield from (line.removesuffix("\n") for line in text_lines(file, path))


def check_output(output: Path, inputs: Iterable[Path], folder: bool = False) -> None:
    """Before any work: refuse a path that cannot be written, or that would replace an input or a part of one."""
    target = output.resolve()
    for given in inputs:
        source = on_disk(given).resolve()
        if target == source or (target.exists() and source.exists() and target.samefile(source)):
            raise UserError(f"{output} is an input of this command, and would be lost. Name a new path.")
        if source.is_relative_to(target) or (target.is_relative_to(source) and target.exists()):
            raise UserError(f"{output} overlaps the input {given}, which would be damaged. Name a new path.")
    if target.exists() and not (target.is_dir() if folder else target.is_file()):
        wanted = "folder" if folder else "file"
        raise UserError(f"{output} is {'a folder' if target.is_dir() else f'not a {wanted}'}. Name a new {wanted}.")
    above = next(parent for parent in target.parents if parent.exists())
    if not (above.is_dir() and os.access(above, os.W_OK)):
        raise UserError(f"{output} cannot be written, since {above} is no folder that you may write in. Name another.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def made_once(path: Path, write: Callable[[Path], object], whole: Callable[[Path], bool] = Path.exists) -> Path:
    """A cached file. If it is missing or not `whole`, one process writes it while any others wait."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(path.with_suffix(".lock")):
        if not (path.exists() and whole(path)):
            with replacing(path) as scratch:
                write(scratch)
    return path


def is_json(path: Path) -> bool:
    try:
        msgspec.json.decode(path.read_bytes(), type=msgspec.Raw)
    except msgspec.DecodeError:
        return False
    return True


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode(encoding))


def to_json(value: Any, indent: int = 2) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()


def write_json(path: Path, value: Any, indent: int = 2) -> None:
    write_text(path, to_json(value, indent) + "\n")


@contextmanager
def checksums_in(cache: Path) -> Iterator[None]:
    """Within this, a large file's checksum is kept there until the file changes."""
    token = _checksums.set(cache / "checksums")
    try:
        yield
    finally:
        _checksums.reset(token)


def _kept_checksum(path: Path) -> Path | None:
    """A write always moves a file's change time. A file written just now could be written again within one tick."""
    if (folder := _checksums.get()) is None or not on_disk(path).is_file():
        return None
    stat = on_disk(path).stat()
    if stat.st_size < LARGE or time.time() - max(stat.st_ctime, stat.st_mtime) < SETTLED:
        return None
    return folder / json_sha256([ascii(path.resolve()), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns])


def sha256(path: Path) -> str:
    if (kept := _kept_checksum(path)) and kept.is_file():
        return kept.read_text()
    with opened(path) as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    if kept and kept == _kept_checksum(path):
        write_text(kept, checksum)
    return checksum


def json_sha256(value: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def check_format(path: Path, version: object, newest: int) -> None:
    if not isinstance(version, int):
        raise UserError(f"{path} has no format version, so legal-nlp did not write it. Check the path.")
    if version > newest:
        raise UserError(f"{path} has format {version}, and this legal-nlp reads up to {newest}. Upgrade it.")
