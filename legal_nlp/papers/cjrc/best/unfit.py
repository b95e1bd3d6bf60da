"""Questions that do not fit their case. CJRC has none, and users ask one list of questions of every judgment."""

from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.papers.cjrc.burying import Burying
from legal_nlp.papers.splits import sample

TRIES = 20
HARDER_SHARE, LONG = 0.25, 10_000  # of the questions, and in characters


def unfit(judgments: Sequence[Judgment], share: float, seed: int) -> list[Judgment]:
    """A share of the questions, each put to a judgment with another cause of action, and labelled unanswerable.

    Judgments with no cause take no part. A general question, such as when the accused was held, may still fit.
    """
    known, rng, made = [judgment for judgment in judgments if judgment.cause], Random(seed), list[Judgment]()
    for own, question in sample([(j, q) for j in known for q in j.questions], share, seed):
        if other := next((j for j in rng.choices(known, k=TRIES) if j.cause != own.cause), None):
            made.append(replace(other, questions=(Question(f"unfit-{len(made)}", question.text, (Answer(""),)),)))
    return made


def as_users_ask(judgments: Sequence[Judgment]) -> list[list[Judgment]]:
    """Some of the questions put to other cases, and some to long documents. Both need several causes of action."""
    known = [judgment for judgment in judgments if judgment.cause]
    if len({judgment.cause for judgment in known}) < 2:
        return []
    sets = [unfit(known, HARDER_SHARE, 1), sample(Burying(LONG, 1).apply(known), HARDER_SHARE, 1)]
    return [each for each in sets if each]
