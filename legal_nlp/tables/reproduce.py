"""`legal-nlp table`: plan a table's steps, run those that are owed, and write the table."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from legal_nlp.errors import UnavailableError, UserError, unknown
from legal_nlp.files import PROJECT
from legal_nlp.source.class_info import cached_class_info
from legal_nlp.tables import config_diff
from legal_nlp.tables.folders import table_folder, table_in, tag_of
from legal_nlp.tables.recorded import RESULTS, Taken, results_in, take_recorded, write_record
from legal_nlp.tables.render.dashboard import log_table
from legal_nlp.tables.render.files import publish
from legal_nlp.tables.spec import Place, RowSpec, Spec, find_spec, list_specs
from legal_nlp.tables.statistics import Estimate, judge, measure
from legal_nlp.tables.stored import Result, StoredRun, result_of
from legal_nlp.tables.sweep import Job, Sweep, expand, planned, run
from legal_nlp.tables.table import Cell, Row, Table
from legal_nlp.training.config import SEARCH_PATH
from legal_nlp.training.launch.sweep import Failure
from legal_nlp.training.launch.tracking import log_finished, wandb_of
from legal_nlp.training.recipe import Runtime
from legal_nlp.training.steps.graph import Plan
from legal_nlp.training.steps.names import recipe_name, save_model_name
from legal_nlp.training.steps.plan import plan_without_files
from legal_nlp.training.steps.store import Store

log = logging.getLogger(__name__)


def _without_numbers(row: RowSpec, failure: Failure, runtime: Runtime) -> Row:
    """Tables get published, so the reason loses its paths and addresses, which may be a private mirror's."""
    reason = re.sub(r"'?https?://[^\s']+'?", "its server", failure.reason)
    for name, folder in {"DATA": runtime.data, "RUNS": runtime.runs}.items():
        if folder.is_absolute():
            reason = reason.replace(str(folder), f"$LEGAL_NLP_{name}")
    return Row(row.name, "unavailable" if failure.unavailable else "failed", reason, published=row.published)


def _left_out(row: RowSpec) -> Failure:
    return Failure(f"It runs only on the profiles: {', '.join(row.profiles or ())}.", unavailable=True)


def _counted(spec: Spec, job: Job) -> Row:
    try:
        records = job.recipe.data.build().split(job.row.split)
    except UnavailableError as error:
        return _without_numbers(job.row, Failure.of(error), job.recipe.runtime)
    counts = job.recipe.paper.task.count(records)
    for name in spec.counts:
        if name not in counts:
            raise unknown("count", name, counts)
    return Row(job.row.name, "done", None, {name: Cell(counts[name]) for name in spec.counts}, job.row.published)


@dataclass
class _Measured:
    rows: list[Row] = field(default_factory=list)
    estimates: dict[Place, Estimate] = field(default_factory=dict)
    results: dict[str, dict[int, Result]] = field(default_factory=dict)  # of the rows that are done, by seed
    plans: dict[str, dict[int, Plan]] = field(default_factory=dict)  # of those results that are in the runs folder


def _trained(name: str, spec: Spec, sweep: Sweep, with_recorded: bool) -> _Measured:
    columns, store, made = list(spec.columns.values()), Store(sweep.runtime.runs), _Measured()
    epochs = any(column.epoch for column in columns)
    taken, rest = take_recorded(sweep, epochs) if with_recorded else (Taken(), sweep)
    folder = table_folder(store.root, name, sweep.profile, [*sweep.changes, *["--recorded"] * bool(taken)])
    outcomes = list(zip(rest.jobs, run(spec, rest, store, folder), strict=True))
    for row in spec.rows:
        own = {job.seed: outcome for job, outcome in outcomes if job.row is row}
        plans = {seed: outcome for seed, outcome in own.items() if isinstance(outcome, Plan)}
        if not any(job.row is row for job in sweep.jobs):
            made.rows.append(_without_numbers(row, _left_out(row), sweep.runtime))
        # The mean of the seeds that happened to finish would flatter a row that diverges.
        elif failures := [outcome for outcome in own.values() if isinstance(outcome, Failure)]:
            made.rows.append(_without_numbers(row, min(failures, key=lambda f: f.unavailable), sweep.runtime))
        else:
            results = {s: taken.get((row.name, s)) or result_of(StoredRun.of(plans[s]), epochs) for s in sweep.seeds}
            measured, found = measure(row.name, row.published, columns, results)
            made.rows.append(measured)
            made.estimates |= found
            made.results[row.name], made.plans[row.name] = results, plans
    return made


