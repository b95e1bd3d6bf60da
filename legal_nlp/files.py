"""Where things are kept, and how text is read and files are written."""

import hashlib
import math
import os
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer
import filelock
import msgspec

from legal_nlp.errors import UserError, unknown

ENCODINGS = ["utf_8", "utf_16", "gb18030"]
_PACKAGE = Path(__file__).resolve().parent
# A wheel carries conf/ and experiments/tables/ inside the package; a checkout has them beside it.
PROJECT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent


def data_folder() -> Path:
    return Path(os.environ.get("LEGAL_NLP_DATA") or "data").expanduser()


def on_disk(path: Path) -> Path:
    """The zip that a path such as `data.zip/train.json` leads into, or else the path itself."""
    return next((p for p in path.parents if p.suffix.lower() == ".zip" and not p.is_dir()), path)


def _read_bytes(path: Path) -> bytes:
    file = on_disk(path)
    try:
        if file == path:
            return path.read_bytes()
        with zipfile.ZipFile(file) as archive:
            member = path.relative_to(file).as_posix()
            if member not in archive.namelist():
                raise unknown(f"file in {file} named", member, archive.namelist())
            return archive.read(member)
    except OSError as error:
        raise UserError(f"{file}: {error.strerror}. Check the path and its permissions.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # the last: a password, or a rare method
        raise UserError(f"{file} cannot be unpacked: {error}. Download it again, or unpack it yourself.") from error


def read_text(path: Path) -> str:
    """The text of a UTF-8, GB18030 (so also GBK) or UTF-16 file, without its byte-order mark."""
    raw = _read_bytes(path)
    if raw.startswith(b"PK\x03\x04"):
        raise UserError(f"{path} is a zip. Name a file inside it, as in {path.name}/train.json.")
    # The library's measure of noise misjudges masked names and dates (×月××日), so it is switched off,
    # and of the encodings that fit, the strictest is taken.
    matches = charset_normalizer.from_bytes(raw, cp_isolation=ENCODINGS, threshold=math.inf)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise UserError(
            f"{path} is not UTF-8, GB18030 or UTF-16 text, or is cut off inside a character. "
            "Copy it again, or save it as UTF-8."
        )
    return str(match)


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


def made_once(path: Path, write: Callable[[Path], object]) -> Path:
    """A cached file. If it is missing, one process writes it while any others wait."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with replacing(path) as scratch:
                write(scratch)
    return path


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode(encoding))


def to_json(value: Any, indent: int = 2) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()


def write_json(path: Path, value: Any, indent: int = 2) -> None:
    write_text(path, to_json(value, indent) + "\n")


def sha256(path: Path) -> str:
    if on_disk(path) != path:
        return hashlib.sha256(_read_bytes(path)).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def json_sha256(value: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def check_format(path: Path, version: object, newest: int) -> None:
    if not isinstance(version, int):
        raise UserError(f"{path} has no format version, so legal-nlp did not write it. Check the path.")
    if version > newest:
        raise UserError(f"{path} has format {version}, and this legal-nlp reads up to {newest}. Upgrade it.")
