"""`legal-nlp table`: plan a table's steps, run those that are not finished, and write the table."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from legal_nlp.errors import UnavailableError, UserError, unknown
from legal_nlp.files import PROJECT
from legal_nlp.metrics.bootstrap import Estimate
from legal_nlp.source.class_info import cached_class_info
from legal_nlp.tables.config_diff import describe_group, describe_model_parts, differences_from_paper, is_fictional
from legal_nlp.tables.folders import table_folder, tag_of
from legal_nlp.tables.recorded import RESULTS, read_results, reuse_recorded, write_record
from legal_nlp.tables.render.dashboard import log_table
from legal_nlp.tables.render.files import publish
from legal_nlp.tables.spec import CellRef, RowSpec, Spec, find_spec, list_specs
from legal_nlp.tables.statistics import judge_claim, summarize_row, with_tests
from legal_nlp.tables.stored import SeedResult, StoredRun
from legal_nlp.tables.sweep import RowJob, TableSweep, expand, plan_jobs, run_jobs
from legal_nlp.tables.table import Cell, Row, Table, table_in
from legal_nlp.training.config import SEARCH_PATH
from legal_nlp.training.launch.sweep import Failure
from legal_nlp.training.launch.tracking import log_finished, wandb_of
from legal_nlp.training.recipe import Runtime
from legal_nlp.training.steps.graph import Plan
from legal_nlp.training.steps.names import recipe_name, save_model_name
from legal_nlp.training.steps.plan import plan_without_files
from legal_nlp.training.steps.store import Store

log = logging.getLogger(__name__)


@dataclass
class _Outcome:
    """What came of a table's jobs."""

    rows: list[Row] = field(default_factory=list)
    estimates: dict[CellRef, Estimate] = field(default_factory=dict)
    results: dict[str, dict[int, SeedResult]] = field(default_factory=dict)  # of the rows that are done, by seed
    plans: dict[str, dict[int, Plan]] = field(default_factory=dict)  # of those results that are in the runs folder


def _row_without_scores(row: RowSpec, failure: Failure, runtime: Runtime) -> Row:
    """Return a row that says why it did not run. Tables get published, so the reason loses its paths and URLs."""
    reason = re.sub(r"'?https?://[^\s']+'?", "its server", failure.reason)
    for name, folder in {"DATA": runtime.data, "RUNS": runtime.runs}.items():
        if folder.is_absolute():
            reason = reason.replace(str(folder), f"$LEGAL_NLP_{name}")
    return Row(row.name, "unavailable" if failure.unavailable else "failed", reason, published=row.published)


def _not_on_this_profile(row: RowSpec) -> Failure:
    return Failure(f"It runs only on the profiles: {', '.join(row.profiles or ())}.", unavailable=True)


def _count_row(spec: Spec, job: RowJob) -> Row:
    try:
        records = job.recipe.data.build().split(job.row.split)
    except UnavailableError as error:
        return _row_without_scores(job.row, Failure.of(error), job.recipe.runtime)
    counts = job.recipe.paper.task.count(records)
    for name in spec.counts:
        if name not in counts:
            raise unknown("count", name, counts)
    return Row(job.row.name, "done", None, {name: Cell(counts[name]) for name in spec.counts}, job.row.published)


def _train_rows(name: str, spec: Spec, sweep: TableSweep, with_recorded: bool) -> _Outcome:
    reused, rest = reuse_recorded(sweep, spec.shows_epochs) if with_recorded else ({}, sweep)
    variant = [*sweep.changes, "--recorded"] if reused else sweep.changes
    ran = run_jobs(spec, rest, table_folder(sweep.runtime.runs, name, sweep.profile, variant))
    outcome = _Outcome()
    for row in spec.rows:
        by_seed = {job.seed: result for job, result in zip(rest.jobs, ran, strict=True) if job.row is row}
        failures = [result for result in by_seed.values() if isinstance(result, Failure)]
        if not any(job.row is row for job in sweep.jobs):
            failures = [_not_on_this_profile(row)]
        if failures:  # the mean of the seeds that happened to finish would flatter a row that diverges
            failure = min(failures, key=lambda failure: failure.unavailable)
            outcome.rows.append(_row_without_scores(row, failure, sweep.runtime))
            continue
        plans = outcome.plans[row.name] = {seed: plan for seed, plan in by_seed.items() if isinstance(plan, Plan)}
        results = outcome.results[row.name] = {
            seed: reused.get((row.name, seed)) or StoredRun.from_plan(plans[seed]).result(spec.shows_epochs)
            for seed in sweep.seeds_of(row)
        }
        summary, estimates = summarize_row(row.name, row.published, spec.columns.values(), results)
        outcome.rows.append(summary)
        outcome.estimates |= estimates
    return outcome


