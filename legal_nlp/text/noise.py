"""Simulate the errors that typing and scanning make in Chinese text."""

import unicodedata
from collections.abc import Container
from functools import cache
from random import Random
from typing import Literal

NoiseKind = Literal["dropped_punctuation", "dropped_characters", "wrong_characters"]
NEGATIONS = "不未没无非否"  # left alone and never put in, or a yes could become a no


@cache
def _sound_alikes() -> dict[str, list[str]]:
    """Return each common character's neighbours in GB 2312, which is in pinyin order, so that they sound alike."""
    codes = [bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF)][:3755]
    common = [c for c in b"".join(codes).decode("gb2312") if c not in NEGATIONS]
    return {c: [near for near in common[max(i - 1, 0) : i + 2] if near != c] for i, c in enumerate(common)}


def _damaged(character: str, kind: NoiseKind, draw: float) -> str:
    if kind == "dropped_punctuation":
        return "" if unicodedata.category(character).startswith("P") else character
    if kind == "dropped_characters":
        return "" if character.isalnum() and character not in NEGATIONS else character
    options = _sound_alikes().get(character, [character])
    return options[int(draw * len(options))]


def corrupt(text: str, kind: NoiseKind, rate: float, rng: Random, keep: Container[int] = ()) -> list[str]:
    """Return what each character becomes: itself, another, or "". Those at the offsets in `keep` stay.

    From one `rng` state, a higher rate damages all that a lower one does.
    """
    draws = [(rng.random(), rng.random()) for _ in text]
    return [
        _damaged(character, kind, choice) if hit < rate and offset not in keep else character
        for offset, (character, (hit, choice)) in enumerate(zip(text, draws, strict=True))
    ]
