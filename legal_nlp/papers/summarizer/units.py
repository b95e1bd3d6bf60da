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
    """Split the first `cut` characters into units. They hold all but white space, and none crosses a line break."""
    spans = []
    for line in re.finditer(".+", text[:cut]):
        at = line.start()
        for part in clauses(line[0]) if unit == "clause" else re.findall(r".+?(?:。[”’）]*|\Z)", line[0]):
            whole = range(at + len(part) - len(part.lstrip()), at + len(part.rstrip()))
            spans += [whole[start : start + LONGEST] for start in range(0, len(whole), LONGEST)]
            at += len(part)
    return spans


def texts_of(text: str, spans: Sequence[range]) -> list[str]:
    return [text[span.start : span.stop] for span in spans]


def top_units(spans: Sequence[range], scores: Sequence[float], top: int, characters: int) -> list[range]:
    """Return up to `top` of the best units that fit in `characters`, in order. The very best is always one."""
    chosen: list[range] = []
    for number in np.argsort(-np.array(scores), kind="stable"):
        if not chosen or (len(chosen) < top and sum(map(len, chosen)) + len(spans[number]) <= characters):
            chosen.append(spans[number])
    return sorted(chosen, key=lambda span: span.start)


def _counts(bags: Sequence[Counter[str]], reference_grams: Counter[str]) -> np.ndarray:
    """Count each of the reference's n-grams in each unit: (units, n-grams)."""
    columns, table = (
        {gram: number for number, gram in enumerate(reference_grams)},
        np.zeros((len(bags), len(reference_grams))),
    )
    for row, bag in zip(table, bags, strict=True):
        shared = list(bag.keys() & reference_grams.keys())
        row[[columns[gram] for gram in shared]] = [bag[gram] for gram in shared]
    return table


def greedy_labels(parts: Sequence[str], reference: str) -> list[bool]:
    """Label units greedily: add the one that raises the competition's score most, until none does.

    Bigrams across two units are ignored.
    """
    parts, reference = [without_space(part) for part in parts], without_space(reference)
    lengths, grams = np.array([len(part) for part in parts]), []
    for size in (1, 2):
        reference_grams, *bags = (
            Counter(text[i : i + size] for i in range(len(text) - size + 1)) for text in (reference, *parts)
        )
        grams.append((WEIGHTS[f"rouge{size}"], _counts(bags, reference_grams), np.array([*reference_grams.values()])))
    chosen, best = np.zeros(len(parts), bool), 0.0
    while reference and not chosen.all():
        hits = sum(
            w * np.minimum(table + chosen @ table, reference_grams).sum(axis=1) for w, table, reference_grams in grams
        )
        scores = np.where(chosen, -np.inf, 2 * hits / (lengths + lengths @ chosen + len(reference)))
        candidates = []
        for number in np.argsort(-scores, kind="stable")[:SHORTLIST]:
            extract = "".join(parts[i] for i in sorted([number, *np.flatnonzero(chosen)]))
            rouge_l = Indel.normalized_similarity(extract, reference)
            candidates.append((scores[number] + WEIGHTS["rouge_l"] * rouge_l, number))
        score, number = max(candidates, key=lambda candidate: candidate[0])
        if score <= best:
            break
        chosen[number], best = True, score
    return chosen.tolist()
