"""From recipes to their graphs of steps, with one meaning for `precision=auto`. Nothing is run here."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from legal_nlp.data.task import Split
from legal_nlp.errors import UserError
from legal_nlp.files import checksums_in
from legal_nlp.format1 import stable_id
from legal_nlp.papers.abilities import Samples
from legal_nlp.training.keys import affects_result
from legal_nlp.training.launch.machine import PrecisionFinder, best_precision
from legal_nlp.training.recipe import PRECISIONS, ObjectConfig, Precision, Recipe
from legal_nlp.training.steps.graph import Plan, Prepare, Step
from legal_nlp.training.steps.identity import Identity, by_arguments, by_content, of_model, step_name, without
from legal_nlp.training.steps.reuse import StepFinder
from legal_nlp.training.steps.stamp import unstamped_code
from legal_nlp.training.steps.store import Store
from legal_nlp.training.upstream import (
    AugmentationSteps,
    FirstStage,
    Pretraining,
    SharedEncoder,
    SharedExamples,
    Teacher,
)

log = logging.getLogger(__name__)

_SCORING_KINDS = ("calibration", "validation", "test")
# The modules that do the work of each kind of step.
_MODULES = {
    "preparation": ["legal_nlp.training.upstream"],
    "fit": ["legal_nlp.training.steps.fit", "legal_nlp.training.upstream"],
    "ensemble": [],
    **{kind: ["legal_nlp.training.steps.evaluate"] for kind in ("data", *_SCORING_KINDS)},
}


@dataclass
class Dependencies:
    """What a recipe's upstream parts add to its fit."""

    steps: dict[str, Step] = field(default_factory=dict)  # to run first, by config key, each after its own inputs
    inputs: dict[str, Step] = field(default_factory=dict)  # the steps that the fit reads, by role
    identity: dict[str, Any] = field(default_factory=dict)  # what else decides the fit's result
    code: list[ObjectConfig] = field(default_factory=list)  # further classes that the fit runs


