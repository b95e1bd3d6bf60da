"""The items of a decision."""

import re
from itertools import pairwise

from legal_nlp.judgments.normalize import QUOTED, NormalizedText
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


def split_items(doc: NormalizedText, place: range) -> list[range]:
    """By their numbers, or else a sentence each, with the sentences that say how it is carried out."""
    place = doc.trimmed(place)
    words = _BRACKETED.sub(lambda inside: f"（{QUOTED * (len(inside[0]) - 3)}{inside[0][-2:]}", doc.words(place))
    starts = _numbered(words) or [
        stop.end() for stop in re.finditer("[。；]）?\n|。）?", words) if not _GOES_ON.match(words, stop.end())
    ]
    edges = sorted({0, *starts, len(words)})
    places = (doc.trimmed(range(place.start + start, place.start + end)) for start, end in pairwise(edges))
    return [each for each in places if each]
