"""One package per paper. Each exposes `PAPER`, which is all that the layers above know of it."""

import importlib
import pkgutil
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from legal_nlp.data.task import Task
from legal_nlp.errors import UserError, unknown
from legal_nlp.source.importing import import_name


@dataclass(frozen=True)
class Paper:
    """A paper's descriptor. Importing it must not import torch, so models are named by their paths."""

    name: str
    version: int  # part of every step's identity: raise it when a change to the code alters results
    task: Task[Any, Any]
    models: dict[str, str] = field(default_factory=dict)  # those that a saved model may name without being trusted
    decoding_keys: tuple[str, ...] = ()  # model arguments that training does not depend on


@cache
def papers() -> dict[str, Paper]:
    packages = [found.name for found in pkgutil.iter_modules(__path__) if found.ispkg]
    descriptors = [importlib.import_module(f"{__name__}.{package}").PAPER for package in packages]
    return {paper.name: paper for paper in descriptors}


def find_paper(name: str) -> Paper:
    """One of the package's by its name, or a user's by its path, such as `mine.PAPER`."""
    if name in papers():
        return papers()[name]
    if "." not in name:
        raise unknown("paper", name, papers())
    if not isinstance(paper := import_name("paper", name), Paper):
        raise UserError(f"paper={name!r} is a {type(paper).__name__}. Give the path of a legal_nlp.papers.Paper.")
    return paper


def find_task(name: str) -> Task[Any, Any]:
    if "." in name:
        return find_paper(name).task
    tasks = {task.name: task for task in (paper.task for paper in papers().values())}
    if name.lower() not in tasks:
        raise unknown("task", name, tasks)
    return tasks[name.lower()]
