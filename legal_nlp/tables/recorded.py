"""Write, show and reuse recorded results: a table's `table.json` with its per-question scores, kept in git.

They lie in experiments/results/NAME, under the working folder or else in the package.
"""

import logging
import lzma
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from legal_nlp.errors import UserError, unknown
from legal_nlp.files import PROJECT, check_format, json_sha256, replacing, runs_folder, write_json, write_text
from legal_nlp.metrics.bootstrap import Estimate
from legal_nlp.tables.render.files import draw_plots, publish, write_plots
from legal_nlp.tables.render.markdown import to_markdown
from legal_nlp.tables.spec import CellRef, columns_of, find_spec
from legal_nlp.tables.statistics import judge_claim, summarize_row, with_tests
from legal_nlp.tables.stored import SeedResult
from legal_nlp.tables.sweep import TableSweep
from legal_nlp.tables.table import FICTIONAL_DATA, Table, read_table, table_in
from legal_nlp.training.launch.machine import best_precision
from legal_nlp.training.launch.sweep import finished, precision_finder
from legal_nlp.training.recipe import PRECISIONS
from legal_nlp.training.steps.plan import plan_in_precision
from legal_nlp.training.steps.reads import checksum

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
RESULTS = Path("experiments", "results")
Results = Mapping[str, Mapping[int, SeedResult]]  # by row and seed


class _Versioned(Struct):
    format_version: int


class _ScoresFile(_Versioned):
    row: str
    seed: int
    result: SeedResult


def recorded_tables() -> dict[str, Path]:
    """Return the folder of each recorded table, by its name."""
    files = (file for root in (PROJECT, Path()) for file in sorted((root / RESULTS).glob("*/table.json")))
    return {file.parent.name: file.parent for file in files}


def read_results(folder: Path) -> Results:
    results: dict[str, dict[int, SeedResult]] = {}
    for path in sorted(folder.glob("scores/*.json.xz")):
        try:
            content = lzma.decompress(path.read_bytes())
            check_format(path, msgspec.json.decode(content, type=_Versioned).format_version, FORMAT_VERSION)
            scores = msgspec.json.decode(content, type=_ScoresFile)
        except (lzma.LZMAError, msgspec.DecodeError) as error:
            raise UserError(f"{path} is damaged: {error}\nRestore it from git, or delete it.") from error
        results.setdefault(scores.row, {})[scores.seed] = scores.result
    return results


def write_record(table: Table, results: Results) -> None:
    """Record a table, with a file for each row and seed so that those from different machines can be merged."""
    folder = RESULTS / table.name
    for row, by_seed in results.items():
        slug = re.sub("[^a-z0-9]+", "-", row.lower()).strip("-")[:40]
        for seed, result in by_seed.items():
            with replacing(folder / "scores" / f"{slug}-{json_sha256(row)[:4]}-seed{seed}.json.xz") as scratch:
                scratch.write_bytes(lzma.compress(msgspec.json.encode(_ScoresFile(FORMAT_VERSION, row, seed, result))))
    if earlier := table_in(folder):
        lost_rows = {row.name for row in earlier.done_rows} & {row.name for row in table.rows if row.status != "done"}
        if lost_rows or len(earlier.seeds) > len(table.seeds):
            log.info("Recorded the scores in %s. Its table.json stays until they cover as many rows and seeds.", folder)
            return
    table = structs.replace(table, recorded={}, overrides=[])
    write_json(folder / "table.json", table)
    write_text(folder / "table.md", to_markdown(table))
    write_plots(draw_plots(table), folder)
    log.info("Recorded the table in %s.", folder)


def _rebuild(table: Table, results: Results) -> Table:
    """Compute a table again from its per-question scores. If some are missing, return it as it is."""
    steps = {step for by_seed in results.values() for result in by_seed.values() for step in result.costs}
    if not results or not table.steps <= steps:
        return table
    rows = {row.name: row for row in table.rows}
    estimates: dict[CellRef, Estimate] = {}
    for row in table.done_rows:
        by_seed = {seed: results[row.name][seed] for seed in row.seeds}
        rows[row.name], row_estimates = summarize_row(
            row.name, row.published, columns_of(table.panels).values(), by_seed
        )
        estimates |= row_estimates
    claims = [
        judge_claim(claim, estimates, rows if claim.reason == FICTIONAL_DATA else (), table.profile == "demo")
        for claim in table.claims
    ]
    fictional = rows if table.fictional or any(test.reason == FICTIONAL_DATA for test in table.paired) else ()
    return with_tests(structs.replace(table, rows=list(rows.values()), claims=claims), estimates, fictional)


