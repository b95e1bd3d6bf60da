"""From a recipe to its graph of steps. Nothing is run here, and no model is imported."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import or_
from typing import Any

from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.files import checksums_in
from legal_nlp.training.optimizing import classes_of
from legal_nlp.training.recipe import ObjectConfig, Precision, Recipe
from legal_nlp.training.steps.graph import Plan, Prepare, Step
from legal_nlp.training.steps.identity import by_content, described, name_of, with_parts
from legal_nlp.training.steps.stamp import unstamped
from legal_nlp.training.steps.store import Store
from legal_nlp.training.upstream import Dependencies

TRAINER_LOGISTICS = ("log_every_n_steps", "profiler")  # they say how loudly a fit runs, not what comes out
_MAKING = "legal_nlp.training.making"
_WORK = {
    "fit": [f"{_MAKING}.fit.fit", "legal_nlp.training.upstream"],
    "data": [f"{_MAKING}.evaluate.make_data"],
    "ensemble": [],
    "preparation": ["legal_nlp.training.preparation"],
}
_SCORING = [f"{_MAKING}.evaluate"]


def _code(kind: str, recipe: Recipe, nodes: Iterable[ObjectConfig]) -> dict[str, str]:
    paper = [recipe.paper_key] if "." in recipe.paper_key else []
    targets = [target for node in nodes for target in node.targets]
    return unstamped([*_WORK.get(kind, _SCORING), *paper, *targets], scoring=kind not in _WORK)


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
        earlier = replace(step, name=name_of(identity), identity=identity)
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
            found = self._stored(replace(step, name=name_of(identity), identity=identity, stands_for=step.name))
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
        step = Step(name_of(identity), identity, recipe, self.precision, inputs, code)
        return self._stored(step) or self._kept(step) or step

    def _decoding(self, recipe: Recipe) -> dict[str, Any]:
        return recipe.model.outline.check(recipe.model.key, recipe.decoding)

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
