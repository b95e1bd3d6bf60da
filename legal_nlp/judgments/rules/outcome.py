"""Rules for who prevailed. Each is tried on an item's words, with quotations and all that it undoes blanked out."""

from legal_nlp.judgments.records import Outcome
from legal_nlp.judgments.rules.fragments import COURT_FEE, ORDINAL, PAYS
from legal_nlp.judgments.rules.rule import Rule

WITHDRAWN = Rule(
    "outcome.withdrawn",
    "准[许予][^；。]{0,160}撤(?:回|诉)|按[^，；。]{0,80}撤(?:回[^，；。]{0,8}|诉)处理",
    ["准许韩某撤回起诉", "本案按自动撤回上诉处理"],
    ["不准许撤诉"],
    lead="(?!不准).*?",
)
RETRIAL_ORDERED = Rule(
    "outcome.retrial_ordered",
    "提审|指[令定][^，；。]{0,40}再审|再审本案|另行组成合议庭[^，；。]{0,4}再审",
    ["本案由本院提审", "指令青岚市中级人民法院再审", "由本院再审本案", "本案由本院另行组成合议庭再审"],
    ["驳回再审申请"],
)
# On review, the first of these that any item matches counts, before what the ruling does to the decision below.
ON_REVIEW: list[tuple[Rule, Outcome]] = [
    (RETRIAL_ORDERED, "other"),
    (
        Rule(
            "outcome.remanded",
            "发回[^；。]{0,60}(?:重审|审[理判])|指[令定][^；。]{0,60}(?:审理|受理)|由[^，；。]{2,30}法院(?:立案)?受理",
            ["发回白鹭县人民法院重审", "指令白鹭县人民法院审理", "本案由白鹭县人民法院立案受理"],
            ["驳回上诉"],
        ),
        "remanded",
    ),
    (WITHDRAWN, "withdrawn"),
]
ADDS_ORDER = Rule(
    "outcome.adds_order",
    f"判处|改判|{PAYS}[^；。]{{0,100}}元",
    ["二、严某犯盗窃罪，判处拘役", "二、改判驳回起诉", "二、陆某另赔偿韩某150元"],
    ["二、受理费50元，退还陆某25元", "二、驳回其他上诉请求"],
    lead=f"(?!.*{COURT_FEE}).*?",
)
REFUSED = Rule(
    "outcome.refused",
    "驳回[^；。]{0,200}(?:再审申请|申请再审|申诉|再审的?[请申][求请])|不予?核准|不予(?:再审|重新审判)",
    ["驳回乔某的再审申请", "不核准原判", "对本案不予再审"],
    ["驳回上诉"],
)
AFFIRMED = Rule(
    "outcome.affirmed",
    "驳回[^；。，]{0,200}(?:[上抗]诉|复议)|维持|(?<![不予])核准",
    ["驳回陆某的上诉", "维持原判", "核准原判"],
    ["不核准原判"],
)
PUNISHES = Rule(
    "outcome.punishes",
    "判?处|免[予于除]|徒刑|拘役|管制",
    [
        "犯盗窃罪，单处罚金",
        "犯盗窃罪，免除刑罚",
        "犯盗窃罪，有期徒刑一年",
        "犯盗窃罪，拘役一个月",
        "犯盗窃罪，管制一年",
    ],
    ["对严某犯盗窃罪一案中止审理"],
)
NOT_HEARD = Rule(
    "outcome.not_heard", "驳回[^；。]{0,200}起诉|不予(?:受理|立案)", ["驳回韩某的起诉", "不予受理"], ["驳回异议"]
)
DISMISSES = Rule(
    "outcome.dismisses",
    "驳回|不予支持|不准[予许]?[^，；。]{0,30}离婚|(?<![^、.：])维持",
    ["一、维持被告作出的处罚决定", "驳回韩某的诉讼请求", "其他请求不予支持", "不准韩某与陆某离婚"],
    ["准予离婚"],
)
EXPENSE_OF_SUIT = Rule(  # tried on the words before a sum
    "outcome.expense_of_suit",
    "(?<!费[、及和])(评估|鉴定|审计|检测)费用?(?:[共合]?计)?$",
    ["二、评估费", "另支付鉴定费"],
    ["赔偿医疗费、鉴定费共计"],
)
COUNTERCLAIM = Rule(
    "outcome.counterclaim",
    "反诉(?:原告|请求)",
    ["驳回陆某的反诉请求", "驳回被告（反诉原告）陆某的请求"],
    ["驳回原告（反诉被告）韩某的其他请求", "驳回韩某的其他诉讼请求及陆某的反诉请求"],
    lead="(?!.*(?:反诉被告|本诉|诉讼请求[及和、])).*?",
)
ORDERS_NOTHING = Rule(
    "outcome.orders_nothing",
    rf"[^，；。]{{0,20}}(?:{COURT_FEE}|[负承]担$)|[如若]|[\W\d〓]*$",
    ["二、案件受理费50元，由韩某负担。", "如不服本判决", "。"],
    ["一、陆某还款900元。"],
    lead=f"(?:{ORDINAL}、)?",
)
