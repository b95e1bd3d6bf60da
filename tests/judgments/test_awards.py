"""Awards, claims and fees: each payment once, with its parties."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.judgments import extract
from legal_nlp.judgments.fields.awards import BELOW_NOT_QUOTED
from legal_nlp.judgments.fields.claimed import AMENDED
from tests.judgments.samples import LOAN, appeal, civil, criminal


def awards(text):
    """Write each award as 陆某+乔某>韩某 900, with a ! if it is joint."""
    return [
        f"{'+'.join(award.payers)}>{'+'.join(award.payees)} {award.value}{'!' if award.joint else ''}"
        for award in extract(text).awards
    ]


@pytest.mark.parametrize(
    "ruling",
    [
        "被告陆某于本判决生效之日起十日内偿还原告韩某借款900元。",
        "陆某向韩某支付货款人民币九百元。",
        "限被告陆某赔偿900元给原告。",
        "被告陆某欠原告韩某借款900元，于十日内付清。",
        "陆某赔付韩某租赁物价值900元。",
        "陆某给付韩某900元；存款300元归乔某所有。",
        "陆某支付韩某900元。本案给付标的900元，占诉讼标的1200元的75%，受理费50元由陆某负担。",
        "原告韩某的损失900元，由被告陆某赔偿。",
        # A base, a limit, a rate and a condition are no awards.
        "陆某偿还韩某借款本金900元及利息（以900元为基数，按年利率6%计算）。",
        "陆某偿还韩某借款900元，并以900元为本金，自2020年1月1日起按月利率1%支付利息。",
        "陆某偿还韩某借款900元及其利息（其中400元自2020年1月1日起，500元自2020年6月1日起计算）。",
        "陆某偿还韩某借款900元，并支付借款900元自2020年1月1日起至付清之日止的利息。",
        "陆某偿还韩某借款900元及利息，利息按本金900元、年利率6%计算，总额不超过200元。",
        "陆某在保险限额5000元范围内赔偿韩某900元。",
        "陆某支付韩某租金900元，此后每月支付占用费300元至腾退之日止。",
        "陆某支付韩某900元；如陆某逾期，另支付违约金70元。",
        "一、陆某偿还韩某900元；二、韩某对乔某抵押的房屋在最高额5000元范围内优先受偿。",
        # A total, a share or a balance takes the place of its parts.
        "陆某赔偿韩某医疗费500元、误工费400元，合计900元。",
        "陆某赔偿韩某900元，其中医疗费500元，误工费400元。",
        "陆某赔偿韩某900元（医疗费500元、误工费400元）。",
        "陆某赔偿韩某医疗费1000元、误工费500元，共计1500元的60%，即900元。",
        "韩某的损失共计1500元，由陆某赔偿900元，其余600元由韩某自行承担。",
        "陆某赔偿韩某1000元，扣除已支付的100元，尚应赔偿900元。",
        "陆某赔偿韩某1000元（已付100元，余款900元十日内付清）。",
        "一、陆某偿还韩某本金800元；二、陆某支付韩某利息100元。以上两项合计900元，于十日内付清。",
        "一、陆某赔偿韩某1000元；二、韩某赔偿陆某100元；两项相抵后，陆某支付韩某900元。",
        "陆某偿还韩某900元，于2021年5月1日前支付400元，于2021年6月1日前支付500元。",
        # Nor are fees, or what is refused.
        "一、陆某支付韩某900元；二、案件受理费50元，由陆某负担25元，韩某负担25元。",
        "陆某支付韩某900元。本案诉讼标的1200元，应收案件受理费50元，由陆某负担。",
        "一、陆某支付韩某900元；二、驳回韩某要求乔某支付300元的诉讼请求。",
        "一、陆某停止使用“五元”商标；二、陆某赔偿韩某900元。",
        "一、陆某偿还韩某900元；二、乔某对陆某不能清偿的部分承担补充责任。",
    ],
)
def test_one_payment_is_counted_once_however_it_is_worded(ruling):
    assert awards(civil(ruling)) == ["陆某>韩某 900"]


@pytest.mark.parametrize(
    ("ruling", "expected"),
    [
        ("二被告共同偿还原告900元。", ["陆某+乔某>韩某 900!"]),
        ("被告陆某、乔某各赔偿原告450元。", ["陆某>韩某 450", "乔某>韩某 450"]),
        ("陆某赔偿韩某500元，乔某赔偿韩某400元，合计900元。", ["陆某>韩某 500", "乔某>韩某 400"]),
        ("陆某、乔某分别赔偿韩某500元、孟某400元。", ["陆某+乔某>韩某 500", "陆某+乔某>孟某 400"]),
        ("陆某赔偿韩某500元、乔某400元。", ["陆某>韩某 500", "陆某>乔某 400"]),
        ("一、陆某偿还韩某900元；二、乔某对陆某的上述债务900元承担连带清偿责任。", ["陆某+乔某>韩某 900!"]),
        (
            "一、陆某偿还韩某900元；二、陆某支付韩某律师费70元；三、乔某对上述第一项债务承担连带责任。",
            ["陆某+乔某>韩某 900!", "陆某>韩某 70"],
        ),
        ("一、陆某偿还韩某900元；二、乔某在300元范围内对上述债务承担连带责任。", ["陆某>韩某 900"]),
        (
            "陆某偿还韩某本金900元及利息（截至2020年1月1日的利息为70元，此后以900元为基数计算）。",
            ["陆某>韩某 900", "陆某>韩某 70"],
        ),
        ("陆某向松涛木业有限公司返还900元。", ["陆某>松涛木业有限公司 900"]),  # as in a derivative suit
        ("一、陆某支付韩某900元；二、韩某返还陆某900元。", ["陆某>韩某 900", "韩某>陆某 900"]),
    ],
)
def test_who_pays_whom(ruling, expected):
    assert awards(civil(ruling)) == expected


@pytest.mark.parametrize(
    "written", ["松涛公司", "松涛木业公司", "被告", "被告白鹭松涛木业有限公司", "白鹭县松涛木材有限公司"]
)
def test_a_party_is_recognised_by_its_role_its_short_name_or_a_slip(written):
    parties = "原告：韩某1。\n被告：白鹭县松涛木业有限公司（以下简称松涛公司）。\n"
    assert awards(civil(f"{written}赔偿韩某1900元。", parties=parties)) == ["白鹭县松涛木业有限公司>韩某1 900"]


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ("偿还韩某借款本金", "principal"),
        ("支付韩某借款利息", "interest"),
        ("支付韩某货款本金", "price"),
        ("支付韩某违约金", "liquidated_damages"),
        ("赔偿韩某修理费", "damages"),
        ("退还韩某押金", "refund"),
        ("支付韩某解除劳动合同经济补偿金", "wages"),
        ("一次性给付韩某抚养费", "maintenance"),
        ("赔偿韩某律师费", "expenses"),
        ("支付韩某", "other"),
    ],
)
def test_an_award_has_its_kind(words, kind):
    assert [award.kind for award in extract(civil(f"陆某{words}900元。")).awards] == [kind]


def test_restitution_is_an_award_and_a_fine_or_a_forfeiture_is_not():
    ruling = (
        "一、严某犯盗窃罪，判处拘役一个月，并处罚金500元；二、追缴违法所得70元，上缴国库；"
        "三、责令严某退赔被害人韩某900元、乔某80元。"
    )
    assert awards(criminal(ruling)) == ["严某>韩某 900", "严某>乔某 80"]
    assert {award.kind for award in extract(criminal(ruling)).awards} == {"restitution"}


BELOW = "一、陆某偿还韩某900元；二、陆某支付韩某律师费70元；三、驳回韩某的其他请求。案件受理费50元，由陆某负担。"


@pytest.mark.parametrize(
    ("ruling", "standing"),
    [
        ("驳回上诉，维持原判。", [900, 70]),
        ("准许陆某撤回上诉。", [900, 70]),
        ("一、维持原判第一项；二、撤销原判第二、三项。", [900]),
        ("一、维持原判第一项，即陆某偿还韩某900元；二、撤销原判第二项，即陆某支付韩某律师费70元。", [900]),
        ("一、维持原判第二、三项；二、变更原判第一项为：陆某偿还韩某800元。", [70, 800]),
        ("一、撤销原判第一至三项；二、陆某偿还韩某800元。", [800]),
        ("一、撤销白鹭县人民法院（2021）鹭0421民初7号民事判决；二、发回重审。", []),
    ],
)
def test_on_appeal_the_awards_below_stand_as_far_as_the_ruling_leaves_them(ruling, standing):
    assert awards(appeal(BELOW, ruling)) == [f"陆某>韩某 {value}" for value in standing]


@pytest.mark.parametrize(
    ("text", "expected", "warning"),
    [
        (civil("被告支付原告900元。"), [">韩某 900"], "the payer of 900元 was not found"),  # of two defendants
        (civil("陆某支付韩某1.518.00元。"), [], "the sum 1.518.00元 could not be read"),
        (civil("房屋折价款900元归韩某。"), [], "the sum 900元 could not be placed as an award"),
        (appeal("", "驳回上诉，维持原判。").replace("判决：", "已作出处理。"), [], BELOW_NOT_QUOTED),
    ],
    ids=range(4),
)
def test_what_cannot_be_placed_is_a_warning_rather_than_a_guess(text, expected, warning):
    assert (awards(text), extract(text).warnings) == (expected, [warning])


@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=6), st.booleans(), st.integers(0, 1))
def test_the_awards_add_up_to_what_is_owed(parts, gives_total, paid):
    listed = "、".join(f"第{number}笔损失{part}元" for number, part in enumerate(parts, 1))
    total = f"，合计{sum(parts)}元" if gives_total else ""
    balance = f"，扣除已付的1元，尚应赔偿{sum(parts) - 1}元" if paid else ""
    fields = extract(civil(f"陆某赔偿韩某{listed}{total}{balance}。"))
    assert sum(award.value for award in fields.awards) == sum(parts) - paid


@pytest.mark.parametrize(
    ("claim", "claimed"),
    [
        ("1.判令被告偿还借款900元及利息（以900元为基数）；2.判令被告支付律师费70元；3.诉讼费由被告负担。", [900, 70]),
        ("判令被告赔偿医疗费500元、误工费400元，共计900元。", [900]),
        ("判令被告腾退房屋。", []),
    ],
)
def test_the_sums_claimed_are_those_of_the_request(claim, claimed):
    text = civil("驳回原告的诉讼请求。", claim).replace("被告欠款未还", "被告借款5000元未还")
    assert [claim.value for claim in extract(text).claimed] == claimed


@pytest.mark.parametrize(
    ("pleading", "claimed", "warnings"),
    [
        ("原告诉称，被告借款5000元，原告多次要求被告偿还5000元。故诉至法院，请求判令被告偿还900元。", [900], []),
        ("原告诉称，请求判令被告偿还900元。庭审中，原告变更诉讼请求为：被告偿还800元。", [800], []),
        ("原告诉称，请求判令被告偿还900元。庭审中，原告增加诉讼请求：被告支付律师费70元。", [], [AMENDED]),
    ],
)
def test_the_request_may_follow_the_story_and_may_be_amended(pleading, claimed, warnings):
    text = civil("驳回原告的诉讼请求。").replace(
        "原告向本院提出诉讼请求：判令被告还款。事实和理由：被告欠款未还。", pleading
    )
    fields = extract(text)
    assert ([claim.value for claim in fields.claimed], fields.warnings) == (claimed, warnings)


@pytest.mark.parametrize(
    ("costs", "shares"),
    [
        ("案件受理费100元，减半收取50元（原告已预交100元），由被告陆某负担。", [(50, ["陆某"])]),
        (
            "案件受理费50元，保全费20元，合计70元，由韩某负担30元，陆某、乔某负担40元。",
            [(30, ["韩某"]), (40, ["陆某", "乔某"])],
        ),
        ("案件受理费50元，由韩某、陆某各负担25元。", [(25, ["韩某"]), (25, ["陆某"])]),
        ("案件受理费50元，由陆某负担；公告费20元，由乔某负担。", [(50, ["陆某"]), (20, ["乔某"])]),
        ("案件受理费50元，退还韩某。", []),
    ],
)
def test_fees_are_given_by_share(costs, shares):
    assert [(fee.value, fee.payers) for fee in extract(civil("驳回原告的诉讼请求。", costs=costs)).fees] == shares


def test_the_example_judgment():
    fields = extract(LOAN)
    assert awards(LOAN) == ["陆某川>韩某梅 158000"]
    assert [(claim.value, claim.kind) for claim in fields.claimed] == [(200000, "principal"), (8000, "expenses")]
    assert [LOAN[record.start : record.end] for record in (*fields.awards, *fields.fees)] == [
        "158000元",
        "530元",
        "1680元",
    ]
    assert (fields.outcome, fields.warnings) == ("partly_granted", [])
