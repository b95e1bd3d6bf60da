"""Which parts of a summary or an answer stand in its source, and where."""

from typing import NamedTuple

SHORTEST = 4  # characters. Shorter runs are found anywhere by chance


class Copy(NamedTuple):
    at: int
    source: int
    length: int


def copies(text: str, source: str, near: int = 0) -> list[Copy]:
    """From the left, the longest run that the source has: at its first place after the last run, or from `near`."""
    found, at = [], 0
    while at < len(text):
        length = 0
        while at + length < len(text) and text[at : at + length + 1] in source:
            length += 1
        if length < min(SHORTEST, len(text)):
            at += 1
            continue
        run = text[at : at + length]
        found.append(Copy(at, start if (start := source.find(run, near)) >= 0 else source.rfind(run), length))
        at, near = at + length, found[-1].source + length
    return found
