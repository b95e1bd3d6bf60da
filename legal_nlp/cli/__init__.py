"""The command line. It parses and prints; each operation is a plain function elsewhere."""

import io
import logging
import sys
from collections.abc import Sequence

from legal_nlp.cli import research
from legal_nlp.cli.arguments import parsers
from legal_nlp.cli.process import prepare_process
from legal_nlp.errors import Stopped, UserError, exhaustion
from legal_nlp.signals import stopping


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["train"]:
        return research.train(arguments[1:])
    parser, mixed = parsers()
    own = mixed.get("".join(arguments[:1]))  # argparse mixes flags and lists only outside sub-commands
    args = own.parse_intermixed_args(arguments[1:]) if own else parser.parse_args(arguments)
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("legal_nlp").setLevel(logging.INFO)
    return args.run(args)


def main(arguments: Sequence[str] | None = None) -> int:
    prepare_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, since results are Chinese
    try:
        with stopping():
            return _run(list(sys.argv[1:] if arguments is None else arguments))
    except (UserError, OSError) as error:
        print(f"Error: {exhaustion(error) or error}", file=sys.stderr)
        return 1
    except Stopped as stop:
        print("Stopped. Training goes on from its last checkpoint when you run it again.", file=sys.stderr)
        return 128 + stop.signal_number
