"""The command line. It parses and prints; each operation is a plain function elsewhere."""

import logging
import sys
from collections.abc import Sequence

from legal_nlp.cli.arguments import parsers
from legal_nlp.errors import UserError


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["train"]:
        from legal_nlp.training.app import main as train

        train(arguments[1:])
        return 0
    parser, mixed = parsers()
    own = mixed.get("".join(arguments[:1]))  # argparse mixes flags and lists only outside sub-commands
    args = own.parse_intermixed_args(arguments[1:]) if own else parser.parse_args(arguments)
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("legal_nlp").setLevel(logging.INFO)
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    return args.run(args)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments))
    except (UserError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. Training goes on from its last checkpoint when you run it again.", file=sys.stderr)
        return 130
