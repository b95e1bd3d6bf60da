"""`extract` against the labels of two public sets: `python -m checks.extraction [--held-out] [--misses FIELD]`.

It reads `judgments/openlaw-export.xlsx` and `judgments/judge-criminal.jsonl` under LEGAL_NLP_DATA. A fifth of each
is held out by a hash, and is scored only with --held-out: develop the patterns on the rest.
"""

import argparse
import hashlib
import json
import os
import re
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineWorkbook

from legal_nlp.judgments import extract
from legal_nlp.judgments.records import Fields

SECTIONS = ("头部", "当事人", "庭审程序说明", "庭审过程", "法院意见", "判决结果", "庭后告知", "结尾", "附录")
Row = dict[str, str]


class Verdict(NamedTuple):
    """One field of one judgment, compared with its label."""

    field: str
    agrees: bool
    borne_out: bool  # the text itself has what the label says
    ours: object
    label: object


def _held_out(key: str) -> bool:
    return int(hashlib.sha256(key.encode()).hexdigest(), 16) % 5 == 0


def _plain(text: str | None) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text or ""))


def openlaw(folder: Path, held_out: bool) -> Iterator[tuple[str, Row]]:
    """Yield each judgment's joined sections, and its row. A long section runs on into numbered columns."""
    header, *rows = CalamineWorkbook.from_path(folder / "openlaw-export.xlsx").get_sheet_by_index(0).to_python()
    for cells in rows:
        row: Row = defaultdict(str)
        for column, cell in zip(header, cells, strict=True):
            row[str(column).rstrip("23456")] += str(cell)
        if row["头部"] and _held_out(row["案号"]) == held_out:
            yield "\n".join(row[name] for name in SECTIONS if row[name]), row


