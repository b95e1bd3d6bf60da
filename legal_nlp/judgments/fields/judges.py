"""The judges and lay assessors who sign the decision."""

from legal_nlp.judgments.fields.base import Extraction, Field, FieldColumn, FieldSource
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Fields, Judge
from legal_nlp.judgments.rules.people import JUDGE


def _judges(layout: Layout) -> Extraction:
    doc, judges, sources, seen = layout.doc, [], [], set()
    for signature in layout.spans("signature"):
        for match in JUDGE.finditer(doc.text, signature.start, signature.stop):
            span = range(*match.span("name"))
            role, name = match["role"], doc.written(span)
            if (role, name) not in seen or "某" in name:  # one judge may sign twice, and two may be masked alike
                seen.add((role, name))
                judges.append(Judge(role, name, *doc.locate(span)))
                sources.append(FieldSource(span, JUDGE.name))
    return Extraction(judges, sources)


def _lines(fields: Fields) -> str:
    return "; ".join(f"{judge.role}：{judge.name}" for judge in fields.judges)


JUDGES = Field("judges", _judges, {"judges": FieldColumn(str, _lines)})
