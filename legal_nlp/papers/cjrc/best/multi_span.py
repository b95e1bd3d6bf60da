"""Decode answers of several spans from a tagger's probabilities. It needs only the standard library."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from legal_nlp.data.cjrc import SPAN_SEPARATOR, Kind
from legal_nlp.papers.cjrc.decoding import DecodedAnswer, TextSpan, WindowOutput

TOKEN_THRESHOLD = 0.2  # the probability from which a token is tagged
SPAN_THRESHOLD = 0.45  # the mean probability from which a tagged span counts, once the answer has two
NEARLY_ALL = 0.97  # of the locator's probability
_MAY_WANT_SEVERAL = re.compile(r"分别|哪些|哪几|各|先后|都|及|[又并且和与，？].*[谁何哪几么少].")


def enough_share(question: str, usual: float) -> float:
    """Return the locator's probability at which to stop reading. A list or a compound question needs more windows."""
    return max(usual, NEARLY_ALL) if _MAY_WANT_SEVERAL.search(question) else usual


def tagged_spans(probs: Sequence[float], offsets: Sequence[tuple[int, int]]) -> list[TextSpan]:
    """Return each run of tagged tokens with its mean probability. `offsets` has each token's characters."""
    spans = []
    for is_tagged, group in groupby(range(len(probs)), lambda token: probs[token] > TOKEN_THRESHOLD):
        if is_tagged:
            run = list(group)
            mean = sum(probs[token] for token in run) / len(run)
            spans.append(TextSpan(offsets[run[0]][0], offsets[run[-1]][1], mean))
    return spans


def _distinct(text: str, spans: Sequence[TextSpan]) -> list[TextSpan]:
    """Return the spans, most probable first, less those that overlap or repeat a more probable one."""
    kept: list[TextSpan] = []
    for span in sorted(spans, key=lambda span: (-span.probability, span.start)):
        words = text[span.start : span.end]
        overlaps = any(span.start < other.end and other.start < span.end for other in kept)
        if len(words) > 1 and not overlaps and all(words != text[other.start : other.end] for other in kept):
            kept.append(span)
    return kept


def with_several_spans(answer: DecodedAnswer, text: str, windows: Sequence[WindowOutput]) -> DecodedAnswer:
    """Return an answer of several spans if the tagger asks for one and finds two, or else the answer as it is."""
    answering = min(windows, key=lambda window: (window.kinds[Kind.UNANSWERABLE], window.first_token))
    if answering.several < 0.5 or max(answering.kinds, key=answering.kinds.__getitem__) is not Kind.SPAN:
        return answer
    ranked = _distinct(text, [span for window in windows for span in window.tagged])
    parts = sorted(ranked[:2] + [span for span in ranked[2:] if span.probability > SPAN_THRESHOLD])
    if len(parts) < 2:
        return answer
    joined = SPAN_SEPARATOR.join(text[part.start : part.end] for part in parts)
    confidence = sum(part.probability for part in parts) / len(parts)
    return replace(answer, kind=Kind.SPAN, answer=joined, confidence=confidence, parts=parts)
