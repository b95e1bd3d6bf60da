"""An evaluation on long contexts: each passage is set inside a document as long as a real judgment."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from msgspec.structs import replace

from legal_nlp.bounds import Count, Seed
from legal_nlp.data.cjrc import Answer, Judgment, join_answers
from legal_nlp.errors import UserError


@dataclass(frozen=True)
class LongContext:
    """Pads each passage to `length` characters with passages of other causes of action, which cannot answer it."""

    length: Count
    seed: Seed = 0

    def extend(self, judgment: Judgment, judgments: Sequence[Judgment]) -> Judgment:
        """Return the judgment at a random position among those of `judgments` that have another cause."""
        rng = Random(f"{self.seed} {judgment.text}")
        others = [other.text + "\n" for other in judgments if other.cause != judgment.cause]
        if not others:
            raise UserError("noise=buried needs judgments of several causes of action. Give each its `casename`.")
        rng.shuffle(others)
        padding: list[str] = []
        room = self.length - len(judgment.text) - 1
        while room > 0:
            padding.append(others[len(padding) % len(others)][-room:])
            room -= len(padding[-1])
        position = rng.randint(0, len(padding))
        before, after = "".join(padding[:position]), "".join(padding[position:])

        def moved(answer: Answer) -> Answer:
            if len(answer.parts) > 1:
                return join_answers(list(map(moved, answer.parts)))
            return answer if answer.start is None else replace(answer, start=answer.start + len(before))

        questions = tuple(replace(q, answers=tuple(map(moved, q.answers))) for q in judgment.questions)
        return replace(judgment, text=f"{before}{judgment.text}\n{after}", questions=questions)

    def apply(self, judgments: Sequence[Judgment]) -> list[Judgment]:
        return [self.extend(judgment, judgments) for judgment in judgments]
