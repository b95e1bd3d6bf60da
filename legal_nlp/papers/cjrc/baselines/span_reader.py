"""The targets and the decoding of a reader with only start and end pointers.

With no type head, it refuses by pointing at [CLS], and says yes or no by pointing at the first or the second [SEP].
"""

from collections.abc import Sequence
from typing import NamedTuple

from legal_nlp.data.cjrc import CLOSED_ANSWERS, Judgment, Kind
from legal_nlp.papers.cjrc.features import KINDS, QuestionWindow


class PointerOutput(NamedTuple):
    """One window's answer. It holds slices, since Lightning cannot move a range between devices."""

    question_id: str
    first_token: int
    answer: Kind | slice  # yes, no or a refusal, or characters of the judgment
    log_prob: float
    window: slice  # its characters


def special_positions(window: QuestionWindow) -> dict[Kind, int]:
    """Return the positions that stand for the answers which are no span."""
    return {Kind.UNANSWERABLE: 0, Kind.YES: window.passage_start - 1, Kind.NO: len(window) - 1}


def target_positions(window: QuestionWindow) -> tuple[int, int]:
    position = special_positions(window).get(KINDS[window.target.kind])
    return (window.target.start, window.target.end) if position is None else (position, position)


def pointer_output(window: QuestionWindow, start: int, end: int, log_prob: float) -> PointerOutput:
    """Return the answer that two positions stand for. A span that is backwards or leaves the passage is a refusal."""
    kinds = {position: kind for kind, position in special_positions(window).items()}
    answer: Kind | slice = kinds.get(start, Kind.UNANSWERABLE)
    if window.passage_start <= start <= end < len(window) - 1:
        answer = slice(*window.characters(start, end))
    characters = slice(window.char_span.start, window.char_span.stop)
    return PointerOutput(window.question.id, window.token_span.start, answer, log_prob, characters)


class PointerDecoder:
    def best(self, outputs: Sequence[PointerOutput]) -> dict[str, PointerOutput]:
        """Return each question's best window: one that answers, then the most probable, then the earliest."""
        ranked = sorted(outputs, key=lambda o: (o.answer is not Kind.UNANSWERABLE, o.log_prob, -o.first_token))
        return {output.question_id: output for output in ranked}

    def decode(self, records: Sequence[Judgment], outputs: Sequence[PointerOutput]) -> dict[str, str]:
        best, predictions = self.best(outputs), {}
        for judgment in records:
            for question in judgment.questions:
                answer = best[question.id].answer
                predictions[question.id] = CLOSED_ANSWERS[answer] if isinstance(answer, Kind) else judgment.text[answer]
        return predictions
