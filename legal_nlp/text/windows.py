"""Cutting a token sequence into windows, and moving between tokens and characters."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# For `closest`, in tokens. Chosen by the share of answers that the picked window holds, on CJRC's dev file.
REACH = 30
ANSWER_LAG = 8
PROBE_EVERY = 4
SHARPNESS = 5


@dataclass(frozen=True, slots=True)
class Tokens:
    """A tokenised text. Token `i` came from `text[starts[i]:ends[i]]`."""

    ids: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.ids)

    def covering(self, start: int, end: int) -> range:
        """Return the tokens that share a character with `text[start:end]`, which are none if it is white space."""
        return range(
            int(np.searchsorted(self.ends, start, side="right")),
            int(np.searchsorted(self.starts, end, side="left")),
        )


def slide(length: int, room: int, stride: int) -> list[range]:
    """Return windows of `room` tokens that start `stride` apart and together hold all `length` tokens.

    A stride beyond the room would skip tokens, so it shrinks to the room. The last window is moved
    back to end with the text, so that it is as full as the others. An empty text has one empty window.
    """
    if room < 1 or stride < 1:
        raise ValueError(f"room and stride must be positive, not {room} and {stride}")
    last = max(length - room, 0)
    starts = [*range(0, last, min(stride, room)), last]
    return [range(start, min(start + room, length)) for start in starts]


def _nearness(passage: NDArray[np.int64], question: NDArray[np.int64], at: NDArray[np.int64]) -> NDArray[np.float64]:
    """Return how near each position `at` is to the question's tokens and token pairs; rare ones count for more."""
    same = question[:, None] == passage[None, :]  # (question, passage)
    pairs = np.pad(same[:-1, :-1] & same[1:, 1:], ((0, 0), (0, 1)))
    terms, positions = np.nonzero(np.concatenate([same, pairs]))
    present, repeats = np.unique(terms, return_counts=True)
    # All terms go on one sorted line, far apart, so that a single search finds each one's nearest occurrence.
    gap = 2 * len(passage) + 100 * REACH
    line = np.concatenate([[-gap], terms * gap + positions, [2 * (len(question) + 1) * gap]])
    sought = present[:, None] * gap + at[None, :]  # (terms, at)
    after = np.searchsorted(line, sought)
    distance = np.minimum(line[after] - sought, sought - line[after - 1])
    return (repeats[:, None] ** -0.5 * np.exp(-distance / REACH)).sum(axis=0)


def closest(windows: list[range], passage: NDArray[np.int64], question: NDArray[np.int64], count: int) -> list[range]:
    """Return the `count` windows most likely to hold the answer by overlap with the question, in the text's order.

    Answers tend to stand a little after the question's words. Each pick takes the window with the most
    such positions that earlier picks lack.
    """
    if len(windows) <= count:
        return windows
    probes = np.arange(0, len(passage), PROBE_EVERY)
    nearness = _nearness(passage, question, probes - ANSWER_LAG)
    mass = np.exp(SHARPNESS * nearness / max(nearness.max(), 1e-9))
    firsts = np.searchsorted(probes, [window.start for window in windows])
    lasts = np.searchsorted(probes, [window.stop - ANSWER_LAG for window in windows])
    chosen: list[int] = []
    for _ in range(count):
        running = np.concatenate([[0], mass.cumsum()])
        window_scores = running[lasts] - running[firsts]
        window_scores[chosen] = -np.inf
        chosen.append(int(window_scores.argmax()))
        mass[firsts[chosen[-1]] : lasts[chosen[-1]]] = 0
    return [windows[i] for i in sorted(chosen)]
