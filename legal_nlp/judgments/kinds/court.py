"""Documents as a court issues them: a heading, the parties, a body, the ruling and a signature."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from legal_nlp.judgments.decisions.below import DecisionBelow, find_decisions
from legal_nlp.judgments.decisions.orders import Order, parse_orders
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import SectionName
from legal_nlp.judgments.rules import body, ending, heading, parties, statutes, transitions
from legal_nlp.judgments.segment.body import Segmenter
from legal_nlp.judgments.segment.boundaries import Boundary
from legal_nlp.judgments.segment.ending import Opener, Signature, closing_boundaries, find_opener, find_signature
from legal_nlp.judgments.segment.heading import Heading, InstanceSign, find_heading, instance_by_case_number
from legal_nlp.judgments.segment.parties import PartyEntry, find_body_start, find_parties, instance_by_roles

LONGEST_TITLE = 200  # characters
_ADDRESSEE = 80  # characters at the end of a pleading, which name the court that it is sent to
_MOST_CITATIONS = 30  # sentences


@dataclass(frozen=True)
class Outline:
    """The parts that stand round the body. They say what kind of document it is, and so how its body is read."""

    heading: Heading
    parties: list[PartyEntry]
    instance: InstanceSign | None
    body_start: Boundary
    opener: Opener | None
    signature: Signature | None
    end: int  # of the text before the signature

    @property
    def body(self) -> range:
        return range(self.body_start.start, self.opener.end if self.opener else self.end)


def find_outline(doc: NormalizedText) -> Outline | None:
    """Return the outline, or None for a pleading, an indictment or an arbitrator's award, in which no court speaks."""
    top = find_heading(doc)
    ends = f"{doc.unquoted[: min(top.end, LONGEST_TITLE)]}\n{doc.unquoted[-_ADDRESSEE:]}"
    if not top.type and heading.NOT_BY_A_COURT.find(ends):
        return None
    signature = find_signature(doc, top.end)
    end = signature.start if signature else len(doc.text)
    opener = find_opener(doc, range(top.end, end), mediated="调解" in doc.words(top.type or range(0)))
    start = find_body_start(doc, range(top.end, opener.end if opener else end))
    if opener:
        start = start._replace(start=min(start.start, max(doc.sentence_at(opener.end - 1).start, top.end)))
    listed = list(find_parties(doc, range(top.end, start.start)))
    instance = instance_by_case_number(doc, top.case_number) if top.case_number else None
    return Outline(top, listed, instance or instance_by_roles(doc, listed), start, opener, signature, end)


class CourtDocument(Layout):
    """The layout that all of a court's documents share. Its subclasses differ in how they read the body."""

    segmenter: ClassVar[Segmenter]

    def __init__(self, doc: NormalizedText, outline: Outline) -> None:
        super().__init__(doc)
        top, signature = outline.heading, outline.signature
        self.court, self.type, self.case_number = top.court, top.type, top.case_number
        self.parties, self.instance = outline.parties, outline.instance
        self.settled = bool(outline.opener and outline.opener.agreed)
        self.date = signature.date if signature else None
        self.rule_names = {
            "court": (heading.COURT_AND_TYPE if top.joined else heading.COURT_LINE).name,
            "type": (heading.COURT_AND_TYPE if top.joined else heading.TYPE_LINE).name,
            "case_number": heading.OWN_CASE_NUMBER.name,
            "date": ending.SIGNATURE_DATE.name,
        }
        self._headed = bool(top.court and (top.type or top.case_number))
        self._middle = self._body_and_ruling(outline)
        titled = self._headed or top.end <= LONGEST_TITLE
        self.boundaries = [
            Boundary(0, "heading" if titled else "other", self.rule_names["court"]),
            Boundary(top.end, "parties" if self.parties else "other", parties.ENTRY.name),
            *self._middle,
        ]
        if signature:
            self.boundaries.append(Boundary(signature.start, "signature", ending.SIGNATURE.name))
            self.boundaries.append(Boundary(signature.end, "appendix", ending.CLERKS.name))

    def _body_and_ruling(self, outline: Outline) -> list[Boundary]:
        doc, opener = self.doc, outline.opener
        first: SectionName = "lower_court" if outline.body_start.name == "lower_court" else "procedure"
        boundaries = [outline.body_start, *self.segmenter.boundaries(doc, outline.body, first)]
        if not opener:
            return boundaries
        if not (outline.signature or opener.agreed or ending.FINAL.find(doc.unquoted, opener.end)):
            # The text breaks off, maybe in words that were copied from the lower court.
            names = [boundary.name for boundary in boundaries]
            if "claims" not in names and names[-2:] == ["lower_court", "reasoning"]:
                boundaries.pop()
            if boundaries[-1].name == "lower_court":
                return boundaries
        lead_in = max(doc.sentence_at(opener.end - 1).start, boundaries[-1].start)
        boundaries.append(Boundary(lead_in, "procedure" if opener.agreed else "reasoning", ending.OPENER.name))
        return [*boundaries, *closing_boundaries(doc, range(opener.end, outline.end))]

    def is_judgment(self) -> bool:
        """Return whether more than a stray phrase suggests a judgment."""
        signs = {boundary.name for boundary in self._middle} - {"other", "costs", "appeal_notice"}
        reasoned = "ruling" in signs and body.GIVES_REASONS.find(self.doc.unquoted)
        return bool(self._headed or reasoned or (self.parties and signs) or len(signs) > 2)

    @cached_property
    def basis(self) -> range:
        """The citations that lead up to the ruling. They run over several sentences where they quote the articles."""
        doc, ruling = self.doc, self.ruling
        reasoning = next((span for span in self.spans("reasoning") if ruling and span.stop == ruling.start), None)
        if not ruling or not reasoning:
            return range(0)
        *earlier, last = doc.sentences_in(doc.trimmed(reasoning))[-_MOST_CITATIONS:]
        start, words = last.start, doc.words(last)
        reasons_end = statutes.REASONS_END.find(words)
        if reasons_end and not statutes.ENDS_IN_CITATION.find(words.partition("；")[0]):
            return range(start + reasons_end.end(), ruling.start)
        if statutes.REFERS_TO_LAW.find(words) and not (
            statutes.APPLIES_LAW.find(words) or statutes.SUMS_UP.find(words)
        ):
            start = next(
                (span.start for span in reversed(earlier) if statutes.APPLIES_LAW.find(doc.words(span))), start
            )
        for sentence in reversed(earlier):  # with several defendants, each may have a sentence
            if sentence.start >= start:
                continue
            if not statutes.ENDS_IN_CITATION.find(doc.words(sentence)):
                break
            if statutes.APPLIES_LAW.find(doc.words(sentence)):
                start = sentence.start
        return range(start, ruling.start)


