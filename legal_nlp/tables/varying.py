"""Which runs are seeds of one recipe, and what tells those recipes apart."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from legal_nlp.files import json_sha256
from legal_nlp.tables.jobs import without_paths
from legal_nlp.tables.method import shown
from legal_nlp.tables.stored import StoredRun

_SAYS_NOTHING = {  # of a result
    *("seed", "test", "name", "table", "row", "sweep", "logger", "paths", "profile_name", "threads", "fgm"),
    *("checkpoint_seconds", "force", "keep_runs", "only_step", "precision", "auto_precision", "own_data"),
    *(f"trainer.{key}" for key in ("accelerator", "log_every_n_steps", "profiler")),
    "data.root",
}
_MOST_KEYS = 6  # in a row's name


def _precision(run: StoredRun) -> str:
    return run.read(run.fit, "provenance.json")["precision"]


def recipe_key(run: StoredRun) -> str:
    """The same for runs that differ in their seed alone."""
    identities = [run.identity(name) for name in run.own if name != run.scoring.get("test")]
    left_out = ("seed", "precision")
    kept = [{k: v for k, v in each.items() if k not in left_out and v not in run.own} for each in identities]
    return json_sha256([_precision(run), [sorted(each.items()) for each in kept]])


def _kind(value: Any) -> str:
    """A value, or for a group what was chosen in it."""
    if not isinstance(value, dict):
        return shown(value)
    return (value.get("_target_", "on") or "default").rpartition(".")[2] if value else "none"


def _differing(key: str, values: dict[int, Any], found: list[list[str]]) -> None:
    """Add to each config's list. The keys of a class are compared only among the configs that have that class."""
    if any(isinstance(value, dict) for value in values.values()):
        values = {index: value or {} for index, value in values.items()}
    if key == "callbacks":
        kinds = {index: "+".join(value) or "none" for index, value in values.items()}
    else:
        kinds = {index: _kind(value) for index, value in values.items()}
    for index, kind in kinds.items() if len(set(kinds.values())) > 1 else ():
        found[index].append(without_paths(f"{key}={kind}"))
    for kind in dict.fromkeys(kinds.values()):
        alike = {i: value for i, value in values.items() if kinds[i] == kind and isinstance(value, dict)}
        for name in dict.fromkeys(name for value in alike.values() for name in value):
            if (inner := f"{key}.{name}".lstrip(".")) not in _SAYS_NOTHING and name != "_target_":
                # A config of an earlier release lacks newer keys, whose defaults change nothing.
                _differing(inner, {i: v.get(name) for i, v in alike.items() if key or name in v}, found)


def varying_keys(runs: Sequence[StoredRun]) -> list[list[str]]:
    """For each run, the keys on which the runs differ, with its values."""
    found: list[list[str]] = [[] for _ in runs]
    _differing("", {index: run.config for index, run in enumerate(runs)}, found)
    return found


def row_names(runs: Sequence[StoredRun], keys: Sequence[Sequence[str]]) -> list[str]:
    """Distinct. Where the keys don't tell two runs apart, their precision, data or code does."""
    names = [" ".join([*own[:_MOST_KEYS], *["…"] * (len(own) > _MOST_KEYS)]) for own in keys]
    further = {
        "precision": _precision,
        "data": lambda run: json_sha256(run.identity(run.fit)["data"])[:6],
        "code": lambda run: json_sha256([run.identity(n).get("code") for n in run.steps if "-test-" not in n])[:6],
        "step": lambda run: run.scoring["validation"][-6:],
    }
    for word, value_of in further.items():
        values, counts = list(map(value_of, runs)), Counter(names)
        distinct = Counter(name for name, _ in set(zip(names, values, strict=True)))
        names = [
            f"{name} {word}={value}".strip() if counts[name] > 1 and distinct[name] > 1 else name
            for name, value in zip(names, values, strict=True)
        ]
    return [name or "as given" for name in names]
