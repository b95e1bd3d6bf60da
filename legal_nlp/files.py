"""The data and runs folders, reading text in any encoding, atomic writes and checksums."""

import codecs
import hashlib
import io
import os
import stat
import time
import uuid
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from pathlib import Path
from typing import IO, Any

import chardet
import filelock
import msgspec

from legal_nlp.errors import UserError, unknown

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5"]
SAMPLE_BYTES = 2**20  # from the start of a streamed file, to detect its encoding
# A file's checksum is cached if the file has at least so many bytes, and was last changed so many seconds ago.
CACHED_BYTES, CACHED_AFTER_SECONDS = 2**25, 2.0
_checksums: ContextVar[Path | None] = ContextVar("checksums", default=None)
BAD_BYTE = "\ud800"  # stands for bytes that cannot be decoded. It is half a surrogate pair, which no decoder gives
codecs.register_error("legal_nlp.mark", lambda error: (BAD_BYTE, error.end))
_PACKAGE = Path(__file__).resolve().parent
# A wheel carries conf/ and experiments/tables/ inside the package; a checkout has them beside it.
PROJECT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent


def data_folder() -> Path:
    return Path(os.environ.get("LEGAL_NLP_DATA") or "data").expanduser()


def runs_folder() -> Path:
    return Path(os.environ.get("LEGAL_NLP_RUNS") or "runs").expanduser()


def file_names(files: Iterable[str]) -> str:
    """Name files for a published table, in which a path outside the data folder shows only its name."""
    return " and ".join(path.name if path.is_absolute() else str(path) for path in map(Path, files))


def on_disk(path: Path) -> Path:
    """Return the zip that a path such as `data.zip/train.json` leads into, or else the path itself."""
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
    """Yield a zip's files with their names. Windows writes names in GBK, which `zipfile` takes for code page 437."""

    def has_legacy_name(member: zipfile.ZipInfo) -> bool:
        return not member.flag_bits & 0x800 and not member.filename.isascii()

    sample = [
        member.orig_filename.encode("cp437") for member in islice(filter(has_legacy_name, archive.infolist()), 1000)
    ]
    encoding = _encodings(b"\n".join(sample))[0]
    for member in archive.infolist():
        name = member.filename
        if has_legacy_name(member):
            name = member.orig_filename.encode("cp437").decode(encoding, "backslashreplace")
        if not name.endswith(("/", "\\")):
            yield name.replace("\\", "/"), member


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    """Open a file in a zip. Only stored and deflated files are opened, since `zipfile` bounds no other's size."""
    if member.flag_bits & 1:
        raise RuntimeError("it has a password")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise RuntimeError("it is compressed by another method than Deflate")
    return archive.open(member)


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, which may lie in a zip, to read its bytes."""
    file = on_disk(path)
    with explaining(file), path.open("rb") if file == path else _in_zip(file, path) as stream:
        yield stream


def size_of(file: IO[bytes]) -> int:
    """Return the size of an open file, and rewind it. A file in a zip is unpacked to its end to find it."""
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


def _detect(raw: bytes) -> list[str]:
    """Return the encodings that the bytes are likely to be in: none, one, or two if they are ambiguous."""
    matches = chardet.detect_all(
        raw, True, include_encodings=ENCODINGS, no_match_encoding=None, max_bytes=len(raw) + 1, compat_names=False
    )
    scores = {match["encoding"]: match["confidence"] for match in matches if match["encoding"]}
    if set(scores) != {"gb18030", "big5hkscs"}:
        return list(scores)[:1]
    # A line of GBK can score a little higher as Big5, whereas real Big5 scores tens of times higher than as GBK.
    ratio = scores["big5hkscs"] / max(scores["gb18030"], 1e-9)
    if ratio < 2:
        return ["gb18030"]
    return ["big5hkscs"] if ratio > 8 else ["gb18030", "big5hkscs"]


def _encodings(raw: bytes) -> list[str]:
    """Return what `_detect` does. One bad byte rules every encoding out, so then the lines vote."""
    if encodings := _detect(raw):
        return encodings
    lines = islice((line for line in raw.splitlines() if not line.isascii()), 50)
    votes = Counter(encoding for line in lines for encoding in _detect(line))
    return [max(votes, key=votes.__getitem__, default="utf-8")]


def _encoding(raw: bytes, where: object) -> str:
    encoding, *others = _encodings(raw)
    if others:
        raise UserError(f"{where} could be GBK or Big5, and its bytes do not say which. Save it as UTF-8.")
    return encoding


def not_text_error(where: object, raw: bytes = b"") -> UserError:
    if raw.startswith(b"PK\x03\x04"):
        return UserError(f"{where} is a zip. Name a file inside it, as in {Path(str(where)).name}/train.json.")
    return UserError(
        f"{where} is not UTF-8, GB18030, Big5 or UTF-16 text, or is cut off inside a character. "
        "Copy it again, or save it as UTF-8."
    )


def to_text(raw: bytes, where: object) -> str:
    """Decode UTF-8, GB18030 (so also GBK), Big5 or UTF-16, without a byte-order mark. Errors name `where`."""
    try:
        return raw.decode(_encoding(raw, where))
    except UnicodeError as error:
        raise not_text_error(where, raw) from error


def read_bytes(path: Path, most: int = -1) -> bytes:
    with opened(path) as file:
        return file.read(most)


def read_text(path: Path) -> str:
    return to_text(read_bytes(path), path)


def text_lines(
    file: IO[bytes], where: object, longest: int = -1, mark_bad_bytes: bool = False
) -> Generator[str, None, None]:
    """Decode a file as `to_text` does, and yield its lines, each with a line feed for its line end.

    A line of over `longest` characters comes in parts. Bytes that cannot be decoded raise a UserError that names the
    line, or with `mark_bad_bytes` become `BAD_BYTE`.
    """
    opening = file.read(SAMPLE_BYTES)
    file.seek(0)
    # Bad bytes are marked, not raised, since the decoder reads ahead of the line that is being counted.
    text = io.TextIOWrapper(file, _encoding(opening, where), "legal_nlp.mark")
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest), ""), start=1):
            if BAD_BYTE in line and not mark_bad_bytes:
                raise not_text_error(where if opening.startswith(b"PK") else f"{where}, line {number},", opening)
            yield line.removeprefix("\ufeff")  # files that were joined have several marks
    finally:
        if not file.closed:
            text.detach()  # the file is the caller's to close


def read_lines(path: Path) -> Iterator[str]:
    """Yield a file's lines, without their ends."""
    with opened(path) as file:
        yield from (line.removesuffix("\n") for line in text_lines(file, path))


