import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legal_nlp.inference.evidence import widen_and_label
from legal_nlp.inference.summary import summary_of
from legal_nlp.judgments import extract
from legal_nlp.judgments.records import Part
from legal_nlp.papers.results import Answer, Summary, evidence_of
from tests.judgments.samples import APPEAL, KINDS, LOAN, MEDIATION, REPORT, RETRIAL, THEFT, section, text_of
from tests.judgments.test_sections import PIECES


def picking(text, *words):
    """The summary of a model that picks these words."""
    return Summary("".join(words), evidence_of(text, [range(at := text.index(w), at + len(w)) for w in words]), [])


def parts(text, *words):
    return {part.label: part.text for part in summary_of(text, picking(text, *words)).parts}


@pytest.mark.parametrize("kind", KINDS)
def test_the_ruling_is_whole_whatever_the_model_wrote(kind):
    summary = summary_of(text := text_of(KINDS[kind]), Summary("被告赔偿99万元。", [], ["99万元"]))
    assert summary.parts[-1] == Part("ruling", section(KINDS[kind], "ruling"))
    assert all(part.text in summary.summary for part in summary.parts)
    assert "99万" not in summary.summary
    assert not summary.unsupported
    assert all(text[each.start : each.end] == each.text and each.section for each in summary.evidence)


def test_a_lower_courts_reasons_within_this_courts_keep_their_speaker():
    below = "一审法院认为，约定过高。韩某未能举证。违约金应当调整为8000元，其余不予支持。对此，本院认为，"
    head, _, tail = text_of(APPEAL).rpartition("本院认为，")
    finding = parts(f"{head}本院认为，合同有效。{below}{tail}", "违约金应当调整为8000元，其余不予支持")["finding"]
    assert "8000元" not in finding or below in finding


def test_on_appeal_each_sum_stands_under_the_one_who_named_it():
    said = parts(text_of(APPEAL), "改判韩某返还运费6000元", "远帆公司赔偿韩某70000元")
    assert list(said) == ["case", "lower_court", "claim", "defence", "finding", "ruling"]
    assert said["lower_court"] == "判决如下：远帆公司赔偿韩某70000元。"
    assert said["claim"].startswith("远帆公司上诉请求：撤销原判，改判韩某返还运费6000元。")
    assert "25000元" in said["finding"]
    assert not re.search("6000|全额", said["finding"] + said["ruling"])


@pytest.mark.parametrize(
    "reply", ["针对远帆公司的上诉，韩某答辩称：", "二审庭审时经法庭询问后由其本人陈明，韩某辩称，"]
)
def test_one_party_s_request_is_never_given_to_the_other(reply):
    text = text_of(APPEAL).replace("上诉请求：撤销原判，改判韩某返还运费6000元。", "上诉称，货损不实。")
    assert "维持" not in parts(text.replace("韩某辩称，", reply))["claim"]


def test_a_retrial_tells_of_both_courts_below():
    assert parts(text_of(RETRIAL))["lower_court"] == "判决驳回乔某的诉讼请求。……判决驳回上诉，维持原判。"


def test_a_settlement_is_called_one_and_names_and_cause_stay_as_written():
    text = text_of(MEDIATION)
    assert "。原告：孟某；被告：孟某某。案由：融资租赁合同纠纷。" in parts(text)["case"]
    assert "【调解协议】1.孟某某" in summary_of(text, picking(text)).summary


@pytest.mark.parametrize("argues", ["辩护人提出，严某", "严某称其"])
def test_an_argument_is_never_quoted_without_the_court_s_answer(argues):
    finding = parts(text_of(THEFT).replace("辩护人提出，严某", argues), "其只是受人指使。")["finding"]
    assert f"{argues}系从犯。其只是受人指使。经查，本案并无他人参与，该意见不予采纳。" in finding


