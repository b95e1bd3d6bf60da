"""Evidence as a user is shown it: with its section, and with no number cut short."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

from legal_nlp.judgments.records import Section
from legal_nlp.papers.results import Answer, Evidence, evidence_of
from legal_nlp.text.sentences import in_number, whole_numbers


def named(evidence: Iterable[Evidence], sections: Sequence[Section]) -> list[Evidence]:
    """A piece that runs over the end of a section becomes one for each."""
    starts, pieces = [section.start for section in sections], []
    for whole in evidence:
        if not sections:
            pieces.append(whole)
            continue
        for section in sections[bisect_right(starts, whole.start) - 1 : bisect_right(starts, whole.end - 1)]:
            start, end = max(whole.start, section.start), min(whole.end, section.end)
            if (words := whole.text[start - whole.start : end - whole.start]).strip():
                pieces.append(Evidence(start, end, words, section.name))
    return pieces


def _at_separator(text: str, at: int) -> bool:
    return in_number(text, at) and bool(re.search("[,，]", text[at - 1 : at + 1]))


def shown(answer: Answer, text: str, sections: Sequence[Section]) -> Answer:
    """The papers' models read clauses that may end at the comma of 86，500元. Such a number is made whole again."""
    places: list[range] = []
    for piece in sorted(answer.evidence, key=lambda piece: piece.start):
        place = whole_numbers(text, range(piece.start, piece.end))
        overlaps = places and place.start < places[-1].stop
        places.append(range(places[-1].start, max(places.pop().stop, place.stop)) if overlaps else place)
    answer = replace(answer, evidence=named(evidence_of(text, places), sections))
    if answer.start is None or answer.end is None:
        return answer
    whole = whole_numbers(text, range(answer.start, answer.end))
    start = whole.start if _at_separator(text, answer.start) else answer.start
    end = whole.stop if _at_separator(text, answer.end) else answer.end
    return replace(answer, answer=text[start:end], start=start, end=end)
