"""How a saved model names its class, and how a user's class travels with it."""

import pkgutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from legal_nlp.errors import UserError, unknown
from legal_nlp.papers import papers
from legal_nlp.source.importing import import_name, importing_from
from legal_nlp.source.modules import locate, user_files

if TYPE_CHECKING:
    from legal_nlp.papers.predictor import Predictor

CODE = "code"  # in a model's folder


def require_file(target: str) -> None:
    module = target.rpartition(".")[0]
    if module == "__main__" or (locate(module) is None and locate(module.rpartition(".")[0] or module) is None):
        raise UserError(
            f"{target} is not in a module, so it cannot be saved or told from an edit of it. Move it to a .py file."
        )


def name_and_code(model: "Predictor", parts: Sequence[str]) -> tuple[str, dict[Path, bytes]]:
    """The name of its class, and the user's files that it and its `parts` run, by their place in the folder."""
    path = f"{type(model).__module__}.{type(model).__qualname__}"
    listed = paper.models if (paper := papers().get(model.origin.paper)) else {}
    name = next((name for name, target in listed.items() if path == target), path)
    if not model.origin.paper:
        raise UserError("This model was not made by `legal_nlp.build`, so it is not known which paper it is of.")
    require_file(path)
    files = {}
    for module in user_files([path, *parts]):
        place = Path(CODE, *module.name.split("."))
        files[place / "__init__.py" if module.path.stem == "__init__" else place.with_suffix(".py")] = module.source
    return name, files


@contextmanager
def model_class(folder: Path, paper: str, name: str, parts: Sequence[str], trust_code: bool) -> Iterator[Any]:
    """The class that a saved model names. Within the block, the user's code is that which was saved with it."""
    from legal_nlp.papers.predictor import Predictor

    if (foreign := [name] * ("." in name) + list(parts)) and not trust_code:
        raise UserError(
            f"{folder} names code that is not part of legal-nlp: {', '.join(foreign)}. Loading it runs that code, "
            f"of which {folder / CODE} has a copy to read. "
            "If you trust it, give --trust-code, or in Python trust_code=True."
        )
    with importing_from(folder / CODE):
        if "." in name:
            found = import_name("model", name)
        elif paper not in papers():
            raise unknown("paper", paper, papers())
        elif name not in (models := papers()[paper].models):
            raise unknown(f"{paper} model", name, models)
        else:
            found = pkgutil.resolve_name(models[name])
        if not (isinstance(found, type) and issubclass(found, Predictor)):
            raise UserError(f"{folder} names {name}, which is no model.")
        yield found
