"""Parse one judgment: normalise its text, find its layout, and extract its fields from that."""

from legal_nlp.judgments.fields import FIELDS
from legal_nlp.judgments.fields.base import Extraction
from legal_nlp.judgments.kinds import parse_layout
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import Explanation, FieldLocation, Fields, Section

NO_STRUCTURE = "not laid out as a judgment"


class ParsedJudgment:
    """A judgment with its layout. Spans index `doc.text`, and the offsets of records index the text that was given."""

    def __init__(self, text: str) -> None:
        self.doc = NormalizedText(text)
        self.layout = layout = parse_layout(self.doc)
        self.spans, self.section_spans = layout.spans, layout.section_spans
        self.ruling, self.basis = layout.ruling, layout.basis
        self._extractions: dict[str, Extraction] = {}

    def extraction(self, name: str) -> Extraction:
        """Return one field's value with its sources. Each field is extracted once, when it is first asked for."""
        if name not in self._extractions:
            self._extractions[name] = FIELDS[name].extract(self.layout)
        return self._extractions[name]

    @property
    def sections(self) -> list[Section]:
        return self.extraction("sections").value

    def fields(self) -> Fields:
        """Return all the fields."""
        if not self.section_spans:
            return Fields(warnings=[NO_STRUCTURE])
        extractions = {name: self.extraction(name) for name in FIELDS}
        places = [
            FieldLocation(name, *self.doc.locate(source.span))
            for name, extraction in extractions.items()
            if FIELDS[name].has_place
            for source in extraction.sources
        ]
        warnings = dict.fromkeys(warning for extraction in extractions.values() for warning in extraction.warnings)
        values = {name: extraction.value for name, extraction in extractions.items()}
        return Fields(**values, places=places, warnings=list(warnings))

    def explain(self) -> list[Explanation]:
        """Return the rule behind each section, and behind each value of each field."""
        return [
            Explanation(name, source.value or self.doc.written(source.span), source.rule, *self.doc.locate(source.span))
            for name in (FIELDS if self.section_spans else ())
            for source in self.extraction(name).sources
        ]
