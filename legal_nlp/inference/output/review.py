"""`--html`: one offline page on which results are checked against their judgments.

Users' text reaches the page only as JSON, which its script puts into text nodes. The page's content security policy
allows that one script and its style sheet, and no request.
"""

import base64
import hashlib
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from legal_nlp.files import read_bytes
from legal_nlp.inference.batch import BatchJob, Processed
from legal_nlp.inference.output.writers import Writer, plain_cell

_GENERATOR = b'<meta name="generator" content="legal-nlp review">'


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def _policy_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _data(kind: str, value: Any) -> str:
    """Return an element that holds JSON. With every < escaped, nothing in it can end the element."""
    escaped = msgspec.json.encode(value).decode().replace("<", "\\u003c")
    return f'<script type="application/json" class="{kind}">{escaped}</script>\n'


class HtmlWriter(Writer):
    """Writes two elements for each document: its rows, and its text, which the page parses only when it is shown."""

    suffixes = (".html", ".htm")

    def __init__(self, path: Path, batch: BatchJob[Any], with_ids: bool) -> None:
        self._batch = batch
        # The page shows a row's note and error in a column of its own, with its other doubts.
        self._columns = [name for name in batch.columns(with_ids) if name not in ("note", "error")]
        style, self._script = _asset("review.css"), _asset("review.js")
        self._file = path.open("w", encoding="utf-8", newline="\n")
        hashes = {"style_hash": _policy_hash(style), "script_hash": _policy_hash(self._script)}
        self._file.write(
            Template(_asset("review.html")).substitute(hashes, style=style, command=batch.operation.command)
        )
        self._file.write(_data("columns", self._columns))

    @classmethod
    def is_result(cls, path: Path) -> bool:
        opening = read_bytes(path, 1024)
        return not opening or _GENERATOR in opening

    def add(self, processed: Processed[Any]) -> None:
        document, operation = processed.document, self._batch.operation
        rows = [[plain_cell(row.get(name)) for name in self._columns] for row in self._batch.rows(processed)]
        if not rows:
            return
        doubts, marks = [document.error], []
        if processed.result is not None:
            doubts, marks = operation.doubts(processed.result), list(operation.marks(processed.result))
        sections = [(section.start, section.end, section.name) for section in processed.sections]
        self._file.write(
            _data("result", {"rows": rows, "doubts": doubts, "failed": document.failed, "empty": not document.text})
        )
        self._file.write(_data("judgment", {"text": document.text, "sections": sections, "marks": marks}))

    def close(self) -> None:
        with self._file:
            self._file.write(f"<script>{self._script}</script>\n</body>\n</html>\n")
