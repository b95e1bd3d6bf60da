"""Decide which models can be exported."""

from typing import Any

from legal_nlp.errors import UserError
from legal_nlp.nn.encoder import Encoder
from legal_nlp.nn.modifications import unwrap_compiled
from legal_nlp.papers.predictor import Predictor

TOLERANCE = 1e-3  # by which an exported probability may differ from the model's own
_PREDICTION_METHODS: tuple[str, ...] = ("prepare", "collate", "forward", "predict_step", "window_outputs")
_PREDICTION_METHODS += ("run", "outputs", "decode", "read", "answer")


def check_exportable(model: Predictor, classes: tuple[type[Any], ...], format: str, supported: str) -> None:
    """Refuse a model unless it predicts as one of `classes` does. A user's subclass may train in any way."""
    refusal, advice = f"{type(model).__name__} cannot be exported as {format}", "Load it with `legal_nlp.load`."
    base = next((base for base in classes if isinstance(model, base)), None)
    if base is None:
        raise UserError(f"{refusal}, which takes {supported}. {advice}")
    own = [name for name in _PREDICTION_METHODS if getattr(type(model), name, None) is not getattr(base, name, None)]
    for part in ("featurizer", "decoder"):
        if not type(getattr(model, part)).__module__.startswith("legal_nlp."):
            own.append(part)
    if not isinstance(unwrap_compiled(model.encoder), Encoder):
        own.append("encoder")
    if own:
        raise UserError(f"{refusal}, since it has a `{own[0]}` of its own. {advice}")
