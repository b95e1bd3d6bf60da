"""Describe configs, and say how they differ from the paper's or from each other.

Nothing here returns a path, since tables get published.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from legal_nlp.papers.splits import DemoSplits
from legal_nlp.source.signatures import is_node
from legal_nlp.tables.sweep import RowJob, without_paths
from legal_nlp.training.keys import affects_result
from legal_nlp.training.recipe import ObjectConfig, Recipe
from legal_nlp.training.upstream import AugmentationSteps

# The groups that are compared with the paper's, and the keys in them that a table reports in other words.
_COMPARED_GROUPS = (
    *("encoder", "model", "datamodule", "optimizer", "trainer", "callbacks", "precision"),
    *("augmentation", "pretraining", "first_stage"),
)
_REPORTED_ELSEWHERE = (
    *("pretraining.data", "encoder.name", "encoder.layers", "encoder.file", "first_stage.fit.encoder"),
    *("trainer.devices", "trainer.num_nodes"),
)
# Keys that never name a row. `fgm`, `own_data` and `prompts` show through the keys that read them.
_NOT_IN_NAMES = ("seed", "test", "precision", "fgm", "own_data", "prompts")


def is_fictional(data: ObjectConfig | None) -> bool:
    """Return whether this is the package's own demo data. A user's class may read anything, so it never is."""
    return data is not None and data.is_ours and isinstance(data.build(), DemoSplits)


def describe(config: ObjectConfig) -> str:
    """Return an object's description of itself, or else the name of its class."""
    return config.build().describe() if "describe" in config.class_info.attributes else config.target


def describe_group(jobs: Sequence[RowJob], group: str) -> list[str]:
    """Return the distinct descriptions of the jobs' `data` or `encoder`, and then those of their upstream fits."""
    recipes = [job.recipe for job in jobs]
    recipes += [fit for recipe in recipes for upstream in recipe.upstream for fit in upstream.recipes()]
    sentences = []
    for recipe in recipes:
        if config := getattr(recipe, group):
            sentences.append(describe(config))
        elif recipe.model.takes("encoder"):
            sentences.append("that of the saved model that it starts from")
    return list(dict.fromkeys(sentences))


def describe_model_parts(jobs: Sequence[RowJob]) -> list[str]:
    """Return the distinct descriptions of what the jobs' models are given beside an encoder, such as a tagger."""
    parts = [(key, part) for job in jobs for key, part in job.recipe.model.parts.items()]
    return list(dict.fromkeys(f"{key.capitalize()}: {describe(part)}." for key, part in parts))


def _as_yaml(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value)


def _flatten(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if key in _REPORTED_ELSEWHERE or key.endswith("._target_") or not affects_result(key):
        return
    if not isinstance(value, dict):
        yield key, value
        return
    for name, child in value.items():
        is_model_part = key.rpartition(".")[2] == "model" and is_node(child)  # its arguments may be paths
        yield from _flatten(f"{key}.{name}", describe(ObjectConfig.of(name, child)) if is_model_part else child)


def _settings(recipe: Recipe) -> dict[str, Any]:
    """Return the settings that decide a recipe's scores, by their dotted keys."""
    groups = [group for group in _COMPARED_GROUPS if group != "encoder" or recipe.encoder]
    if not recipe.is_trained:
        groups = ["model", "first_stage"]
    settings = {key: value for group in groups for key, value in _flatten(group, recipe.config[group])}
    for upstream in recipe.upstream:
        if isinstance(upstream, AugmentationSteps):  # leave out the steps whose output is not trained on
            used = {name for name, fit in upstream.fits.items() if any(fit is read for read in upstream.recipes())}
            unused = recipe.config["augmentation"]["steps"].keys() - used
            prefixes = tuple(f"augmentation.steps.{name}." for name in unused)
            settings = {key: value for key, value in settings.items() if not key.startswith(prefixes)}
    return settings


def differences_from_paper(jobs: Sequence[RowJob], paper_jobs: Sequence[RowJob], trained: bool) -> list[str]:
    """Return a line for each setting in which the rows differ from the same rows under the `paper` profile."""
    paper = {job.row.name: job for job in paper_jobs}
    jobs = [job for job in jobs if job.row.name in paper]
    differences = []
    for group in ("data", "encoder") if trained else ("data",):
        in_paper = describe_group([paper[job.row.name] for job in jobs], group)
        if in_paper != describe_group(jobs, group):
            differences.append(f"{group}: there it is {' / '.join(in_paper)}")
    if not trained:
        return differences
    rows: dict[str, dict[str, list[str]]] = {}  # by key and line
    for job in jobs:
        there = _settings(paper[job.row.name].recipe)
        for key, value in _settings(job.recipe).items():
            if key not in there or value != there[key]:
                line = f"{key}: {_as_yaml(value)} here, {_as_yaml(there.get(key, 'unset'))} there"
                rows.setdefault(key, {}).setdefault(line, []).append(job.row.name)
    for lines in rows.values():
        differences += [line if len(lines) == 1 else f"{line} ({'; '.join(names)})" for line, names in lines.items()]
    return differences


def _choice(key: str, value: Any) -> str:
    """Return a plain value as text, and a config group as the name of what was chosen in it."""
    if not isinstance(value, dict):
        return _as_yaml(value)
    if key == "callbacks" or not value:
        return "+".join(value) or "none"
    return (value.get("_target_", "on") or "default").rpartition(".")[2]


def _differing(key: str, values: dict[int, Any]) -> Iterator[tuple[int, str]]:
    """Yield a config's index with each of its KEY=VALUE that varies. A class's keys vary only within that class."""
    if any(isinstance(value, dict) for value in values.values()):
        values = {index: value or {} for index, value in values.items()}
    choices = {index: _choice(key, value) for index, value in values.items()}
    if len(set(choices.values())) > 1:
        yield from ((index, without_paths(f"{key}={choice}")) for index, choice in choices.items())
    for choice in dict.fromkeys(choices.values()):
        alike = {i: value for i, value in values.items() if choices[i] == choice and isinstance(value, dict)}
        for name in dict.fromkeys(name for value in alike.values() for name in value):
            child = f"{key}.{name}".lstrip(".")
            if name != "_target_" and child not in _NOT_IN_NAMES and affects_result(child):
                # A config of an earlier release lacks newer top-level keys, whose defaults change nothing.
                yield from _differing(child, {i: value.get(name) for i, value in alike.items() if key or name in value})


def varying_keys(configs: Sequence[dict[str, Any]]) -> list[list[str]]:
    """Return, for each config, the keys on which the configs differ, as KEY=VALUE."""
    keys: list[list[str]] = [[] for _ in configs]
    for index, key in _differing("", dict(enumerate(configs))):
        keys[index].append(key)
    return keys
