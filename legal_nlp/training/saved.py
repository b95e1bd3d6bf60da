"""The `model/` folder: self-contained, movable, and loaded without running any code that it names unless trusted.

Planning reads these folders too, so torch is imported only where weights are.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import safetensors

from legal_nlp.bounds import Count, Natural, typed
from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.files import check_format, check_output, json_sha256, runs_folder, sha256, write_json
from legal_nlp.papers.abilities import JoinsEnsembles, first_stage_of
from legal_nlp.source.signatures import is_node
from legal_nlp.training.model_code import model_class, name_and_code
from legal_nlp.training.recipe import ObjectConfig
from legal_nlp.training.steps.names import find_model

if TYPE_CHECKING:
    from torch import Tensor

    from legal_nlp.nn.encoder import Encoder
    from legal_nlp.papers.predictor import Predictor

FORMAT_VERSION = 1
_HEADS = "heads.safetensors"
_FIRST_STAGE = "first_stage"
_ENSEMBLE = "Ensemble"


class _Config(msgspec.Struct, omit_defaults=True):
    format_version: int
    paper: str
    model: str  # one of the paper's by its name, or a user's class by its path
    settings: dict[str, Any]
    folds: Natural = 0  # models under first_stage/
    profile: str | None = None


def _read_config(folder: Path) -> _Config:
    path = folder / "config.json"
    if not path.is_file():
        raise UnavailableError(f"{folder} is not a saved model. Give the model folder that `legal-nlp train` prints.")
    expected = "the config.json of a model saved by legal-nlp"
    check_format(path, read_json(path, dict[str, Any], expected).get("format_version"), FORMAT_VERSION)
    return read_json(path, _Config, expected)


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # a file system without hard links
        shutil.copy2(source, target)


def _save(model: "Predictor", folder: Path, encoders: "dict[Encoder, Path]") -> None:
    import safetensors.torch

    from legal_nlp.papers.settings import names_code, settings_of, takes

    settings, folds = settings_of(model), first_stage_of(model)
    name, code = name_and_code(model, names_code(settings))
    folder.mkdir(parents=True, exist_ok=True)
    for file, source in code.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(source)
    encoder: Any = model.encoder if takes(type(model), "encoder") else None
    if encoder in encoders:  # the folds of a frozen encoder
        shutil.copytree(encoders[encoder], folder / "encoder", copy_function=_link_or_copy, dirs_exist_ok=True)
    elif encoder is not None:
        encoder.save(encoders.setdefault(encoder, folder / "encoder"))
    for number, fold in enumerate(folds):
        _save(fold, folder / _FIRST_STAGE / str(number), encoders)
    heads = {k: v for k, v in model.state_dict().items() if encoder is None or not k.startswith("encoder.")}
    safetensors.torch.save_file({k: v.cpu().contiguous().clone() for k, v in heads.items()}, folder / _HEADS)
    for weights in [folder / _HEADS, *folder.glob("encoder/*.safetensors")]:
        weights.chmod(folder.stat().st_mode & 0o666)  # safetensors writes for the owner alone
    # Last, since its presence is what makes the folder a model.
    paper, profile = model.origin
    write_json(folder / "config.json", _Config(FORMAT_VERSION, paper, name, settings, len(folds), profile))


def save_model(model: "Predictor", folder: str | Path) -> None:
    """Write a model that `legal_nlp.build` or a checkpoint gave, for `legal_nlp.load` and the commands."""
    if (folder := Path(folder)).exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} exists. Name a new folder for the model.")
    _save(model, folder, {})


def change_settings(folder: Path, settings: dict[str, Any]) -> None:
    config = _read_config(folder)
    config.settings |= settings
    write_json(folder / "config.json", config)  # a new file, so a hard link's other end keeps its own


def derive_model(source: Path, folder: Path, settings: dict[str, Any]) -> None:
    """The same weights under other decoding settings. Hard links keep it from costing their size again."""
    _read_config(source)
    shutil.copytree(source, folder, copy_function=_link_or_copy)
    change_settings(folder, settings)


def class_name(folder: Path) -> str:
    return _read_config(folder).model.rpartition(".")[2]


def model_checksum(folder: Path) -> str:
    """Of what it was trained to be. Its decoding settings are left out."""
    weights = sorted(folder.rglob("*.safetensors"))
    return json_sha256([_read_config(folder).model, *map(sha256, weights)])


def write_ensemble(members: Sequence[Path], folder: Path, trust_code: bool) -> None:
    configs = [_read_config(member) for member in members]
    if len(members) < 2 or len({config.paper for config in configs}) > 1 or _ENSEMBLE in {c.model for c in configs}:
        raise UserError("An ensemble takes two or more single models, all of one paper.")
    for member, config in zip(members, configs, strict=True):
        with model_class(member, config.paper, config.model, [], trust_code) as found:
            if not issubclass(found, JoinsEnsembles):
                raise UserError(f"{config.model} makes no ensembles.")
    if folder.exists() or any(folder.resolve().is_relative_to(member.resolve()) for member in members):
        raise UserError(f"{folder} exists, or lies inside one of the models. Name a new folder for the ensemble.")
    check_output(folder, members, folder=True)
    for number, member in enumerate(members):
        shutil.copytree(member, folder / "members" / str(number), copy_function=_link_or_copy)
    profile = "demo" if any(config.profile == "demo" for config in configs) else configs[0].profile
    joined = _Config(FORMAT_VERSION, configs[0].paper, _ENSEMBLE, {"members": len(members)}, profile=profile)
    write_json(folder / "config.json", joined)


def save_ensemble(models: Sequence[str | Path], folder: str | Path, trust_code: bool = False) -> None:
    """Join saved models of one paper into a new model folder, which averages their probabilities."""
    write_ensemble([find_model(model, runs_folder()) for model in models], Path(folder), trust_code)


@contextmanager
def _damage_explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, ValueError, safetensors.SafetensorError) as error:
        raise UserError(f"{folder} is damaged: {str(error).splitlines()[0]}\nCopy the whole folder again.") from error


def read_heads(folder: Path) -> "dict[str, Tensor]":
    """A saved model's weights outside its encoder."""
    import safetensors.torch

    with _damage_explained(folder):
        return safetensors.torch.load_file(folder / _HEADS)


