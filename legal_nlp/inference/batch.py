"""`legal-nlp extract`, `ask` and `summarize`: one job on many documents, of which a bad one stops no other."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Generic, TypeVar

from rich.text import Text

from legal_nlp.documents.collection import Document

Result = TypeVar("Result")


@dataclass(frozen=True)
class Job(Generic[Result]):
    """What is done with each document, and how a result looks."""

    kind: type[Result]
    work: Callable[[str], Sequence[Result]]  # on a document's text
    columns: Sequence[str]  # for the cells of all of a document's results
    cells: Callable[[Result], Sequence[object]]
    lines: Callable[[Result], Iterable[Text]]  # for the terminal
    settings: object = None  # all that results depend on besides the text, as plain values


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    document: str
    results: Sequence[Result] = ()
    error: str = ""
    id: str | None = None  # of a table's row
    share: float = 1  # of the input that is done


def any_text(documents: Iterator[Document]) -> tuple[bool, Iterator[Document]]:
    """Whether any of them could be read, and all of them again."""
    seen = []
    for each in documents:
        seen.append(each)
        if not each.error:
            return True, chain(seen, documents)
    return False, iter(seen)


def outcomes(documents: Iterable[Document], job: Job[Result]) -> Iterator[Outcome[Result]]:
    for each in documents:
        yield Outcome(each.name, () if each.error else job.work(each.text), each.error, each.id, each.share)
