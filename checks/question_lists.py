"""One list of questions, put to every judgment: `python -m checks.question_lists MODEL [--split held-out]`.

Each question of question_lists.toml is asked of judgments that say so, and of others that do not. Patterns label them,
together with the tags of CAIL2019's annotators where there are any, and leave out a judgment that is unclear. Even rows
are for development, and odd rows are held out. None of them is trained on. Only the dev split lists its mistakes.
"""

import argparse
import json
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Literal, NamedTuple

import msgspec

import legal_nlp
from legal_nlp.data.downloads import locate
from legal_nlp.papers.results import Answer

SO, NOT_SO = 12, 20  # the most judgments of each label that a question is asked of
_RULING, _END = re.compile("判决如下"), re.compile("如不服本|本判决为终审")
_NOT_THE_COURTS = re.compile("(?:辩护人[^。，]*提出|[诉辩]称|驳回)[^。]*")
_FINDINGS = re.compile("查明|本院认[为定]")


class ListedQuestion(msgspec.Struct, frozen=True):
    text: str
    group: Literal["trained", "dev", "held-out"]
    source: Literal["criminal", "divorce", "labour"]
    read_in: Literal["ruling", "findings"]
    so: str
    mentioned: str
    denied: str = "(?!)"
    tag: str = ""

    @property
    def kind(self) -> str:
        if re.compile(self.so).groups:
            return "spans"
        return f"criminal, {self.read_in}" if self.source == "criminal" else "civil"


class DividedJudgment(NamedTuple):
    """A judgment, divided by plain patterns so that the labels do not depend on the parser that is measured."""

    text: str
    tags: frozenset[str] = frozenset()
    tags_in_findings: frozenset[str] = frozenset()

    @property
    def body(self) -> str:
        return _END.split(self.text)[0]

    @property
    def ruling(self) -> str:
        """The words after 判决如下, if the judgment has those just once."""
        _, *rulings = _RULING.split(self.body)
        return rulings[0] if len(rulings) == 1 else ""


class LabelledQuestion(NamedTuple):
    question: ListedQuestion
    text: str
    expected: str  # yes, or what a right span contains; empty where the judgment does not say so


