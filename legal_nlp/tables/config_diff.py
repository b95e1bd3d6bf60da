"""What a table says of how it was made. Nothing here holds a path, since tables get published."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from legal_nlp.files import json_sha256
from legal_nlp.source.signatures import is_node
from legal_nlp.tables.stored import StoredRun
from legal_nlp.tables.sweep import Job, without_paths
from legal_nlp.training.recipe import ObjectConfig, Recipe
from legal_nlp.training.steps.plan import TRAINER_LOGISTICS
from legal_nlp.training.upstream import Augmentation

_RECIPE = (
    "encoder",
    "model",
    "datamodule",
    "optimizer",
    "trainer",
    "callbacks",
    "precision",
    "augmentation",
    "pretraining",
    "first_stage",
)
_SAID_ELSEWHERE = {
    "pretraining.data",
    "encoder.name",
    "encoder.layers",
    "encoder.file",
    "first_stage.fit.encoder",
    *(f"trainer.{key}" for key in ("accelerator", "devices", "num_nodes", *TRAINER_LOGISTICS)),
}


def describe(node: ObjectConfig) -> str:
    return node.build().describe() if "describe" in node.class_info.attributes else node.target


def _own_sentences(recipe: Recipe, group: str) -> list[str]:
    if node := recipe.data if group == "data" else recipe.encoder:
        return [describe(node)]
    return ["that of the saved model that it starts from"] * recipe.model.takes("encoder")


def described(jobs: Sequence[Job], group: str) -> list[str]:
    """The distinct sentences for the jobs' `data` or `encoder`, and for their upstream fits'."""
    recipes = [job.recipe for job in jobs]
    recipes += [fit for recipe in recipes for upstream in recipe.upstream for fit in upstream.recipes()]
    return list(dict.fromkeys(sentence for recipe in recipes for sentence in _own_sentences(recipe, group)))


def model_parts(jobs: Sequence[Job]) -> list[str]:
    """The distinct sentences for what the jobs' models are given beside an encoder, such as a tagger."""
    given = [(key, part) for job in jobs for key, part in job.recipe.model.parts.items()]
    return list(dict.fromkeys(f"{key.capitalize()}: {describe(part)}." for key, part in given))


def _leaves(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if key in _SAID_ELSEWHERE or key.endswith("._target_"):
        return
    if isinstance(value, dict):
        in_model = key.rpartition(".")[2] == "model"  # its parts may hold paths
        for name, child in value.items():
            yield from _leaves(
                f"{key}.{name}", describe(ObjectConfig.of(name, child)) if in_model and is_node(child) else child
            )
    else:
        yield key, value


def _settings(recipe: Recipe) -> dict[str, Any]:
    """By key, less those of a model that only reports on the data."""
    groups = [group for group in _RECIPE if group != "encoder" or recipe.encoder]
    groups = groups if recipe.is_trained else ["model", "first_stage"]
    settings = {key: value for group in groups for key, value in _leaves(group, recipe.config[group])}
    for upstream in (each for each in recipe.upstream if isinstance(each, Augmentation)):
        read = {name for name, fit in upstream.fits.items() if any(fit is each for each in upstream.recipes())}
        unread = tuple(f"augmentation.steps.{name}." for name in recipe.config["augmentation"]["steps"].keys() - read)
        settings = {key: value for key, value in settings.items() if not key.startswith(unread)}
    return settings


def shown(value: Any) -> str:
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def differences(jobs: Sequence[Job], faithful: Sequence[Job], trained: bool) -> list[str]:
    """How the rows' configs differ from the same rows' `faithful` ones."""
    reference = {job.row.name: job for job in faithful}
    jobs = [job for job in jobs if job.row.name in reference]
    found = []
    for group in ("data", "encoder") if trained else ("data",):
        if (theirs := described([reference[job.row.name] for job in jobs], group)) != described(jobs, group):
            found.append(f"{group}: there it is {' / '.join(theirs)}")
    rows: dict[str, dict[str, list[str]]] = {}  # by key and sentence
    for job in jobs if trained else ():
        there = _settings(reference[job.row.name].recipe)
        for key, value in _settings(job.recipe).items():
            if key not in there or value != there[key]:
                line = f"{key}: {shown(value)} here, {shown(there[key]) if key in there else 'unset'} there"
                rows.setdefault(key, {}).setdefault(line, []).append(job.row.name)
    for lines in rows.values():
        found += [line if len(lines) == 1 else f"{line} ({'; '.join(names)})" for line, names in lines.items()]
    return found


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
