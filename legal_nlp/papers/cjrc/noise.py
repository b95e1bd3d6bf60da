"""Section 2.4.3's noisy questions and passages, for evaluation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random

from msgspec.structs import replace

from legal_nlp.bounds import Seed, Share
from legal_nlp.data.cjrc import Answer, Judgment, Kind, join_answers
from legal_nlp.text.noise import NoiseKind, corrupt


def _anchor(span: str) -> int:
    """Return the offset of a character to keep, since a span that vanished would leave its question unanswerable."""
    return next((i for i, character in enumerate(span) if character.isalnum()), 0)


@dataclass(frozen=True)
class Noise:
    kind: NoiseKind
    rate: Share  # of the characters that this kind can damage
    seed: Seed = 0

    def _judgment(self, judgment: Judgment) -> Judgment:
        rng = Random(f"{self.seed} {judgment.text}")
        parts = [part for question in judgment.questions for answer in question.answers for part in answer.parts]
        anchors = {part.start + _anchor(part.text) for part in parts if part.start is not None}
        pieces = corrupt(judgment.text, self.kind, self.rate, rng, anchors)
        offsets = [0, *accumulate(map(len, pieces))]

        def moved(answer: Answer) -> Answer:
            if len(answer.parts) > 1:
                return join_answers(list(map(moved, answer.parts)))
            if answer.start is None:
                return answer
            noisy = Answer("".join(pieces[answer.start : answer.start + len(answer.text)]), offsets[answer.start])
            return noisy if noisy.kind is Kind.SPAN else Answer(answer.text)  # such as "No.5", worn down to "No"

        questions = tuple(
            replace(q, text="".join(corrupt(q.text, self.kind, self.rate, rng)), answers=tuple(map(moved, q.answers)))
            for q in judgment.questions
        )
        return replace(judgment, text="".join(pieces), questions=questions)

    def apply(self, judgments: Sequence[Judgment]) -> list[Judgment]:
        """Return noisy judgments. A span reference becomes whatever the noise made of its characters."""
        return [self._judgment(judgment) for judgment in judgments]
