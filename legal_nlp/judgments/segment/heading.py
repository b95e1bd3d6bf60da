"""A judgment's first lines: the court, the type of document and the case number."""

import re
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import Instance
from legal_nlp.judgments.rules import heading as rules

REACH = 3000  # characters in which a heading is sought, since a saved web page has its menus first


class Heading(NamedTuple):
    end: int
    court: range | None
    type: range | None
    case_number: range | None
    joined: bool  # the type follows the court directly


def group_span(match: re.Match[str] | None, group: int | str = 1) -> range | None:
    """Return the span of a match's group, or None if there is no match or the group took no part in it."""
    return range(*match.span(group)) if match and match[group] else None


def _without_stray_word(doc: NormalizedText, court: range | None) -> range | None:
    """Drop a word that stands apart before the province, such as a typist's 终稿."""
    if court and (stray := rules.STRAY_WORD.find(doc.verbatim(court))):
        return court[len(stray[1]) :]
    return court


def _prose_start(text: str, start: int) -> int:
    """Return the start of the first party, or else of the line in which the first sentence ends."""
    prose = rules.PROSE.find(text, start, start + REACH)
    stop = prose.start() if prose else min(len(text), start + REACH)
    if party := rules.FIRST_PARTY.find(text, start, stop):
        return party.start()
    line = max(text.rfind("\n", start, stop) + 1, start)
    number = rules.OWN_CASE_NUMBER.find(text, line, stop)
    runs_on = number is not None and text[line : number.start()] in ("", "、")  # with no line break after it
    return number.end() if number and runs_on else line


def find_heading(doc: NormalizedText) -> Heading:
    """Return the heading, which may be empty."""
    text = doc.text
    if both := rules.COURT_AND_TYPE.find(text, 0, REACH):
        end = _prose_start(text, both.end())
        number = rules.OWN_CASE_NUMBER.find(text, both.end(), end) or rules.OWN_CASE_NUMBER.find(text, 0, both.start())
        court, document_type = group_span(both, "court"), group_span(both, "type")
    else:
        end = _prose_start(text, 0)
        number = rules.OWN_CASE_NUMBER.find(text, 0, end)
        types = list(rules.TYPE_LINE.finditer(text, 0, end))
        court, document_type = group_span(rules.COURT_LINE.find(text, 0, end)), group_span(types[-1] if types else None)
    return Heading(end, _without_stray_word(doc, court), document_type, group_span(number), joined=bool(both))


class InstanceSign(NamedTuple):
    """The instance, with the words that tell it."""

    instance: Instance
    span: range
    rule: str


def instance_by_case_number(doc: NormalizedText, case_number: range) -> InstanceSign | None:
    """Return the instance that a case number gives. Enforcement and the like have none."""
    for rule, instance in rules.INSTANCE_BY_CASE_NUMBER:
        if rule.find(doc.words(case_number)):
            return InstanceSign(instance, case_number, rule.name) if instance else None
    return None
