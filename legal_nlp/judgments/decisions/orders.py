"""A decision as a list of orders, and which orders of the decision below outlast a review."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from legal_nlp.judgments.decisions.items import split_items
from legal_nlp.judgments.decisions.scope import Scope, item_numbers, parse_scopes
from legal_nlp.judgments.normalize import QUOTED, NormalizedText
from legal_nlp.judgments.rules import decisions as rules


def blank_out(words: str, spans: Iterable[range]) -> str:
    """Return the words with a filler in place of each span, so that offsets stay."""
    pieces, reached = [], 0
    for span in sorted(spans, key=lambda span: span.start):
        start = max(span.start, reached)
        if span.stop > start:
            pieces += [words[reached:start], QUOTED * (span.stop - start)]
            reached = span.stop
    return "".join([*pieces, words[reached:]])


@dataclass(frozen=True)
class Order:
    """One item of a decision, with the scopes of its verbs."""

    span: range
    number: int | None
    rule: str  # that made it an item
    text: str
    scopes: Sequence[Scope]

    @cached_property
    def operative(self) -> str:
        """The text, with all that it undoes or refuses blanked out."""
        return blank_out(self.text, (scope.span for scope in self.scopes if scope.action != "upheld"))

    @cached_property
    def standing(self) -> str:
        """Like `operative`, but with another case's sentence, of which only the suspension is revoked."""
        return blank_out(self.text, (scope.span for scope in self.scopes if scope.action not in ("upheld", "revoked")))


def parse_orders(doc: NormalizedText, decision: range) -> list[Order]:
    """Return the orders of the decision that the span holds."""
    orders = []
    for span, number, rule in split_items(doc, decision):
        text = doc.text[span.start : span.stop]
        orders.append(Order(span, number, rule, text, parse_scopes(doc.words(span), text)))
    return orders


class Review:
    """What a ruling does to the decision below."""

    def __init__(self, ruling: Sequence[Order]) -> None:
        scopes = [scope for order in ruling for scope in order.scopes]
        self.upheld = [scope for scope in scopes if scope.on_judgment and scope.action == "upheld"]
        self.undone = [scope for scope in scopes if scope.on_judgment and scope.action != "upheld"]
        self.undone += [s for s in scopes if s.action == "replaced" and rules.ITEM_REFERENCE.find(s.head)]
        self._heads = {scope.head: item_numbers(scope.head) for scope in self.undone}

    def heads_quashing(self, order: Order, part: Literal["criminal", "civil"]) -> list[str]:
        """Return the heads of the verbs that undo the criminal or the civil part of an order of the court below."""
        heads = []
        for head, numbers in self._heads.items():
            criminal, civil = rules.CRIMINAL_PART.find(head), rules.CIVIL_PART.find(head)
            if numbers and order.number:
                applies = order.number in numbers
            else:
                applies = bool(criminal if part == "criminal" else civil or numbers) or not (criminal or civil)
            if applies:
                heads.append(head)
        return heads
