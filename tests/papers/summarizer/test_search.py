import math
from itertools import product
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.papers.summarizer.decoding import repeating
from legal_nlp.papers.summarizer.search import beam, best_first

END = 0


class Table:
    """Few distinct scores, zero among them, so that ties are common."""

    def __init__(self, seed, size):
        self.seed, self.size, self.calls = seed, size, 0

    def row(self, prefix):
        rng = Random(repr((self.seed, prefix)))
        return [-rng.choice([0, 0.5, 1, 2, 3]) - (token == END) for token in range(self.size)]

    def __call__(self, prefixes):
        self.calls += len(prefixes)
        return [list(enumerate(self.row(prefix))) for prefix in prefixes]


@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(1, 5), st.integers(1, 9))
def test_best_first_finds_what_beam_search_finds_with_no_more_calls(seed, size, width, longest):
    ours, theirs = Table(seed, size), Table(seed, size)
    assert best_first(ours, width, longest, END) == beam(theirs, width, longest, END)
    assert ours.calls <= theirs.calls


@given(st.integers(0, 10**6))
def test_a_wide_beam_finds_the_best_of_all(seed):
    table, best = Table(seed, 3), math.inf
    for tokens in product(range(3), repeat=4):
        kept = tokens[: tokens.index(END) + 1] if END in tokens else tokens
        best = min(best, -sum(table.row(kept[:i])[token] for i, token in enumerate(kept)))
    found = (*beam(table, 81, 4, END), END)[:4]
    assert -sum(table.row(found[:i])[token] for i, token in enumerate(found)) == best


def test_best_first_wastes_no_call_when_one_path_is_sure():
    calls = []

    def scorer(prefixes):
        calls.extend(prefixes)
        return [[(1 if len(prefix) < 5 else END, -0.01), (2, -9.0), (3, -9.0)] for prefix in prefixes]

    assert best_first(scorer, 3, 20, END) == (1, 1, 1, 1, 1)
    assert len(calls) == 6


@given(st.lists(st.integers(0, 2), max_size=9), st.integers(1, 4))
def test_the_tokens_that_would_repeat_a_run(prefix, size):
    runs = {tuple(prefix[i : i + size]) for i in range(len(prefix) - size + 1)}
    assert set(repeating(tuple(prefix), size)) == {token for token in range(3) if (*prefix, token)[-size:] in runs}
