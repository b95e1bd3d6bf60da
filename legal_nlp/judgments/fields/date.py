"""The date of the decision, and its year, which is known even where the day is masked."""

import datetime

from legal_nlp.judgments.fields.base import Extraction, FieldSource, plain_field
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.text.numerals import whole


def _date(layout: Layout) -> Extraction:
    if not (written := layout.date):
        return Extraction(None)
    year, month, day = (whole(written[part]) or 0 for part in ("year", "month", "day"))
    span = range(written.start("year"), written.end())
    try:
        date = datetime.date(year, month, day)
    except ValueError:
        return Extraction(None, warnings=[f"the date {layout.doc.written(span)} is incomplete or impossible"])
    return Extraction(date, [FieldSource(span, layout.rule_names["date"])])


def _year(layout: Layout) -> Extraction:
    if not layout.date:
        return Extraction(None)
    return Extraction(
        whole(layout.date["year"]), [FieldSource(range(*layout.date.span("year")), layout.rule_names["date"])]
    )


DATE = plain_field("date", _date, datetime.date)
YEAR = plain_field("year", _year, int, has_place=False)
