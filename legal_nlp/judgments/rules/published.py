"""Rules for guiding cases and those of the People's Court Case Library, which an editor has set under headings."""

from legal_nlp.judgments.records import SectionName
from legal_nlp.judgments.rules.fragments import BRANCH_OF_LAW, CASE_NUMBER, COURT
from legal_nlp.judgments.rules.rule import Rule
from legal_nlp.text.numerals import DATE, YEAR

SECTION_BY_HEADING: dict[str, SectionName] = {
    **dict.fromkeys(["裁判要点", "裁判要旨", "裁判摘要", "执行实施要点", "执行要点", "执行要旨"], "headnote"),
    "典型意义": "headnote",
    **dict.fromkeys(["基本案情", "简要案情"], "facts"),
    **dict.fromkeys(["裁判结果", "执行结果", "处理结果", "调解结果"], "ruling"),
    **dict.fromkeys(["裁判理由", "执行理由"], "reasoning"),
    **dict.fromkeys(["相关法条", "关联索引"], "appendix"),
}

HAS_FACTS = Rule("published.has_facts", "基本案情|简要案情", ["【基本案情】", "简要案情："], ["案情复杂"])
HEADING = Rule(
    "published.heading",
    r"(?:(?<![^\n。）条款项】])(?:[（一二三四五六、）]{2,3})?|[【\[]|(?=裁判要点|基本案情)(?<![的案，]))"
    rf"({'|'.join(SECTION_BY_HEADING)})(?![，。的是为如])[】\]]?：?",
    ["略。\n«裁判理由»\n", "«【基本案情】»", "«（一）基本案情：»"],
    ["原审裁判结果正确", "本案的基本案情是"],
)
DECISION = Rule(
    "published.decision",
    rf"(?:(?<![^\n。，；])(?:{YEAR}年[\d月日]{{0,6}}，?)?(?:[一二再]审法院)?(?P<court>{COURT})[^，。：]{{0,50}}?"
    rf"(?:日，)?)?(?:(?:作出|以)(?P<number>{CASE_NUMBER})?)?(?:{BRANCH_OF_LAW})?"
    r"(?:判决|裁定|调解|决定)书?(?:[：，]\n?|(?=驳回|维持))",
    ["«白鹭县人民法院于2022年9月1日作出（2022）鹭0421刑初5号刑事判决：»陆某犯非法采矿罪"],
    ["该判决已发生法律效力。"],
)
MENTIONS_DECISION = Rule(
    "published.mentions_decision",
    "不服|撤销|维持|[依根]据|执行(?!裁定)|对",
    [
        *("韩某不服白鹭县人民法院判决，", "撤销白鹭县人民法院判决，", "维持白鹭县人民法院判决，"),
        *("根据白鹭县人民法院判决，", "申请执行白鹭县人民法院判决，", "陆某对白鹭县人民法院判决，"),
    ],
    ["白鹭县人民法院对该案作出判决："],
    lead="(?!.*(?:作出|日以)).*?",
)
ACTS_ON_DECISION = Rule(
    "published.acts_on_decision", "撤销|维持|不服", ["一、撤销该院", "维持该院", "韩某不服该院"], ["该院于同日"]
)
REVIEWED = Rule(
    "published.reviewed",
    "[上抗申]诉|再审|复[议核]|提审",
    ["陆某提出上诉", "裁定再审", "经复核", "决定提审"],
    ["韩某起诉"],
)
AFTER_DECISION = Rule(
    "published.after_decision",
    r"(?<![^\n。])[^。\n]{0,12}"
    r"(?:宣判后|判决后|(?:判决|裁定)(?:作出|送达|生效)后，|[已现]发生法律效力|已生效|[已均]未?提?[出起]?上诉)",
    ["还款950元。«该判决已发生法律效力»"],
    ["陆某于本判决生效后十日内还款。"],
)
DECISION_DATE = Rule("published.decision_date", DATE, ["于«2022年9月1日»作出"], ["（2022）鹭0421刑初5号"])
TYPE = Rule("published.type", "指导性?案例", ["«指导案例»900号"], ["典型案例"])
TITLE = Rule(
    "published.title",
    r"(?<![^\n号\d：])[^\n：\d][^\n：]{3,80}?案(?=[\n—（]|关键词|$)",
    ["900号\n«韩某诉陆某案»\n"],
    ["本案例由某院报送"],
)
