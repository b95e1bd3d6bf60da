import re
import textwrap
from itertools import groupby, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.judgments import extract
from legal_nlp.judgments.records import Fields
from tests.judgments.samples import APPEAL, KINDS, LOAN, THEFT, section, text_of

SAVED_AS = {
    "written": lambda text: text,
    "indented, with blank lines": lambda text: text.replace("\n", "\r\n\r\n\u3000\u3000"),
    "spaces for line breaks": lambda text: text.replace("\n", " "),
    "no line breaks": lambda text: text.replace("\n", ""),
    "wrapped": lambda text: "\n".join(line for whole in text.split("\n") for line in textwrap.wrap(whole, 28)),
    "narrow punctuation": lambda text: text.translate(str.maketrans("，：；（）", ",:;()")),
    "spaces round digits": lambda text: re.sub(r"\d[\d,.，]*\d|\d(?!\.)", r" \g<0> ", text),
    "a 、 for a line break": lambda text: text.replace("。\n", "。、"),
}


def letters(text):
    return re.sub(r"\W", "", text)


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_divided_alike_however_it_was_saved(kind, saved):
    text = SAVED_AS[saved](text_of(KINDS[kind]))
    expected = [(name, letters(text_of(own))) for name, own in groupby(KINDS[kind], key=lambda pair: pair[0])]
    assert [(each.name, letters(text[each.start : each.end])) for each in extract(text).sections] == expected


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("kind", KINDS)
def test_the_fields_are_the_same_however_it_was_saved(kind, saved):
    def plain(fields):
        items = [[figure.value for figure in item.sums] for item in fields.ruling.items]
        articles = [(law.name, [article.number for article in law.articles]) for law in fields.statutes]
        named = (fields.court, fields.case_number, fields.type, fields.cause, *(each.name for each in fields.parties))
        named += tuple(each.name for each in (*fields.judges, *fields.lawyers))
        money = [each.value for each in (*fields.awards, *fields.claimed, *fields.fees)]
        decided = fields.outcome, money, [(each.months, each.fine) for each in fields.defendants]
        return [letters(name or "") for name in named], fields.instance, fields.date, articles, items, decided

    text = text_of(KINDS[kind])
    assert plain(extract(SAVED_AS[saved](text))) == plain(extract(text))


@pytest.mark.parametrize(
    "text",
    [
        "会议纪要\n一、通过年度预算。\n二、下次会议于2024年3月1日召开。",
        "经审理查明：韩某盗走一部手机。",  # a passage alone
        "本报讯 白鹭县人民法院昨日宣判一起盗窃案。法院认为，严某构成盗窃罪，判处有期徒刑一年。",
        "甲乙双方达成如下协议：\n一、甲方付款500元。\n二〇二〇年一月一日",
        "2013年，经本院主持调解，双方达成如下协议：孩子由韩某抚养。此后陆某未付抚养费。",
        "白鹭县人民法院",
        " ",
    ],
)
def test_another_kind_of_text_gets_no_section_and_no_field(text):
    assert extract(text) == Fields(warnings=["not laid out as a judgment"])


@pytest.mark.parametrize("end", ["claims", "defence", "reasoning"])
def test_an_appeal_that_breaks_off_has_no_ruling_though_the_lower_court_had(end):
    fields = extract(text_of(APPEAL[: [name for name, _ in APPEAL].index(end)]))
    assert fields.ruling is None
    assert fields.date is None
    assert fields.court == "青岚市中级人民法院"


def test_a_mediation_never_has_the_lower_court_s_decision_for_its_agreement():
    lower = text_of(APPEAL[: [name for name, _ in APPEAL].index("defence")]).replace("民事判决书", "民事调解书")
    signature = section(APPEAL, "signature")
    assert extract(f"{lower}双方已自行了结。\n{signature}").ruling is None
    assert extract(f"{lower}双方达成一致意见：远帆公司付9元。\n{signature}").ruling.text == "远帆公司付9元。"


def test_statutes_that_are_appended_to_an_unsigned_ruling_are_no_part_of_it():
    unsigned = text_of(THEFT[: [name for name, _ in THEFT].index("appeal_notice")])
    assert extract(f"{unsigned}附：相关法律条文\n（一）管制；\n（二）拘役。").ruling.text == section(THEFT, "ruling")


def test_a_judgment_that_is_appended_or_quoted_gives_no_ruling():
    quoting = text_of(THEFT).replace("经查，", "另案判决载明：“本院认为，陆某无罪。判决如下：陆某无罪。”经查，")
    assert extract(quoting + text_of(APPEAL)).ruling.text == section(THEFT, "ruling")


def test_an_opinion_on_one_exhibit_does_not_start_the_reasoning():
    text = LOAN.replace("本院经审理认定", "韩某梅为证明其主张，提交了录音。\n本院认为，该证据不完整。\n本院经审理认定")
    (reasoning,) = (each for each in extract(text).sections if each.name == "reasoning")
    assert text[reasoning.start :].startswith("本院认为，韩某梅与陆某川之间")


