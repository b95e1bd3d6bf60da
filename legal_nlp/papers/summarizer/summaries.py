"""What every summariser gives."""

import logging
from collections.abc import Sequence

from msgspec import Struct

from legal_nlp.data.sfzy import TASK, Judgment
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.results import Summary, evidence_of
from legal_nlp.papers.summarizer.units import texts_of

log = logging.getLogger(__name__)


class Written(Struct, frozen=True):  # no tuple, which Trainer.predict would take apart and fail on its ranges
    id: str
    text: str
    evidence: list[range]  # the parts of the judgment that it was made from
    calls: int | None = None  # the hypotheses that a search had scored


def extracted(judgment: Judgment, places: list[range]) -> Written:
    return Written(judgment.id, "".join(texts_of(judgment.text, places)), places)


def count_cut(judgments: Sequence[Judgment], cut: int | None) -> int:
    count = sum(cut is not None and len(judgment.text) > cut for judgment in judgments)
    if count:
        log.warning("%d of %d judgments are cut to %d characters.", count, len(judgments), cut)
    return count


class Summarizer(Predictor):
    task = TASK

    def written(self, records: Sequence[Judgment], outputs: Sequence[Written]) -> dict[str, Written]:
        """By id. A judgment with no text has no output, and gets the empty summary."""
        given = {output.id: output for output in outputs}
        return {record.id: given.get(record.id, Written(record.id, "", [])) for record in records}

    def decode(self, records: Sequence[Judgment], outputs: Sequence[Written]) -> dict[str, str]:
        return {name: output.text for name, output in self.written(records, outputs).items()}

    def summary(self, text: str) -> Summary:
        records = [Judgment("", text, "")]
        written = self.written(records, self.outputs(records))[""]
        return Summary(written.text, evidence_of(text, written.evidence))