@pytest.mark.parametrize("batch", [7, 150])
def test_of_a_long_judgment_the_model_chooses_and_the_length_holds(batch):
    def fact(number):
        return f"双方另于第{number}次对账时确认了{number + 40}根木料的去向。"

    text = LOAN.replace("\n上述事实", "".join(map(fact, range(200))) + "\n上述事实")
    said = parts(text, fact(batch))
    assert fact(batch) in said["finding"]
    assert "本院" in said["finding"]
    assert 300 <= sum(len(words) for label, words in said.items() if label != "ruling") <= 520


@given(st.integers(0, 150), st.integers(1000, 10**8), st.sampled_from([",", "，"]))
def test_a_long_plea_is_cut_between_numbers_and_names_and_says_that_it_is(padding, amount, comma):
    written = f"{amount:,}.50元".replace(",", comma)
    plea = "陆某川辩称，" + "款" * padding + f"已还远帆（青岚，白鹭）公司{written}，" * 20 + "不欠。"
    defence = parts(re.sub("陆某川辩称.*\n.*\n", plea + "\n", LOAN))["defence"]
    assert re.fullmatch(rf"陆某川辩称，款*(?:已还远帆（青岚，白鹭）公司{written}，?)+……", defence)


@given(st.lists(st.sampled_from([*PIECES, *"“”（）\n 。；"]), min_size=1, max_size=40).map("".join))
def test_any_text_gets_a_summary_with_no_figure_of_its_own(text):
    summary, ruling = summary_of(text, picking(text, text[:30])), extract(text).ruling
    assert not ruling or ruling.text in summary.summary
    assert all(text[each.start : each.end] == each.text for each in summary.evidence)
    assert set(re.findall(r"\d+元", summary.summary)) <= set(re.findall(r"\d+元", re.sub(r"\s", "", text)))


def test_a_text_with_no_structure_gets_whole_sentences_and_no_label_of_a_judgment():
    text = "会议在上午召开。预算为86，500元，全部用于修路。散会。"
    assert parts(text, "预算为86，") == {"other": "预算为86，500元，全部用于修路。"}


def test_evidence_names_its_section():
    def section_of(words):
        place = range(at := LOAN.index(words), at + len(words))
        return [
            each.section
            for each in widen_and_label(Answer.span("", LOAN, place, 1, [place]), LOAN, extract(LOAN).sections).evidence
        ]

    assert section_of("偿还借款本金200000元") == ["claims"]
    assert section_of("转账188000元") == ["facts"]
    assert section_of("借款本金158000元") == ["ruling"]
    assert section_of("一直推托。\n陆某川辩称") == ["claims", "defence"]


def test_an_answer_from_a_clause_that_ends_inside_a_number_has_the_number_whole():
    text = "共赔偿86，500元，已付清。"
    answer = widen_and_label(Answer.span("", text, range(6, 10), 1, [range(6), range(6, 11)]), text, [])
    assert answer.answer == text[answer.start : answer.end] == "86，500元"
    assert [(each.text, each.section) for each in answer.evidence] == [("共赔偿86，500元，", None)]


def test_a_long_list_of_requests_keeps_its_sums_and_a_later_change_of_them():
    asked = f"1.判令陆某川停止{'使用木料，' * 40}并道歉；2.判令陆某川赔偿8000元；3.判令登报。{'陆某川推托。' * 40}"
    text = re.sub("(?<=诉讼请求：).*", asked + "庭审中，韩某梅变更诉讼请求为：赔偿6000元。", LOAN, count=1)
    assert re.search("1.判令陆某川停止.*……2.判令陆某川赔偿8000元；……庭审中.*6000元。", parts(text)["claim"])


def test_a_lower_court_s_ruling_that_is_cut_says_so():
    items = "".join(
        f"{number}、远帆公司赔偿韩某第{number}批货物{'及其包装' * 9}的损失{number}00元。" for number in range(1, 13)
    )
    below = parts(text_of(APPEAL).replace("远帆公司赔偿韩某70000元。", items, 1))["lower_court"]
    assert "100元" in below
    assert below.endswith("00元。……")


