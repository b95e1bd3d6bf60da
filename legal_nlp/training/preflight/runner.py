"""Trying the steps of plans in a scratch folder. Steps that do the same work are tried once."""

import gc
import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from legal_nlp.data.task import Split
from legal_nlp.errors import UnavailableError, UserError, exhaustion
from legal_nlp.files import json_sha256
from legal_nlp.training.build import build_corpus, build_model
from legal_nlp.training.launch.distributed import RankInfo
from legal_nlp.training.launch.hardware import Hardware, return_freed_memory
from legal_nlp.training.preflight.sample import POOL, Built, Sample
from legal_nlp.training.preflight.stand_ins import RandomEncoders, fictional_sample, is_downloaded
from legal_nlp.training.preflight.trials import NothingToLearn, Timing, try_fit, try_scoring
from legal_nlp.training.recipe import ObjectConfig, Recipe
from legal_nlp.training.saved import derive_model, save_model, write_ensemble
from legal_nlp.training.steps.evaluate import make_data
from legal_nlp.training.steps.execute import hardware_for
from legal_nlp.training.steps.graph import Step
from legal_nlp.training.steps.provenance import ResourceMeter

log = logging.getLogger(__name__)
SAMPLE = {"cpu": 8, "cuda": 32}  # records of a split


@dataclass(frozen=True)
class Tried:
    folder: Path
    pace: Timing
    sample: Sample
    peak_gb: float  # of the GPU, if it ran on one
    stand_ins: tuple[str, ...]  # a sentence for each


@dataclass(frozen=True)
class Forecast:
    """For one whole step."""

    hours: float | None
    peak_gb: float
    disk_gb: float
    stand_ins: tuple[str, ...]


