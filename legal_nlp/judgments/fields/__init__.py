"""The registry of fields, which drives the JSON record, the tables, `--explain` and the answers of `ask`.

A new field needs a module here, an entry in `FIELDS` and an attribute of `records.Fields`.
"""

from legal_nlp.judgments.fields import (
    awards,
    cause,
    claimed,
    court,
    date,
    defendants,
    fees,
    heading,
    judges,
    lawyers,
    lower_courts,
    outcome,
    parties,
    ruling,
    sections,
    statutes,
)
from legal_nlp.judgments.fields.base import Field

FIELDS: dict[str, Field] = {
    field.name: field
    for field in (
        heading.COURT,
        heading.CASE_NUMBER,
        heading.TYPE,
        heading.INSTANCE,
        cause.CAUSE,
        date.DATE,
        parties.PARTIES,
        statutes.STATUTES,
        ruling.RULING,
        sections.SECTIONS,
        outcome.OUTCOME,
        defendants.DEFENDANTS,
        awards.AWARDS,
        claimed.CLAIMED,
        lower_courts.LOWER_COURTS,
        judges.JUDGES,
        lawyers.LAWYERS,
        fees.FEES,
        date.YEAR,
        court.PROVINCE,
        court.COURT_LEVEL,
    )
}
