"""A batch's results on standard output, and its errors and progress on standard error."""

import logging
from collections.abc import Generator, Iterable
from contextlib import nullcontext
from typing import Any

from rich.console import Console
from rich.text import Text

from legal_nlp.documents.collection import log_warnings
from legal_nlp.inference.batch import Processed
from legal_nlp.inference.operations import Operation
from legal_nlp.progress import Progress, discard_standard_output
from legal_nlp.text.escaping import one_line

log = logging.getLogger(__name__)
PROGRESS_STEPS = 100_000


def _print(processed: Processed[Any], operation: Operation[Any], as_json: bool, console: Console) -> None:
    document = processed.document
    if as_json:
        print(*map(document.json_line, operation.records(processed.result)), sep="\n", flush=True)
        return
    title = Text.assemble((one_line(document.name), "bold underline"), f"  {one_line(document.id or '')}".rstrip())
    lines = [title, *operation.lines(processed.result)]
    if console.is_terminal:
        console.print(Text("\n").join(lines), highlight=False, soft_wrap=True)
    else:
        print("\n".join(line.plain for line in lines), flush=True)


def printing(
    results: Iterable[Processed[Any]], operation: Operation[Any], as_json: bool, outlive_pipe: bool
) -> Generator[Processed[Any], None, None]:
    """Print each result and pass it on. With `outlive_pipe`, go on in silence when a reader such as `head` leaves."""
    console, is_heard = Console(), True
    is_terminal = console.is_terminal
    with Progress("documents", PROGRESS_STEPS) as progress:
        for processed in results:
            with progress.aside() if is_terminal else nullcontext():
                if processed.document.failed:
                    log.error("Error: %s", processed.document.error)
                log_warnings(processed.document)
                try:
                    if is_heard and processed.result is not None:
                        _print(processed, operation, as_json, console)
                except BrokenPipeError:
                    if not outlive_pipe:
                        raise
                    discard_standard_output()
                    is_heard = False
            yield processed
            steps = int(PROGRESS_STEPS * processed.document.progress) - progress.done
            if steps > 0:
                progress.advance(steps)
