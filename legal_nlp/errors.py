"""The errors that the command line prints as a few lines, without a traceback."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """A mistake that the user can mend. The message names the place and the mend."""


class UnavailableError(UserError):
    """A model or data set is not on this machine."""


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that suggests one of `known`, or nothing."""
    return "".join(f"Did you mean {found!r}? " for found in difflib.get_close_matches(name, list(known), n=1))


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    names = sorted(known)
    return UserError(f"There is no {what} {name!r}. {nearest(name, names)}Choose from: {', '.join(names)}.")
