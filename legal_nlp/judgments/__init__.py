"""Read a Chinese court's judgment into its sections and its fields. It needs no model."""

from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.records import Explanation, Fields


def extract(text: str) -> Fields:
    """Return the fields of a judgment. What it does not say is None or empty."""
    return ParsedJudgment(text).fields()


def explain(text: str) -> list[Explanation]:
    """Return the rule behind each section of a judgment, and behind each value of its fields."""
    return ParsedJudgment(text).explain()
