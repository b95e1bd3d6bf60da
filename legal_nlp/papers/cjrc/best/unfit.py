"""Questions that do not fit their case. CJRC has none, and users ask one list of questions of every judgment."""

from collections import Counter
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

    Judgments with no cause take no part. Nor is a question put to one that has it, or whose cause has it repeatedly.
    A general question, such as when the accused was held, may fit all the same.
    """
    known, rng, made = [judgment for judgment in judgments if judgment.cause], Random(seed), list[Judgment]()
    asked = Counter((j.cause, q.text) for j in known for q in j.questions)

    def fits(words: str, judgment: Judgment) -> bool:
        return asked[judgment.cause, words] > 1 or any(q.text == words for q in judgment.questions)

    for cause, words in sample([(j.cause, q.text) for j in known for q in j.questions], share, seed):
        if other := next((j for j in rng.choices(known, k=TRIES) if j.cause != cause and not fits(words, j)), None):
            made.append(replace(other, questions=(Question(f"unfit-{len(made)}", words, (Answer(""),)),)))
    return made


def as_users_ask(judgments: Sequence[Judgment]) -> list[list[Judgment]]:
    """Some of the questions put to other cases, and some to long documents. Both need several causes of action."""
    known = [judgment for judgment in judgments if judgment.cause]
    if len({judgment.cause for judgment in known}) < 2:
        return []
    # A question that several causes share would have rival answers in the rest of a long document.
    causes = Counter(words for _, words in {(j.cause, q.text) for j in known for q in j.questions})
    long = sample(Burying(LONG, 1).apply(known), HARDER_SHARE, 1)
    long = [replace(j, questions=tuple(q for q in j.questions if causes[q.text] == 1)) for j in long]
    return [each for each in (unfit(known, HARDER_SHARE, 1), [j for j in long if j.questions]) if each]