def _name_models(table: Table, sweep: TableSweep, outcome: _Outcome, also_untagged: bool) -> None:
    """Name each row's first seed TABLE+TAG/ROW, and with `also_untagged` TABLE/ROW too."""
    runs, tagged, example = sweep.runtime.runs, table.name + tag_of(sweep.changes), None
    for job in sweep.first_seed_jobs:
        if plan := outcome.plans.get(job.row.name, {}).get(job.seed):
            step, example = plan.evaluations["validation"].name, f"{tagged}/{job.row.name}"
            save_model_name(runs, example, table.profile, step)
            if also_untagged:
                save_model_name(runs, f"{table.name}/{job.row.name}", table.profile, step, sweep.changes)
            if name := recipe_name(job.overrides):
                save_model_name(runs, name, table.profile, step)
    if example:
        log.info("Each row's model has a name, such as %r.", example)


def _publish(table: Table, sweep: TableSweep, outcome: _Outcome) -> None:
    """Write the table's files, name its models, and log it to wandb."""
    first_seeds = {row: StoredRun.from_plan(plans[min(plans)]) for row, plans in outcome.plans.items() if plans}
    folders = publish(table, first_seeds, sweep.runtime.runs)
    _name_models(table, sweep, outcome, also_untagged=len(folders) > 1)
    if outcome.results and (wandb := wandb_of(sweep.runtime)):
        for plans in outcome.plans.values():
            for plan in plans.values():
                log_finished(plan)
        log_table(table, first_seeds, wandb, sweep.runtime.runs)


def _sweep_to_record(name: str, spec: Spec, overrides: Sequence[str]) -> TableSweep:
    """Expand a spec with the seeds that are recorded already too, so that any which no longer match are run again."""
    sweep = expand(name, spec, overrides)
    for change in sweep.changes:
        if not change.startswith(("seed=", "precision=")):
            raise UserError(f"A table is recorded as it is written, and not with {change}. Give it a spec of its own.")
    folders = [RESULTS / name]
    earlier, shipped = table_in(RESULTS / name), table_in(PROJECT / RESULTS / name)
    if earlier and earlier.profile != sweep.profile:
        raise UserError(f"{RESULTS / name} has results of profile={earlier.profile}, which would be lost.")
    if shipped and shipped.profile == sweep.profile and spec == list_specs().get(name):
        folders.append(PROJECT / RESULTS / name)  # the new record will hide the shipped one
    from_files = {row.name for row in spec.rows if row.files}
    results = [by_seed for folder in folders for row, by_seed in read_results(folder).items() if row not in from_files]
    recorded = {seed for by_seed in results for seed in by_seed}
    seeds = sorted(recorded.union(sweep.seeds))
    return sweep if seeds == sweep.seeds else expand(name, spec, [*overrides, f"seed={seeds}"])


def reproduce(
    name: str | Path, overrides: Sequence[str] = (), with_recorded: bool = False, record: bool = False
) -> Table:
    """Make a table, write it to RUNS/tables/NAME/PROFILE, and return it.

    `name` is a shipped table's name or the path of a spec, and `overrides` apply to every row. `with_recorded` trains
    only the rows and seeds that have no recorded result. `record` does so too, and then records the new ones.
    """
    name, spec = find_spec(name)
    sweep = _sweep_to_record(name, spec, overrides) if record else expand(name, spec, overrides)
    with cached_class_info(Store(sweep.runtime.runs).cache):  # so that a finished table imports no torch
        return _make_table(name, spec, sweep, overrides, with_recorded, record)


