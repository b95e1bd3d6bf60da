"""Evidence as a user is shown it: with its section, and with no number cut short."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

from legal_nlp.judgments.records import Section
from legal_nlp.papers.results import Answer, AnswerSpan, Evidence, evidence_of
from legal_nlp.text.sentences import merged_spans, whole_figures, whole_numbers


def label_sections(evidence: Iterable[Evidence], sections: Sequence[Section]) -> list[Evidence]:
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


def widen_and_label(answer: Answer, text: str, sections: Sequence[Section]) -> Answer:
    """Widen an answer and its evidence to whole numbers such as 86，500元, and label the evidence's sections."""
    pieces = merged_spans(whole_numbers(text, range(piece.start, piece.end)) for piece in answer.evidence)
    answer = replace(answer, evidence=label_sections(evidence_of(text, pieces), sections))
    if not answer.spans:
        return answer
    widened = merged_spans(whole_figures(text, range(span.start, span.end)) for span in answer.spans)
    spans = [AnswerSpan(text[span.start : span.stop], span.start, span.stop) for span in widened]
    return replace(answer, answer=spans[0].text, start=spans[0].start, end=spans[0].end, spans=spans)
