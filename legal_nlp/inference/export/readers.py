"""Which models can be exported, and what the two forms share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from legal_nlp.errors import UserError
from legal_nlp.papers.predictor import Predictor

Reader = TypeVar("Reader", bound=Predictor)
TOLERANCE = 1e-3  # by which a probability may differ from the model's own
_PREDICTING = ("prepare", "collate", "forward", "predict_step", "run", "outputs", "decode", "read", "answer")


def exportable(model: Predictor, name: str, classes: Sequence[type[Reader]], form: str, takes: str) -> Reader:
    """A user's class will do if it only trains in another way."""
    for base in classes:
        if isinstance(model, base):
            for method in _PREDICTING:
                if getattr(type(model), method, None) is not getattr(base, method, None):
                    raise UserError(
                        f"{name} cannot be exported as {form}, since it has a `{method}` of its own. "
                        "Load it with `legal_nlp.load`."
                    )
            return model
    raise UserError(f"{name} cannot be exported as {form}, which takes {takes}. Load it with `legal_nlp.load`.")


def write_readme(folder: Path, text: str, left_out: Sequence[str]) -> None:
    listed = "".join(f"- {sentence}\n" for sentence in left_out)
    (folder / "README.md").write_text(f"{text}\n## What this form leaves out\n\n{listed}", encoding="utf-8")
