"""Where things are kept, and how text is read and files are written."""

import codecs
import hashlib
import io
import math
import os
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import charset_normalizer
import filelock
import msgspec

from legal_nlp.errors import UserError, unknown

ENCODINGS = ["utf_8", "utf_16", "gb18030"]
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
def _opened(path: Path) -> Iterator[IO[bytes]]:
    file = on_disk(path)
    try:
        if file == path:
            with path.open("rb") as stream:
                yield stream
            return
        with zipfile.ZipFile(file) as archive:
            member = path.relative_to(file).as_posix()
            if member not in archive.namelist():
                raise unknown(f"file in {file} named", member, archive.namelist())
            with archive.open(member) as packed:
                yield packed
    except OSError as error:
        raise UserError(f"{file}: {error.strerror}. Check the path and its permissions.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # the last: a password, or a rare method
        raise UserError(f"{file} cannot be unpacked: {error}. Download it again, or unpack it yourself.") from error


def _not_text(where: object) -> UserError:
    return UserError(
        f"{where} is not UTF-8, GB18030 or UTF-16 text, or is cut off inside a character. "
        "Copy it again, or save it as UTF-8."
    )


def _decoded(path: Path, raw: bytes) -> charset_normalizer.CharsetMatch | None:
    if raw.startswith(b"PK\x03\x04"):
        raise UserError(f"{path} is a zip. Name a file inside it, as in {path.name}/train.json.")
    # The library's measure of noise misjudges masked names and dates (×月××日), so it is switched off,
    # and of the encodings that fit, the strictest is taken.
    matches = charset_normalizer.from_bytes(raw, cp_isolation=ENCODINGS, threshold=math.inf)
    return min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)


def to_text(raw: bytes, path: Path) -> str:
    """UTF-8, GB18030 (so also GBK) or UTF-16, without its byte-order mark. `path` is for errors."""
    if (match := _decoded(path, raw)) is None:
        raise _not_text(path)
    return str(match)


def read_bytes(path: Path, most: int = -1) -> bytes:
    with _opened(path) as file:
        return file.read(most)


def read_text(path: Path) -> str:
    return to_text(read_bytes(path), path)


def read_lines(path: Path) -> Iterator[str]:
    """As `read_text`, a line at a time and without line ends. The file's first megabyte tells its encoding."""
    with _opened(path) as file:
        opening = file.read(2**20) + file.readline()
        match = _decoded(path, opening + file.read(len(opening) % 2))  # a UTF-16 line end has two bytes
        if match is None:
            raise _not_text(path)
        file.seek(0)
        # Bad bytes are marked, not raised, since the decoder reads ahead of the line that is being counted.
        for number, line in enumerate(io.TextIOWrapper(file, match.encoding, "legal_nlp.mark"), start=1):
            if _UNDECODED in line:
                raise _not_text(f"{path}, line {number},")
            yield line.removeprefix("\ufeff").removesuffix("\n")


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


def sha256(path: Path) -> str:
    with _opened(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def json_sha256(value: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def check_format(path: Path, version: object, newest: int) -> None:
    if not isinstance(version, int):
        raise UserError(f"{path} has no format version, so legal-nlp did not write it. Check the path.")
    if version > newest:
        raise UserError(f"{path} has format {version}, and this legal-nlp reads up to {newest}. Upgrade it.")
