"""The records that are read from a judgment. Offsets count the characters of its text."""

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
Outcome = Literal[
    "granted",
    "partly_granted",
    "dismissed",
    "withdrawn",
    "settled",
    "convicted",
    "acquitted",
    "affirmed",
    "changed",
    "remanded",
    "refused",
    "other",
]
CourtLevel = Literal["基层", "中级", "高级", "最高"]
AwardKind = Literal[
    "principal",
    "price",
    "interest",
    "liquidated_damages",
    "damages",
    "refund",
    "wages",
    "maintenance",
    "expenses",
    "restitution",
    "other",
]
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
class Defendant:
    """A criminal defendant, with the sentence that is to be served after this decision."""

    name: str
    offences: list[str]
    penalty: str | None  # such as 有期徒刑, 死刑缓期执行 or 无罪
    months: int | None  # of a fixed term
    days: int | None  # besides the months
    suspended_months: int | None  # the period of 缓刑
    fine: int | float | None  # in yuan
    start: int  # of the words that pass the sentence, or else of the name
    end: int


@dataclass(frozen=True)
class Award:
    """A payment that stands after this decision."""

    payers: list[str]
    payees: list[str]
    value: int | float
    currency: str | None  # an ISO code
    kind: AwardKind
    joint: bool  # the payers are liable together (连带 or 共同)
    start: int  # of the sum
    end: int


@dataclass(frozen=True)
class ClaimedSum:
    """A sum that the plaintiff asks for."""

    value: int | float
    currency: str | None
    kind: AwardKind
    start: int
    end: int


@dataclass(frozen=True)
class LowerCourt:
    court: str | None
    case_number: str | None
    start: int
    end: int


@dataclass(frozen=True)
class Judge:
    role: str  # such as 审判长 or 人民陪审员
    name: str
    start: int  # of the name
    end: int


@dataclass(frozen=True)
class Lawyer:
    name: str
    firm: str | None
    party: str | None  # the name of the party that the lawyer acts for
    start: int  # of the lawyer's name
    end: int


@dataclass(frozen=True)
class Fee:
    """A share of this court's fees, with the parties that bear it."""

    value: int | float  # in yuan
    payers: list[str]
    start: int
    end: int


@dataclass(frozen=True)
class FieldLocation:
    """The span where the value of a plain field, such as `court`, was read."""

    field: str
    start: int
    end: int


@dataclass(frozen=True)
class Fields:
    """All that is read from one judgment. What it does not say is None or empty.

    A text that is not laid out as a judgment has no `sections`.
    """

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
    places: list[FieldLocation] = field(default_factory=list)
    outcome: Outcome | None = None
    defendants: list[Defendant] = field(default_factory=list)
    awards: list[Award] = field(default_factory=list)
    claimed: list[ClaimedSum] = field(default_factory=list)
    lower_courts: list[LowerCourt] = field(default_factory=list)
    judges: list[Judge] = field(default_factory=list)
    lawyers: list[Lawyer] = field(default_factory=list)
    fees: list[Fee] = field(default_factory=list)
    year: int | None = None
    province: str | None = None
    court_level: CourtLevel | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Explanation:
    """The rule behind one section or one value of a field, and the words that it read."""

    field: str  # a key of `Fields`
    value: str
    rule: str
    start: int
    end: int


@dataclass(frozen=True)
class Part:
    """One labelled part of a summary."""

    label: Label
    text: str
