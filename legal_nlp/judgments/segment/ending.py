"""The end of a judgment: where its ruling starts, and the costs, the appeal notice and the signature after it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import SectionName
from legal_nlp.judgments.rules import ending as rules
from legal_nlp.judgments.rules.rule import Rule
from legal_nlp.judgments.segment.boundaries import Boundary

_CLOSING_SECTIONS: list[tuple[Rule, SectionName]] = [
    (rules.APPEAL_NOTICE, "appeal_notice"),
    (rules.AGREEMENT_CONFIRMED, "reasoning"),
    (rules.LATE_PAYMENT, "costs"),
    (rules.COSTS, "costs"),
]
_CONTEXT = 60  # characters before an opener that say whose decision it announces
_LONGEST_CLOSING = 300  # characters of a clause within which it says what it is


class Opener(NamedTuple):
    """The words that announce the ruling."""

    end: int
    agreed: bool  # the ruling is a settlement


class Signature(NamedTuple):
    start: int
    end: int
    date: re.Match[str] | None


def find_signature(doc: NormalizedText, start: int) -> Signature | None:
    """Return the first signature after `start`. What follows it is appended, even if it is another judgment."""
    if not (signature := rules.SIGNATURE.find(doc.unquoted, start)):
        return None
    date = rules.SIGNATURE_DATE.find(doc.unquoted, signature.start())
    clerks = rules.CLERKS.find(doc.unquoted, date.end() if date else signature.start())
    return Signature(signature.start(), (clerks or date or signature).end(), date)


def _last_opener(doc: NormalizedText, body: range, mediated: bool) -> Opener | None:
    ruled: list[re.Match[str]] = []
    agreed: list[re.Match[str]] = []
    loose: list[re.Match[str]] = []  # without 如下
    opinion = doc.unquoted.rfind("本院认为", body.start, body.stop)
    for match in rules.OPENER.finditer(doc.unquoted, body.start, body.stop):
        before = doc.unquoted[max(match.start() - _CONTEXT, body.start) : match.start()].rpartition("。")[2]
        acts_on_decision = rules.ACTS_ON_DECISION.find(before)
        if match["ruled"]:
            repeated = ruled and acts_on_decision and not rules.GIVES_BASIS.find(before)
            if not repeated and not rules.DECIDED_BY_ANOTHER.find(before):
                ruled.append(match)
        elif not match["agreed"]:
            founded = match[0].startswith("规定") and rules.CITES_LAW.find(before) and not acts_on_decision
            (ruled if founded and ruled and ruled[-1].start() > opinion else loose).append(match)
        elif mediated or rules.COURT_MEDIATES.find(before):
            agreed.append(match)
    earlier = [match.start() for match in ruled] + ([] if mediated else [opinion])
    if agreed and agreed[-1].start() > max(earlier, default=-1):
        return Opener(agreed[-1].end(), agreed=True)
    if mediated:  # any decision in a 调解书 is a lower court's
        return None
    if loose and (not ruled or ruled[-1].start() < opinion):
        ruled += [match for match in loose if match.start() > opinion][-1:]
    return Opener(ruled[-1].end(), agreed=False) if ruled else None


def _is_lower_courts(doc: NormalizedText, rest: range) -> bool:
    """Return whether the decision that `rest` starts with is named as a lower court's, or the case goes on after it."""
    if rules.LOWER_COURT_DECIDES.find(doc.unquoted[doc.sentence_at(rest.start - 1).start : rest.start]):
        return True
    final = rules.FINAL.find(doc.unquoted, rest.start, rest.stop)
    return bool(rules.CASE_GOES_ON.find(doc.unquoted, rest.start, final.start() if final else rest.stop))


def find_opener(doc: NormalizedText, body: range, mediated: bool) -> Opener | None:
    """Return the last words that announce this court's decision, or a settlement that this court brought about."""
    opener = _last_opener(doc, body, mediated)
    return None if opener and _is_lower_courts(doc, range(opener.end, body.stop)) else opener


def _closing_section(doc: NormalizedText, clause: range) -> Boundary | None:
    words = doc.words(clause[:_LONGEST_CLOSING])
    return next((Boundary(clause.start, name, rule.name) for rule, name in _CLOSING_SECTIONS if rule.find(words)), None)


def closing_boundaries(doc: NormalizedText, span: range) -> Iterator[Boundary]:
    """Yield the sections of what follows an opener. Costs that stand among the ruling's items stay in the ruling."""
    clauses = [clause for sentence in doc.sentences_in(span) for clause in doc.split(sentence, "；")]
    appendix = next((clause for clause in clauses[1:] if rules.APPENDIX.find(doc.words(clause))), None)
    if appendix:
        clauses = clauses[: clauses.index(appendix)]
    closings = [_closing_section(doc, clause) for clause in clauses]
    last_order = 0
    for index, (clause, closing) in enumerate(zip(clauses, closings, strict=True)):
        if closing and closing.name == "appeal_notice":
            break
        if rules.STILL_RULING.find(doc.words(clause)):
            last_order = index
    yield Boundary(span.start, "ruling", rules.OPENER.name)
    yield from filter(None, closings[last_order + 1 :])
    if appendix:
        yield Boundary(appendix.start, "appendix", rules.APPENDIX.name)
