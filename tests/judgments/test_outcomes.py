"""Outcomes and sentences, and the scope of what a ruling undoes."""

import pytest

from legal_nlp.judgments import extract
from tests.judgments.samples import KINDS, appeal, civil, commutation, criminal, sentence_review, text_of

TWO = "被告人严某，男。\n被告人孟某，男。\n"
ON_APPEAL = "上诉人（原审被告人）严某，男。\n原审被告人孟某，男。\n"
BELOW = "一、被告人严某犯盗窃罪，判处有期徒刑二年；二、被告人孟某犯盗窃罪，判处拘役三个月。"


def sentences(text):
    """Write each defendant's values in a row, without those that are null or 0."""
    rows = (
        (d.name, *d.offences, d.penalty, d.months, d.days, d.suspended_months, d.fine) for d in extract(text).defendants
    )
    return [" ".join(map(str, filter(None, row))) for row in rows]


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (civil("陆某偿还韩某900元。", "判令还款900元。"), "granted"),
        (civil("陆某偿还韩某800元。", "判令还款900元。"), "partly_granted"),  # with no word of the rest
        (civil("一、陆某赔偿韩某800元；\n二、陆某支付韩某评估费人民币200元。", "判令赔偿900元。"), "partly_granted"),
        (civil("一、陆某赔偿韩某800元；二、陆某支付韩某评估费100元。", "判令赔偿修理费及评估费共900元。"), "granted"),
        (civil("一、陆某腾退房屋；二、驳回韩某的其他诉讼请求。"), "partly_granted"),
        (civil("一、陆某腾退房屋；二、驳回陆某的反诉请求。"), "granted"),
        (civil("驳回韩某的诉讼请求。"), "dismissed"),
        (civil("不准韩某与陆某离婚。"), "dismissed"),
        (civil("维持被告作出的第5号处罚决定。").replace("民事判决书", "行政判决书"), "dismissed"),
        (civil("驳回韩某的起诉。", kind="裁定"), "dismissed"),
        (civil("准许韩某撤诉。", kind="裁定"), "withdrawn"),
        (civil("驳回陆某对管辖权提出的异议。", kind="裁定"), "other"),
        (text_of(KINDS["mediation"]), "settled"),
        (criminal("严某犯盗窃罪，免予刑事处罚。"), "convicted"),
        (criminal("一、严某无罪；二、孟某犯盗窃罪，判处拘役一个月。", TWO), "convicted"),
        (criminal("被告人严某无罪。"), "acquitted"),
        (appeal("驳回起诉。", "驳回上诉，维持原判。"), "affirmed"),
        (appeal("驳回起诉。", "一、维持原判第一项；二、撤销原判第二项。"), "changed"),
        (appeal("驳回起诉。", "一、维持原判；二、陆某另赔偿韩某70元。"), "changed"),
        (appeal("驳回起诉。", "一、撤销原判；二、发回白鹭县人民法院重审。"), "remanded"),
        (appeal("驳回起诉。", "本案按陆某自动撤回上诉处理。"), "withdrawn"),
        (text_of(KINDS["retrial"]), "refused"),
        (text_of(KINDS["report"]), "affirmed"),
        (commutation("对罪犯严某减去有期徒刑六个月。"), "other"),
        (civil("").partition("本院认为")[0], None),
    ],
    ids=lambda value: str(value)[-60:-40] if len(str(value)) > 20 else value,
)
def test_the_outcome(text, outcome):
    assert extract(text).outcome == outcome


@pytest.mark.parametrize(
    ("ruling", "expected"),
    [
        ("被告人严某犯盗窃罪，判处有期徒刑一年六个月，缓刑二年，并处罚金三千元。", "盗窃罪 有期徒刑 18 24 3000"),
        ("被告人严某犯盗窃罪，判处拘役二个月十五日（已缴纳罚金500元），并处罚金800元。", "盗窃罪 拘役 2 15 800"),
        ("被告人严某犯盗窃罪，判处管制一年，并处罚金800元。罚金800元于十日内缴纳。", "盗窃罪 管制 12 800"),
        ("被告人严某犯盗窃罪，单处罚金800元。", "盗窃罪 罚金 800"),
        ("被告人严某犯抢劫罪，判处死刑，缓期二年执行，并处没收财产十万元。", "抢劫罪 死刑缓期执行"),
        (
            "被告人严某犯盗窃罪，判处有期徒刑一年，并处罚金500元；犯诈骗罪，判处有期徒刑二年，并处罚金700元；"
            "数罪并罚，决定执行有期徒刑二年六个月，并处罚金1200元。",
            "盗窃罪 诈骗罪 有期徒刑 30 1200",
        ),
        (
            "一、撤销本院第5号刑事判决对严某犯抢夺罪判处有期徒刑一年，缓刑二年的缓刑部分；"
            "二、严某犯盗窃罪，判处有期徒刑八个月，与前罪有期徒刑一年并罚，决定执行有期徒刑一年五个月。",
            "盗窃罪 有期徒刑 17",
        ),
        ("被告人严某无罪。", "无罪"),
    ],
)
def test_the_sentence_is_the_one_to_be_served(ruling, expected):
    assert sentences(criminal(ruling)) == [f"严某 {expected}"]


