"""`legal-nlp compare`: make a table of any finished runs, with a row for each recipe and its seeds together."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.files import json_sha256, runs_folder
from legal_nlp.source.class_info import cached_class_info
from legal_nlp.tables.config_diff import describe, is_fictional, varying_keys
from legal_nlp.tables.folders import tag_of
from legal_nlp.tables.render.files import write_files
from legal_nlp.tables.spec import CellRef, ClaimSpec, LatexStyle, Panel, columns_of
from legal_nlp.tables.statistics import judge_claim, summarize_row, with_tests
from legal_nlp.tables.stored import SeedResult, StoredRun
from legal_nlp.tables.sweep import file_overrides, without_paths
from legal_nlp.tables.table import Table, table_in
from legal_nlp.training.config import compose
from legal_nlp.training.job import train
from legal_nlp.training.recipe import ObjectConfig
from legal_nlp.training.steps.names import named_models
from legal_nlp.training.steps.store import Store, is_finished
from legal_nlp.training.steps.sweeps import SweepLog

log = logging.getLogger(__name__)

_MAX_KEYS = 6  # in a row's name
_SUFFIXES = (".json", ".jsonl")  # of a file of predictions, even if it is missing


class _NamedRun(NamedTuple):
    run: StoredRun
    name: str  # its model's, or empty
    overrides: list[str] | None = None  # those that set it apart from the other jobs of its sweep
    siblings: tuple[str, ...] = ()  # the validation steps of all the files of predictions that are one row's seeds

    @property
    def seed(self) -> int:
        if self.run.is_from_file:  # its config's seed plays no part
            return self.siblings.index(self.run.scoring_steps["validation"]) if self.siblings else 0
        return self.run.config["seed"]


def _as_seeds(files: Sequence[StoredRun], name: str) -> list[_NamedRun]:
    siblings = tuple(dict.fromkeys(run.scoring_steps["validation"] for run in files))
    return [_NamedRun(run, name, siblings=siblings) for run in files]


def _precision(run: StoredRun) -> str:
    return run.read(run.fit, "provenance.json")["precision"]


def _recipe_key(run: StoredRun) -> str:
    """Return a hash that is the same for runs which differ only in their seed."""
    identities = []
    for step in run.own_steps:
        if step != run.scoring_steps.get("test"):
            items = run.identity(step).items()
            identities.append(
                sorted((k, v) for k, v in items if k not in ("seed", "precision") and v not in run.own_steps)
            )
    return json_sha256([_precision(run), identities])


def _shared_overrides(group: Sequence[_NamedRun]) -> list[str]:
    """Return the sweep's overrides that all the seeds of a row have."""
    counts = Counter(override for named in group for override in named.overrides or ())
    return [without_paths(o) for o, count in counts.items() if count == len(group) and not o.startswith("seed=")]


def _row_names(groups: Sequence[Sequence[_NamedRun]]) -> list[str]:
    """Name each row as its models were named. Add the keys that vary, or other facts, until the names are distinct."""
    runs = [group[0].run for group in groups]
    # A sweep adds a slash and each job's overrides to the name that it was given.
    given = ([re.sub("/[^/]*=.*", "", named.name) for named in group if named.name] for group in groups)
    names = [", ".join(dict.fromkeys(own)) for own in given]
    if len(names) > 1 and len(set(names)) == 1:
        names = [""] * len(names)
    if all(named.overrides is not None for group in groups for named in group):
        keys = list(map(_shared_overrides, groups))
    else:
        keys = varying_keys([run.config for run in runs])
    counts = Counter(names)
    keys = [[*own[:_MAX_KEYS], "…"] if len(own) > _MAX_KEYS else own for own in keys]
    names = [
        name if name and counts[name] == 1 else " ".join([name, *own]).strip()
        for name, own in zip(names, keys, strict=True)
    ]
    facts = {
        "precision": _precision,
        "data": lambda run: json_sha256(run.identity(run.fit)["data"])[:6],
        "code": lambda run: json_sha256([run.identity(n).get("code") for n in run.steps if "-test-" not in n])[:6],
        "step": lambda run: run.scoring_steps["validation"][-6:],
    }
    for fact, value_of in facts.items():
        pairs = list(zip(names, map(value_of, runs), strict=True))
        distinct_values = Counter(name for name, _ in set(pairs))
        names = [f"{name} {fact}={value}".strip() if distinct_values[name] > 1 else name for name, value in pairs]
    return [name or "as given" for name in names]