PIECES = sorted({piece for sample in KINDS.values() for piece in re.findall(".+?(?:[，。：、\n]|$)", text_of(sample))})


@given(st.lists(st.sampled_from([*PIECES, *"“”（）《》\n 。；"]), max_size=40).map("".join))
def test_sections_cover_any_text_and_offsets_give_back_the_words(text):
    fields = extract(text)
    if fields.sections:
        assert (fields.sections[0].start, fields.sections[-1].end) == (0, len(text))
        assert all(a.start < a.end == b.start and a.name != b.name for a, b in pairwise(fields.sections))
    items = fields.ruling.items if fields.ruling else []
    quoted = [*items, *(each for item in items for each in (*item.sums, *item.terms))]
    quoted += [article for statute in fields.statutes for article in statute.articles]
    assert all(text[each.start : each.end] == each.text for each in quoted)
    assert all(letters(text[each.start : each.end]) == letters(each.name) for each in fields.parties)
    records = (*fields.defendants, *fields.awards, *fields.claimed, *fields.lower_courts, *fields.lawyers, *fields.fees)
    assert all(0 <= each.start < each.end <= len(text) for each in records)
    assert all(letters(text[each.start : each.end]) == letters(each.name) for each in fields.judges)
    assert letters("".join(item.text for item in items)) == letters(fields.ruling.text if fields.ruling else "")


@pytest.mark.parametrize(
    "text",
    [
        "民事起诉状\n原告：韩某。\n被告：陆某。\n请求法院判决如下：被告还款9元。\n此致\n白鹭县人民法院",
        "白鹭县人民检察院\n起诉书\n被告人严某，男。\n经依法审查查明：严某窃得手机。\n本院认为，严某构成盗窃罪。",
        "青岚仲裁委员会\n裁决书\n申请人：韩某。\n被申请人：陆某。\n依照《合同法》第八条，裁决如下：陆某还款9元。",
    ],
)
def test_a_paper_in_which_no_court_speaks_is_no_judgment(text):
    assert not extract(text).sections


def test_a_decision_that_is_under_review_is_not_the_ruling():
    text = (
        "白鹭县人民法院\n行政裁定书\n申请执行人白鹭县水务局。\n本院受理了申请，水务局决定如下：罚款900元。\n"
        "经审查，该决定未送达。依照《行政强制法》第五十八条之规定，裁定：\n不准予强制执行。"
    )
    assert extract(text).ruling.text == "不准予强制执行。"


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("经本院审理查明，甲已还款。", "facts"),
        ("被告陆某辨称，甲已还款。", "defence"),
        ("被告缺席未答辩经审理查明：甲已还款。", "facts"),  # the stop was left out
        ("被告辩称，不欠。\n本院对争议焦点分述如下：甲已还款。", "reasoning"),
        ("被告辩称，不欠。\n本案的焦点是应否还款。甲已还款。", "reasoning"),
        ("被告辩称，不欠。\n甲已还款，本院予以确认。", "reasoning"),
        ("经审理查明，有”欠条”一张。本院认为，甲已还款，”欠条”作废。", "reasoning"),
    ],
)
def test_whose_words_they_are_where_the_usual_phrases_are_missing(words, name):
    text = (
        f"原告：韩某。\n被告：陆某。\n借贷纠纷一案，本院已受理。\n原告诉称，欠款。\n{words}\n据此，判决如下：驳回起诉。"
    )
    assert [each.name for each in extract(text).sections if each.start <= text.index("甲已还款") < each.end] == [name]


def test_on_appeal_findings_copied_from_the_lower_court_stay_its_own():
    text = text_of(APPEAL).replace(
        "一审法院查明，货物在途中受潮。", "一审法院查明，有雨。经本院审理查明，货物在途中受潮。"
    )
    assert [each.name for each in extract(text).sections if each.start <= text.index("途中受潮") < each.end] == [
        "lower_court"
    ]


@pytest.mark.parametrize(
    ("words", "before", "name"),
    [
        ("经查实，", "借款到期后", "claims"),
        ("经查，", "借款到期后", "claims"),
        ("后经多方打听，查明", "借款到期后", "claims"),
        ("现查明，", "约定的利息过高", "defence"),
    ],
)
def test_what_a_party_says_that_it_found_out_stays_its_pleading(words, before, name):
    text = LOAN.replace(before, f"{words}对方已转移财产。{before}")
    names = [each.name for each in extract(text).sections if each.start <= text.index("对方已转移") < each.end]
    assert names == [name]


def test_an_outsider_s_objection_is_a_claim():
    text = (
        "白鹭县人民法院\n执行裁定书\n案外人：乔某。\n申请执行人：韩某。\n本院在执行中，案外人提出异议，本院已审查终结。\n"
        "案外人乔某称，房屋归其所有。\n申请执行人韩某称，异议不实。\n本院认为，异议成立。裁定如下：中止执行。"
    )
    assert [each.name for each in extract(text).sections][3:5] == ["claims", "defence"]