@pytest.mark.parametrize(
    ("asked", "kept"),
    [
        ("1、判令陆某川还款900元。以上合计900元。2、判令松涛公司赔偿70000元。", "70000元"),
        (
            "判令陆某川赔偿70000元并道歉。庭审中，韩某梅撤回请求法院判令陆某川在本县报纸上登报道歉的诉讼请求。",
            "70000元",
        ),
    ],
)
def test_the_chief_request_is_not_lost_behind_a_total_or_a_withdrawal(asked, kept):
    assert kept in parts(re.sub("(?<=诉讼请求：).*", asked + "陆某川推托。" * 40, LOAN, count=1))["claim"]


@pytest.mark.parametrize(
    "appeal",
    ["远帆公司上诉要求少赔。", "两名上诉人均以货物没有受损，且估价过高为由提出上诉，要求撤销原审判决，改判少赔。"],
)
def test_an_appeal_that_follows_the_lower_court_s_ruling_is_not_part_of_it(appeal):
    said = parts(re.sub("远帆公司上诉请求.*", appeal, text_of(APPEAL)))
    assert ("少赔" in said["claim"], "少赔" in said["lower_court"]) == (True, False)


def test_a_dot_in_a_name_ends_no_sentence_and_a_stray_word_is_no_part_of_the_court():
    text = "定稿 鹭江省" + LOAN.replace("韩某梅", "阿某．买某").replace("\n", " ")
    fields = extract(text)
    assert (fields.court, fields.parties[0].name) == ("鹭江省白鹭县人民法院", "阿某．买某")
    assert len(fields.parties) == len(extract(LOAN).parties)


def test_the_court_s_recital_of_the_appellant_s_point_is_no_defence():
    recital = (
        "经审理查明，货物受损。关于上诉人远帆公司及其辩护人提出货物完好，只是包装破损。经查，该说法不实。\n本院认为"
    )
    assert "包装破损" not in parts(text_of(APPEAL).replace("本院认为", recital, 1))["defence"]


def with_reasoning(reasoning):
    return text_of(APPEAL).replace("本院认为，韩某售货所得应从损失中扣除，远帆公司的上诉请求部分成立。", reasoning)


FILLER = "".join(f"运单第{number}页记载了远帆公司当天的行车路线和沿途的天气。" for number in range(12))
ON_CAUSE = "货物装车时完好，途中篷布破损，故货损是远帆公司保管不善所致。"
ON_AMOUNT = "韩某已将受潮的货物折价售出，故售货所得应当从损失中扣除。"


@pytest.mark.parametrize(
    ("statement", "first", "second"),
    [
        ("本案的争议焦点是：一、货损是谁造成的；二、损失如何计算。", "关于争议焦点一，", "关于争议焦点二，"),
        ("本案二审争议焦点有二：1、货损是谁造成的？2、损失如何计算？", "针对第一个焦点。", "针对第二个焦点。"),
        ("本案争议焦点为：（一）货损是谁造成的；（二）损失如何计算。", "（一）关于成因问题。", "（二）关于数额问题。"),
        ("双方争议的焦点在于货损是否因保管不善所致，售货所得应否扣除。", "", ""),
    ],
)
def test_the_findings_lead_with_the_issues_and_answer_each_whatever_the_model_picked(statement, first, second):
    text = with_reasoning(f"本院认为，{statement}{first}{FILLER}{ON_CAUSE}{second}{FILLER}{ON_AMOUNT}")
    finding = parts(text, FILLER)["finding"]
    assert finding.startswith(statement)
    assert ON_CAUSE in finding
    assert ON_AMOUNT in finding


def test_a_court_that_states_no_issues_has_its_headings_answered():
    text = with_reasoning(f"本院认为：一、关于成因问题。{FILLER}{ON_CAUSE}二、关于数额问题。{FILLER}{ON_AMOUNT}")
    assert re.search(f"关于成因问题.*{ON_CAUSE}.*关于数额问题.*{ON_AMOUNT}", parts(text, FILLER)["finding"])


@pytest.mark.parametrize("before", ["一审法院查明，", "韩某辩称，"])
def test_the_issues_as_a_lower_court_or_a_party_puts_them_are_not_this_courts(before):
    text = text_of(APPEAL).replace(before, f"{before}本案的争议焦点是包装是否合格。")
    assert "焦点" not in parts(text)["finding"]


