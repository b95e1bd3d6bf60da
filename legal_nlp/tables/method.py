"""What a table says of how it was made. Nothing here holds a path, since tables get published."""

from collections.abc import Iterator, Sequence
from typing import Any

from legal_nlp.papers.module import has_encoder, is_trained
from legal_nlp.tables.jobs import Job
from legal_nlp.training.config import instantiate
from legal_nlp.training.identity import parts
from legal_nlp.training.plan import TRAINER_LOGISTICS
from legal_nlp.training.upstream import without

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
    *(f"trainer.{key}" for key in TRAINER_LOGISTICS),
}


def _describe(config: dict[str, Any], group: str) -> str:
    saved = group == "encoder" and config.get("start_from")
    return "that of the saved model that it starts from" if saved else instantiate(config[group]).describe()


def described(jobs: Sequence[Job], group: str) -> list[str]:
    """The distinct sentences for the jobs' `data` or `encoder`, and for their upstream fits'."""
    configs = [job.config for job in jobs if group != "encoder" or has_encoder(job.config["model"])]
    configs += [job.config["pretraining"] for job in jobs] + [job.config["first_stage"].get("fit", {}) for job in jobs]
    return list(dict.fromkeys(_describe(config, group) for config in configs if group in config))


def model_parts(jobs: Sequence[Job]) -> list[str]:
    """The distinct sentences for what the jobs' models are given beside an encoder, such as a tagger."""
    given = [(key, part) for job in jobs for key, part in parts(job.config["model"]).items()]
    return list(dict.fromkeys(f"{key.capitalize()}: {instantiate(part).describe()}." for key, part in given))


def _leaves(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if key in _SAID_ELSEWHERE or key.endswith("._target_"):
        return
    if isinstance(value, dict):
        given = parts(value) if key.rpartition(".")[2] == "model" else {}  # these may hold paths
        for name, child in value.items():
            yield from _leaves(f"{key}.{name}", instantiate(child).describe() if name in given else child)
    else:
        yield key, value


def _settings(config: dict[str, Any]) -> dict[str, Any]:
    """By key, less those of a model that only reports on the data."""
    groups = [group for group in _RECIPE if group != "encoder" or has_encoder(config["model"])]
    groups = groups if is_trained(config["model"]) else ["model", "first_stage"]
    settings = {key: value for group in groups for key, value in _leaves(group, config[group])}
    if augmentation := config["augmentation"]:
        unread = augmentation["steps"].keys() - set(instantiate(without(augmentation, "steps")).reads())
        prefixes = tuple(f"augmentation.steps.{name}." for name in unread)
        settings = {key: value for key, value in settings.items() if not key.startswith(prefixes)}
    return settings


def _shown(value: Any) -> str:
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
        there = _settings(reference[job.row.name].config)
        for key, value in _settings(job.config).items():
            if key not in there or value != there[key]:
                line = f"{key}: {_shown(value)} here, {_shown(there[key]) if key in there else 'unset'} there"
                rows.setdefault(key, {}).setdefault(line, []).append(job.row.name)
    for lines in rows.values():
        found += [line if len(lines) == 1 else f"{line} ({'; '.join(names)})" for line, names in lines.items()]
    return found
