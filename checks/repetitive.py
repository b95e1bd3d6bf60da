"""Time and memory on repetitive text: `python -m checks.repetitive [MODEL]`.

A phrase is repeated to half the size limit and to all of it, alone and inside each part of a judgment. Work that is
linear doubles. With a model, `summarize` is measured too.
"""

import argparse
import gc
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import legal_nlp
from legal_nlp.documents.limits import MAX_CHARACTERS

PHRASES = [
    *"1一，。（“《 甲",
    *["1，000", "原告：甲。", "被告甲，", "本院认为，甲。", "判决如下：", "一、甲；", "审判员", "《刑法》第一条、"],
    *["某法院\n", "犯盗窃罪、", "原告诉称，甲。被告辩称，乙。", "变更判决", "但甲。", "100元", "2020年1月1日"],
    *[
        "被告陆某川赔偿原告韩某梅5元，",
        "合计5元；",
        "对上述债务承担连带责任，",
        "其中5元、",
        "撤销原判5元，",
        "核准",
        "减为一年，",
    ],
    *["被告人甲犯盗窃罪，判处拘役一个月，并处罚金5元；", "辩护人甲，乙律师事务所律师。", "由原告负担5元，", "请求判令"],
    *["一万", "1、", "（2020）鹭01民初1号判决，", "甲公司", "第一、", "审判员甲乙、", "准许", "驳回"],
]
BEFORE = [
    "白鹭县人民法院",
    "原告：韩某梅",
    "事实和理由",
    "借条没有约定律师费",
    "第六百七十五条",
    "二、被告陆",
    "案件受理费",
]
MOST_GROWTH = 3.0


def _seconds(work: Callable[[str], object], text: str) -> float:
    gc.collect()  # or one text pays for another's garbage
    began = time.process_time()
    work(text)
    return time.process_time() - began


def _megabytes(work: Callable[[str], object], text: str) -> float:
    tracemalloc.start()
    work(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?")
    model = parser.parse_args().model
    work: Callable[[str], object] = legal_nlp.load(model, "cpu").summarize if model else legal_nlp.extract
    judgment = legal_nlp.read_document(Path(__file__).parents[1] / "examples/loan.txt")
    measured = []
    for number, phrase in enumerate(PHRASES):
        # A model is slow, so it meets each phrase in one place.
        for at in map(judgment.index, [BEFORE[number % len(BEFORE)]] if model else BEFORE):
            counts = ((size - len(judgment)) // len(phrase) for size in (MAX_CHARACTERS // 2, MAX_CHARACTERS))
            half, whole = (judgment[:at] + phrase * count + judgment[at:] for count in counts)
            measured.append((_seconds(work, whole), _seconds(work, half), phrase, half, whole))
    grew = [(slow, fast, phrase) for slow, fast, phrase, _, _ in measured if slow > max(MOST_GROWTH * fast, 0.5)]
    for slow, fast, phrase in grew:
        print(f"not linear: {phrase!r}, {fast:.2f} s and then {slow:.2f} s")
    slow, fast, phrase, half, whole = max(measured)
    print(f"the slowest of {len(measured)} texts, {phrase!r}: {fast:.1f} s and {_megabytes(work, half):.0f} MB at half")
    print(f"the limit, {slow:.1f} s and {_megabytes(work, whole):.0f} MB at the limit")
    return int(bool(grew))


if __name__ == "__main__":
    sys.exit(main())
