"""Questions that do not fit their case. CJRC has none, and users ask one list of questions of every judgment."""

from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.papers.splits import sample

TRIES = 20


def unfit(judgments: Sequence[Judgment], share: float, seed: int) -> list[Judgment]:
    """A share of the questions, each put to a judgment with another cause of action, and labelled unanswerable.

    Judgments with no cause take no part. A general question, such as when the accused was held, may still fit.
    """
    known, rng, made = [judgment for judgment in judgments if judgment.cause], Random(seed), []
    for own, question in sample([(j, q) for j in known for q in j.questions], share, seed):
        if other := next((j for j in rng.choices(known, k=TRIES) if j.cause != own.cause), None):
            made.append(replace(other, questions=(Question(f"unfit-{len(made)}", question.text, (Answer(""),)),)))
    return made
