"""CJRC's span questions as the LAiW benchmark recast them: a passage and its question in one text, with no offsets."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from legal_nlp.data.cjrc import Answer, Judgment, Question
from legal_nlp.data.labels import occurrences, stands_alone
from legal_nlp.data.parsing import Id, good_lines
from legal_nlp.data.problems import Problems, leniently

_TEXT = re.compile(r"'法律文本材料'：(?P<passage>.*)\n'问题'：(?P<question>.*)", re.DOTALL)


class _Record(msgspec.Struct):
    id: Id
    text: str  # its `query` has a prompt spliced into the passage
    answer: str


def _sift(path: Path, problems: Problems) -> Iterator[Judgment]:
    expected = 'LAiW\'s reading questions: {"id", "text", "answer"} on each line'
    for record in problems.unique(good_lines(_Record, expected, problems), lambda record: record.id):
        if not (parts := _TEXT.match(record.text)):
            problems.good -= 1
            problems.found.append(f"{path}: the text of record {str(record.id)!r} is not a passage and its question.")
            continue
        name, passage, size = f"laiw-{record.id}", parts["passage"].rstrip(), len(record.answer)
        starts = occurrences(record.answer, passage) if size else []
        start = min(starts, key=lambda at: not stands_alone(range(at, at + size), passage), default=None)
        yield Judgment(name, passage, (Question(name, parts["question"].strip(), (Answer(record.answer, start),)),))


def read_questions(path: Path) -> list[Judgment]:
    """To train on. A bad record is reported and left out."""
    return list(leniently(_sift, path))