def _upholds_judgment(layout: Layout) -> bool:
    """Return whether an item upholds a judgment without quoting it. A procedural ruling has no orders to quote."""
    return any(
        scope.action == "upheld"
        and scope.on_judgment
        and "裁定" not in scope.head
        and len(order.text) < scope.span.stop + 3
        for order in layout.orders
        for scope in order.scopes
    )


def _history_in_procedure(layout: Layout) -> list[list[range]]:
    """Return the procedure, and then the ruling. The account of the court below also cites other cases."""
    opening = [layout.doc.sentence_at(span.start) for span in layout.spans("lower_court")[:1]]
    return [layout.spans("procedure"), layout.spans("ruling"), opening]


class FirstInstance(CourtDocument):
    """A trial, or any other document that reviews no earlier decision."""

    segmenter = Segmenter(transitions.FIRST_INSTANCE)

    def claim_sections(self) -> list[range]:
        return self.spans("claims")


class Appeal(CourtDocument):
    """A decision on an appeal or a protest."""

    segmenter = Segmenter(transitions.APPEAL, transitions.APPEAL_OVERRIDES, on_appeal=True)
    reviews = True

    @cached_property
    def _decisions(self) -> list[DecisionBelow]:
        """The decision under appeal alone, since a court's findings may report those of other cases."""
        decisions = super()._decisions
        reasoned = [decision for decision in decisions if decision.reasoned]
        if not reasoned:  # where its words were copied with their 本院, it may lie in another section
            elsewhere = find_decisions(self.doc, self.spans("claims", "defence", "facts", "reasoning", "other"))
            reasoned = [decision for decision in elsewhere if decision.announced and decision.reasoned]
        return (reasoned or decisions)[-1:]

    @cached_property
    def appealed_orders(self) -> list[Order]:
        return [order for span in self.decisions_below for order in parse_orders(self.doc, span)]

    def upholds_unquoted_orders(self) -> bool:
        return not self.appealed_orders and _upholds_judgment(self)

    def history(self) -> list[list[range]]:
        return _history_in_procedure(self)

    def claim_sections(self) -> list[range]:
        return self.spans("lower_court")[:1]


class Retrial(CourtDocument):
    """A retrial, or a decision on a petition for one. The appeal is then one of the earlier instances."""

    segmenter = Segmenter(transitions.RETRIAL, transitions.RETRIAL_OVERRIDES)
    reviews = True

    def upholds_unquoted_orders(self) -> bool:
        return _upholds_judgment(self)

    def history(self) -> list[list[range]]:
        return _history_in_procedure(self)


class SentenceReview(CourtDocument):
    """The review of a sentence that needs approval (复核), such as death. Nobody appeals to it."""

    segmenter = Segmenter(transitions.SENTENCE_REVIEW)
    reviews = True


class Commutation(CourtDocument):
    """A decision on a prisoner's remission or parole, which recounts the sentence and leaves the conviction alone."""

    segmenter = Segmenter(transitions.COMMUTATION)
    reviews = True
    commutes = True


_BY_INSTANCE: dict[str, type[CourtDocument]] = {"一审": FirstInstance, "二审": Appeal, "再审": Retrial}


def kind_of(doc: NormalizedText, outline: Outline) -> type[CourtDocument]:
    """Return the class by the document's instance or, where it names none, by what its parties and its body say."""
    if outline.instance:
        return _BY_INSTANCE[outline.instance.instance]
    if any(doc.words(party.role) == "罪犯" for party in outline.parties):
        return Commutation
    if body.REVIEWS_SENTENCE.find(doc.unquoted, outline.body.start, outline.body.stop):
        return SentenceReview
    if body.HAS_PETITION.find(doc.unquoted, outline.body.start, outline.body.stop):
        return Retrial
    return Appeal if body.HAS_LOWER_COURT.find(doc.unquoted, 0, outline.body.stop) else FirstInstance
