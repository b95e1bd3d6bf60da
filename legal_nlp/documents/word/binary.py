"""Files in Word's old container: binary `.doc` and `.wps`, and the court website's, which hold a web page."""

import io
import logging
import tempfile
import zipfile
from pathlib import Path

import olefile

from legal_nlp.documents.word import docx_text
from legal_nlp.errors import UserError
from legal_nlp.files import to_text

log = logging.getLogger(__name__)


def _main_stream(raw: bytes, path: Path) -> bytes:
    try:
        with olefile.OleFileIO(io.BytesIO(raw)) as container:
            packaged = container.exists("EncryptedPackage")
            content = container.openstream("WordDocument").read() if container.exists("WordDocument") else b""
    except Exception as error:  # olefile passes on whatever a bad table leads to
        raise UserError(f"{path} is damaged or cut off. Download it again.") from error
    if packaged or (content.startswith(b"\xec\xa5") and int.from_bytes(content[11:12]) & 1):
        raise UserError(f"{path} is locked. Open it with its password, and save a copy without one.")
    if not content:
        raise UserError(f"{path} is an Office file, but no Word document. Open it, and save it as .docx or .xlsx.")
    return content


def _exactly(source: Path, target: Path) -> bool:
    """doc2docx keeps the lists' numerals, but gives up on files that stray from the specification."""
    import doc2docx

    try:
        report = doc2docx.convert(source, target).report
    except Exception:  # on a damaged file it raises built-in errors as well as its own
        return False
    return all(each.code != "NUMBERING_TABLE_MALFORMED" for each in report.diagnostics)


def _leniently(source: Path, target: Path, path: Path) -> None:
    """office-oxide opens such files, but numbers each run of a list's items from 1."""
    try:
        import office_oxide
    except ImportError as error:
        if target.exists():
            log.warning("%s: the automatic numbers of its lists cannot be read. Save it as .docx.", path)
            return
        raise UserError(f"{path} is damaged, or breaks Word's specification. Save it as .docx.") from error
    try:
        office_oxide.Document.open(source).save_as(target)
    except office_oxide.OfficeOxideError as error:
        raise UserError(f"{path} is damaged, or older than Word 97. Open it in Word, and save it as .docx.") from error
    with zipfile.ZipFile(target) as converted:
        if b"<w:numPr>" in converted.read("word/document.xml"):
            log.warning("%s: its lists' own numbers cannot be read, so they count from 1. Save it as .docx.", path)


def doc_text(raw: bytes, path: Path) -> str:
    content = _main_stream(raw, path)
    if b"<html" in content[:1024].lower():
        from legal_nlp.documents.markup import page_text

        return page_text(to_text(content.rstrip(b"\0"), path), path)
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "source.doc"), Path(folder, "target.docx")
        source.write_bytes(raw)
        if not _exactly(source, target):
            _leniently(source, target, path)
        return docx_text(target.read_bytes(), path)
