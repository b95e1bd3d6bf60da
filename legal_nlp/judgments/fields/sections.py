"""The sections, with offsets that cover the whole of the source text."""

from legal_nlp.judgments.fields.base import Extraction, Field, FieldSource
from legal_nlp.judgments.kinds.base import Layout
from legal_nlp.judgments.records import Section


def _sections(layout: Layout) -> Extraction:
    doc, spans = layout.doc, layout.section_spans
    edges = [0, *(doc.origin(span.start) for _, span in spans[1:]), len(doc.source)]
    sections = [Section(name, edges[index], edges[index + 1]) for index, (name, _) in enumerate(spans)]
    sources = [
        FieldSource(span, start.rule, name) for (name, span), start in zip(spans, layout.section_starts, strict=True)
    ]
    return Extraction(sections, sources)


SECTIONS = Field("sections", _sections, {})
