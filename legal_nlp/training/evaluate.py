"""The step that scores a trained model on a split, and prediction on a user's file."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from legal_nlp.errors import UserError
from legal_nlp.files import write_json
from legal_nlp.papers import find_paper
from legal_nlp.papers.module import PaperModule
from legal_nlp.training.hardware import Hardware
from legal_nlp.training.saved import derive_model, load_model


def _predict(model: PaperModule, records: Sequence[Any], hardware: Hardware) -> Mapping[str, Any]:
    with hardware.autocast():
        return model.to(hardware.device).predict(records)


def evaluate(
    config: dict[str, Any], records: Sequence[Any], fitted: Path, folder: Path, hardware: Hardware
) -> dict[str, Any]:
    """Score the model as it loads from `folder`, so that the figures are those of what was saved."""
    keys = find_paper(config["paper"]).decoding_keys
    derive_model(fitted / "model", folder / "model", {k: v for k, v in config["model"].items() if k in keys})
    model = load_model(folder / "model")
    predictions = _predict(model, records, hardware)
    scores = model.task.score(records, predictions)
    model.task.write_predictions(folder / "predictions.json", predictions)
    write_json(folder / "scores.json", scores, indent=-1)
    return scores.summary()


def predict_file(model: str | Path, source: str | Path, output: str | Path, hardware: Hardware | None = None) -> int:
    """Write a saved model's predictions in its task's submission format. Returns how many there are."""
    source, output = Path(source), Path(output)
    if output.is_dir() or (output.exists() and source.exists() and output.samefile(source)):
        raise UserError(f"{output} is a folder or the input itself. Name a new file for the predictions.")
    loaded = load_model(model)
    predictions = _predict(loaded, loaded.task.read(source), hardware or Hardware.choose())
    loaded.task.write_predictions(output, predictions)
    return len(predictions)
