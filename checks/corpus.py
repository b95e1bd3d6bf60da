"""The whole judgments under LEGAL_NLP_DATA, each with its source, its row and the kind of document that it is."""

import hashlib
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineWorkbook

_OPENLAW_SECTIONS = ("头部", "当事人", "庭审程序说明", "庭审过程", "法院意见", "判决结果", "庭后告知", "结尾", "附录")


def short_hash(text: str) -> str:
    """Return a short hash that identifies a text or a name without disclosing it."""
    return hashlib.sha256(text.encode()).hexdigest()[:10]


@dataclass(frozen=True)
class CorpusJudgment:
    source: str
    row: int  # counted from 0, without a header row
    kind: str  # from the source's own columns, such as 民事一审判决书
    text: str


def _openlaw_kind(row: dict[str, str]) -> str:
    return row["案件类型"] + row["庭审程序"] + row["文书类型"]


def _zipped_records(path: Path) -> list[dict[str, str]]:
    with zipfile.ZipFile(path) as archive:
        return [json.loads(line) for line in archive.read(f"{path.stem}.jsonl").splitlines()]


def documents(folder: Path) -> Iterator[CorpusJudgment]:
    """Yield every whole judgment in the folder."""
    header, *rows = CalamineWorkbook.from_path(folder / "openlaw-export.xlsx").get_sheet_by_index(0).to_python()
    for number, cells in enumerate(rows):
        row: dict[str, str] = defaultdict(str)
        for column, cell in zip(header, cells, strict=True):
            row[str(column).rstrip("23456")] += str(cell)  # a long section runs on into numbered columns
        if row["头部"]:
            text = "\n".join(row[name] for name in _OPENLAW_SECTIONS if row[name])
            yield CorpusJudgment("openlaw-export", number, _openlaw_kind(row), text)
    for number, row in enumerate(_zipped_records(folder / "openlaw-more.zip")):
        yield CorpusJudgment("openlaw-more", number, _openlaw_kind(row), row["text"])
    for number, line in enumerate((folder / "judge-criminal.jsonl").read_bytes().splitlines()):
        text = json.loads(line)["fd"]
        several = len(set(re.findall(r"被告人(\w{2,5}?)犯\w+罪，判处", text))) > 1
        yield CorpusJudgment("judge-criminal", number, "several defendants" if several else "one defendant", text)
    for number, row in enumerate(_zipped_records(folder / "supreme-court.zip")):
        yield CorpusJudgment("supreme-court", number, "复核" if "复核" in row["title"] else "other", row["text"])
    for number, path in enumerate(sorted((folder / "civil").iterdir())):
        yield CorpusJudgment("civil", number, "民事", path.read_text(encoding="utf-8"))
