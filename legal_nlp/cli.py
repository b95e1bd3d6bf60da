"""The command line. It parses and prints; each operation is a plain function that is imported when used."""

import argparse
import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from legal_nlp import __version__
from legal_nlp.errors import UserError
from legal_nlp.files import data_folder, to_json

log = logging.getLogger(__name__)

TASKS = "cjrc, cail2020, dureader or sfzy"


def _print_grid(header: Sequence[str], rows: Sequence[Sequence[Any]], labels: int = 1) -> None:
    from legal_nlp.tables.layout import Grid
    from legal_nlp.tables.writers import print_grid

    cells = [[f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    print_grid(Grid("", list(header), cells, labels))


def _table(args: argparse.Namespace) -> int:
    from legal_nlp.tables.spec import list_specs

    if args.list:
        _print_grid(["table", "what it shows"], [(name, spec.title) for name, spec in list_specs().items()], 2)
        return 0
    if args.name is None:
        raise UserError("Name a table. `legal-nlp table --list` shows them.")
    from legal_nlp.tables.reproduce import dry_run, reproduce
    from legal_nlp.tables.writers import print_table

    if args.dry_run:
        _print_grid(["row", "seed", "step", "state"], dry_run(args.name, args.overrides), 4)
        return 0
    table = reproduce(args.name, args.overrides)
    print_table(table)
    return 0 if table.succeeded else 1


def _score(args: argparse.Namespace) -> int:
    from legal_nlp.papers import find_task

    options = [option for option in ("words", "recall") if getattr(args, option)]
    scores = find_task(args.task).score_files(args.gold, args.predictions, options)
    summary = scores.summary()
    if scores.missing or scores.unexpected:
        log.warning("%d predictions are missing, and %d match no id.", scores.missing, scores.unexpected)
    if args.json:
        print(to_json(summary, indent=-1))
    else:
        columns = [*scores.metrics, "count"]
        parts = {"all": summary, **summary["subsets"]}
        _print_grid(["", *columns], [[name, *(part.get(c, "") for c in columns)] for name, part in parts.items()])
    return 0


def _predict(args: argparse.Namespace) -> int:
    from legal_nlp.training.evaluate import predict_file
    from legal_nlp.training.hardware import Hardware

    count = predict_file(args.model, args.input, args.output, Hardware.choose(args.device, args.precision))
    log.info("Wrote %d predictions to %s.", count, args.output)
    return 0


def _ensemble(args: argparse.Namespace) -> int:
    from legal_nlp.training.saved import save_ensemble

    save_ensemble(args.models, args.output)
    log.info("Wrote an ensemble of %d models to %s.", len(args.models), args.output)
    return 0


def _fetch(args: argparse.Namespace) -> int:
    from legal_nlp.data.downloads import fetch

    print(*fetch(args.name.lower(), data_folder()), sep="\n")
    return 0


def _check(args: argparse.Namespace) -> int:
    from legal_nlp.papers import find_task

    counts = find_task(args.task).check_file(args.file)
    if args.json:
        print(to_json(counts, indent=-1))
    else:
        _print_grid(["", "count"], list(counts.items()))
    return 0


def _parsers() -> tuple[argparse.ArgumentParser, argparse.ArgumentParser]:
    parser = argparse.ArgumentParser(
        prog="legal-nlp",
        description="Reproduce the tables of Chinese legal NLP papers, and use their models.",
        epilog="LEGAL_NLP_DATA is the data folder (default: data), LEGAL_NLP_RUNS the output folder (default: runs).",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("train", help="train one config, or a sweep with -m (a Hydra application)")

    table = commands.add_parser("table", help="run what a table still needs, and print it")
    table.add_argument("name", nargs="?", help="a table's name, or the path of your own YAML spec")
    table.add_argument("overrides", nargs="*", metavar="key=value", help="such as profile=cpu or seed=0,1,2")
    table.add_argument("--list", action="store_true", help="list the tables")
    table.add_argument("--dry-run", action="store_true", help="show the steps owed and reused, and run nothing")
    table.set_defaults(run=_table)

    score = commands.add_parser("score", help="score predictions as the organisers do")
    score.add_argument("task", help=TASKS)
    score.add_argument("gold", type=Path, help="the labelled file")
    score.add_argument("predictions", type=Path, help="a file in the official submission format")
    score.add_argument("--json", action="store_true", help="print unrounded JSON")
    score.add_argument("--words", action="store_true", help="sfzy: count words, not characters")
    score.add_argument("--recall", action="store_true", help="sfzy: give ROUGE-1 and ROUGE-2 as recalls")
    score.set_defaults(run=_score)

    predict = commands.add_parser("predict", help="write a saved model's predictions as a submission")
    predict.add_argument("model", type=Path, help="a saved model's folder")
    predict.add_argument("input", type=Path, help="a file in the task's format, labelled or not")
    predict.add_argument("-o", "--output", type=Path, required=True, help="the file to write")
    predict.add_argument("--device", choices=["auto", "cpu", "gpu"], default="auto")
    predict.add_argument("--precision", choices=["auto", "fp32", "bf16", "fp16"], default="auto")
    predict.set_defaults(run=_predict)

    ensemble = commands.add_parser("ensemble", help="join saved models into one that averages their probabilities")
    ensemble.add_argument("models", type=Path, nargs="+", metavar="MODEL", help="a saved model's folder")
    ensemble.add_argument("-o", "--output", type=Path, required=True, help="the folder to make")
    ensemble.set_defaults(run=_ensemble)

    data = commands.add_parser("data", help="fetch or check data").add_subparsers(required=True, metavar="ACTION")
    fetch = data.add_parser("fetch", help="download a data set into LEGAL_NLP_DATA")
    fetch.add_argument(
        "name",
        help="cjrc, cjrc-train, cmrc2018, dureader-robust, cail2020, dureader, dureader-full, sfzy; "
        "with no download: demo, demo-cail2020, demo-dureader, demo-sfzy",
    )
    fetch.set_defaults(run=_fetch)
    check = data.add_parser("check", help="read a file, and count what it holds")
    check.add_argument("task", help=TASKS)
    check.add_argument("file", type=Path)
    check.add_argument("--json", action="store_true", help="print JSON")
    check.set_defaults(run=_check)
    return parser, table


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["train"]:
        from legal_nlp.training.app import main as train

        train(arguments[1:])
        return 0
    parser, table = _parsers()
    # Flags may stand between overrides, which argparse allows only outside sub-commands.
    args = table.parse_intermixed_args(arguments[1:]) if arguments[:1] == ["table"] else parser.parse_args(arguments)
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("legal_nlp").setLevel(logging.INFO)
    return args.run(args)


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments))
    except (UserError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from the last checkpoint.", file=sys.stderr)
        return 130