def _rows(named_runs: Sequence[_NamedRun]) -> dict[str, dict[int, StoredRun]]:
    """Group the runs by recipe, and return them by row and seed."""
    by_recipe: dict[str, list[_NamedRun]] = {}
    for named in named_runs:
        by_recipe.setdefault(" ".join(named.siblings) or _recipe_key(named.run), []).append(named)
    groups = list(by_recipe.values())
    by_seed = ({named.seed: named.run for named in group} for group in groups)
    return dict(zip(_row_names(groups), by_seed, strict=True))


def _describe_group(runs: Iterable[StoredRun], group: str) -> list[str]:
    configs = (run.object_config(group) for run in runs if group in run.identity(run.fit))
    return list(dict.fromkeys(describe(c) if c.is_ours else c.target for c in filter(None, configs)))


def _panel(results: Sequence[SeedResult]) -> Panel:
    """Return a panel of the metrics and splits that every run was scored on."""
    scored = [{split for split, scores in result.scores.items() if scores.metrics} for result in results]
    splits: Any = tuple(split for split in get_args(Split) if all(split in own for own in scored))
    if not splits:
        raise UserError("These runs have scores on no split in common. Run their commands again with test=true.")
    first, *others = (result.scores[splits[0]].metrics for result in results)
    metrics = [metric for metric in first if all(metric in other for other in others)]
    return Panel("Scores", metrics, splits)


def _table(rows: dict[str, dict[int, StoredRun]], first_seeds: dict[str, StoredRun], notes: Sequence[str]) -> Table:
    results = {name: {seed: run.result() for seed, run in runs.items()} for name, runs in rows.items()}
    all_results = [result for by_seed in results.values() for result in by_seed.values()]
    panel = _panel(all_results)
    summaries = [summarize_row(name, {}, columns_of([panel]).values(), by_seed) for name, by_seed in results.items()]
    estimates = {cell: value for _, row_estimates in summaries for cell, value in row_estimates.items()}

    baseline, *others = rows
    task = first_seeds[baseline].task
    column = f"{panel.splits[0]}/{task.main_metric}"
    profiles = sorted({run.config["profile_name"] for run in first_seeds.values()})
    fictional = [name for name, run in first_seeds.items() if is_fictional(run.object_config("data"))]
    claims, notes = [], list(notes)
    for name in others:
        if first_seeds[name].same_questions(first_seeds[baseline]):
            claim = ClaimSpec(f"Higher {column}", CellRef(name, column), CellRef(baseline, column))
            claims.append(judge_claim(claim, estimates, fictional, "demo" in profiles))
        else:
            notes.append(f"{name} was scored on other questions, and is not compared.")
            estimates = {cell: value for cell, value in estimates.items() if cell.row != name}
    table = Table(
        name="comparison",
        title=f"Runs on {task.name}, compared with the first row",
        source=None,
        profile=" and ".join(profiles),
        data=_describe_group(first_seeds.values(), "data"),
        encoders=_describe_group(first_seeds.values(), "encoder"),
        seeds=sorted({seed for runs in rows.values() for seed in runs}),
        differences=[],
        notes=notes,
        panels=[panel],
        counts=[],
        rows=[row for row, _ in summaries],
        claims=claims,
        overrides=[],
        precisions=sorted({precision for result in all_results for precision in result.precisions}),
        fictional=len(fictional) == len(rows),
        latex=LatexStyle(difference=f"{panel.splits[-1]}/{task.main_metric}"),
    )
    return with_tests(table, estimates, fictional)


def _compare(named_runs: Sequence[_NamedRun], runs: Path, notes: Sequence[str] = ()) -> list[Table]:
    tables = []
    for task in dict.fromkeys(named.run.task.name for named in named_runs):
        rows = _rows([named for named in named_runs if named.run.task.name == task])
        first_seeds = {name: by_seed[min(by_seed)] for name, by_seed in rows.items()}
        with cached_class_info(Store(runs).cache):
            table = _table(rows, first_seeds, notes)
            write_files(table, first_seeds, [runs / "comparisons" / json_sha256([r.steps for r in table.rows])[:8]])
        tables.append(table)
    return tables


def _names_by_step(runs: Path, since: float = 0.0) -> dict[str, str]:
    """Return the latest name of each validation step, of those that were given after a time."""
    by_time = sorted(named_models(runs), key=lambda named: named.given)
    return {named.step: named.name for named in by_time if named.given >= since}


def compare_sweep(sweep: SweepLog) -> list[Table]:
    """Return a table for each task among a sweep's finished runs."""
    runs, jobs = sweep.folder.parents[1], sweep.finished()
    kept = [job for job in jobs if is_finished(runs / "steps" / job.step)]
    if len(kept) < len(jobs):
        log.warning("%d of the sweep's runs have been freed, and are left out.", len(jobs) - len(kept))
    names = _names_by_step(runs, since=int(sweep.folder.name) / 1e9)  # a sweep's id is its start in nanoseconds
    named_runs = [
        _NamedRun(StoredRun.from_folder(runs / "steps" / job.step), names.get(job.step, ""), job.overrides)
        for job in kept
    ]
    notes = ["The first row is the best of a search, so its validation score flatters it."] if sweep.best() else []
    return _compare(named_runs, runs, notes)


