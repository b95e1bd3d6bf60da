"""A court document's text, from a file as users have it. Its content tells its format, since its name may not."""

import re
from pathlib import Path

from legal_nlp.documents import markup, pdf, word
from legal_nlp.documents.limits import MOST_BYTES, check_length, check_size
from legal_nlp.errors import UserError
from legal_nlp.files import read_bytes, to_text

SUFFIXES = (".txt", ".docx", ".doc", ".pdf", ".html", ".htm")
_WHOLE_PAGE = re.compile(r"\s*<(?:!doctype\s+html|html)\b", re.IGNORECASE)


def _plain_or_html(raw: bytes, path: Path) -> str:
    text, suffix = to_text(raw, path).replace("\r\n", "\n"), path.suffix.lower()
    if "\0" in text:
        raise UserError(f"{path} is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8, .docx or .pdf.")
    if suffix == ".txt":
        return text
    if suffix in (".docx", ".pdf") and not _WHOLE_PAGE.match(text):
        raise UserError(f"{path} is not a {suffix} file, whatever its name. Download it again, or name it .txt.")
    if text.startswith(("{\\rtf", "MIME-Version:")):
        raise UserError(f"{path} is RTF or a web archive. Open it in Word or WPS, and save it as .docx.")
    tagged = suffix in (".html", ".htm") or (suffix == ".doc" and text.lstrip().startswith("<"))
    return markup.text_of(text) if tagged or _WHOLE_PAGE.match(text) else text


def document_text(raw: bytes, path: Path) -> str:
    """`path` names it in errors, and a `.txt` is never taken for HTML."""
    check_size(path, len(raw))
    if raw.startswith(b"%PDF-"):
        text = pdf.text_of(raw, path)
    elif raw.startswith(word.ZIP):
        text = word.docx_text(raw, path)
    elif raw.startswith(word.OLE):
        text = markup.text_of(to_text(word.html_inside(raw, path), path))
    else:
        text = _plain_or_html(raw, path) if raw else ""
    check_length(path, len(text))
    if not text.strip():
        raise UserError(f"{path} has no text. If it holds pictures of pages, run OCR on them first.")
    return text


def read_document(path: str | Path) -> str:
    """The text that an answer's offsets count in. Of a `.txt`, only the byte-order mark and CRLF are changed."""
    path = Path(path).expanduser()
    return document_text(read_bytes(path, MOST_BYTES + 1), path)
