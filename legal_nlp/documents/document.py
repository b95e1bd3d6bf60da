"""One document's text, from a file as users have it. Its content tells its format, since its name may not.

Each format's libraries are imported when a file needs them, so that a command starts quickly.
"""

import logging
import re
from pathlib import Path

from legal_nlp.documents import formats
from legal_nlp.documents.formats import ReadContext
from legal_nlp.documents.limits import MAX_BYTES, check_length, check_size
from legal_nlp.errors import UserError
from legal_nlp.files import read_bytes, to_text

log = logging.getLogger(__name__)

_HTML = re.compile(r"\s*(?:<[?!][^<>]*>\s*){0,5}<(?:!doctype\s+html|html)\b", re.IGNORECASE)
_WEB_ARCHIVE = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,9}MIME-Version:", re.IGNORECASE)
_PRIVATE_IN_NUMBER = re.compile(r"[\ue000-\uf8ff](?<=\d.)(?=\d)")


def _decode_text_file(raw: bytes, context: ReadContext) -> str:
    path, suffix = context.path, context.path.suffix.lower()
    text = re.sub("\r\n?", "\n", to_text(raw, path))
    if "\0" in text:
        raise UserError(f"{path} is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8, .docx or .pdf.")
    if suffix == ".txt":
        return text
    opening, starts_with_tag = text[:4096], text.lstrip().startswith("<")
    if opening.startswith("{\\rtf"):
        raise UserError(f"{path} is {formats.RTF}.")
    if starts_with_tag and formats.WORD_XML.search(opening):
        from legal_nlp.documents.word.package import flat_xml_text

        return flat_xml_text(text, context, decode_file)
    if _WEB_ARCHIVE.match(opening):
        from legal_nlp.documents.html import web_archive_text

        return web_archive_text(raw, path)
    if _HTML.match(opening) or suffix in (".html", ".htm") or (starts_with_tag and suffix in (".doc", ".wps")):
        from legal_nlp.documents.html import page_text

        return page_text(text, path)
    if suffix in (".docx", ".pdf", *formats.IMAGE_SUFFIXES):
        raise UserError(f"{path} is not a {suffix} file, whatever its name. Download it again, or name it .txt.")
    if suffix == ".xml" or opening.startswith("<?xml"):
        from legal_nlp.documents.xml_exports import single_judgment

        return single_judgment(text, path)
    return text


def decode_file(raw: bytes, context: ReadContext) -> str:
    """Return the text of a file in any format. It may be empty, as a part that a document embeds can be."""
    path = context.path
    if formats.PDF.match(raw) or (path.suffix.lower() == ".pdf" and formats.PDF.search(raw, 0, 1024)):
        from legal_nlp.documents.pdf.text import pdf_text

        return pdf_text(raw, context)
    if formats.IMAGE.match(raw):
        if not context.ocr:
            raise UserError(f"{path} is a picture. Give --ocr to read it.")
        from legal_nlp.documents.pdf.text import image_text

        return image_text(raw, context)
    if raw.startswith(formats.ZIP):
        if kind := formats.other_package(raw):
            raise UserError(f"{path} is {kind}.")
        from legal_nlp.documents.word.package import docx_text

        return docx_text(raw, context, decode_file)
    if raw.startswith(formats.OLE):
        from legal_nlp.documents.word.binary import doc_text

        return doc_text(raw, context, decode_file)
    return _decode_text_file(raw, context) if raw else ""


def character_warnings(text: str) -> list[str]:
    """Return warnings about characters that were lost before the text was saved, or that its fonts do not name."""
    warnings = []
    if lost := text.count("\ufffd"):
        warnings.append(f"characters that are unknown, and stand as \ufffd: {lost}")
    if private := len(_PRIVATE_IN_NUMBER.findall(text)):
        warnings.append(f"characters of a private font within numbers, which may be misread: {private}")
    return warnings


def file_text(raw: bytes, path: Path, ocr: bool = False) -> tuple[str, list[str]]:
    """Return the text of a file's bytes, and warnings about what it lacks. A `.txt` is never taken for HTML."""
    check_size(path, len(raw))
    context = ReadContext(path, ocr)
    text = decode_file(raw, context)
    check_length(path, len(text))
    if not text.strip():
        if context.warnings:
            raise UserError(f"{path} has no text. It has {'; '.join(context.warnings)}.")
        raise UserError(f"{path} has no text. Check that it is the right file.")
    return text, [*context.warnings, *character_warnings(text)]


def read_with_warnings(path: str | Path, ocr: bool = False) -> tuple[str, list[str]]:
    """Return the text of the file at `path`, and warnings about what it lacks."""
    path = Path(path).expanduser()
    if path.suffix.lower() in (*formats.TABLE_SUFFIXES, ".zip"):
        raise UserError(f"{path} is a collection, and no single document. Read it with `read_documents`.")
    return file_text(read_bytes(path, MAX_BYTES + 1), path, ocr)


def read_document(path: str | Path, ocr: bool = False) -> str:
    """Return a file's text, in which the offsets of fields and answers count.

    Of a `.txt`, only the byte-order mark and the line ends are changed. With `ocr`, scanned pages and pictures are
    read too. What the text is known to lack is logged; `read_documents` returns it.
    """
    text, warnings = read_with_warnings(path, ocr)
    for warning in warnings:
        log.warning("%s: %s.", path, warning)
    return text
