"""The command that writes a reader in a format that runs without legal-nlp."""

import argparse
import logging
from functools import partial
from pathlib import Path
from typing import Any

from legal_nlp.cli.shared import MODEL, add_trust
from legal_nlp.errors import UserError
from legal_nlp.files import runs_folder

log = logging.getLogger(__name__)


def _labelled_judgments(args: argparse.Namespace) -> list[Any]:
    """Return the judgments of `--data`, or else those that the model was validated on."""
    from legal_nlp.data import cjrc
    from legal_nlp.data.simple import is_simple
    from legal_nlp.tables.stored import StoredRun

    if args.data:
        return cjrc.from_simple(args.data) if is_simple(args.data) else cjrc.read_gold(args.data)
    try:
        return StoredRun.find(args.model, runs_folder()).records("validation", with_noise=False)
    except UserError as error:
        raise UserError(
            "That format has no match embedding, and the model's validation data is not at hand to measure the loss "
            f"on. Give a labelled file with --data FILE, or give --format onnx.\n{error}"
        ) from error


def export(args: argparse.Namespace) -> int:
    from legal_nlp.inference.export import export

    left_out = export(args.model, args.format, args.output, args.trust_code, partial(_labelled_judgments, args))
    log.info("Wrote %s. Its README.md shows how to run it.", args.output)
    print("This format leaves out:", *left_out, sep="\n- ")
    return 0


def add_command(commands: Any) -> None:
    command = commands.add_parser("export", help="write a reader for transformers, or as ONNX")
    command.add_argument("model", type=Path, help=MODEL)
    command.add_argument("--format", choices=["transformers", "onnx"], type=str.lower, required=True)
    command.add_argument("-o", "--output", type=Path, required=True, help="the folder to make")
    command.add_argument(
        "--data",
        type=Path,
        metavar="FILE",
        help="labelled questions to measure the loss of a match embedding on; by default the validation split",
    )
    add_trust(command)
    command.set_defaults(run=export)
