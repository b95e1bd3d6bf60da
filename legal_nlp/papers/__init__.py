"""The base classes, and one package per paper. Each exposes `PAPER`, which is all that the layers above know of it."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from legal_nlp.errors import UserError, unknown

# The light install imports `papers.results`, and so this file, which must need nothing that it lacks.
if TYPE_CHECKING:
    from legal_nlp.data.task import Task


@dataclass(frozen=True)
class Paper:
    """A paper's descriptor. Importing it must not import torch, so models are named by their paths."""

    name: str
    version: int  # part of every step's identity: raise it when a change to the code alters results
    task: "Task[Any, Any]"
    models: dict[str, str] = field(default_factory=dict)  # those that a saved model may name without being trusted
    decoding_keys: tuple[str, ...] = ()  # model arguments that training does not depend on
    # By decoding key: raise it when a change alters only the results of the steps that set that key.
    decoding_versions: dict[str, int] = field(default_factory=dict)


@cache
def papers() -> dict[str, Paper]:
    """Return the package's own papers by name."""
    packages = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]
    descriptors = [importlib.import_module(f"{__name__}.{package}").PAPER for package in packages]
    return {paper.name: paper for paper in descriptors}


def find_paper(name: str) -> Paper:
    """Return one of the package's papers by its name, or a user's by its path, such as `mine.PAPER`."""
    from legal_nlp.source.importing import import_name

    if name in papers():
        return papers()[name]
    if "." not in name:
        raise unknown("paper", name, papers())
    if not isinstance(paper := import_name("paper", name), Paper):
        raise UserError(f"paper={name!r} is a {type(paper).__name__}. Give the path of a legal_nlp.papers.Paper.")
    return paper


def find_task(name: str) -> "Task[Any, Any]":
    """Return a task by its name, or the task of a user's paper by that paper's path."""
    if "." in name:
        return find_paper(name).task
    tasks = {task.name: task for task in (paper.task for paper in papers().values())}
    if name.lower() not in tasks:
        raise unknown("task", name, tasks)
    return tasks[name.lower()]


def load_best(package: str | None, path: str) -> Any:
    """Return a class or function from a paper's `best/` package, by its path within it.

    `best/` imports the paper, and the paper never imports it. Where a config key of the paper's own classes switches on
    something from there, it is loaded by name, so the paper's code runs without it.
    """
    return pkgutil.resolve_name(f"{package}.best.{path}")


def exported_from_best(package: str | None, **paths: str) -> Callable[[str], Any]:
    """Return a module's `__getattr__` for classes of `best/`, which users import from beside the paper's own."""

    def get(name: str) -> Any:
        if name not in paths:
            raise AttributeError(name)
        return load_best(package, paths[name])

    return get
