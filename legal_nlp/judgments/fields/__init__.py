"""The registry of fields, which drives the JSON record, the tables, `--explain` and the answers of `ask`.

A new field needs a module here, an entry in `FIELDS` and an attribute of `records.Fields`.
"""

from legal_nlp.judgments.fields import cause, date, heading, parties, ruling, sections, statutes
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
    )
}
