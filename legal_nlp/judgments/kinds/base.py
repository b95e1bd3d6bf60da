"""The structure that every kind of document has, and that the fields are read from."""

import re
from functools import cached_property
from typing import ClassVar

from legal_nlp.judgments.decisions.items import split_items
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import SectionName
from legal_nlp.judgments.segment.boundaries import Boundary, distinct_boundaries
from legal_nlp.judgments.segment.heading import InstanceSign
from legal_nlp.judgments.segment.parties import PartyEntry


class Layout:
    """Where a document's parts lie, as spans of its normalised text.

    Each kind of document is a subclass. This class itself has no sections, and stands for a text that is no judgment.
    """

    published: ClassVar[bool] = False  # the document is an editor's report of a case

    def __init__(self, doc: NormalizedText) -> None:
        self.doc = doc
        self.boundaries: list[Boundary] = []
        self.court: range | None = None
        self.type: range | None = None
        self.case_number: range | None = None
        self.title: range | None = None  # of an editor's report
        self.instance: InstanceSign | None = None
        self.date: re.Match[str] | None = None  # with the groups year, month and day
        self.parties: list[PartyEntry] = []
        self.settled = False  # the ruling is the parties' agreement
        self.rule_names: dict[str, str] = {}  # of the rules that found the court, type, case_number and date

    @cached_property
    def section_starts(self) -> list[Boundary]:
        return distinct_boundaries(self.doc, self.boundaries)

    @cached_property
    def section_spans(self) -> list[tuple[SectionName, range]]:
        """The sections in the order of the text, which they cover."""
        ends = [*(boundary.start for boundary in self.section_starts[1:]), len(self.doc.text)]
        return [(start.name, range(start.start, end)) for start, end in zip(self.section_starts, ends, strict=False)]

    def spans(self, *names: SectionName) -> list[range]:
        """Return the spans of the sections that have one of the names."""
        return [span for name, span in self.section_spans if name in names]

    @cached_property
    def ruling(self) -> range | None:
        return next(iter(self.spans("ruling")), None)

    @cached_property
    def ruling_items(self) -> list[range]:
        return split_items(self.doc, self.ruling) if self.ruling else []

    @cached_property
    def basis(self) -> range:
        """The citations that lead up to the ruling."""
        return range(0)

    def statute_spans(self) -> list[range]:
        """Return where the document lists the statutes that the ruling rests on."""
        return [self.basis]

    def case_statement(self) -> list[range]:
        """Return the sections that say what the case is about, with its charge or its cause of action."""
        return self.spans("procedure")[:1]
