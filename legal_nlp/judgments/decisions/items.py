"""Split a decision into its items."""

import re
from itertools import pairwise
from typing import NamedTuple

from legal_nlp.judgments.normalize import QUOTED, NormalizedText
from legal_nlp.judgments.rules import decisions as rules
from legal_nlp.text.numerals import whole


class DecisionItem(NamedTuple):
    span: range
    number: int | None  # as written
    rule: str


class _Mark(NamedTuple):
    match: re.Match[str]
    number: int
    rule: str


def _marks(words: str) -> list[_Mark]:
    """Return the numbers that may start items: those in the first item's style, and those that carry on from it."""
    styles = [
        [_Mark(match, whole(match[1]) or 0, rule.name) for match in rule.finditer(words)] for rule in rules.NUMBERINGS
    ]
    own = next((marks for marks in styles if marks and marks[0].match.start() == 0 and marks[0].number == 1), None)
    if not own:  # the first item may have lost its number, or follow a few words
        own = styles[0]
        if not own or own[0].number not in (1, 2) or rules.INTRODUCES_ITEMS.find(words[: own[0].match.start()]):
            return []
    # A list within an item has its own 1. A style that has none is a typist's slip, as in 1、… 二、…
    taken = {mark.number for mark in own}
    slips = [
        mark
        for marks in styles
        if all(mark.number != 1 for mark in marks)
        for mark in marks
        if mark.number not in taken and words[mark.match.start() - 1] in "\n。；"
    ]
    return sorted([*own, *slips], key=lambda mark: mark.match.start())


def _item_marks(words: str) -> list[_Mark]:
    """Return the numbers that start items. Those of an earlier ruling that an item repeats are passed over."""
    marks = _marks(words)
    last_with = {mark.number: mark.match.start() for mark in marks}
    kept: list[_Mark] = []
    current, repeating = 0, False
    for mark in marks:
        number, start = mark.number, mark.match.start()
        introduced = bool(kept) and words.endswith(("即", "即：", "即，", "即：\n"), 0, start)
        # Courts also skip a number, or give one twice.
        skips_one = number == current + 2 and last_with.get(current + 1, -1) < start
        again = number == current and not repeating and words[start - 1] == "\n"
        acts_on_appeal = words.startswith(("维持", "撤销", "变更", "改判", "驳回上诉"), mark.match.end())
        own = not repeating or last_with[number] == start or acts_on_appeal
        if (number == current + 1 or skips_one or again) and own and not introduced:
            kept.append(mark)
            current, repeating = number, False
        elif introduced or number <= current:
            repeating = True
    return kept


def split_items(doc: NormalizedText, span: range) -> list[DecisionItem]:
    """Return the items by their numbers, or else one for each sentence with those that say how it is carried out."""
    span = doc.trimmed(span)
    words = rules.REMARK.sub(lambda remark: f"（{QUOTED * (len(remark[0]) - 3)}{remark[0][-2:]}", doc.words(span))
    starts: dict[int, tuple[int | None, str]] = {0: (None, rules.SENTENCE_END.name)}
    if marks := _item_marks(words):
        starts |= {mark.match.start(): (mark.number, mark.rule) for mark in marks}
    else:
        ends = (stop.end() for stop in rules.SENTENCE_END.finditer(words))
        starts |= {end: starts[0] for end in ends if not rules.ITEM_GOES_ON.find(words, end)}
    edges = pairwise(sorted({*starts, len(words)}))
    items = (DecisionItem(doc.trimmed(span[start:end]), *starts[start]) for start, end in edges)
    return [item for item in items if item.span]
