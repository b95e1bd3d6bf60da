"""A ruling's items, each with its sums and its terms."""

import re
from itertools import pairwise

from legal_nlp.judgments.normalize import QUOTED, NormalizedText
from legal_nlp.judgments.records import Ruling, RulingItem, Sum, Term
from legal_nlp.judgments.undoing import set_aside
from legal_nlp.text.figures import quantities
from legal_nlp.text.numerals import whole

_NUMBERINGS = [
    re.compile(rf"(?:^|(?<=[\n。；：，）”即])|(?<=[）”]、)){mark}")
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
_OF_A_PENALTY = re.compile("(剥夺政治权利|缓刑)[^，。；]{0,12}[改减短]为$")


def _numbered(words: str) -> list[int]:
    """Where items start. The items of an earlier ruling that one of them repeats are passed over."""
    numbering = next((each for each in _NUMBERINGS if (first := each.match(words)) and whole(first[1]) == 1), None)
    if not numbering:
        later = _NUMBERINGS[0].search(words)
        if not later or whole(later[1]) not in (1, 2) or re.search("即|判决", words[: later.start()][-6:]):
            return []
        numbering = _NUMBERINGS[0]
    marks = [(whole(mark[1]) or 0, mark) for mark in numbering.finditer(words)]
    last_with = {number: mark.start() for number, mark in marks}
    starts: list[int] = []
    current, repeating = 0, False
    for number, mark in marks:
        at = mark.start()
        introduced = bool(starts) and words.endswith(("即", "即：", "即，", "即：\n"), 0, at)
        # Courts also skip a number, or give one twice.
        skips_one = number == current + 2 and last_with.get(current + 1, -1) < at
        again = number == current and not repeating and words[at - 1] == "\n"
        own = not repeating or last_with[number] == at or _ON_APPEAL.match(words, mark.end())
        if (number == current + 1 or skips_one or again) and own and not introduced:
            starts.append(at)
            current, repeating = number, False
        elif introduced or number <= current:
            repeating = True
    return starts


def item_places(doc: NormalizedText, place: range) -> list[range]:
    """By their numbers, or else a sentence each, with the sentences that say how it is carried out."""
    place = doc.trimmed(place)
    words = _BRACKETED.sub(lambda inside: f"（{QUOTED * (len(inside[0]) - 3)}{inside[0][-2:]}", doc.words(place))
    starts = _numbered(words) or [
        stop.end() for stop in re.finditer("[。；]）?\n|。）?", words) if not _GOES_ON.match(words, stop.end())
    ]
    edges = sorted({0, *starts, len(words)})
    places = (doc.trimmed(range(place.start + start, place.start + end)) for start, end in pairwise(edges))
    return [each for each in places if each]


def _item(doc: NormalizedText, place: range) -> RulingItem:
    words, sums, terms = doc.text[place.start : place.stop], [], []
    undone = set_aside(words)
    for kind, value, unit, first, last in quantities(words):
        start, end = doc.locate(range(place.start + first, place.start + last))
        written = first in undone, doc.source[start:end], start, end
        if kind == "sum" and (amount := value[0]) is not None:
            sums.append(Sum(int(amount) if amount == int(amount) else float(amount), unit or None, *written))
        elif kind == "term" and (unit := unit or "".join(_OF_A_PENALTY.findall(words, max(first - 24, 0), first))):
            months, days = (None if part is None else int(part) for part in value)
            terms.append(Term("减去" * words.endswith("减去", 0, first) + unit, months, days, *written))
    return RulingItem(doc.verbatim(place), *doc.locate(place), sums, terms)


def ruling_of(doc: NormalizedText, place: range) -> Ruling:
    items = [_item(doc, each) for each in item_places(doc, place)]
    return Ruling(doc.verbatim(place), *doc.locate(place), items)
