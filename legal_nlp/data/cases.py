"""Any task's question or judgment in one form, to be looked at."""

from collections.abc import Sequence
from typing import NamedTuple


class Said(NamedTuple):
    """A reference or a prediction."""

    text: str
    quoted: bool = True  # False for a yes, a no or a refusal
    start: int | None = None  # where the data says that it stands
    support: Sequence[range] = ()


class Case(NamedTuple):
    id: str
    text: str
    question: str  # empty for a summary
    reference: Said
    prediction: Said | None
    other_references: Sequence[str] = ()  # that it is scored against too
