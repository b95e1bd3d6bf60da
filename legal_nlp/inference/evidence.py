"""Evidence as a user is shown it: with its section, and with no number cut short."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

from legal_nlp.judgments.records import Section
from legal_nlp.papers.results import Answer, Evidence, evidence_of
from legal_nlp.text.sentences import whole_figures, whole_numbers


def named(evidence: Iterable[Evidence], sections: Sequence[Section]) -> list[Evidence]:
    """Label each piece of evidence with its section. One that runs over a section's end is split there."""
    starts, pieces = [section.start for section in sections], []
    for whole in evidence:
        if not sections:
            pieces.append(whole)
            continue
        for section in sections[bisect_right(starts, whole.start) - 1 : bisect_right(starts, whole.end - 1)]:
            start, end = max(whole.start, section.start), min(whole.end, section.end)
            words = whole.text[start - whole.start : end - whole.start]
            if words.strip():
                pieces.append(Evidence(start, end, words, section.name))
    return pieces


def shown(answer: Answer, text: str, sections: Sequence[Section]) -> Answer:
    """Widen an answer and its evidence to whole numbers such as 86，500元, and label the evidence's sections."""
    spans: list[range] = []
    for piece in sorted(answer.evidence, key=lambda piece: piece.start):
        span = whole_numbers(text, range(piece.start, piece.end))
        if spans and span.start < spans[-1].stop:
            spans[-1] = range(spans[-1].start, max(spans[-1].stop, span.stop))
        else:
            spans.append(span)
    answer = replace(answer, evidence=named(evidence_of(text, spans), sections))
    if answer.start is None or answer.end is None:
        return answer
    whole = whole_figures(text, range(answer.start, answer.end))
    return replace(answer, answer=text[whole.start : whole.stop], start=whole.start, end=whole.stop)
