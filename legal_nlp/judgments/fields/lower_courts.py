"""The earlier decisions of the case, each by its court and its case number."""

from collections.abc import Iterator

from legal_nlp.judgments.fields.base import Extraction, Field, FieldColumn, FieldSource
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Fields, LowerCourt
from legal_nlp.judgments.rules import courts as rules


def _cited(layout: Layout, span: range) -> Iterator[tuple[range | None, range | None]]:
    """Yield the court and the case number of each decision that the span cites. A number belongs to the last court."""
    text, court = layout.doc.unquoted, None
    for match in rules.COURT_OR_NUMBER.finditer(text, span.start, span.stop):
        here = range(*match.span())
        if match["same"]:
            court = layout.court
        elif match["court"] and not rules.GENERIC_NAME.find(match[0]):
            court = here
            challenged = rules.CHALLENGED.find(text, max(here.start - 2, 0), here.start)
            rest = rules.DECISION_FOLLOWS.find(text, here.stop)
            decides = rules.DECIDES.find(text, here.stop) and not layout.commutes  # else it is an earlier remission
            if decides or (challenged and rest and "号" not in rest[0]):
                yield court, None
        elif match["number"] and rules.DECISION_FOLLOWS.find(text, here.stop):
            # This court's own ruling that admitted the case, or its earlier remission, is no decision below.
            procedural = court and court is layout.court and not rules.DECIDES_MERITS.find(match[0])
            if not procedural:
                yield court, here


def _lower_courts(layout: Layout) -> Extraction:
    doc = layout.doc
    decisions: dict[str, LowerCourt] = {}
    sources = []
    for spans in layout.history() if layout.reviews else ():
        for court, number in (cited for span in spans for cited in _cited(layout, span)):
            span = number or court or range(0)
            key = "".join(filter(str.isalnum, doc.words(span)))
            if key not in decisions and not (layout.case_number and doc.words(span) == doc.words(layout.case_number)):
                name, case_number = (doc.written(part) if part else None for part in (court, number))
                decisions[key] = LowerCourt(name, case_number, *doc.locate(span))
                sources.append(FieldSource(span, rules.COURT_OR_NUMBER.name, _describe(decisions[key])))
        if decisions:
            break
    return Extraction(list(decisions.values()), sources)


def _describe(decision: LowerCourt) -> str:
    return (decision.court or "") + (decision.case_number or "")


def _lines(fields: Fields) -> list[str]:
    return [_describe(decision) for decision in fields.lower_courts]


LOWER_COURTS = Field("lower_courts", _lower_courts, {"lower_courts": FieldColumn(str, _lines)})
