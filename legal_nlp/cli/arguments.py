"""The commands' arguments."""

import argparse
from pathlib import Path

from legal_nlp import __version__
from legal_nlp.cli import commands as run
from legal_nlp.cli import documents, export, research
from legal_nlp.cli.shared import MODEL, add_hardware, add_trust

TASKS = "cjrc, cail2020, dureader or sfzy"


def parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """Return the program's parser, and by name those of the commands whose flags may stand among their arguments."""
    parser = argparse.ArgumentParser(
        prog="legal-nlp",
        description="Reproduce the tables of Chinese legal NLP papers, and use their models.",
        epilog="LEGAL_NLP_DATA is the data folder (default: data), LEGAL_NLP_RUNS the output folder (default: runs).",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("train", help="train one config, or a sweep with -m (a Hydra application)")
    research.add_commands(commands)

    table = commands.add_parser("table", help="run what a table still needs, and print it")
    table.add_argument(
        "name", nargs="?", help="a table's name, several with commas, `all`, or the path of your own YAML spec"
    )
    table.add_argument("overrides", nargs="*", metavar="key=value", help="such as profile=cpu or seed=0,1,2")
    table.add_argument("--list", action="store_true", help="list the tables")
    table.add_argument(
        "--dry-run",
        action="store_true",
        help="show the steps that are pending and those that are reused, and run nothing",
    )
    how = table.add_mutually_exclusive_group().add_argument
    how("--preflight", action="store_true", help="try each kind of step briefly, estimate the cost, and keep nothing")
    how("--recorded", action="store_true", help="show the recorded results, with no data, model or training")
    how("--with-recorded", action="store_true", help="train only the rows and seeds that have no recorded result")
    how("--record", action="store_true", help="as --with-recorded, and add the rest to ./experiments/results/")
    stand_ins = "with --preflight: random weights and fictional data take the place of what is not on this machine"
    table.add_argument("--stand-ins", action="store_true", help=stand_ins)
    table.add_argument("--tex", type=Path, metavar="FILE", help="also write the LaTeX; several tables go side by side")
    table.set_defaults(run=run.table)

    dashboard = commands.add_parser("dashboard", help="build a table's wandb workspace, and save it if logged in")
    dashboard.add_argument("name", help="a table's name, or the path of your own YAML spec")
    dashboard.add_argument("overrides", nargs="*", metavar="key=value", help="such as profile=cpu")
    dashboard.set_defaults(run=run.dashboard)
    for command in (table, dashboard):
        command.add_argument("--config-dir", metavar="FOLDER", help="your own configs, laid out as conf/ is")

    runs = commands.add_parser("runs", help="show what the runs folder holds")
    runs.add_argument("--free", action="store_true", help="delete the cache, and the steps that no table or name needs")
    runs.add_argument("--yes", action="store_true", help="do not ask first")
    runs.set_defaults(run=run.runs)

    documents.add_commands(commands)

    commands.add_parser("models", help="list the finished models by name").set_defaults(run=run.models)

    score = commands.add_parser("score", help="score predictions as the organisers do")
    score.add_argument("task", help=TASKS)
    score.add_argument("gold", type=Path, help="the labelled file")
    score.add_argument("predictions", type=Path, help="the official submission format, or JSON of {id: answer}")
    score.add_argument("--json", action="store_true", help="print unrounded JSON")
    score.add_argument("--words", action="store_true", help="sfzy: count words, not characters")
    score.add_argument("--recall", action="store_true", help="sfzy: give ROUGE-1 and ROUGE-2 as recalls")
    score.set_defaults(run=run.score)

    predict = commands.add_parser("predict", help="write a saved model's predictions as a submission")
    predict.add_argument("model", help=MODEL)
    predict.add_argument("input", type=Path, help="a file in the task's format, labelled or not")
    predict.add_argument("-o", "--output", type=Path, required=True, help="the file to write")
    add_hardware(predict)
    add_trust(predict)
    predict.set_defaults(run=run.predict)

    ensemble = commands.add_parser("ensemble", help="join saved models into one that averages their probabilities")
    ensemble.add_argument("models", nargs="+", metavar="MODEL", help=MODEL)
    ensemble.add_argument("-o", "--output", type=Path, required=True, help="the folder to make")
    add_trust(ensemble)
    ensemble.set_defaults(run=run.ensemble)

    export.add_command(commands)

    data = commands.add_parser("data", help="fetch or check data").add_subparsers(required=True, metavar="ACTION")
    fetch = data.add_parser("fetch", help="download a data set into LEGAL_NLP_DATA")
    fetch.add_argument(
        "name",
        help="cjrc, cjrc-train, cmrc2018, dureader-robust, cail2020, cail2021, dureader, dureader-full, sfzy, "
        "sfzy-abridged, sfzy-small, judge, elements; "
        "with no download: demo, demo-cail2020, demo-dureader, demo-sfzy",
    )
    fetch.add_argument(
        "--mirror",
        metavar="URL",
        help="download from a copy of the data folder, or through a proxy such as https://HOST/{url}",
    )
    fetch.set_defaults(run=run.fetch)
    check = data.add_parser("check", help="count what a file holds, show how its labels are read, list bad records")
    check.add_argument("task", help=TASKS)
    check.add_argument("file", type=Path, help="in the task's official format, or any that own_data takes")
    check.add_argument("--json", action="store_true", help="print JSON")
    check.set_defaults(run=run.check)
    return parser, {name: commands.choices[name] for name in ("table", *documents.MIXED)}
