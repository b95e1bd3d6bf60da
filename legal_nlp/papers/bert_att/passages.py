"""Section 2.2: from each cleaned document, the paragraphs that overlap most with the answer or the question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from legal_nlp.data.dureader import Question
from legal_nlp.text.cleaning import clean
from legal_nlp.text.sentences import sentence_ranges
from legal_nlp.text.spans import grams


class Passage(msgspec.Struct, frozen=True):
    """Parts of one cleaned document, joined by line breaks."""

    document: int
    parts: list[tuple[int, int]]  # their starts and ends in the cleaned document
    text: str

    def places(self, start: int, end: int) -> list[range]:
        """Where `text[start:end]` stands in the cleaned document."""
        found, at = [], 0
        for first, last in self.parts:
            found.append(range(first, last)[max(start - at, 0) : max(end - at, 0)])
            at += last - first + 1
        return [place for place in found if place]


def _paragraphs(page: str, room: int) -> list[range]:
    """One that is too long comes as runs of whole sentences."""
    found: list[range] = []
    for line in re.finditer(".+", page):
        if len(line[0]) <= room:
            found.append(range(*line.span()))
            continue
        first = len(found)
        for sentence in sentence_ranges(line[0], room):
            start, end = line.start() + sentence.start, line.start() + sentence.stop
            if len(found) > first and end - found[-1].start <= room:
                start = found.pop().start
            found.append(range(start, end))
    return found


def _recall(own: set[str], wanted: Sequence[set[str]]) -> float:
    return max((len(own & each) / len(each) for each in wanted if each), default=0.0)


@dataclass(frozen=True)
class Selection:
    length: int  # in characters
    paragraphs: int | None  # None: as many as fit

    def _passage(self, document: int, page: str, targets: Sequence[Sequence[set[str]]]) -> Passage:
        def overlap(paragraph: range) -> list[float]:
            own = grams(page[paragraph.start : paragraph.stop])
            return [_recall(own, wanted) for wanted in targets]

        ranked = _paragraphs(page, self.length)
        if len(ranked) > 1 and (self.paragraphs or len(page) > self.length):
            ranked.sort(key=overlap, reverse=True)  # of equals, the first stays first
        chosen, room = [], self.length + 1
        for paragraph in ranked[: self.paragraphs]:
            if len(paragraph) < room:
                chosen.append((paragraph.start, paragraph.stop))
                room -= len(paragraph) + 1
        chosen.sort()
        return Passage(document, chosen, "\n".join(page[start:end] for start, end in chosen))

    def __call__(self, question: Question, answers: Sequence[str] = ()) -> list[Passage]:
        """One for each document that has text: by overlap with `answers`, and among equals with the question."""
        targets = [[grams(answer) for answer in answers], [grams(question.question)]]
        pages = [clean(document.text) for document in question.documents]
        return [self._passage(number, page, targets) for number, page in enumerate(pages) if page]
