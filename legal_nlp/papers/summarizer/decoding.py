"""What every summariser outputs, and the decoders that turn outputs into summaries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from legal_nlp.data.sfzy import Judgment
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Summary, evidence_of
from legal_nlp.papers.summarizer.units import texts_of, top_units


class SummaryOutput(Struct, frozen=True):  # no tuple, which Trainer.predict would take apart and fail on its ranges
    id: str
    text: str
    evidence: list[range]  # the parts of the judgment that it was made from
    calls: int | None = None  # the hypotheses that a search had scored


class SentenceScores(Struct, frozen=True):
    id: str
    spans: list[range]
    scores: list[float]


def extracted(judgment: Judgment, spans: list[range]) -> SummaryOutput:
    return SummaryOutput(judgment.id, "".join(texts_of(judgment.text, spans)), spans)


class SummaryDecoder:
    """The decoder of a model whose outputs are already summaries."""

    def summaries(self, records: Sequence[Judgment], outputs: Sequence[Any]) -> dict[str, SummaryOutput]:
        """Return each record's summary by id. A judgment with no text has no output, and gets the empty summary."""
        by_id = {output.id: output for output in outputs}
        return {record.id: by_id.get(record.id, SummaryOutput(record.id, "", [])) for record in records}

    def decode(self, records: Sequence[Judgment], outputs: Sequence[Any]) -> dict[str, str]:
        return {name: summary.text for name, summary in self.summaries(records, outputs).items()}


@dataclass(frozen=True)
class ExtractDecoder(SummaryDecoder):
    """Section 2.1: takes the `top` sentences by their scores, as far as they fit in `characters`."""

    top: int
    characters: int

    def summaries(self, records: Sequence[Judgment], outputs: Sequence[SentenceScores]) -> dict[str, SummaryOutput]:
        chosen = {output.id: top_units(output.spans, output.scores, self.top, self.characters) for output in outputs}
        return {record.id: extracted(record, chosen.get(record.id, [])) for record in records}


def summarize(model: Predictor, text: str) -> Summary:
    """Return a model's summary of a user's document, with its evidence."""
    records = [Judgment("", text, "")]
    summary = model.decoder.summaries(records, model.outputs(records))[""]
    return Summary(summary.text, evidence_of(text, summary.evidence))
