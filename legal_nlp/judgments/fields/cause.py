"""What a case is about: the offences that the ruling convicts of, or else those charged; or its cause of action."""

from collections.abc import Iterable, Iterator
from itertools import islice

from legal_nlp.judgments.decisions.sentences import offence_spans
from legal_nlp.judgments.fields.base import Extraction, FieldSource, plain_field
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.rules import cause as rules
from legal_nlp.judgments.rules.sentences import CONVICTS

LONGEST = 30  # characters


def _offences(passages: Iterable[tuple[range, str]]) -> list[FieldSource]:
    """Return each offence once, given the spans to read and their words."""
    sources: dict[str, FieldSource] = {}
    for span, words in passages:
        for offence in offence_spans(words):
            sources.setdefault(
                words[offence.start : offence.stop], FieldSource(span[offence.start : offence.stop], CONVICTS.name)
            )
    return list(sources.values())


def _charges(layout: Layout, section: range) -> Iterator[tuple[range, str]]:
    """Yield the first sentences of a section. Of one that tells of a charge and a conviction, yield the conviction."""
    text = layout.doc.text
    for sentence in islice(layout.doc.iter_sentences(section), 3):
        convicts = rules.CONVICTED_BELOW.find(text, sentence.start, sentence.stop)
        if convicts and CONVICTS.find(text, convicts.start(), sentence.stop):
            sentence = range(convicts.start(), sentence.stop)
        yield sentence, text[sentence.start : sentence.stop]


def _cause_of_action(layout: Layout, statement: range) -> Iterator[FieldSource]:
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
        if 2 <= len(span) <= LONGEST and not rules.NOT_A_CAUSE.find(rules.NAMES_A_ROLE.sub("", doc.words(span))):
            yield FieldSource(span, rules.CASE.name)
            return


def _labelled_cause(layout: Layout) -> Iterator[FieldSource]:
    """Yield the cause as a database, an editor or a short form gives it, above the body."""
    above = layout.spans("heading", "parties")[-1:] + layout.case_statement()[:1]
    end = max((span.stop for span in above), default=0)
    for rule in (rules.LABELLED, rules.KEYWORD):
        if match := rule.find(layout.doc.text, 0, end):
            yield FieldSource(range(*match.span(1)), rule.name)
            return


def _candidates(layout: Layout) -> Iterator[list[FieldSource]]:
    """Yield the sources of the cause from each place that may give it, the most authoritative first."""
    yield _offences((order.span, order.operative) for order in layout.orders)
    for section in layout.case_statement()[:1]:
        yield _offences(_charges(layout, section))
        yield list(_cause_of_action(layout, section))
    yield list(_labelled_cause(layout))
    if "刑事" in layout.document_type:
        yield from (_offences([(span, layout.doc.words(span))]) for span in reversed(layout.decisions_below))
        yield from (_offences(_charges(layout, section)) for section in layout.case_statement()[1:])


def _cause(layout: Layout) -> Extraction:
    sources = next(filter(None, _candidates(layout)), [])
    return Extraction("、".join(layout.doc.written(source.span) for source in sources) or None, sources)


CAUSE = plain_field("cause", _cause, str)
