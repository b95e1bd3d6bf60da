"""The fields that the heading writes out: the court, the case number and the type of document, and the instance."""

from functools import partial

from legal_nlp.judgments.fields.base import Extraction, FieldSource, plain_field
from legal_nlp.judgments.kinds.base import Layout


def _as_written(name: str, layout: Layout) -> Extraction:
    if not (span := getattr(layout, name)):
        return Extraction(None)
    return Extraction(layout.doc.written(span), [FieldSource(span, layout.rule_names[name])])


def _instance(layout: Layout) -> Extraction:
    if not (sign := layout.instance):
        return Extraction(None)
    return Extraction(sign.instance, [FieldSource(sign.span, sign.rule, sign.instance)])


COURT = plain_field("court", partial(_as_written, "court"), str)
CASE_NUMBER = plain_field("case_number", partial(_as_written, "case_number"), str)
TYPE = plain_field("type", partial(_as_written, "type"), str)
INSTANCE = plain_field("instance", _instance, str)
