"""The command line. It parses and prints; each operation is a plain function elsewhere."""

import io
import logging
import sys
from collections.abc import Sequence

from legal_nlp.cli import research
from legal_nlp.cli.arguments import parsers
from legal_nlp.cli.process import prepare_process
from legal_nlp.errors import FULL_INSTALL, Stopped, UserError, escape_controls, exhaustion, is_light_install
from legal_nlp.signals import stopping


class _EscapingFormatter(logging.Formatter):
    """Keeps the control codes in a file's name or a column's from reaching the terminal."""

    def format(self, record: logging.LogRecord) -> str:
        return escape_controls(super().format(record), keep="\n\t")


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["train"]:
        return research.train(arguments[1:])
    parser, mixed = parsers()
    if arguments and arguments[0] in mixed:  # argparse mixes flags and lists only outside sub-commands
        args = mixed[arguments[0]].parse_intermixed_args(arguments[1:])
    else:
        args = parser.parse_args(arguments)
    handler = logging.StreamHandler()
    handler.setFormatter(_EscapingFormatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("legal_nlp").setLevel(logging.INFO)
    return args.run(args)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code. A user's mistake is printed without a traceback."""
    prepare_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, since results are Chinese
    try:
        with stopping():
            code = _run(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
        return code
    except BrokenPipeError:
        from legal_nlp.progress import discard_standard_output

        discard_standard_output()
        return 0
    except ModuleNotFoundError as error:
        if not is_light_install():
            raise
        print(f"Error: This command needs {error.name}. {FULL_INSTALL}", file=sys.stderr)
        return 1
    except (UserError, OSError, MemoryError) as error:
        print(escape_controls(f"Error: {exhaustion(error) or error}", keep="\n\t"), file=sys.stderr)
        return 1
    except Stopped as stop:
        print("Stopped. Training goes on from its last checkpoint when you run it again.", file=sys.stderr)
        return 128 + stop.signal_number
