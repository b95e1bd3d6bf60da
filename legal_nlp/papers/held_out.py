"""Keeping held-out texts out of training."""

import logging
from collections.abc import Sequence
from typing import Protocol, TypeVar

from legal_nlp.errors import UserError
from legal_nlp.text.overlap import repeats

log = logging.getLogger(__name__)


class HasText(Protocol):
    @property
    def text(self) -> str: ...


Record = TypeVar("Record", bound=HasText)


def without_repeats(judgments: Sequence[Record], held_out: Sequence[HasText]) -> list[Record]:
    repeated = repeats((j.text for j in judgments), (j.text for j in held_out))
    if all(repeated):
        raise UserError("No training judgment is left that a held-out split lacks. Give the splits different files.")
    if any(repeated):
        log.info("%d training judgments repeat held-out ones, and are left out.", sum(repeated))
    return [judgment for judgment, repeat in zip(judgments, repeated, strict=True) if not repeat]
