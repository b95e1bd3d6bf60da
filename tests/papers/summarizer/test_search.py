import math
import re
from itertools import product
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.papers.summarizer.generation import RepeatLimit
from legal_nlp.papers.summarizer.search import beam, best_first

END = 1


class Table:
    """Few distinct scores, zero among them, so that ties are common."""

    def __init__(self, seed, size):
        self.seed, self.size, self.calls = seed, size, 0

    def row(self, prefix, source=0):
        rng = Random(repr((self.seed + source, prefix)))
        return [-rng.choice([0, 0.5, 1, 2, 3]) - (token == END) for token in range(self.size)]

    def __call__(self, asked):
        self.calls += len(asked)
        return [list(enumerate(self.row(prefix, source))) for source, prefix in asked]


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(1, 5), st.integers(1, 9))
def test_best_first_finds_what_beam_search_finds_with_no_more_calls(seed, size, width, longest):
    ours, theirs = Table(seed, size), Table(seed, size)
    assert best_first(ours, 3, width, longest, END) == beam(theirs, 3, width, longest, END)
    assert ours.calls <= theirs.calls


@given(st.sampled_from([beam, best_first]), st.integers(0, 10**6), st.integers(1, 4))
def test_sources_side_by_side_get_what_each_gets_alone_for_the_same_calls(search, seed, width):
    together, apart = Table(seed, 4), [Table(seed + source, 4) for source in range(3)]
    assert search(together, 3, width, 7, END) == [search(each, 1, width, 7, END)[0] for each in apart]
    assert together.calls == sum(each.calls for each in apart)


@given(st.integers(0, 10**6))
def test_a_wide_beam_finds_the_best_of_all(seed):
    table, best = Table(seed, 3), math.inf
    for tokens in product(range(3), repeat=4):
        kept = tokens[: tokens.index(END) + 1] if END in tokens else tokens
        best = min(best, -sum(table.row(kept[:i])[token] for i, token in enumerate(kept)))
    found = (*beam(table, 1, 81, 4, END)[0], END)[:4]
    assert -sum(table.row(found[:i])[token] for i, token in enumerate(found)) == best


def test_best_first_wastes_no_call_when_one_path_is_sure():
    calls = []

    def scorer(asked):
        calls.extend(asked)
        return [[(0 if len(prefix) < 5 else END, -0.01), (2, -9.0), (3, -9.0)] for _, prefix in asked]

    assert best_first(scorer, 1, 3, 20, END) == [(0, 0, 0, 0, 0)]
    assert len(calls) == 6


@given(st.text("012", max_size=12), st.text("012", max_size=9), st.integers(1, 4))
def test_a_run_is_written_once_or_as_often_as_the_source_has_it(source, prefix, size):
    def is_banned(written):
        run = f"(?={written[-size:]})"
        return len(re.findall(run, written)) > max(len(re.findall(run, source)), 1)

    limit = RepeatLimit(list(map(int, source)), size)
    expected = {token for token in range(3) if len(prefix) >= size and is_banned(f"{prefix}{token}")}
    assert set(limit.banned_after(tuple(map(int, prefix)))) == expected
