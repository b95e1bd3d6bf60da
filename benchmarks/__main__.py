"""python -m benchmarks [--rounds N] [--only PART] [key=value ...]"""

import argparse
import logging
import sys
from collections.abc import Callable
from typing import Any

from benchmarks import ask, batching, commands, documents, graphs, reader, streaming, waiting
from legal_nlp.errors import UserError
from legal_nlp.files import to_json

# Each part prints its tables, and returns its results for the last line of output.
PARTS: dict[str, Callable[[argparse.Namespace], dict[str, Any]]] = {
    "reader": lambda args: reader.report(args.overrides, args.rounds, args.deep),
    "ask": lambda args: ask.report(args.model or "cjrc_fast", args.rival, args.overrides),
    "answers": lambda args: ask.report_alone(args.model or "cjrc_fast", args.exported, args.overrides),
    "graphs": lambda args: graphs.report(args.overrides, args.rounds),
    "batching": lambda args: batching.report(args.overrides),
    "commands": lambda args: commands.report(args.overrides, args.rounds),
    "waiting": lambda args: waiting.report(args.overrides),
    "streaming": lambda args: streaming.report(args.overrides),
}


def _measure(args: argparse.Namespace) -> dict[str, Any]:
    if args.only:
        return PARTS[args.only](args)
    if args.model:
        return documents.report(args.model, args.overrides, args.rounds)
    results = PARTS["reader"](args)
    for name in ("ask", "graphs", "batching", "commands", "waiting"):
        try:
            results |= PARTS[name](args)
        except UserError as error:  # one part's missing data or model should not lose the others' results
            print(f"The part {name} was not measured: {error}", file=sys.stderr)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="See docs/speed.md.")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="such as trainer=cpu or precision=fp32")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 100), metavar="N", help="timed rounds")
    parser.add_argument("--deep", type=int, default=12, metavar="N", help="the deeper encoder's layers; 0 skips it")
    parser.add_argument("--only", choices=PARTS, help="by default, all but answers and streaming")
    parser.add_argument(
        "--model", help="with --only ask or answers, our reader; alone, a model to time on one document"
    )
    parser.add_argument("--rival", default="cjrc_best", help="the reader that ONNX Runtime runs in --only ask")
    parser.add_argument("--exported", action="store_true", help="in --only answers, time the reader's ONNX export")
    args = parser.parse_intermixed_args()
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("legal_nlp.progress").setLevel(logging.INFO)
    try:
        print(to_json(_measure(args), indent=-1))
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
