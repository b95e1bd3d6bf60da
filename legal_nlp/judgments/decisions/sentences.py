"""Read each defendant's offences and sentence from the orders of a criminal decision."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from legal_nlp.judgments.decisions.mentions import Mention, PartyIndex, blank_mentions, join_lists
from legal_nlp.judgments.decisions.orders import Order, blank_out
from legal_nlp.judgments.rules import sentences as rules
from legal_nlp.judgments.rules.fragments import PENALTY
from legal_nlp.judgments.rules.mentions import ROLE
from legal_nlp.text.amounts import amounts
from legal_nlp.text.figures import quantities

_CONTEXT = 40  # characters before a term that say whether it is imposed
_PRINCIPAL_PENALTIES = PENALTY.split("|")


class Person(NamedTuple):
    name: str
    namesakes: int = 0  # how many defendants before this one are masked alike


class Penalty(NamedTuple):
    name: str
    months: int | None = None
    days: int | None = None


@dataclass
class CriminalSentence:
    """What one decision says of one defendant. Until 决定执行 combines them, there is a penalty for each offence."""

    offences: list[str] = field(default_factory=list)
    penalties: list[Penalty] = field(default_factory=list)
    suspended_months: int | None = None
    fines: list[Decimal | None] = field(default_factory=list)  # None for one that cannot be read
    fines_before_combining: list[Decimal | None] = field(default_factory=list)
    span: range = range(0)  # of the words that pass the sentence
    rule: str = rules.IMPOSES.name
    order: Order | None = None

    def combine(self) -> None:
        self.fines_before_combining = self.fines or self.fines_before_combining
        self.penalties, self.fines, self.suspended_months, self.span = [], [], None, range(0)
        self.rule = rules.COMBINES.name


class _Token(NamedTuple):
    start: int
    end: int
    kind: Literal["names", "offence", "combine", "penalty", "suspension", "fine"]
    value: Any = None


def offence_spans(words: str) -> Iterator[range]:
    """Yield each offence that the words convict of or charge with."""
    for listed in rules.CONVICTS.finditer(words) if "罪" in words else ():
        yield from (range(*offence.span(1)) for offence in rules.ONE_OFFENCE.finditer(words, *listed.span(1)))


def _terms(words: str) -> Iterator[_Token]:
    for kind, value, unit, start, end in quantities(words) if rules.HAS_TERM.find(words) else ():
        if kind != "term":
            continue
        months, days = (None if part is None else int(part) for part in value)
        if unit == "缓刑":
            yield _Token(start, end, "suspension", months)
        elif unit in _PRINCIPAL_PENALTIES and rules.IMPOSES.find(words, max(start - _CONTEXT, 0), start):
            reprieve = rules.REPRIEVE.find(words, end) if unit == "死刑" else None
            penalty = Penalty("死刑缓期执行" if reprieve else unit, months, days)
            yield _Token(start, reprieve.end() if reprieve else end, "penalty", penalty)
    for match in rules.NO_TERM.finditer(words):
        yield _Token(*match.span(), "penalty", Penalty("免予刑事处罚" if match["exempt"] else "无罪"))


def _fines(words: str) -> Iterator[_Token]:
    for value, _, start, end in amounts(words) if "罚金" in words else ():
        before = words[max(start - _CONTEXT, 0) : start]
        fine = rules.FINE.find(before)
        if not fine or rules.FINE_RESTATED.find(before):
            continue
        if "处" not in before[-6:] and rules.FINE_IS_DUE.find(words, end):
            continue
        if fine[0].startswith("罚金") or words.startswith(("罚金", "的罚金"), end):
            yield _Token(start - len(fine[0]), end, "fine", value)


def _defendants(words: str, parties: PartyIndex, names: Container[str]) -> list[Mention]:
    """Return the mentions of defendants, each from the start of its role."""
    role_starts = {role.end(): role.start() for role in ROLE.finditer(words)}
    mentions = (mention for mention in parties.by_name(words) if mention.names[0] in names)
    return join_lists(words, [m._replace(start=role_starts.get(m.start, m.start)) for m in mentions])


def _tokens(order: Order, parties: PartyIndex, names: Container[str]) -> tuple[str, list[_Token]]:
    remarks = rules.REMARK.finditer(blank_mentions(order.operative, parties.by_name(order.operative)))
    words = blank_out(order.operative, (range(*remark.span()) for remark in remarks))
    mentions = _defendants(words, parties, names)
    words = blank_mentions(words, mentions)
    tokens = [
        *(_Token(start, end, "names", named) for start, end, named in mentions),
        *(_Token(span.start, span.stop, "offence", words[span.start : span.stop]) for span in offence_spans(words)),
        *(_Token(*match.span(), "combine") for match in rules.COMBINES.finditer(words)),
        *_terms(words),
        *_fines(words),
    ]
    return words, sorted(tokens, key=lambda token: token.start)


class _Reader:
    """Walks the tokens of a decision. A name comes before its offence in 甲犯某罪, and after it in 以某罪判处甲."""

    def __init__(self, people: Sequence[Person]) -> None:
        self.people = set(people)
        self.sentences: dict[Person, CriminalSentence] = {}
        self.current: Sequence[Person] = people if len(people) == 1 else ()
        self.offences: list[str] = []  # not yet given to anyone
        self.last_offences: list[str] = []

    def _each(self) -> Iterator[CriminalSentence]:
        return (self.sentences.setdefault(person, CriminalSentence()) for person in self.current)

    def _person(self, name: str, convicted: bool) -> Person:
        """Return whom a name stands for. Those who are masked alike are convicted in the order of their listing."""
        person = Person(name)
        while Person(name, person.namesakes + 1) in self.sentences:
            person = Person(name, person.namesakes + 1)
        following = Person(name, person.namesakes + 1)
        sentenced = person in self.sentences and self.sentences[person].order
        return following if convicted and sentenced and following in self.people else person

    def assign_offences(self) -> None:
        if self.offences:
            for sentence in self._each():
                sentence.offences = list(dict.fromkeys([*sentence.offences, *self.offences]))
            self.last_offences, self.offences = self.offences, []

    def read(self, token: _Token, words: str, order: Order) -> None:
        if token.kind == "names":
            if not rules.SENTENCES_NAME.find(words, max(token.start - _CONTEXT, 0), token.start):
                self.assign_offences()
            elif not self.offences:  # 以某罪判处甲…；判处乙…
                self.offences = self.last_offences
            self.current = [self._person(name, words.startswith("犯", token.end)) for name in token.value]
        elif token.kind == "offence":
            self.offences = [*self.offences, token.value][-10:]
        else:
            self.assign_offences()
            for sentence in self._each():
                self._sentence(sentence, token, order)

    @staticmethod
    def _sentence(sentence: CriminalSentence, token: _Token, order: Order) -> None:
        if token.kind == "combine":
            sentence.combine()
        elif token.kind == "penalty":
            sentence.penalties.append(token.value)
        elif token.kind == "suspension":
            sentence.suspended_months = token.value
        else:
            sentence.fines.append(token.value)
        span = order.span[token.start : token.end]
        same_order = sentence.span and sentence.order is order
        sentence.span, sentence.order = range(sentence.span.start if same_order else span.start, span.stop), order


def read_sentences(
    orders: Iterable[Order], parties: PartyIndex, people: Sequence[Person]
) -> dict[Person, CriminalSentence]:
    """Return what the orders say of each defendant. Words that an order undoes are not read."""
    reader, names = _Reader(people), {person.name for person in people}
    for order in orders:
        if re.search("[罪刑役制]|罚金", order.operative):
            words, tokens = _tokens(order, parties, names)
            for token in tokens:
                reader.read(token, words, order)
            reader.assign_offences()
    return reader.sentences
