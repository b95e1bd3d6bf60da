"""From a recipe to its graph of steps. Nothing is run here, and no model is imported."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import or_
from typing import Any

from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.files import checksums_in
from legal_nlp.training.launch.machine import best_precision
from legal_nlp.training.optimizing import classes_of
from legal_nlp.training.recipe import PRECISIONS, ObjectConfig, Precision, Recipe
from legal_nlp.training.steps.graph import Plan, Prepare, Step
from legal_nlp.training.steps.identity import by_content, described, step_name, with_parts
from legal_nlp.training.steps.stamp import unstamped_code
from legal_nlp.training.steps.store import Store
from legal_nlp.training.upstream import Dependencies

log = logging.getLogger(__name__)

TRAINER_LOGISTICS = ("log_every_n_steps", "profiler")  # they say how loudly a fit runs, not what comes out
_MAKING = "legal_nlp.training.steps"
_WORK = {
    "fit": [f"{_MAKING}.fit"],
    "data": [f"{_MAKING}.evaluate"],
    "ensemble": [],
    "preparation": ["legal_nlp.training.preparation"],
}
_SCORING = [f"{_MAKING}.evaluate"]


def _code(kind: str, recipe: Recipe, nodes: Iterable[ObjectConfig]) -> dict[str, str]:
    paper = [recipe.paper_key] if "." in recipe.paper_key else []
    targets = [target for node in nodes for target in node.targets]
    return unstamped_code([*_WORK.get(kind, _SCORING), *paper, *targets], scoring=kind not in _WORK)


@dataclass
class Planner:
    """Names the steps of one recipe, in one precision."""

    recipe: Recipe
    precision: Precision
    sketches: bool = False  # for a config whose files are not here: the graph's shape, under names that are not real
    known: dict[str, Any] = field(default_factory=dict)  # checksums and code, which planners of one command share

    @cached_property
    def _store(self) -> Store:
        return Store(self.recipe.runtime.runs)

    def by_content(self, node: ObjectConfig) -> dict[str, Any]:
        if (key := repr([node.target, node.arguments, self.sketches])) not in self.known:
            with checksums_in(self._store.cache):
                self.known[key] = by_content(node, read_files=not self.sketches)
        return self.known[key]

    def _stored(self, step: Step) -> Step | None:
        """The step, if the runs folder has it. Format 1 hashed `auto` as written, so its precision is looked up."""
        if self._store.finished(step):
            return step
        identity = step.identity | {"precision": "auto"}
        earlier = replace(step, name=step_name(identity), identity=identity)
        if self._store.finished(earlier):
            ran_in = self._store.precision(earlier)
            return replace(earlier, precision=ran_in) if self.recipe.runtime.precision in ("auto", ran_in) else None
        return earlier if self.recipe.runtime.precision == "auto" and self._store.can_resume(earlier) else None

    def _kept(self, step: Step) -> Step | None:
        """The same step as other code made it, if the user has said that the difference changes nothing."""
        others = self._store.declared_same(step)
        if self.recipe.runtime.keep_runs:
            others += self._store.of_other_code(step)
        for identity in others:
            found = self._stored(replace(step, name=step_name(identity), identity=identity, stands_for=step.name))
            if found and self._store.finished(found):
                return found
        return None

    def _step(
        self, kind: str, recipe: Recipe, inputs: dict[str, Step], nodes: Iterable[ObjectConfig | None], **more: Any
    ) -> Step:
        paper, code = recipe.paper, tuple(filter(None, nodes))
        identity = {"kind": kind, "paper": paper.name, "version": paper.version, "precision": self.precision, **more}
        identity |= {role: step.name for role, step in inputs.items()}
        if kind not in _WORK and paper.task.scoring_version != 1:
            identity["scoring"] = paper.task.scoring_version
        if (key := repr([kind in _WORK and kind, recipe.paper_key, [n.targets for n in code]])) not in self.known:
            self.known[key] = _code(kind, recipe, code)
        if self.known[key]:
            identity["code"] = self.known[key]
        step = Step(step_name(identity), identity, recipe, self.precision, inputs, code)
        return self._stored(step) or self._kept(step) or step

    def _decoding(self, recipe: Recipe) -> dict[str, Any]:
        return recipe.model.class_info.check(recipe.model.key, recipe.decoding)

    def fit(self, recipe: Recipe, needs: Dependencies | None = None) -> Step:
        needs, model = needs or Dependencies(), recipe.model.without(*recipe.paper.decoding_keys)
        identity = {"model": with_parts(model, not self.sketches), **needs.identity}
        code = [model, recipe.data, recipe.encoder, *needs.code]
        if recipe.datamodule:
            identity |= {
                "seed": recipe.seed,
                "datamodule": described(recipe.datamodule),
                "optimizer": described(recipe.optimizer),
                "trainer": described(recipe.trainer.without(*TRAINER_LOGISTICS)),
                "callbacks": list(map(described, recipe.callbacks)),
            }
            code += [recipe.datamodule, recipe.optimizer, *classes_of(recipe.optimizer), recipe.trainer]
            code += recipe.callbacks
            if recipe.devices.processes > 1:  # they multiply the batch
                identity["processes"] = recipe.devices.processes
        if recipe.encoder:
            identity["encoder"] = self.by_content(recipe.encoder)
        return self._step("fit", recipe, needs.inputs, code, data=self.by_content(recipe.data), **identity)

    def data(self, recipe: Recipe, maker: ObjectConfig, inputs: dict[str, Step]) -> Step:
        identity = {
            "maker": described(maker),
            "decoding": self._decoding(recipe),
            "data": self.by_content(recipe.data),
        }
        return replace(self._step("data", recipe, inputs, [recipe.model, recipe.data, maker], **identity), maker=maker)

    def preparation(self, recipe: Recipe, node: ObjectConfig, prepare: Prepare, **identity: Any) -> Step:
        step = self._step("preparation", recipe, {}, [node, recipe.data], data=self.by_content(recipe.data), **identity)
        return replace(step, prepare=prepare)

    def needs(self) -> Dependencies:
        return reduce(or_, (each.plan(self, self.recipe) for each in self.recipe.upstream), Dependencies())

    def plan(self) -> Plan:
        recipe, needs, count = self.recipe, self.needs(), self.recipe.ensemble
        # Seed 0's ensemble begins with the single model of seed 0, and no two seeds share a member.
        seeds = range(recipe.seed * count, (recipe.seed + 1) * count) if count > 1 else ()
        members = {f"member_{i}": self.fit(recipe.with_seed(seed), needs) for i, seed in enumerate(seeds)}
        scored = fit = self._step("ensemble", recipe, members, []) if members else self.fit(recipe, needs)
        code, identity = [recipe.model, recipe.data], {"decoding": self._decoding(recipe)}
        if recipe.calibrate:
            scored = self._step("calibration", recipe, {"fit": fit}, code, **identity)
        if recipe.noise:
            identity["noise"] = described(recipe.noise)
        splits: list[Split] = ["validation", "test"] if recipe.test else ["validation"]
        evaluations = {s: self._step(s, recipe, {"fit": scored}, [*code, recipe.noise], **identity) for s in splits}
        return Plan(fit, evaluations, needs.steps | members)


def check_data(step: Step) -> None:
    """A step that read other bytes than those that were planned must not be kept under their name."""
    planned = next(each.identity["data"] for each in reversed(step.steps) if "data" in each.identity)
    with checksums_in(Store(step.recipe.runtime.runs).cache):
        found = by_content(step.recipe.data)
    if found != planned:
        raise UserError("A data file changed while this command ran. Run it again, to use the file as it is now.")


@dataclass(frozen=True)
class PlanSet:
    precision: Precision  # what `auto` means
    plans: dict[int, Plan]
    errors: dict[int, UserError]  # why the other recipes have none


def plan_in_precision(auto: Precision, recipes: Mapping[int, Recipe], known: dict[str, Any]) -> PlanSet:
    settled = PlanSet(auto, {}, {})
    for index, recipe in recipes.items():
        asked = recipe.runtime.precision
        try:
            settled.plans[index] = Planner(recipe, auto if asked == "auto" else asked, known=known).plan()
        except UserError as error:
            settled.errors[index] = error
    return settled


def _progress(settled: PlanSet, store: Store) -> tuple[int, set[str]]:
    """How many of its steps `auto` has begun in this precision, and the kinds of those that are owed."""
    steps = {step.name: step for plan in settled.plans.values() for step in plan.steps}.values()
    begun = sum(step.precision == settled.precision and store.begun_under_auto(step) for step in steps)
    return begun, {step.kind for step in steps if not store.finished(step)}


def plan_all(recipes: Mapping[int, Recipe], on_gpu_nodes: bool = False) -> PlanSet:
    """`auto` is the best precision of the machine, unless these steps were begun under `auto` on another.

    Then they go on as they began, if that is fp32 or no fit is owed. Other 16-bit fits might have to be emulated.
    """
    known: dict[str, Any] = {}
    first = next((recipe for recipe in recipes.values() if recipe.runtime.precision == "auto"), None)
    if first is None or first.runtime.auto_precision:
        return plan_in_precision((first and first.runtime.auto_precision) or "fp32", recipes, known)
    options = {each: plan_in_precision(each, recipes, known) for each in PRECISIONS}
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
    settled = plan_all({0: recipe})
    if settled.errors:
        raise settled.errors[0]
    return settled.plans[0]


def plan_without_files(recipe: Recipe) -> Plan:
    """The graph's shape, for a recipe whose files are not here. Its steps' hashes are not the real ones."""
    return Planner(recipe, "fp32", sketches=True).plan()
