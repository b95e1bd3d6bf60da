"""The commands that read users' documents."""

import argparse
import logging
from pathlib import Path
from typing import Any

from legal_nlp.cli.shared import MODEL, add_hardware

log = logging.getLogger(__name__)
DOCUMENT = "a .txt, .docx, .doc, .pdf or .html file, or - for standard input"
MIXED = ("ask", "summarize")  # their flags may stand among the documents


def _read_documents(args: argparse.Namespace, questions: list[str]) -> int:
    """With no questions, summarise them."""
    from legal_nlp.inference import batch, display, inputs

    documents = inputs.documents_of(args.documents)
    if args.csv:
        batch.check_sheet(args.csv)
    from legal_nlp.inference.model import load

    model, done = load(args.model, args.device, args.precision), []
    for outcome in batch.outcomes(documents, lambda t: model.ask(t, questions) if questions else [model.summarize(t)]):
        if outcome.error:
            log.error("Error: %s", outcome.error)
        elif args.json:
            print(*outcome.json_lines(), sep="\n", flush=True)
        else:
            display.show(outcome)
        done.append(outcome)
    if args.csv:
        batch.write_sheet(args.csv, questions, done)
        log.info("Wrote %s.", args.csv)
    if (failed := sum(bool(outcome.error) for outcome in done)) and len(done) > 1:
        log.error("%d of %d documents could not be read.", failed, len(done))
    return int(failed > 0)


def ask(args: argparse.Namespace) -> int:
    from legal_nlp.inference.inputs import questions_of

    return _read_documents(args, questions_of(args.question, args.questions))


def summarize(args: argparse.Namespace) -> int:
    return _read_documents(args, [])


def text(args: argparse.Namespace) -> int:
    from legal_nlp.inference.inputs import text_of

    print(text_of(args.document), end="")
    return 0


def _documents(command: argparse.ArgumentParser) -> None:
    command.add_argument("model", help=MODEL)
    command.add_argument("documents", nargs="+", metavar="document", help=f"a folder, or {DOCUMENT}")
    command.add_argument("--json", action="store_true", help="print a line of JSON for each result")
    command.add_argument("--csv", type=Path, metavar="FILE", help="also write a row for each document, for Excel")
    add_hardware(command)


def add_commands(commands: Any) -> None:
    command = commands.add_parser("ask", help="answer questions about your documents")
    _documents(command)
    command.add_argument("-q", "--question", action="append", default=[], help="give it once for each question")
    command.add_argument("--questions", type=Path, metavar="FILE", help="a text file with a question on each line")
    command.set_defaults(run=ask)

    command = commands.add_parser("summarize", help="summarise your documents")
    _documents(command)
    command.set_defaults(run=summarize)

    command = commands.add_parser("text", help="print a document's text, as the models get it")
    command.add_argument("document", help=DOCUMENT)
    command.set_defaults(run=text)