def _other_seeds(first: StoredRun, table_name: str, runs: Path) -> list[StoredRun]:
    """Return the other seeds of a table's row, since a table names only each row's first."""
    untagged = re.sub(r"\+[0-9a-f]{6}$", "", table_name)
    tables = filter(None, map(table_in, sorted((runs / "tables" / untagged).glob("*/"))))
    exact_first = sorted(tables, key=lambda table: untagged + tag_of(table.overrides or ()) != table_name)
    rows = (row for table in exact_first for row in table.rows if first.scoring_steps["validation"] in row.steps)
    folders = [first.root / step for step in next((row.steps for row in rows), []) if "-validation-" in step]
    seeds = map(StoredRun.from_folder, filter(is_finished, folders))
    return [run for run in seeds if first.is_from_file or _recipe_key(run) == _recipe_key(first)]


def _find_runs(given: str, runs: Path) -> list[_NamedRun]:
    """Return the run of a model's name or folder, or all the runs of a sweep's or a table's name."""
    known = [named.name for named in sorted(named_models(runs), key=lambda named: named.given)]
    members = [name for name in dict.fromkeys(known) if name.startswith(f"{given}/")]
    if Path(given).expanduser().exists():
        run = StoredRun.find(given, runs)
        return [_NamedRun(run, _names_by_step(run.root.parent).get(run.scoring_steps["validation"], ""))]
    if given in known or not members:
        return [_NamedRun(StoredRun.find(given, runs), given)]
    named_runs = []
    for name in members:
        first = StoredRun.find(name, runs)
        seeds = [first, *_other_seeds(first, given, runs)]
        named_runs += _as_seeds(seeds, name) if first.is_from_file else [_NamedRun(run, name) for run in seeds]
    return named_runs


def _files_in(given: str) -> list[Path]:
    """Return the file of predictions that is given, or the several with commas between them. A run gives none."""
    names = [given] if Path(given).expanduser().is_file() else given.split(",")
    paths = [Path(name).expanduser().absolute() for name in names]
    return paths if all(path.is_file() or path.suffix.lower() in _SUFFIXES for path in paths) else []


def _score_file(file: Path, like: StoredRun, runs: Path) -> StoredRun:
    """Score a file of predictions on the data and the splits of a run."""
    overrides = [*file_overrides(str(file)), "logger=none", "trainer=cpu", "precision=fp32"]
    cfg = compose([*overrides, f"test={'test' in like.scoring_steps}"])
    cfg.paper, cfg.profile_name = like.config["paper"], like.config["profile_name"]
    cfg.paths.runs = str(runs.absolute())

    def score(data: ObjectConfig) -> StoredRun:
        cfg.data = {"_target_": data.target, **data.arguments}
        return StoredRun.from_folder(train(cfg).folder)

    return like.with_data(score)


def _find_all(models: Sequence[str], runs: Path) -> list[_NamedRun]:
    """Return the runs that are given. Files of predictions are scored on the data of the first that is no file."""
    known = {named.name for named in named_models(runs)}  # a sweep's names may end as a file's does
    files = {given: [] if given in known else _files_in(given) for given in models}
    named_runs = {given: _find_runs(given, runs) for given in models if not files[given]}
    if not named_runs:
        raise UserError("A file is scored on a run's data, so give a run too. For a file alone: legal-nlp score")
    like = next(iter(named_runs.values()))[0].run
    for given in (given for given in models if files[given]):
        name = ", ".join(file.name for file in files[given])
        named_runs[given] = _as_seeds([_score_file(file, like, runs) for file in files[given]], name)
    return [named for given in models for named in named_runs[given]]


def compare(models: Sequence[str | Path] = ()) -> list[Table]:
    """Return a table for each task among the runs, which are given by their models' names or folders.

    Another system's file of predictions may stand among them. With none given, the last sweep's runs are
    compared. The tables' files go to RUNS/comparisons/.
    """
    runs = runs_folder()
    if models:
        return _compare(_find_all(list(map(str, models)), runs), runs)
    last = SweepLog.last(runs)
    tables = compare_sweep(last) if last else []
    if not tables:
        raise UserError(f"{runs} has no run of a sweep. Run `legal-nlp train -m ...`, or name the runs to compare.")
    return tables
