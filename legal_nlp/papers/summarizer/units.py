"""A judgment's sentences or clauses, and choosing among them: by their scores, or against a reference."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from rapidfuzz.distance import Indel

from legal_nlp.metrics.matching import without_space
from legal_nlp.metrics.sfzy import WEIGHTS
from legal_nlp.text.sentences import clauses

Unit = Literal["sentence", "clause"]
LONGEST = 500  # characters: a longer unit is divided, so that BERT can read each whole
SHORTLIST = 5  # of the units that gain most n-grams, for which ROUGE-L is worked out too


def units(text: str, unit: Unit, cut: int | None = None) -> list[range]:
    """Of the first `cut` characters. They hold all of these but white space, and none crosses a line break."""
    found = []
    for line in re.finditer(".+", text[:cut]):
        at = line.start()
        for part in clauses(line[0]) if unit == "clause" else re.findall(r".+?(?:。[”’）]*|\Z)", line[0]):
            whole = range(at + len(part) - len(part.lstrip()), at + len(part.rstrip()))
            found += [whole[start : start + LONGEST] for start in range(0, len(whole), LONGEST)]
            at += len(part)
    return found


def texts_of(text: str, places: Sequence[range]) -> list[str]:
    return [text[place.start : place.stop] for place in places]


def top_units(places: Sequence[range], scores: Sequence[float], top: int, characters: int) -> list[range]:
    """Up to `top` of the best that fit in `characters`, in the text's order. The very best is always among them."""
    chosen: list[range] = []
    for number in np.argsort(-np.array(scores), kind="stable"):
        if not chosen or (len(chosen) < top and sum(map(len, chosen)) + len(places[number]) <= characters):
            chosen.append(places[number])
    return sorted(chosen, key=lambda place: place.start)


def _counts(bags: Sequence[Counter[str]], wanted: Counter[str]) -> np.ndarray:
    """(units, the reference's grams)"""
    columns, table = {gram: number for number, gram in enumerate(wanted)}, np.zeros((len(bags), len(wanted)))
    for row, bag in zip(table, bags, strict=True):
        shared = list(bag.keys() & wanted.keys())
        row[[columns[gram] for gram in shared]] = [bag[gram] for gram in shared]
    return table


def greedy_labels(parts: Sequence[str], reference: str) -> list[bool]:
    """Add the unit that raises the competition's score most, until none does. Pairs across two units are ignored."""
    parts, reference = [without_space(part) for part in parts], without_space(reference)
    lengths, grams = np.array([len(part) for part in parts]), []
    for size in (1, 2):
        wanted, *bags = (
            Counter(text[i : i + size] for i in range(len(text) - size + 1)) for text in (reference, *parts)
        )
        grams.append((WEIGHTS[f"rouge{size}"], _counts(bags, wanted), np.array([*wanted.values()])))
    chosen, best = np.zeros(len(parts), bool), 0.0
    while reference and not chosen.all():
        hits = sum(w * np.minimum(table + chosen @ table, wanted).sum(axis=1) for w, table, wanted in grams)
        scores = np.where(chosen, -np.inf, 2 * hits / (lengths + lengths @ chosen + len(reference)))
        tried = []
        for number in np.argsort(-scores, kind="stable")[:SHORTLIST]:
            extract = "".join(parts[i] for i in sorted([number, *np.flatnonzero(chosen)]))
            tried.append(
                (scores[number] + WEIGHTS["rouge_l"] * Indel.normalized_similarity(extract, reference), number)
            )
        score, number = max(tried, key=lambda each: each[0])
        if score <= best:
            break
        chosen[number], best = True, score
    return chosen.tolist()
