"""The commands on tables, runs and data. Each imports and calls a plain function, prints, and returns the exit code."""

import argparse
import logging
import os
import shlex
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from legal_nlp.errors import UserError, escape_controls
from legal_nlp.files import data_folder, runs_folder, to_json

if TYPE_CHECKING:
    from legal_nlp.metrics.scores import Scores
    from legal_nlp.tables.table import Table

log = logging.getLogger(__name__)


def _print_grid(header: Sequence[str], rows: Sequence[Sequence[Any]], labels: int = 1) -> None:
    from legal_nlp.tables.render.layout import Grid
    from legal_nlp.tables.render.terminal import print_grid

    cells = [[f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    print_grid(Grid("", list(header), cells, labels))


def _overrides(args: argparse.Namespace) -> list[str]:
    from legal_nlp.training.config import config_dir

    return [*args.overrides, config_dir(args.config_dir)] if args.config_dir else args.overrides


def _one_table(name: str, args: argparse.Namespace) -> "Table | None":
    """Make, print and return one table. A dry run makes none."""
    from legal_nlp.tables.recorded import recorded_tables, show_recorded
    from legal_nlp.tables.render.terminal import print_demo_summary, print_table
    from legal_nlp.tables.reproduce import dry_run, reproduce, requirements
    from legal_nlp.tables.spec import SPECS
    from legal_nlp.tables.table import table_in

    overrides = _overrides(args)
    if args.dry_run:
        _print_grid(["row", "seed", "step", "state"], dry_run(name, overrides, args.with_recorded or args.record), 4)
        print(*requirements(name, overrides), sep="\n")
        return None
    if args.recorded:
        made = show_recorded(name, args.overrides)
    else:
        made = reproduce(name, overrides, args.with_recorded, args.record)
    is_a_papers = made.source and made.panels and (SPECS / f"{made.name}.yaml").is_file()
    if is_a_papers and made.fictional and made.profile == "demo":
        folder = recorded_tables().get(made.name)
        print_demo_summary(made, table_in(folder) if folder else None)
    else:
        print_table(made)
    return made


def _preflight(names: Sequence[str], args: argparse.Namespace) -> int:
    from legal_nlp.tables.preflight import preflight
    from legal_nlp.tables.render.terminal import print_grid
    from legal_nlp.training.launch.hardware import keep_freed_memory

    keep_freed_memory()
    failed = False
    for report in preflight(names, _overrides(args), args.stand_ins):
        print_grid(report.rows)
        print(*(f"- {line}" for line in [*report.notes, *report.problems]), "", sep="\n", flush=True)
        failed |= bool(report.problems)
    return int(failed)


def table(args: argparse.Namespace) -> int:
    from legal_nlp.tables.render.files import check_latex_output, write_latex
    from legal_nlp.tables.spec import list_specs

    if args.list:
        _print_grid(["table", "what it shows"], [(name, spec.title) for name, spec in list_specs().items()], 2)
        return 0
    if args.name is None:
        raise UserError("Name a table, or `all`. `legal-nlp table --list` shows them.")
    if args.dry_run and (args.preflight or args.recorded):
        raise UserError("--preflight and --recorded keep no steps. Give either without --dry-run.")
    if args.stand_ins and not args.preflight:
        raise UserError("--stand-ins is for --preflight alone, since they give no scores. Give both, or neither.")
    if args.tex and (args.dry_run or args.preflight):
        raise UserError("--dry-run and --preflight give no scores. Give either without --tex.")
    if args.tex:
        check_latex_output(args.tex)
    names = list(list_specs()) if args.name.lower() == "all" else [args.name]
    if "," in args.name and not os.path.exists(args.name):  # noqa: PTH110 (a Path raises for a long name)
        names = args.name.split(",")
    if args.preflight:
        return _preflight(names, args)
    tables = {}
    for name in names:
        if len(names) > 1:
            print(f"\n== {name} ==", flush=True)
        if made := _one_table(name, args):
            tables[name] = made
    unfinished = [name for name, made in tables.items() if not made.succeeded]
    if args.tex and unfinished:
        log.error("%s is not written, since it would lack rows.", args.tex)
    elif args.tex:
        write_latex(list(tables.values()), args.tex)
    if unfinished and len(names) > 1:
        log.error("Tables with a failed row, or with none that ran: %s.", ", ".join(unfinished))
    return int(bool(unfinished))


def _with_intervals(scores: "Scores") -> dict[str, Any]:
    from legal_nlp.tables.scoring import intervals

    return scores.summary() | {"intervals": intervals(scores)}


def _print_scores(summary: dict[str, Any], metrics: Sequence[str]) -> None:
    def cell(part: dict[str, Any], metric: str, subset: str) -> str:
        if metric not in part:
            return ""
        low, high = summary["intervals"][f"{metric}/{subset}" if subset else metric]
        return f"{part[metric]:.2f} [{low:.1f}, {high:.1f}]"

    parts = {"": summary, **summary["subsets"]}
    rows = [[name or "all", *(cell(part, m, name) for m in metrics), part["count"]] for name, part in parts.items()]
    _print_grid(["", *metrics, "count"], rows)


def score(args: argparse.Namespace) -> int:
    from legal_nlp.metrics.audit import MISSING, UNKNOWN, Audit
    from legal_nlp.papers import find_task
    from legal_nlp.tables.scoring import score_file

    options = [option for option in ("words", "recall") if getattr(args, option)]
    scored = score_file(find_task(args.task), args.gold, args.predictions, options)
    for sentence in Audit({MISSING: scored.missing_ids, UNKNOWN: scored.unexpected_ids}).sentences():
        log.warning("%s", escape_controls(sentence))
    summary = _with_intervals(scored.official)
    summary |= {"missing_ids": scored.missing_ids, "unexpected_ids": scored.unexpected_ids}
    if scored.understood:
        summary["understood"] = _with_intervals(scored.understood) | {"answers": scored.answers_in_words}
    if args.json:
        print(to_json(summary, indent=-1))
        return 0
    print("The official scores, with 95% intervals over documents:")
    _print_scores(summary, scored.official.metrics)
    if scored.understood:
        print(f"\nAnswers in words such as 是, 否 or 无法回答: {scored.answers_in_words}. With those understood:")
        _print_scores(summary["understood"], scored.understood.metrics)
    return 0


def predict(args: argparse.Namespace) -> int:
    from legal_nlp.inference.submission import predict_file
    from legal_nlp.training.launch.hardware import Hardware

    hardware = Hardware.choose(args.device, args.precision)
    hardware.take_over_process()
    count = predict_file(args.model, args.input, args.output, hardware, args.trust_code)
    log.info("Wrote %d predictions to %s.", count, args.output)
    return 0


def ensemble(args: argparse.Namespace) -> int:
    from legal_nlp.training.saved import save_ensemble

    save_ensemble(args.models, args.output, args.trust_code)
    log.info("Wrote an ensemble of %d models to %s.", len(args.models), args.output)
    return 0


def fetch(args: argparse.Namespace) -> int:
    from legal_nlp.data import downloads

    print(*downloads.fetch(args.name.lower(), data_folder(), mirror=args.mirror), sep="\n")
    return 0


def check(args: argparse.Namespace) -> int:
    from legal_nlp.data import checking
    from legal_nlp.papers import find_task
    from legal_nlp.text.escaping import one_line

    report = checking.check(find_task(args.task), args.file)
    counts = report.counts | ({"bad_records": len(report.problems)} if report.problems else {})
    if args.json:
        labels = {} if report.labels is None else {"labels": [group._asdict() for group in report.labels]}
        print(to_json(counts | labels, indent=-1))
    else:
        _print_grid(["", "count"], list(counts.items()))
        if report.labels:
            rows = [(one_line(group.written) or "(empty)", *group[1:]) for group in report.labels]
            _print_grid(["label", "understood as", "rows", "first row"], rows, 2)
    if report.problems:
        official = "Training leaves them out, and scoring refuses the file."
        raise UserError(
            "\n".join(
                [f"{args.file} has bad records. {official if report.labels is None else 'Fix each.'}", *report.problems]
            )
        )
    return 0


def models(args: argparse.Namespace) -> int:
    from legal_nlp.training.steps.names import named_models

    runs = runs_folder()
    if not (names := named_models(runs)):
        log.info("%s has no named model yet. `legal-nlp train` and `legal-nlp table` make them.", runs)
        return 0
    _print_grid(["name", "profile", "folder"], [(n.name, n.profile, n.folder(runs)) for n in names], 3)
    return 0


def dashboard(args: argparse.Namespace) -> int:
    from legal_nlp.tables.render import dashboard

    made = dashboard.dashboard(args.name, _overrides(args))
    runs, panels = shlex.quote(str(made.runs)), sum(len(section.panels) for section in made.workspace.sections)
    if made.url:
        print(made.url)
        log.info("Runs that were made offline appear there after: wandb sync %s/offline-run-*", runs)
        return 0
    print(
        f"The workspace has {panels} panels. It is not saved, since you are not logged in to wandb.",
        f"To look at the offline runs now:  wandb leet {runs}",
        f"To put them online:               wandb login && wandb sync {runs}/offline-run-*",
        "Then run this command again.",
        sep="\n",
    )
    return 0


def runs(args: argparse.Namespace) -> int:
    from legal_nlp.tables.cleanup import free, survey

    folder = runs_folder()
    kept, spare = survey(folder)
    rows = [(usage.name, len(usage.folders) or "", f"{usage.size / 1e6:,.0f}") for usage in [*kept, spare]]
    _print_grid([str(folder), "steps", "MB"], rows)
    if not args.free:
        return 0
    print("To delete: cache/", *(step.name for step in spare.folders), sep="\n  ")
    if not args.yes:
        print("Delete them? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UserError("Nothing was deleted. To keep a model, train it again with name=NAME: it is only named.")
    free(folder, spare.folders)
    return 0
