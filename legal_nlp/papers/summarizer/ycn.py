"""Section 2.3: YCN copy. Y starts a copy from the source, C continues one, and N copies nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from legal_nlp.papers.batching import Ids

Y, C, N = range(3)


def tags(source: Sequence[int], target: Sequence[int]) -> Ids:
    """Return each target token's tag, by the longest common subsequence with the source."""
    labels = np.full(len(target), N)
    for block in LCSseq.opcodes(source, target):
        if block.tag == "equal":
            labels[block.dest_start : block.dest_end] = C
            labels[block.dest_start] = Y
    return labels


class Constraint(NamedTuple):
    tag: int
    positions: Ids | None  # in the source, from which the next token must come. None: it is free


def constrain(log_probs: Sequence[float], copyable: Ids, copying: Ids) -> Constraint:
    """Return the most probable tag that can be obeyed. `copying` has the positions where the current copy may be."""
    options = [Constraint(Y, copyable), Constraint(C, np.intersect1d(copying + 1, copyable)), Constraint(N, None)]
    possible = [option for option in options if option.positions is None or len(option.positions)]
    return max(possible, key=lambda option: log_probs[option.tag])
