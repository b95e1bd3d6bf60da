"""Split an example's text into pieces, each highlighted as the reference, the prediction or their support."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from legal_nlp.data.task import Case, CaseAnswer
from legal_nlp.text.copying import Copy, copies

MAX_LENGTH = 700  # in characters. Of a longer text, only what is near a mark is shown
CONTEXT = 60
COLOURS = 4


class Highlight(NamedTuple):
    span: range
    kind: str
    number: int | None = None  # pairs a copied run with its source


class HighlightedText(NamedTuple):
    text: str
    kinds: str = ""
    numbers: tuple[int, ...] = ()  # of the marks that start with it


def _pieces(text: str, marks: Sequence[Highlight]) -> list[HighlightedText]:
    cuts = sorted({0, len(text), *(at for mark in marks for at in (mark.span.start, mark.span.stop))})
    return [
        HighlightedText(
            text[start:end],
            " ".join(dict.fromkeys(mark.kind for mark in marks if start in mark.span)),
            tuple(mark.number for mark in marks if mark.number and mark.span.start == start),
        )
        for start, end in pairwise(cuts)
    ]


def _shortened(pieces: list[HighlightedText]) -> list[HighlightedText]:
    if len(pieces) == 1:
        return [HighlightedText(pieces[0].text[:MAX_LENGTH]), HighlightedText("…", "gap")]
    kept = []
    for piece in pieces:
        if piece.kinds or len(piece.text) <= 3 * CONTEXT:
            kept.append(piece)
        else:
            kept += [
                HighlightedText(piece.text[:CONTEXT]),
                HighlightedText("…", "gap"),
                HighlightedText(piece.text[-CONTEXT:]),
            ]
    return kept


def _copies(case: Case, answer: CaseAnswer | None) -> list[Copy]:
    """Find an answer in the text. A prediction has no offsets, so it is looked for near the reference first."""
    if answer is None or not answer.quoted:
        return []
    if answer.start is not None:
        return [Copy(0, answer.start, len(answer.text))]
    return copies(answer.text, case.text, max((case.reference.start or 0) - len(answer.text), 0))


def _copy_marks(copied: Sequence[Copy], in_source: bool) -> list[Highlight]:
    starts = [copy.source if in_source else copy.at for copy in copied]
    return [Highlight(range(at, at + copied[i].length), f"copy{i % COLOURS}", i + 1) for i, at in enumerate(starts)]


def marked_text(case: Case) -> list[HighlightedText]:
    """Return the text in pieces, with a question's answers marked, or what a summary copied from it."""
    if not case.question:
        marks = _copy_marks(_copies(case, case.prediction), in_source=True)
    else:
        marks = []
        for kind, answer in (("reference", case.reference), ("prediction", case.prediction)):
            marks += [Highlight(range(copy.source, copy.source + copy.length), kind) for copy in _copies(case, answer)]
            marks += [Highlight(span, f"{kind}-support") for span in (answer.support if answer else ())]
    pieces = _pieces(case.text, marks)
    return pieces if len(case.text) <= MAX_LENGTH else _shortened(pieces)


def marked_prediction(case: Case) -> list[HighlightedText]:
    """Return the prediction in pieces. What a summary copied has the number and the colour of its source."""
    marks = [] if case.question else _copy_marks(_copies(case, case.prediction), in_source=False)
    return _pieces(case.prediction.text if case.prediction else "", marks)
