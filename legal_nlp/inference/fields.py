"""A judgment's fields for a program, and as they look in JSON, in a spreadsheet and in the terminal."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import msgspec
from rich.text import Text

from legal_nlp import judgments
from legal_nlp.inference.inputs import DocumentInput, text_and_warnings
from legal_nlp.judgments.records import Explanation, Fields, Statute, Sum, Term
from legal_nlp.text.escaping import one_line

NO_STRUCTURE = "not laid out as a judgment"
_PLAIN = ("court", "case_number", "type", "instance", "cause", "date")
COLUMNS = (*_PLAIN, "parties", "statutes", "ruling", "sums", "terms", "note")


def extract(document: DocumentInput) -> Fields:
    """Return the fields of a judgment, which is its text, the `Path` of its file, or an item of `read_documents`."""
    text, warnings = text_and_warnings(document)
    fields = judgments.extract(text)
    return replace(fields, warnings=[*warnings, *fields.warnings])


def record(fields: Fields) -> dict[str, Any]:
    """Plain values, with the date in ISO form."""
    return msgspec.to_builtins(fields)


def _cited(statute: Statute) -> str:
    return f"《{statute.name}》{'、'.join(article.text for article in statute.articles)}"


def _amount(figure: Sum) -> str:
    return f"{figure.value} {figure.currency or ''}".strip()


def _length(term: Term) -> str:
    counts = (
        f" {count} {unit}{'s' * (count > 1)}" for count, unit in ((term.months, "month"), (term.days, "day")) if count
    )
    return term.penalty + "".join(counts)


def _shown(fields: Fields) -> dict[str, list[str]]:
    """By column. Sums and terms that the ruling sets aside are left out."""
    items = fields.ruling.items if fields.ruling else []
    return {
        **{name: [str(value)] if (value := getattr(fields, name)) else [] for name in _PLAIN},
        "parties": [f"{party.role}：{party.name}" for party in fields.parties],
        "statutes": list(map(_cited, fields.statutes)),
        "ruling": [item.text for item in items],
        "sums": [_amount(figure) for item in items for figure in item.sums if not figure.set_aside],
        "terms": [_length(term) for item in items for term in item.terms if not term.set_aside],
        "note": fields.warnings,
    }


def cells(fields: Fields) -> list[str]:
    """One for each of `COLUMNS`, not yet escaped."""
    return [(" " if name == "ruling" else "; ").join(values) for name, values in _shown(fields).items()]


def lines(fields: Fields) -> Iterator[Text]:
    """For the terminal, under the document's name."""
    for name, values in _shown(fields).items():
        for number, value in enumerate(["; ".join(values)] if values and name in ("sums", "terms") else values):
            label = "" if number else name.replace("_", " ")
            yield Text.assemble((f"  {label:<13}", "dim"), (one_line(value), "bold" if name == "ruling" else ""))


def explanation_lines(explanations: Iterable[Explanation]) -> Iterator[Text]:
    """Yield a terminal line for each explanation: the field, its value, the offsets and the rule."""
    for explanation in explanations:
        yield Text.assemble(
            (f"  {explanation.field.replace('_', ' '):<13}", "dim"),
            one_line(explanation.value),
            (f"  {explanation.start}-{explanation.end}  ", "dim"),
            (explanation.rule, "cyan"),
        )
