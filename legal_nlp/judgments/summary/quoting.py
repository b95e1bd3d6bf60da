"""Passages of a judgment as a summary quotes them: word for word, with …… wherever something is left out."""

import re
from collections.abc import Iterable
from itertools import islice, pairwise

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.text.figures import quantities
from legal_nlp.text.sentences import whole_clauses, whole_numbers

GAP = "……"
OVERRUN = 1.3  # a passage is finished, rather than cut, if it takes up to this many times its room
LATER_ITEMS, SHORTEST_ITEM = 3, 60
_ITEM_END = re.compile(r"[；。]\n?(?=（?[\d一二三四五六七八九十]{1,2}[、.）]|被告人)|；\n?")
_OF_COSTS = re.compile("[^，]{0,20}(?:诉讼|受理)费")
_ENDED = re.compile("(?:[。！？][”）]*|(?:判决|裁定|决定)(?:如下)?：?)$")
_ANNOUNCES = re.compile(r"(?:称|认为|提出|指控|查明|请求|判令|如下|理由|是|[\d一二三四五六]、?)[：，]\n?$")


def _ends(words: str, room: int) -> list[int]:
    """Where a quotation may stop: after a clause that says something, unless the next takes it back."""
    ends = (clause.stop for clause in whole_clauses(words)[:-1] if clause.stop > min(room // 2, 25))
    turning = ("但", "然而", "不过", "却")
    return [end for end in ends if not words.startswith(turning, end) and not _ANNOUNCES.search(words[end - 5 : end])]


def _names_amount(item: str) -> bool:
    return not _OF_COSTS.match(item) and any(
        each.kind == "sum" or (each.kind == "term" and each.unit) for each in quantities(item)
    )


class Quoter:
    def __init__(self, doc: NormalizedText) -> None:
        self.doc = doc
        self._cuts: set[int] = set()

    def shortened(self, place: range, room: int) -> range:
        """Its first clauses that fit, up to the end of a sentence if one is near."""
        if len(place) <= room * OVERRUN:
            return place
        words = self.doc.text[place.start : min(place.stop, place.start + 4 * room)]
        ends = _ends(words, room)
        stops = [end for end in ends if words[:end].rstrip("\n”）").endswith(("。", "；"))]
        near = [end for end in stops if room / OVERRUN <= end <= room * OVERRUN]
        if near or ends:
            end = min(near or ends, key=lambda end: abs(end - room))
        elif len(words) == len(place):
            return place
        else:  # with no punctuation
            end = whole_numbers(words, range(room)).stop
        self._cuts.add((kept := self.doc.trimmed(place[:end])).stop)
        return kept

    def itemised(self, place: range, room: int) -> list[range]:
        """A list of requests or orders: its start, and the next items that name a sum or a prison term."""
        if len(place) <= room * OVERRUN:
            return [place]
        words = self.doc.words(place)
        outside_brackets = {clause.stop for clause in whole_clauses(words)}
        ends = [0, *(end.end() for end in _ITEM_END.finditer(words) if end.end() in outside_brackets), len(place)]
        first, *later = (place[start:end] for start, end in pairwise(ends))
        amounts = (item for item in later if _names_amount(self.doc.words(item)))
        if not (kept := list(islice(amounts, LATER_ITEMS))):
            return [self.shortened(place, room)]
        if kept[-1].stop < place.stop:
            self._cuts.add(self.doc.trimmed(kept[-1]).stop)
        return [self.shortened(item, max(room // len(kept), SHORTEST_ITEM)) for item in (first, *kept)]

    def merged(self, places: Iterable[range]) -> list[range]:
        """In the text's order, with neighbours joined."""
        runs: list[range] = []
        for place in sorted(filter(None, map(self.doc.trimmed, places)), key=lambda place: place.start):
            if runs and not self.doc.text[runs[-1].stop : place.start].strip("\n"):
                runs[-1] = range(runs[-1].start, max(runs[-1].stop, place.stop))
            else:
                runs.append(place)
        return runs

    def text(self, runs: list[range]) -> str:
        text, last = GAP.join(self.doc.written(run).rstrip("，,") for run in runs), runs[-1].stop
        ended = _ENDED.search(self.doc.text[max(last - 9, 0) : last]) or self.doc.text[last : last + 1] in "\n"
        return text if ended and last not in self._cuts else text.rstrip("；;") + GAP
