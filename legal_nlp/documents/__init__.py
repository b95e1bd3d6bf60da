"""A court document's text, from a file as users have it. Its content tells its format, since its name may not.

Each format's libraries are imported when a file needs them, so that a command starts quickly.
"""

import re
from pathlib import Path

from legal_nlp.documents.limits import MOST_BYTES, check_length, check_size
from legal_nlp.errors import UserError
from legal_nlp.files import read_bytes, to_text

SUFFIXES = (".txt", ".docx", ".doc", ".wps", ".pdf", ".html", ".htm", ".mht", ".mhtml", ".xml")
TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".et", ".ods", ".json", ".jsonl", ".ndjson")
ZIP, OLE = b"PK\x03\x04", bytes.fromhex("d0cf11e0a1b11ae1")
_PDF = re.compile(rb"%PDF-\d")
_WHOLE_PAGE = re.compile(r"\s*(?:<[?!][^<>]*>\s*){0,5}<(?:!doctype\s+html|html)\b", re.IGNORECASE)
_WEB_ARCHIVE = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,9}MIME-Version:", re.IGNORECASE)
WORD_XML = re.compile(r"<(?:w:wordDocument|pkg:package)\b")


def _from_text(raw: bytes, path: Path) -> str:
    text, suffix = re.sub("\r\n?", "\n", to_text(raw, path)), path.suffix.lower()
    if "\0" in text:
        raise UserError(f"{path} is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8, .docx or .pdf.")
    if suffix == ".txt":
        return text
    opening, tagged = text[:4096], text.lstrip().startswith("<")
    if opening.startswith("{\\rtf"):
        raise UserError(f"{path} is RTF. Open it in Word or WPS, and save it as .docx.")
    if tagged and WORD_XML.search(opening):
        from legal_nlp.documents.word import flat_text

        return flat_text(text, path)
    if _WEB_ARCHIVE.match(opening):
        from legal_nlp.documents.markup import archive_text

        return archive_text(raw, path)
    if _WHOLE_PAGE.match(opening) or suffix in (".html", ".htm") or (tagged and suffix in (".doc", ".wps")):
        from legal_nlp.documents.markup import page_text

        return page_text(text, path)
    if suffix in (".docx", ".pdf"):
        raise UserError(f"{path} is not a {suffix} file, whatever its name. Download it again, or name it .txt.")
    if suffix == ".xml" or opening.startswith("<?xml"):
        from legal_nlp.documents.exports import only_judgment

        return only_judgment(text, path)
    return text


def unchecked_text(raw: bytes, path: Path) -> str:
    """As `document_text`, for a part of a document, which may be empty."""
    if _PDF.match(raw) or (path.suffix.lower() == ".pdf" and _PDF.search(raw, 0, 1024)):
        from legal_nlp.documents.pdf import pdf_text

        return pdf_text(raw, path)
    if raw.startswith(ZIP):
        from legal_nlp.documents.word import docx_text

        return docx_text(raw, path)
    if raw.startswith(OLE):
        from legal_nlp.documents.word.binary import doc_text

        return doc_text(raw, path)
    return _from_text(raw, path) if raw else ""


def document_text(raw: bytes, path: Path) -> str:
    """`path` names it in errors, and a `.txt` is never taken for HTML."""
    check_size(path, len(raw))
    text = unchecked_text(raw, path)
    check_length(path, len(text))
    if not text.strip():
        mend = "Check that it is the right file" if path.suffix.lower() == ".txt" else "If it is a scan, run OCR on it"
        raise UserError(f"{path} has no text. {mend}.")
    return text


def read_document(path: str | Path) -> str:
    """The text that an answer's offsets count in. Of a `.txt`, only the byte-order mark and line ends are changed."""
    path = Path(path).expanduser()
    if path.suffix.lower() in (*TABLES, ".zip"):
        raise UserError(f"{path} is a collection, and no single document. Read it with `read_documents`.")
    return document_text(read_bytes(path, MOST_BYTES + 1), path)
