"""The `model/` folder: self-contained, movable, and loaded without running anything that it names."""

import os
import pkgutil
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import safetensors
import safetensors.torch
from torch import Tensor

from legal_nlp.bounds import Count, Natural
from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UnavailableError, UserError, unknown
from legal_nlp.files import check_format, json_sha256, runs_folder, sha256, write_json
from legal_nlp.nn.encoder import Encoder
from legal_nlp.papers import find_paper
from legal_nlp.papers.module import PaperModule
from legal_nlp.papers.predictor import Ensemble, Predictor
from legal_nlp.training.identity import arguments, typed
from legal_nlp.training.names import find_model

FORMAT_VERSION = 1
_HEADS = "heads.safetensors"
_FIRST_STAGE = "first_stage"
_ENSEMBLE = "Ensemble"


class _Config(msgspec.Struct, omit_defaults=True):
    format_version: int
    paper: str
    model: str
    settings: dict[str, Any]
    folds: Natural = 0  # models under first_stage/


def _read_config(folder: Path) -> _Config:
    path = folder / "config.json"
    if not path.is_file():
        raise UnavailableError(f"{folder} is not a saved model. Give the model folder that `legal-nlp train` prints.")
    expected = "the config.json of a model saved by legal-nlp"
    check_format(path, read_json(path, dict[str, Any], expected).get("format_version"), FORMAT_VERSION)
    return read_json(path, _Config, expected)


def _save(model: Predictor, paper: str, folder: Path, saved: dict[Encoder, Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if isinstance(model, PaperModule):
        if model.encoder in saved:  # the folds of a frozen encoder
            shutil.copytree(saved[model.encoder], folder / "encoder", copy_function=_link_or_copy, dirs_exist_ok=True)
        else:
            model.encoder.save(saved.setdefault(model.encoder, folder / "encoder"))
    for number, fold in enumerate(model.first_stage):
        _save(fold, paper, folder / _FIRST_STAGE / str(number), saved)
    heads = {k: v.cpu().contiguous() for k, v in model.state_dict().items() if not k.startswith("encoder.")}
    safetensors.torch.save_file(heads, folder / _HEADS)
    # Last, since its presence is what makes the folder a model.
    config = _Config(FORMAT_VERSION, paper, type(model).__name__, dict(model.hparams), len(model.first_stage))
    write_json(folder / "config.json", config)


def save_model(model: Predictor, paper: str, folder: Path) -> None:
    _save(model, paper, folder, {})


def read_heads(folder: Path) -> dict[str, Tensor]:
    """A saved model's weights outside its encoder."""
    return safetensors.torch.load_file(folder / _HEADS)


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


def model_checksum(folder: Path) -> str:
    """Of what it was trained to be. Its decoding settings are left out."""
    weights = sorted(folder.rglob("*.safetensors"))
    return json_sha256([_read_config(folder).model, *map(sha256, weights)])


def save_ensemble(models: Sequence[str | Path], folder: str | Path) -> None:
    """Join saved models of one paper into a new model folder, which averages their probabilities."""
    folder, members = Path(folder), [find_model(model, runs_folder()) for model in models]
    configs = [_read_config(member) for member in members]
    if len(members) < 2 or len({config.paper for config in configs}) > 1 or _ENSEMBLE in {c.model for c in configs}:
        raise UserError("An ensemble takes two or more single models, all of one paper.")
    if not find_paper(configs[0].paper).ensembles:
        raise UserError(f"The models of {configs[0].paper} make no ensembles.")
    if folder.exists() or any(folder.resolve().is_relative_to(member.resolve()) for member in members):
        raise UserError(f"{folder} exists, or lies inside one of the models. Name a new folder for the ensemble.")
    for number, member in enumerate(members):
        shutil.copytree(member, folder / "members" / str(number), copy_function=_link_or_copy)
    write_json(folder / "config.json", _Config(FORMAT_VERSION, configs[0].paper, _ENSEMBLE, {"members": len(members)}))


def _load_single(folder: Path, decoding: dict[str, Any]) -> Predictor:
    config = _read_config(folder)
    models = find_paper(config.paper).models
    if config.model not in models:
        raise unknown(f"{config.paper} model", config.model, models)
    model_class = pkgutil.resolve_name(models[config.model])
    settings = arguments(f"{folder / 'config.json'}: settings", model_class, config.settings | decoding)
    try:
        weights = read_heads(folder)
        if issubclass(model_class, PaperModule):
            settings["encoder"] = Encoder.load(folder / "encoder")
            weights |= settings["encoder"].state_dict(prefix="encoder.")
        model = model_class(**settings)
        model.load_state_dict(weights)
    except (OSError, RuntimeError, ValueError, safetensors.SafetensorError) as error:
        raise UserError(f"{folder} is damaged: {str(error).splitlines()[0]}\nCopy the whole folder again.") from error
    if config.folds:
        model.adopt([_load_single(folder / _FIRST_STAGE / str(number), {}) for number in range(config.folds)])
    model.trusted = False
    return model.eval()


def load_model(folder: str | Path) -> Predictor:
    """A saved model, on the CPU and ready to predict. A run folder stands for its `model/`, and so does a name."""
    folder = find_model(folder, runs_folder())
    config = _read_config(folder)
    if config.model != _ENSEMBLE:
        return _load_single(folder, {})
    count = typed(f"{folder / 'config.json'}: settings.members", config.settings.pop("members", None), Count)
    return Ensemble([_load_single(folder / "members" / str(i), config.settings) for i in range(count)]).eval()
