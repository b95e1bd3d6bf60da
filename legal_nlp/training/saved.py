"""The `model/` folder: self-contained, movable, and loaded without running anything that it names."""

import os
import pkgutil
import shutil
from pathlib import Path
from typing import Any

import msgspec
import safetensors
import safetensors.torch

from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UnavailableError, UserError, unknown
from legal_nlp.files import check_format, write_json
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers import find_paper
from legal_nlp.papers.module import PaperModule
from legal_nlp.training.identity import arguments

FORMAT_VERSION = 1
_HEADS = "heads.safetensors"


class _Config(msgspec.Struct):
    format_version: int
    paper: str
    model: str
    settings: dict[str, Any]


def _read_config(folder: Path) -> _Config:
    path = folder / "config.json"
    if not path.is_file():
        raise UnavailableError(f"{folder} is not a saved model. Give the model folder that `legal-nlp train` prints.")
    expected = "the config.json of a model saved by legal-nlp"
    check_format(path, read_json(path, dict[str, Any], expected).get("format_version"), FORMAT_VERSION)
    return read_json(path, _Config, expected)


def save_model(model: PaperModule, paper: str, folder: Path) -> None:
    model.encoder.save(folder / "encoder")
    heads = {k: v.cpu().contiguous() for k, v in model.state_dict().items() if not k.startswith("encoder.")}
    safetensors.torch.save_file(heads, folder / _HEADS)
    # Last, since its presence is what makes the folder a model.
    write_json(folder / "config.json", _Config(FORMAT_VERSION, paper, type(model).__name__, dict(model.hparams)))


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # a file system without hard links
        shutil.copy2(source, target)


def change_settings(folder: Path, settings: dict[str, Any]) -> None:
    config = _read_config(folder)
    config.settings |= settings
    write_json(folder / "config.json", config)  # a new file, so a hard link's other end keeps its own


def derive_model(source: Path, folder: Path, settings: dict[str, Any]) -> None:
    """The same weights under other decoding settings. Hard links keep it from costing their size again."""
    _read_config(source)
    shutil.copytree(source, folder, copy_function=_link_or_copy)
    change_settings(folder, settings)


def load_model(folder: str | Path) -> PaperModule:
    """A saved model, on the CPU and ready to predict. A run folder stands for its `model/`."""
    folder = Path(folder)
    if (folder / "model" / "config.json").is_file():
        folder /= "model"
    config = _read_config(folder)
    models = find_paper(config.paper).models
    if config.model not in models:
        raise unknown(f"{config.paper} model", config.model, models)
    model_class = pkgutil.resolve_name(models[config.model])
    settings = arguments(f"{folder / 'config.json'}: settings", model_class, config.settings)
    try:
        model = model_class(Encoder.load(folder / "encoder"), **settings)
        encoder = model.encoder.state_dict(prefix="encoder.")
        model.load_state_dict(encoder | safetensors.torch.load_file(folder / _HEADS))
    except (OSError, RuntimeError, ValueError, safetensors.SafetensorError) as error:
        raise UserError(f"{folder} is damaged: {str(error).splitlines()[0]}\nCopy the whole folder again.") from error
    return model.eval()
