from datetime import date

import pytest

from legal_nlp.judgments import extract
from tests.judgments.samples import KINDS, LOAN, civil, text_of

HEADING = "白鹭县人民法院\n民事判决书\n"


def ruled(ruling):
    return extract(f"{HEADING}本院认为，应予处理。判决如下：\n{ruling}\n本判决为终审判决。").ruling


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("theft", ("白鹭县人民法院", "(2021)鹭0421刑初77号", "刑事判决书", "一审", "盗窃罪", date(2021, 4, 20))),
        (
            "appeal",
            ("青岚市中级人民法院", "（2022）鹭04民终305号", "民事判决书", "二审", "运输合同纠纷", date(2022, 7, 1)),
        ),
        (
            "retrial",
            ("云川省高级人民法院", "〔2020〕云川行申12号", "行政裁定书", "再审", "行政处罚", date(2020, 12, 31)),
        ),
        (
            "mediation",
            ("白鹭县人民法院", "（2019）鹭0421民初8号", "民事调解书", "一审", "融资租赁合同纠纷", date(2019, 1, 9)),
        ),
        ("report", ("青岚市中级人民法院", "（2022）鹭04刑终9号", None, "二审", "非法采矿罪", date(2022, 11, 2))),
    ],
)
def test_the_plain_fields(kind, expected):
    fields = extract(text_of(KINDS[kind]))
    assert (fields.court, fields.case_number, fields.type, fields.instance, fields.cause, fields.date) == expected


def test_each_plain_field_says_where_it_was_read():
    assert {place.field: LOAN[place.start : place.end] for place in extract(LOAN).places} == {
        "court": "白鹭县人民法院",
        "case_number": "（2023）鹭0421民初618号",
        "type": "民事判决书",
        "instance": "（2023）鹭0421民初618号",
        "cause": "民间借贷纠纷",
        "date": "二〇二三年五月十八日",
    }


def test_what_a_document_lacks_is_not_taken_from_the_judgment_that_it_cites():
    fields = extract(text_of(pair for pair in KINDS["appeal"] if pair[0] not in ("heading", "signature")))
    assert (fields.court, fields.case_number, fields.type, fields.date) == (None,) * 4
    assert fields.instance == "二审"


def test_an_impossible_date_is_none():
    assert extract(LOAN.replace("二〇二三年五月十八日", "二〇二三年二月三十日")).date is None


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("原告（反诉被告）：韩某（曾用名韩某某），女。", [("原告（反诉被告）", "韩某")]),
        ("被告远帆（青岚）投资中心（有限合伙）。负责人严某。", [("被告", "远帆（青岚）投资中心（有限合伙）")]),
        ("被告人民路商店。被告人陆某。", [("被告", "人民路商店"), ("被告人", "陆某")]),
        ("原告：乔某、孟某。\n二原告的委托代理人：严某，系原告乔某之子。", [("原告", "乔某"), ("原告", "孟某")]),
        ("被告：韩某，男，住东村。被告：韩某，女，住西村。", [("被告", "韩某"), ("被告", "韩某")]),  # masked alike
        ("被告人严某，男。被告人严某因涉嫌盗窃被拘留。", [("被告人", "严某")]),
        ("原告：韩某，女，住东村，被告：陆某，男，", [("原告", "韩某"), ("被告", "陆某")]),  # no full stops
        ("被告：远帆公司。原告韩某为与、被告远帆公司（以下简称远帆）。", [("被告", "远帆公司")]),
        ("原告：韩某被告：陆某男", [("原告", "韩某"), ("被告", "陆某")]),
        ("原告韩某法定代理人严某，原告母亲被告陆某被告乔某。", [("原告", "韩某"), ("被告", "陆某"), ("被告", "乔某")]),
        ("第三人：Far Sail Co., Ltd.，住所地某岛。", [("第三人", "Far Sail Co.,Ltd.")]),
        ("被告人阿的木某，男。执行机关提出减刑建议。", [("被告人", "阿的木某")]),
        ("原告：远帆专利代理有限公司。被告：现代家具厂。", [("原告", "远帆专利代理有限公司"), ("被告", "现代家具厂")]),
        (
            "原告：乔某；孟某；严某。被告：陆某；汉族。",
            [("原告", "乔某"), ("原告", "孟某"), ("原告", "严某"), ("被告", "陆某")],
        ),
        ("被告人严某，男。被告人严某曾于2009年因盗窃被拘留。", [("被告人", "严某")]),
        ("上诉人：（原审被告）：陆某，男。", [("上诉人", "陆某")]),
        ("自诉人暨附带民事诉讼原告人乔某，女。", [("自诉人暨附带民事诉讼原告人", "乔某")]),
    ],
)
def test_parties_and_their_roles(listed, expected):
    fields = extract(f"{HEADING}{listed}原告韩某诉被告陆某合同纠纷一案，本院已审理终结。")
    assert [(party.role, party.name) for party in fields.parties] == expected


