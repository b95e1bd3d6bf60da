"""Planning a command's recipes together, so that `precision=auto` means one thing in all of them."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from legal_nlp.errors import UserError
from legal_nlp.training.launch.machine import best_precision
from legal_nlp.training.recipe import PRECISIONS, Precision, Recipe
from legal_nlp.training.steps.graph import Plan
from legal_nlp.training.steps.plan import Planner
from legal_nlp.training.steps.store import Store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settled:
    precision: Precision  # what `auto` means
    plans: dict[int, Plan]
    refusals: dict[int, UserError]  # why the other recipes have none


def planned_in(auto: Precision, recipes: Mapping[int, Recipe], known: dict[str, Any]) -> Settled:
    settled = Settled(auto, {}, {})
    for index, recipe in recipes.items():
        asked = recipe.runtime.precision
        try:
            settled.plans[index] = Planner(recipe, auto if asked == "auto" else asked, known=known).plan()
        except UserError as error:
            settled.refusals[index] = error
    return settled


def _progress(settled: Settled, store: Store) -> tuple[int, set[str]]:
    """How many of its steps `auto` has begun in this precision, and the kinds of those that are owed."""
    steps = {step.name: step for plan in settled.plans.values() for step in plan.steps}.values()
    begun = sum(step.precision == settled.precision and store.begun_under_auto(step) for step in steps)
    return begun, {step.kind for step in steps if not store.finished(step)}


def settle(recipes: Mapping[int, Recipe], on_gpu_nodes: bool = False) -> Settled:
    """`auto` is the best precision of the machine, unless these steps were begun under `auto` on another.

    Then they go on as they began, if that is fp32 or no fit is owed. Other 16-bit fits might have to be emulated.
    """
    known: dict[str, Any] = {}
    first = next((recipe for recipe in recipes.values() if recipe.runtime.precision == "auto"), None)
    if first is None or first.runtime.auto_precision:
        return planned_in((first and first.runtime.auto_precision) or "fp32", recipes, known)
    options = {each: planned_in(each, recipes, known) for each in PRECISIONS}
    progress = {each: _progress(settled, Store(first.runtime.runs)) for each, settled in options.items()}
    begun = [each for each in options if progress[each][0]]
    if len(begun) == 1 and not progress[begun[0]][1]:
        return options[begun[0]]  # without asking the machine, which may take importing torch
    best = best_precision(first.devices.accelerator, on_gpu_nodes)
    usable = [p for p in begun if p == "fp32" or not progress[p][1] or (p == "bf16" and "fit" not in progress[p][1])]
    chosen = max([best, *usable], key=lambda each: progress[each][0])
    if chosen != best:
        log.info(
            "precision=auto goes on in %s, as these steps began. Give precision=%s to make them anew.", chosen, best
        )
    return options[chosen]


def plan(recipe: Recipe) -> Plan:
    settled = settle({0: recipe})
    if settled.refusals:
        raise settled.refusals[0]
    return settled.plans[0]


def sketch(recipe: Recipe) -> Plan:
    """The graph's shape, for a recipe whose files are not here. Its steps' hashes are not the real ones."""
    return Planner(recipe, "fp32", sketches=True).plan()
