"""The git commit that a folder is at."""

import subprocess
from pathlib import Path


def commit_of(folder: Path) -> str | None:
    """Return the folder's commit, or None if it is not a git checkout."""
    if not (folder / ".git").exists():
        return None
    command = ["git", "-C", str(folder), "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
