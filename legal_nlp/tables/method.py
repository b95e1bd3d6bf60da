"""What a table says of how it was made. Nothing here holds a path, since tables get published."""

from collections.abc import Iterator, Sequence
from typing import Any

from legal_nlp.tables.jobs import Job
from legal_nlp.training.config import instantiate
from legal_nlp.training.plan import TRAINER_LOGISTICS

_RECIPE = ("encoder", "model", "datamodule", "optimizer", "trainer", "callbacks", "precision")
_SAID_ELSEWHERE = {"encoder.name", "encoder.layers", *(f"trainer.{key}" for key in TRAINER_LOGISTICS)}


def described(jobs: Sequence[Job], group: str) -> list[str]:
    """The distinct sentences for the jobs' `data` or `encoder`."""
    return list(dict.fromkeys(instantiate(job.config[group]).describe() for job in jobs))


def _leaves(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, child in value.items():
            yield from _leaves(f"{key}.{name}", child)
    elif key not in _SAID_ELSEWHERE and not key.endswith("._target_"):
        yield key, value


def _shown(value: Any) -> str:
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def differences(jobs: Sequence[Job], faithful: Sequence[Job], trained: bool) -> list[str]:
    """How the rows' configs differ from the same rows' `faithful` ones."""
    found = []
    for group in ("data", "encoder") if trained else ("data",):
        if (theirs := described(faithful, group)) != described(jobs, group):
            found.append(f"{group}: there it is {' / '.join(theirs)}")
    reference = {job.row.name: job.config for job in faithful}
    for job in jobs if trained else ():
        for group in _RECIPE:
            there = dict(_leaves(group, reference[job.row.name][group]))
            found += [
                f"{key}: {_shown(value)} here, {_shown(there[key]) if key in there else 'unset'} there"
                for key, value in _leaves(group, job.config[group])
                if key not in there or value != there[key]
            ]
    return list(dict.fromkeys(found))
