"""What is read from a judgment. Offsets count the characters of its text."""

import datetime
from dataclasses import dataclass, field
from typing import Literal

SectionName = Literal[
    "heading",
    "parties",
    "procedure",
    "claims",
    "defence",
    "lower_court",
    "facts",
    "reasoning",
    "ruling",
    "costs",
    "appeal_notice",
    "signature",
    "appendix",
    "headnote",
    "other",
]
Instance = Literal["一审", "二审", "再审"]
Label = Literal["case", "lower_court", "claim", "defence", "finding", "ruling", "other"]


@dataclass(frozen=True)
class Section:
    name: SectionName
    start: int
    end: int


@dataclass(frozen=True)
class Party:
    role: str  # as written, such as 上诉人（原审被告）
    name: str
    start: int  # of the name
    end: int


@dataclass(frozen=True)
class Article:
    number: int
    addition: int | None  # the 1 of 第一百三十三条之一
    text: str  # with its paragraphs and items
    start: int
    end: int


@dataclass(frozen=True)
class Statute:
    name: str
    articles: list[Article]
    start: int  # of the name
    end: int


@dataclass(frozen=True)
class Sum:
    value: int | float
    currency: str | None  # an ISO code
    set_aside: bool  # it stands in words that repeat what the court quashes, changes or refuses
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Term:
    penalty: str  # such as 有期徒刑 or 缓刑, or 减去有期徒刑 for a commutation
    months: int | None  # None for life and for death
    days: int | None  # besides the months
    set_aside: bool
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class RulingItem:
    text: str
    start: int
    end: int
    sums: list[Sum]
    terms: list[Term]


@dataclass(frozen=True)
class Ruling:
    text: str
    start: int
    end: int
    items: list[RulingItem]


@dataclass(frozen=True)
class Place:
    """Where the value of a plain field, such as `court`, was read."""

    field: str
    start: int
    end: int


@dataclass(frozen=True)
class Fields:
    """What the document does not say is None or empty. With no `sections`, it is not laid out as a judgment."""

    court: str | None = None
    case_number: str | None = None
    type: str | None = None
    instance: Instance | None = None
    cause: str | None = None  # the cause of action, or the charges
    date: datetime.date | None = None
    parties: list[Party] = field(default_factory=list)
    statutes: list[Statute] = field(default_factory=list)
    ruling: Ruling | None = None
    sections: list[Section] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)


@dataclass(frozen=True)
class Part:
    """Of a summary."""

    label: Label
    text: str
