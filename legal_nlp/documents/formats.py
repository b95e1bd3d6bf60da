"""The kinds of file that are read, and what the reader of each format is given."""

import io
import re
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

DOCUMENT_SUFFIXES = (".txt", ".docx", ".doc", ".wps", ".pdf", ".html", ".htm", ".mht", ".mhtml", ".xml")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".gif", ".webp")
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".et", ".ods"),
    *(".json", ".jsonl", ".ndjson", ".parquet", ".parq", ".pq"),
)

# How files of each format begin.
ZIP, OLE, PARQUET = b"PK\x03\x04", bytes.fromhex("d0cf11e0a1b11ae1"), b"PAR1"
PDF = re.compile(rb"%PDF-\d")
IMAGE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|BM....\0\0\0\0|RIFF....WEBP", re.DOTALL)
WORD_XML = re.compile(r"<(?:w:wordDocument|pkg:package)\b")

OFD = "an OFD file, which is not read. Open it in WPS or an OFD reader, and export it as PDF"
RTF = "RTF. Open it in Word or WPS, and save it as .docx"
# By a file that only a zip of that kind holds.
_PACKAGES = {
    "ofd.xml": OFD,
    "xl/workbook.xml": "a spreadsheet. Name it .xlsx",
    "ppt/presentation.xml": "a slide show, which is not read. Export it as PDF",
    "content.xml": "an OpenDocument file. Save a text as .docx, or name a spreadsheet .ods",
}


@dataclass(frozen=True)
class ReadContext:
    """The document that is being read: its name for errors, whether scans are read, and the warnings so far."""

    path: Path
    ocr: bool = False
    warnings: list[str] = field(default_factory=list)

    def warn(self, message: str) -> None:
        """Note something that is missing from the text, or doubtful. The message does not name the document."""
        if message not in self.warnings:
            self.warnings.append(message)

    def part(self, name: str) -> Self:
        """Return the context for a file that the document embeds. It shares the document's warnings."""
        return replace(self, path=self.path / name)


def other_package(raw: bytes) -> str | None:
    """Say what a zip is and what to do with it, if it is a known format other than Word's."""
    try:
        names = {name.lower() for name in zipfile.ZipFile(io.BytesIO(raw)).namelist()}
    except (zipfile.BadZipFile, ValueError, NotImplementedError):  # the format's reader reports the damage
        return None
    return next((kind for name, kind in _PACKAGES.items() if name in names), None)


def is_locked(raw: bytes) -> bool:
    """Return whether it is a `.docx` or `.xlsx` with a password, which Office wraps in its old container."""
    return raw.startswith(OLE) and "EncryptedPackage".encode("utf-16-le") in raw
