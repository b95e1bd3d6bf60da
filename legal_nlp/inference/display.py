"""A document's results as they are printed."""

from typing import Any

import msgspec
from rich.console import Console
from rich.text import Text

from legal_nlp.files import to_json
from legal_nlp.inference.batch import Job, Outcome
from legal_nlp.text.escaping import one_line


def names(document: str, row_id: str | None) -> dict[str, str]:
    return {"document": document} | ({} if row_id is None else {"id": row_id})


def print_json(outcome: Outcome[Any]) -> None:
    for result in outcome.results:
        print(to_json(names(outcome.document, outcome.id) | msgspec.to_builtins(result), indent=-1), flush=True)


def show(outcome: Outcome[Any], job: Job[Any], console: Console) -> None:
    title = Text.assemble((one_line(outcome.document), "bold underline"), f"  {one_line(outcome.id or '')}".rstrip())
    text = Text("\n").join([title, *(line for result in outcome.results for line in job.lines(result))])
    if console.is_terminal:
        console.print(text, highlight=False, soft_wrap=True)
    else:
        print(text.plain, flush=True)
