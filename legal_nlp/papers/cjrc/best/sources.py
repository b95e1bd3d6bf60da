"""Further data to train on: CAIL2021's multi-span questions, and whole judgments with no questions."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from legal_nlp.data import cjrc
from legal_nlp.data.cjrc import Judgment, MultiSpanAnswer
from legal_nlp.data.parsing import read_json_lines
from legal_nlp.text.overlap import folded

HELD_OUT_EVERY = 5  # one passage in so many
# The notice of appeal and the signature follow the ruling. The statutes that are appended to them describe no case.
_END_OF_RULING = re.compile(r"如不服本(?:判决|裁定)|本(?:判决|裁定)为终审")


class MultiSpanSplit(NamedTuple):
    train: list[Judgment]
    held_out: list[Judgment]


class _WholeJudgment(msgspec.Struct):
    text: str
    fd: str = ""  # JuDGE's whole judgment, whose `text` has only the facts


def multi_span_split(files: Iterable[Path]) -> MultiSpanSplit:
    """Return the files' distinct multi-span questions. A hash of each passage holds out about a fifth of them."""
    split, seen = MultiSpanSplit([], []), set[tuple[str, str]]()
    for judgment in (judgment for file in files for judgment in cjrc.read_training(file)):
        passage = folded(judgment.text)
        judgments = split.train if zlib.crc32(passage.encode()) % HELD_OUT_EVERY else split.held_out
        for question in judgment.questions:
            key = (passage, folded(question.text))
            if isinstance(question.answers[0], MultiSpanAnswer) and key not in seen:
                seen.add(key)
                judgments.append(replace(judgment, questions=(replace(question, id=f"cail2021-{len(seen)}"),)))
    return split


def unlabelled_judgments(files: Iterable[Path]) -> list[Judgment]:
    """Return the second half of each file's judgments, up to the end of the ruling. The first is kept for checks."""
    judgments = []
    for file in files:
        records = list(read_json_lines(file, _WholeJudgment, 'whole judgments: {"text"} on each line'))
        for number in range(len(records) // 2, len(records)):
            text = _END_OF_RULING.split(records[number].fd or records[number].text, maxsplit=1)[0]
            judgments.append(Judgment(f"{file.stem}-{number}", text, ()))
    return judgments
