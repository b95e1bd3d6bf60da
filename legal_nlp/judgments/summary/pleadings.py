"""What each party says and asks for."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.rules.triggers import OPENING, trigger_of
from legal_nlp.judgments.summary import rules


class Pleading(NamedTuple):
    """One party's turn. A span that the turn lacks is empty."""

    speaker: range  # such as 原告诉称：
    request: range
    statement: range  # from the speaker on, as far as the words are surely this party's
    amendment: range  # the sentence in which the party changes its request


def _with_its_items(doc: NormalizedText, sentences: list[range]) -> range:
    """Return the first sentence, with those that go on with its list or add it up."""
    last = sentences[0]
    for following in sentences[1:]:
        text = doc.words(following)
        listed = rules.OPENS_ITEM.find(text) or rules.TOTAL.find(text) or doc.unquoted[last.stop - 1] in "：；"
        if rules.GROUNDS.find(text) or not listed:
            break
        last = following
    return range(sentences[0].start, last.stop)


def _request(doc: NormalizedText, sentences: list[range], speaker: range) -> range:
    """Return the request that follows the speaker's name or, failing that, the last one."""
    for rule in (rules.REQUEST, rules.DEMAND):
        matches = (rule.find(doc.words(sentence)) for sentence in sentences)
        starts = [(index, sentences[index].start + match.start()) for index, match in enumerate(matches) if match]
        if starts and speaker:
            index, start = starts[0] if starts[0][1] <= speaker.stop else starts[-1]
            request = _with_its_items(doc, sentences[index:])
            return range(max(doc.unquoted.rfind("，", request.start, start) + 1, request.start), request.stop)
    return range(0)


def _statement_end(doc: NormalizedText, sentences: list[range], speaker: range) -> int:
    """Stop at a paragraph that opens with a date, since outside a charge that may be the court's own account."""
    end = sentences[0].stop
    for sentence in sentences[1:]:
        dated = doc.opens_paragraph(sentence.start) and rules.DATED.find(doc.words(sentence))
        if dated and end > speaker.stop and "指控" not in doc.words(speaker):
            break
        end = sentence.stop
    return end


def _pleading(doc: NormalizedText, turn: list[range]) -> Pleading:
    first = turn[0]
    rest = [] if rules.NO_ANSWER.find(doc.words(first)) else turn[1:]
    sentences = [first, *takewhile(lambda sentence: not rules.ANOTHER_VOICE.find(doc.words(sentence)), rest)]
    named = rules.SPEAKER.find(doc.words(first))
    speaker = first[: named.end() if named else 0]
    statement = range(first.start, _statement_end(doc, sentences, speaker))
    for index in range(len(sentences) - 1, 0, -1):
        if rules.AMENDMENT.find(doc.words(sentences[index])[:OPENING]):
            amendment = _with_its_items(doc, sentences[index:])
            return Pleading(speaker, _request(doc, sentences[:index], speaker), statement, amendment)
    return Pleading(speaker, _request(doc, sentences, speaker), statement, range(0))


def _turns(doc: NormalizedText, section: range) -> Iterator[list[range]]:
    turn: list[range] = []
    for sentence in doc.sentences_in(section):
        if turn and rules.NEW_SPEAKER.find(doc.words(sentence)) and trigger_of(doc.words(sentence)):
            yield turn
            turn = []
        turn.append(sentence)
    if turn:
        yield turn


def pleadings(doc: NormalizedText, sections: list[range]) -> Iterator[Pleading]:
    """Yield each party's turn in the sections, unless it names no speaker or gives none of their words."""
    for section in sections:
        for turn in _turns(doc, section):
            pleading = _pleading(doc, turn)
            text = doc.words(pleading.statement)
            if not text.endswith("：") and not rules.BARE_APPEAL.find(text) and not rules.NO_SPEAKER.find(text):
                yield pleading
