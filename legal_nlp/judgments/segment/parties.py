"""The list of the parties, which follows the heading."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.rules import parties as rules
from legal_nlp.judgments.rules.triggers import OPENING, match_trigger
from legal_nlp.judgments.segment.boundaries import Boundary
from legal_nlp.judgments.segment.heading import InstanceSign

_LOOK_AHEAD = 20  # characters after a name, which tell whether it is one


class PartyEntry(NamedTuple):
    role: range
    name: range


def _name(written: str, following: str) -> str:
    """Return the name without what a typist ran on after it, or "" if the words are no party's name."""
    remark = rules.REMARK.find(written)
    name = written[: remark.start()] if remark else written
    sex_follows = rules.SEX_FOLLOWS.find(following)
    if len(name) > 2 and name[-1] in "男女" and not sex_follows:
        name = name[:-1]
    if sex_follows and rules.YI_NAME.find(name):
        return name
    represented = rules.REPRESENTATIVE_FOLLOWS.find(following) and rules.SHARED_BY_PARTIES.find(name)
    prose = rules.NOT_A_NAME.find(name) and not rules.ORGANIZATION_NAME.find(name)
    return name if rules.LONG_ENOUGH.find(name) and not represented and not prose else ""


def find_parties(doc: NormalizedText, span: range) -> Iterator[PartyEntry]:
    """Yield the parties listed in the span, without their representatives and relatives.

    Two parties may have one masked name, so a name that is introduced again in other words counts again.
    """
    listed = doc.text[span.start : span.stop]
    names: set[str] = set()
    introductions: set[tuple[str, str, str]] = set()
    reached = 0
    for candidate in rules.ENTRY_START.finditer(listed):
        entry = rules.ENTRY.find(listed, candidate.start()) if candidate.start() >= reached else None
        if not entry or rules.RELATED_TO_PARTY.find(listed[max(entry.start() - 3, 0) : entry.start()]):
            continue
        reached = entry.end()
        for piece in re.finditer("[^、；\n]+", entry["names"]):
            written, start = piece[0], entry.start("names") + piece.start()
            following = listed[start + len(written) : start + len(written) + _LOOK_AHEAD]
            name = _name(written, following)
            introduced = name == written and rules.NAME_ENDS.find(following)
            introduction = entry["role"], name, following
            if name and (name not in names or introduced) and introduction not in introductions:
                names.add(name)
                introductions.add(introduction)
                yield PartyEntry(span[slice(*entry.span("role"))], span[start : start + len(name)])


def instance_by_roles(doc: NormalizedText, parties: Sequence[PartyEntry]) -> InstanceSign | None:
    """Return the highest instance that a party's role gives."""
    for rule, instance in rules.INSTANCE_BY_ROLE:
        for party in parties:
            if rule.find(doc.words(party.role)):
                return InstanceSign(instance, party.role, rule.name)
    return None


def find_body_start(doc: NormalizedText, span: range) -> Boundary:
    """Return the boundary after the parties. It opens `procedure` if it tells how the case came to court."""
    prisoner = rules.PRISONER.find(doc.unquoted, span.start, min(span.stop, span.start + OPENING))
    for sentence in doc.iter_sentences(span):
        words = doc.words(sentence)
        if prisoner and rules.SENTENCE_RECOUNTED.find(words):
            return Boundary(sentence.start, "lower_court", rules.SENTENCE_RECOUNTED.name)
        if rules.CRIMINAL_RECORD.find(words):
            continue
        introduces = rules.INTRODUCES_PARTY.find(words)
        if procedure := rules.PROCEDURE.find(words):
            offset = 0
            if introduces:  # with no full stop after the last party, the list runs on into this sentence
                sides = rules.NAMES_BOTH_SIDES.find(words, max(procedure.start() - 2 * OPENING, 1), procedure.start())
                offset = sides.start() if sides else words.rfind("，", 0, procedure.start()) + 1
            return Boundary(sentence.start + offset, "procedure", rules.PROCEDURE.name)
        if introduces and not rules.PLEADS.find(words):
            continue
        match = match_trigger(words)
        if match and not rules.INTRODUCES_REPRESENTATIVE.find(words):
            return Boundary(sentence.start, "procedure" if match.trigger == "hearing" else "other", match.rule.name)
    return Boundary(span.stop, "other", rules.PROCEDURE.name)