def _make_table(
    name: str, spec: Spec, sweep: TableSweep, overrides: Sequence[str], with_recorded: bool, record: bool
) -> Table:
    profile, trained, jobs = sweep.profile, not spec.counts, sweep.first_seed_jobs
    if trained:
        outcome = _train_rows(name, spec, sweep, with_recorded or record)
    else:
        outcome = _Outcome([_count_row(spec, job) for job in jobs])
    done = {row.name for row in outcome.rows if row.status == "done"}
    described = [job for job in jobs if job.row.name in done] or jobs
    fictional = [job.row.name for job in described if is_fictional(job.recipe.data)]
    differences = []
    if spec.source and profile != "demo":
        as_in_paper = ["profile=paper", "seed=0", *(o for o in overrides if o.startswith(SEARCH_PATH))]
        differences = differences_from_paper(described, expand(name, spec, as_in_paper).jobs, trained)
    recorded = {row: sorted(results.keys() - outcome.plans[row].keys()) for row, results in outcome.results.items()}
    table = Table(
        name=name,
        title=spec.title,
        source=spec.source,
        profile=profile,
        data=describe_group(jobs, "data"),
        encoders=describe_group(described, "encoder") if trained else [],
        seeds=sweep.seeds if trained else [],
        differences=differences,
        notes=[*describe_model_parts(described), *spec.notes],
        panels=spec.panels,
        counts=spec.counts,
        rows=outcome.rows,
        claims=[
            judge_claim(c.for_profile(profile), outcome.estimates, fictional, profile == "demo") for c in spec.claims
        ],
        plots=spec.plots,
        overrides=sweep.changes,
        precisions=sorted({p for results in outcome.results.values() for r in results.values() for p in r.precisions}),
        recorded={row: seeds for row, seeds in recorded.items() if seeds},
        fictional=bool(fictional) and len(fictional) == len(described),
        latex=spec.latex,
    )
    table = with_tests(table, outcome.estimates, fictional)
    if record and done:
        write_record(table, outcome.results)
    _publish(table, sweep, outcome)
    return table


def dry_run(
    name: str | Path, overrides: Sequence[str] = (), with_recorded: bool = False
) -> list[tuple[str, int, str, str]]:
    """Return the row, the seed, the name and the state of each step that a table needs. Nothing is run.

    A shared step is listed once, and an upstream step has its config key in place of a row. A step whose files are
    missing has no hash in its name yet.
    """
    name, spec = find_spec(name)
    sweep = expand(name, spec, overrides)
    left_out = [row for row in spec.rows if not any(job.row is row for job in sweep.jobs)]
    reuses = with_recorded and not spec.counts
    reused, sweep = reuse_recorded(sweep, spec.shows_epochs, dry_run=True) if reuses else ({}, sweep)
    lines = [(row, seed, result.scoring_steps["validation"], "recorded") for (row, seed), result in reused.items()]
    outcomes = plan_jobs(spec, sweep, dry_run=True)[1] if sweep.jobs and not spec.counts else []
    store, listed = Store(sweep.runtime.runs), set()
    for job, outcome in zip(sweep.jobs, outcomes, strict=False):
        if isinstance(outcome, Failure):
            lines.append((job.row.name, job.seed, "", f"unavailable: {outcome.reason}"))
        plan = outcome if isinstance(outcome, Plan) else plan_without_files(job.recipe)
        for label, step in [*plan.upstream.items(), *((job.row.name, step) for step in plan.own)]:
            if step.name not in listed:
                listed.add(step.name)
                forced = sweep.runtime.force and step in [*plan.members, *plan.own]
                state = "reused" if store.finished(step) and not forced else "pending"
                lines.append(
                    (label, step.recipe.seed, step.name if plan is outcome else step.name.rpartition("-")[0], state)
                )
    return lines + [(r.name, sweep.seeds[0], "", f"unavailable: {_not_on_this_profile(r).reason}") for r in left_out]


def requirements(name: str | Path, overrides: Sequence[str] = ()) -> list[str]:
    """Return a sentence for each data set and pretrained model that a table reads."""
    name, spec = find_spec(name)
    jobs = expand(name, spec, overrides).first_seed_jobs
    groups = ("data",) if spec.counts else ("data", "encoder")
    sentences = [f"{group.capitalize()}: {text}." for group in groups for text in describe_group(jobs, group)]
    return sentences + describe_model_parts(jobs)
