from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.text.sentences import clauses, slide_sentences, whole_clauses, whole_figures, whole_numbers


def test_clauses_end_at_stops_but_not_inside_a_number_or_before_a_closing_quote():
    assert clauses("经查：甲付款1,200元,乙称“已收到。”未还；\n完") == [
        "经查：甲付款1,200元,",
        "乙称“已收到。”",
        "未还；",
        "\n完",
    ]


NUMBERS = st.builds(
    lambda amount, comma, cents: f"{amount:,}{cents}元".replace(",", comma),
    st.integers(0, 10**9),
    st.sampled_from([",", "，", ", "]),
    st.sampled_from(["", ".5", "万"]),
)


@given(st.lists(NUMBERS | st.sampled_from(["甲（东，西）公司", "《某，某法》", "付款", "，", "。", "；", "\n"])))
def test_whole_clauses_keep_every_number_and_name_and_end_at_every_other_mark(pieces):
    text, edges = "".join(pieces), list(accumulate(map(len, pieces)))
    marks = [piece in "，。；\n" for piece in pieces]
    found = whole_clauses(text)
    assert "".join(text[clause.start : clause.stop] for clause in found) == text
    ends = [
        edge
        for edge, mark, following in zip(edges, marks, [*marks[1:], None], strict=False)
        if following is None or (mark and not following)
    ]
    assert [clause.stop for clause in found] == ends


@given(NUMBERS, st.data())
def test_a_place_inside_a_number_is_widened_to_all_of_it(number, data):
    start = data.draw(st.integers(2, len(number) + 1))
    assert whole_numbers(f"付款{number}，已清", range(start, start + 1)) == range(2, 2 + len(number))


@given(st.text("甲1，。,”\n ", max_size=20))
def test_clauses_give_the_text_back(text):
    assert "".join(clauses(text)) == text
    assert all(clauses(text))


def test_windows_slide_by_sentences():
    assert slide_sentences(range(0, 61, 10), 40, 1, 59) == [range(40), range(10, 50), range(20, 60)]
    assert slide_sentences(range(0, 61, 10), 40, 3, 59) == [range(40), range(20, 60)]
    assert slide_sentences([0, 0], 40, 1, 59) == [range(0)]


@given(st.lists(st.integers(0, 14), max_size=12), st.integers(1, 12), st.integers(1, 5), st.integers(1, 6))
def test_windows_hold_every_token_and_cut_only_a_sentence_that_cannot_fit(sizes, room, stride, most):
    bounds = [0, *accumulate(sizes)]
    windows = slide_sentences(bounds, room, stride, most)
    assert {token for window in windows for token in window} == set(range(sum(sizes)))
    assert all(a.start < b.start and a.stop < b.stop for a, b in pairwise(windows))
    for window in windows:
        met = [set(range(a, b)) for a, b in pairwise(bounds) if set(range(a, b)) & set(window)]
        assert len(window) <= room
        assert len(met) <= most
        assert all(sentence <= set(window) or len(sentence) > room for sentence in met)


@pytest.mark.parametrize(
    ("marked", "whole"),
    [
        ("按年利率15.[4%计算]", "15.4%计算"),
        ("利率[15].4%", "15.4%"),
        ("本金158[000元]", "158000元"),
        ("[共86，]500元", "共86，500元"),
        ("借款[1.5]万元", "1.5万元"),
        ("赔偿[860]元", "860"),  # a bare number says nothing false
        ("1.[2031年3月]借款", "2031年3月"),  # after an item's number
        ("付给李某1[5000元]", "5000元"),  # after a masked name
        ("被告[张x1]2031年借款", "张x1"),
    ],
)
def test_an_answer_never_gives_a_part_of_a_figure(marked, whole):
    text = marked.replace("[", "").replace("]", "")
    place = whole_figures(text, range(marked.index("["), marked.index("]") - 1))
    assert text[place.start : place.stop] == whole
