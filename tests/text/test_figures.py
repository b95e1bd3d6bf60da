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
def test_a_sum_has_one_value_however_it_is_written(number):
    formal = in_chinese(number).translate(str.maketrans("一二三四五六七八九十百千", "壹贰叁肆伍陆柒捌玖拾佰仟"))
    wide = f"{number:,}".translate(str.maketrans("0123456789,", "０１２３４５６７８９，"))
    ways = [number, f"{number:,}.00", f"{Decimal(number) / 10**4:f}万", in_chinese(number), formal, wide, f" {number} "]
    assert [figure.value for figure in figures("，".join(f"{way}元" for way in ways))] == [(number,)] * len(ways)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("三万五元，1万5千元，十五元，２０余万元，两点五万元", [(35000,), (15000,), (15,), (200000,), (25000,)]),
        ("2万5，50余万，10 000元，500USD", [(25000,), (500000,), (10000,), (500,)]),
        ("双倍，四分之一，15个工作日", [(2,), (25,), (0, 15)]),
        ("叁佰元零伍分，12元4角，700（柒佰）元", [(Decimal("300.05"),), (Decimal("12.4"),), (700,)]),
        ("第一百〇七条、第60、六十一条第二款、第九条之一", [(107, None), (60, None), (61, None), (9, 1)]),
        ("二〇三一年十二月五日至2032年3月，4月1号", [(2031, 12, 5), (2032, 3, None), (None, 4, 1)]),
        ("二O三一年元月廿一日，2031 年 4 月 9 日，2031.4.9", [(2031, 1, 21), (2031, 4, 9), (2031, 4, 9)]),
        ("有期徒刑一年零六个月，一年半，拘役二个月十五日，十日内", [(18, 0), (18, 0), (2, 15), (0, 10)]),
        (
            "百分之六，日万分之五，月息一分五厘，3‰，四倍",
            [(6,), (Decimal("0.05"),), (Decimal("1.5"),), (Decimal("0.3"),), (4,)],
        ),
        ("单元，第一款，三条毛巾，十万斤，千万不要，万一，三四十元，5月", []),
    ],
)
def test_figures_are_read_by_value(text, values):
    assert [figure.value for figure in figures(text)] == values


def test_only_what_the_judgment_lacks_is_unsupported():
    judgment = "2031年3月5日借款四十万元，依照第六十条。"
    summary = "二〇三一年三月借400000元，3月6日还4万元，依第60条、第400条，2031年了结。"
    assert [summary[f.start : f.end] for f in unsupported(summary, judgment)] == ["3月6日", "4万元", "第400条"]


@pytest.mark.parametrize(
    ("judgment", "right", "wrong"),
    [
        ("补偿7万。", "补偿70000元", "补偿70万"),
        ("退还900欧元。", "退还欧元900元", "退还900元"),
        ("退还900元。", "退还人民币900。", "退还900港元"),
        ("定金￥2,300,000。", "定金230万元", "定金人民币2。"),
        ("运费４，２００元。", "运费 4200 元", "运费200元"),
        ("护理费1200，交通费300。", "护理费1200元", "护理费120元"),
        ("有期徒刑二年，缓刑三年。", "有期徒刑24个月", "有期徒刑三年"),
        ("拘役四个月。", "四个月", "管制四个月"),
        ("有期徒刑十五年。", "有期徒刑15年", "无期徒刑"),
        ("按月利率2%计算。", "月息二分", "年利率2%"),
        ("按利率的四倍计算。", "4倍", "4%"),
        ("《中华人民共和国劳动合同法》第十条、第八十二条", "劳动合同法第82条", "《合同法》第十条"),
        ("《民法典》第五条，《中华人民共和国民事诉讼法》第六条", "《民诉法》第六条", "《民法典》第六条"),
        ("《刑法》第一百三十三条之一", "第133条之一", "《刑法》第一百三十三条"),
        (
            "最高人民法院《关于审理民间借贷案件适用法律若干问题的规定》第二条",
            "《民间借贷规定》第二条",
            "《担保解释》第二条",
        ),
    ],
)
def test_a_value_is_compared_with_its_unit(judgment, right, wrong):
    assert figures(right)
    assert not unsupported(right, judgment)
    assert len(unsupported(wrong, judgment)) == 1