def judge(folder: Path, held_out: bool) -> Iterator[tuple[str, set[int]]]:
    """Yield each JuDGE judgment's text, with the numbers of the Criminal Law's articles that it cites."""
    for line in (folder / "judge-criminal.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        if _held_out(record["fd"]) == held_out:
            yield record["fd"], set(record["la"])


def _in_chinese(date: str) -> str:
    """Return a pattern for a date as a signature writes it."""
    year, month, day = re.findall(r"\d+", date)
    digits = ["[^一二三四五六七八九]", *"一二三四五六七八九"]
    tens = [
        ["", "十", "二十", "三十"][int(n) // 10] + (digits[int(n) % 10] if int(n) % 10 else "") for n in (month, day)
    ]
    return f"{''.join(digits[int(digit)] for digit in year)}年{tens[0]}月{tens[1]}日"


def _parties(fields: Fields, row: Row) -> Iterator[Verdict]:
    """Compare the parties with OpenLaw's, whose names may be those of lawyers, or stray phrases."""
    label = {name for column in ("原告", "被告", "第三人") for name in row[column].split("、") if name}
    role = r"(?:^|。、)(?![^。，:（]*(?:代理|辩护|代表|负责))[^。，:（]{0,12}(?:人|告|机关|单位)(?:（[^（）]*）)?:?"
    listed = all(re.search(rf"{role}{re.escape(name)}(?:[，,。（(；]|$)", row["当事人"]) for name in label)
    ours = {_plain(party.name) for party in fields.parties}
    if label:
        yield Verdict("parties: all labelled found", set(map(_plain, label)) <= ours, listed, ours, label)
        sides = {_plain(party.name) for party in fields.parties if not re.search("附带|被害人", party.role)}
        exact = sides <= set(map(_plain, label)) <= ours
        yield Verdict("parties: and no other", exact, listed, ours, label)


def _ruling(text: str, fields: Fields, row: Row) -> Iterator[Verdict]:
    """Compare the ruling with OpenLaw's section, which runs from the statutes applied to the end of the costs."""
    if not (label := row["判决结果"]):
        return
    start = text.rindex(label)
    opener = re.match("(?s).*(?:判决|裁定|决定)(?:如下|:)", label)  # the section may start at the lower court's
    first, last = start + (opener.end() if opener else 0), start + len(label)
    if not fields.ruling:
        yield from (Verdict(f"ruling: {edge}", False, bool(opener), None, label) for edge in ("start", "end"))
        return
    between = text[min(first, fields.ruling.start) : max(first, fields.ruling.start)]
    yield Verdict("ruling: start", not _plain(between), bool(opener), fields.ruling.text, label)
    costs = re.search(
        r"、(?:如[^。]{0,60}未[^。]*(?:迟延|加倍)|[^。、]{0,12}(?:受理|诉讼)费|如不服|本(?:判决|裁定)为)",
        text[first:last],
    )
    last = first + costs.start() if costs else last
    between = text[min(last, fields.ruling.end) : max(last, fields.ruling.end)]
    yield Verdict("ruling: end", not _plain(between), bool(opener), fields.ruling.text, text[first:last])


def openlaw_verdicts(text: str, fields: Fields, row: Row) -> Iterator[Verdict]:
    heading = _plain(row["头部"])
    if label := _plain(row["法院"]):  # the label often leaves out the province
        agrees = bool(fields.court) and (_plain(fields.court).endswith(label) or label.endswith(_plain(fields.court)))
        yield Verdict("court", agrees, label in heading, fields.court, label)
    if label := _plain(row["案号"]):
        yield Verdict("case number", _plain(fields.case_number) == label, label in heading, fields.case_number, label)
    if label := row["判决日期"]:
        ours = f"{fields.date:%Y年%m月%d日}" if fields.date else None
        yield Verdict("date", ours == label, bool(re.search(_in_chinese(label), row["结尾"])), ours, label)
    if label := row["文书类型"]:
        yield Verdict("type", (fields.type or "").endswith(label), label in heading, fields.type, label)
    if (label := row["庭审程序"]) in ("一审", "二审", "再审"):
        yield Verdict("instance", fields.instance == label, True, fields.instance, label)
    if label := row["案由"]:
        borne_out = label in row["庭审程序说明"] or (label.endswith("罪") and label in row["判决结果"])
        yield Verdict("cause", label in (fields.cause or ""), borne_out, fields.cause, label)
    yield from _parties(fields, row)
    yield from _ruling(text, fields, row)


def judge_verdicts(fields: Fields, label: set[int]) -> Iterator[Verdict]:
    ours = {article.number for law in fields.statutes if law.name.endswith("刑法") for article in law.articles}
    yield Verdict("articles: the same set", ours == label, True, ours, label)
    yield from (Verdict("articles: recall", number in ours, True, ours, label) for number in label)
    yield from (Verdict("articles: precision", number in label, True, ours, label) for number in ours)


def _share(verdicts: list[Verdict]) -> str:
    agreed = sum(verdict.agrees for verdict in verdicts)
    return f"{100 * agreed / len(verdicts):.1f}% ({agreed} of {len(verdicts)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--misses", metavar="FIELD", help="print the disagreements on the fields that start so")
    args = parser.parse_args()
    folder = Path(os.environ["LEGAL_NLP_DATA"]) / "judgments"
    rows, criminal = list(openlaw(folder, args.held_out)), list(judge(folder, args.held_out))
    texts = [text for text, _ in rows] + [text for text, _ in criminal]
    began = time.process_time()
    read = dict(zip(texts, map(extract, texts), strict=True))
    speed = len(texts) / (time.process_time() - began)

    verdicts = [(text, verdict) for text, row in rows for verdict in openlaw_verdicts(text, read[text], row)]
    verdicts += [(text, verdict) for text, label in criminal for verdict in judge_verdicts(read[text], label)]
    by_field = defaultdict(list)
    for text, verdict in verdicts:
        by_field[verdict.field].append(verdict)
        if args.misses and verdict.field.startswith(args.misses) and verdict.borne_out and not verdict.agrees:
            print(f"{text[:60]!r}\n  ours:  {verdict.ours}\n  label: {verdict.label}")
    print("| field | labels that the text confirms | all labels |\n|---|--:|--:|")
    for name, own in by_field.items():
        print(f"| {name} | {_share([verdict for verdict in own if verdict.borne_out])} | {_share(own)} |")
    print(f"{len(texts)} judgments of {sum(map(len, texts)) / len(texts):,.0f} characters, {speed:.0f} a second of CPU")


if __name__ == "__main__":
    main()
