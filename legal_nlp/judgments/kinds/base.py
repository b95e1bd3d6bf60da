"""The structure that every kind of document has, and that the fields are read from."""

import re
from functools import cached_property
from typing import ClassVar

from legal_nlp.judgments.decisions.below import DecisionBelow, find_decisions
from legal_nlp.judgments.decisions.mentions import PartyIndex
from legal_nlp.judgments.decisions.orders import Order, Review, parse_orders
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
    reviews: bool = False  # there is an earlier decision in the case
    commutes: ClassVar[bool] = False  # it alters how a sentence is served, and judges no case
    lists_parties: ClassVar[bool] = True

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
    def document_type(self) -> str:
        """The words of the type, such as 刑事判决书, or "" if the heading has none."""
        return self.doc.words(self.type or range(0))

    @cached_property
    def ruling(self) -> range | None:
        return next(iter(self.spans("ruling")), None)

    @cached_property
    def orders(self) -> list[Order]:
        """The items of the ruling."""
        return parse_orders(self.doc, self.ruling) if self.ruling else []

    @cached_property
    def review(self) -> Review:
        """What the ruling does to the decision below."""
        return Review(self.orders)

    @cached_property
    def party_index(self) -> PartyIndex:
        return PartyIndex(self.doc, self.parties)

    @cached_property
    def _decisions(self) -> list[DecisionBelow]:
        return list(find_decisions(self.doc, self.spans("procedure", "lower_court"))) if self.reviews else []

    @property
    def decisions_below(self) -> list[range]:
        """The words of the earlier decisions of this case, as far as the document gives them."""
        return [decision.span for decision in self._decisions]

    @cached_property
    def appealed_orders(self) -> list[Order]:
        """The orders of the decision below, which stand as far as the ruling does not undo them."""
        return []

    def upholds_unquoted_orders(self) -> bool:
        """Return whether the ruling upholds a judgment whose orders the document does not give."""
        return False

    def history(self) -> list[list[range]]:
        """Return the groups of spans that cite the earlier decisions. The first group to cite any counts."""
        return [self.spans("procedure", "lower_court")]

    def claim_sections(self) -> list[range]:
        """Return the sections that hold the plaintiff's claim."""
        return []

    @cached_property
    def basis(self) -> range:
        """The citations that lead up to the ruling."""
        return range(0)

    def statute_spans(self) -> list[range]:
        """Return where the document lists the statutes that the ruling rests on."""
        return [self.basis]

    def case_statement(self) -> list[range]:
        """Return the sections that say what the case is about, with its charge or its cause of action."""
        return self.spans("procedure")[:1] + self.spans("lower_court")[:1]
