"""Listing a zip of any number of files in flat memory.

`zipfile` loads a whole directory, at 0.7 kB a file. So it is shown the zip as if that ended after a part of its
directory, a part at a time.
"""

import io
import struct
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from legal_nlp.files import size_of

FILES_AT_ONCE = 2000
_END = struct.Struct("<4s8xII2x")  # the last record: its mark, and the directory's size and offset
_ZIP64_END = struct.Struct("<4s36xQQ4s16x")  # the same before it, and the mark of a pointer to that, if files are many
_ENTRY = struct.Struct("<28x3H12x")  # a directory entry's head, with the lengths of its three other parts


class _SplicedFile(io.RawIOBase):
    """A view of a file's first `length` bytes, followed by `ending`."""

    def __init__(self, file: IO[bytes], length: int, ending: bytes) -> None:
        self._file, self._length, self._ending, self._position = file, length, ending, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._length + len(self._ending))[whence], 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        read = self._file.read(max(min(len(buffer), self._length - self._position), 0))
        read += self._ending[max(self._position - self._length, 0) :][: len(buffer) - len(read)]
        buffer[: len(read)] = read
        self._position += len(read)
        return len(read)


def _directory(file: IO[bytes]) -> range:
    """Return where the zip's directory lies, or an empty range if the zip is unusual or over 4 GB."""
    start = file.seek(max(size_of(file) - 2**16 - _END.size - _ZIP64_END.size, 0))
    tail = file.read()
    end = tail.rfind(b"PK\x05\x06")
    if not _ZIP64_END.size <= end <= len(tail) - _END.size:
        return range(0)
    _, size, offset = _END.unpack_from(tail, end)
    *zip64_fields, pointer = _ZIP64_END.unpack_from(tail, end - _ZIP64_END.size)
    if pointer == b"PK\x06\x07":
        _, size, offset = zip64_fields
        end -= _ZIP64_END.size
    return range(offset, offset + size) if offset + size == start + end < 2**32 else range(0)


def in_parts(file: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """Yield views of the zip that between them list each of its files once, in order."""
    directory = _directory(file)
    if not directory:
        yield zipfile.ZipFile(file)
    start = end = directory.start
    while start < directory.stop:
        for _ in range(FILES_AT_ONCE):
            if file.seek(end) + _ENTRY.size > directory.stop:
                end = directory.stop
                break
            end = min(end + _ENTRY.size + sum(_ENTRY.unpack(file.read(_ENTRY.size))), directory.stop)
        yield zipfile.ZipFile(_SplicedFile(file, end, _END.pack(b"PK\x05\x06", end - start, start)))
        start = end