def test_a_long_argument_keeps_its_speaker_and_the_court_s_verdict():
    argument = f"远帆公司主张，{'货物出库时已经受潮，' * 60}其不应赔偿。经查，出库单记载货物完好，该主张不予采纳。"
    finding = parts(with_reasoning(f"本院认为，合同有效。{argument}"))["finding"]
    assert re.search("远帆公司主张，.*…….*出库单记载货物完好，该主张不予采纳。", finding)


@pytest.mark.parametrize("kind", KINDS)
def test_the_findings_never_end_by_announcing_the_ruling(kind):
    text = text_of(KINDS[kind])
    assert not re.search("依照《|如下", parts(text, text).get("finding", ""))


@pytest.mark.parametrize(
    ("sample", "ending"),
    [
        (THEFT, "裁判日期：2021年4月20日。结果：有罪。"),
        (APPEAL, "裁判日期：2022年7月1日。结果：撤销或变更原裁判。"),
        (RETRIAL, "裁判日期：2020年12月31日。结果：驳回申请。"),
    ],
)
def test_the_case_has_its_date_and_its_outcome(sample, ending):
    assert parts(text_of(sample))["case"].endswith(ending)


REVIEW = """最高人民法院
刑事裁定书
被告人严某，男，1975年6月3日出生。现在押。
青岚市中级人民法院审理青岚市人民检察院指控被告人严某犯放火罪一案，于2018年4月9日以（2018）鹭04刑初3号刑事判决，\
认定被告人严某犯放火罪，判处死刑，缓期二年执行。宣判后，青岚市人民检察院提出抗诉。鹭江省高级人民法院经依法开庭审理，\
于2018年11月5日以（2018）鹭刑终61号刑事判决，认定被告人严某犯放火罪，判处死刑，并依法报请本院核准。本院依法组成合议庭，现已复核终结。
经复核确认：2017年冬，严某深夜点燃邻家柴房，致二人死亡。
本院认为，严某的行为已构成放火罪。依照《中华人民共和国刑事诉讼法》第二百五十条的规定，裁定如下：
核准鹭江省高级人民法院（2018）鹭刑终61号以放火罪判处被告人严某死刑的刑事判决。
审判长　孟某
二〇一九年五月六日
"""


def test_a_review_of_a_death_sentence_gives_both_decisions_below_with_their_courts():
    said = parts(REVIEW)
    assert list(said) == ["case", "lower_court", "finding", "ruling"]
    assert said["case"].endswith("结果：核准。")
    first, second = "青岚市中级人民法院……（2018）鹭04刑初3号", "鹭江省高级人民法院……（2018）鹭刑终61号"
    assert re.match(f"{first}.*缓期二年执行。……{second}.*判处死刑，", said["lower_court"])


def test_an_editor_s_report_gives_the_decision_that_was_upheld():
    assert parts(text_of(REPORT))["lower_court"].endswith("被告人陆某犯非法采矿罪，判处有期徒刑一年。")


@given(st.integers(1, 12), st.integers(1, 12))
def test_a_shortened_list_of_verdicts_never_gives_one_request_the_verdict_on_another(granted, refused):
    verdicts = (
        f"本院认为，韩某要求远帆公司赔偿货损4.5万元，{'运单与照片可以相互印证，' * granted}本院予以支持；"
        f"韩某要求赔偿仓储费700元，{'仓库出具的收据没有盖章，' * refused}本院对该项请求不予支持。"
    )
    assert re.search("仓储费700元.*不予支持", parts(with_reasoning(verdicts))["finding"])


def test_an_argument_under_one_heading_does_not_take_the_reply_under_the_next():
    first = f"一、关于成因问题。远帆公司认为货物出库时已经受潮。该说法没有依据。{FILLER}{ON_CAUSE}"
    text = with_reasoning(f"本院认为：{first}二、关于数额问题。经审查，{ON_AMOUNT}")
    assert re.search(f"{ON_CAUSE}.*关于数额问题.*{ON_AMOUNT}", parts(text)["finding"])


