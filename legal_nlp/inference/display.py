"""Answers and summaries in the terminal. Brackets mark an answer where there is no colour."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from legal_nlp.inference.batch import NO_ANSWER, Outcome
from legal_nlp.papers.results import Answer, Evidence, Summary
from legal_nlp.text.escaping import one_line, printable


def _marked(evidence: Evidence, answer: Answer) -> Text:
    start, end = (max((at or 0) - evidence.start, 0) for at in (answer.start, answer.end))
    text = printable(evidence.text)
    if not text[start:end]:
        return Text(text.strip())
    return Text.assemble(text[:start].lstrip(), (f"【{text[start:end]}】", "bold reverse"), text[end:].rstrip())


def _lines(result: Answer | Summary) -> Iterator[Text]:
    if isinstance(result, Summary):
        yield Text(f"  {one_line(result.summary)}")
        if result.unsupported:
            yield Text(f"  Not in the document: {one_line('、'.join(result.unsupported))}", "bold red")
        yield Text(f"  passages used: {len(result.evidence)} (--json lists them)", "dim")
        return
    yield Text(f"  Q: {one_line(result.question)}")
    said = one_line(result.answer) or NO_ANSWER
    yield Text.assemble("  A: ", (said, "bold"), (f"  (confidence {result.confidence:.2f})", "dim"))
    for evidence in result.evidence:
        yield Text.assemble(("     | ", "dim"), _marked(evidence, result))


def show(outcome: Outcome) -> None:
    console = Console(highlight=False, soft_wrap=True)
    console.print(Text(one_line(outcome.document), "bold underline"))
    for result in outcome.results:
        for line in _lines(result):
            console.print(line)
