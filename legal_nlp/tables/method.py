"""What a table says of how it was made. Nothing here holds a path, since tables get published."""

from collections.abc import Iterator, Sequence
from typing import Any

from legal_nlp.source.outline import is_node
from legal_nlp.tables.jobs import Job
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
    return node.build().describe() if "describe" in node.outline.members else node.target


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
