import pytest

from legal_nlp.text.overlap import repeats

HELD_OUT = (
    "经审理查明，2031年3月5日，被告人张x1在云溪镇东街的菜市场门口，趁无人看管之机窃得自行车一辆，后被巡逻民警当场抓获。"
)


@pytest.mark.parametrize(
    ("text", "repeated"),
    [
        (HELD_OUT, True),
        (HELD_OUT.replace("，", ", ").replace("张x1", "张某2"), True),
        (HELD_OUT[15:], True),
        ("云溪法庭收案之后排定日期，当着众人审理了半天。" * 9 + HELD_OUT, True),
        ("经审理查明，2032年，被告乙某因装修房屋向原告丙某借款三万元，到期后经多次催要仍未归还。", False),
        ("", False),
    ],
)
def test_copies_are_found_and_shared_formulas_are_not(text, repeated):
    assert repeats([text], ["另一份判决书", HELD_OUT]) == [repeated]