def test_terms_that_nothing_combines_give_no_sentence():
    fields = extract(criminal("严某犯盗窃罪，判处有期徒刑一年；犯诈骗罪，判处有期徒刑二年。"))
    assert (fields.defendants[0].penalty, fields.warnings) == (None, ["the sentence of 严某 could not be read"])


@pytest.mark.parametrize(
    "ruling",
    [
        "被告人严某犯盗窃罪，判处拘役三个月。被告人孟某犯盗窃罪，判处拘役二个月。",
        "以盗窃罪分别判处被告人严某拘役三个月；判处被告人孟某拘役二个月。",
        "对被告人孟某以盗窃罪判处拘役二个月；对被告人严某以盗窃罪判处拘役三个月。",
    ],
)
def test_each_term_goes_to_its_defendant(ruling):
    assert sentences(criminal(ruling, TWO)) == ["严某 盗窃罪 拘役 3", "孟某 盗窃罪 拘役 2"]


def test_defendants_who_are_masked_alike_are_two():
    text = criminal(
        "一、严某犯盗窃罪，判处拘役三个月；二、严某犯盗窃罪，判处拘役二个月。", "被告人严某，男。\n被告人严某，女。\n"
    )
    assert sentences(text) == ["严某 盗窃罪 拘役 3", "严某 盗窃罪 拘役 2"]


@pytest.mark.parametrize(
    ("ruling", "expected"),
    [
        ("驳回上诉，维持原判。", ["严某 盗窃罪 有期徒刑 24", "孟某 盗窃罪 拘役 3"]),
        (
            "一、撤销原判对严某的量刑部分，维持其余部分；二、判处严某有期徒刑一年。",
            ["严某 盗窃罪 有期徒刑 12", "孟某 盗窃罪 拘役 3"],
        ),
        (
            "一、维持原判第二项；二、撤销原判第一项，即严某犯盗窃罪，判处有期徒刑二年；三、严某无罪。",
            ["严某 无罪", "孟某 盗窃罪 拘役 3"],
        ),
        ("撤销原判，发回重审。", ["严某", "孟某"]),
    ],
)
def test_on_appeal_the_sentences_below_stand_as_far_as_the_ruling_leaves_them(ruling, expected):
    assert sentences(appeal(BELOW, ruling, ON_APPEAL, "刑事")) == expected


DEATH = "对被告人严某以绑架罪判处死刑，剥夺政治权利终身；对被告人孟某以绑架罪判处死刑，并处罚金二万元"


@pytest.mark.parametrize(
    ("ruling", "outcome", "expected", "standing"),
    [
        (
            f"核准云川省高级人民法院第6号{DEATH}的刑事判决。",
            "affirmed",
            ["严某 绑架罪 死刑", "孟某 绑架罪 死刑 20000"],
            4,
        ),
        (f"不核准云川省高级人民法院第6号维持第一审{DEATH}的刑事裁定。", "refused", ["严某", "孟某"], 0),
        (f"一、不予核准第6号{DEATH}的刑事判决；二、发回重新审判。", "remanded", ["严某", "孟某"], 0),
        (
            "一、核准第6号判决中对被告人严某以绑架罪判处死刑的部分；二、撤销第6号判决中对被告人孟某以绑架罪判处死刑，"
            "并处罚金二万元的部分；三、被告人孟某犯绑架罪，判处无期徒刑。",
            "changed",
            ["严某 绑架罪 死刑", "孟某 绑架罪 无期徒刑"],
            2,
        ),
        (
            "核准第6号对被告人严某以绑架罪判处死刑；撤销假释，与前罪余刑并罚，决定执行死刑的刑事判决。",
            "affirmed",
            ["严某 绑架罪 死刑", "孟某"],
            2,
        ),
    ],
)
def test_a_verb_s_scope_runs_to_the_noun_that_closes_its_object(ruling, outcome, expected, standing):
    fields = extract(text := sentence_review(ruling))
    figures = [figure for item in fields.ruling.items for figure in (*item.sums, *item.terms) if not figure.set_aside]
    assert (fields.outcome, sentences(text), len(figures), fields.cause) == (outcome, expected, standing, "绑架罪")


def test_a_review_of_a_sentence_has_its_decisions_below_and_no_pleadings():
    fields = extract(text := sentence_review("核准原判。"))
    assert [(lower.court, lower.case_number) for lower in fields.lower_courts] == [
        ("青岚市中级人民法院", "（2019）岚01刑初4号"),
        ("云川省高级人民法院", "（2019）云川刑终6号"),
    ]
    assert [section.name for section in fields.sections if section.start <= text.index("均判处死刑") < section.end] == [
        "lower_court"
    ]


@pytest.mark.parametrize(
    ("ruling", "expected"),
    [
        ("将罪犯严某无期徒刑，剥夺政治权利终身的刑罚，减为有期徒刑二十二年。", "严某 放火罪 有期徒刑 264"),
        ("对罪犯严某减去有期徒刑六个月。", "严某 放火罪"),  # what is left to serve is not said
    ],
)
def test_a_commutation_has_its_charge_and_any_new_sentence(ruling, expected):
    fields = extract(text := commutation(ruling))
    assert (sentences(text), fields.cause, [party.name for party in fields.parties]) == ([expected], "放火罪", ["严某"])
    assert not any(term.penalty == "无期徒刑" and not term.set_aside for term in fields.ruling.items[0].terms)
