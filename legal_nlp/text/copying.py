"""Find the parts of a summary or an answer that are copied from its source."""

from typing import NamedTuple

SHORTEST = 4  # characters. Shorter runs are found anywhere by chance


class Copy(NamedTuple):
    """A run of characters that a text has in common with its source."""

    at: int  # its offset in the text
    source: int  # its offset in the source
    length: int


def copies(text: str, source: str, near: int = 0) -> list[Copy]:
    """Return the runs that `text` copies from `source`, taking the longest each time from the left.

    Each is located at its first occurrence after the run before it, or after offset `near`, or else at its last.
    """
    runs, at = [], 0
    while at < len(text):
        length = 0
        while at + length < len(text) and text[at : at + length + 1] in source:
            length += 1
        if length < min(SHORTEST, len(text)):
            at += 1
            continue
        run = text[at : at + length]
        runs.append(Copy(at, start if (start := source.find(run, near)) >= 0 else source.rfind(run), length))
        at, near = at + length, runs[-1].source + length
    return runs
