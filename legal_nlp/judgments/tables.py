"""The fields of judgments as tables with typed columns: a row for each document, each defendant or each award."""

import datetime
from collections.abc import Callable
from dataclasses import asdict, dataclass

from legal_nlp.judgments.records import Fields, Statute, Term

Cell = str | int | float | bool | datetime.date | None
Row = dict[str, Cell]


@dataclass(frozen=True)
class Table:
    """The type of each column, in order, and a function that returns one document's rows. Any cell may be None."""

    columns: dict[str, type]
    rows: Callable[[Fields], list[Row]]


def _cited(statute: Statute) -> str:
    return f"《{statute.name}》{'、'.join(article.text for article in statute.articles)}"


def _length(term: Term) -> str:
    counts = (
        f" {count} {unit}{'s' * (count > 1)}" for count, unit in ((term.months, "month"), (term.days, "day")) if count
    )
    return term.penalty + "".join(counts)


_PLAIN = {"court": str, "case_number": str, "type": str, "instance": str, "cause": str, "date": datetime.date}
_DEFENDANT = {"name": str, "offences": str, "penalty": str, "months": int, "days": int, "suspended_months": int}
_AWARD = {"payers": str, "payees": str, "value": float, "currency": str, "kind": str, "joint": bool}


def _documents(fields: Fields) -> list[Row]:
    items = fields.ruling.items if fields.ruling else []
    sums = [figure for item in items for figure in item.sums if not figure.set_aside]
    texts = {
        "parties": "; ".join(f"{party.role}：{party.name}" for party in fields.parties),
        "statutes": "; ".join(map(_cited, fields.statutes)),
        "ruling": " ".join(item.text for item in items),
        "sums": "; ".join(f"{figure.value} {figure.currency or ''}".strip() for figure in sums),
        "terms": "; ".join(_length(term) for item in items for term in item.terms if not term.set_aside),
        "note": "; ".join(fields.warnings),
    }
    return [{name: getattr(fields, name) for name in _PLAIN} | {name: text or None for name, text in texts.items()}]


def _long_table(key: str, own: dict[str, type]) -> Table:
    def rows(fields: Fields) -> list[Row]:
        case = {name: getattr(fields, name) for name in _PLAIN}
        records = [{name: asdict(record)[name] for name in own} for record in getattr(fields, key)]
        return [
            case
            | {name: "; ".join(value) if isinstance(value, list) else value for name, value in record.items()}
            | {"note": "; ".join(fields.warnings) or None}
            for record in records
        ]

    return Table(_PLAIN | own | {"note": str}, rows)


TABLES = {
    "documents": Table(
        _PLAIN | dict.fromkeys(["parties", "statutes", "ruling", "sums", "terms", "note"], str), _documents
    ),
    "defendants": _long_table("defendants", _DEFENDANT | {"fine": float}),
    "awards": _long_table("awards", _AWARD),
}
