"""The court's province and level."""

from legal_nlp.judgments.fields.base import Extraction, FieldSource, plain_field
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.rules import courts as rules


def _province(layout: Layout) -> Extraction:
    """Read the province in the court's name, or else in a case number of the national form."""
    doc = layout.doc
    if layout.court and (match := rules.PROVINCE_IN_NAME.find(doc.words(layout.court))):
        name = rules.PROVINCE_BY_START.get(match["known"]) or match[0].removeprefix("中华人民共和国")
        return Extraction(name, [FieldSource(layout.court, rules.PROVINCE_IN_NAME.name, name)])
    if layout.case_number and (match := rules.PROVINCE_IN_NUMBER.find(doc.words(layout.case_number))):
        name = rules.PROVINCE_BY_CHARACTER[match[1]]
        return Extraction(name, [FieldSource(layout.case_number, rules.PROVINCE_IN_NUMBER.name, name)])
    return Extraction(None)


def _level(layout: Layout) -> Extraction:
    for rule, level in rules.LEVELS:
        if layout.court and rule.find(layout.doc.words(layout.court)):
            return Extraction(level, [FieldSource(layout.court, rule.name, level)])
    return Extraction(None)


PROVINCE = plain_field("province", _province, str, has_place=False)
COURT_LEVEL = plain_field("court_level", _level, str, has_place=False)
