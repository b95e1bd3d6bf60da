"""A ruling's items, each with its sums and its terms."""

import re
from collections import defaultdict
from itertools import pairwise

from legal_nlp.judgments.page import QUOTED, Page
from legal_nlp.judgments.records import Ruling, RulingItem, Sum, Term
from legal_nlp.text.figures import quantities
from legal_nlp.text.numerals import whole

_NUMBERINGS = [
    re.compile(rf"(?:^|(?<=[\n。；：，）”即])){mark}")
    for mark in (
        r"([一二三四五六七八九十]{1,3})[、.，：](?![一二三四五六七八九十]{1,3}[、项审])",
        r"(\d{1,2})(?:、|\.(?!\d(?!\d{3}年)))",
        r"（([一二三四五六七八九十]{1,3})）",
        r"（(\d{1,2})）",
    )
]
_BRACKETED = re.compile(r"（[^（）]{4,}+）")
_GOES_ON = re.compile(
    "[（即]|刑期|缓刑考验|判决(?:执行|生效)[以之]?前|先行羁押|罚金|[上以][述上]|该款|此款|其中|如|若|逾期|限|并处"
    "|决定执行|数罪|与|合并|总和|[已扣]"
)
_ON_APPEAL = re.compile("维持|撤销|变更|改判|驳回上诉")
_QUASHED = re.compile(
    r"撤销[^。；]{0,80}?(?:判决|裁定|原判)(?![^。；]{0,60}缓刑).*?(?=改判|[，；。]维持|\Z)", re.DOTALL
)
_CHANGED = re.compile(
    r"变更.{0,80}?(?:判决|裁定|原判)(?:.*?(?:[”，；。）]\n?(?:变更|改判?)?为|变更为|改判?为)|[^即“]{0,20}?为)"
    r"|即.*?(?:变更|改判?)为",
    re.DOTALL,
)


def _numbered(words: str) -> list[int]:
    """Where items start. The items of an earlier ruling that one of them repeats are passed over."""
    numbering = next((each for each in _NUMBERINGS if (first := each.match(words)) and whole(first[1]) == 1), None)
    if not numbering:
        later = _NUMBERINGS[0].search(words)
        if not later or whole(later[1]) not in (1, 2) or re.search("即|判决", words[: later.start()][-6:]):
            return []
        numbering = _NUMBERINGS[0]
    marks = [(whole(mark[1]) or 0, mark) for mark in numbering.finditer(words)]
    last_with = defaultdict(int, {number: mark.start() for number, mark in marks})
    starts: list[int] = []
    current, repeating = 0, False
    for number, mark in marks:
        own = bool(_ON_APPEAL.match(words, mark.end()))
        repeating = repeating or (bool(starts) and "即" in words[max(mark.start() - 3, 0) : mark.start()])
        skips_one = number == current + 2 and last_with[current + 1] < mark.start()
        follows = number == current + 1 or (number == current and not repeating and words[mark.start() - 1] == "\n")
        if (follows or skips_one) and (own or not repeating or last_with[number] == mark.start()):
            if "即" not in words[max(mark.start() - 3, 0) : mark.start()]:
                starts.append(mark.start())
                current, repeating = number, False
        elif number <= current:
            repeating = True
    return starts


def item_places(page: Page, place: range) -> list[range]:
    """By their numbers, or else a sentence each, with the sentences that say how it is carried out."""
    place = page.trimmed(place)
    words = _BRACKETED.sub(lambda inside: f"（{QUOTED * (len(inside[0]) - 3)}{inside[0][-2:]}", page.words(place))
    starts = _numbered(words) or [
        stop.end() for stop in re.finditer("[。；]）?\n|。）?", words) if not _GOES_ON.match(words, stop.end())
    ]
    edges = sorted({0, *starts, len(words)})
    places = (page.trimmed(range(place.start + start, place.start + end)) for start, end in pairwise(edges))
    return [each for each in places if each]


def set_aside(words: str) -> range:
    """The part of an item that repeats what it quashes or changes."""
    found = _QUASHED.search(words[:2000]) or _CHANGED.search(words[:2000])
    return range(found.start(), len(words) if found.end() == 2000 else found.end()) if found else range(0)


def _item(page: Page, place: range) -> RulingItem:
    words, sums, terms = page.text[place.start : place.stop], [], []
    undone = set_aside(words)
    for kind, value, unit, first, last in quantities(words):
        start, end = page.locate(range(place.start + first, place.start + last))
        written = first in undone, page.source[start:end], start, end
        if kind == "sum" and (amount := value[0]) is not None:
            sums.append(Sum(int(amount) if amount == int(amount) else float(amount), unit or None, *written))
        elif kind == "term" and unit:
            months, days = (None if part is None else int(part) for part in value)
            terms.append(Term(unit, months, days, *written))
    return RulingItem(page.verbatim(place), *page.locate(place), sums, terms)


def ruling_of(page: Page, place: range) -> Ruling:
    items = [_item(page, each) for each in item_places(page, place)]
    return Ruling(page.verbatim(place), *page.locate(place), items)
