"""Word files: `.docx`, and the court website's `.doc`, which is a web page inside Word's container."""

import io
import zipfile
from pathlib import Path
from typing import Any

import docx
import olefile

from legal_nlp.documents.limits import check_size
from legal_nlp.errors import UserError

ZIP, OLE = b"PK\x03\x04", olefile.MAGIC
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr", "rt")  # tracked removals, a text box's copy, tab stops, pinyin


def _text(element: Any) -> str:
    """python-docx's own `text` leaves out tracked insertions, content controls and text boxes."""
    name = str(element.tag).rpartition("}")[2]
    if name == "t":
        return element.text or ""
    if name in _UNSEEN or name in _CHARACTERS:
        return _CHARACTERS.get(name, "")
    inner = "".join(map(_text, element))
    if name == "tc":
        return inner.strip().replace("\n", " ") + "\t"
    return inner.rstrip("\t") + "\n" if name in ("p", "tr") else inner


def docx_text(raw: bytes, path: Path) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        text = _text(docx.Document(io.BytesIO(raw)).element.body)
    except UserError:
        raise
    except Exception as error:  # zipfile, lxml and python-docx each have several of their own
        raise UserError(f"{path} is damaged, or is a zip of something else. Save it from Word as .docx.") from error
    return "\n".join(line for line in text.split("\n") if line.strip())


def html_inside(raw: bytes, path: Path) -> bytes:
    try:
        with olefile.OleFileIO(io.BytesIO(raw)) as container:
            locked = container.exists("EncryptedPackage")
            content = container.openstream("WordDocument").read() if container.exists("WordDocument") else b""
    except Exception as error:  # olefile passes on whatever a bad table leads to
        raise UserError(f"{path} is damaged or cut off. Download it again.") from error
    if locked:
        raise UserError(f"{path} is locked. Open it with its password, and save a copy without one.")
    if b"<html" not in content[:256].lower():
        raise UserError(f"{path} is a binary Word or Office file. Open it in Word or WPS, and save it as .docx.")
    return content.rstrip(b"\0")
