"""The ruling and its items, each with the sums and the terms that it names."""

from collections.abc import Iterator

from legal_nlp.judgments.decisions.orders import Order
from legal_nlp.judgments.fields.base import Extraction, Field, FieldColumn, FieldSource, describe_sum, describe_term
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.normalize import QUOTED, NormalizedText
from legal_nlp.judgments.records import Fields, Ruling, RulingItem, Sum, Term
from legal_nlp.judgments.rules.sentences import HAS_TERM, PENALTY_REPLACED
from legal_nlp.text.amounts import amounts, as_number
from legal_nlp.text.figures import quantities

NO_RULING = "no ruling was found"
_CONTEXT = 24  # characters before a bare term, which may name its penalty


def _written(doc: NormalizedText, span: range) -> tuple[str, int, int]:
    return doc.verbatim(span), *doc.locate(span)


def _is_set_aside(order: Order, position: int, penalty: str | None = None) -> bool:
    """Return whether the order undoes the figure there. To revoke a suspension leaves the sentence standing."""
    return (order.operative if penalty == "缓刑" else order.standing)[position] == QUOTED


def _terms(doc: NormalizedText, order: Order) -> Iterator[Term]:
    words = order.text
    for kind, value, penalty, start, end in quantities(words) if HAS_TERM.find(words) else ():
        if not penalty and (replaced := PENALTY_REPLACED.find(words, max(start - _CONTEXT, 0), start)):
            penalty = replaced[1]
        if kind == "term" and penalty:
            months, days = (None if part is None else int(part) for part in value)
            name = f"减去{penalty}" if words.endswith("减去", 0, start) else penalty
            yield Term(name, months, days, _is_set_aside(order, start, penalty), *_written(doc, order.span[start:end]))


def _ruling(layout: Layout) -> Extraction:
    doc = layout.doc
    if not layout.ruling:
        return Extraction(None, warnings=[NO_RULING])
    items, sources, warnings = [], [], []
    for order in layout.orders:
        sums = []
        for value, currency, start, end in amounts(layout.party_index.without_numbered_names(order.text)):
            text, *offsets = _written(doc, order.span[start:end])
            if value is None:
                warnings.append(f"the sum {text} could not be read")
            else:
                sums.append(Sum(as_number(value), currency, _is_set_aside(order, start), text, *offsets))
        items.append(RulingItem(*_written(doc, order.span), sums, list(_terms(doc, order))))
        sources.append(FieldSource(order.span, order.rule))
        for action, span, _, rule in order.scopes:
            scope = order.span[span.start : span.stop]
            sources.append(FieldSource(scope, rule, f"{action}: {doc.written(scope)}"))
    return Extraction(Ruling(*_written(doc, layout.ruling), items), sources, warnings)


def _items(fields: Fields) -> list[RulingItem]:
    return fields.ruling.items if fields.ruling else []


def _standing_sums(fields: Fields) -> list[str]:
    sums = (figure for item in _items(fields) for figure in item.sums if not figure.set_aside)
    return [describe_sum(figure.value, figure.currency) for figure in sums]


def _standing_terms(fields: Fields) -> list[str]:
    terms = (term for item in _items(fields) for term in item.terms if not term.set_aside)
    return [describe_term(term.penalty, term.months, term.days) for term in terms]


RULING = Field(
    "ruling",
    _ruling,
    {
        "ruling": FieldColumn(str, lambda fields: [item.text for item in _items(fields)], separator=" "),
        "sums": FieldColumn(str, lambda fields: "; ".join(_standing_sums(fields))),
        "terms": FieldColumn(str, lambda fields: "; ".join(_standing_terms(fields))),
    },
)
