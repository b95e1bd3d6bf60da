"""What a Lightning checkpoint needs besides its weights, for a model to be made again from it alone.

It is all plain values and tensors, which torch loads without running code.
"""

import pkgutil
import sys
from typing import Any, TypeVar

from legal_nlp.errors import UserError
from legal_nlp.format1 import current_path, stable_id
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers.abilities import ReadsFirstStage, first_stage_of
from legal_nlp.papers.predictor import Origin, Predictor
from legal_nlp.papers.settings import arguments_from, names_code, settings_of

Model = TypeVar("Model", bound=Predictor)


def blueprint_of(model: Predictor) -> dict[str, Any]:
    encoder = getattr(model, "encoder", None)
    return {
        "class": stable_id(f"{type(model).__module__}.{type(model).__qualname__}"),
        "origin": list(model.origin),
        "settings": settings_of(model),
        "encoder": encoder.to_dict() if isinstance(encoder, Encoder) else None,
        "first_stage": [blueprint_of(fold) | {"weights": fold.state_dict()} for fold in first_stage_of(model)],
    }


def _fold(blueprint: dict[str, Any]) -> Predictor:
    path = current_path(blueprint["class"])
    if not (path.startswith(f"{__package__}.") or path.rpartition(".")[0] in sys.modules):
        raise UserError(f"This checkpoint's first stage is a {path}. If you trust that code, import it first.")
    if not (isinstance(found := pkgutil.resolve_name(path), type) and issubclass(found, Predictor)):
        raise UserError(f"This checkpoint's first stage is a {path}, which is no model.")
    fold = from_blueprint(found, blueprint, {})
    fold.load_state_dict(blueprint["weights"])
    return fold.eval()


def from_blueprint(model_class: type[Model], blueprint: dict[str, Any], given: dict[str, Any]) -> Model:
    """With its first stage, but with untrained weights of its own. `given` arguments replace the stored ones."""
    settings = {name: value for name, value in blueprint["settings"].items() if name not in given}
    for target in names_code(settings):
        raise UserError(f"This checkpoint's model was given a {target}. Make one, and pass it by its argument's name.")
    arguments = arguments_from("The checkpoint's model", model_class, settings, trusted=False) | given
    if blueprint["encoder"] and "encoder" not in given:
        arguments["encoder"] = Encoder.from_dict(blueprint["encoder"])
    model = model_class(**arguments)
    model.origin = Origin(*blueprint["origin"])
    if blueprint["first_stage"] and isinstance(model, ReadsFirstStage):
        model.use_first_stage([_fold(fold) for fold in blueprint["first_stage"]])
    return model
