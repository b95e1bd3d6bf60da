"""The errors that the command line prints as a few lines, without a traceback."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """A mistake that the user can mend. The message names the place and the mend."""


class UnavailableError(UserError):
    """A model or data set is not on this machine."""


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name, names, n=1)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return UserError(f"There is no {what} {name!r}. {hint}Choose from: {', '.join(names)}.")
