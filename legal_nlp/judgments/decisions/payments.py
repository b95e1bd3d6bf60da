"""Read the payments that an order or a claim names, each once.

The sums of an order are read from left to right. The words round each say whether it is a new payment, no payment at
all (a base, a limit, a fine, a sum already paid), a part of the last one, or a total, share or balance that takes the
place of those before it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from legal_nlp.judgments.decisions.mentions import PartyIndex
from legal_nlp.judgments.decisions.order_text import OrderText
from legal_nlp.judgments.decisions.orders import Order
from legal_nlp.judgments.decisions.scope import item_numbers
from legal_nlp.judgments.records import AwardKind
from legal_nlp.judgments.rules import payments as rules
from legal_nlp.text.amounts import Amount, amounts

_CONTEXT = 120  # characters round a sum that say what it is
_MOST_PARTS = 40  # sums that one total may add up
_ROUNDING = Decimal(1)


@dataclass(frozen=True)
class Payment:
    value: Decimal | None  # None if its numerals make no number
    currency: str | None
    kind: AwardKind
    span: range
    rule: str
    order: Order
    payers: tuple[str, ...] = ()
    payees: tuple[str, ...] = ()
    joint: bool = False
    has_verb: bool = False  # words such as 赔偿 order it to be paid


def _total(payments: Iterable[Payment]) -> Decimal:
    return sum((payment.value or Decimal(0) for payment in payments), Decimal(0))


def _parts_of(value: Decimal | None, payments: Sequence[Payment]) -> int:
    """Return how many of the last payments add up to the value, or 0 if no run of two or more does."""
    for count in range(2, min(len(payments), _MOST_PARTS) + 1):
        if value is not None and abs(_total(payments[-count:]) - value) < _ROUNDING:
            return count
    return 0


def _kind(label: str, verb: str) -> AwardKind:
    matches = [(match.start(), kind) for rule, kind in rules.KINDS for match in rule.finditer(label)]
    nearest = min if rules.TOTAL.find(label) else max
    kind = nearest(matches)[1] if matches else None
    if rules.COMPENSATES.find(verb) and kind not in ("expenses", "interest", "liquidated_damages", "wages"):
        return "damages"
    if rules.REFUNDS.find(verb) and kind in (None, "price", "damages"):
        return "refund"
    return kind or "other"


def _is_no_payment(text: OrderText, amount: Amount, before: str) -> bool:
    statement = text.statement(amount.start)
    return bool(
        any(rule.find(before) for rule in rules.NOT_PAID_BEFORE)
        or any(rule.find(text.text(amount.end, amount.end + _CONTEXT)) for rule in rules.NOT_PAID_AFTER)
        or rules.CONDITION.find(text.text(statement.start, amount.start).lstrip("\n"))
        or (text.parties.has_accused and rules.CONFISCATES.find(text.words, statement.start, statement.stop))
    )


def _payment(text: OrderText, amount: Amount, before: str) -> Payment:
    """Return the sum as a payment, with the parties of its verb. `before` is the words since the previous sum."""
    verb = text.verb_before(amount.start) or text.verb_after(amount.end)
    span = text.order.span[amount.start : amount.end]
    label = before.rpartition(verb[0])[2] if verb and verb.start() < amount.start else before
    payment = Payment(
        amount.value, amount.currency, _kind(label, verb[0] if verb else ""), span, rules.PAYS.name, text.order
    )
    if not verb:
        return payment
    payer, payee = text.sides(verb, amount)
    lead_in = text.text(payer.end if payer else text.statement(verb.start()).start, verb.end())
    restitutes = text.parties.has_accused and rules.RESTITUTES.find(text.text(verb.start() - _CONTEXT, verb.end()))
    kind = "restitution" if restitutes else payment.kind
    payers = payer.names if payer else ()
    joint = len(payers) > 1 and bool(rules.JOINTLY.find(lead_in))
    return replace(payment, kind=kind, payers=payers, payees=payee.names if payee else (), joint=joint, has_verb=True)


def _one_for_each(payment: Payment, text: OrderText, amount: Amount) -> list[Payment]:
    """Split 甲、乙各赔偿5元 or 赔偿甲、乙各5元 into a payment for each party."""
    statement = text.statement(amount.start)
    mentions = text.mentions_in(statement.start, amount.start)
    for mention, following in zip(mentions, [*(m.start for m in mentions[1:]), amount.start], strict=False):
        each = rules.EACH.find(text.words, mention.end, statement.stop)
        if len(mention.names) > 1 and each and each.start() < following:
            if mention.names == payment.payers:
                return [replace(payment, payers=(name,)) for name in mention.names]
            if mention.names == payment.payees:
                return [replace(payment, payees=(name,)) for name in mention.names]
    return [payment]


class _PaymentReader:
    """Reads the orders of one decision or claim in turn, since one may add up or guarantee those before it."""

    def __init__(self, parties: PartyIndex) -> None:
        self.parties = parties
        self.payments: list[Payment] = []

    def _supersede(self, count: int, payment: Payment, rule: str) -> None:
        """Put the payment in the place of the last `count`. It is for what the first of them was for."""
        parts = self.payments[len(self.payments) - count :]
        del self.payments[len(self.payments) - count :]
        first = parts[0] if parts else payment
        self.payments.append(
            replace(
                payment,
                kind=payment.kind if first.kind == "other" else first.kind,
                rule=rule,
                payers=payment.payers or first.payers,
                payees=payment.payees or first.payees,
                joint=payment.joint or (first.joint and payment.payers in ((), first.payers)),
                has_verb=payment.has_verb or first.has_verb,
            )
        )

    def _same_sides(self, payment: Payment, first: int) -> int:
        """Return how many of the last payments, from index `first` on, are between the payment's parties."""
        count = 0
        for earlier in reversed(self.payments[max(first, len(self.payments) - _MOST_PARTS) :]):
            if any(a and b and a != b for a, b in ((earlier.payers, payment.payers), (earlier.payees, payment.payees))):
                break
            count += 1
        return count

    def _add_total(self, payment: Payment, label: str, first: int) -> None:
        """Put a total in the place of its parts. `label` is the words between the last of them and 合计."""
        count, same = _parts_of(payment.value, self.payments), self._same_sides(payment, 0)
        if count > same:
            return  # it adds up payments between different parties, which stay apart
        # The parts may not add up, if one has lost its unit or the court has miscounted.
        if not count and (rules.NAMES_NOTHING.find(label) or label.endswith(("，", "。", "；"))):
            count = self._same_sides(payment, first)
        self._supersede(count, payment, rules.TOTAL.name if count else payment.rule)

    def _set_off(self) -> None:
        """Drop the payments that two parties owe each other, since only the difference is to be paid."""
        recent = self.payments[-_MOST_PARTS:]
        directions = {(payment.payers, payment.payees) for payment in recent}
        self.payments[-_MOST_PARTS:] = [p for p in recent if (p.payees, p.payers) not in directions]

    def _restates(self, payment: Payment, text: OrderText, amount: Amount, replaces: bool) -> bool:
        """Return whether the sum only repeats earlier ones, to set a date for them or to have them guaranteed.

        A total, a share or a balance `replaces` those before it, unless it is what a guarantor answers for.
        """
        statement = text.statement(amount.start)
        guarantees = rules.JOINTLY_LIABLE.find(text.words, amount.end, statement.stop)
        mentions = text.mentions_in(statement.start, amount.start) if guarantees and self.payments else []
        if any(rules.GUARANTEES.find(text.words, mention.end) for mention in mentions):
            return self.payments[0].order is not text.order  # a part of an earlier debt, or the limit of the guarantee
        if replaces or not (guarantees or rules.REFERS_BACK.find(text.words, statement.start, amount.start)):
            return False
        recent = self.payments[-_MOST_PARTS:]
        to_same_payee = [earlier for earlier in recent if earlier.payees == payment.payees]
        return payment.value in (*(earlier.value for earlier in recent), _total(recent), _total(to_same_payee))

    def _add_guarantors(self, text: OrderText, first: int) -> None:
        """Add those who are made jointly liable to the payers of the payments that the words refer to."""
        for liable in rules.JOINTLY_LIABLE.finditer(text.words):
            start = text.statement(liable.start()).start
            mentions = text.mentions_in(start, liable.start())
            subjects = [mention for mention in mentions if text.is_subject(mention)]
            guarantors = [mention for mention in subjects if rules.GUARANTEES.find(text.words, mention.end)] or subjects
            if not guarantors or rules.NOT_LIABLE.find(text.words, guarantors[-1].end, liable.start()):
                continue
            guarantor = guarantors[-1]
            numbers = item_numbers(text.words[guarantor.end : liable.start()])
            debtors = {name for m in mentions if m.start > guarantor.start and not text.is_payee(m) for name in m.names}
            if rules.MUTUALLY.find(text.words, guarantor.end, liable.start()):
                debtors = set(guarantor.names)
            limits = [amount.value or 0 for amount in amounts(text.words[guarantor.end : liable.start()])]
            earliest = first if first < len(self.payments) and not numbers else 0
            for index in range(max(earliest, len(self.payments) - _MOST_PARTS), len(self.payments)):
                payment = self.payments[index]
                if numbers:
                    meant = payment.order.number in numbers or payment.order.number is None
                else:
                    meant = not debtors - set(payment.payees) or bool(debtors & set(payment.payers))
                covered = not limits or max(limits) >= (payment.value or 0)
                if meant and covered and payment.payers and not set(guarantor.names) & set(payment.payees):
                    payers = tuple(dict.fromkeys(payment.payers + guarantor.names))
                    self.payments[index] = replace(payment, payers=payers, joint=len(payers) > 1)

    def _read_sums(self, text: OrderText, first: int) -> None:
        """Read each sum of an order, whose payments start at index `first`."""
        previous_end = 0
        deducted: Decimal | None = None  # what the words since the last payment take off it
        to_itemise = Decimal(0)  # what is left of a sum whose parts are being listed
        for amount in text.amounts:
            before = text.text(max(previous_end, amount.start - _CONTEXT), amount.start)
            follows_sum, previous_end = previous_end > 0, amount.end
            if rules.SETS_OFF.find(before):
                self._set_off()
            first = min(first, len(self.payments))
            own = self.payments[max(first, len(self.payments) - _MOST_PARTS) :]

            balance, paid = rules.BALANCE.find(before), rules.ALREADY_PAID.find(before)
            if paid and not (balance and balance.start() > paid.start()):
                deducted = (deducted or 0) + (amount.value or Decimal(0))
                continue
            share = follows_sum and rules.SHARE.find(before)
            if text.is_only_stated(amount) or rules.OWN_SHARE.find(before):
                continue
            if _is_no_payment(text, amount, "" if share else before):
                continue
            if own and rules.ITEMISES.find(before):
                to_itemise = own[-1].value or Decimal(0)
            elif rules.ENDS_ITEMS.find(before) and rules.PAYS.find(before):
                to_itemise = Decimal(0)

            payment, total = _payment(text, amount, before), rules.TOTAL.find(before)
            if own and payment.kind == "other" and own[-1].kind == "damages" and before.startswith("、"):
                payment = replace(payment, kind="damages")  # a list of losses has many names for them
            is_difference = own and deducted and abs(_total(own) - deducted - (payment.value or 0)) < _ROUNDING
            if self._restates(payment, text, amount, replaces=bool(total or share or balance)):
                continue
            if is_difference or (balance and (deducted or "扣" in before)):
                self._supersede(self._same_sides(payment, first), payment, rules.BALANCE.name)
                deducted = None
            elif share:
                self._supersede(self._same_sides(payment, first), payment, rules.SHARE.name)
            elif to_itemise + _ROUNDING > (payment.value or 0) and to_itemise > 0:
                to_itemise -= payment.value or 0
            elif own and rules.INSTALMENT.find(before) and not _parts_of(payment.value, own):
                self._add_instalment(payment, own[0])
            elif total or _parts_of(payment.value, own) == len(own) > 1:
                self._add_total(payment, before[: total.start()] if total else "", first)
            else:
                self.payments += _one_for_each(payment, text, amount)

    def _add_instalment(self, payment: Payment, whole: Payment) -> None:
        """Add a payment that has its own date, unless it is a part of the order's first sum."""
        text, start = whole.order.text, whole.span.start - whole.order.span.start
        is_instalment_too = rules.INSTALMENT.find(text, max(start - _CONTEXT, 0), start)
        if is_instalment_too or (payment.value or 0) > (whole.value or 0):
            self.payments.append(payment)

    def read(self, order: Order) -> None:
        """Add the payments of the next order."""
        sums = (order.operative[max(start - 6, 0) : start] for _, _, start, _ in amounts(order.operative))
        if all("罚金" in before for before in sums) and not rules.JOINTLY_LIABLE.find(order.operative):
            return  # most orders have no sum, or only a fine
        fees = rules.FEES_FOLLOW.find(order.operative)
        text = OrderText(order, order.operative[: fees.start() if fees else None], self.parties)
        first = len(self.payments)
        self._read_sums(text, first)
        own = self.payments[first:]
        if len(own) > 2 and _parts_of(own[0].value, own[1:]) == len(own) - 1:  # a sum, and then its parts
            del self.payments[first + 1 :]
        self._add_guarantors(text, min(first, len(self.payments)))


def read_payments(orders: Iterable[Order], parties: PartyIndex) -> list[Payment]:
    """Return the payments that the orders of one decision or claim name, each once."""
    reader = _PaymentReader(parties)
    for order in orders:
        reader.read(order)
    return reader.payments
