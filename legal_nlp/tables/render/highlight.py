"""An example's text in pieces, each with what marks it: the reference, the prediction, their support."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from legal_nlp.data.cases import Case, Said
from legal_nlp.text.copying import Copy, copies

WHOLE = 700  # characters. A longer text shows only what is near a mark
CONTEXT = 60
COLOURS = 4


class Mark(NamedTuple):
    place: range
    kind: str
    number: int | None = None  # pairs a copied run with its source


class Piece(NamedTuple):
    text: str
    kinds: str = ""
    numbers: tuple[int, ...] = ()  # of the marks that start with it


def _pieces(text: str, marks: Sequence[Mark]) -> list[Piece]:
    cuts = sorted({0, len(text), *(at for mark in marks for at in (mark.place.start, mark.place.stop))})
    return [
        Piece(
            text[start:end],
            " ".join(dict.fromkeys(mark.kind for mark in marks if start in mark.place)),
            tuple(mark.number for mark in marks if mark.number and mark.place.start == start),
        )
        for start, end in pairwise(cuts)
    ]


def _shortened(pieces: list[Piece]) -> list[Piece]:
    if len(pieces) == 1:
        return [Piece(pieces[0].text[:WHOLE]), Piece("…", "gap")]
    kept = []
    for piece in pieces:
        if piece.kinds or len(piece.text) <= 3 * CONTEXT:
            kept.append(piece)
        else:
            kept += [Piece(piece.text[:CONTEXT]), Piece("…", "gap"), Piece(piece.text[-CONTEXT:])]
    return kept


def _copies(case: Case, said: Said | None) -> list[Copy]:
    """A submission has no offsets, so an answer is looked for at the reference's place first."""
    if said is None or not said.quoted:
        return []
    if said.start is not None:
        return [Copy(0, said.start, len(said.text))]
    return copies(said.text, case.text, max((case.reference.start or 0) - len(said.text), 0))


def _runs(found: Sequence[Copy], in_source: bool) -> list[Mark]:
    starts = [copy.source if in_source else copy.at for copy in found]
    return [Mark(range(at, at + found[i].length), f"copy{i % COLOURS}", i + 1) for i, at in enumerate(starts)]


def marked_text(case: Case) -> list[Piece]:
    if not case.question:
        marks = _runs(_copies(case, case.prediction), in_source=True)
    else:
        marks = []
        for kind, said in (("reference", case.reference), ("prediction", case.prediction)):
            marks += [Mark(range(copy.source, copy.source + copy.length), kind) for copy in _copies(case, said)]
            marks += [Mark(place, f"{kind}-support") for place in (said.support if said else ())]
    pieces = _pieces(case.text, marks)
    return pieces if len(case.text) <= WHOLE else _shortened(pieces)


def marked_prediction(case: Case) -> list[Piece]:
    """A summary's copied runs have the numbers and colours of their sources."""
    runs = [] if case.question else _runs(_copies(case, case.prediction), in_source=False)
    return _pieces(case.prediction.text if case.prediction else "", runs)
