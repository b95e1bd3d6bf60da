"""The `model/` folder: self-contained, movable, and loaded without running any code that it names unless trusted.

Planning reads these folders too, so torch is imported only where weights are.
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import safetensors

from legal_nlp.bounds import Count, Natural, typed
from legal_nlp.data.parsing import read_json
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.files import check_format, check_output, json_sha256, on_disk, runs_folder, sha256, write_json
from legal_nlp.papers.abilities import AsksServer, JoinsEnsembles, KeepsFiles, first_stage_of
from legal_nlp.source.signatures import is_node
from legal_nlp.training.model_code import bundle_user_code, model_class, saved_name, with_bundled_files
from legal_nlp.training.recipe import ObjectConfig
from legal_nlp.training.steps.names import find_model

if TYPE_CHECKING:
    from torch import Tensor

    from legal_nlp.nn.encoder import Encoder
    from legal_nlp.papers.predictor import Predictor

FORMAT_VERSION = 1
_CONSTRUCTOR_ADVICE = "Loading a model runs its constructor, so add or replace modules there, and not afterwards."
_ENCODER = "encoder"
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
        os.link(Path(source).resolve(), target)  # a model in the hub's cache is made of symbolic links
    except OSError:  # a file system without hard links
        shutil.copy2(source, target)


def _split_weights(model: "Predictor") -> "tuple[dict[str, Tensor], dict[str, Tensor]]":
    """Split a model's state dict into its encoder's weights and all the others, which are called its heads."""
    from legal_nlp.nn.modifications import uncompiled

    encoder = _encoder_of(model)
    transformer = getattr(model if isinstance(model, KeepsFiles) else encoder, "transformer", None)
    in_encoder = set() if transformer is None else set(map(id, transformer.state_dict(keep_vars=True).values()))
    with uncompiled(model):
        weights = model.state_dict(keep_vars=True)
    heads = {name: weight for name, weight in weights.items() if id(weight) not in in_encoder}
    return {name: weight for name, weight in weights.items() if name not in heads}, heads


def _encoder_of(model: "Predictor") -> "Encoder | None":
    from legal_nlp.papers.settings import takes

    if not takes(type(model), "encoder"):
        return None  # without importing transformers
    from legal_nlp.nn.encoder import encoder_of

    return encoder_of(model)


def _without_folders(settings: dict[str, Any], replaced: Iterable[str]) -> dict[str, str]:
    """Return the bare names of the paths among the settings that loading replaces. The model may be shared."""
    paths = {key: Path(settings[key]).expanduser() for key in replaced if isinstance(settings.get(key), str)}
    return {key: path.name for key, path in paths.items() if on_disk(path).exists()}


def write_model(model: "Predictor", folder: Path, written: "dict[Encoder, Path] | None" = None) -> None:
    """Write a model without checking that it loads. `written` has the encoders that are on disk already."""
    from legal_nlp.nn.modifications import write_weights
    from legal_nlp.papers.settings import settings_of

    written = {} if written is None else written
    settings, folds = settings_of(model), first_stage_of(model)
    name = saved_name(model)
    folder.mkdir(parents=True, exist_ok=True)
    bundle_user_code(model, settings, folder)
    encoder = _encoder_of(model)
    if encoder in written:  # the folds of a first stage share a frozen encoder
        shutil.copytree(written[encoder], folder / _ENCODER, copy_function=_link_or_copy, dirs_exist_ok=True)
    elif encoder is not None:
        encoder.save(folder / _ENCODER)
        written[encoder] = folder / _ENCODER
    if isinstance(model, KeepsFiles):
        model.write_files(folder)
        settings |= _without_folders(settings, model.arguments_in(folder))
    for number, fold in enumerate(folds):
        write_model(fold, folder / _FIRST_STAGE / str(number), written)
    write_weights(_split_weights(model)[1], folder / _HEADS)
    # The config comes last, since its presence is what makes the folder a model.
    paper, profile = model.origin
    write_json(folder / "config.json", _Config(FORMAT_VERSION, paper, name, settings, len(folds), profile))


def _construct(model_class: Any, arguments: dict[str, Any], encoder: "Encoder | None") -> Any:
    """Run a model's constructor on its saved arguments, and redo any later changes to its encoder."""
    configs = {name: value for name, value in arguments.items() if is_node(value)}
    arguments = arguments | {name: ObjectConfig.of(name, config).build() for name, config in configs.items()}
    model = model_class(**arguments) if encoder is None else model_class(**arguments, encoder=encoder)
    model.arguments = model.arguments | configs
    if encoder is not None:
        encoder.restore_changes()
    return model