def _size(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e9


def _work_of(step: Step) -> str:
    """What decides a step's cost for each record. Its seed, fold, split, rate and epochs do not."""
    if step.prepare:
        return json_sha256(step.identity)[:16]
    recipe = step.recipe
    model = recipe.model.without(*recipe.paper.decoding_keys) if step.kind == "fit" else recipe.model
    nodes = [recipe.data, model, step.maker]
    if step.kind == "fit":
        nodes += [recipe.encoder, recipe.datamodule and recipe.datamodule.without("fold"), *recipe.callbacks]
    kind = "validation" if step.kind == "test" else step.kind
    inputs = {role: _work_of(earlier) for role, earlier in step.inputs.items()}
    noise = recipe.noise.target if recipe.noise and kind == "validation" else None
    return json_sha256([kind, step.precision, noise, inputs, [n and [n.target, repr(n.arguments)] for n in nodes]])[:16]


def _stand_ins(asked: Recipe, used: Recipe) -> Iterator[str]:
    if asked.encoder and used.encoder is not asked.encoder:
        yield f"Random weights of its shapes stand in for {asked.encoder.arguments['name']}."
    if used.model is not asked.model:
        yield "rjieba stands in for HanLP."


@dataclass
class PreflightRunner:
    scratch: Path
    with_stand_ins: bool
    hardware: dict[str, None] = field(default_factory=dict)
    _tried: dict[str, Tried | UserError] = field(default_factory=dict)
    _samples: dict[str, Sample] = field(default_factory=dict)

    def sample(self, recipe: Recipe, size: int) -> Sample:
        corpus = recipe.data.build()
        try:
            corpus.checksums()
        except UnavailableError:
            full = recipe.labels.profile == "paper"
            if not (sample := self.with_stand_ins and fictional_sample(recipe.data, recipe.paper.task, size, full)):
                raise
            return replace(
                sample, stand_ins=(f"Fictional texts of the usual length stand in for {corpus.describe()}.",)
            )
        return Sample(corpus, size)

    def _encoder(self, encoder: ObjectConfig | None) -> ObjectConfig | None:
        name = encoder.arguments.get("name") if encoder and encoder.is_ours else None
        if not (encoder and name and self.with_stand_ins) or is_downloaded(name):
            return encoder
        folder = RandomEncoders(self.scratch / "encoders").like(name)
        return encoder.with_arguments(name=folder).without("revision")

    def _model(self, model: ObjectConfig) -> ObjectConfig:
        tagger = model.parts.get("tagger")
        if not (self.with_stand_ins and tagger and tagger.arguments.get("name") == "hanlp"):
            return model
        return model.with_arguments(tagger=model.arguments["tagger"] | {"name": "rjieba"})

    def _on(self, sample: Sample, recipe: Recipe) -> Recipe:
        return replace(
            recipe,
            data=Built(recipe.data.key, recipe.data.target, recipe.data.arguments, sample),
            encoder=self._encoder(recipe.encoder),
            model=self._model(recipe.model),
            runtime=replace(recipe.runtime, runs=self.scratch),
        )

    def _work(self, step: Step, recipe: Recipe, inputs: dict[str, Path], folder: Path, hardware: Hardware) -> Timing:
        started = time.monotonic()
        if step.kind == "fit" and recipe.is_trained:
            return try_fit(recipe, inputs, folder, hardware)
        if step.kind == "fit":
            save_model(build_model(recipe, build_corpus(recipe, inputs), inputs), folder / "model")
        elif step.kind == "ensemble":
            write_ensemble([member / "model" for member in inputs.values()], folder / "model", trust_code=True)
        elif step.kind == "calibration":  # its predictions are the validation step's
            derive_model(inputs["fit"] / "model", folder / "model", {})
        elif step.prepare:
            step.prepare(recipe, folder, hardware.threads)
            return Timing(once=time.monotonic() - started)
        elif step.maker:
            make_data(recipe, step.maker, inputs, folder, hardware)
            return Timing(once=time.monotonic() - started)
        else:
            return try_scoring(recipe, recipe.scored_records("validation"), inputs["fit"], folder, hardware)
        return Timing()

    def _try(self, step: Step, folder: Path) -> Tried:
        inputs = {role: self.tried(earlier).folder for role, earlier in step.inputs.items()}
        hardware, recipe = hardware_for(step, RankInfo()), step.recipe
        self.hardware[f"{hardware.name}, {hardware.precision}, threads: {hardware.threads}"] = None
        if (key := repr([recipe.data.target, recipe.data.arguments])) not in self._samples:
            self._samples[key] = self.sample(recipe, SAMPLE[hardware.device.type])
        sample = self._samples[key]
        log.info("Trying %s: %s.", step.kind, recipe.model.target.rpartition(".")[2])
        gc.collect()
        return_freed_memory()
        with hardware.with_threads(), ResourceMeter(hardware) as meter:
            try:
                pace = self._work(step, used := self._on(sample, recipe), inputs, folder, hardware)
            except NothingToLearn:  # such as a generator, whose kind of question is rare
                sample = replace(sample, size=POOL)
                pace = self._work(step, self._on(sample, recipe), inputs, folder, hardware)
        spent: dict[str, Any] = meter.provenance()
        peak = spent.get("peak_gpu_gb", spent["peak_memory_gb"])
        return Tried(folder, pace, sample, peak, (*sample.stand_ins, *_stand_ins(recipe, used)))

    def tried(self, step: Step) -> Tried:
        """Raises a UserError that says why the step, or one before it, would fail."""
        if (work := _work_of(step)) not in self._tried:
            (folder := self.scratch / work).mkdir()
            try:
                self._tried[work] = self._try(step, folder)
            except UserError as error:
                self._tried[work] = error
            except Exception as error:  # one row's failure must not hide the others'
                log.error("%s", error, exc_info=not exhaustion(error))
                self._tried[work] = exhaustion(error) or UserError(f"{type(error).__name__}: {error}")
        if isinstance(outcome := self._tried[work], UserError):
            raise outcome
        return outcome

    def forecast(self, step: Step) -> Forecast:
        tried, is_fit = self.tried(step), step.kind == "fit"
        split: Split = "test" if step.kind == "test" else "validation" if step.kind == "validation" else "train"
        pace, scale = tried.pace, tried.sample.scale(split)
        epochs = step.recipe.trainer.arguments.get("max_epochs") if pace.each_epoch else 0
        hours = None
        if scale is not None and epochs not in (None, -1):
            validating = pace.each_validation * (tried.sample.scale("validation") or 0)
            hours = (pace.once * scale + epochs * (pace.each_epoch * scale + validating) / step.processes) / 3600
        disk = _size(tried.folder / "model") + _size(tried.folder / "cache") * (scale or 1) if is_fit else 0.0
        if step.prepare:  # an encoder does not grow with the data
            disk = _size(tried.folder) * (1 if (tried.folder / "encoder").exists() else scale or 1)
        return Forecast(hours, tried.peak_gb, disk, tried.stand_ins)
