"""What a Chinese court's judgment is made of: its sections, its fields and its ruling. It needs no model."""

from legal_nlp.judgments.reading import Reading
from legal_nlp.judgments.records import Fields


def extract(text: str) -> Fields:
    return Reading(text).fields()