def read_encoder(folder: Path) -> "Encoder":
    from legal_nlp.nn.encoder import Encoder

    with _damage_explained(folder):
        return Encoder.load(folder / "encoder")


def _read_single(folder: Path, decoding: dict[str, Any], trust_code: bool) -> "Predictor":
    from legal_nlp.papers.predictor import Origin
    from legal_nlp.papers.settings import arguments_from, names_code, takes

    config = _read_config(folder)
    settings = config.settings | decoding
    with model_class(folder, config.paper, config.model, names_code(settings), trust_code) as found:
        arguments = arguments_from(f"{folder / 'config.json'}: settings", found, settings, trust_code)
        nodes, weights = {name: value for name, value in arguments.items() if is_node(value)}, read_heads(folder)
        arguments |= {name: ObjectConfig.of(name, node).build() for name, node in nodes.items()}
        if takes(found, "encoder"):
            arguments["encoder"] = read_encoder(folder)
            weights |= arguments["encoder"].state_dict(prefix="encoder.")
        with _damage_explained(folder):
            model = found(**arguments)
            model.load_state_dict(weights)
    model.origin, model.arguments = Origin(config.paper, config.profile), model.arguments | nodes
    if config.folds:
        folds = [folder / _FIRST_STAGE / str(number) for number in range(config.folds)]
        model.use_first_stage([_read_single(fold, {}, trust_code) for fold in folds])
    return model.eval()


def read_model(folder: Path, trust_code: bool = False) -> "Predictor":
    """On the CPU, and ready to predict."""
    from legal_nlp.papers.ensemble import Ensemble

    config = _read_config(folder)
    if config.model != _ENSEMBLE:
        return _read_single(folder, {}, trust_code)
    count = typed(f"{folder / 'config.json'}: settings.members", config.settings.pop("members", None), Count)
    members = [folder / "members" / str(number) for number in range(count)]
    return Ensemble([_read_single(member, config.settings, trust_code) for member in members]).eval()


def load_model(model: str | Path, trust_code: bool = False) -> "Predictor":
    """A saved model as its LightningModule. A run folder stands for its `model/`, and so does a name."""
    return read_model(find_model(model, runs_folder()), trust_code)
