"""What a case is about: the offences that the ruling convicts of, or else those charged; or its cause of action."""

from collections.abc import Iterable, Iterator

from legal_nlp.judgments.decisions.scope import revokes_suspension, set_aside
from legal_nlp.judgments.fields.base import Extraction, Source, plain_field
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.rules import cause as rules

LONGEST = 30  # characters


def _offences(doc: NormalizedText, spans: Iterable[range]) -> Iterator[Source]:
    """Yield each offence once, and none that is quashed or is another case's."""
    seen = set()
    for place in spans:
        words = doc.text[place.start : place.stop]
        undone = set_aside(words)
        if revokes_suspension(words):
            undone |= set(range(words.index("撤销"), max(words.find("缓刑"), words.find("假释"))))
        for listed in rules.OFFENCES.finditer(doc.text, place.start, place.stop):
            for offence in rules.ONE_OFFENCE.finditer(doc.text, *listed.span(1)):
                if offence[1] not in seen and offence.start() - place.start not in undone:
                    seen.add(offence[1])
                    yield Source(range(*offence.span(1)), rules.OFFENCES.name)


def _after_charge(doc: NormalizedText, sentence: range) -> range:
    """Return what follows the charge, where one sentence tells of both that and the lower court's conviction."""
    convicts = rules.CONVICTED_BELOW.find(doc.text, sentence.start, sentence.stop)
    if convicts and rules.OFFENCES.find(doc.text, convicts.end(), sentence.stop):
        return range(convicts.end(), sentence.stop)
    return sentence


def _cause_of_action(layout: Layout, statement: range) -> Iterator[Source]:
    """Yield the words between the last party and 一案. A party may go by a short name there, whose ending tells it."""
    doc = layout.doc
    if not (case := rules.CASE.find(doc.unquoted, statement.start, statement.stop)):
        return
    first = max(doc.sentence_at(case.start()).start, case.start() - 10 * LONGEST)
    names = (doc.text[party.name.start : party.name.stop] for party in layout.parties)
    named = [start + len(name) for name in names if (start := doc.text.rfind(name, first, case.start())) >= 0]
    shortened = [ending.end() for ending in rules.NAME_ENDING.finditer(doc.unquoted, first, case.start())]
    for name_ends in (named, named + shortened):
        link = rules.AFTER_NAME.find(doc.unquoted, max(name_ends), case.start()) if name_ends else None
        span = range(link.end(), case.start()) if link else range(0)
        if 2 <= len(span) <= LONGEST and not rules.NOT_A_CAUSE.find(doc.words(span)):
            yield Source(span, rules.CASE.name)
            return


def _labelled_cause(layout: Layout) -> Iterator[Source]:
    """Yield the cause as a database, an editor or a short form gives it, above the body."""
    above = layout.spans("heading", "parties")[-1:] + layout.case_statement()
    end = max((span.stop for span in above), default=0)
    for rule in (rules.LABELLED, rules.KEYWORD):
        if match := rule.find(layout.doc.text, 0, end):
            yield Source(range(*match.span(1)), rule.name)
            return


def _cause(layout: Layout) -> Extraction:
    doc, statement = layout.doc, layout.case_statement()
    charge = (_after_charge(doc, sentence) for span in statement for sentence in doc.sentences_in(span)[:3])
    sources = (
        list(_offences(doc, layout.ruling_items))
        or list(_offences(doc, charge))
        or [source for span in statement[:1] for source in _cause_of_action(layout, span)]
        or list(_labelled_cause(layout))
    )
    return Extraction("、".join(doc.written(source.span) for source in sources) or None, sources)


CAUSE = plain_field("cause", _cause, str)
