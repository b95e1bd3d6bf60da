"""A clause's features for `ClausePicker`: its character n-grams, its position, and how much of it is repeated."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from legal_nlp.text.overlap import bigrams

BUCKETS = 2**18
# A judgment's parts, in their order, by the words that open them.
_PARTS = [
    re.compile(words)
    for words in (
        "纠纷",
        "诉讼请求|诉称|起诉|请求",
        "事实[和与及]理由",
        "辩称|答辩",
        "查明|认定如下|认定事实|确认如下|如下事实",
        "[本法]院认为",
        "依[照据].{0,3}《|根据《",
        "判决：|裁定如下",
        "如果?未按|案件受理费|诉讼费",
        "如不服",
    )
]
_REASONS, _LAW, _RULING = 6, 7, 8
FEATURES = 3 * (len(_PARTS) + 1) + 13


def parts_of(clauses: Sequence[str]) -> list[int]:
    """Return each clause's part of the judgment, from 0 for the heading. A part that is missing is passed over."""
    starts: dict[int, int] = {}
    end = len(clauses)
    for part in (_RULING, _LAW, _REASONS, 5, 4, 2, 3, 1):
        first = starts.get(2, 0) if part == 3 else 0
        matches = [
            i for i in range(first, starts.get(4, end) if part == 3 else end) if _PARTS[part - 1].search(clauses[i])
        ]
        if matches:
            starts[part] = matches[-1] if part in (_RULING, _LAW) else matches[0]
            end = end if part == 2 else min(end, starts[part])
    for part in (9, 10):
        later = range(starts.get(_RULING, len(clauses)) + 1, len(clauses))
        starts[part] = next((i for i in later if _PARTS[part - 1].search(clauses[i])), len(clauses))
    opened = {start: part for part, start in sorted(starts.items())}
    parts = [0]
    for number in range(len(clauses)):
        parts.append(opened.get(number, parts[-1]))
    return parts[1:]


def position_features(clauses: Sequence[str]) -> np.ndarray:
    """Return features of each clause's position, length and repetition: (clauses, FEATURES)."""
    parts, pairs = parts_of(clauses), [bigrams(clause) for clause in clauses]
    sizes, repeats = Counter(parts), Counter(pair for own in pairs for pair in own)
    of_part = [
        set().union(*(own for own, at in zip(pairs, parts, strict=True) if at == part))
        for part in (2, _REASONS, _RULING)
    ]
    rows, seen, number = [], Counter[int](), 0
    earlier: set[str] = set()
    for clause, part, own in zip(clauses, parts, pairs, strict=True):
        one_hot, size = np.eye(len(_PARTS) + 1)[part], max(len(own), 1)
        rest = [
            math.log1p(seen[part]) / 2,
            math.log(sizes[part] - seen[part]) / 2,
            math.log(len(clause) / 15),
            math.log1p(number) / 2,
            clause.endswith("。"),
            clause.endswith("；"),
            sum(map(str.isdigit, clause)) / len(clause) * 3,
            sum(math.log(repeats[pair]) for pair in own) / size,
            len(own & earlier) / size,
            *(
                len(own & theirs) / size * (part != other)
                for theirs, other in zip(of_part, (2, _REASONS, _RULING), strict=True)
            ),
            math.log(len(clauses) / 80),
        ]
        rows.append(
            [*one_hot, *one_hot * (seen[part] + 0.5) / sizes[part], *one_hot * math.log(sizes[part] / 8), *rest]
        )
        seen[part] += 1
        earlier |= own
        number = 0 if clause.endswith("。") else number + 1
    return np.array(rows, np.float32)


def ngram_rows(clauses: Sequence[str]) -> sparse.csr_array:
    """Return hashed n-grams of one to three characters, alone and with the clause's part, as unit rows of BUCKETS."""
    columns = []
    for clause, part in zip(clauses, parts_of(clauses), strict=True):
        text = "^" + re.sub(r"\d+", "0", clause)
        grams = {text[i : i + size] for size in (1, 2, 3) for i in range(len(text) - size + 1)}
        grams |= {f"{part}:{gram}" for gram in grams if len(gram) < 3}
        columns.append(sorted({zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams}))
    sizes = np.array([len(own) for own in columns])
    values, bounds = np.repeat(sizes**-0.5, sizes).astype(np.float32), np.append(0, sizes.cumsum())
    return sparse.csr_array((values, np.concatenate(columns), bounds), shape=(len(clauses), BUCKETS))


def ridge(rows: Sequence[sparse.csr_array], targets: Sequence[np.ndarray], penalty: float) -> np.ndarray:
    """Fit a ridge regression for each column of the targets, and return the weights: (BUCKETS, targets)."""
    from scipy.sparse.linalg import lsqr  # slow to import, and a saved model does without

    together, labels = sparse.vstack(rows, format="csr"), np.concatenate(targets)
    used = np.unique(together.indices)
    weights, narrow = np.zeros((BUCKETS, labels.shape[1]), np.float32), together[:, used]
    weights[used] = np.stack([lsqr(narrow, y, damp=penalty**0.5, iter_lim=30)[0] for y in labels.T], axis=1)
    return weights
