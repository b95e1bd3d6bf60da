"""The errors that the command line prints as a few lines, without a traceback."""

import difflib
import importlib.util
import re
from collections.abc import Iterable

# Control codes, line and paragraph separators, overrides of the writing direction, and bytes that were not decoded.
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
FULL_INSTALL = "This is the light install. In legal-nlp's folder, run: pip install ."


class UserError(Exception):
    """A mistake that the user can fix. The message names the place and the fix."""


class UnavailableError(UserError):
    """A model, a data set or an optional package is not on this machine."""


class Stopped(BaseException):
    """A signal asked the command to end. Lightning would turn a KeyboardInterrupt into a bare exit."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or bool(re.search("out of memory|can't allocate memory", str(error)))


def exhaustion(error: BaseException) -> UserError | None:
    """Return a plain error for a full disk or memory. Libraries raise their own classes, so the text decides."""
    if re.search("No space left on device|Disk quota exceeded|not enough space on the disk", str(error)):
        return UserError("The disk is full. Make room, as with `legal-nlp runs --free`, and run the command again.")
    if is_out_of_memory(error):
        return UserError(
            "The job ran out of memory. Halve datamodule.batch_size and double trainer.accumulate_grad_batches, "
            "or run fewer jobs at once. If it was scoring, lower evaluation_tokens."
        )
    return None


def extra_install(extra: str) -> str:
    """Return a sentence with the command that installs one of the package's extras."""
    return f'In legal-nlp\'s folder, run: pip install "{"./light" if is_light_install() else "."}[{extra}]"'


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise an error that names the install, unless those modules are installed. Nothing is imported."""
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise UnavailableError(f"{purpose} needs {' and '.join(missing)}. {extra_install(extra)}")


def is_light_install() -> bool:
    """Return whether this is the install from `light/`, which has no torch."""
    return importlib.util.find_spec("torch") is None


def escape_controls(text: str, keep: str = "") -> str:
    """Write out the characters that a terminal would obey, but for those in `keep`, as in a file's name."""
    return _CONTROLS.sub(lambda match: match[0] if match[0] in keep else ascii(match[0])[1:-1], text)


def nearest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the closest of `known`, or an empty string."""
    return "".join(f"Did you mean {closest!r}? " for closest in difflib.get_close_matches(name, list(known), n=1))


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """Return the error for a name that is not among `known`, with the closest one that is."""
    names = sorted(known)
    return UserError(f"There is no {what} {name!r}. {nearest(name, names)}Choose from: {', '.join(names)}.")
