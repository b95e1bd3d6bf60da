"""The code that a step runs, as far as it differs from the code that was last stamped.

`stamp.json` has a fingerprint for each of our files that can decide a result. A file that matches it is left out of
step names, so finished steps survive an upgrade. Any other file, and all of a user's, is hashed into the name.
`python -m checks.stamp` writes the stamp, and refuses if the pinned losses have changed.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from legal_nlp.source.modules import PACKAGE, PACKAGE_FOLDER, imported_files, is_ours

STAMP = Path(__file__).with_name("stamp.json")

_STAMPED = (
    *("data", "judgments", "metrics", "nn", "papers", "systems", "text"),
    # The rest of `training` decides where, when and how loudly a step runs, but not what comes out.
    *(f"training.{name}" for name in ("build", "callbacks", "fgm", "saved", "trainer", "upstream")),
    *("training.steps.evaluate", "training.steps.fit"),
)
_NOT_STAMPED = (
    *("data.checking", "data.downloads", "data.transfer", "papers.results", "text.escaping"),
    "training.callbacks.monitors",
)
_SCORE_AGGREGATION = ("metrics.confidence", "metrics.scores")


def _is_in(module: str, *names: str) -> bool:
    return f"{module}.".startswith(tuple(f"{PACKAGE}.{name}." for name in names))


def _affects_scores(importer: str, module: str) -> bool:
    return not is_ours(module) or (_is_in(module, *_STAMPED) and not _is_in(module, *_NOT_STAMPED))


def _affects_weights(importer: str, module: str) -> bool:
    """Return whether a module can change a fit's weights. A scorer cannot, so fixing one retrains nothing."""
    is_scorer = _is_in(module, *_SCORE_AGGREGATION) or (_is_in(importer, "data") and _is_in(module, "metrics"))
    return _affects_scores(importer, module) and not is_scorer


def _modules(*folders: Path) -> list[str]:
    files = (file.relative_to(PACKAGE_FOLDER.parent) for folder in folders for file in folder.rglob("*.py"))
    return [".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files]


@cache
def stamped_files() -> dict[str, str]:
    """Return the stamp's fingerprints, by module name."""
    return json.loads(STAMP.read_bytes())["files"]


def unstamped_code(paths: Iterable[str], scoring: bool) -> dict[str, str]:
    """Return the fingerprints, by module name, of the files that `paths` import and that differ from the stamp."""
    follow = _affects_scores if scoring else _affects_weights
    files = imported_files(paths, follow)
    # A paper reaches its `best` package by name, and not by an import statement.
    papers = {file.name.split(".")[2] for file in files if _is_in(file.name, "papers") and file.name.count(".") > 2}
    best = _modules(*(PACKAGE_FOLDER / "papers" / paper / "best" for paper in papers))
    files += imported_files(best, lambda importer, module: follow(importer, module) and not _is_in(module, "judgments"))
    return {file.name: file.fingerprint for file in files if file.fingerprint != stamped_files().get(file.name)}


def current_files() -> dict[str, str]:
    """Return the fingerprints that a new stamp would have."""
    return {file.name: file.fingerprint for file in imported_files(_modules(PACKAGE_FOLDER), _affects_scores)}
