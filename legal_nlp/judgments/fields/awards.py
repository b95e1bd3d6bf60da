"""The payments that stand after this decision, each once, with their payers and payees."""

from legal_nlp.judgments.decisions.payments import Payment, read_payments
from legal_nlp.judgments.fields.base import Extraction, Field, FieldColumn, FieldSource, describe_sum, total_in_yuan
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Award, Fields
from legal_nlp.text.amounts import as_number

BELOW_NOT_QUOTED = "the ruling upholds a decision whose orders were not found in the text"


def standing_payments(layout: Layout) -> list[Payment]:
    """Return the ruling's payments, after those of the decision below that it neither undoes nor repeats."""
    if not layout.ruling or layout.commutes:
        return []
    below = [order for order in layout.appealed_orders if not layout.review.heads_quashing(order, "civil")]
    payments = read_payments([*below, *layout.orders], layout.party_index)
    own = [payment for payment in payments if payment.span.start in layout.ruling]
    repeated = {payment.value for payment in own if any(scope.action == "upheld" for scope in payment.order.scopes)}
    return [payment for payment in payments if payment.span.start in layout.ruling or payment.value not in repeated]


def _only_payee(layout: Layout, payment: Payment) -> tuple[str, ...]:
    """Return the plaintiff, if the order names no payee and there can be no other."""
    plaintiffs = layout.party_index.holders.get("原告", [])
    unnamed = payment.kind != "restitution" and payment.payers and not set(plaintiffs) & set(payment.payers)
    return tuple(plaintiffs) if len(plaintiffs) == 1 and unnamed else ()


def _awards(layout: Layout) -> Extraction:
    awards, sources, warnings = [], [], []
    for payment in standing_payments(layout):
        written = layout.doc.verbatim(payment.span)
        if payment.value is None:
            warnings.append(f"the sum {written} could not be read")
            continue
        payees = payment.payees or _only_payee(layout, payment)
        if not payment.has_verb or not (payment.payers or payees):
            warnings.append(f"the sum {written} could not be placed as an award")
            continue
        if not payment.payers or not payees:
            warnings.append(f"the {'payee' if payment.payers else 'payer'} of {written} was not found")
        value, offsets = as_number(payment.value), layout.doc.locate(payment.span)
        awards.append(
            Award([*payment.payers], [*payees], value, payment.currency, payment.kind, payment.joint, *offsets)
        )
        sources.append(FieldSource(payment.span, payment.rule, _describe(awards[-1])))
    if layout.upholds_unquoted_orders():
        warnings.append(BELOW_NOT_QUOTED)
    return Extraction(awards, sources, warnings)


def _describe(award: Award) -> str:
    payers, payees = ("、".join(names) or "?" for names in (award.payers, award.payees))
    kind = f"{award.kind}, joint" if award.joint else award.kind
    return f"{payers} → {payees}: {describe_sum(award.value, award.currency)} ({kind})"


def _lines(fields: Fields) -> list[str]:
    return [_describe(award) for award in fields.awards]


def _awarded(fields: Fields) -> float | None:
    """Return the total in yuan. A claim for money that is dismissed is awarded 0, which a mean must count."""
    dismissed = fields.outcome == "dismissed" and fields.claimed
    return 0 if dismissed and not fields.awards else total_in_yuan(fields.awards)


AWARDS = Field("awards", _awards, {"awards": FieldColumn(str, _lines), "awarded": FieldColumn(float, _awarded)})
