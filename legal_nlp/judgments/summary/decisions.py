"""The decisions below that a summary quotes, each with the words that say whose it is."""

import re
from bisect import bisect_left
from typing import NamedTuple

from legal_nlp.judgments.decisions.below import find_decisions
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.summary import rules

MAX_DECISIONS = 3
LEAD_LENGTH = 80  # characters around the start of the orders, within which a decision's case number stands


class Decision(NamedTuple):
    """One decision below."""

    court: range  # empty unless the sentence that tells of the decision opens with it
    orders: range  # from the case number, or from words such as 判决如下, to the end of what was decided


def _with_its_lead(doc: NormalizedText, orders: range) -> Decision:
    """Extend the orders back to their case number or, failing that, to the words that announce them."""
    sentence = doc.sentence_at(orders.start)
    if doc.unquoted.endswith("：\n", 0, orders.start):
        sentence = doc.sentence_at(orders.start - 2)
    earliest = max(sentence.start, orders.start - LEAD_LENGTH)
    if numbered := rules.NUMBERED_DECISION.find(doc.unquoted, earliest, min(sentence.stop, orders.start + LEAD_LENGTH)):
        court = rules.COURT_NAME.find(doc.words(range(sentence.start, numbered.start())))
        if "判处" not in doc.words(range(orders.start, numbered.start())):
            return Decision(sentence[: court.end() if court else 0], range(numbered.start(), orders.stop))
    if opener := rules.DECIDES.find(doc.unquoted, earliest, orders.start):
        return Decision(range(0), range(opener.start(), orders.stop))
    clause_start = max(doc.unquoted.rfind("，", earliest, orders.start) + 1, earliest)
    return Decision(range(0), range(clause_start, orders.stop))


def _is_another_case(orders: range, openers: list[re.Match[str]]) -> bool:
    """Return whether the orders stand among the trial court's findings, where it tells of other suits."""
    index = bisect_left(openers, orders.start, key=lambda match: match.start())
    return 0 < index < len(openers) and bool(openers[index - 1]["finds"])


def decisions_below(parsed: ParsedJudgment) -> list[Decision]:
    """Return the decision under appeal, or those that led to a retrial, a review or a commutation, oldest first."""
    layout = parsed.layout
    if layout.published:  # an editor's report gives the last decision as its ruling
        spans = [decision.span for decision in find_decisions(parsed.doc, parsed.spans("lower_court"))][-1:]
    else:
        spans = [span for span in layout.decisions_below if not rules.APPRAISES.find(parsed.doc.words(span))]
        openers = list(rules.TRIAL_COURT_SPEAKS.finditer(parsed.doc.unquoted))
        # The last one is the decision under review, wherever it stands.
        spans = [span for span in spans[:-1] if not _is_another_case(span, openers)] + spans[-1:]
        spans = spans[:MAX_DECISIONS] if layout.commutes else spans[-MAX_DECISIONS:]
    return [_with_its_lead(parsed.doc, span) for span in spans]


def contested_decision(parsed: ParsedJudgment) -> range:
    """Return the words that cite the decision under review by its court and case number, or an empty span."""
    for section in parsed.spans("procedure")[:1]:
        matches = list(rules.CONTESTED_DECISION.finditer(parsed.doc.words(section)))
        if matches:
            return section[matches[-1].start() : matches[-1].end()]
    return range(0)
