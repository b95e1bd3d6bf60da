"""`legal-nlp compare`: any finished runs as a table, with a row for each recipe and its seeds together."""

import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from legal_nlp.errors import UserError
from legal_nlp.files import json_sha256, runs_folder
from legal_nlp.tables.config_diff import describe, recipe_key, row_names, varying_keys
from legal_nlp.tables.folders import table_in, tag_of
from legal_nlp.tables.render.files import write_files
from legal_nlp.tables.spec import ClaimSpec, Panel, Place, columns_of
from legal_nlp.tables.statistics import Estimate, judge, measure
from legal_nlp.tables.stored import Result, StoredRun, result_of
from legal_nlp.tables.sweep import without_paths
from legal_nlp.tables.table import Table
from legal_nlp.training.steps.names import named_models
from legal_nlp.training.steps.store import is_finished
from legal_nlp.training.steps.sweeps import SweepLog

log = logging.getLogger(__name__)


class _Given(NamedTuple):
    run: StoredRun
    overrides: list[str] | None = None  # by which its sweep told it from the others


def _sentences(runs: Iterable[StoredRun], group: str) -> list[str]:
    nodes = (node for run in runs if group in run.identity(run.fit) and (node := run.node(group)))
    return list(dict.fromkeys(describe(node) if node.is_ours else node.target for node in nodes))


def _panel(results: Sequence[Result]) -> Panel:
    """Test is shown only if every run was scored on it."""
    metrics = [
        m for m in results[0].scores["validation"].metrics if all(m in r.scores["validation"].metrics for r in results)
    ]
    splits: Any = ("validation", "test") if all("test" in result.scores for result in results) else ("validation",)
    return Panel("Scores", metrics, splits)


def _named_rows(given: Sequence[_Given]) -> dict[str, dict[int, StoredRun]]:
    groups: dict[str, list[_Given]] = {}
    for each in given:
        groups.setdefault(recipe_key(each.run), []).append(each)
    firsts = [group[0].run for group in groups.values()]
    if any(each.overrides is None for each in given):
        keys = varying_keys(firsts)
    else:
        shared = (
            [o for o in g[0].overrides or () if all(o in (e.overrides or ()) for e in g)] for g in groups.values()
        )
        keys = [[without_paths(o) for o in own if not o.startswith("seed=")] for own in shared]
    seeds = ({each.run.config["seed"]: each.run for each in group} for group in groups.values())
    return dict(zip(row_names(firsts, keys), seeds, strict=True))


def _questions(result: Result) -> list[str]:
    return [item.id for item in result.scores["validation"].items]


def _table(rows: dict[str, dict[int, StoredRun]], notes: list[str]) -> Table:
    results = {name: {seed: result_of(run) for seed, run in runs.items()} for name, runs in rows.items()}
    every = [result for seeds in results.values() for result in seeds.values()]
    firsts, panel = [runs[min(runs)] for runs in rows.values()], _panel(every)
    task, profiles = firsts[0].task, sorted({run.config["profile_name"] for run in firsts})
    measured = [measure(name, {}, list(columns_of([panel]).values()), seeds) for name, seeds in results.items()]
    estimates: dict[Place, Estimate] = {place: e for _, found in measured for place, e in found.items()}
    (base, *others), column = rows, f"validation/{task.main_metric}"
    asked = {name: _questions(seeds[min(seeds)]) for name, seeds in results.items()}
    apart = [name for name in others if asked[name] != asked[base]]
    claims = [ClaimSpec(f"Higher {column}", Place(n, column), Place(base, column)) for n in others if n not in apart]
    return Table(
        name="comparison",
        title=f"Runs on {task.name}, compared with the first row",
        source=None,
        profile=" and ".join(profiles),
        data=_sentences(firsts, "data"),
        encoders=_sentences(firsts, "encoder"),
        seeds=sorted({seed for runs in rows.values() for seed in runs}),
        differences=[],
        notes=[*notes, *(f"{name} was scored on other questions, and is not compared." for name in apart)],
        panels=[panel],
        counts=[],
        rows=[row for row, _ in measured],
        claims=[judge(claim, estimates, real_data="demo" not in profiles) for claim in claims],
        overrides=[],
        precisions=sorted({precision for result in every for precision in result.precisions}),
    )


def _compare(given: Sequence[_Given], runs: Path, notes: Sequence[str] = ()) -> list[Table]:
    tables = []
    for task in dict.fromkeys(each.run.task.name for each in given):
        rows = _named_rows([each for each in given if each.run.task.name == task])
        tables.append(table := _table(rows, [*notes]))
        folder = runs / "comparisons" / json_sha256([row.steps for row in table.rows])[:8]
        write_files(table, {name: seeds[min(seeds)] for name, seeds in rows.items()}, [folder])
    return tables


def compare_sweep(notes: SweepLog) -> list[Table]:
    runs, jobs = notes.folder.parents[1], notes.finished()
    kept = [job for job in jobs if is_finished(runs / "steps" / job.step)]
    if len(kept) < len(jobs):
        log.warning("%d of the sweep's runs have been freed, and are left out.", len(jobs) - len(kept))
    chosen = ["The first row is the best of a search, so its validation score flatters it."] * bool(notes.best())
    return _compare([_Given(StoredRun.at(runs / "steps" / job.step), job.overrides) for job in kept], runs, chosen)


def _other_seeds(first: StoredRun, given: str, runs: Path) -> list[StoredRun]:
    """A table names only each row's first seed."""
    name = re.sub(r"\+[0-9a-f]{6}$", "", given)
    found = filter(None, map(table_in, sorted((runs / "tables" / name).glob("*/"))))
    tables = sorted(found, key=lambda table: name + tag_of(table.overrides or ()) != given)
    steps = next((row.steps for table in tables for row in table.rows if first.scoring["validation"] in row.steps), [])
    scored = (first.root / step for step in steps if "-validation-" in step and is_finished(first.root / step))
    return [run for run in map(StoredRun.at, scored) if recipe_key(run) == recipe_key(first)]


def _runs_of(given: str | Path, runs: Path) -> list[StoredRun]:
    """The name of a sweep or a table stands for all its named models."""
    known = sorted(named_models(runs), key=lambda named: named.given)
    below = [named for named in known if named.name.startswith(f"{given}/")]
    if not below or Path(given).exists() or any(str(given) == named.name for named in known):
        return [StoredRun.find(given, runs)]
    firsts = [StoredRun.find(name, runs) for name in dict.fromkeys(named.name for named in below)]
    return [run for first in firsts for run in [first, *_other_seeds(first, str(given), runs)]]


def compare(models: Sequence[str | Path] = ()) -> list[Table]:
    """A table for each task among the runs, which are given by their models' names or folders.

    With none, they are the last sweep's. The files go to RUNS/comparisons/.
    """
    runs = runs_folder()
    if models:
        return _compare([_Given(run) for model in models for run in _runs_of(model, runs)], runs)
    if not (tables := compare_sweep(last) if (last := SweepLog.last(runs)) else []):
        raise UserError(f"{runs} has no run of a sweep. Run `legal-nlp train -m ...`, or name the runs to compare.")
    return tables
