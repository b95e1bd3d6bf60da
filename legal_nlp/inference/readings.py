"""A model's work as a job: its answers and summaries in a spreadsheet and in the terminal."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from legal_nlp.inference.batch import Job
from legal_nlp.inference.sheet import SUMMARY_COLUMNS, question_columns
from legal_nlp.papers.results import Answer, Evidence, Summary
from legal_nlp.text.escaping import one_line, printable

if TYPE_CHECKING:
    from legal_nlp.inference.model import Model

NO_ANSWER = "(no answer)"


def _marked(evidence: Evidence, answer: Answer) -> Text:
    """Brackets mark the answer where there is no colour."""
    start, end = (max((at or 0) - evidence.start, 0) for at in (answer.start, answer.end))
    text = printable(evidence.text)
    if not text[start:end]:
        return Text(text.strip())
    return Text.assemble(text[:start].lstrip(), (f"【{text[start:end]}】", "bold reverse"), text[end:].rstrip())


def _section(evidence: Evidence) -> str:
    return f"[{evidence.section}] " if evidence.section else ""


def answer_lines(answer: Answer) -> Iterator[Text]:
    yield Text(f"  Q: {one_line(answer.question)}")
    said = one_line(answer.answer) or NO_ANSWER
    yield Text.assemble("  A: ", (said, "bold"), (f"  (confidence {answer.confidence:.2f})", "dim"))
    for evidence in answer.evidence:
        yield Text.assemble((f"     | {_section(evidence)}", "dim"), _marked(evidence, answer))


def _listed(evidence: Sequence[Evidence]) -> str:
    return " … ".join(_section(each) + each.text for each in evidence)


def _answer_cells(answer: Answer) -> list[object]:
    return [answer.answer or NO_ANSWER, round(answer.confidence, 2), _listed(answer.evidence)]


def _summary_lines(summary: Summary) -> Iterator[Text]:
    yield from (Text(f"  {one_line(line)}") for line in summary.summary.splitlines())
    if summary.unsupported:
        yield Text(f"  Not in the document: {one_line('、'.join(summary.unsupported))}", "bold red")
    yield Text(f"  passages used: {len(summary.evidence)} (--json lists them)", "dim")


def _summary_cells(summary: Summary) -> list[object]:
    return [summary.summary, "、".join(summary.unsupported), _listed(summary.evidence)]


def _stamp(model: "Model", folder: Path) -> object:
    """Changes when a name comes to mean another model, or a folder is written again."""
    files = [(path, path.stat()) for path in sorted(folder.rglob("*")) if path.suffix in (".json", ".safetensors")]
    return [model.hardware.precision, [(path.name, status.st_size, status.st_mtime_ns) for path, status in files]]


def answering(model: "Model", folder: Path, questions: Sequence[str]) -> Job[Answer]:
    return Job(
        kind=Answer,
        work=lambda text: model.ask(text, list(questions)),
        columns=question_columns(questions),
        cells=_answer_cells,
        lines=answer_lines,
        settings=[_stamp(model, folder), questions],
    )


def summarising(model: "Model", folder: Path) -> Job[Summary]:
    return Job(
        kind=Summary,
        work=lambda text: [model.summarize(text)],
        columns=SUMMARY_COLUMNS,
        cells=_summary_cells,
        lines=_summary_lines,
        settings=_stamp(model, folder),
    )
