"""The court's fees that this decision allots, as a record for each share."""

from collections import deque
from collections.abc import Iterator, Sequence

from legal_nlp.judgments.decisions.order_text import OrderText
from legal_nlp.judgments.decisions.orders import Order
from legal_nlp.judgments.fields.base import Extraction, Field, FieldColumn, FieldSource
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Fee, Fields
from legal_nlp.judgments.rules import fees as rules
from legal_nlp.judgments.rules.payments import EACH, FEES_FOLLOW
from legal_nlp.text.amounts import Amount, as_number

Share = tuple[Amount, tuple[str, ...]]  # with its payers

_CONTEXT = 40  # characters before a sum that say what it is


def _passages(layout: Layout) -> Iterator[range]:
    """Yield the words on the fees: among the ruling's items, and in the costs from the first fee that they name."""
    for order in layout.orders:
        if fee := FEES_FOLLOW.find(order.operative):
            yield order.span[fee.start() :]
    for section in layout.spans("costs"):
        if fee := rules.NAMES_FEE.find(layout.doc.unquoted, section.start, section.stop):
            yield range(fee.start(), section.stop)


def _set_out(text: OrderText, listed: Sequence[Amount]) -> list[Amount]:
    """Return the fees that a run of sums leaves to be borne. A half or a total takes the place of those before it."""
    fees: list[Amount] = []
    reached = 0
    for amount in listed:
        before = text.text(max(reached, amount.start - _CONTEXT), amount.start)
        reached = amount.end
        if rules.NOT_A_FEE.find(before):
            continue
        if rules.REPLACES_ALL.find(before):
            fees = []
        elif rules.HALVES.find(before):
            fees = fees[:-1]
        fees.append(amount)
    return fees


def _shares(text: OrderText) -> Iterator[Share]:
    """Yield each share. A party that bears no named sum bears the fees that were set out just before."""
    unread, reached = deque(text.amounts), 0
    for verb in rules.BEARS.finditer(text.words):
        listed = []
        while unread and unread[0].start < verb.start():
            listed.append(unread.popleft())
        clause_start = listed[-1].end if listed else reached
        reached = verb.end()
        payer = next(reversed(text.mentions_in(clause_start, verb.start())), None)
        if not payer and "由" not in text.words[clause_start : verb.start()]:
            continue
        names = payer.names if payer else ()
        if not unread or not rules.SHARE_FOLLOWS.find(
            text.text(verb.end(), min(unread[0].start, verb.end() + _CONTEXT))
        ):
            yield from ((fee, names) for fee in _set_out(text, listed))
            continue
        share = unread.popleft()
        reached = share.end
        if payer and names and EACH.find(text.words, payer.end, share.start):
            yield from ((share, (name,)) for name in names)
        else:
            yield share, names


def _fees(layout: Layout) -> Extraction:
    doc, fees, sources = layout.doc, [], []
    for span in _passages(layout):
        order = Order(span, None, rules.BEARS.name, doc.words(span), ())
        for amount, payers in _shares(OrderText(order, order.text, layout.party_index)):
            if amount.value is not None:
                written = span[amount.start : amount.end]
                fees.append(Fee(as_number(amount.value), list(payers), *doc.locate(written)))
                sources.append(FieldSource(written, rules.BEARS.name, _describe(fees[-1])))
    return Extraction(fees, sources)


def _describe(fee: Fee) -> str:
    return f"{'、'.join(fee.payers) or '?'}: {fee.value} CNY"


def _lines(fields: Fields) -> str:
    return "; ".join(map(_describe, fields.fees))


FEES = Field("fees", _fees, {"fees": FieldColumn(str, _lines)})
