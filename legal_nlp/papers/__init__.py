"""One package per paper. Each exposes `PAPER`, which is all that the layers above know of it."""

import importlib
import pkgutil
from dataclasses import dataclass
from functools import cache
from typing import Any

from legal_nlp.data import cail2020, cjrc, dureader, sfzy
from legal_nlp.data.task import Task
from legal_nlp.errors import unknown


@dataclass(frozen=True)
class Paper:
    """A paper's descriptor. Importing it must not import torch, so models are named by their paths."""

    name: str
    version: int  # part of every step's identity: raise it when a change to the code alters results
    task: Task[Any, Any]
    models: dict[str, str]  # the only classes that a saved model may name
    decoding_keys: tuple[str, ...] = ()  # model arguments that training does not depend on
    ensembles: bool = False  # whether its models have `decode_together`
    measures: tuple[str, ...] = ()  # the metrics that its models add to the task's
    pictures: bool = False  # whether any of its models has a `picture`


@cache
def papers() -> dict[str, Paper]:
    packages = [found.name for found in pkgutil.iter_modules(__path__) if found.ispkg]
    descriptors = [importlib.import_module(f"{__name__}.{package}").PAPER for package in packages]
    return {paper.name: paper for paper in descriptors}


def find_paper(name: str) -> Paper:
    if name not in papers():
        raise unknown("paper", name, papers())
    return papers()[name]


def find_task(name: str) -> Task[Any, Any]:
    shipped: list[Task[Any, Any]] = [cjrc.TASK, cail2020.TASK, dureader.TASK, sfzy.TASK]
    tasks = {task.name: task for task in [*shipped, *(paper.task for paper in papers().values())]}
    if name.lower() not in tasks:
        raise unknown("task", name, tasks)
    return tasks[name.lower()]
