"""CJRC's span questions as the LAiW benchmark recast them: a passage and its question in one text, with no offsets."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.data.labels import occurrences, stands_alone
from legal_nlp.data.parsing import BadRecords, Id, read_leniently, scan_lines

_TEXT = re.compile(r"'法律文本材料'：(?P<passage>.*)\n'问题'：(?P<question>.*)", re.DOTALL)


class _Record(msgspec.Struct):
    id: Id
    text: str  # its `query` has a prompt spliced into the passage
    answer: str


def _scan(bad: BadRecords) -> Iterator[Judgment]:
    expected = 'LAiW\'s reading questions: {"id", "text", "answer"} on each line'
    for record in bad.unique(scan_lines(_Record, expected, bad), lambda record: record.id):
        match = _TEXT.match(record.text)
        if not match:
            bad.reject(record.id, "has a text that is not a passage and its question.")
            continue
        name, passage, size = f"laiw-{record.id}", match["passage"].rstrip(), len(record.answer)
        starts = occurrences(record.answer, passage) if size else []
        start = min(starts, key=lambda start: not stands_alone(range(start, start + size), passage), default=None)
        yield Judgment(name, passage, (Question(name, match["question"].strip(), (Answer(record.answer, start),)),))


def read_questions(path: Path) -> list[Judgment]:
    """Read a training file. Its bad records are reported and left out."""
    return list(read_leniently(_scan, path))