def judgments(data: Path, source: str) -> list[DividedJudgment]:
    if source == "criminal":
        lines = locate(data, "judgments/judge-criminal.jsonl").read_bytes().splitlines()
        return [DividedJudgment(json.loads(line)["fd"]) for line in lines[: len(lines) // 2]]  # training takes the rest
    tagged = []
    for sentences in map(json.loads, locate(data, f"elements/{source}.jsonl").read_bytes().splitlines()):
        texts, tags = [s["sentence"] for s in sentences], [set(s["labels"]) for s in sentences]
        first = next((number for number, text in enumerate(texts) if _FINDINGS.search(text)), len(texts))
        tagged.append(DividedJudgment("".join(texts), frozenset().union(*tags), frozenset().union(*tags[first:])))
    return tagged


def label(question: ListedQuestion, judgment: DividedJudgment) -> str | None:
    """Return the expected answer, which is empty if the judgment does not say so, or None if that is unclear."""
    part = judgment.ruling if question.read_in == "ruling" else judgment.body
    if not part:
        return None
    matches = re.finditer(question.so, _NOT_THE_COURTS.sub("", part))
    stated = {match[1] if match.groups() else "yes" for match in matches}
    denied = re.search(question.denied, part)
    if len(stated) == 1 and not denied:
        return stated.pop() if not question.tag or question.tag in judgment.tags_in_findings else None
    # A tag also marks a party's request, so it does not contradict a ruling.
    tagged = question.read_in == "findings" and question.tag in judgment.tags
    return "" if not (stated or tagged) and (denied or not re.search(question.mentioned, part)) else None


def cases(data: Path, split: str) -> Iterator[LabelledQuestion]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["questions"]
    held_out = split == "held-out"
    sources = {source: judgments(data, source)[held_out::2] for source in ("criminal", "divorce", "labour")}
    for question in msgspec.convert(listed, list[ListedQuestion]):
        if held_out or question.group != "held-out":
            shuffled = Random(question.text).sample(sources[question.source], len(sources[question.source]))
            labels = [(judgment.text, label(question, judgment)) for judgment in shuffled]
            yield from [LabelledQuestion(question, text, expected) for text, expected in labels if expected][:SO]
            yield from [LabelledQuestion(question, text, "") for text, expected in labels if expected == ""][:NOT_SO]


def answers(ask: Callable[[str, list[str]], list[Answer]], asked: Sequence[LabelledQuestion]) -> list[Answer]:
    """Return each case's answer. A judgment is asked all of its questions at once."""
    by_text = defaultdict(list)
    for case in asked:
        by_text[case.text].append(case.question.text)
    given = {(text, answer.question): answer for text, questions in by_text.items() for answer in ask(text, questions)}
    return [given[case.text, case.question.text] for case in asked]


def is_right(case: LabelledQuestion, answer: Answer) -> bool:
    """Return whether the answer is right. Where the judgment is silent, both a no and a refusal are."""
    if case.question.kind != "spans":
        return (answer.kind == "yes") == bool(case.expected)
    return case.expected in answer.answer if case.expected else answer.kind == "unanswerable"


def _share(flags: Sequence[bool]) -> str:
    return f"{100 * fmean(flags):.1f}% of {len(flags)}" if flags else "none"


def report(asked: Sequence[LabelledQuestion], given: Sequence[Answer]) -> Iterator[str]:
    rows: dict[str, list[tuple[LabelledQuestion, Answer]]] = defaultdict(list)
    for case, answer in zip(asked, given, strict=True):
        kind, group = case.question.kind, case.question.group
        form = "spans" if kind == "spans" else "yes or no"
        for name in {form, f"{form}: {group} topics"} | ({f"{form}: {kind}"} if kind != form else set()):
            rows[name].append((case, answer))
    for name, pairs in sorted(rows.items()):
        false = [not is_right(case, answer) for case, answer in pairs if not case.expected]
        true = [is_right(case, answer) for case, answer in pairs if case.expected]
        questions = len({case.question for case, _ in pairs})
        yield f"{name} ({questions} questions): falsely answered {_share(false)}, rightly answered {_share(true)}"
    by_kind = defaultdict(list)
    for case, answer in zip(asked, given, strict=True):
        by_kind[answer.kind].append((answer.confidence, is_right(case, answer)))
    for kind, scored in sorted(by_kind.items()):
        confidences, rights = zip(*scored, strict=True)
        yield f"answers of the kind {kind}: mean confidence {fmean(confidences):.2f}, right {_share(rights)}"
    in_appendix = sum(any(piece.section == "appendix" for piece in answer.evidence) for answer in given)
    yield f"answers that quote the appendix: {in_appendix} of {len(given)}"


def mistakes(asked: Sequence[LabelledQuestion], given: Sequence[Answer]) -> Iterator[str]:
    for case, answer in zip(asked, given, strict=True):
        if not is_right(case, answer):
            evidence = " ".join(f"[{piece.section}] {piece.text}" for piece in answer.evidence)
            outcome = f"{answer.answer or '(no answer)'} at {answer.confidence:.2f}"
            yield f"{case.question.text} expected {case.expected or 'not so'}, got {outcome} {evidence}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--split", choices=["dev", "held-out"], default="dev")
    args = parser.parse_args()
    asked = list(cases(Path(os.environ["LEGAL_NLP_DATA"]), args.split))
    given = answers(legal_nlp.load(args.model).ask, asked)
    if args.split == "dev":
        print(*mistakes(asked, given), sep="\n")
    print(*report(asked, given), sep="\n")


if __name__ == "__main__":
    main()
