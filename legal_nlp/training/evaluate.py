"""The steps that use a trained model, and prediction on a user's file."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from legal_nlp.data.parsing import read_json
from legal_nlp.data.task import Corpus, Split
from legal_nlp.errors import UserError
from legal_nlp.files import write_json
from legal_nlp.metrics.confidence import with_confidence
from legal_nlp.metrics.scores import Scores
from legal_nlp.papers import find_paper
from legal_nlp.papers.augmentation import Maker
from legal_nlp.papers.predictor import Predictor
from legal_nlp.training.config import instantiate
from legal_nlp.training.hardware import Hardware
from legal_nlp.training.saved import change_settings, derive_model, load_model
from legal_nlp.training.store import Store
from legal_nlp.training.upstream import without

CALIBRATED = "validation"  # a folder in a calibration step


def _decoding_model(config: dict[str, Any], fitted: Path, folder: Path, hardware: Hardware) -> Predictor:
    """The model as it loads from `folder`, so that a step's figures are those of what it saved."""
    keys = find_paper(config["paper"]).decoding_keys
    derive_model(fitted / "model", folder / "model", {k: v for k, v in config["model"].items() if k in keys})
    model = load_model(folder / "model")
    model.join_run(Store.of(config).cache)
    return model.to(hardware.device)


def scored_records(config: dict[str, Any], split: Split) -> list[Any]:
    records = instantiate(config["data"]).split(split)
    return instantiate(config["noise"]).apply(records) if config.get("noise") else records


def _score(
    config: dict[str, Any], model: Predictor, records: Sequence[Any], outputs: Sequence[Any], folder: Path
) -> dict[str, Any]:
    predictions = model.decode(records, outputs)
    scores = model.task.score(records, predictions).with_values(model.measures(outputs))
    if config.get("calibrate"):
        scores = with_confidence(scores, model.confidences(records, outputs))
    model.task.write_predictions(folder / "predictions.json", predictions)
    write_json(folder / "scores.json", scores, indent=-1)
    if model.task.examples:
        write_json(folder / "examples.json", model.task.examples(records, predictions))
    return scores.summary()


def evaluate(
    config: dict[str, Any], records: Sequence[Any], fitted: Path, folder: Path, hardware: Hardware
) -> dict[str, Any]:
    model = _decoding_model(config, fitted, folder, hardware)
    with hardware.autocast():
        outputs = model.outputs(records)
    return _score(config, model, records, outputs, folder)


def calibrate(
    config: dict[str, Any], records: Sequence[Any], fitted: Path, folder: Path, hardware: Hardware
) -> dict[str, Any]:
    """Save the model with the settings that fit its confidence to its scores on `records`, and those scores."""
    model = _decoding_model(config, fitted, folder, hardware)
    with hardware.autocast():
        outputs = model.outputs(records)
    settings = model.calibrate(records, outputs)
    change_settings(folder / "model", settings)
    _score(config, load_model(folder / "model"), records, outputs, folder / CALIBRATED)
    return settings


def as_calibrated(calibration: Path, folder: Path) -> dict[str, Any]:
    """The validation step of a calibrated model, whose calibration has already predicted that split."""
    derive_model(calibration / "model", folder / "model", {})
    shutil.copytree(calibration / CALIBRATED, folder, dirs_exist_ok=True)
    return read_json(folder / "scores.json", Scores, "scores that legal-nlp wrote").summary()


def make_data(
    config: dict[str, Any], corpus: Corpus, inputs: Mapping[str, Path], folder: Path, hardware: Hardware
) -> dict[str, Any]:
    model = _decoding_model(config, inputs["fit"], folder, hardware)
    maker: Maker = instantiate(config["maker"])
    with hardware.autocast():
        return maker.make(corpus, model, without(dict(inputs), "fit"), folder)


def predict_file(model: str | Path, source: str | Path, output: str | Path, hardware: Hardware | None = None) -> int:
    """Write a saved model's predictions in its task's submission format. Returns how many there are."""
    source, output = Path(source), Path(output)
    if output.is_dir() or (output.exists() and source.exists() and output.samefile(source)):
        raise UserError(f"{output} is a folder or the input itself. Name a new file for the predictions.")
    loaded, hardware = load_model(model), hardware or Hardware.choose()
    predictions: dict[str, Any] = {}
    with hardware.autocast():
        for records in loaded.task.parts(source):
            predictions.update(loaded.to(hardware.device).predict(records))
    loaded.task.write_predictions(output, predictions)
    return len(predictions)
