"""The steps that use a trained model: scoring, calibration and generating data."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import structs

from legal_nlp.data.parsing import read_json
from legal_nlp.data.task import Split
from legal_nlp.errors import UserError, escape_controls
from legal_nlp.files import write_json
from legal_nlp.metrics.audit import UNKNOWN
from legal_nlp.metrics.confidence import with_confidence
from legal_nlp.metrics.scores import Scores
from legal_nlp.papers.abilities import Audits, Calibrates, CoversSplits, Measures, Ranks
from legal_nlp.papers.augmentation import Maker
from legal_nlp.papers.predictor import Predictor
from legal_nlp.papers.settings import settings_of
from legal_nlp.source.modules import is_ours
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.model_code import bundle_user_code
from legal_nlp.training.recipe import ObjectConfig, Recipe
from legal_nlp.training.saved import change_settings, derive_model, read_model
from legal_nlp.training.steps.store import AUDIT, N_BEST, Store

log = logging.getLogger(__name__)

CALIBRATED = "validation"  # the folder in a calibration step that has its validation scores
KEPT_ANSWERS = 5  # in the n-best list


def load_for_decoding(recipe: Recipe, fitted: Path, folder: Path, hardware: Hardware) -> Predictor:
    """Save the fitted model in `folder` with the recipe's decoding settings, and load that copy to be scored."""
    derive_model(fitted / "model", folder / "model", recipe.decoding)
    model = read_model(folder / "model", trust_code=True)
    model.use_cache(Store(recipe.runtime.runs).cache)
    model.limit_batches(recipe.runtime.evaluation_tokens)
    return model.to(hardware.device)


def _score(
    recipe: Recipe, model: Predictor, records: Sequence[Any], outputs: Sequence[Any], folder: Path
) -> dict[str, Any]:
    """Write the predictions and their scores to `folder`, and return a summary of the scores."""
    predictions = model.decode(records, outputs)
    scores = model.task.score(records, predictions)
    if isinstance(model, Measures):
        scores = scores.with_values(model.measures(outputs))
    if recipe.calibrate and isinstance(model, Calibrates):
        scores = with_confidence(scores, model.confidences(records, outputs))
    if isinstance(model, Audits):
        audit = model.audit(records, outputs)
        scores = structs.replace(scores, unexpected=len(audit.problems.get(UNKNOWN, ())))
        write_json(folder / AUDIT, audit, indent=-1)
        for sentence in audit.sentences():
            log.warning("%s", escape_controls(sentence))
        if audit.tokens:
            log.info("Tokens: %s.", ", ".join(f"{count:,} {kind}" for kind, count in audit.tokens.items()))
    model.task.write_predictions(folder / "predictions.json", predictions)
    write_json(folder / "scores.json", scores, indent=-1)
    if isinstance(model, Ranks):
        n_best = {
            question: [(answer, round(prob, 4)) for answer, prob in answers[:KEPT_ANSWERS]]
            for question, answers in model.ranked(records, outputs).items()
        }
        write_json(folder / N_BEST, n_best, indent=-1)
    if model.task.examples:
        write_json(folder / "examples.json", model.task.examples(records, predictions))
    return scores.summary()


def _bundle_late_files(model: Predictor, folder: Path) -> None:
    """Add to a user's saved model the files that it reads only when it predicts."""
    if not is_ours(type(model).__module__):
        bundle_user_code(model, settings_of(model), folder / "model")


def _leave_unscored(model: Predictor, records: Sequence[Any], folder: Path) -> dict[str, Any]:
    """Write the ids of a split that the model has no predictions for, with no metric."""
    items = [structs.replace(item, values={}) for item in model.task.score(records, {}).items]
    scores = Scores((), items, missing=len(items))
    write_json(folder / "scores.json", scores, indent=-1)
    return scores.summary()


def evaluate(recipe: Recipe, split: Split, fitted: Path, folder: Path, hardware: Hardware) -> dict[str, Any]:
    """Predict and score a split with the model that the step in `fitted` saved."""
    records, model = recipe.scored_records(split), load_for_decoding(recipe, fitted, folder, hardware)
    if isinstance(model, CoversSplits) and split not in model.covered_splits(recipe.data.build()):
        if not recipe.test:
            raise UserError("The file has predictions for the test split alone. To score them, give test=true.")
        log.info("The file has no predictions for the %s split, which is left unscored.", split)
        return _leave_unscored(model, records, folder)
    with hardware.autocast():
        outputs = model.outputs(records)
    summary = _score(recipe, model, records, outputs, folder)
    _bundle_late_files(model, folder)
    return summary


def calibrate(recipe: Recipe, records: Sequence[Any], fitted: Path, folder: Path, hardware: Hardware) -> dict[str, Any]:
    """Fit the model's confidence to its scores on `records`. Save it with the new settings, and return them."""
    model = load_for_decoding(recipe, fitted, folder, hardware)
    assert isinstance(model, Calibrates)
    with hardware.autocast():
        outputs = model.outputs(records)
        settings = model.calibrate(records, outputs)
    change_settings(folder / "model", settings)
    _score(recipe, read_model(folder / "model", trust_code=True), records, outputs, folder / CALIBRATED)
    _bundle_late_files(model, folder)
    return settings


def copy_calibrated_scores(calibration: Path, folder: Path) -> dict[str, Any]:
    """Do the validation step of a calibrated model, whose calibration has already predicted that split."""
    derive_model(calibration / "model", folder / "model", {})
    shutil.copytree(calibration / CALIBRATED, folder, dirs_exist_ok=True)
    return read_json(folder / "scores.json", Scores, "scores that legal-nlp wrote").summary()


def make_data(
    recipe: Recipe, maker: ObjectConfig, inputs: Mapping[str, Path], folder: Path, hardware: Hardware
) -> dict[str, Any]:
    """Have a trained model generate or filter training data, and return the maker's counts."""
    model = load_for_decoding(recipe, inputs["fit"], folder, hardware)
    data_maker: Maker = maker.build()
    earlier = {role: path for role, path in inputs.items() if role != "fit"}
    with hardware.autocast():
        return data_maker.make(recipe.data.build(), model, earlier, folder)
