"""For evaluation: each passage inside a document as long as a real judgment."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from msgspec.structs import replace

from legal_nlp.bounds import Count, Seed
from legal_nlp.data.cjrc import Answer, Judgment
from legal_nlp.errors import UserError


@dataclass(frozen=True)
class Burying:
    """The rest is the split's passages of other causes of action, which cannot hold the answer."""

    length: Count
    seed: Seed = 0

    def _judgment(self, judgment: Judgment, judgments: Sequence[Judgment]) -> Judgment:
        rng = Random(f"{self.seed} {judgment.text}")
        others = [other.text + "\n" for other in judgments if other.cause != judgment.cause]
        if not others:
            raise UserError("noise=buried needs judgments of several causes of action. Give each its `casename`.")
        rng.shuffle(others)
        filling: list[str] = []
        room = self.length - len(judgment.text) - 1
        while room > 0:
            filling.append(others[len(filling) % len(others)][-room:])
            room -= len(filling[-1])
        place = rng.randint(0, len(filling))
        before, after = "".join(filling[:place]), "".join(filling[place:])

        def moved(answer: Answer) -> Answer:
            return answer if answer.start is None else replace(answer, start=answer.start + len(before))

        questions = tuple(replace(q, answers=tuple(map(moved, q.answers))) for q in judgment.questions)
        return replace(judgment, text=f"{before}{judgment.text}\n{after}", questions=questions)

    def apply(self, judgments: Sequence[Judgment]) -> list[Judgment]:
        return [self._judgment(judgment, judgments) for judgment in judgments]
