from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.text.figures import figures, unsupported


def in_chinese(number):
    for unit, name in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if number >= unit:
            rest = number % unit
            return in_chinese(number // unit) + name + ("零" * (rest < unit // 10) + in_chinese(rest) if rest else "")
    return "零一二三四五六七八九"[number]


@given(st.integers(1, 10**10))
def test_an_amount_has_one_value_however_it_is_written(number):
    formal = in_chinese(number).translate(str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟"))
    ways = [number, f"{number:,}.00", f"{Decimal(number) / 10**4:f}万", in_chinese(number), formal]
    assert [figure.value for figure in figures("，".join(f"{way}元" for way in ways))] == [(number,)] * 5


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("三万五元，1万5千元，十五元，２０余万元，两点五万元", [(35000,), (15000,), (15,), (200000,), (25000,)]),
        ("第一百〇七条、第60、六十一条第二款", [(107,), (60,), (61,)]),
        ("二〇三一年十二月五日至2032年3月，4月1号", [(2031, 12, 5), (2032, 3, None), (None, 4, 1)]),
        ("十日内，三年，单元，第一款", []),
    ],
)
def test_figures_are_read_by_value(text, values):
    assert [figure.value for figure in figures(text)] == values


def test_only_what_the_judgment_lacks_is_unsupported():
    judgment = "2031年3月5日借款四十万元，依照第六十条。"
    summary = "二〇三一年三月借400000元，3月6日还4万元，依第60条、第400000条，2031年了结。"
    assert [summary[f.start : f.end] for f in unsupported(summary, judgment)] == ["3月6日", "4万元", "第400000条"]
