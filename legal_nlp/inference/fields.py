"""A judgment's fields for a program, and as they look in JSON and in the terminal."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import msgspec
from rich.text import Text

from legal_nlp import judgments
from legal_nlp.inference.inputs import DocumentInput, text_and_warnings
from legal_nlp.judgments.records import Explanation, Fields
from legal_nlp.judgments.tables import DOCUMENT_COLUMNS
from legal_nlp.text.escaping import one_line


def extract(document: DocumentInput) -> Fields:
    """Return the fields of a judgment, which is its text, the `Path` of its file, or an item of `read_documents`."""
    text, warnings = text_and_warnings(document)
    fields = judgments.extract(text)
    return replace(fields, warnings=[*warnings, *fields.warnings])


def record(fields: Fields) -> dict[str, Any]:
    """Return the fields as plain values, with the date in ISO form."""
    return msgspec.to_builtins(fields)


def lines(fields: Fields) -> Iterator[Text]:
    """Yield the terminal's lines for a document: a line for each value, with its column's name before the first."""
    for name, column in DOCUMENT_COLUMNS.items():
        value = column.value(fields)
        values = value if isinstance(value, list) else [] if value in (None, "") else [str(value)]
        for index, shown in enumerate(values):
            label = "" if index else name.replace("_", " ")
            yield Text.assemble((f"  {label:<13}", "dim"), (one_line(shown), "bold" if name == "ruling" else ""))


def explanation_lines(explanations: Iterable[Explanation]) -> Iterator[Text]:
    """Yield a terminal line for each explanation: the field, its value, the offsets and the rule."""
    for explanation in explanations:
        yield Text.assemble(
            (f"  {explanation.field.replace('_', ' '):<13}", "dim"),
            one_line(explanation.value),
            (f"  {explanation.start}-{explanation.end}  ", "dim"),
            (explanation.rule, "cyan"),
        )
