"""What the generators of questions share: their records, and the reading of a clause as a yes or a no."""

import re
from typing import NamedTuple

from legal_nlp.data.cjrc import Answer, Judgment
from legal_nlp.text.questions import NEGATION

# A clause with one of these asks, argues, supposes or recalls another case, and so states nothing of this one.
NOT_A_STATEMENT = re.compile(
    "请求|要求|建议|诉请|判令|主张|辩称|辩护|提出|关于|是否|如(?!实|下|期|数)|若|或|曾因|因犯|《|[？?]|希望|意见"
    "|涉嫌|指控|以上.*以下|应当?(?:按|严格)|不慎|不幸|[无未]果"
)
NEGATION_REACH = 5  # characters between a negation and the words that it denies


class GeneratedAnswer(Answer, frozen=True):
    """A generated answer, with the characters that bear it out. Those of a span are the span's own."""

    evidence: tuple[int, int] = (0, 0)


class GeneratedQuestion(NamedTuple):
    """A generated question, with the text that it is asked of."""

    text: str
    question: str
    answer: Answer = Answer("")


def is_criminal(judgment: Judgment) -> bool:
    return "被告人" in judgment.text


def polarity(clause: str, start: int) -> str | None:
    """Return YES or NO as a clause affirms or denies its words from `start` on, or None if that is unclear."""
    negations = [match.end() for match in NEGATION.finditer(clause)]
    if NOT_A_STATEMENT.search(clause) or len(negations) > 1:
        return None
    if not negations:
        return "YES"
    return "NO" if 0 <= start - negations[0] <= NEGATION_REACH else None