def check_output(output: Path, inputs: Iterable[Path], folder: bool = False) -> None:
    """Refuse an output path that cannot be written, or that would replace an input or a part of one."""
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


def scratch_path(path: Path) -> Path:
    """Return a new, hidden path beside `path`, at which to write what is to replace it."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")


def create_like(path: Path, original: Path) -> None:
    """Create `path` with the permissions and group of `original`, if that exists. Its owner can always write it."""
    if not original.is_file():
        return
    status = original.stat()
    path.touch(mode=0o600)
    with suppress(OSError, AttributeError):  # the user may not be in that group, and Windows has none
        os.chown(path, -1, status.st_gid)
    with suppress(OSError):  # some file systems have no permissions
        path.chmod(stat.S_IMODE(status.st_mode) | stat.S_IRUSR | stat.S_IWUSR)


def move_into_place(scratch: Path, path: Path) -> None:
    """Flush `scratch` to disk and rename it to `path`, keeping the permissions of a file that it replaces."""
    with scratch.open("rb+") as written:
        os.fsync(written.fileno())
    with suppress(OSError):  # there may be no earlier file
        scratch.chmod(stat.S_IMODE(path.stat().st_mode))
    scratch.replace(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` if the block succeeds, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_path(path)
    try:
        create_like(scratch, path)
        yield scratch
        move_into_place(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def made_once(path: Path, write: Callable[[Path], object], whole: Callable[[Path], bool] = Path.exists) -> Path:
    """Return a cached file. If it is missing or not `whole`, one process writes it while any others wait."""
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
    """Within the block, cache the checksums of large files under `cache` until those files change."""
    token = _checksums.set(cache / "checksums")
    try:
        yield
    finally:
        _checksums.reset(token)


def _checksum_cache_file(path: Path) -> Path | None:
    """Return where the checksum of the file in its present state is cached, or None if it is not to be cached.

    A write always moves a file's change time, but a file written just now could be written again within one tick.
    """
    folder = _checksums.get()
    if folder is None or not on_disk(path).is_file():
        return None
    status = on_disk(path).stat()
    if status.st_size < CACHED_BYTES or time.time() - max(status.st_ctime, status.st_mtime) < CACHED_AFTER_SECONDS:
        return None
    state = [ascii(path.resolve()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return folder / json_sha256(state)


def sha256(path: Path) -> str:
    cache_file = _checksum_cache_file(path)
    if cache_file and cache_file.is_file():
        return cache_file.read_text()
    with opened(path) as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    if cache_file and cache_file == _checksum_cache_file(path):
        write_text(cache_file, checksum)
    return checksum


def json_sha256(value: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def check_format(path: Path, version: object, newest: int) -> None:
    if not isinstance(version, int):
        raise UserError(f"{path} has no format version, so legal-nlp did not write it. Check the path.")
    if version > newest:
        raise UserError(f"{path} has format {version}, and this legal-nlp reads up to {newest}. Upgrade it.")
