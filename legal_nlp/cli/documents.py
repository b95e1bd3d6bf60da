"""The commands that read users' documents: `extract`, `ask`, `summarize` and `text`."""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from legal_nlp.cli.shared import MODEL, add_hardware, add_trust
from legal_nlp.errors import FULL_INSTALL, Stopped, UnavailableError, UserError, is_light_install, is_out_of_memory
from legal_nlp.files import PROJECT, runs_folder

if TYPE_CHECKING:
    from legal_nlp.inference.batch import Processed
    from legal_nlp.inference.operations import Operation, SavedModel
    from legal_nlp.inference.output.files import Outputs

log = logging.getLogger(__name__)
DOCUMENT = "a text, Word, PDF or HTML file; a folder, a zip or a table of judgments; or - for standard input"
MIXED = ("ask", "extract", "summarize")  # their flags may stand among the documents


def _outputs(args: argparse.Namespace) -> "Outputs":
    from legal_nlp.inference.output.review import HtmlWriter
    from legal_nlp.inference.output.writers import CsvWriter, ParquetWriter

    given = [(args.csv, CsvWriter), (args.parquet, ParquetWriter), (args.html, HtmlWriter)]
    outputs = {path.expanduser(): writer for path, writer in given if path}
    if len(outputs) < sum(path is not None for path, _ in given):
        raise UserError("Two formats are given the same file. Name a file for each.")
    return outputs


def _counting(results: Iterable["Processed[Any]"], counts: Counter[str]) -> Iterator["Processed[Any]"]:
    for processed in results:
        document = processed.document
        counts["unfinished" if document.loses_rest else "documents"] += 1
        counts["failed"] += document.failed and not document.loses_rest
        yield processed


def _run_here(args: argparse.Namespace, operation: "Operation[Any]", other_inputs: Sequence[Path]) -> int:
    """Run a batch on this machine, and return the exit code."""
    from legal_nlp.documents.collection import DocumentFinder
    from legal_nlp.inference.batch import BatchJob
    from legal_nlp.inference.journal import open_journal
    from legal_nlp.inference.output.files import unfinished, write_results
    from legal_nlp.inference.output.terminal import printing

    outputs, batch = _outputs(args), BatchJob(operation, args.ocr, keep_text=bool(args.html))
    finder = DocumentFinder(args.column, [*other_inputs, *outputs, *map(unfinished, outputs)], args.ocr)
    files = finder.list_files(args.documents)
    with_ids = bool(args.column) or any(finder.may_have_rows(file.name) for file in files)
    if args.jobs == 1:
        operation.prepare()
    counts: Counter[str] = Counter()
    first_output = next(iter(outputs), None)
    try:
        with ExitStack() as stack:
            journal = stack.enter_context(open_journal(first_output)) if first_output else None
            results = stack.enter_context(closing(batch.run(finder.read(files), args.jobs, journal)))
            printed = stack.enter_context(closing(printing(results, operation, args.json, bool(outputs))))
            write_results(_counting(printed, counts), outputs, batch, with_ids)
    except Stopped as stop:
        advice = "With --csv or --parquet, a batch that is stopped goes on where it was."
        if first_output:
            advice = f"The rows so far are in {unfinished(first_output)}. The same command goes on from there."
        print("Stopped.", advice, file=sys.stderr)
        return 128 + stop.signal_number
    if not counts:
        raise UserError(f"There is no document in {', '.join(args.documents)}. Check the path.")
    if finder.skipped:
        log.warning("Files or sheets that were skipped, as named above: %d.", finder.skipped)
    if counts["failed"] and counts["documents"] > 1:
        log.error("%d of %d documents could not be read.", counts["failed"], counts["documents"])
    if counts["unfinished"] and counts["documents"]:
        log.error("Collections that could not be read to their end, as named above: %d.", counts["unfinished"])
    return int(bool(counts["failed"] or counts["unfinished"]))


