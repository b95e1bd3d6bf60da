"""The documents and questions that a command names."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from legal_nlp.documents import SUFFIXES, document_text, read_document
from legal_nlp.documents.limits import LONGEST_QUESTION, MOST_BYTES
from legal_nlp.errors import UserError
from legal_nlp.files import read_text

log = logging.getLogger(__name__)

STANDARD_INPUT = "-"


def require_unicode(what: str, text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise UserError(f"{what} has bytes that are not UTF-8. Check your terminal's or file's encoding.") from error
    return text


def checked_question(question: str) -> str:
    if not question.strip():
        raise UserError("A question is empty.")
    if len(question) > LONGEST_QUESTION:
        raise UserError(f"The question {question[:20]!r}… is over the limit of {LONGEST_QUESTION} characters.")
    return require_unicode("A question", question)


def questions_of(given: Sequence[str], file: Path | None) -> list[str]:
    listed = [line.strip() for line in read_text(file).splitlines() if line.strip()] if file else []
    if not (questions := [*given, *listed]):
        raise UserError("Give a question with -q, or a file that has one on each line with --questions.")
    return list(map(checked_question, questions))


def _in_folder(folder: str) -> Iterator[str]:
    """Less hidden files, and those that Word keeps beside an open document."""
    for path in sorted(Path(folder).rglob("*")):
        inside = path.relative_to(folder)
        if not path.is_dir() and not any(part.startswith((".", "~$")) for part in inside.parts):
            yield f"{folder.rstrip(os.sep)}{os.sep}{inside}"


def documents_of(given: Sequence[str]) -> list[str]:
    """The paths as given, with each folder's documents in its place."""
    found = []
    for name in given:
        if name == STANDARD_INPUT or not Path(name).is_dir():
            found.append(name)
            continue
        files = list(_in_folder(name))
        if not (documents := [file for file in files if file.lower().endswith(SUFFIXES)]):
            raise UserError(f"The folder {name} has no {', '.join(SUFFIXES)} file. Check the path.")
        if others := len(files) - len(documents):
            log.warning("%s: files that are left out, as none of %s: %d.", name, ", ".join(SUFFIXES), others)
        found += documents
    return found


def text_of(name: str) -> str:
    if name == STANDARD_INPUT:
        return document_text(sys.stdin.buffer.read(MOST_BYTES + 1), Path("standard input"))
    return read_document(name)
