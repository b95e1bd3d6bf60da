"""The parties, each with its role as written."""

from legal_nlp.judgments.fields.base import Extraction, Field, FieldColumn, FieldSource
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Fields, Party
from legal_nlp.judgments.rules.parties import ENTRY

NO_PARTIES = "no parties were found"


def _parties(layout: Layout) -> Extraction:
    doc = layout.doc
    parties = [Party(doc.written(role), doc.written(name), *doc.locate(name)) for role, name in layout.parties]
    warnings = [NO_PARTIES] if layout.lists_parties and not parties else []
    return Extraction(parties, [FieldSource(entry.name, ENTRY.name) for entry in layout.parties], warnings)


def _lines(fields: Fields) -> list[str]:
    return [f"{party.role}：{party.name}" for party in fields.parties]


PARTIES = Field("parties", _parties, {"parties": FieldColumn(str, _lines)})
