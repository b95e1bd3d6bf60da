"""A document as a Python program gives it: its text, or the `Path` of its file."""

import os
from pathlib import Path

from legal_nlp.documents import SUFFIXES, read_document
from legal_nlp.documents.limits import check_length
from legal_nlp.errors import UserError
from legal_nlp.inference.inputs import require_unicode


def given_text(document: str | os.PathLike[str]) -> str:
    if not isinstance(document, str):
        return read_document(Path(document))
    if document.lower().endswith(SUFFIXES) and len(document) < 260 and not set(document) & set("。\n"):
        raise UserError(f"A string is taken as the document's text. To read that file, give Path({document!r}).")
    check_length("The document", len(document))
    if not document.strip():
        raise UserError("The document has no text.")
    return require_unicode("The document", document)
