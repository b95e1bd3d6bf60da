"""The commands `train`, `compare` and `errors`."""

import argparse
import logging
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from legal_nlp.errors import UserError

if TYPE_CHECKING:
    from legal_nlp.tables.table import Table
    from legal_nlp.training.steps.sweeps import SweepLog

log = logging.getLogger(__name__)
RUN = "a model's name, or the folder that `legal-nlp train` prints"


def _print(tables: "Sequence[Table]") -> None:
    from legal_nlp.tables.render.terminal import print_table

    for table in tables:
        print()
        print_table(table)


def _end_sweep(notes: "SweepLog") -> None:
    from legal_nlp.tables.compare import compare_sweep

    try:
        _print(compare_sweep(notes))
    except UserError as error:  # the sweep's own result stands
        log.warning("Its runs could not be compared. %s", error)
    if best := notes.best():
        print(f"\nThe best trial has {best.metric} {best.value:.2f}.\nbest {shlex.join(best.overrides)}")


def train(arguments: Sequence[str]) -> int:
    """Run a job or a sweep. A sweep ends by comparing the runs that finished, even if another failed."""
    from legal_nlp.training.launch import app
    from legal_nlp.training.steps.sweeps import new_sweep_id

    if not app.is_sweep(arguments):
        app.main(arguments)
        return 0
    failure, sweep = None, new_sweep_id()
    try:
        app.main(arguments, sweep)
    except Exception as error:
        failure = error
    if (notes := app.sweep_log_of(arguments, sweep)).finished():
        _end_sweep(notes)
    if failure:
        raise failure
    return 0


def compare(args: argparse.Namespace) -> int:
    from legal_nlp.tables import compare
    from legal_nlp.tables.render.files import write_latex

    tables = compare.compare(args.runs)
    _print(tables)
    if args.tex:
        write_latex(tables, args.tex)
    return 0


def errors(args: argparse.Namespace) -> int:
    from legal_nlp.tables.predictions import write_errors
    from legal_nlp.tables.render.layout import confusion_grid
    from legal_nlp.tables.render.terminal import print_grid

    predictions = write_errors(args.model, args.output, args.split)
    if confusion := confusion_grid("Answer types", predictions.type_counts()):
        print_grid(confusion)
    log.info("Wrote %d questions to %s, the lowest %s first.", len(predictions.scores), args.output, predictions.metric)
    return 0


def add_commands(commands: Any) -> None:
    command = commands.add_parser("compare", help="make a table of finished runs, with intervals against the first")
    command.add_argument(
        "runs",
        nargs="*",
        metavar="RUN",
        help=f"{RUN}, or another system's file of predictions; by default, the last sweep's runs",
    )
    command.add_argument("--tex", type=Path, metavar="FILE", help="also write the LaTeX table to this file")
    command.set_defaults(run=compare)

    command = commands.add_parser("errors", help="write a run's questions and answers as a CSV, the worst first")
    command.add_argument("model", metavar="RUN", help=RUN)
    command.add_argument("-o", "--output", type=Path, default=Path("errors.csv"), help="default: errors.csv")
    command.add_argument("--split", choices=["validation", "test"], default="validation")
    command.set_defaults(run=errors)
