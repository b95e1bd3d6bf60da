"""The errors that the command line prints as a few lines, without a traceback."""

import difflib
import re
from collections.abc import Iterable


class UserError(Exception):
    """A mistake that the user can mend. The message names the place and the mend."""


class UnavailableError(UserError):
    """A model or data set is not on this machine."""


class Stopped(BaseException):
    """A signal asked the command to end. Lightning would turn a KeyboardInterrupt into a bare exit."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number


def exhaustion(error: BaseException) -> UserError | None:
    """For a full disk or memory. Libraries report these under classes of their own, so the text decides."""
    if re.search("No space left on device|Disk quota exceeded|not enough space on the disk", str(error)):
        return UserError("The disk is full. Make room, as with `legal-nlp runs --free`, and run the command again.")
    if isinstance(error, MemoryError) or re.search("out of memory|can't allocate memory", str(error)):
        return UserError(
            "The job ran out of memory. Halve datamodule.batch_size and double trainer.accumulate_grad_batches, "
            "or run fewer jobs at once. If it was scoring, lower evaluation_tokens."
        )
    return None


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that suggests one of `known`, or nothing."""
    return "".join(f"Did you mean {found!r}? " for found in difflib.get_close_matches(name, list(known), n=1))


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    names = sorted(known)
    return UserError(f"There is no {what} {name!r}. {nearest(name, names)}Choose from: {', '.join(names)}.")