@dataclass
class Planner:
    """Names the steps of one recipe, in one precision."""

    recipe: Recipe
    precision: Precision
    without_files: bool = False  # read no data: the graph has the right shape, but its names are not the real ones
    memo: dict[str, Any] = field(default_factory=dict)  # checksums and fingerprints, shared by a command's planners

    @cached_property
    def _finder(self) -> StepFinder:
        return StepFinder(Store(self.recipe.runtime.runs), self.memo.setdefault("reads", {}))

    def by_content(self, config: ObjectConfig) -> Identity:
        key = repr([config.target, config.arguments, self.without_files])
        if key not in self.memo:
            with checksums_in(self._finder.store.cache):
                self.memo[key] = by_content(config, read_files=not self.without_files)
        return self.memo[key]

    def _step(
        self, kind: str, recipe: Recipe, inputs: dict[str, Step], code: Iterable[ObjectConfig | None], **settings: Any
    ) -> Step:
        paper = recipe.paper
        identity: Identity = {"kind": kind, "paper": paper.name, "version": paper.version, "precision": self.precision}
        identity |= settings | {role: step.name for role, step in inputs.items()}
        if kind in _SCORING_KINDS and paper.task.scoring_version != 1:
            identity["scoring"] = paper.task.scoring_version
        step = Step("", identity, recipe, self.precision, inputs, tuple(filter(None, code)))
        key = repr([kind, step.targets])
        if key not in self.memo:
            self.memo[key] = unstamped_code([*_MODULES[kind], *step.targets], scoring=kind in _SCORING_KINDS)
        if self.memo[key]:
            identity["code"] = self.memo[key]
        return self._finder.find(replace(step, name=step_name(identity)))

    def _decoding(self, recipe: Recipe) -> dict[str, Any]:
        values = recipe.model.class_info.check(recipe.model.key, without(recipe.decoding, *recipe.neutral_keys))
        versions = {key: version for key, version in recipe.paper.decoding_versions.items() if key in values}
        return values | {"_versions_": versions} if versions else values

    def fit(self, recipe: Recipe, dependencies: Dependencies | None = None) -> Step:
        dependencies = dependencies or Dependencies()
        model = recipe.model.without(*recipe.decoding_keys)
        with checksums_in(self._finder.store.cache):
            identity = {"model": of_model(model, not self.without_files), **dependencies.identity}
        if model.class_info.implements(Samples):
            identity["seed"] = recipe.seed
        if recipe.lora:
            identity["lora"] = recipe.lora
        code = [model, recipe.data, recipe.encoder, *dependencies.code]
        if recipe.datamodule:
            neutral = [name for name in recipe.trainer.arguments if not affects_result(f"trainer.{name}")]
            identity |= {
                "seed": recipe.seed,
                "datamodule": by_arguments(recipe.datamodule),
                "optimizer": by_arguments(recipe.optimizer),
                "trainer": by_arguments(recipe.trainer.without(*neutral)),
                "callbacks": [by_arguments(callback) for callback in recipe.callbacks],
            }
            code += [recipe.datamodule, recipe.optimizer, *recipe.optimizer_classes, recipe.trainer]
            code += recipe.callbacks
            if recipe.devices.processes > 1:  # they multiply the batch size
                identity["processes"] = recipe.devices.processes
        if recipe.encoder:
            identity["encoder"] = self.by_content(recipe.encoder)
        return self._step("fit", recipe, dependencies.inputs, code, data=self.by_content(recipe.data), **identity)

    def data(self, recipe: Recipe, maker: ObjectConfig, inputs: dict[str, Step]) -> Step:
        """Plan a step in which a trained model generates or filters training data."""
        identity = {
            "maker": by_arguments(maker),
            "decoding": self._decoding(recipe),
            "data": self.by_content(recipe.data),
        }
        return replace(self._step("data", recipe, inputs, [recipe.model, recipe.data, maker], **identity), maker=maker)

    def preparation(self, recipe: Recipe, config: ObjectConfig, prepare: Prepare, **identity: Any) -> Step:
        """Plan a step that prepares an encoder or examples for several fits to share."""
        data = self.by_content(recipe.data)
        step = self._step("preparation", recipe, {}, [config, recipe.data], data=data, **identity)
        return replace(step, prepare=prepare)

    def _dependencies(self) -> Dependencies:
        """Plan the recipe's upstream steps."""
        recipe, dependencies = self.recipe, Dependencies()
        steps, inputs = dependencies.steps, dependencies.inputs
        for upstream in recipe.upstream:
            dependencies.identity |= upstream.identity(recipe, read_files=not self.without_files)
            match upstream:
                case Pretraining(fit=fit):
                    steps["pretraining"] = inputs["pretraining"] = self.fit(fit)
                case Teacher(fit=fit):
                    steps["teacher"] = inputs["teacher"] = self.fit(fit)
                case FirstStage(folds=folds):
                    for number, fold in enumerate(folds):
                        steps[f"first_stage.fold_{number}"] = inputs[f"fold_{number}"] = self.fit(fold)
                case AugmentationSteps(makers=makers, fits=fits):
                    made: dict[str, Step] = {}
                    for stage, maker in makers.items():
                        steps[f"{maker.key}.fit"] = trained = self.fit(fits[stage])
                        on_our_data = replace(trained.recipe, data=recipe.data)
                        steps[maker.key] = made[stage] = self.data(on_our_data, maker, {"fit": trained, **made})
                    inputs |= {stage: made[stage] for stage in upstream.mixer.reads()}
                    dependencies.code.append(upstream.config)
                case SharedEncoder(source=source):
                    step = self.preparation(recipe, source, upstream.prepare, encoder=self.by_content(source))
                    steps["encoder"] = inputs["shared_encoder"] = step
                case SharedExamples(datamodule=datamodule, settings=settings):
                    examples = {"_target_": stable_id(datamodule.target), **settings}
                    step = self.preparation(recipe, datamodule, upstream.prepare, examples=examples)
                    steps["datamodule"] = inputs["shared_examples"] = step
        return dependencies

    def plan(self) -> Plan:
        recipe, size = self.recipe, self.recipe.ensemble
        dependencies = self._dependencies()
        # Seed 0's ensemble begins with the single model of seed 0, and no two seeds share a member.
        seeds = range(recipe.seed * size, (recipe.seed + 1) * size) if size > 1 else ()
        members = {f"member_{i}": self.fit(recipe.with_seed(seed), dependencies) for i, seed in enumerate(seeds)}
        fit = self._step("ensemble", recipe, members, []) if members else self.fit(recipe, dependencies)

        code, identity = [recipe.model, recipe.data], {"decoding": self._decoding(recipe)}
        scored = self._step("calibration", recipe, {"fit": fit}, code, **identity) if recipe.calibrate else fit
        if recipe.noise:
            identity["noise"] = by_arguments(recipe.noise)
        splits: list[Split] = ["validation", "test"] if recipe.test else ["validation"]
        evaluations = {s: self._step(s, recipe, {"fit": scored}, [*code, recipe.noise], **identity) for s in splits}
        return Plan(fit, evaluations, dependencies.steps | members)


