"""The date of the decision."""

import datetime

from legal_nlp.judgments.fields.base import Extraction, Source, plain_field
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.text.numerals import whole


def _date(layout: Layout) -> Extraction:
    if not (written := layout.date):
        return Extraction(None)
    year, month, day = (whole(written[part]) or 0 for part in ("year", "month", "day"))
    try:
        date = datetime.date(year, month, day)
    except ValueError:  # incomplete, or mistyped
        return Extraction(None)
    return Extraction(date, [Source(range(written.start("year"), written.end()), layout.rule_names["date"])])


DATE = plain_field("date", _date, datetime.date)
