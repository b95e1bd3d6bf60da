"""Recorded results: a table's `table.json` with each row's and seed's per-question scores, kept in git.

They lie in experiments/results/NAME, under the working folder or else in the package.
"""

import logging
import lzma
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from legal_nlp.errors import UserError, unknown
from legal_nlp.files import PROJECT, check_format, json_sha256, replacing, runs_folder, write_json, write_text
from legal_nlp.tables.folders import table_in
from legal_nlp.tables.render.files import publish
from legal_nlp.tables.render.markdown import to_markdown
from legal_nlp.tables.spec import Place, columns_of, find_spec
from legal_nlp.tables.statistics import Estimate, judge, measure
from legal_nlp.tables.stored import Result
from legal_nlp.tables.sweep import Sweep, on_gpu_nodes
from legal_nlp.tables.table import Table
from legal_nlp.training.launch.machine import best_precision
from legal_nlp.training.launch.sweep import finished
from legal_nlp.training.recipe import PRECISIONS
from legal_nlp.training.steps.plan import plan_in_precision

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
RESULTS = Path("experiments", "results")
Results = Mapping[str, Mapping[int, Result]]  # by row and seed


class _Versioned(Struct):
    format_version: int


class _Record(_Versioned):
    row: str
    seed: int
    result: Result


def recorded_tables() -> dict[str, Path]:
    """Their folders, by name."""
    files = (file for root in (PROJECT, Path()) for file in sorted((root / RESULTS).glob("*/table.json")))
    return {file.parent.name: file.parent for file in files}


def _read(path: Path) -> _Record:
    try:
        content = lzma.decompress(path.read_bytes())
        check_format(path, msgspec.json.decode(content, type=_Versioned).format_version, FORMAT_VERSION)
        return msgspec.json.decode(content, type=_Record)
    except (lzma.LZMAError, msgspec.DecodeError) as error:
        raise UserError(f"{path} is damaged: {error}\nRestore it from git, or delete it.") from error


def results_in(folder: Path) -> Results:
    found: dict[str, dict[int, Result]] = {}
    for record in map(_read, sorted(folder.glob("scores/*.json.xz"))):
        found.setdefault(record.row, {})[record.seed] = record.result
    return found


def every_result() -> Iterator[Result]:
    folders = (folder for root in (PROJECT, Path()) for folder in sorted((root / RESULTS).glob("*/")))
    for folder in dict.fromkeys(map(Path.resolve, folders)):
        yield from (result for seeds in results_in(folder).values() for result in seeds.values())


def write_record(table: Table, results: Results) -> None:
    """A file for each row and seed, so that those from different machines merge."""
    folder = RESULTS / table.name
    for row, seeds in results.items():
        for seed, result in seeds.items():
            stem = f"{re.sub('[^a-z0-9]+', '-', row.lower()).strip('-')[:40]}-{json_sha256(row)[:4]}-seed{seed}"
            with replacing(folder / "scores" / f"{stem}.json.xz") as scratch:
                scratch.write_bytes(lzma.compress(msgspec.json.encode(_Record(FORMAT_VERSION, row, seed, result))))
    earlier = table_in(folder)
    done = {row.name for row in earlier.rows if row.status == "done"} if earlier else set()
    lost = done & {row.name for row in table.rows if row.status != "done"}
    if earlier and (lost or len(earlier.seeds) > len(table.seeds)):
        log.info("Recorded the scores in %s. Its table.json stays until they cover as many rows and seeds.", folder)
        return
    write_json(folder / "table.json", table := structs.replace(table, recorded={}, overrides=[]))
    write_text(folder / "table.md", to_markdown(table))
    if table.plots:
        from legal_nlp.tables.render.plots import write_plots

        write_plots(table, folder)
    log.info("Recorded the table in %s.", folder)


def _rebuilt(table: Table, results: Results) -> Table:
    """As it is, unless the scores of all its steps are there."""
    steps = {step for seeds in results.values() for result in seeds.values() for step in result.spent}
    if not results or not table.steps <= steps:
        return table
    rows, columns = [], list(columns_of(table.panels).values())
    estimates: dict[Place, Estimate] = {}
    for row in table.rows:
        if row.status == "done":
            row, found = measure(row.name, row.published, columns, {s: results[row.name][s] for s in row.seeds})
            estimates |= found
        rows.append(row)
    claims = [judge(claim, estimates, real_data=table.profile != "demo") for claim in table.claims]
    return structs.replace(table, rows=rows, claims=claims)


def show_recorded(name: str | Path, overrides: Sequence[str] = ()) -> Table:
    """A recorded table, from its per-question scores where it has them. It needs no data, model or training."""
    tables = recorded_tables()
    name, spec = find_spec(name) if Path(name).suffix.lower() in (".yaml", ".yml") else (str(name), None)
    if (folder := tables.get(name) or tables.get(name.lower())) is None:
        raise unknown("recorded table", name, tables)
    table = table_in(folder)
    assert table is not None
    for override in set(overrides) - {f"profile={table.profile}"}:
        raise UserError(
            f"{name} was recorded with profile={table.profile}, and --recorded cannot apply {override}. "
            "Leave that out, or give --with-recorded to train what the record lacks."
        )
    if spec and (new := {row.name for row in spec.rows} - {row.name for row in table.rows}):
        raise UserError(f"The record of {name} has no row {min(new)!r}. Give --with-recorded to train what it lacks.")
    table = _rebuilt(table, results_in(folder))
    table = structs.replace(table, overrides=table.overrides or [])
    table = structs.replace(table, recorded={row.name: row.seeds for row in table.rows if row.status == "done"})
    publish(table, {}, runs_folder())
    return table


Taken = dict[tuple[str, int], Result]  # by row and seed


def _matches(sweep: Sweep, epochs: bool) -> Taken:
    """A job that is finished here is left out, since its model and predictions are worth more."""
    results = [result for result in every_result() if result.epochs or not (epochs and result.trained)]
    recipes, taken, known = dict(enumerate(job.recipe for job in sweep.jobs)), Taken(), dict[str, object]()
    named_in = {step.precision for result in results for step in result.spent.values()}
    for precision in (each for each in PRECISIONS if each in named_in):
        for index, plan in plan_in_precision(precision, recipes, known).plans.items():
            wanted = {split: step.name for split, step in plan.evaluations.items()}
            found = next((result for result in results if wanted.items() <= result.scoring.items()), None)
            if found and not all(map(finished, plan.steps)):
                taken.setdefault((sweep.jobs[index].row.name, sweep.jobs[index].seed), found)
    return taken


def take_recorded(sweep: Sweep, epochs: bool) -> tuple[Taken, Sweep]:
    """The recorded results, and the rest of the sweep. That goes on in their precision, if the machine has it."""
    taken = _matches(sweep, epochs)
    rest = [job for job in sweep.jobs if (job.row.name, job.seed) not in taken]
    precisions = {each for result in taken.values() for each in result.precisions}
    if rest and len(precisions) == 1:
        precision, accelerator = precisions.pop(), rest[0].recipe.devices.accelerator
        if precision == "fp32" or precision == best_precision(accelerator, on_gpu_nodes(sweep)):
            rest = [replace(job, overrides=[*job.overrides, f"auto_precision={precision}"]) for job in rest]
    return taken, replace(sweep, jobs=rest)
