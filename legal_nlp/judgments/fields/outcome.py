"""The outcome: who prevailed at trial, or what became of the decision below."""

from collections.abc import Iterator
from decimal import Decimal

from legal_nlp.judgments.decisions.payments import Payment
from legal_nlp.judgments.decisions.sentences import offence_spans
from legal_nlp.judgments.fields.awards import standing_payments
from legal_nlp.judgments.fields.base import Extraction, FieldSource, plain_field
from legal_nlp.judgments.fields.claimed import extract_claimed
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Outcome
from legal_nlp.judgments.rules import outcome as rules
from legal_nlp.judgments.rules.rule import Rule
from legal_nlp.judgments.rules.sentences import NO_TERM
from legal_nlp.text.amounts import amounts

Verdict = tuple[Outcome, range, str]  # with the words that give it, and the rule
_LABEL_LENGTH = 12  # characters before a sum that say what it is for


def _said(layout: Layout, rule: Rule, outcome: Outcome) -> Iterator[Verdict]:
    return ((outcome, order.span, rule.name) for order in layout.orders if rule.find(layout.doc.words(order.span)))


def _on_review(layout: Layout) -> Iterator[Verdict]:
    for rule, outcome in rules.ON_REVIEW:
        yield from _said(layout, rule, outcome)
    for order in layout.orders:
        for scope in order.scopes:
            if scope.on_judgment and scope.action != "upheld" and not scope.head.startswith("不"):
                yield "changed", order.span, scope.rule
    if len(layout.orders) > 1:  # it may add an order, or pass a new sentence, with no word of quashing
        for order in layout.orders:
            if not order.scopes and rules.ADDS_ORDER.find(order.text):
                yield "changed", order.span, rules.ADDS_ORDER.name
    yield from _said(layout, rules.REFUSED, "refused")
    yield from _said(layout, rules.AFFIRMED, "affirmed")


def _is_unclaimed_expense(layout: Layout, payment: Payment) -> bool:
    """Return whether the sum is an expense of the suit itself, such as an appraisal, that the claim does not name."""
    doc, start = layout.doc, payment.span.start
    expense = rules.EXPENSE_OF_SUIT.find(doc.unquoted[max(start - _LABEL_LENGTH, 0) : start])
    return bool(expense and not any(expense[1] in doc.words(section) for section in layout.claim_sections()))


def _falls_short(layout: Layout) -> bool:
    """Return whether less is awarded than was claimed, even with the sums that are allowed as costs."""
    claimed = extract_claimed(layout).value
    awarded = [payment for payment in standing_payments(layout) if not _is_unclaimed_expense(layout, payment)]
    if not claimed or not awarded or any(payment.value is None for payment in awarded):
        return False
    # Interest may be claimed as a sum and awarded as a rate.
    claims = [Decimal(str(claim.value)) for claim in claimed if claim.kind not in ("interest", "liquidated_damages")]
    shortfall = sum(claims) - sum(payment.value or 0 for payment in awarded)
    costs = {amount.value for span in layout.spans("costs") for amount in amounts(layout.doc.words(span))}
    return shortfall >= 1 and shortfall not in costs


def _of_claim(layout: Layout) -> Iterator[Verdict]:
    doc, granting, dismissing = layout.doc, [], []
    for order in layout.orders:
        for clause in doc.split(order.span, "；。"):
            words = doc.words(clause).lstrip("\n")
            if rules.DISMISSES.find(words):
                dismissing += [] if rules.COUNTERCLAIM.find(words) else [clause]
            elif not rules.ORDERS_NOTHING.find(words) and not (dismissing and dismissing[-1].start in order.span):
                granting.append(clause)
    if dismissing:
        # 驳回其他诉讼请求 may end the very sentence that grants the rest.
        partly = granting or any("其他" in doc.words(clause) or "其余" in doc.words(clause) for clause in dismissing)
        yield "partly_granted" if partly else "dismissed", dismissing[0], rules.DISMISSES.name
    elif granting:
        short = _falls_short(layout)
        yield (
            "partly_granted" if short else "granted",
            granting[0],
            "outcome.falls_short" if short else "outcome.grants",
        )


def _verdict_on_charge(layout: Layout) -> Iterator[Verdict]:
    acquittals = []
    for order in layout.orders:
        exempts = NO_TERM.find(order.operative)
        if exempts and exempts["acquitted"]:
            acquittals.append(order.span)
        if rules.PUNISHES.find(order.operative) and any(offence_spans(order.operative)):
            yield "convicted", order.span, rules.PUNISHES.name
    yield from (("acquitted", span, NO_TERM.name) for span in acquittals)


def _decides_claim(layout: Layout) -> bool:
    """Return whether the document is a judgment on the merits of a civil or administrative claim."""
    if layout.document_type:
        return "判决" in layout.document_type and "刑事" not in layout.document_type
    return "判决" in layout.doc.words(layout.basis)


def _at_trial(layout: Layout) -> Iterator[Verdict]:
    yield from _verdict_on_charge(layout)
    if _decides_claim(layout):
        yield from _of_claim(layout)
    yield from _said(layout, rules.WITHDRAWN, "withdrawn")
    if layout.published:
        yield from _of_claim(layout)
    yield from _said(layout, rules.NOT_HEARD, "dismissed")


def _outcome(layout: Layout) -> Extraction:
    if not layout.ruling:
        return Extraction(None)
    if layout.settled:
        verdicts: Iterator[Verdict] = iter([("settled", layout.ruling, "ending.opener")])
    elif layout.commutes:
        verdicts = iter(())
    else:
        verdicts = _on_review(layout) if layout.reviews else _at_trial(layout)
    outcome, span, rule = next(verdicts, ("other", layout.ruling, "outcome.other"))
    return Extraction(outcome, [FieldSource(span, rule, outcome)])


OUTCOME = plain_field("outcome", _outcome, str, has_place=False)
