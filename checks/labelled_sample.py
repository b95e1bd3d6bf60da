"""The seeded sample of real judgments whose outcome, sentences, awards and judges a model labelled by reading them.

`python -m checks.labelled_sample` prints the source, row and hash of each held-out judgment, and nothing of its text.
"""

import os
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from checks.corpus import CorpusJudgment, documents, short_hash

Split = Literal["dev", "held-out"]
SEED = 2027
# How many judgments are drawn of each source and kind. Half of each go to either split.
STRATA = {
    ("openlaw-export", "民事一审判决书"): 16,
    ("openlaw-export", "民事二审判决书"): 16,
    ("openlaw-export", "民事再审裁定书"): 2,
    ("openlaw-export", "刑事一审判决书"): 10,
    ("openlaw-export", "刑事二审判决书"): 6,
    ("openlaw-export", "刑事二审裁定书"): 10,
    ("openlaw-export", "行政一审判决书"): 4,
    ("openlaw-export", "行政二审判决书"): 4,
    ("openlaw-more", "民事一审判决书"): 36,
    ("openlaw-more", "民事一审裁定书"): 6,
    ("openlaw-more", "民事二审判决书"): 16,
    ("openlaw-more", "民事二审裁定书"): 6,
    ("openlaw-more", "民事再审裁定书"): 2,
    ("openlaw-more", "刑事一审判决书"): 10,
    ("openlaw-more", "刑事二审判决书"): 4,
    ("openlaw-more", "刑事二审裁定书"): 4,
    ("openlaw-more", "刑事刑罚变更裁定书"): 4,
    ("judge-criminal", "one defendant"): 10,
    ("judge-criminal", "several defendants"): 12,
    ("supreme-court", "复核"): 10,
    ("supreme-court", "other"): 10,
    ("civil", "民事"): 8,
}


def draw(corpus: Iterable[CorpusJudgment]) -> list[tuple[Split, CorpusJudgment]]:
    """Return the sample, each judgment with its split. A text that occurs twice is drawn at most once."""
    distinct = list({document.text: document for document in corpus}.values())
    rng = random.Random(SEED)
    sample: list[tuple[Split, CorpusJudgment]] = []
    for stratum, size in STRATA.items():
        drawn = rng.sample([document for document in distinct if (document.source, document.kind) == stratum], size)
        sample += [("dev", document) for document in drawn[: size // 2]]
        sample += [("held-out", document) for document in drawn[size // 2 :]]
    return sample


def main() -> None:
    for split, document in draw(documents(Path(os.environ["LEGAL_NLP_DATA"]) / "judgments")):
        if split == "held-out":
            print(document.source, document.row, short_hash(document.text))


if __name__ == "__main__":
    main()
