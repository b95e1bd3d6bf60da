"""Where things are kept, and how text is read and files are written."""

import hashlib
import math
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer
import msgspec

from legal_nlp.errors import UserError

ENCODINGS = ["utf_8", "utf_16", "gb18030"]
_PACKAGE = Path(__file__).resolve().parent
# A wheel carries conf/ and experiments/tables/ inside the package; a checkout has them beside it.
PROJECT = _PACKAGE / "_shipped" if (_PACKAGE / "_shipped").is_dir() else _PACKAGE.parent


def data_folder() -> Path:
    return Path(os.environ.get("LEGAL_NLP_DATA") or "data").expanduser()


def read_text(path: Path) -> str:
    """The text of a UTF-8, GB18030 (so also GBK) or UTF-16 file, without its byte-order mark."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Check the path and its permissions.") from error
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


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode(encoding))


def to_json(value: Any, indent: int = 2) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=indent).decode()


def write_json(path: Path, value: Any, indent: int = 2) -> None:
    write_text(path, to_json(value, indent) + "\n")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_format(path: Path, version: object, newest: int) -> None:
    if not isinstance(version, int):
        raise UserError(f"{path} has no format version, so legal-nlp did not write it. Check the path.")
    if version > newest:
        raise UserError(f"{path} has format {version}, and this legal-nlp reads up to {newest}. Upgrade it.")