def test_what_a_plaintiff_says_it_has_found_out_is_its_claim():
    said = parts(LOAN.replace("一直推托。", "一直推托。经查实，陆某川卖掉了名下的货车。"), "陆某川卖掉了名下的货车")
    assert "货车" not in said["finding"]


def test_a_sentence_below_for_several_offences_keeps_the_term_that_is_to_be_served():
    orders = "".join(
        f"被告人{name}犯抢劫罪，判处有期徒刑十年，剥夺政治权利一年，并处罚金一万元；犯绑架罪，判处有期徒刑十一年，"
        f"剥夺政治权利一年，并处罚金一万元；决定执行有期徒刑十九年，剥夺政治权利二年，并处罚金二万元。"
        for name in ("严某", "孟某", "乔某", "陆某")
    )
    below = parts(text_of(APPEAL).replace("远帆公司赔偿韩某70000元。", orders, 1))["lower_court"]
    assert below.count("决定执行有期徒刑十九年") == 4


@pytest.mark.parametrize(("before", "label"), [("转卖给不知情的陆某。", "finding"), ("取走铜缆一盘。", "claim")])
def test_a_criminal_case_gives_the_sum_that_set_the_sentence_under_whoever_tells_of_it(before, label):
    text = text_of(THEFT).replace("取走铜缆一盘，价值9,600元，", "取走铜缆一盘。")
    walk = "".join(f"严某随后走到第{number}个路口，停下来看了看。" for number in range(30))
    said = parts(text.replace(before, f"{before}{walk}经鉴定，铜缆价值8,800元。"))
    assert [name for name, words in said.items() if "铜缆价值8,800元" in words] == [label]


def test_the_items_below_that_the_ruling_refers_to_by_number_are_given():
    items = "".join(f"{number}、远帆公司将第{number}批货物{'及其包装' * 15}运回青岚；" for number in range(1, 8))
    text = text_of(APPEAL).replace("远帆公司赔偿韩某70000元。", f"{items}8、远帆公司登报道歉。", 1)
    below = parts(text.replace("民事判决，即远帆公司赔偿韩某70000元", "民事判决第八项"))["lower_court"]
    assert below.endswith("8、远帆公司登报道歉。")


def test_a_long_order_below_keeps_the_balance_that_it_ends_with():
    order = f"远帆公司赔偿韩某{'包装费900元，' * 40}扣除已付部分，尚应支付31000元。"
    assert "尚应支付31000元" in parts(text_of(APPEAL).replace("远帆公司赔偿韩某70000元。", order, 1))["lower_court"]


def test_a_decision_below_whose_words_are_not_given_is_cited():
    text = text_of([(name, words) for name, words in APPEAL if name != "lower_court"])
    assert parts(text)["lower_court"].startswith("白鹭县人民法院（2021）鹭0421民初90号民事判决")


def test_an_argument_that_stands_as_a_heading_is_quoted_with_its_own_answer():
    heading = "关于辩护人提出的严某系从犯，不应承担主要责任的辩护意见。"
    answer = "严某独自取走并转卖铜缆，故其不属于从犯。"
    evidence = "".join(f"证人陆某在第{number}个路口见过严某推着一辆小车。" for number in range(12))
    other = "关于辩护人提出的严某系自首的辩护意见。经查，严某于次日主动到派出所投案，该意见予以采纳。"
    head, _, tail = text_of(THEFT).rpartition("依照")
    finding = parts(f"{head}{heading}{evidence}{answer}{other}依照{tail}")["finding"]
    assert finding.index(heading) < finding.index(answer) < finding.index(other)


def test_an_issue_named_under_one_heading_does_not_hide_the_other_headings():
    first = (
        "（一）关于何时构成违约的问题。双方争议的焦点在于何时付款。远帆公司应当于见票当日支付运费，故该日即为违约之日。"
    )
    second = "（二）关于加价款的性质问题。加价款兼有惩罚和补偿的作用，故其属于违约金而非价款。"
    head, _, tail = text_of(APPEAL).rpartition("本院认为，")
    finding = parts(f"{head}本院认为，{first}{second}{tail}")["finding"]
    assert finding.index("故该日即为违约之日") < finding.index(second)


