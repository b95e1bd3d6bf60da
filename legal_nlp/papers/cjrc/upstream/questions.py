"""The generator's task: to ask what a judgment does not answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Judgment, Kind
from legal_nlp.errors import UserError
from legal_nlp.metrics import cjrc as metric
from legal_nlp.metrics.scores import Item, Scores


def unanswerable(judgment: Judgment) -> list[str]:
    return [q.text for q in judgment.questions if q.answers and q.kind is Kind.UNANSWERABLE]


def score(judgments: Sequence[Judgment], questions: Mapping[str, str]) -> Scores:
    """Score generated questions against each judgment's own unanswerable ones. A judgment's id is its index."""
    items = [
        Item(str(number), str(number), (), metric.score(questions.get(str(number)), references))
        for number, judgment in enumerate(judgments)
        if (references := unanswerable(judgment))
    ]
    if not items:
        raise UserError("The generator is scored against unanswerable questions, and these judgments have none.")
    return Scores(metric.METRICS, items)


TASK = replace(cjrc.TASK, name="cjrc-questions", score=score)
