"""The ruling and its items, each with the sums and the terms that it names."""

import re

from legal_nlp.judgments.decisions.scope import set_aside
from legal_nlp.judgments.fields.base import Column, Extraction, Field, Source
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import Fields, Ruling, RulingItem, Sum, Term
from legal_nlp.text.figures import quantities

_OF_A_PENALTY = re.compile("(剥夺政治权利|缓刑)[^，。；]{0,12}[改减短]为$")


def _item(doc: NormalizedText, place: range) -> RulingItem:
    words, sums, terms = doc.text[place.start : place.stop], [], []
    undone = set_aside(words)
    for kind, value, unit, first, last in quantities(words):
        start, end = doc.locate(range(place.start + first, place.start + last))
        written = first in undone, doc.source[start:end], start, end
        if kind == "sum" and (amount := value[0]) is not None:
            sums.append(Sum(int(amount) if amount == int(amount) else float(amount), unit or None, *written))
        elif kind == "term" and (unit := unit or "".join(_OF_A_PENALTY.findall(words, max(first - 24, 0), first))):
            months, days = (None if part is None else int(part) for part in value)
            terms.append(Term("减去" * words.endswith("减去", 0, first) + unit, months, days, *written))
    return RulingItem(doc.verbatim(place), *doc.locate(place), sums, terms)


def _ruling(layout: Layout) -> Extraction:
    doc, span = layout.doc, layout.ruling
    if not span:
        return Extraction(None)
    items = [_item(doc, item) for item in layout.ruling_items]
    return Extraction(Ruling(doc.verbatim(span), *doc.locate(span), items), [Source(span, "ending.opener")])


def _items(fields: Fields) -> list[RulingItem]:
    return fields.ruling.items if fields.ruling else []


def _standing_sums(fields: Fields) -> list[str]:
    sums = (figure for item in _items(fields) for figure in item.sums if not figure.set_aside)
    return [f"{figure.value} {figure.currency or ''}".strip() for figure in sums]


def _standing_terms(fields: Fields) -> list[str]:
    terms = (term for item in _items(fields) for term in item.terms if not term.set_aside)
    return [describe_term(term.penalty, term.months, term.days) for term in terms]


def describe_term(penalty: str, months: int | None, days: int | None) -> str:
    """Return a penalty with its length, such as 拘役 2 months 15 days."""
    words = [penalty]
    for count, unit in ((months, "month"), (days, "day")):
        if count:
            words.append(f"{count} {unit}" if count == 1 else f"{count} {unit}s")
    return " ".join(words)


RULING = Field(
    "ruling",
    _ruling,
    {
        "ruling": Column(str, lambda fields: [item.text for item in _items(fields)], separator=" "),
        "sums": Column(str, lambda fields: "; ".join(_standing_sums(fields))),
        "terms": Column(str, lambda fields: "; ".join(_standing_terms(fields))),
    },
)
