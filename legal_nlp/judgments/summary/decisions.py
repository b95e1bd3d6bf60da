"""The words in which a judgment tells what the courts below decided."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.records import Fields
from legal_nlp.judgments.rules.triggers import trigger_of
from legal_nlp.judgments.summary import rules

MAX_DECISIONS = 3
MAX_SENTENCES = 40  # of one decision


class Decision(NamedTuple):
    """One decision below."""

    source: list[range]  # the court and the case number, where the same sentence gives them
    orders: range  # what was decided, without the costs


def _end_of_orders(doc: NormalizedText, sentences: list[range], announced: bool) -> int:
    """Return where the orders that start in the first sentence end. Announced ones run on until something ends them."""
    end = sentences[0].stop
    for sentence in sentences[1:]:
        text = doc.words(sentence)
        goes_on = announced or doc.unquoted[end - 1] in "：；" or rules.FURTHER_ORDER.find(text)
        ended = rules.AFTER_DECISION.find(text) or trigger_of(text) in ("lower_court", "appeal", "retrial", "defence")
        if not rules.OPENS_ITEM.find(text) and (ended or not goes_on):
            break
        end = sentence.stop
    return end


def _decision(doc: NormalizedText, sentence: range, opener: re.Match[str], end: int) -> Decision:
    """Return the decision that the opener introduces, with as much of its sentence as says who decided about whom."""
    text, start = doc.words(sentence), opener.start()
    tail = rules.TAIL_OF_DECISION.find(doc.unquoted, sentence.start + opener.end(), end)
    if tail and not ("加倍" in tail[0] and rules.LIST_ITEM.find(doc.unquoted, tail.end(), end)):
        end = tail.start()
    source = []
    if numbered := rules.NUMBERED_DECISION.find(text, max(start - 60, 0), opener.end()):
        start = numbered.start()
        if court := rules.COURT_NAME.find(text[:start]):
            source.append(sentence[: court.end()])
    elif start < 12:
        start = 0
    elif not opener[0] and (accused := rules.ACCUSED.find(text, max(start - 60, 0), start)):
        start = accused.start()
    return Decision(source, range(sentence.start + start, end))


def _decisions_in(doc: NormalizedText, section: range, is_lower_court: bool) -> Iterator[Decision]:
    sentences, end = doc.sentences_in(section), section.start
    for index, sentence in enumerate(sentences):
        text = doc.words(sentence)
        if sentence.start < end or not (opener := rules.DECIDES.find(text)):
            continue
        lead = text[max(opener.start() - 40, 0) : opener.start()]
        if rules.NOT_DECIDED.find(lead):
            continue
        announced = is_lower_court and ("如下" in opener[0] or "：" in opener[0] or "规定" in lead[-6:])
        end = _end_of_orders(doc, sentences[index : index + MAX_SENTENCES], announced)
        # A court's findings may tell of another case. Its own decision ends its account, or is followed by an appeal.
        following = doc.sentences_in(range(end, min(end + 200, section.stop)))[:1]
        concludes = not following or rules.AFTER_DECISION.find(doc.words(following[0]))
        if not is_lower_court or concludes or not rules.NUMBERED_DECISION.find(text):
            yield _decision(doc, sentence, opener, end)


def decisions_below(parsed: ParsedJudgment, fields: Fields) -> list[Decision]:
    """Return the decisions that this one reviews or, for a prisoner, those that passed the sentence, oldest first."""
    prisoner = any(party.role == "罪犯" for party in fields.parties)
    if (parsed.layout.published or fields.instance == "一审") and not parsed.spans("lower_court"):
        return []
    names = {"lower_court", "procedure"}
    if fields.instance:
        names.add("other")
    if prisoner:
        names.add("parties")
    decisions = [
        decision
        for name, section in parsed.section_spans
        if name in names and not (parsed.ruling and section.stop == parsed.ruling.start)
        for decision in _decisions_in(parsed.doc, section, name == "lower_court")
    ]
    if prisoner:
        return decisions[:MAX_DECISIONS]
    if fields.instance == "二审" or parsed.layout.published:
        return decisions[-1:]
    return decisions[-MAX_DECISIONS:]


def contested_decision(parsed: ParsedJudgment) -> range:
    """Return the words that cite the decision under review by its court and case number, or an empty span."""
    for section in parsed.spans("procedure")[:1]:
        matches = list(rules.CONTESTED_DECISION.finditer(parsed.doc.words(section)))
        if matches:
            return section[matches[-1].start() : matches[-1].end()]
    return range(0)
