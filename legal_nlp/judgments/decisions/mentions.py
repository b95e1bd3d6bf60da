"""Resolve the words of an order to the parties that they name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz

from legal_nlp.judgments.decisions.orders import blank_out
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.rules import mentions as rules
from legal_nlp.judgments.rules.sentences import ACCUSED
from legal_nlp.judgments.segment.parties import PartyEntry

_MOST_FUZZY = 30  # parties: with more, a name must be written out to count
_LONG_NAME = 8  # characters, from which a name is recognised in spite of a slip
_SHORTEST_ABBREVIATION = 4
_ALIKE = 88  # per cent


class Mention(NamedTuple):
    """Words that name one party or a list of them. `names` is empty if they could not be resolved."""

    start: int
    end: int
    names: tuple[str, ...]


def blank_mentions(words: str, mentions: Iterable[Mention]) -> str:
    """Return the words with a filler in place of each mention."""
    return blank_out(words, (range(start, end) for start, end, _ in mentions))


def _standings(role: str) -> set[str]:
    """Return the standings in a role, such as 上诉人 and 被告 in 上诉人（原审被告人）."""
    words = re.sub("[（）]", "、", role)
    return {_plain_standing(match["standing"]) for match in rules.ROLE.finditer(words)}


def _plain_standing(standing: str) -> str:
    return re.sub("(?<=告)(?:人|单位)$|再审|执行", "", standing).replace("单位", "人")


def _abbreviated_length(words: str, end: int, name: str) -> int:
    """Return how many of the characters before `end` occur in the name in the same order."""
    start, limit = end, len(name)
    while start > 0 and (limit := name.rfind(words[start - 1], 0, limit)) >= 0:
        start -= 1
    return end - start


class PartyIndex:
    """The parties of one judgment, by their names, short names and roles."""

    def __init__(self, doc: NormalizedText, parties: Sequence[PartyEntry]) -> None:
        self.doc = doc
        self.names: dict[str, str] = {}  # as written in the source, by their form in the normalised text
        self.holders: dict[str, list[str]] = defaultdict(list)  # the names that have each standing
        for role, span in parties:
            name = self.names.setdefault(doc.text[span.start : span.stop], doc.written(span))
            for standing in _standings(doc.words(role)):
                self.holders[standing].append(name)
        self.has_accused = any(ACCUSED.find(doc.words(role)) for role, _ in parties)
        self.holders = {standing: list(dict.fromkeys(names)) for standing, names in self.holders.items()}

    @cached_property
    def _forms(self) -> dict[str, str]:
        """The names, and the short names that the judgment gives in brackets after them."""
        forms = dict(self.names)
        text = self.doc.text
        if len(forms) <= _MOST_FUZZY and ("简称" in text or "下称" in text):
            for short in rules.SHORT_NAME.finditer(text):
                before = text[max(short.start() - 100, 0) : short.start()].rstrip("，")
                named = [form for form in self.names if before.endswith(form)]
                if named and not rules.ROLE.find(short[1]):
                    forms.setdefault(short[1], self.names[max(named, key=len)])
        return forms

    @cached_property
    def _lengths_by_initial(self) -> dict[str, list[int]]:
        """For each character that starts a form, the lengths of those forms, longest first."""
        lengths = defaultdict(set)
        for form in self._forms:
            lengths[form[0]].add(len(form))
        return {initial: sorted(own, reverse=True) for initial, own in lengths.items()}

    def _form_at(self, words: str, start: int) -> str | None:
        for length in self._lengths_by_initial[words[start]]:
            form = words[start : start + length]
            # In 韩某1000元 the 1 belongs to the sum, even if there is a 韩某1.
            starts_sum = form[-1].isdigit() and words.startswith(tuple("0.万元"), start + length)
            if form in self._forms and not starts_sum:
                return form
        return None

    def by_name(self, words: str) -> list[Mention]:
        """Return the mentions that write out a party's name or its given short name."""
        mentions, reached, initials = [], 0, self._lengths_by_initial
        for start in [start for start, character in enumerate(words) if character in initials]:
            if start >= reached and (form := self._form_at(words, start)):
                reached = start + len(form)
                mentions.append(Mention(start, reached, (self._forms[form],)))
        return mentions

    @cached_property
    def _has_numbered_name(self) -> bool:
        return any(form[-1] in "123456789一二三四五六七八九十万元" for form in self.names)

    def without_numbered_names(self, words: str) -> str:
        """Blank out the names, if one ends in a numeral as 韩某1 does, and would run into a sum that follows."""
        return blank_mentions(words, self.by_name(words)) if self._has_numbered_name else words

    def _misspelt(self, words: str) -> Iterator[Mention]:
        alignments = [
            (alignment, name)
            for form, name in self.names.items()
            if _LONG_NAME <= len(form) <= len(words)
            and (alignment := fuzz.partial_ratio_alignment(form, words, score_cutoff=_ALIKE))
        ]
        taken: set[int] = set()
        for best, name in sorted(alignments, key=lambda pair: -pair[0].score):
            ending = rules.ORGANIZATION_END.find(words, best.dest_end - 4, best.dest_end + 4)
            span = range(best.dest_start, ending.end() if ending else best.dest_end)
            if taken.isdisjoint(span):
                taken.update(span)
                yield Mention(span.start, span.stop, (name,))

    def _abbreviated(self, words: str) -> Iterator[Mention]:
        for ending in rules.ORGANIZATION_END.finditer(words):
            lengths = {name: _abbreviated_length(words, ending.end(), form) for form, name in self.names.items()}
            longest = max(lengths.values(), default=0)
            best = [name for name, length in lengths.items() if length == longest]
            # 保险 alone also starts 保险金 and 保险责任.
            ordinary = not ending[0].endswith("司") and words.startswith(tuple("金费责赔理合限范"), ending.end())
            if longest >= _SHORTEST_ABBREVIATION and len(best) == 1 and not ordinary:
                yield Mention(ending.end() - longest, ending.end(), (best[0],))

    def _by_role(self, words: str, role: re.Match[str]) -> Mention:
        """Resolve a role that no known name follows."""
        standing = _plain_standing(role["standing"])
        holders = self.holders.get(standing, [])
        if standing == "被害人" or not holders:
            return _written_names(words, role.start(), role.end())
        if role["nth"]:
            index = "一二三四五".index(role["nth"])
            return Mention(*role.span(), tuple(holders[index : index + 1]))
        scores = {name: fuzz.ratio(name, words[role.end() : role.end() + len(name)]) for name in holders[:_MOST_FUZZY]}
        closest = [name for name, score in scores.items() if score == max(scores.values()) and score >= 50]
        if len(closest) == 1:
            return Mention(role.start(), role.end() + len(closest[0]) - 1, (closest[0],))
        together = role["all"] or standing == "原告" or len(holders) == 1
        return Mention(*role.span(), tuple(holders) if together and not closest else ())

    def mentions(self, words: str) -> list[Mention]:
        """Return all the mentions of parties in the words, in order. A list of parties is one mention."""
        named = self.by_name(words)
        if len(self.names) <= _MOST_FUZZY:
            for find in (self._misspelt, self._abbreviated):
                named += find(blank_mentions(words, named))
        by_start = {mention.start: mention for mention in named}
        for role in rules.ROLE.finditer(blank_mentions(words, named)):
            following = by_start.pop(role.end(), None)
            by_start[role.start()] = following._replace(start=role.start()) if following else self._by_role(words, role)
        known = sorted(by_start.values())
        rest = blank_mentions(words, known)
        outsiders, reached = [], 0
        for outsider in rules.OUTSIDER.finditer(rest):
            if outsider.start() >= reached:
                outsiders.append(_written_names(rest, outsider.start(), outsider.start()))
                reached = outsiders[-1].end
        return join_lists(words, sorted([*known, *(outsider for outsider in outsiders if outsider.names)]))


def _written_names(words: str, start: int, end: int) -> Mention:
    """Return a mention that goes on from `end` with the names of those who are not among the parties."""
    names: list[str] = []
    position = end
    while len(names) < _MOST_FUZZY and (name := rules.NAME_AFTER_ROLE.find(words, position)):
        names.append(name[0])
        end, position = name.end(), name.end() + 1
        if not words.startswith("、", end):
            break
    return Mention(start, end, tuple(names))


def join_lists(words: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Join the mentions that only 、 or 和 separates."""
    lists: list[list[Mention]] = []
    for mention in mentions:
        link = words[lists[-1][-1].end : mention.start] if lists else None
        if link is not None and rules.LIST_GOES_ON.find(link) and (link or not words.startswith("被害", mention.start)):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    return [
        Mention(parts[0].start, parts[-1].end, tuple(dict.fromkeys(name for part in parts for name in part.names)))
        for parts in lists
    ]
