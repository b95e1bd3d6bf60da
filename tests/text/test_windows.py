from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.text.windows import Tokens, closest, slide


@given(st.integers(0, 300), st.integers(1, 60), st.integers(1, 90))
def test_windows_hold_every_token_whatever_the_stride(length, room, stride):
    windows = slide(length, room, stride)
    assert {token for window in windows for token in window} == set(range(length))
    assert {len(window) for window in windows} == {min(room, length)}
    assert all(0 < second.start - first.start <= stride for first, second in pairwise(windows))


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 3)), min_size=1), st.integers(0, 30), st.integers(1, 9))
def test_covering_is_the_tokens_that_touch_the_characters(gaps_and_sizes, start, size):
    ends = np.cumsum([gap + size for gap, size in gaps_and_sizes])
    starts = ends - [size for _, size in gaps_and_sizes]
    touching = [i for i in range(len(ends)) if set(range(starts[i], ends[i])) & set(range(start, start + size))]
    assert list(Tokens(np.zeros_like(ends), starts, ends).covering(start, start + size)) == touching


@given(st.lists(st.integers(0, 9), max_size=200), st.lists(st.integers(0, 12), max_size=6), st.integers(1, 4))
def test_closest_picks_distinct_windows_in_order(passage, question, count):
    windows = slide(len(passage), 20, 7)
    picked = closest(windows, np.array(passage, dtype=np.int64), np.array(question, dtype=np.int64), count)
    assert len(picked) == min(count, len(windows))
    assert picked == [window for window in windows if window in picked]


@given(st.integers(0, 980))
def test_closest_holds_the_questions_words_and_what_follows(at):
    passage, question = np.arange(1000) % 7, np.arange(100, 105)
    passage[at : at + 5] = question
    (window,) = closest(slide(1000, 160, 64), passage, question, 1)
    assert at in window
    assert at + 19 in window
