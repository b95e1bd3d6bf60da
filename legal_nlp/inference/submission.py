"""`legal-nlp predict`: a saved model on a file in its task's own format."""

from pathlib import Path
from typing import Any

from legal_nlp.files import check_output, runs_folder
from legal_nlp.training.launch.hardware import Hardware
from legal_nlp.training.saved import read_model
from legal_nlp.training.steps.names import find_model


def predict_file(
    model: str | Path,
    source: str | Path,
    output: str | Path,
    hardware: Hardware | None = None,
    trust_code: bool = False,
) -> int:
    """Write a saved model's predictions in its task's submission format. Returns how many there are."""
    folder, source, output = find_model(model, runs_folder()), Path(source), Path(output)
    check_output(output, [source, folder])
    loaded, hardware = read_model(folder, trust_code), hardware or Hardware.choose()
    loaded.task.check_replaceable(output)
    predictions: dict[str, Any] = {}
    with hardware.autocast():
        for records in loaded.task.parts(source):
            predictions.update(loaded.to(hardware.device).predict(records))
    loaded.task.write_predictions(output, predictions)
    return len(predictions)
