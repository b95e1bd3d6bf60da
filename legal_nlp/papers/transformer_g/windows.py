"""Section 2.1.2: a window of whole sentences, `[Unknown][YES][NO] question [SEP] text [SEP]`."""

from dataclasses import dataclass

import numpy as np

from legal_nlp.data.cail2020 import Question
from legal_nlp.papers.batching import Ids
from legal_nlp.papers.windows import Window
from legal_nlp.text.windows import Tokens

KINDS = ("unknown", "yes", "no", "span")
SPAN = KINDS.index("span")
MARKS = 3  # the input starts with [Unknown], [YES] and [NO], each at the position that its kind has in KINDS


@dataclass(frozen=True, slots=True, eq=False)
class TokenizedQuestion:
    """A question and its context, tokenised. Its windows share it."""

    record: Question
    question: Tokens
    passage: Tokens
    bounds: Ids  # each sentence's first token, and then the number of tokens


@dataclass(frozen=True, slots=True, kw_only=True)
class SentenceWindow(Window):
    source: TokenizedQuestion

    def sentences(self) -> tuple[Ids, Ids]:
        """Return its sentences' numbers in the document, and their positions as (sentences, 2)."""
        bounds, span = self.source.bounds, self.token_span
        first, last = np.searchsorted(bounds, [span.start + 1, span.stop])
        edges = bounds[first - 1 : last + 1].clip(span.start, span.stop) + self.offset
        positions = np.stack([edges[:-1], edges[1:]], axis=1)
        (not_empty,) = np.nonzero(positions[:, 1] > positions[:, 0])
        return not_empty + first - 1, positions[not_empty]
