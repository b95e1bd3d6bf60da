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

    def document_spans(self, start: int, end: int) -> list[range]:
        """Return the spans of the cleaned document that `text[start:end]` came from."""
        spans, at = [], 0
        for first, last in self.parts:
            spans.append(range(first, last)[max(start - at, 0) : max(end - at, 0)])
            at += last - first + 1
        return [span for span in spans if span]


def _paragraphs(page: str, room: int) -> list[range]:
    """Return the page's paragraphs. One that is longer than `room` is split into runs of whole sentences."""
    spans: list[range] = []
    for line in re.finditer(".+", page):
        if len(line[0]) <= room:
            spans.append(range(*line.span()))
            continue
        first = len(spans)
        for sentence in sentence_ranges(line[0], room):
            start, end = line.start() + sentence.start, line.start() + sentence.stop
            if len(spans) > first and end - spans[-1].start <= room:
                start = spans.pop().start
            spans.append(range(start, end))
    return spans


def _recall(candidate: set[str], references: Sequence[set[str]]) -> float:
    return max((len(candidate & reference) / len(reference) for reference in references if reference), default=0.0)


@dataclass(frozen=True)
class PassageSelector:
    """Selects a passage from each of a question's documents."""

    length: int  # in characters
    paragraphs: int | None  # None: as many as fit

    def _passage(self, document: int, page: str, targets: Sequence[Sequence[set[str]]]) -> Passage:
        def overlap(paragraph: range) -> list[float]:
            candidate = grams(page[paragraph.start : paragraph.stop])
            return [_recall(candidate, references) for references in targets]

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
        """Return a passage for each document that has text, by overlap with `answers` and then with the question."""
        targets = [[grams(answer) for answer in answers], [grams(question.question)]]
        pages = [clean(document.text) for document in question.documents]
        return [self._passage(number, page, targets) for number, page in enumerate(pages) if page]
