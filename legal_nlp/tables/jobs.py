"""A spec and a user's overrides as a sweep: one config for each row and seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override

from legal_nlp.bounds import Seed
from legal_nlp.errors import UserError
from legal_nlp.tables.spec import RowSpec, Spec
from legal_nlp.training.config import SEARCH_PATH, compose, explained, plain, quote, quote_if_needed
from legal_nlp.training.identity import typed


@dataclass(frozen=True)
class Job:
    row: RowSpec
    seed: int
    overrides: list[str]

    @cached_property
    def config(self) -> dict[str, Any]:
        return plain(compose(self.overrides))


@dataclass(frozen=True)
class Sweep:
    launcher: list[str]  # the overrides that all jobs share, Hydra's own among them
    config: dict[str, Any]  # what those compose to
    seeds: list[int]
    jobs: list[Job]  # none for a row that does not run on this profile


def _parse(overrides: Sequence[str]) -> list[Override]:
    with explained():
        return OverridesParser.create().parse_overrides([quote_if_needed(override) for override in overrides])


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
    return compose(_lines([each for each in overrides if each.key_or_group in ("profile", SEARCH_PATH)])).profile_name


def expand(name: str, spec: Spec, overrides: Sequence[str] = ()) -> Sweep:
    parsed = _parse(overrides)
    given = [override for override in parsed if override.key_or_group != "seed"]
    profile = _profile([*_parse(spec.overrides), *given])
    running = [row for row in spec.rows if row.profiles is None or profile in row.profiles]
    own = {row.name: _parse([*row.overrides, *row.profile_overrides.get(profile, [])]) for row in running}
    varied = {override.key_or_group for each in own.values() for override in each}
    for override in given:
        if override.key_or_group in varied:
            raise UserError(
                f"{override.input_line}: the rows of {name} set {override.key_or_group} themselves. "
                "To change it, copy the table's spec and give its path."
            )
    tested = any(column.split == "test" for column in spec.columns.values())
    shared = [*_parse([f"test={tested}", *spec.overrides, *spec.profile_overrides.get(profile, [])]), *given]
    config = plain(compose(_lines(shared)))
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
    return Sweep(_lines(shared), config, seeds, jobs)
