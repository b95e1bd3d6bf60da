"""`start_from`: a fit that goes on from a saved model."""

from pathlib import Path
from typing import Any

from legal_nlp.errors import UserError
from legal_nlp.papers.predictor import Predictor
from legal_nlp.training.identity import typed
from legal_nlp.training.names import find_model
from legal_nlp.training.saved import load_model
from legal_nlp.training.store import Store

_MEND = "Give the experiment, the profile and the model's keys that it was trained with."


def starting_folder(config: dict[str, Any]) -> Path:
    return find_model(typed("start_from", config["start_from"], str), Store.of(config).root)


def starting_model(config: dict[str, Any]) -> Any:
    saved, wanted = load_model(starting_folder(config)), config["model"]["_target_"].rpartition(".")[2]
    if type(saved).__name__ != wanted:
        raise UserError(f"start_from is a {type(saved).__name__}, and this config trains a {wanted}. {_MEND}")
    return saved


def take_weights(model: Predictor, saved: Predictor) -> None:
    try:
        model.start_from(saved)
    except RuntimeError as error:
        raise UserError(f"start_from has other weights than this config's model. {_MEND}") from error
