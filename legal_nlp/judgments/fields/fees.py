"""The court's fees that this decision allots, as a record for each share."""

from collections.abc import Iterator

from legal_nlp.judgments.decisions.orders import Order
from legal_nlp.judgments.decisions.payments import OrderText
from legal_nlp.judgments.fields.base import Column, Extraction, Field, Source
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Fee, Fields
from legal_nlp.judgments.rules import fees as rules
from legal_nlp.judgments.rules.payments import EACH, FEES_FOLLOW
from legal_nlp.text.amounts import Amount, as_number

Share = tuple[Amount, tuple[str, ...]]  # with its payers


def _passages(layout: Layout) -> Iterator[range]:
    """Yield the words on the fees: among the ruling's items, and in the costs from the first fee that they name."""
    for order in layout.orders:
        if fee := FEES_FOLLOW.find(order.operative):
            yield order.span[fee.start() :]
    for section in layout.spans("costs"):
        if fee := rules.NAMES_FEE.find(layout.doc.unquoted, section.start, section.stop):
            yield range(fee.start(), section.stop)


def _shares(text: OrderText) -> Iterator[Share]:
    """Yield each share. A party that bears no named sum bears the fees that were last set out."""
    events = sorted([*text.amounts, *rules.BEARS.finditer(text.words)], key=_start)
    fees: list[Amount] = []  # set out, and not yet allotted
    allotted, reached, taken = False, 0, None
    for index, event in enumerate(events):
        before = text.text(max(reached, _start(event) - 40), _start(event))
        if isinstance(event, Amount):
            if event is not taken and not rules.NOT_A_FEE.find(before):
                starts_anew = allotted or rules.REPLACES_TOTAL.find(before) or "其中" in before
                fees, allotted = [event] if starts_anew else [*fees, event], False
            reached = event.end
            continue
        payers = text.mentions_in(reached, event.start())[-1:]
        reached = event.end()
        following = events[index + 1] if index + 1 < len(events) else None
        if not payers and "由" not in before:
            continue
        names = payers[0].names if payers else ()
        if isinstance(following, Amount) and rules.SHARE_FOLLOWS.find(text.text(event.end(), following.start)):
            taken, each = following, payers and EACH.find(text.words, payers[0].end, following.start)
            yield from ((following, (name,)) for name in names) if each and names else [(following, names)]
        elif not allotted:
            yield from ((fee, names) for fee in fees)
        allotted = True


def _start(event: object) -> int:
    return event.start if isinstance(event, Amount) else event.start()  # type: ignore[attr-defined]


def _fees(layout: Layout) -> Extraction:
    doc, fees, sources = layout.doc, [], []
    for span in _passages(layout):
        order = Order(span, None, rules.BEARS.name, doc.words(span), ())
        for amount, payers in _shares(OrderText(order, order.text, layout.party_index)):
            if amount.value is not None:
                written = span[amount.start : amount.end]
                fees.append(Fee(as_number(amount.value), list(payers), *doc.locate(written)))
                sources.append(Source(written, rules.BEARS.name, _describe(fees[-1])))
    return Extraction(fees, sources)


def _describe(fee: Fee) -> str:
    return f"{'、'.join(fee.payers) or '?'}: {fee.value} CNY"


def _lines(fields: Fields) -> str:
    return "; ".join(map(_describe, fields.fees))


FEES = Field("fees", _fees, {"fees": Column(str, _lines)})
