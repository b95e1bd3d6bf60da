"""One judgment, divided into its sections, and the fields that are read from them."""

import datetime
import re
from functools import cached_property

from legal_nlp.judgments.cause import cause_of_action, charges, convicted_below, labelled_cause
from legal_nlp.judgments.layout import layout_of
from legal_nlp.judgments.page import Page
from legal_nlp.judgments.published import published_layout
from legal_nlp.judgments.records import Fields, Party, Place, Section, SectionName, Statute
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


class Reading:
    """Ranges are places in its `page`. Records count the characters of the text that it was given."""

    def __init__(self, text: str) -> None:
        self.page = Page(text)
        self.layout = published_layout(self.page) or layout_of(self.page)
        self.parts = self.layout.sections(self.page)

    def places(self, *names: SectionName) -> list[range]:
        return [place for name, place in self.parts if name in names]

    @cached_property
    def sections(self) -> list[Section]:
        edges = [0, *(self.page.origin(place.start) for _, place in self.parts[1:]), len(self.page.source)]
        return [Section(name, edges[number], edges[number + 1]) for number, (name, _) in enumerate(self.parts)]

    @cached_property
    def ruling(self) -> range | None:
        return next(iter(self.places("ruling")), None)

    @cached_property
    def basis(self) -> range:
        """The citations that lead up to the ruling. They run over several sentences where they quote the articles."""
        if not self.ruling or self.layout.published:
            return range(0)
        reasons = [place for place in self.places("reasoning") if place.stop == self.ruling.start]
        if not reasons:
            return range(0)
        *earlier, last = self.page.sentences_in(self.page.trimmed(reasons[0]))[-30:]
        start, words = last.start, self.page.words(last)
        if (reasoned := _REASONS_END.search(words)) and not _ENDS_IN_CITATION.search(words.partition("；")[0]):
            return range(start + reasoned.end(), self.ruling.start)
        if _REFERS_TO_LAW.search(words) and not _APPLIES.search(words) and not words.startswith(("综上", "据此")):
            start = next((each.start for each in reversed(earlier) if _APPLIES.search(self.page.words(each))), start)
        for sentence in reversed(earlier):  # with several defendants, each may have a sentence
            if sentence.start < start:
                if not _ENDS_IN_CITATION.search(self.page.words(sentence)):
                    break
                start = sentence.start if _APPLIES.search(self.page.words(sentence)) else start
        return range(start, self.ruling.start)

    @cached_property
    def cause(self) -> list[range]:
        """The offences that this court convicts of, or else those that it was asked to try; or the cause of action."""
        page, opening = self.page, self.places("procedure")[:1]
        if convicted := list(charges(page, item_places(page, self.ruling) if self.ruling else [])):
            return convicted
        if self.layout.published:
            opening = self.places("lower_court")
        told = (convicted_below(page, each) for place in opening for each in page.sentences_in(place)[:3])
        if charged := list(charges(page, told)):
            return charged
        names = [page.text[party.name.start : party.name.stop] for party in self.layout.parties]
        cause = cause_of_action(page, opening[0], names) if opening else None
        above = self.places("heading", "parties")[-1:] + opening
        cause = cause or labelled_cause(page, range(max((place.stop for place in above), default=0)))
        return [cause] if cause else []

    def _statutes(self) -> list[Statute]:
        listed = statutes_in(self.page, self.places("appendix") if self.layout.published else [self.basis])
        return listed or statutes_in(self.page, self.places("reasoning"))

    def fields(self) -> Fields:
        page, layout = self.page, self.layout
        if not self.parts:
            return Fields()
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
            court=page.written(layout.court) if layout.court else None,
            case_number=page.written(layout.case_number) if layout.case_number else None,
            type=page.written(layout.type) if layout.type else None,
            instance=layout.instance[0] if layout.instance else None,
            cause="、".join(map(page.written, self.cause)) or None,
            date=date,
            parties=[
                Party(page.written(role), page.written(name), *page.locate(name)) for role, name in layout.parties
            ],
            statutes=self._statutes(),
            ruling=ruling_of(page, self.ruling) if self.ruling else None,
            sections=self.sections,
            places=[Place(name, *page.locate(place)) for name, place in read if place],
        )
