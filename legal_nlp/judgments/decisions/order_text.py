"""The words of one order, indexed by their sums, their verbs of payment and their parties."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from legal_nlp.judgments.decisions.mentions import Mention, PartyIndex, blank_mentions
from legal_nlp.judgments.decisions.orders import Order
from legal_nlp.judgments.rules import payments as rules
from legal_nlp.text.amounts import Amount, amounts

# Nothing further from a sum bears on it, which keeps the time linear.
_LONGEST_STATEMENT = 480  # characters on each side
_MOST_MENTIONS = 40


class OrderText:
    """An order's words with a filler for each party and spaces for each remark, so that rules see only its grammar."""

    def __init__(self, order: Order, words: str, parties: PartyIndex) -> None:
        self.order = order
        self.parties = parties
        mentions = parties.mentions(words)
        words = blank_mentions(words, mentions)
        remarks = [range(*remark.span()) for remark in rules.REMARK.finditer(words)]
        self.words = words = _spaced_out(words, remarks)
        self.mentions = [mention for mention in mentions if words[mention.start] != " "]
        self.verbs = list(rules.PAYS.finditer(words))
        self.amounts = list(amounts(words))
        self.stops = [match.end() for match in re.finditer("[；。]", words)]

    def statement(self, position: int) -> range:
        """Return the words between the semicolons or full stops round a position."""
        index = bisect_right(self.stops, position)
        end = self.stops[index] if index < len(self.stops) else len(self.words)
        return range(
            max(self.stops[index - 1] if index else 0, position - _LONGEST_STATEMENT),
            min(end, position + _LONGEST_STATEMENT),
        )

    def text(self, start: int, end: int) -> str:
        """Return the words between two positions, without their remarks."""
        return self.words[max(start, 0) : end].replace(" ", "")

    def mentions_in(self, start: int, end: int) -> list[Mention]:
        first, last = (bisect_left(self.mentions, edge, key=lambda mention: mention.start) for edge in (start, end))
        return self.mentions[max(first, last - _MOST_MENTIONS) : last]

    def verb_before(self, position: int) -> re.Match[str] | None:
        index = bisect_left(self.verbs, position, key=re.Match.start)
        return self.verbs[index - 1] if index else None

    def verb_after(self, position: int) -> re.Match[str] | None:
        index = bisect_left(self.verbs, position, key=re.Match.start)
        return self.verbs[index] if index < len(self.verbs) else None

    def is_only_stated(self, amount: Amount) -> bool:
        """Return whether the sum is a loss that is set out before the order itself, as in 损失9元，由甲赔偿5元."""
        verb = self.verb_after(amount.end)
        if self.verb_before(amount.start) or not verb:
            return False
        index = bisect_left(self.amounts, verb.end(), key=lambda later: later.start)
        return index < len(self.amounts) and self.amounts[index].start < self.statement(verb.end()).stop

    def is_payee(self, mention: Mention) -> bool:
        return bool(rules.PAYEE_BEFORE.find(self.text(mention.start - 6, mention.start)))

    def is_subject(self, mention: Mention) -> bool:
        """Return whether the party may be a verb's subject: it is no payee, nor named in passing as in 对甲的债务."""
        bystander = rules.BYSTANDER_BEFORE.find(self.text(mention.start - 2, mention.start)) or (
            rules.BYSTANDER_AFTER.find(self.words, mention.end)
        )
        return not bystander and not self.is_payee(mention)

    def sides(self, verb: re.Match[str], amount: Amount) -> tuple[Mention | None, Mention | None]:
        """Return the payer, who is the verb's subject, and the payee, who is its object."""
        before = self.mentions_in(0, verb.start())
        payer = next((mention for mention in reversed(before) if self.is_subject(mention)), None)
        others = [
            m for m in self.mentions_in(0, self.statement(amount.end).stop) if not payer or m.names != payer.names
        ]
        earlier = [mention for mention in others if mention.start < amount.start]
        later = [mention for mention in others if mention.start >= amount.end and self.is_payee(mention)]
        after_verb = [mention for mention in earlier if mention.start >= verb.end()]
        # In 赔偿甲5元、乙6元 the second payee has no verb of its own.
        listed = [m for m in after_verb if self.is_payee(m) or self.words[m.start - 1] in "、，；"]
        marked = [m for m in earlier if self.is_payee(m) and m.start > (payer.start if payer else 0)]
        candidates = [*listed[-1:], *marked[-1:], *later[:1], *after_verb[:1], *earlier[:1]]
        return payer, next(iter(candidates), None)


def _spaced_out(words: str, spans: Iterable[range]) -> str:
    characters = list(words)
    for span in spans:
        characters[span.start : span.stop] = " " * len(span)
    return "".join(characters)
