"""Where in a judgment an answer is likely to stand, by a fitted locator's tables. An ONNX export copies this code."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

PLACE = 4  # tokens. The locator scores a text in places of this size
MARGIN = 8  # tokens at a window's edge, where an answer is likely to be cut
NEAR_THE_ASKING = 4  # tokens
KERNELS, WEIGHINGS = 8, 10
PLACES_AT_ONCE = 4096


def _kernels(before: NDArray[Any], after: NDArray[Any]) -> NDArray[Any]:
    """From the distances to a term's last and next occurrence, how near it is in each of several senses."""
    either = np.minimum(before, after)
    reaches = [before / 6, before / 24, after / 6, after / 24, either / 2, either / 24, either / 100]
    return np.stack([*(np.exp(-np.minimum(each, 30)) for each in reaches), 1 / (1 + (either / 300) ** 4)])


def _weighings(rarity: NDArray[Any], asking: int, repeats: NDArray[Any]) -> NDArray[Any]:
    """(WEIGHINGS, terms), for the question's tokens and then their pairs. `asking` is where it says who or when."""
    tokens = len(rarity)
    weights = np.sqrt(np.concatenate([rarity, (rarity[1:] + rarity[:-1]) / 2]))
    offsets = np.concatenate([np.arange(tokens), np.arange(tokens - 1) + 0.5]) - asking
    scarce = np.maximum(repeats, 1) ** -0.5
    beside = 2 * scarce * np.exp(-abs(offsets) / NEAR_THE_ASKING)
    ways = [1, scarce, scarce**2, beside * (offsets < 0), beside * (offsets > 0)]
    pairs = np.arange(len(weights)) >= tokens
    return np.stack([6 * weights / weights.sum() * which * way for which in (~pairs, pairs) for way in ways])


def place_features(tables: Mapping[str, Any], passage: NDArray[np.int64], question: NDArray[np.int64]) -> NDArray[Any]:
    """(places, KERNELS * WEIGHINGS): how near each place is to the question's tokens and pairs of tokens."""
    middles = np.arange(0, len(passage), PLACE) + PLACE // 2
    if not (len(question) and len(passage)):
        return np.zeros((len(middles), KERNELS * WEIGHINGS), np.float32)
    same = question[:, None] == passage[None]
    found = np.concatenate([same, np.pad(same[:-1, :-1] & same[1:, 1:], ((0, 0), (0, 1)))])
    asking, repeats = int(np.argmax(tables["asks"][question] * ~same.any(axis=1))), found.sum(axis=1)
    weighings = _weighings(tables["rarity"][question], asking, repeats)[:, repeats > 0].astype(np.float32)
    # All terms go on one sorted line, far apart, so that a single search finds each one's neighbouring occurrences.
    gap, (terms, positions) = 2 * len(passage) + 5000, np.nonzero(found)
    line, parts = np.concatenate([[-gap], terms * gap + positions, [(len(found) + 1) * gap]]), []
    for first in range(0, len(middles), PLACES_AT_ONCE):
        sought = np.flatnonzero(repeats)[:, None] * gap + middles[None, first : first + PLACES_AT_ONCE]
        following = np.searchsorted(line, sought)
        before, after = (each.astype(np.float32) for each in (sought - line[following - 1], line[following] - sought))
        parts.append((weighings @ _kernels(before, after)).reshape(KERNELS * WEIGHINGS, -1).T)
    return np.concatenate(parts)


def place_slots(tables: Mapping[str, Any], passage: NDArray[np.int64]) -> NDArray[np.int64]:
    """(places, PLACE): each token's row among the vectors."""
    return np.pad(tables["slots"][passage], (0, -len(passage) % PLACE)).reshape(-1, PLACE)


def place_chances(tables: Mapping[str, Any], passage: NDArray[np.int64], question: NDArray[np.int64]) -> NDArray[Any]:
    """Each place's share of the answer. The vectors know that 何时 wants a date, and 多少 a number."""
    wanted = tables["question_vectors"][tables["slots"][question]].sum(axis=0)
    suits = np.pad((tables["passage_vectors"] @ wanted)[place_slots(tables, passage)].sum(axis=1), 1)
    scores = place_features(tables, passage, question) @ tables["weights"] + suits[1:-1] + (suits[:-2] + suits[2:]) / 2
    chances = np.exp(scores.astype(np.float64) - scores.max(initial=-1e9))
    return chances / chances.sum()


def likeliest(windows: list[range], chances: NDArray[Any], most: int, enough: float) -> list[tuple[range, float]]:
    """Up to `most` windows in the text's order, each with its share of the answer.

    Each pick takes the window with the most that earlier picks lack, until together they have `enough`.
    """
    if len(windows) == 1:
        return [(windows[0], 1.0)]
    margin, end = min(MARGIN, len(windows[0]) // 4), windows[-1].stop
    firsts = np.array([window.start + margin * (window.start > 0) for window in windows]) // PLACE
    lasts = -(-np.array([window.stop - margin * (window.stop < end) for window in windows]) // PLACE)
    shares = np.concatenate([[0], chances.cumsum()])
    if most >= len(windows) and enough >= 1:
        return list(zip(windows, (shares[lasts] - shares[firsts]).tolist(), strict=True))
    left, gains = chances.copy(), dict[int, float]()
    while len(gains) < min(most, len(windows)):
        running = np.concatenate([[0], left.cumsum()])
        held = running[lasts] - running[firsts]
        held[list(gains)] = -np.inf
        best = int(held.argmax())
        gains[best], left[firsts[best] : lasts[best]] = held[best], 0
        if enough < 1 and sum(gains.values()) >= enough:
            break
    return [(windows[i], float(chances[firsts[i] : lasts[i]].sum())) for i in sorted(gains)]
