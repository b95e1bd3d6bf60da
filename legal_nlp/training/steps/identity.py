"""The part of a config that decides a result, in the form that is hashed into a step's name."""

import hashlib
import json
from pathlib import Path
from typing import Any

from legal_nlp.errors import UnavailableError
from legal_nlp.files import on_disk, sha256
from legal_nlp.format1 import stable_id
from legal_nlp.nn.sources import folder_checksum
from legal_nlp.training.recipe import ObjectConfig

Identity = dict[str, Any]


def by_arguments(config: ObjectConfig) -> Identity:
    """Identify an object by its class, that class's `version`, and the arguments that are not defaults."""
    version = config.class_info.attributes.get("version", 1)
    versioned = {"_version_": version} if isinstance(version, int) and version != 1 else {}
    return {"_target_": stable_id(config.target), **versioned, **config.class_info.check(config.key, config.arguments)}


def with_parts(config: ObjectConfig, read_files: bool) -> Identity:
    """Identify an object by its arguments, and those of them that are objects by their content."""
    return by_arguments(config) | {name: by_content(part, read_files) for name, part in config.parts.items()}


def by_content(config: ObjectConfig, read_files: bool = True) -> Identity:
    """Identify an object that may name files, with the results of its `checksums` method in place of their paths.

    An argument whose checksum is None is left out. So is a part's argument, under the key `PART.ARGUMENT`.
    """
    values = with_parts(config, read_files)
    checksums = config.build().checksums() if read_files and "checksums" in config.class_info.attributes else {}
    for part in config.parts:
        values[part] = {key: value for key, value in values[part].items() if checksums.get(f"{part}.{key}", True)}
    return {key: value for key, value in (values | checksums).items() if checksums.get(key, True)}


def of_model(config: ObjectConfig, read_files: bool) -> Identity:
    """Identify a model, with checksums in place of the paths that its class lists as `file_keys` or `folder_keys`.

    A value of `folder_keys` that is no folder is a name on the hub.
    """
    identity, attributes = with_parts(config, read_files), config.class_info.attributes
    for key in identity.keys() & attributes.get("file_keys", ()) if read_files else ():
        path = Path(identity[key]).expanduser()
        if not on_disk(path).is_file():
            raise UnavailableError(f"{config.key}.{key}: there is no file {path.name}. Check its path.")
        identity[key] = sha256(path)
    for key in identity.keys() & attributes.get("folder_keys", ()) if read_files else ():
        if Path(identity[key]).is_dir():
            identity[key] = folder_checksum(Path(identity[key]))
    return identity


def without(identity: Identity, *keys: str) -> Identity:
    return {key: value for key, value in identity.items() if key not in keys}


def step_name(identity: Identity) -> str:
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]
    return f"{identity['paper']}-{identity['kind']}-{digest}"
