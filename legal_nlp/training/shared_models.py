"""A saved model that is given as a zip, or as `hf://OWNER/NAME` on a Hugging Face hub, as a folder on this machine."""

import logging
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Collection
from pathlib import Path, PurePath, PurePosixPath

import filelock

from legal_nlp.documents.archives import in_parts
from legal_nlp.errors import UnavailableError, UserError
from legal_nlp.files import checksums_in, explaining, json_sha256, open_member, sha256, zip_members
from legal_nlp.nn.sources import from_cache_or_hub
from legal_nlp.training.model_code import CODE

log = logging.getLogger(__name__)

_HUB_PREFIX = re.compile("hf://?")  # a Path drops one of the slashes
_WEIGHTS = ("heads.safetensors", "members/0/heads.safetensors")  # of a single model, and of an ensemble
_HUB_FORM = "Give hf://OWNER/NAME, and after it @REVISION or /FOLDER if you need them."


def _is_model(folder: PurePosixPath, files: Collection[PurePath]) -> bool:
    return folder / "config.json" in files and any(folder / name in files for name in _WEIGHTS)


def _cached_folder(runs: Path, key: str, write: Callable[[Path], object]) -> Path:
    """Return a folder in the cache. If it is missing, one process writes it whole while any others wait."""
    folder = runs / "cache" / "models" / key[:16]
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        if not folder.is_dir():
            write(Path(scratch, "model"))
            Path(scratch, "model").replace(folder)
    return folder


def _unpack(path: Path, target: Path) -> None:
    """Unpack the one model that a zip holds, at whatever depth, and none of its other files."""
    with explaining(path), zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(name): member for name, member in zip_members(archive)}
        models = {file.parent for file in members if _is_model(file.parent, members)}
        outermost = sorted(folder for folder in models if models.isdisjoint(folder.parents))
        if len(outermost) != 1:
            raise UserError(f"{path} holds {len(outermost)} whole saved models. Make a zip of one model's folder.")
        own = {file.relative_to(outermost[0]): m for file, m in members.items() if file.is_relative_to(outermost[0])}
        size = sum(member.file_size for member in own.values())
        if size > shutil.disk_usage(target.parent).free:
            raise UserError(f"{path} unpacks to {size / 1e6:,.0f} MB, and the runs folder's disk has less room.")
        for file, member in own.items():
            open_member(archive, member).close()  # it refuses a password, and the methods that bound no size
            member.filename = str(file)
            archive.extract(member, target)


def _from_zip(path: Path, runs: Path) -> Path:
    # It may be a zip of millions of documents, which `ask` takes in the model's place.
    try:
        with explaining(path), path.open("rb") as file:
            has_weights = any(name.endswith(_WEIGHTS[0]) for part in in_parts(file) for name in part.namelist())
    except UserError as error:
        raise UnavailableError(str(error)) from error
    if not has_weights:
        raise UnavailableError(f"{path} holds no saved model. Make a zip of the folder that `legal-nlp train` prints.")
    with checksums_in(runs / "cache"):
        return _cached_folder(runs, sha256(path), lambda target: _unpack(path, target))


def _from_hub(address: str, runs: Path) -> Path:
    import huggingface_hub as hub

    try:
        uri = hub.parse_hf_uri(address)
    except ValueError as error:
        raise UserError(f"{address} is no model's address. {_HUB_FORM}") from error
    if uri.type != "model":
        raise UserError(f"{address} is a {uri.type}'s address. {_HUB_FORM}")
    inner = PurePosixPath(uri.path_in_repo)

    def download(local_files_only: bool) -> Path:
        if not local_files_only:
            if not _is_model(inner, set(map(PurePosixPath, hub.list_repo_files(uri.id, revision=uri.revision)))):
                raise UnavailableError(f"{address} is not a model that legal-nlp saved, so it was not downloaded.")
            log.info("Downloading %s.", address)
        snapshot = Path(
            hub.snapshot_download(
                uri.id, revision=uri.revision, allow_patterns=str(inner / "*"), local_files_only=local_files_only
            )
        )
        if not _is_model(inner, {file.relative_to(snapshot) for file in snapshot.rglob("*")}):
            raise FileNotFoundError("the cache has only some of its files")
        return snapshot / inner

    try:
        folder = from_cache_or_hub(download)
    except (OSError, hub.errors.HTTPError) as error:
        raise UnavailableError(
            f"{address} could not be downloaded: {str(error).strip().partition(chr(10))[0]}\n"
            "Check the name and the network. A private model needs `hf auth login`, and another hub HF_ENDPOINT."
        ) from error
    if (folder / CODE).is_dir():  # the hub's cache is made of links, through which code may not find its own files
        return _cached_folder(runs, json_sha256(str(folder)), lambda target: shutil.copytree(folder, target))
    return folder


def shared_model(given: str | Path, runs: Path) -> Path | None:
    """Return the folder of a model in a zip or on the hub, or None if something else is given.

    Only an address that begins with `hf://` opens a connection, and only if the hub's cache lacks that model.
    """
    if prefix := _HUB_PREFIX.match(str(given)):
        return _from_hub(f"hf://{str(given)[prefix.end() :]}", runs)
    path = Path(given).expanduser()
    return _from_zip(path, runs) if path.suffix.lower() == ".zip" and path.is_file() else None