@dataclass(frozen=True)
class PlanSet:
    """The plans of a command's recipes, by index."""

    precision: Precision  # what `auto` means
    plans: dict[int, Plan]
    errors: dict[int, UserError]  # why the other recipes have no plan


def plan_in_precision(auto: Precision, recipes: Mapping[int, Recipe], memo: dict[str, Any]) -> PlanSet:
    """Plan each recipe, with `auto` as the meaning of `precision=auto`."""
    planned = PlanSet(auto, {}, {})
    for index, recipe in recipes.items():
        asked = recipe.runtime.precision
        try:
            planned.plans[index] = Planner(recipe, auto if asked == "auto" else asked, memo=memo).plan()
        except UserError as error:
            planned.errors[index] = error
    return planned


def plan_all(recipes: Mapping[int, Recipe], find_precision: PrecisionFinder | None = None) -> PlanSet:
    """Plan a command's recipes together, so that `precision=auto` means one thing in all of them.

    It means the machine's best precision, unless these steps were begun under `auto` on another machine. Then they go
    on as they began, if that was fp32 or no fit is pending. A 16-bit fit might have to be emulated here.
    If the jobs will run on other machines, `find_precision` gives their best precision.
    """
    memo: dict[str, Any] = {}
    first = next((recipe for recipe in recipes.values() if recipe.runtime.precision == "auto"), None)
    if first is None:
        return plan_in_precision("fp32", recipes, memo)
    if first.runtime.auto_precision:
        return plan_in_precision(first.runtime.auto_precision, recipes, memo)

    store = Store(first.runtime.runs)
    options = {precision: plan_in_precision(precision, recipes, memo) for precision in PRECISIONS}
    begun: dict[Precision, int] = {}  # how many steps
    pending: dict[Precision, set[str]] = {}  # which kinds of step
    for precision, option in options.items():
        steps = {step.name: step for plan in option.plans.values() for step in plan.steps}.values()
        begun[precision] = sum(step.precision == precision and store.begun_under_auto(step) for step in steps)
        pending[precision] = {step.kind for step in steps if not store.finished(step)}
    started = [precision for precision in PRECISIONS if begun[precision]]
    if len(started) == 1 and not pending[started[0]]:
        return options[started[0]]  # without asking the machine, which may mean importing torch

    best = (find_precision or best_precision)(first.devices.accelerator)
    usable = [p for p in started if p == "fp32" or not pending[p] or (p == "bf16" and "fit" not in pending[p])]
    chosen = max([best, *usable], key=begun.__getitem__)
    if chosen != best:
        log.info(
            "precision=auto goes on in %s, as these steps began. Give precision=%s to make them anew.", chosen, best
        )
    return options[chosen]


def plan(recipe: Recipe) -> Plan:
    """Plan one recipe."""
    planned = plan_all({0: recipe})
    if planned.errors:
        raise planned.errors[0]
    return planned.plans[0]


def plan_without_files(recipe: Recipe) -> Plan:
    """Plan a recipe whose data or encoder is not on this machine. The steps' hashes are not the real ones."""
    return Planner(recipe, "fp32", without_files=True).plan()
