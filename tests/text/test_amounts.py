from decimal import Decimal

import cn2an
import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.text.amounts import amounts


def values(text):
    return [amount.value for amount in amounts(text)]


@pytest.mark.parametrize(
    ("written", "value", "currency"),
    [
        ("27万8810.05元", "278810.05", "CNY"),
        ("3万零70元", "30070", "CNY"),
        ("1万5元", "15000", "CNY"),
        ("2亿3000万元", "230000000", "CNY"),
        ("4321,987元", "4321987", "CNY"),
        ("2.00000017亿元", "200000017", "CNY"),
        ("48 200.75元", "48200.75", "CNY"),
        ("7仟5佰元", "7500", "CNY"),
        ("人民币叁万陆仟元", "36000", "CNY"),
        ("六万四千八百一十六元四分", "64816.04", "CNY"),
        ("１，２００．５美元", "1200.5", "USD"),
        ("860瑞士法郎", "860", "CHF"),
        ("3万", "30000", None),
    ],
)
def test_a_sum_is_read_whole(written, value, currency):
    text = f"应付货款{written}，限期付清"
    ((read, unit, start, end),) = amounts(text)
    assert (read, unit, text[start:end]) == (Decimal(value), currency, written)


@pytest.mark.parametrize("written", ["1.518.00元", "12,34元", "1、28000元", "5?000元", "三四十元", "1万23456元"])
def test_numerals_that_make_no_number_give_no_value_rather_than_a_part(written):
    assert values(f"应付货款{written}。") == [None]


@pytest.mark.parametrize(
    "text", ["停止使用“三元”商标", "“七十二元”牌饼干", "三元里的仓库", "返还3万股股票", "第一万条"]
)
def test_a_name_or_a_count_is_no_sum(text):
    assert values(text) == []


def test_a_number_that_is_only_next_to_a_sum_is_no_part_of_it():
    assert values("赔偿王五800元；1、900元；利息三元。") == [800, 900, 3]


@given(st.integers(10, 10**11), st.sampled_from(["low", "up", "{:,}", "{}", "mixed"]))
def test_any_whole_number_is_read_back_in_any_style(number, style):
    if style == "mixed":
        high, low = divmod(number, 10**4)
        written = f"{high}万{'零' if low < 1000 else ''}{low}" if high and low else str(number)
    else:
        written = cn2an.an2cn(number, style) if style in ("low", "up") else style.format(number)
    assert values(f"支付{written}元") == [number]