def check_reloadable(model: "Predictor") -> None:
    """Rebuild the model in memory as loading would, and raise a UserError if the copy differs from it."""
    from pytorch_lightning.utilities.seed import isolate_rng

    from legal_nlp.nn.modifications import WeightMismatchError, check_same_modules, load_weights
    from legal_nlp.papers.settings import arguments_from, settings_of

    name, encoder = type(model).__name__, _encoder_of(model)
    arguments = arguments_from(name, type(model), settings_of(model), trusted=True)
    with isolate_rng(include_cuda=False):
        rebuilt = _construct(type(model), arguments, encoder and encoder.from_dict(encoder.to_dict()))
    try:
        load_weights(rebuilt, model.state_dict())
        if encoder is not None:
            check_same_modules(encoder, _encoder_of(rebuilt))
    except WeightMismatchError as error:
        raise UserError(
            f"This {name} could not be loaded again, since it differs from a new one.\n{error}\n{_CONSTRUCTOR_ADVICE}"
        ) from error


def save_model(model: "Predictor", folder: str | Path) -> None:
    """Save a model from `legal_nlp.build` or a checkpoint in a new folder, for `legal_nlp.load` and the commands."""
    from legal_nlp.nn.modifications import unwrap_compiled

    model, folder = unwrap_compiled(model), Path(folder)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} exists. Name a new folder for the model.")
    check_reloadable(model)
    write_model(model, folder)


def change_settings(folder: Path, settings: dict[str, Any]) -> None:
    config = _read_config(folder)
    config.settings |= settings
    write_json(folder / "config.json", config)  # a new file, so a hard link's other end keeps its own


def derive_model(source: Path, folder: Path, settings: dict[str, Any]) -> None:
    """Copy a saved model with other decoding settings. The weights are hard links, and so take no space."""
    _read_config(source)
    shutil.copytree(source, folder, copy_function=_link_or_copy)
    change_settings(folder, settings)


def class_name(folder: Path) -> str:
    return _read_config(folder).model.rpartition(".")[2]


def model_checksum(folder: Path) -> str:
    """Hash a saved model's class and weights. Its decoding settings are left out."""
    weights = sorted(folder.rglob("*.safetensors"))
    return json_sha256([_read_config(folder).model, *map(sha256, weights)])


def write_ensemble(members: Sequence[Path], folder: Path, trust_code: bool) -> None:
    configs = [_read_config(member) for member in members]
    if len(members) < 2 or len({config.paper for config in configs}) > 1 or _ENSEMBLE in {c.model for c in configs}:
        raise UserError("An ensemble takes two or more single models, all of one paper.")
    for member, config in zip(members, configs, strict=True):
        with model_class(member, config.paper, config.model, [], trust_code) as cls:
            if not issubclass(cls, JoinsEnsembles):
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
    """Read the weights that a saved model has outside its encoder."""
    import safetensors.torch

    with _damage_explained(folder):
        return safetensors.torch.load_file(folder / _HEADS)


def read_encoder(folder: Path) -> "Encoder":
    """Load a saved model's encoder as it was trained, for a model of another class."""
    from legal_nlp.nn.encoder import Encoder
    from legal_nlp.nn.modifications import WeightMismatchError

    try:
        with _damage_explained(folder):
            return Encoder.load(folder / _ENCODER)
    except WeightMismatchError as error:
        raise UserError(
            f"The encoder of {folder} has modules that only its own model builds, so no other can use it.\n{error}"
        ) from error


