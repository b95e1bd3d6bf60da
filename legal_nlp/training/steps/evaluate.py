"""The steps that use a trained model."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from legal_nlp.data.parsing import read_json
from legal_nlp.files import write_json
from legal_nlp.metrics.confidence import with_confidence
from legal_nlp.metrics.scores import Scores
from legal_nlp.papers.abilities import Calibrates, Measures, Ranks
from legal_nlp.papers.augmentation import Maker
from legal_nlp.papers.predictor import Predictor
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.recipe import ObjectConfig, Recipe
from legal_nlp.training.saved import change_settings, derive_model, read_model
from legal_nlp.training.steps.store import N_BEST, Store

CALIBRATED = "validation"  # a folder in a calibration step
KEPT_ANSWERS = 5


def decoding_model(recipe: Recipe, fitted: Path, folder: Path, hardware: Hardware) -> Predictor:
    """The model as it loads from `folder`, so that a step's figures are those of what it saved."""
    derive_model(fitted / "model", folder / "model", recipe.decoding)
    model = read_model(folder / "model", trust_code=True)
    model.use_cache(Store(recipe.runtime.runs).cache)
    model.limit_batches(recipe.runtime.evaluation_tokens)
    return model.to(hardware.device)


def _score(
    recipe: Recipe, model: Predictor, records: Sequence[Any], outputs: Sequence[Any], folder: Path
) -> dict[str, Any]:
    predictions = model.decode(records, outputs)
    scores = model.task.score(records, predictions)
    if isinstance(model, Measures):
        scores = scores.with_values(model.measures(outputs))
    if recipe.calibrate and isinstance(model, Calibrates):
        scores = with_confidence(scores, model.confidences(records, outputs))
    model.task.write_predictions(folder / "predictions.json", predictions)
    write_json(folder / "scores.json", scores, indent=-1)
    if isinstance(model, Ranks):
        ranked = model.ranked(records, outputs).items()
        write_json(folder / N_BEST, {k: [(a, round(p, 4)) for a, p in v[:KEPT_ANSWERS]] for k, v in ranked}, indent=-1)
    if model.task.examples:
        write_json(folder / "examples.json", model.task.examples(records, predictions))
    return scores.summary()


def evaluate(recipe: Recipe, records: Sequence[Any], fitted: Path, folder: Path, hardware: Hardware) -> dict[str, Any]:
    model = decoding_model(recipe, fitted, folder, hardware)
    with hardware.autocast():
        outputs = model.outputs(records)
    return _score(recipe, model, records, outputs, folder)


def calibrate(recipe: Recipe, records: Sequence[Any], fitted: Path, folder: Path, hardware: Hardware) -> dict[str, Any]:
    """Save the model with the settings that fit its confidence to its scores on `records`, and those scores."""
    model = decoding_model(recipe, fitted, folder, hardware)
    assert isinstance(model, Calibrates)
    with hardware.autocast():
        outputs = model.outputs(records)
        settings = model.calibrate(records, outputs)
    change_settings(folder / "model", settings)
    _score(recipe, read_model(folder / "model", trust_code=True), records, outputs, folder / CALIBRATED)
    return settings


def as_calibrated(calibration: Path, folder: Path) -> dict[str, Any]:
    """The validation step of a calibrated model, whose calibration has already predicted that split."""
    derive_model(calibration / "model", folder / "model", {})
    shutil.copytree(calibration / CALIBRATED, folder, dirs_exist_ok=True)
    return read_json(folder / "scores.json", Scores, "scores that legal-nlp wrote").summary()


def make_data(
    recipe: Recipe, maker: ObjectConfig, inputs: Mapping[str, Path], folder: Path, hardware: Hardware
) -> dict[str, Any]:
    model = decoding_model(recipe, inputs["fit"], folder, hardware)
    making: Maker = maker.build()
    earlier = {role: path for role, path in inputs.items() if role != "fit"}
    with hardware.autocast():
        return making.make(recipe.data.build(), model, earlier, folder)
