"""What every summariser gives."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from legal_nlp.data.sfzy import TASK, Judgment
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.summarizer.units import texts_of
from legal_nlp.text.figures import unsupported

log = logging.getLogger(__name__)


class Written(NamedTuple):
    id: str
    text: str
    evidence: list[range]  # the parts of the judgment that it was made from
    calls: int | None = None  # the hypotheses that a search had scored


@dataclass(frozen=True)
class Summary:
    text: str
    evidence: list[tuple[int, int]]  # starts and ends in the judgment
    unsupported: list[str]  # its amounts, dates and article numbers that the judgment lacks


def extracted(judgment: Judgment, places: list[range]) -> Written:
    return Written(judgment.id, "".join(texts_of(judgment.text, places)), places)


def count_cut(judgments: Sequence[Judgment], cut: int | None) -> int:
    count = sum(cut is not None and len(judgment.text) > cut for judgment in judgments)
    if count:
        log.info("%d of %d judgments are cut to %d characters.", count, len(judgments), cut)
    return count


class Summarizer(Predictor):
    task = TASK

    def written(self, records: Sequence[Judgment], outputs: Sequence[Written]) -> dict[str, Written]:
        """By id. A judgment with no text has no output, and gets the empty summary."""
        given = {output.id: output for output in outputs}
        return {record.id: given.get(record.id, Written(record.id, "", [])) for record in records}

    def decode(self, records: Sequence[Judgment], outputs: Sequence[Written]) -> dict[str, str]:
        return {name: output.text for name, output in self.written(records, outputs).items()}

    def summarize(self, records: Sequence[Judgment]) -> dict[str, Summary]:
        """As `predict`, but with the evidence and the figures to distrust. Ids must be unique."""
        written, summaries = self.written(records, self.outputs(records)), {}
        for record in records:
            _, text, evidence, _ = written[record.id]
            doubtful = dict.fromkeys(text[figure.start : figure.end] for figure in unsupported(text, record.text))
            summaries[record.id] = Summary(text, [(place.start, place.stop) for place in evidence], list(doubtful))
        return summaries