def _run_on_cluster(args: argparse.Namespace, operation: "Operation[Any]", other_inputs: Sequence[Path]) -> int:
    from legal_nlp.inference.batch import BatchJob
    from legal_nlp.inference.parts import connect, write_parts

    if _outputs(args) or args.json or getattr(args, "explain", False):
        raise UserError("--parts writes its folder alone. Give it without --json, --explain, --csv, --parquet, --html.")
    if args.scheduler and args.jobs > 1:
        raise UserError("The cluster at --scheduler has its own workers. Give it without --jobs.")
    try:
        with connect(args.scheduler, args.jobs) as client:
            batch = BatchJob(operation, args.ocr)
            totals = write_parts(args.documents, args.parts, batch, client, args.column, other_inputs)
    except Stopped as stop:
        print(f"Stopped. The same command writes the parts that {args.parts} lacks.", file=sys.stderr)
        return 128 + stop.signal_number
    log.info("%s has %d rows.", args.parts, totals.rows)
    if totals.skipped:
        log.warning("Files or sheets that were skipped, as the workers' logs name them: %d.", totals.skipped)
    if totals.failed:
        log.error("Rows for what could not be read, with the reason under error: %d.", totals.failed)
    for error in totals.unfinished:
        log.error("Not read to its end: %s", error)
    return int(bool(totals.failed or totals.unfinished))


def _run_batch(
    args: argparse.Namespace, make_operation: Callable[[], "Operation[Any]"], other_inputs: Sequence[Path] = ()
) -> int:
    """Check the paths and flags, which is quick, and then find the model and run the batch."""
    from legal_nlp.inference.output.files import check_outputs

    names = [getattr(args, "model", "-"), *args.documents]  # what stands for ask's model may be a document
    check_outputs(_outputs(args), [*map(Path, names), *other_inputs])
    if args.scheduler and not args.parts:
        raise UserError("A cluster writes a folder of Parquet parts. Name one with --parts.")
    try:
        return (_run_on_cluster if args.parts else _run_here)(args, make_operation(), other_inputs)
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        raise UserError(
            "The command needs more memory than there is. Give it fewer --jobs, or save a large spreadsheet or JSON "
            "file as CSV or JSON Lines, which are read a row at a time."
        ) from error


def _saved_model(args: argparse.Namespace) -> "SavedModel":
    from legal_nlp.inference.operations import SavedModel

    if is_light_install():
        raise UnavailableError(f"A model needs the full install. {FULL_INSTALL}")
    from legal_nlp.training.steps.names import find_model

    return SavedModel(find_model(args.model, runs_folder()).absolute(), args.device, args.precision, args.trust_code)


def _names_documents(name: str) -> bool:
    """Return whether an argument that names no model is meant as documents, which may be mistyped or a table's row."""
    from legal_nlp.documents.formats import DOCUMENT_SUFFIXES, TABLE_SUFFIXES

    path = Path(name).expanduser()
    has_suffix = path.suffix.lower().partition("#")[0] in (*DOCUMENT_SUFFIXES, *TABLE_SUFFIXES, ".zip")
    return name == "-" or has_suffix or (path.exists() and not (path / "config.json").exists())


def _reader_model(args: argparse.Namespace, questions: Sequence[str]) -> "SavedModel | None":
    """Find `ask`'s model. Questions about fields need none, so for those it may be left out, or not be trained yet."""
    from legal_nlp.judgments.questions.answers import asks_for_field

    others = [question for question in questions if not asks_for_field(question)]
    try:
        model = _saved_model(args)
    except UnavailableError as error:
        is_document = _names_documents(args.model)
        is_recipe = (PROJECT / "conf/experiment" / f"{args.model}.yaml").is_file() and bool(args.documents)
        if others and is_document and not is_recipe:
            raise UserError(
                f"{others[0]} is not a question about a judgment's fields, so it needs a model. Name one before the "
                f"documents, as in: legal-nlp ask cjrc_best {args.model} ..."
            ) from error
        if others or not (is_document or is_recipe):
            raise
        if is_recipe:
            log.info("%s is not here, and is not needed: these questions are about the fields.", args.model)
        else:
            args.documents.insert(0, args.model)
        return None
    if not args.documents:
        raise UserError(f"{args.model} is the model. Name the documents after it.")
    return model


def extract(args: argparse.Namespace) -> int:
    from legal_nlp.inference.operations import ExtractFields

    if args.rows and not (args.csv or args.parquet or args.html or args.parts):
        raise UserError("--rows chooses the rows of a table. Give --csv, --parquet, --html or --parts with it.")
    return _run_batch(args, lambda: ExtractFields(args.rows or "documents", args.explain))


