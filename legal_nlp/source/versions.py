"""The git commit that a folder is at."""

import subprocess
from pathlib import Path


def _git(folder: Path, *arguments: str) -> str:
    command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]  # so that it writes nothing
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def commit_of(folder: Path) -> str | None:
    """Return the folder's commit, with `-dirty` after it if a tracked file is edited, or None outside a checkout."""
    if not (folder / ".git").exists():
        return None
    try:
        edited = _git(folder, "status", "--porcelain", "--untracked-files=no")
        return _git(folder, "rev-parse", "--short=12", "HEAD") + ("-dirty" if edited else "")
    except (OSError, subprocess.CalledProcessError):
        return None
