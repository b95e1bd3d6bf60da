"""Score where in a judgment an answer is likely to be, by a fitted locator's tables. It needs only NumPy."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK = 4  # tokens. The locator scores a text in blocks of this size
MARGIN = 8  # tokens at a window's edge, where an answer is likely to be cut
NEAR_THE_QUESTION_WORD = 4  # tokens
KERNELS, WEIGHTINGS = 8, 10
BLOCKS_AT_ONCE = 4096


def _kernels(before: NDArray[Any], after: NDArray[Any]) -> NDArray[Any]:
    """Return (KERNELS, ...) measures of nearness, from the distances to a term's last and next occurrence."""
    either = np.minimum(before, after)
    reaches = [before / 6, before / 24, after / 6, after / 24, either / 2, either / 24, either / 100]
    return np.stack([*(np.exp(-np.minimum(reach, 30)) for reach in reaches), 1 / (1 + (either / 300) ** 4)])


def _weightings(rarity: NDArray[Any], question_word: int, repeats: NDArray[Any]) -> NDArray[Any]:
    """Return (WEIGHTINGS, terms) weights for the question's tokens and then their pairs.

    `question_word` is the position of the token that asks, such as 谁.
    """
    tokens = len(rarity)
    weights = np.sqrt(np.concatenate([rarity, (rarity[1:] + rarity[:-1]) / 2]))
    offsets = np.concatenate([np.arange(tokens), np.arange(tokens - 1) + 0.5]) - question_word
    scarce = np.maximum(repeats, 1) ** -0.5
    beside = 2 * scarce * np.exp(-abs(offsets) / NEAR_THE_QUESTION_WORD)
    ways = [1, scarce, scarce**2, beside * (offsets < 0), beside * (offsets > 0)]
    pairs = np.arange(len(weights)) >= tokens
    return np.stack([6 * weights / weights.sum() * which * way for which in (~pairs, pairs) for way in ways])


def block_features(tables: Mapping[str, Any], passage: NDArray[np.int64], question: NDArray[np.int64]) -> NDArray[Any]:
    """Return how near each block is to the question's tokens and token pairs: (blocks, KERNELS * WEIGHTINGS)."""
    middles = np.arange(0, len(passage), BLOCK) + BLOCK // 2
    if not (len(question) and len(passage)):
        return np.zeros((len(middles), KERNELS * WEIGHTINGS), np.float32)
    same = question[:, None] == passage[None]
    occurs = np.concatenate([same, np.pad(same[:-1, :-1] & same[1:, 1:], ((0, 0), (0, 1)))])
    question_word = int(np.argmax(tables["asks"][question] * ~same.any(axis=1)))
    repeats = occurs.sum(axis=1)
    weightings = _weightings(tables["rarity"][question], question_word, repeats)[:, repeats > 0].astype(np.float32)
    # All terms go on one sorted line, far apart, so that a single search finds each one's neighbouring occurrences.
    gap = 2 * len(passage) + 5000
    terms, positions = np.nonzero(occurs)
    line, parts = np.concatenate([[-gap], terms * gap + positions, [(len(occurs) + 1) * gap]]), []
    for first in range(0, len(middles), BLOCKS_AT_ONCE):
        queries = np.flatnonzero(repeats)[:, None] * gap + middles[None, first : first + BLOCKS_AT_ONCE]
        following = np.searchsorted(line, queries)
        before, after = (
            distance.astype(np.float32) for distance in (queries - line[following - 1], line[following] - queries)
        )
        parts.append((weightings @ _kernels(before, after)).reshape(KERNELS * WEIGHTINGS, -1).T)
    return np.concatenate(parts)


def block_slots(tables: Mapping[str, Any], passage: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return each token's row among the vectors: (blocks, BLOCK)."""
    return np.pad(tables["slots"][passage], (0, -len(passage) % BLOCK)).reshape(-1, BLOCK)


def block_probs(tables: Mapping[str, Any], passage: NDArray[np.int64], question: NDArray[np.int64]) -> NDArray[Any]:
    """Return each block's probability of holding the answer. The vectors learn that 何时 asks for a date."""
    wanted = tables["question_vectors"][tables["slots"][question]].sum(axis=0)
    affinity = np.pad((tables["passage_vectors"] @ wanted)[block_slots(tables, passage)].sum(axis=1), 1)
    scores = (
        block_features(tables, passage, question) @ tables["weights"]
        + affinity[1:-1]
        + (affinity[:-2] + affinity[2:]) / 2
    )
    probs = np.exp(scores.astype(np.float64) - scores.max(initial=-1e9))
    return probs / probs.sum()


def most_probable_windows(
    windows: list[range], probs: NDArray[Any], limit: int, enough: float
) -> list[tuple[range, float]]:
    """Return up to `limit` windows in the text's order, each with its probability of holding the answer.

    Each pick takes the window with the most probability that earlier picks lack, until together they have `enough`.
    """
    if len(windows) == 1:
        return [(windows[0], 1.0)]
    margin, end = min(MARGIN, len(windows[0]) // 4), windows[-1].stop
    starts = np.array([window.start + margin * (window.start > 0) for window in windows]) // BLOCK
    stops = -(-np.array([window.stop - margin * (window.stop < end) for window in windows]) // BLOCK)
    cumulative = np.concatenate([[0], probs.cumsum()])
    if limit >= len(windows) and enough >= 1:
        return list(zip(windows, (cumulative[stops] - cumulative[starts]).tolist(), strict=True))
    remaining, gains = probs.copy(), dict[int, float]()
    while len(gains) < min(limit, len(windows)):
        running = np.concatenate([[0], remaining.cumsum()])
        mass = running[stops] - running[starts]
        mass[list(gains)] = -np.inf
        best = int(mass.argmax())
        gains[best], remaining[starts[best] : stops[best]] = mass[best], 0
        if enough < 1 and sum(gains.values()) >= enough:
            break
    return [(windows[i], float(probs[starts[i] : stops[i]].sum())) for i in sorted(gains)]
