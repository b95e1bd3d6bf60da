"""Type annotations that bound config values. Every config is checked against them before any training."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from legal_nlp.errors import UserError

Count = Annotated[int, Meta(ge=1)]
Natural = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(ge=0, lt=1)]
NonNegative = Annotated[float, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]
Bias = Annotated[float, Meta(ge=-50, le=50)]  # added to a log-probability
Seed = Annotated[int, Meta(ge=0, lt=2**32)]


def typed(key: str, value: Any, annotation: Any) -> Any:
    """Return the value of a config key as the annotation's type, or raise a UserError that names the key."""
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError as error:
        raise UserError(f"{key}={value!r} is not valid: {error}.") from error