@pytest.mark.parametrize(
    "issues",
    [
        "综合上诉人的上诉理由和第三人的陈述意见，本案的争议焦点为：残值是否应当扣除。",
        "根据远帆公司的上诉意见，本案的争议焦点为：残值是否应当扣除。",
    ],
)
def test_the_issues_that_the_court_draws_from_the_pleadings_are_no_pleading(issues):
    summary = parts(text_of(APPEAL).replace("本院二审查明", f"{issues}\n本院二审查明"))
    assert [label for label, text in summary.items() if "残值" in text] == ["finding"]


def test_parties_who_open_with_their_opinion_of_the_court_below_keep_their_sides():
    text = text_of(APPEAL).replace("远帆公司上诉请求：", "上诉人远帆公司不服一审判决，认为一审法院认定有误，请求")
    summary = parts(text.replace("韩某辩称，一审判决正确", "被上诉人韩某认为一审法院的判决公正"))
    assert summary["claim"].startswith("上诉人远帆公司不服")
    assert summary["defence"] == "被上诉人韩某认为一审法院的判决公正，请求维持。"


def test_a_witness_s_account_is_never_quoted_as_the_court_s():
    account = "韩某上前查看，司机就把篷布掀到了路边的水沟里。"
    weighed = "上述证言与运单相互印证，足以认定篷布在途中脱落。"
    text = with_reasoning(f"本院认为，证人乔某陈述，当天其在路口见到了远帆公司的货车。{account}{weighed}")
    finding = parts(text, account)["finding"]
    assert account not in finding
    assert weighed in finding


def test_an_order_for_retrial_is_given_as_the_outcome():
    text = text_of(RETRIAL).replace("驳回乔某的再审申请。", "指令青岚市中级人民法院再审本案。")
    assert parts(text)["case"].endswith("结果：决定再审。")


def test_an_issue_that_is_answered_at_length_before_the_reasoning_opens_keeps_its_answer():
    issues = "本案的争议焦点：一、货损是否由远帆公司造成；二、损失应如何计算。\n一、货损是否由远帆公司造成。\n"
    first = f"{FILLER * 2}根据“承运人对货物的毁损承担赔偿责任”的规定：本院认为，{ON_CAUSE}\n"
    text = with_reasoning(f"{issues}{first}二、损失应如何计算。\n本院认为，{ON_AMOUNT}")
    assert ON_CAUSE in parts(text)["finding"]


def test_an_order_below_keeps_the_share_that_follows_its_total():
    orders = "远帆公司赔偿韩某货损60000元、运费10000元。合计70000元。由远帆公司承担40%即28000元。"
    assert parts(text_of(APPEAL).replace("远帆公司赔偿韩某70000元。", orders))["lower_court"].endswith(orders)


def test_another_case_that_the_trial_court_told_of_is_no_decision_below():
    told = "一审法院查明，就乔某盗窃一案，青岚市中级人民法院作出（2018）鹭04刑终7号刑事裁定书，裁定驳回抗诉。\n"
    below = parts(text_of(RETRIAL).replace("白鹭县人民法院一审认为", f"{told}一审法院认为"))["lower_court"]
    assert "驳回抗诉" not in below
    assert "驳回乔某的诉讼请求" in below


@pytest.mark.parametrize(("court", "shown"), [("松涛市中级人民法院", False), ("青岚市中级人民法院", True)])
def test_an_appeal_to_another_court_is_not_the_claim_here(court, shown):
    earlier = f"韩某不服，向{court}提出上诉称：本案应当移送管辖。\n远帆公司上诉请求"
    claim = parts(text_of(APPEAL).replace("远帆公司上诉请求", earlier))["claim"]
    assert ("移送管辖" in claim) == shown
    assert "撤销原判" in claim
