"""Negative samples: questions asked of the wrong case. CJRC has none, but users ask one list of every judgment."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.papers.cjrc.long_context import LongContext
from legal_nlp.papers.splits import sample

TRIES = 20
HARDER_SHARE, LONG = 0.25, 10_000  # of the questions, and in characters


def mismatched_questions(judgments: Sequence[Judgment], share: float, seed: int) -> list[Judgment]:
    """Return a share of the questions, each put to a judgment with another cause of action, and labelled unanswerable.

    Judgments with no cause take no part. Nor is a question put to one that has it, or whose cause has it repeatedly.
    A general question, such as when the accused was held, may fit all the same.
    """
    with_cause = [judgment for judgment in judgments if judgment.cause]
    rng, negatives = Random(seed), list[Judgment]()
    counts = Counter((j.cause, q.text) for j in with_cause for q in j.questions)

    def fits(text: str, judgment: Judgment) -> bool:
        return counts[judgment.cause, text] > 1 or any(q.text == text for q in judgment.questions)

    for cause, text in sample([(j.cause, q.text) for j in with_cause for q in j.questions], share, seed):
        candidates = rng.choices(with_cause, k=TRIES)
        other = next((j for j in candidates if j.cause != cause and not fits(text, j)), None)
        if other:
            negatives.append(replace(other, questions=(Question(f"unfit-{len(negatives)}", text, (Answer(""),)),)))
    return negatives


def calibration_sets(judgments: Sequence[Judgment]) -> list[list[Judgment]]:
    """Return some of the questions put to other cases, and some put to long documents, as users ask them.

    Both need several causes of action.
    """
    with_cause = [judgment for judgment in judgments if judgment.cause]
    if len({judgment.cause for judgment in with_cause}) < 2:
        return []
    # A question that several causes share would have rival answers in the rest of a long document.
    causes = Counter(text for _, text in {(j.cause, q.text) for j in with_cause for q in j.questions})
    long = [LongContext(LONG, 1).extend(judgment, with_cause) for judgment in sample(with_cause, HARDER_SHARE, 1)]
    long = [replace(j, questions=tuple(q for q in j.questions if causes[q.text] == 1)) for j in long]
    sets = [mismatched_questions(with_cause, HARDER_SHARE, 1), [judgment for judgment in long if judgment.questions]]
    return [judgments for judgments in sets if judgments]