def _name_models(table: Table, sweep: Sweep, finished: dict[str, Plan], store: Store, plainly: bool) -> str:
    """Returns what their names begin with. With `plainly` they take those of the table as it is written, too."""
    stems = dict.fromkeys([table.name + tag_of(sweep.changes), *[table.name] * plainly])
    for job in sweep.jobs:
        if job.row.name in finished and job.seed == sweep.seeds[0]:
            step = finished[job.row.name].evaluations["validation"].name
            for stem in stems:
                save_model_name(
                    store.root, f"{stem}/{job.row.name}", table.profile, step, sweep.changes * (stem == table.name)
                )
            if name := recipe_name(job.overrides):
                save_model_name(store.root, name, table.profile, step)
    return next(iter(stems))


def _publish(table: Table, sweep: Sweep, made: _Measured) -> None:
    """Write the table's files, name its models, and log it."""
    store = Store(sweep.runtime.runs)
    stored = {row: StoredRun.of(plans[min(plans)]) for row, plans in made.plans.items() if plans}
    folders = publish(table, stored, store.root)
    first = {row: plans[sweep.seeds[0]] for row, plans in made.plans.items() if sweep.seeds[0] in plans}
    stem = _name_models(table, sweep, first, store, plainly=len(folders) > 1)
    if made.results and (wandb := wandb_of(sweep.runtime)):
        for plan in (plan for plans in made.plans.values() for plan in plans.values()):
            log_finished(plan)
        log_table(table, stored, wandb, store.root)
    if first:
        log.info("Each row's model has a name, such as %r.", f"{stem}/{[*first][-1]}")


def _to_record(name: str, spec: Spec, overrides: Sequence[str]) -> Sweep:
    """With the seeds that are recorded already, so that any which no longer match are made again."""
    sweep, earlier = expand(name, spec, overrides), table_in(RESULTS / name)
    for change in (each for each in sweep.changes if not each.startswith(("seed=", "precision="))):
        raise UserError(f"A table is recorded as it is written, and not with {change}. Give it a spec of its own.")
    if earlier and earlier.profile != sweep.profile:
        raise UserError(f"{RESULTS / name} has results of profile={earlier.profile}, which would be lost.")
    shipped = table_in(ours := PROJECT / RESULTS / name)
    extends = shipped and shipped.profile == sweep.profile and spec == list_specs().get(name)  # and will hide it
    found = (results_in(folder) for folder in [RESULTS / name, *[ours] * bool(extends)])
    seeds = sorted({*sweep.seeds, *(seed for results in found for seeds in results.values() for seed in seeds)})
    return sweep if seeds == sweep.seeds else expand(name, spec, [*overrides, f"seed={seeds}"])


def reproduce(
    name: str | Path, overrides: Sequence[str] = (), with_recorded: bool = False, record: bool = False
) -> Table:
    """Make a table, named or given as a path, and write it to RUNS/tables/NAME/PROFILE.

    `with_recorded` trains only what has no recorded result. `record` does so too, and records the rest.
    """
    name, spec = find_spec(name)
    sweep = (_to_record if record else expand)(name, spec, overrides)
    with cached_class_info(Store(sweep.runtime.runs).cache):
        return _make_table(name, spec, sweep, overrides, with_recorded, record)


