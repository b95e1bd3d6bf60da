"""One judgment, divided into its sections, and the fields that are read from them."""

import datetime
import re
from functools import cached_property

from legal_nlp.judgments.cause import cause_of_action, charges, convicted_below, labelled_cause
from legal_nlp.judgments.layout import layout_of
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.published import published_layout
from legal_nlp.judgments.records import Explanation, Fields, Party, Place, Section, SectionName, Statute
from legal_nlp.judgments.ruling import item_places, ruling_of
from legal_nlp.judgments.statutes import statutes_in
from legal_nlp.text.numerals import whole

_APPLIES = re.compile("(?:依[照据]|根据|[按参]照|适用)[^。]{0,30}(?:《|法第)")
_REFERS_TO_LAW = re.compile("规定|第.{1,8}条")
_ENDS_IN_CITATION = re.compile("(?:规定|[条款项])[。；：]?$")
_REASONS_END = re.compile("(?<![定条款项”])；(?=(?:据此|综上|故)?，?(?:依[照据]|根据)[^，]{0,12}《)")


def _date(written: re.Match[str]) -> datetime.date | None:
    year, month, day = (whole(written[part]) or 0 for part in ("year", "month", "day"))
    try:
        return datetime.date(year, month, day)
    except ValueError:  # incomplete, or mistyped
        return None


class ParsedJudgment:
    """Ranges are places in its `page`. Records count the characters of the text that it was given."""

    def __init__(self, text: str) -> None:
        self.doc = NormalizedText(text)
        self.layout = published_layout(self.doc) or layout_of(self.doc)
        self.section_spans = self.layout.sections(self.doc)

    def spans(self, *names: SectionName) -> list[range]:
        return [place for name, place in self.section_spans if name in names]

    @cached_property
    def sections(self) -> list[Section]:
        edges = [0, *(self.doc.origin(place.start) for _, place in self.section_spans[1:]), len(self.doc.source)]
        return [Section(name, edges[number], edges[number + 1]) for number, (name, _) in enumerate(self.section_spans)]

    @cached_property
    def ruling(self) -> range | None:
        return next(iter(self.spans("ruling")), None)

    @cached_property
    def basis(self) -> range:
        """The citations that lead up to the ruling. They run over several sentences where they quote the articles."""
        if not self.ruling or self.layout.published:
            return range(0)
        reasons = [place for place in self.spans("reasoning") if place.stop == self.ruling.start]
        if not reasons:
            return range(0)
        *earlier, last = self.doc.sentences_in(self.doc.trimmed(reasons[0]))[-30:]
        start, words = last.start, self.doc.words(last)
        if (reasoned := _REASONS_END.search(words)) and not _ENDS_IN_CITATION.search(words.partition("；")[0]):
            return range(start + reasoned.end(), self.ruling.start)
        if _REFERS_TO_LAW.search(words) and not _APPLIES.search(words) and not words.startswith(("综上", "据此")):
            start = next((each.start for each in reversed(earlier) if _APPLIES.search(self.doc.words(each))), start)
        for sentence in reversed(earlier):  # with several defendants, each may have a sentence
            if sentence.start < start:
                if not _ENDS_IN_CITATION.search(self.doc.words(sentence)):
                    break
                start = sentence.start if _APPLIES.search(self.doc.words(sentence)) else start
        return range(start, self.ruling.start)

    @cached_property
    def cause(self) -> list[range]:
        """The offences that this court convicts of, or else those that it was asked to try; or the cause of action."""
        doc, opening = self.doc, self.spans("procedure")[:1]
        if convicted := list(charges(doc, item_places(doc, self.ruling) if self.ruling else [])):
            return convicted
        if self.layout.published:
            opening = self.spans("lower_court")
        told = (convicted_below(doc, each) for place in opening for each in doc.sentences_in(place)[:3])
        if charged := list(charges(doc, told)):
            return charged
        names = [doc.text[party.name.start : party.name.stop] for party in self.layout.parties]
        cause = cause_of_action(doc, opening[0], names) if opening else None
        above = self.spans("heading", "parties")[-1:] + opening
        cause = cause or labelled_cause(doc, range(max((place.stop for place in above), default=0)))
        return [cause] if cause else []

    def _statutes(self) -> list[Statute]:
        listed = statutes_in(self.doc, self.spans("appendix") if self.layout.published else [self.basis])
        return listed or statutes_in(self.doc, self.spans("reasoning"))

    def fields(self) -> Fields:
        doc, layout = self.doc, self.layout
        if not self.section_spans:
            return Fields(warnings=["not laid out as a judgment"])
        date = _date(layout.date) if layout.date else None
        read = [
            ("court", layout.court),
            ("case_number", layout.case_number),
            ("type", layout.type),
            ("instance", layout.instance[1] if layout.instance else None),
            *(("cause", place) for place in self.cause),
            ("date", range(layout.date.start("year"), layout.date.end()) if layout.date and date else None),
        ]
        return Fields(
            court=doc.written(layout.court) if layout.court else None,
            case_number=doc.written(layout.case_number) if layout.case_number else None,
            type=doc.written(layout.type) if layout.type else None,
            instance=layout.instance[0] if layout.instance else None,
            cause="、".join(map(doc.written, self.cause)) or None,
            date=date,
            parties=[Party(doc.written(role), doc.written(name), *doc.locate(name)) for role, name in layout.parties],
            statutes=self._statutes(),
            ruling=ruling_of(doc, self.ruling) if self.ruling else None,
            sections=self.sections,
            places=[Place(name, *doc.locate(place)) for name, place in read if place],
        )

    def explain(self) -> list[Explanation]:
        return [Explanation("sections", each.name, "segmenter", each.start, each.end) for each in self.sections]
