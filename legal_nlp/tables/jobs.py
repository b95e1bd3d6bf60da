"""A spec and a user's overrides as a sweep: one config for each row and seed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hydra.core.override_parser.types import Override

from legal_nlp.bounds import Seed, typed
from legal_nlp.errors import UserError
from legal_nlp.tables.spec import RowSpec, Spec, is_edited_copy
from legal_nlp.training.composed import composed
from legal_nlp.training.config import SEARCH_PATH, parse_overrides, quote, resolve
from legal_nlp.training.parsing import parse, runtime_of
from legal_nlp.training.recipe import Recipe, Runtime
from legal_nlp.training.steps.names import beyond_logistics


@dataclass(frozen=True)
class Job:
    row: RowSpec
    seed: int
    overrides: list[str]

    @cached_property
    def recipe(self) -> Recipe:
        """A row's seeds share one composition."""
        cfg = composed([override for override in self.overrides if override != f"seed={self.seed}"])
        cfg.seed = self.seed
        return parse(resolve(cfg))


@dataclass(frozen=True)
class Sweep:
    launcher: list[str]  # the overrides that all jobs share, Hydra's own among them
    runtime: Runtime
    profile: str
    changes: list[str]  # those of the user's overrides that can change a figure, with no path
    seeds: list[int]
    jobs: list[Job]  # none for a row that does not run on this profile


def _lines(overrides: Sequence[Override]) -> list[str]:
    for override in overrides:
        if override.is_sweep_override():
            raise UserError(f"{override.input_line}: a table sweeps over its rows and seeds alone. Give one value.")
    return [str(override.input_line) for override in overrides]


def _seeds(override: Override) -> list[int]:
    given = list(override.sweep_iterator()) if override.is_discrete_sweep() else override.value()
    return sorted(set(typed("seed", given if isinstance(given, list) and given else [given], list[Seed])))


def _labels(table: str, row: RowSpec) -> list[str]:
    return [f"{key}=" + quote(text.replace("${", "\\${")) for key, text in {"table": table, "row": row.name}.items()]


def _profile(overrides: Sequence[Override]) -> str:
    return composed(_lines([each for each in overrides if each.key_or_group in ("profile", SEARCH_PATH)])).profile_name


def without_paths(override: str) -> str:
    """Tables get published."""
    return re.sub(r"(?<=[=,\[\'\"])(?:/|~/|[A-Za-z]:\\)[^,\]\'\"]*", lambda path: f"…/{Path(path[0]).name}", override)


def expand(name: str, spec: Spec, overrides: Sequence[str] = ()) -> Sweep:
    parsed = parse_overrides(overrides)
    given = [override for override in parsed if override.key_or_group != "seed"]
    profile = _profile([*parse_overrides(spec.overrides), *given])
    running = [row for row in spec.rows if row.profiles is None or profile in row.profiles]
    own = {row.name: parse_overrides([*row.overrides, *row.profile_overrides.get(profile, [])]) for row in running}
    varied = {override.key_or_group for each in own.values() for override in each}
    for override in given:
        if override.key_or_group == "name":
            raise UserError(
                f"{override.input_line}: a table names each row's model itself, as {name}/ROW. Leave it out."
            )
        if override.key_or_group in varied:
            raise UserError(
                f"{override.input_line}: the rows of {name} set {override.key_or_group} themselves. "
                "To change it, copy the table's spec and give its path."
            )
    tested = any(column.split == "test" for column in spec.columns.values())
    shared = [*parse_overrides([f"test={tested}", *spec.overrides, *spec.profile_overrides.get(profile, [])]), *given]
    config = resolve(composed(_lines(shared)))
    chosen = [_seeds(override) for override in parsed if override.key_or_group == "seed"]
    seeds = chosen[-1] if chosen else sorted(set(spec.seeds.get(config["profile_name"], [config["seed"]])))
    task = _lines(
        [override for override in shared if not override.is_hydra_override() or override.key_or_group == SEARCH_PATH]
    )
    jobs = [
        Job(row, seed, [*task, *_lines(own[row.name]), f"seed={seed}", *_labels(name, row)])
        for row in running
        for seed in seeds
    ]
    changes = sorted(map(without_paths, beyond_logistics([str(each.input_line) for each in parsed])))
    changes += [f"(your own {name}.yaml)"] * is_edited_copy(name, spec)
    return Sweep(_lines(shared), runtime_of(config), profile, changes, seeds, jobs)