def _make_table(
    name: str, spec: Spec, sweep: Sweep, overrides: Sequence[str], with_recorded: bool, record: bool
) -> Table:
    profile, trained = sweep.profile, not spec.counts
    first_seed = [job for job in sweep.jobs if job.seed == sweep.seeds[0]]
    if trained:
        made = _trained(name, spec, sweep, with_recorded or record)
    else:
        made = _Measured([_counted(spec, job) for job in first_seed])
    done = {row.name for row in made.rows if row.status == "done"}
    ran = [job for job in first_seed if job.row.name in done] or first_seed
    differences = []
    if spec.source and profile != "demo":
        faithful = ["profile=paper", "seed=0", *(o for o in overrides if o.startswith(SEARCH_PATH))]
        differences = config_diff.differences(ran, expand(name, spec, faithful).jobs, trained)
    recorded = {row: [s for s in seeds if s not in made.plans[row]] for row, seeds in made.results.items()}
    table = Table(
        name=name,
        title=spec.title,
        source=spec.source,
        profile=profile,
        data=config_diff.described(first_seed, "data"),
        encoders=config_diff.described(ran, "encoder") if trained else [],
        seeds=sweep.seeds if trained else [],
        differences=differences,
        notes=[*config_diff.model_parts(ran), *spec.notes],
        panels=spec.panels,
        counts=spec.counts,
        rows=made.rows,
        claims=[judge(claim.on(profile), made.estimates, real_data=profile != "demo") for claim in spec.claims],
        plots=spec.plots,
        overrides=sweep.changes,
        precisions=sorted({p for seeds in made.results.values() for r in seeds.values() for p in r.precisions}),
        recorded={row: seeds for row, seeds in recorded.items() if seeds},
    )
    if record and done:
        write_record(table, made.results)
    _publish(table, sweep, made)
    return table


def dry_run(
    name: str | Path, overrides: Sequence[str] = (), with_recorded: bool = False
) -> list[tuple[str, int, str, str]]:
    """The row, the seed, the name and the state of each step that a table needs. Nothing is run.

    A shared step is listed once, and an upstream step has its config key in place of a row. Without its
    files a step has no hash yet.
    """
    name, spec = find_spec(name)
    sweep = expand(name, spec, overrides)
    store, listed = Store(sweep.runtime.runs), set()
    running, epochs = [job.row for job in sweep.jobs], any(column.epoch for column in spec.columns.values())
    taken, sweep = take_recorded(sweep, epochs) if with_recorded and not spec.counts else (Taken(), sweep)
    lines = [(row, seed, result.scoring["validation"], "recorded") for (row, seed), result in taken.items()]
    for job, outcome in (
        [] if spec.counts or not sweep.jobs else zip(sweep.jobs, planned(spec, sweep, dry=True)[1], strict=True)
    ):
        if isinstance(outcome, Failure):
            lines.append((job.row.name, job.seed, "", f"unavailable: {outcome.reason}"))
        steps = outcome if isinstance(outcome, Plan) else plan_without_files(job.recipe)
        for label, step in [*steps.upstream.items(), *((job.row.name, step) for step in steps.own)]:
            shown = step.name if steps is outcome else step.name.rpartition("-")[0]
            if step.name not in listed:
                forced = sweep.runtime.force and step in [*steps.members, *steps.own]
                lines.append(
                    (label, step.recipe.seed, shown, "reused" if store.finished(step) and not forced else "owed")
                )
            listed.add(step.name)
    left_out = [row for row in spec.rows if row not in running]
    return lines + [(row.name, sweep.seeds[0], "", f"unavailable: {_left_out(row).reason}") for row in left_out]


def needs(name: str | Path, overrides: Sequence[str] = ()) -> list[str]:
    """A sentence for each data set and pretrained model that a table reads."""
    name, spec = find_spec(name)
    sweep = expand(name, spec, overrides)
    jobs = [job for job in sweep.jobs if job.seed == sweep.seeds[0]]
    groups = ("data",) if spec.counts else ("data", "encoder")
    named = [f"{group.capitalize()}: {each}." for group in groups for each in config_diff.described(jobs, group)]
    return named + config_diff.model_parts(jobs)
