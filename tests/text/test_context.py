from difflib import SequenceMatcher

from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.text.context import REACH, around, nearest_part
from legal_nlp.text.copying import SHORTEST, copies
from tests.support import JUDGMENT


def test_an_answer_is_widened_to_its_sentence():
    text = f"前一句。\n  {JUDGMENT}"
    place = around(text, text.index("860"), text.index("元"))
    assert text[place.start : place.stop] == JUDGMENT.removesuffix("甲某已退赃。")


def test_with_no_full_stop_it_is_widened_to_whole_clauses():
    text = "一二三四五六," * 40
    place = around(text, 141, 143)
    assert set(text[place.start : place.stop].split(",")) == {"一二三四五六", ""}


@given(st.text("甲。， \n”", min_size=1, max_size=300), st.data())
def test_the_widened_place_holds_the_answer_and_stays_near(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    place = around(text, start, end)
    assert max(start - REACH, 0) <= place.start <= start < end <= place.stop <= min(end + REACH, len(text))


@given(st.integers(0, 300))
def test_the_part_nearest_to_a_question_holds_its_answer(before):
    text = "原告请求解除合同。" * before + JUDGMENT + "原告请求解除合同。" * (300 - before)
    part = nearest_part(text, "自行车价值多少？", 200)
    assert "860元" in text[part.start : part.stop]
    assert len(part) <= 200 + 2 * REACH


@given(st.text("甲乙丙", max_size=20), st.text("甲乙丙", max_size=40))
def test_copies_stand_in_both_texts_and_miss_no_long_run(text, source):
    found = copies(text, source)
    assert all(text[at : at + length] == source[start : start + length] for at, start, length in found)
    longest = SequenceMatcher(None, text, source, autojunk=False).find_longest_match().size
    assert bool(found) == (0 < longest >= min(SHORTEST, len(text)))
