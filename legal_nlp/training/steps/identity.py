"""The part of a config that decides a result, in the form that is hashed."""

import hashlib
import json
from typing import Any

from legal_nlp.format1 import stable_id
from legal_nlp.training.recipe import ObjectConfig


def described(node: ObjectConfig) -> dict[str, Any]:
    """Its class, and its arguments that are not the defaults. A class of ours may have a `version` of its own."""
    version = node.class_info.attributes.get("version", 1)
    own = {"_version_": version} if isinstance(version, int) and version != 1 else {}
    return {"_target_": stable_id(node.target), **own, **node.class_info.check(node.key, node.arguments)}


def with_parts(node: ObjectConfig, read_files: bool) -> dict[str, Any]:
    return described(node) | {name: by_content(part, read_files) for name, part in node.parts.items()}


def by_content(node: ObjectConfig, read_files: bool = True) -> dict[str, Any]:
    """A node that may name files, with their checksums in place of their paths."""
    values = with_parts(node, read_files)
    checksums = node.build().checksums() if read_files and "checksums" in node.class_info.attributes else {}
    return {key: value for key, value in (values | checksums).items() if checksums.get(key, True)}


def step_name(identity: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]
    return f"{identity['paper']}-{identity['kind']}-{digest}"
