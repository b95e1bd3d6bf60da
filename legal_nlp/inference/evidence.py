"""Evidence as a user is shown it: with its section, and with no number cut short."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

from legal_nlp.judgments.records import Section
from legal_nlp.papers.results import Answer, Evidence, evidence_of
from legal_nlp.text.sentences import whole_figures, whole_numbers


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


def shown(answer: Answer, text: str, sections: Sequence[Section]) -> Answer:
    """A model's clause or span may end inside a number, such as 86，500元. That number is made whole again."""
    places: list[range] = []
    for piece in sorted(answer.evidence, key=lambda piece: piece.start):
        place = whole_numbers(text, range(piece.start, piece.end))
        overlaps = places and place.start < places[-1].stop
        places.append(range(places[-1].start, max(places.pop().stop, place.stop)) if overlaps else place)
    answer = replace(answer, evidence=named(evidence_of(text, places), sections))
    if answer.start is None or answer.end is None:
        return answer
    whole = whole_figures(text, range(answer.start, answer.end))
    return replace(answer, answer=text[whole.start : whole.stop], start=whole.start, end=whole.stop)