@pytest.mark.parametrize(
    ("sides", "cause"),
    [
        ("原告韩某诉被告陆某等三人生命权、健康权纠纷", "生命权、健康权纠纷"),
        ("原告韩某与被告陆某、松涛公司损害公司利益责任纠纷", "损害公司利益责任纠纷"),  # a short name
        ("原告韩某与被告陆某（以下简称“被告一”）为不当得利纠纷", "不当得利纠纷"),
        ("原告韩某与被告陆某第三人撤销之诉", "第三人撤销之诉"),  # a role is a part of it
        ("原告韩某与被告陆某某乙抚养费纠纷", "抚养费纠纷"),  # masked otherwise than above
        ("原告韩某与被告陆某、小乔合伙纠纷", None),  # nothing says where the unknown name ends
    ],
)
def test_the_cause_is_as_written(sides, cause):
    assert extract(f"{HEADING}原告：韩某。被告：陆某。{sides}一案，本院已审理终结。").cause == cause


def test_charges_are_those_that_stand():
    ruling = "一、撤销原判，即严某犯抢劫罪；二、严某犯掩饰、隐瞒犯罪所得罪，判处拘役；犯侵犯著作权罪，判处管制。"
    assert extract(f"{HEADING}本院认为，应予改判。判决如下：{ruling}").cause == "掩饰、隐瞒犯罪所得罪、侵犯著作权罪"


@pytest.mark.parametrize(
    ("ruling", "cause"),
    [
        ("驳回上诉，维持原判。", "职务侵占罪"),
        (
            "一、撤销某号判决对严某犯盗窃罪宣告缓刑的部分；二、严某犯拒不支付劳动报酬罪，判处拘役。",
            "拒不支付劳动报酬罪",
        ),
    ],
)
def test_an_offence_that_this_case_did_not_convict_of_is_no_cause(ruling, cause):
    told = "白鹭县人民法院审理检察院指控严某犯贪污罪一案，作出刑事判决，认定严某犯职务侵占罪。本院已审理终结。"
    assert extract(f"{HEADING}上诉人严某，男。{told}本院认为，属实。判决如下：{ruling}").cause == cause


@pytest.mark.parametrize(
    ("basis", "expected"),
    [
        (
            "《刑法》第一百三十三条之一第一款第（二）项、第72条、73条",
            {"中华人民共和国刑法": [(133, 1), (72, None), (73, None)]},
        ),
        (
            "《民法典》第五条“依照本法第九条的规定办理，不得违反。”、第六条",
            {"中华人民共和国民法典": [(5, None), (6, None)]},
        ),
        ("《甲法解释》（以下简称《解释》）第二条", {"甲法解释": [(2, None)]}),
        ("合同法第六十条及《借款合同》第三条", {"中华人民共和国合同法": [(60, None)]}),
        (
            "最高人民法院《关于适用〈甲法〉的解释》第二条至第四条",
            {"最高人民法院关于适用〈中华人民共和国甲法〉的解释": [(2, None), (3, None), (4, None)]},
        ),
    ],
)
def test_statutes_are_those_that_the_ruling_rests_on(basis, expected):
    text = f"{HEADING}原告诉称，依照《保险法》第二条应赔。本院认为，不应赔。依照{basis}之规定，判决如下：驳回起诉。"
    assert {law.name: [(a.number, a.addition) for a in law.articles] for law in extract(text).statutes} == expected


@pytest.mark.parametrize(
    "items",
    [
        ["一、维持原判第一、二项；", "二、驳回其他请求。"],
        ["一、撤销原判，即：一、甲还款；二、乙担保；", "二、驳回甲的请求。"],
        [
            "一、甲赔偿：1、医疗费5元；2、误工费6元。如未按期履行，加倍付息；",
            "二、诉讼费由甲负担。",
        ],
        ["一、准予离婚；", "2、房屋归甲；", "三、车辆归乙。"],
        ["1.甲腾退房屋：（1）搬出物品；（2）交还钥匙。", "（二）驳回其他请求。"],
        ["（一）准予离婚；", "（二）房屋归甲。"],
        ["1.甲还款1.5万元；", "2.乙担保。"],
        ["甲犯盗窃罪，判处拘役一个月。（刑期自今日起算。羁押一日折抵一日。）", "乙无罪。"],
    ],
)
def test_a_ruling_is_split_into_its_items(items):
    assert [item.text for item in ruled("".join(items)).items] == items


@pytest.mark.parametrize("opener", ["之规定，判决：", "的规定，裁定", "之规定，作出如下判决：", "规定，判决如下\n"])
def test_a_ruling_is_found_however_it_is_announced(opener):
    assert extract(f"{HEADING}本院认为，无据。依照《民法典》第五条{opener}驳回起诉。").ruling.text == "驳回起诉。"


