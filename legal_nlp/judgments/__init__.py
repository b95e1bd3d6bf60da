"""What a Chinese court's judgment is made of: its sections, its fields and its ruling. It needs no model."""

from legal_nlp.judgments.reading import Reading
from legal_nlp.judgments.records import Fields, Section


def extract(text: str) -> Fields:
    return Reading(text).fields()


def sections_of(text: str) -> list[Section]:
    """They cover the text, in its order. There are none if it is not laid out as a judgment."""
    return Reading(text).sections
