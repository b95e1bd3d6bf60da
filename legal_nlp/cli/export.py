"""The command that writes a reader in a form that runs without legal-nlp."""

import argparse
import logging
from pathlib import Path
from typing import Any

from legal_nlp.cli.shared import MODEL, add_trust

log = logging.getLogger(__name__)


def export(args: argparse.Namespace) -> int:
    from legal_nlp.inference.export import export

    left_out = export(args.model, args.format, args.output, args.trust_code)
    log.info("Wrote %s. Its README.md shows how to run it.", args.output)
    print("This form leaves out:", *left_out, sep="\n- ")
    return 0


def add_command(commands: Any) -> None:
    command = commands.add_parser("export", help="write a reader for transformers, or as ONNX")
    command.add_argument("model", type=Path, help=MODEL)
    command.add_argument("--format", choices=["transformers", "onnx"], type=str.lower, required=True)
    command.add_argument("-o", "--output", type=Path, required=True, help="the folder to make")
    add_trust(command)
    command.set_defaults(run=export)