def ask(args: argparse.Namespace) -> int:
    from legal_nlp.inference.inputs import gather_questions
    from legal_nlp.inference.operations import Ask

    questions = gather_questions(args.question, args.questions)
    other_inputs = [args.questions] if args.questions else []
    return _run_batch(args, lambda: Ask(_reader_model(args, questions), tuple(questions)), other_inputs)


def summarize(args: argparse.Namespace) -> int:
    from legal_nlp.inference.operations import Summarize

    return _run_batch(args, lambda: Summarize(_saved_model(args)))


def text(args: argparse.Namespace) -> int:
    from legal_nlp.documents.collection import DocumentFinder, log_warnings
    from legal_nlp.text.escaping import one_line

    finder = DocumentFinder(args.column, ocr=args.ocr)
    documents = (log_warnings(raw.decode(args.ocr)) for raw in finder.read(finder.list_files([args.document])))
    first = list(islice(documents, 2))
    if not first:
        raise UserError(f"There is no document in {args.document}. Check the path.")
    if len(first) == 1 and first[0].error:
        raise UserError(first[0].error if first[0].failed else f"{first[0].name}: {first[0].error}.")
    failed = False
    for document in chain(first, documents):
        if document.failed:
            log.error("Error: %s", document.error)
            failed = True
        elif document.error:
            continue
        elif args.json:
            print(document.json_line({"text": document.text, "warnings": document.warnings}))
        elif len(first) == 1:
            print(document.text, end="")
        else:
            print("==>", one_line(f"{document.name} {document.id or ''}"), f"<==\n{document.text}\n")
    return int(failed)


def _positive(value: str) -> int:
    if not value.isdecimal() or not int(value):
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number above 0")
    return int(value)


def _add_reading(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--json", action="store_true", help="print a line of JSON for each result")
    column = "the column of a table that holds the text; give it for each section to join several"
    add("--column", action="append", default=[], metavar="NAME", help=column)
    add("--ocr", action="store_true", help="also read scanned pages and pictures (needs the ocr extra)")


def _add_batch(command: argparse.ArgumentParser, documents: str = "+") -> None:
    add = command.add_argument
    add("documents", nargs=documents, metavar="document", help=DOCUMENT)
    _add_reading(command)
    add("--csv", type=Path, metavar="FILE", help="also write a table of the results, and go on if interrupted")
    add("--parquet", type=Path, metavar="FILE", help="the same as Parquet, with typed columns")
    add("--html", type=Path, metavar="FILE", help="the same as a page that shows each result in its judgment")
    add("--jobs", type=_positive, default=1, metavar="N", help="the number of processes; the output is the same")
    add("--parts", type=Path, metavar="FOLDER", help="work with Dask, and write Parquet parts (needs the dask extra)")
    add("--scheduler", metavar="ADDRESS", help="with --parts: a Dask cluster to use in place of this machine")


def _add_model(command: argparse.ArgumentParser, description: str, documents: str) -> None:
    command.add_argument("model", help=description)
    _add_batch(command, documents)
    add_hardware(command)
    add_trust(command)


def add_commands(commands: Any) -> None:
    command = commands.add_parser("extract", help="read the court, parties, ruling and more from judgments; no model")
    _add_batch(command)
    rows = ["documents", "defendants", "awards"]
    command.add_argument("--rows", choices=rows, help="what a row of the table stands for (default: documents)")
    command.add_argument("--explain", action="store_true", help="also show the rule behind each section and field")
    command.set_defaults(run=extract)

    command = commands.add_parser("ask", help="answer questions about your documents")
    _add_model(command, f"{MODEL}. Questions about the court, the parties or the ruling need none", documents="*")
    command.add_argument("-q", "--question", action="append", default=[], help="give it once for each question")
    command.add_argument("--questions", type=Path, metavar="FILE", help="a text or Word file, or a table, of questions")
    command.set_defaults(run=ask)

    command = commands.add_parser("summarize", help="summarise your documents")
    _add_model(command, MODEL, documents="+")
    command.set_defaults(run=summarize)

    command = commands.add_parser("text", help="print a document's text, as the models get it")
    command.add_argument("document", help=DOCUMENT)
    _add_reading(command)
    command.set_defaults(run=text)
