"""Annotations for config values. Planning holds every config against them before any training."""

from typing import Annotated

from msgspec import Meta

Count = Annotated[int, Meta(ge=1)]
Natural = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(ge=0, lt=1)]
NonNegative = Annotated[float, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0)]
Bias = Annotated[float, Meta(ge=-50, le=50)]  # to a log-probability
Seed = Annotated[int, Meta(ge=0, lt=2**32)]
