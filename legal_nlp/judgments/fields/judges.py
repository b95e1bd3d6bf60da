"""The judges and lay assessors who sign the decision."""

from legal_nlp.judgments.fields.base import Column, Extraction, Field, Source
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Fields, Judge
from legal_nlp.judgments.rules.people import JUDGE


def _judges(layout: Layout) -> Extraction:
    doc = layout.doc
    judges: dict[tuple[str, str], Judge] = {}
    sources = []
    for signature in layout.spans("signature"):
        for match in JUDGE.finditer(doc.text, signature.start, signature.stop):
            span = range(*match.span("name"))
            key = match["role"], doc.written(span)
            if key not in judges or "某" in key[1]:  # two judges may be masked alike
                judges[key if key not in judges else (key[0], str(span))] = Judge(*key, *doc.locate(span))
                sources.append(Source(span, JUDGE.name))
    return Extraction(list(judges.values()), sources)


def _lines(fields: Fields) -> str:
    return "; ".join(f"{judge.role}：{judge.name}" for judge in fields.judges)


JUDGES = Field("judges", _judges, {"judges": Column(str, _lines)})
