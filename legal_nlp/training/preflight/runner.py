"""Trying a plan's steps in a scratch folder, to estimate their cost. Steps that do the same work are tried once."""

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
from legal_nlp.training.launch.distributed import RankInfo
from legal_nlp.training.launch.hardware import Hardware, return_freed_memory
from legal_nlp.training.preflight.sample import POOL, BuiltObject, Sample
from legal_nlp.training.preflight.stand_ins import RandomEncoders, fictional_sample, is_downloaded
from legal_nlp.training.preflight.trials import NoExamplesError, Timing, try_fit, try_scoring
from legal_nlp.training.recipe import ObjectConfig, Recipe
from legal_nlp.training.steps.execute import do_work, hardware_for
from legal_nlp.training.steps.graph import Step
from legal_nlp.training.steps.provenance import ResourceMeter

log = logging.getLogger(__name__)
SAMPLE = {"cpu": 8, "cuda": 32}  # records of a split


@dataclass(frozen=True)
class Trial:
    """What trying one step on a sample showed."""

    folder: Path
    timing: Timing
    sample: Sample
    peak_gb: float  # of the GPU, if it ran on one
    stand_ins: tuple[str, ...]  # a sentence for each


@dataclass(frozen=True)
class Forecast:
    """The estimated cost of one step on all of its data."""

    hours: float | None
    peak_gb: float
    disk_gb: float
    stand_ins: tuple[str, ...]


def _size_gb(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e9


def _cost_key(step: Step) -> str:
    """Hash what decides a step's cost per record. Its seed, fold, split, learning rate and epochs do not."""
    if step.prepare:
        return json_sha256(step.identity)[:16]
    recipe = step.recipe
    model = recipe.model.without(*recipe.decoding_keys) if step.kind == "fit" else recipe.model
    configs = [recipe.data, model, step.maker]
    if step.kind == "fit":
        configs += [recipe.encoder, recipe.datamodule and recipe.datamodule.without("fold"), *recipe.callbacks]
    kind = "validation" if step.kind == "test" else step.kind
    inputs = {role: _cost_key(earlier) for role, earlier in step.inputs.items()}
    noise = recipe.noise.target if recipe.noise and kind == "validation" else None
    arguments = [[config.target, repr(config.arguments)] for config in configs if config]
    return json_sha256([kind, step.precision, noise, inputs, arguments])[:16]


def _stand_ins(asked: Recipe, used: Recipe) -> Iterator[str]:
    if asked.encoder and used.encoder is not asked.encoder:
        yield f"Random weights of its shapes stand in for {asked.encoder.arguments['name']}."
    if used.model is not asked.model:
        yield "rjieba stands in for HanLP."


@dataclass
class PreflightRunner:
    """Tries steps. With `with_stand_ins`, fictional data and random weights replace what has not been downloaded."""

    scratch: Path
    with_stand_ins: bool
    hardware: dict[str, None] = field(default_factory=dict)
    _trials: dict[str, Trial | UserError] = field(default_factory=dict)
    _samples: dict[str, Sample] = field(default_factory=dict)

    def sample(self, recipe: Recipe, size: int) -> Sample:
        corpus = recipe.data.build()
        try:
            corpus.checksums()
        except UnavailableError:
            if not self.with_stand_ins:
                raise
            sample = fictional_sample(recipe.data, recipe.paper.task, size, recipe.labels.profile == "paper")
            if sample is None:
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

    def _on_sample(self, sample: Sample, recipe: Recipe) -> Recipe:
        return replace(
            recipe,
            data=BuiltObject(recipe.data.key, recipe.data.target, recipe.data.arguments, sample),
            encoder=self._encoder(recipe.encoder),
            model=self._model(recipe.model),
            runtime=replace(recipe.runtime, runs=self.scratch),
        )

    def _time(self, step: Step, inputs: dict[str, Path], folder: Path, hardware: Hardware) -> Timing:
        """Time a step on the sample. Training and scoring run a few batches, and any other step runs whole."""
        if step.trains:
            return try_fit(step.recipe, inputs, folder, hardware)
        if step.kind in ("validation", "test"):
            return try_scoring(step.recipe, step.recipe.scored_records("validation"), inputs["fit"], folder, hardware)
        started = time.monotonic()
        do_work(step, inputs, folder, hardware)
        # A calibration's predictions are counted under the validation step, which reuses them.
        return Timing(once=time.monotonic() - started) if step.prepare or step.maker else Timing()

    def _try(self, step: Step, folder: Path) -> Trial:
        inputs = {role: self.trial(earlier).folder for role, earlier in step.inputs.items()}
        hardware, recipe = hardware_for(step, RankInfo()), step.recipe
        self.hardware[f"{hardware.name}, {hardware.precision}, threads: {hardware.threads}"] = None
        if (key := repr([recipe.data.target, recipe.data.arguments])) not in self._samples:
            self._samples[key] = self.sample(recipe, SAMPLE[hardware.device.type])
        sample = self._samples[key]
        log.info("Trying %s: %s.", step.kind, recipe.model.target.rpartition(".")[2])
        used = self._on_sample(sample, recipe)
        gc.collect()
        return_freed_memory()
        with hardware.with_threads(), ResourceMeter(hardware) as meter:
            try:
                timing = self._time(replace(step, recipe=used), inputs, folder, hardware)
            except NoExamplesError:  # such as a generator, whose kind of question is rare
                sample = replace(sample, size=POOL)
                timing = self._time(replace(step, recipe=self._on_sample(sample, recipe)), inputs, folder, hardware)
        usage: dict[str, Any] = meter.provenance()
        peak = usage.get("peak_gpu_gb", usage["peak_memory_gb"])
        return Trial(folder, timing, sample, peak, (*sample.stand_ins, *_stand_ins(recipe, used)))

    def trial(self, step: Step) -> Trial:
        """Try a step, or raise a UserError that says why it or a step before it would fail."""
        if (key := _cost_key(step)) not in self._trials:
            (folder := self.scratch / key).mkdir()
            try:
                self._trials[key] = self._try(step, folder)
            except UserError as error:
                self._trials[key] = error
            except Exception as error:  # one row's failure must not hide the others'
                log.error("%s", error, exc_info=not exhaustion(error))
                self._trials[key] = exhaustion(error) or UserError(f"{type(error).__name__}: {error}")
        if isinstance(outcome := self._trials[key], UserError):
            raise outcome
        return outcome

    def forecast(self, step: Step) -> Forecast:
        trial, is_fit = self.trial(step), step.kind == "fit"
        split: Split = "test" if step.kind == "test" else "validation" if step.kind == "validation" else "train"
        timing, scale = trial.timing, trial.sample.scale(split)
        epochs = step.recipe.trainer.arguments.get("max_epochs") if timing.per_epoch else 0
        hours = None
        if scale is not None and epochs not in (None, -1):
            validating = timing.per_validation * (trial.sample.scale("validation") or 0)
            hours = (timing.once * scale + epochs * (timing.per_epoch * scale + validating) / step.processes) / 3600
        disk = _size_gb(trial.folder / "model") + _size_gb(trial.folder / "cache") * (scale or 1) if is_fit else 0.0
        if step.prepare:  # an encoder does not grow with the data
            disk = _size_gb(trial.folder) * (1 if (trial.folder / "encoder").exists() else scale or 1)
        return Forecast(hours, trial.peak_gb, disk, trial.stand_ins)
