"""Rules for a judgment's first lines: the court, the type of document and the case number."""

from legal_nlp.judgments.records import Instance
from legal_nlp.judgments.rules.fragments import BRANCH_OF_LAW, CASE_NUMBER, COURT, ROLE
from legal_nlp.judgments.rules.rule import AT_START, Rule

_TYPE = rf"(?:{BRANCH_OF_LAW}|指定管辖|再审)?(?:判决书|裁定书|调解书|决定书)|(?:驳回(?:申诉|再审申请))?通知书|支付令"
# A heading may have lost its line breaks, so a line also starts and ends where another part of the heading does.
_LINE_START = r"(?:^|(?<=[\n书案网、）\d，：/>=]))"
_LINE_END = rf"(?=[\n、]|$|[^，。\n]{{1,8}}字第|{CASE_NUMBER}|{ROLE}|案号)"

COURT_AND_TYPE = Rule(
    "heading.court_and_type",
    rf"{_LINE_START}(?P<court>{COURT})[\n、]?(?P<type>{_TYPE}){_LINE_END}",
    ["«白鹭县人民法院\n民事判决书»\n", "裁判文书网«青岚市中级人民法院刑事裁定书»（2021）鹭04刑终7号"],
    ["不服白鹭县人民法院民事判决书的认定"],
)
COURT_LINE = Rule(
    "heading.court_line",
    rf"{_LINE_START}({COURT}){_LINE_END}",
    ["«白鹭县人民法院»\n", "审理法院：«青岚海事法院»\n"],
    ["白鹭县人民法院受理了本案"],
)
TYPE_LINE = Rule(
    "heading.type_line",
    rf"({_TYPE}){_LINE_END}",
    ["«民事调解书»\n", "«驳回申诉通知书»（2021）鹭04刑申3号"],
    ["判决书送达之日"],
)
OWN_CASE_NUMBER = Rule(
    "heading.case_number",
    rf"(?:^|(?<=[\n书令、：])|(?<=案号)|(?<=法院))({CASE_NUMBER})(?![民刑行执].{{0,6}}[判裁调])",
    ["判决书\n«（2021）鹭0421民初77号»", "案号«〔2013〕鹭民初字第8号之一»"],
    ["不服白鹭县人民法院（2021）鹭0421民初77号民事判决"],
)
FIRST_PARTY = Rule(
    "heading.first_party",
    rf"(?:^|(?<=[\n号书、]))(?:{ROLE})(?![^\n。，]{{0,120}}(?:{_TYPE}))",
    ["民初77号«原告»：韩某"],
    ["原告韩某诉陆某一审民事判决书"],
)
PROSE = Rule("heading.prose", "。|如下：", ["韩某，女。", "依照第五条，决定如下："], ["案号：（2021）鹭0421民初77号"])
STRAY_WORD = Rule(
    "heading.stray_word",
    r"(\S{2,8})(?<![省市区县州盟旗国团])\s+(?=\S{2,3}省|\S{2,5}自治区|(?:北京|上海|天津|重庆)市)",
    ["«终稿 »云川省白鹭县人民法院"],
    ["中华人民共和国 云川省高级人民法院"],
    lead=AT_START,
)
NOT_BY_A_COURT = Rule(
    "heading.not_by_a_court",
    r"(?m:^[^，。：]{0,30}(?:[诉辩]状|(?:起诉|抗诉|申请|申诉|意见|裁决)书|[理护]词)$)|(?m:^此致(?:\n|[^，。]{2,20}法院))",
    ["民事起诉状\n原告：韩某", "此致\n白鹭县人民法院"],
    ["原告递交了起诉状。"],
)

# The Supreme People's Court prescribes the characters of a case number. The first rule that matches counts.
INSTANCE_BY_CASE_NUMBER: list[tuple[Rule, Instance | None]] = [
    (
        Rule(
            "heading.no_instance",
            "[执赔破]|辖(?!终)",
            ["（2021）鹭0421执9号", "（2021）鹭04民辖3号"],
            ["（2021）鹭04民辖终3号", "（2021）鹭04行赔初2号"],
            lead="(?!.*[行民]赔?[初终再申]).*?",
        ),
        None,
    ),
    (Rule("heading.retrial", "再", ["（2021）鹭04民再2号"], ["（2021）鹭04民终2号"]), "再审"),
    (Rule("heading.first_instance", "初", ["（2021）鹭0421刑初5号"], ["（2021）鹭04刑更5号"]), "一审"),
    (Rule("heading.appeal", "终", ["（2021）鹭04民终2号"], ["（2021）鹭04民特2号"]), "二审"),
    (Rule("heading.petition", "[申监提抗]", ["（2020）云川行申12号"], ["（2020）云川刑核12号"]), "再审"),
]
