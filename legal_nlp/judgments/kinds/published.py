"""Guiding cases and those of the People's Court Case Library, which an editor has set under headings."""

import re
from collections.abc import Iterator

from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.kinds.court import FirstInstance
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import SectionName
from legal_nlp.judgments.rules import published as rules
from legal_nlp.judgments.segment.boundaries import Boundary
from legal_nlp.judgments.segment.heading import group_span, instance_by_case_number

Headings = dict[SectionName, re.Match[str]]


def find_editors_headings(doc: NormalizedText) -> Headings | None:
    """Return the first heading of each section, or None if the document is no editor's report."""
    if not rules.HAS_FACTS.find(doc.unquoted):
        return None
    headings: Headings = {}
    for match in rules.HEADING.finditer(doc.unquoted):
        headings.setdefault(rules.SECTION_BY_HEADING[match[1]], match)
    if "facts" not in headings or not headings.keys() & {"ruling", "reasoning"}:
        return None
    return None if "本院认为" in doc.unquoted[: headings["facts"].start()] else headings


def _is_decision(match: re.Match[str]) -> bool:
    """Return whether the words report a decision, rather than mention one as 不服某法院判决，提起上诉 does."""
    before = match.string[max(match.start() - 30, 0) : match.start()].rpartition("。")[2]
    named = match["court"] or (match["number"] and not rules.ACTS_ON_DECISION.find(before))
    return bool(named) and not rules.MENTIONS_DECISION.find(match[0])


class PublishedCase(Layout):
    """An editor's report. It tells of each court in turn, and its ruling, court and date are the last decision's."""

    published = True
    lists_parties = False

    def __init__(self, doc: NormalizedText, headings: Headings) -> None:
        super().__init__(doc)
        self.rule_names = dict.fromkeys(["court", "case_number", "date"], rules.DECISION.name)
        self.rule_names["type"] = rules.TYPE.name
        self.boundaries = [Boundary(0, "heading", rules.HEADING.name)]
        first, *ends = (*(match.start() for match in headings.values()), len(doc.text))
        for (name, match), end in zip(headings.items(), ends, strict=True):
            span = range(match.end(), end)
            self.boundaries.append(
                Boundary(match.start(), "procedure" if name == "ruling" else name, rules.HEADING.name)
            )
            if name == "ruling":
                self.boundaries += self._decision_boundaries(span, name)
            elif name == "facts":
                decided = [] if "ruling" in headings else list(self._decision_boundaries(span, name))[1:]
                facts = range(span.start, decided[0].start if decided else end)
                self.boundaries += [*FirstInstance.segmenter.boundaries(doc, facts, name), *decided]
        self.reviews = any(boundary.name == "lower_court" for boundary in self.boundaries)
        self.type = group_span(rules.TYPE.find(doc.unquoted, 0, first), 0)
        self.title = group_span(rules.TITLE.find(doc.text, 0, first), 0)

    def _decision_boundaries(self, span: range, section: SectionName) -> Iterator[Boundary]:
        """Yield the boundaries of the decisions under one heading, and take the court and the date from the last."""
        doc, rule = self.doc, rules.DECISION.name
        decisions = list(filter(_is_decision, rules.DECISION.finditer(doc.unquoted, span.start, span.stop)))
        if not decisions:
            yield Boundary(span.start, section, rules.HEADING.name)
            return
        last, several = decisions[-1], len(decisions) > 1
        yield Boundary(span.start, "procedure" if section == "ruling" else section, rules.HEADING.name)
        if (several or section == "ruling") and rules.REVIEWED.find(doc.unquoted, span.start, last.end()):
            first = doc.sentence_at(decisions[0].start()).start if several else span.start
            yield Boundary(max(first, span.start), "lower_court", rules.REVIEWED.name)
        yield Boundary(last.start(), "procedure", rule)
        yield Boundary(last.end(), "ruling", rule)
        if afterwards := rules.AFTER_DECISION.find(doc.unquoted, last.end() + 1, span.stop):
            yield Boundary(afterwards.start(), "procedure", rules.AFTER_DECISION.name)
        self.court, self.case_number = group_span(last, "court"), group_span(last, "number")
        self.date = rules.DECISION_DATE.find(doc.unquoted, last.start(), last.end())
        self.instance = instance_by_case_number(doc, self.case_number) if self.case_number else None

    def statute_spans(self) -> list[range]:
        return self.spans("appendix")

    def case_statement(self) -> list[range]:
        return self.spans("lower_court")