def show_recorded(name: str | Path, overrides: Sequence[str] = ()) -> Table:
    """Write a recorded table to the runs folder, and return it. This needs no data, model or training."""
    tables = recorded_tables()
    name, spec = find_spec(name) if Path(name).suffix.lower() in (".yaml", ".yml") else (str(name), None)
    folder = tables.get(name) or tables.get(name.lower())
    if folder is None:
        raise unknown("recorded table", name, tables)
    table = read_table(folder / "table.json")
    for override in set(overrides) - {f"profile={table.profile}"}:
        raise UserError(
            f"{name} was recorded with profile={table.profile}, and --recorded cannot apply {override}. "
            "Leave that out, or give --with-recorded to train what the record lacks."
        )
    if spec and (new := {row.name for row in spec.rows} - {row.name for row in table.rows}):
        raise UserError(f"The record of {name} has no row {min(new)!r}. Give --with-recorded to train what it lacks.")
    if spec and spec.columns.keys() <= columns_of(table.panels).keys():  # a copy may restyle table.tex
        table = structs.replace(table, latex=spec.latex)
    table = _rebuild(table, read_results(folder))
    recorded = {row.name: row.seeds for row in table.done_rows}
    table = structs.replace(table, overrides=table.overrides or [], recorded=recorded)
    publish(table, {}, runs_folder())
    return table


def _matching_results(sweep: TableSweep, with_epochs: bool) -> dict[tuple[str, int], SeedResult]:
    """Match jobs to recorded results by their steps' names and by the files that a user's code read.

    A job that is finished in the runs folder is left out, since it also has its model and its predictions there.
    """
    folders = dict.fromkeys(
        path.resolve() for root in (PROJECT, Path()) for path in sorted((root / RESULTS).glob("*/"))
    )
    results = [r for folder in folders for by_seed in read_results(folder).values() for r in by_seed.values()]
    if with_epochs:
        results = [result for result in results if result.epochs or not result.trained]
    recorded_precisions = {step.precision for result in results for step in result.costs.values()}
    recipes = dict(enumerate(job.recipe for job in sweep.jobs))
    matches: dict[tuple[str, int], SeedResult] = {}
    planning_cache: dict[str, object] = {}
    for precision in (precision for precision in PRECISIONS if precision in recorded_precisions):
        for index, plan in plan_in_precision(precision, recipes, planning_cache).plans.items():
            wanted = {split: step.name for split, step in plan.evaluations.items()}
            match = next((result for result in results if wanted.items() <= result.scoring_steps.items()), None)
            is_current = match and all(checksum(key) == value for key, value in match.reads.items())
            if match and is_current and not all(map(finished, plan.steps)):
                matches.setdefault((sweep.jobs[index].row.name, sweep.jobs[index].seed), match)
    return matches


def reuse_recorded(
    sweep: TableSweep, with_epochs: bool, dry_run: bool = False
) -> tuple[dict[tuple[str, int], SeedResult], TableSweep]:
    """Return the recorded results by row and seed, and the sweep of the jobs that have none.

    Those jobs run in the recorded precision, if the machine has it.
    """
    reused = _matching_results(sweep, with_epochs)
    rest = [job for job in sweep.jobs if (job.row.name, job.seed) not in reused]
    precisions = {precision for result in reused.values() for precision in result.precisions}
    if rest and len(precisions) == 1:
        precision, accelerator = precisions.pop(), rest[0].recipe.devices.accelerator
        ask_node = None if dry_run else precision_finder(sweep.shared_overrides)
        if precision == "fp32" or precision == (ask_node or best_precision)(accelerator):
            rest = [replace(job, overrides=[*job.overrides, f"auto_precision={precision}"]) for job in rest]
    return reused, replace(sweep, jobs=rest)