def test_an_order_that_follows_the_warning_about_late_payment_is_in_the_ruling():
    orders = "被告付货款900元。如果未按期履行，应加倍支付迟延履行期间的利息。被告另支付违约金70元。"
    assert ruled(orders + "案件受理费25元，由被告负担。").text == orders


def test_a_guiding_case_has_the_last_decision_of_its_result():
    fields = extract(
        "指导案例900号\n韩某诉陆某案\n裁判要点\n略。\n基本案情\n陆某欠款未还。\n裁判结果\n"
        "白鹭县人民法院于2013年2月8日作出（2012）鹭民初字第8号判决：陆某还款900元。韩某不服白鹭县人民法院判决，提起上诉。"
        "青岚市中级人民法院经审理于2013年6月2日以原审计算有误为由作出（2013）岚民终字第4号民事判决："
        "一、撤销白鹭县人民法院（2012）鹭民初字第8号判决，二、陆某还款950元。该判决已发生法律效力。\n裁判理由\n略。"
    )
    assert (fields.court, fields.date, fields.type) == ("青岚市中级人民法院", date(2013, 6, 2), "指导案例")
    assert fields.ruling.text.startswith("一、撤销")
    assert fields.ruling.text.endswith("950元。")


def test_sums_and_terms_are_numbers():
    (item,) = ruled("判处有期徒刑一年零二个月，拘役二个月十五日，无期徒刑，罚金三千元，十日内退赔1，200.5美元。").items
    assert [(each.value, each.currency) for each in item.sums] == [(3000, "CNY"), (1200.5, "USD")]
    terms = [(each.penalty, each.months, each.days) for each in item.terms]
    assert terms == [("有期徒刑", 14, 0), ("拘役", 2, 15), ("无期徒刑", None, None)]


@pytest.mark.parametrize(
    ("ruling", "standing"),
    [
        ("撤销某号民事判决第一项，即甲付900元。", []),
        ("撤销某号民事判决第一项，即甲付900元，改判甲付700元。", [700]),
        ("变更某号民事判决第一项“甲付900元”为“甲付700元”。", [700]),
        ("变更某号民事判决第一项为：甲付700元。", [700]),
        ("维持某号民事判决第一项，即甲付900元。", [900]),
        ("撤销甲乙的合同，甲退还900元。", [900]),
        ("撤销原判，由甲赔偿700元。", [700]),
        ("维持定罪部分；撤销量刑部分，即并处罚金900元。", []),
        ("撤销水务局罚款900元的处罚决定。", []),
        ("撤销原判第一项，云杉保险公司于十日内在交强险内赔偿甲700元。", [700]),
        ("将原判第三项“甲付900元，乙付90元”变更为“甲付700元”。", [700]),
        ("变更原判第四项甲付900元为甲付700元。", [700]),
        ("第1行“付900元”补正为“付700元”。", [700]),
        ("甲付700元，并将户名变更为乙。", [700]),
        ("甲付700元，无需支付乙赔偿金900元。", [700]),
        ("甲如不支付700元，则另付70元。", [700, 70]),
        ("甲付700元；驳回乙要求甲另付900元的诉讼请求。", [700]),
    ],
)
def test_a_sum_that_is_quashed_is_marked(ruling, standing):
    assert [each.value for item in ruled(ruling).items for each in item.sums if not each.set_aside] == standing


@pytest.mark.parametrize(
    ("ruling", "standing"),
    [
        ("将罪犯甲的刑罚由死刑，缓期二年执行减为无期徒刑。", [("无期徒刑", None)]),
        ("减去有期徒刑七个月，剥夺政治权利五年改为四年。", [("减去有期徒刑", 7), ("剥夺政治权利", 48)]),
        ("对减去有期徒刑八个月的建议不予采纳。", []),
        ("撤销某号刑事判决对甲犯盗窃罪判处有期徒刑二年，缓刑三年的缓刑部分。", [("有期徒刑", 24)]),
    ],
)
def test_a_term_that_is_replaced_is_marked(ruling, standing):
    terms = [each for item in ruled(ruling).items for each in item.terms if not each.set_aside]
    assert [(each.penalty, each.months) for each in terms] == standing


