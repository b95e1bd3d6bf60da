"""Section 2.3: YCN copy. Y starts a copy from the source, C continues one, and N copies nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from legal_nlp.papers.batching import Ids

Y, C, N = range(3)


def tags(source: Sequence[int], target: Sequence[int]) -> Ids:
    """Each target token's, by the longest common subsequence."""
    found = np.full(len(target), N)
    for block in LCSseq.opcodes(source, target):
        if block.tag == "equal":
            found[block.dest_start : block.dest_end] = C
            found[block.dest_start] = Y
    return found


class Constraint(NamedTuple):
    tag: int
    places: Ids | None  # in the source, from which the next token must come. None: it is free


def constrain(chances: Sequence[float], copyable: Ids, copying: Ids) -> Constraint:
    """The most probable tag that can be obeyed. `copying` has the places at which the current copy could stand."""
    options = [Constraint(Y, copyable), Constraint(C, np.intersect1d(copying + 1, copyable)), Constraint(N, None)]
    return max(
        (each for each in options if each.places is None or len(each.places)), key=lambda each: chances[each.tag]
    )
