"""The commands that read users' documents."""

import argparse
import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from legal_nlp.cli.shared import MODEL, add_hardware, add_trust
from legal_nlp.errors import Stopped, UserError
from legal_nlp.files import runs_folder, to_json

if TYPE_CHECKING:
    from legal_nlp.inference.batch import Job, Outcome
    from legal_nlp.inference.model import Model

log = logging.getLogger(__name__)
DOCUMENT = "a text, Word, PDF or HTML file; a folder, a zip or a table of judgments; or - for standard input"
MIXED = ("ask", "extract", "summarize")  # their flags may stand among the documents
STEPS = 100_000  # of the progress bar


def _printed(outcomes: Iterable["Outcome[Any]"], job: "Job[Any]", as_json: bool) -> tuple[int, int]:
    """Returns the numbers of documents, and of those that failed."""
    from rich.console import Console

    from legal_nlp.documents.collection import NO_TEXT
    from legal_nlp.inference import display
    from legal_nlp.progress import Progress

    console, count, failed = Console(), 0, 0
    with Progress("documents", STEPS) as progress:
        for outcome in outcomes:
            bad = outcome.error not in ("", NO_TEXT)
            with progress.aside() if console.is_terminal else nullcontext():
                if bad:
                    log.error("Error: %s", outcome.error)
                elif as_json:
                    display.print_json(outcome)
                elif outcome.results:
                    display.show(outcome, job, console)
            count, failed = count + 1, failed + bad
            if (steps := int(STEPS * outcome.share) - progress.done) > 0:
                progress.advance(steps)
    return count, failed


def _batch(args: argparse.Namespace, make_job: Callable[[], "Job[Any]"], other_inputs: Sequence[Path] = ()) -> int:
    """The paths are checked before the job is made, since loading a model takes a while."""
    from legal_nlp.documents.collection import Reader
    from legal_nlp.inference import batch, journal, sheet

    outputs = [args.csv, sheet.unfinished(args.csv)] if args.csv and args.csv.name else []
    reader = Reader(args.column, leave_out=[*other_inputs, *outputs])
    documents = reader.read(args.documents)
    if args.csv:
        sheet.check_sheet(args.csv, [*map(Path, args.documents), *other_inputs])
    job = make_job()
    try:
        with ExitStack() as stack:
            has_text, documents = batch.any_text(documents)
            if writes := args.csv and has_text:  # a mistyped path or column must not replace earlier results
                job = stack.enter_context(journal.resumable(job, args.csv))
            outcomes = batch.outcomes(documents, job)
            if writes:
                outcomes = stack.enter_context(sheet.writing(args.csv, job, reader.may_give_rows)).adding(outcomes)
            count, failed = _printed(outcomes, job, args.json)
            if not count:
                raise UserError(f"There is no document in {', '.join(args.documents)}. Check the path.")
    except Stopped as stop:
        kept = f"The rows so far are in {outputs[1]}. The same command goes on from there." if outputs else ""
        print("Stopped.", kept or "With --csv, a batch that is stopped goes on where it was.", file=sys.stderr)
        return 128 + stop.signal_number
    if args.csv:
        log.info("Wrote %s." if writes else "No document was read, so %s was not written.", args.csv)
    if reader.skipped:
        log.warning("Files or sheets that were skipped, as named above: %d.", reader.skipped)
    if failed and count > 1:
        log.error("%d of %d documents could not be read.", failed, count)
    return int(failed > 0)


def _model(args: argparse.Namespace) -> tuple["Model", Path]:
    from legal_nlp.inference.model import load_folder
    from legal_nlp.training.steps.names import find_model

    folder = find_model(args.model, runs_folder())
    with ExitStack() as loading:
        if (folder / "encoder").is_dir():
            from transformers.initialization import no_init_weights  # it patches torch, so `load` does without

            loading.enter_context(no_init_weights())
        model = load_folder(folder, args.device, args.precision, args.trust_code)
    model.hardware.take_over_process()
    return model, folder


def extract(args: argparse.Namespace) -> int:
    from legal_nlp.inference import fields
    from legal_nlp.inference.batch import Job
    from legal_nlp.judgments import extract
    from legal_nlp.judgments.records import Fields

    return _batch(args, lambda: Job(Fields, lambda text: [extract(text)], fields.COLUMNS, fields.cells, fields.lines))


def ask(args: argparse.Namespace) -> int:
    from legal_nlp.inference.inputs import questions_of
    from legal_nlp.inference.readings import answering

    questions = questions_of(args.question, args.questions)
    return _batch(args, lambda: answering(*_model(args), questions), [args.questions] if args.questions else [])


def summarize(args: argparse.Namespace) -> int:
    from legal_nlp.inference.readings import summarising

    return _batch(args, lambda: summarising(*_model(args)))


def text(args: argparse.Namespace) -> int:
    from legal_nlp.documents.collection import NO_TEXT, Reader
    from legal_nlp.inference.display import names
    from legal_nlp.text.escaping import one_line

    documents, failed = Reader(args.column).read([args.document]), False
    if not (first := list(islice(documents, 2))):
        raise UserError(f"There is no document in {args.document}. Check the path.")
    if len(first) == 1 and first[0].error:
        raise UserError(f"{first[0].name}: {NO_TEXT}." if first[0].error == NO_TEXT else first[0].error)
    for each in (each for each in chain(first, documents) if each.error != NO_TEXT):
        if each.error:
            log.error("Error: %s", each.error)
            failed = True
        elif args.json:
            print(to_json(names(each.name, each.id) | {"text": each.text}, indent=-1))
        elif len(first) == 1:
            print(each.text, end="")
        else:
            print("==>", one_line(f"{each.name} {each.id or ''}"), f"<==\n{each.text}\n")
    return int(failed)


def _add_reading(command: argparse.ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print a line of JSON for each result")
    command.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="NAME",
        help="the column of a table that holds the text; give it for each section to join several",
    )


def _add_batch(command: argparse.ArgumentParser) -> None:
    command.add_argument("documents", nargs="+", metavar="document", help=DOCUMENT)
    _add_reading(command)
    command.add_argument(
        "--csv", type=Path, metavar="FILE", help="also write a row for each document, and go on if interrupted"
    )


def _add_model(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", help=MODEL)
    _add_batch(command)
    add_hardware(command)
    add_trust(command)


def add_commands(commands: Any) -> None:
    command = commands.add_parser("extract", help="read the court, parties, ruling and more from judgments; no model")
    _add_batch(command)
    command.set_defaults(run=extract)

    command = commands.add_parser("ask", help="answer questions about your documents")
    _add_model(command)
    command.add_argument("-q", "--question", action="append", default=[], help="give it once for each question")
    command.add_argument("--questions", type=Path, metavar="FILE", help="a text or Word file, or a table, of questions")
    command.set_defaults(run=ask)

    command = commands.add_parser("summarize", help="summarise your documents")
    _add_model(command)
    command.set_defaults(run=summarize)

    command = commands.add_parser("text", help="print a document's text, as the models get it")
    command.add_argument("document", help=DOCUMENT)
    _add_reading(command)
    command.set_defaults(run=text)
