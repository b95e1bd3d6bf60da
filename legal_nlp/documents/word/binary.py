"""Files in Word's old container: binary `.doc` and `.wps`, and the court website's, which hold a web page."""

import io
import tempfile
import zipfile
from pathlib import Path

import olefile

from legal_nlp.documents.formats import ReadContext
from legal_nlp.documents.word.package import DecodeFile, docx_text
from legal_nlp.errors import UserError, extra_install
from legal_nlp.files import to_text

WORD_6_TO_95 = range(101, 106)  # the versions of the format whose text is in a code page, and not in Unicode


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


def _convert_strictly(source: Path, target: Path) -> bool:
    """Convert with doc2docx, and return whether its lists kept their numbers. It gives up on irregular files."""
    import doc2docx

    try:
        report = doc2docx.convert(source, target).report
    except Exception:  # on a damaged file it raises built-in errors as well as its own
        target.unlink(missing_ok=True)
        return False
    return all(diagnostic.code != "NUMBERING_TABLE_MALFORMED" for diagnostic in report.diagnostics)


def _convert_leniently(source: Path, target: Path, context: ReadContext) -> None:
    """Convert with office-oxide, which opens irregular files but numbers each run of a list's items from 1.

    Where it is not installed, what doc2docx made without the lists' numbers will do.
    """
    try:
        import office_oxide
    except ImportError as error:
        if not target.exists():
            raise UserError(
                f"{context.path} is damaged, or breaks Word's specification. Save it from Word as .docx, or add a "
                f"more lenient reader. {extra_install('doc')}"
            ) from error
        context.warn("if it has lists with automatic numbers, those could not be read. Save it as .docx")
        return
    try:
        office_oxide.Document.open(source).save_as(target)
    except office_oxide.OfficeOxideError as error:
        raise UserError(f"{context.path} is damaged. Open it in Word, and save it as .docx.") from error
    with zipfile.ZipFile(target) as converted:
        if b"<w:numPr>" in converted.read("word/document.xml"):
            context.warn("its lists' own numbers could not be read, so they count from 1. Save it as .docx")


def doc_text(raw: bytes, context: ReadContext, decode_file: DecodeFile) -> str:
    """Return the text of a binary Word file, by converting it to `.docx`."""
    path = context.path
    content = _main_stream(raw, path)
    if b"<html" in content[:1024].lower():
        from legal_nlp.documents.html import page_text

        return page_text(to_text(content.rstrip(b"\0"), path), path)
    if int.from_bytes(content[2:4], "little") in WORD_6_TO_95:
        raise UserError(f"{path} is from Word 95 or earlier, which is not read. Open it in Word, and save it as .docx.")
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "source.doc"), Path(folder, "target.docx")
        source.write_bytes(raw)
        if not _convert_strictly(source, target):
            _convert_leniently(source, target, context)
        return docx_text(target.read_bytes(), context, decode_file)