def read_original_encoder(folder: Path) -> "Encoder":
    """Load a saved model's encoder as that model's constructor was given it, for the same class or a subclass."""
    from legal_nlp.nn.encoder import Encoder

    with _damage_explained(folder):
        return Encoder.load_original(folder / _ENCODER)


def start_from(model: Any, folder: Path, advice: str) -> None:
    """Give a saved model's weights to a new model that was built on `read_original_encoder(folder)`."""
    from legal_nlp.nn.modifications import WeightMismatchError, uncompiled

    heads, encoder = read_heads(folder), _encoder_of(model)
    try:
        if encoder is not None:
            encoder.restore_changes(keep_new_adapters=True)
        with uncompiled(model):
            model.load_starting_weights(heads | _split_weights(model)[0])
    except (RuntimeError, WeightMismatchError) as error:
        raise UserError(f"start_from has other weights than this config's model. {advice}") from error


def _refuse_unknown_server(model: "Predictor", folder: Path) -> None:
    """Refuse a model that is no step of the runs folder, and so may be anyone's, if it would send texts to a server."""
    host = model.remote_host() if isinstance(model, AsksServer) else None
    if host and not folder.resolve().is_relative_to((runs_folder() / "steps").resolve()):
        raise UserError(
            f"{folder} would send your documents, and the key in OPENAI_API_KEY, to the server at {host}. "
            "If you trust it, give --trust-code, or in Python trust_code=True."
        )


def _read_single(folder: Path, decoding: dict[str, Any], trust_code: bool) -> "Predictor":
    from legal_nlp.nn.modifications import WeightMismatchError, load_weights
    from legal_nlp.papers.predictor import Origin
    from legal_nlp.papers.settings import arguments_from, names_code, takes

    config = _read_config(folder)
    settings = with_bundled_files(folder, config.settings | decoding)
    with model_class(folder, config.paper, config.model, names_code(settings), trust_code) as saved_class:
        arguments = arguments_from(f"{folder / 'config.json'}: settings", saved_class, settings, trust_code)
        if hasattr(saved_class, "arguments_in"):
            arguments |= saved_class.arguments_in(folder)
        heads = read_heads(folder)
        original = read_original_encoder(folder) if takes(saved_class, "encoder") else None
        try:
            model = _construct(saved_class, arguments, original)
            encoder = _encoder_of(model)
            if encoder is not None:  # again, since the constructor may have changed or reset some of its weights
                encoder.load_saved_weights(folder / _ENCODER)
            load_weights(model, _split_weights(model)[0] | heads)
        except WeightMismatchError as error:
            raise UserError(
                f"{folder} has other weights than a new {saved_class.__name__}.\n{error}\n{_CONSTRUCTOR_ADVICE}"
            ) from error
    if not trust_code:
        _refuse_unknown_server(model, folder)
    model.origin = Origin(config.paper, config.profile)
    if config.folds:
        folds = [folder / _FIRST_STAGE / str(number) for number in range(config.folds)]
        model.use_first_stage([_read_single(fold, {}, trust_code) for fold in folds])
    return model.eval()


def read_model(folder: Path, trust_code: bool = False) -> "Predictor":
    """Load a saved model or ensemble on the CPU, in eval mode."""
    from legal_nlp.papers.ensemble import Ensemble

    config = _read_config(folder)
    if config.model != _ENSEMBLE:
        return _read_single(folder, {}, trust_code)
    count = typed(f"{folder / 'config.json'}: settings.members", config.settings.pop("members", None), Count)
    members = [folder / "members" / str(number) for number in range(count)]
    return Ensemble([_read_single(member, config.settings, trust_code) for member in members]).eval()


def load_model(model: str | Path, trust_code: bool = False) -> "Predictor":
    """Load a saved model as its LightningModule, given as the commands take it: by folder, name, zip or address."""
    return read_model(find_model(model, runs_folder()), trust_code)