@pytest.mark.parametrize(
    ("spellings", "title"),
    [
        (["民诉法", "民事诉讼法（2021年修正）", "中华人民共和民事诉讼法"], "中华人民共和国民事诉讼法"),
        (
            ["关于适用<民事诉讼法>的解释", "最高人民法院关于适用《中华人民共和国民事诉讼法》的解释"],
            "最高人民法院关于适用〈中华人民共和国民事诉讼法〉的解释",
        ),
        (["最高人民法院最高人民检察院关于办理甲案件的解释"], "最高人民法院、最高人民检察院关于办理甲案件的解释"),
        (["诉讼费用交纳办法"], "诉讼费用交纳办法"),
    ],
)
def test_one_statute_has_one_spelling(spellings, title):
    basis = "、".join(f"《{spelling}》第{number}条" for number, spelling in enumerate(spellings, 1))
    (statute,) = extract(f"{HEADING}本院认为，无据。依照{basis}之规定，判决如下：驳回起诉。").statutes
    assert (statute.name, len(statute.articles)) == (title, len(spellings))


@pytest.mark.parametrize("written", ["二〇二三年五月××日", "二〇二三年××月××日", "二〇二三年二月三十日"])
def test_the_year_is_known_where_the_date_is_not(written):
    fields = extract(LOAN.replace("二〇二三年五月十八日", written))
    assert (fields.date, fields.year, fields.sections[-1].name) == (None, 2023, "signature")
    assert fields.warnings == [f"the date {written} is incomplete or impossible"]


@pytest.mark.parametrize("label", ["body:", "正文：", "名称：韩某梅诉陆某川民事判决书\n全文="])
def test_a_label_before_the_court_is_no_part_of_it(label):
    assert extract(label + LOAN).court == "白鹭县人民法院"


def test_a_decision_of_one_sentence_has_its_ruling():
    order = "指令青岚市中级人民法院对本案进行再审。"
    fields = extract(
        f"云川省高级人民法院\n再审决定书\n依照《刑事诉讼法》第二百五十四条的规定，决定如下：\n{order}\n二〇二二年一月五日"
    )
    assert (fields.ruling.text, fields.type, fields.warnings) == (order, "再审决定书", ["no parties were found"])


@pytest.mark.parametrize(
    ("court", "number", "province", "level"),
    [
        ("浙江省白鹭县人民法院", "（2013）鹭民初字第8号", "浙江省", "基层"),
        ("广西青岚市中级人民法院", "（2013）岚民终字第8号", "广西壮族自治区", "中级"),
        ("青岚海事法院", "（2021）鲁72民初8号", "山东省", "中级"),
        ("云川省高级人民法院", "（2020）云川行申12号", "云川省", "高级"),
        ("青岚区人民法院", "（2013）青民初字第8号", None, "基层"),  # an old number abbreviates the district
        ("中华人民共和国最高人民法院", "（2021）最高法民申8号", None, "最高"),
    ],
)
def test_the_court_s_province_and_level(court, number, province, level):
    fields = extract(LOAN.replace("白鹭县人民法院", court, 1).replace("（2023）鹭0421民初618号", number))
    assert (fields.province, fields.court_level) == (province, level)


@pytest.mark.parametrize(
    "signature",
    [
        "审 判 长　孟 某\n代理审判员　欧阳某山\n人民陪审员　乔某\n二〇二三年五月十八日\n法官助理　严某\n书记员　陆某",
        "审判长：孟某代理审判员：欧阳某山人民陪审员：乔某二〇二三年五月十八日书记员：陆某",
        "审?判?长??孟?某\n代理审判员?欧阳某山\n人民陪审员?乔?某\n二〇二三年五月十八日",
    ],
)
def test_the_judges_are_those_who_sign(signature):
    judges = extract(LOAN.partition("审判员　孟某舟")[0] + signature).judges
    assert [(judge.role, judge.name) for judge in judges] == [
        ("审判长", "孟某"),
        ("代理审判员", "欧阳某山"),
        ("人民陪审员", "乔某"),
    ]


def test_each_lawyer_is_listed_for_each_client():
    parties = (
        "原告：韩某。\n委托代理人：严某、孟某，均系远帆律师（青岚）事务所律师。\n被告：陆某。\n委托代理人：陆小川，该被告之子。\n"
        "被告：乔某。\n二被告共同委托代理人：简某，白鹭县法律援助中心律师。\n"
    )
    assert [(each.name, each.firm, each.party) for each in extract(civil("驳回起诉。", parties=parties)).lawyers] == [
        ("严某", "远帆律师（青岚）事务所", "韩某"),
        ("孟某", "远帆律师（青岚）事务所", "韩某"),
        ("简某", "白鹭县法律援助中心", "陆某"),
        ("简某", "白鹭县法律援助中心", "乔某"),
    ]


def test_the_courts_below_are_those_of_this_case():
    text = text_of(KINDS["appeal"]).replace("货物在途中受潮。", "青石县人民法院（2020）石01民初3号判决另有认定。")
    assert [(lower.court, lower.case_number) for lower in extract(text).lower_courts] == [
        ("白鹭县人民法院", "（2021）鹭0421民初90号")
    ]
    assert extract(LOAN).lower_courts == []
