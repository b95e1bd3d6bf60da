"""Triggers: the set phrases with which a sentence says whose words follow.

A rule's `lead` is what may stand before the phrase, such as the speaker. The table in `transitions` decides what a
trigger means where it occurs.
"""

from typing import Literal, NamedTuple

from legal_nlp.judgments.rules.fragments import EARLIER_INSTANCE, IN_CLAUSE
from legal_nlp.judgments.rules.rule import AT_START, Rule, RuleSet

OPENING = 160  # a sentence says who speaks within so many characters

Trigger = Literal[
    "reasoning",
    "reply",
    "facts",
    "lower_court",
    "retrial",
    "appeal",
    "defence",
    "claims",
    "prosecutor",
    "evidence",
    "hearing",
]

_SPEAKER = r"(?:[^，：；（]|（[^（）]{0,60}+）){0,90}?"  # no clause ends before the verb
# Clauses that may come before the speaker, such as 庭审中， or 甲不服一审判决，
_PREAMBLE = (
    rf"(?:(?:{IN_CLAUSE}{{0,14}}(?:中|期间|后|时|综上|综上所述|据此|为此|故)"
    rf"|{IN_CLAUSE}{{0,50}}不服[^，：；称]{{0,40}}+"
    rf"|{IN_CLAUSE}{{0,40}}(?:提[起出]上诉|申请再审|提出抗诉)|针对{IN_CLAUSE}{{0,40}}+)，){{0,3}}"
)
_ANY_SPEAKER = _PREAMBLE + _SPEAKER
_AFTER_HEARING = (
    "(?:经过?(?:本院|法庭|合议庭|审判委员会)?)?(?:依法|公开|开庭|庭审|重新|二审|再审){0,2}"
    "(?:审理|审查|审核|复查|再审|重审|二审|复核|评议|讨论)?后?，?"
)
_OTHER_COURT = (
    rf"(?:原判决?|原裁定|本院(?:原|一|原[一二再])审|{EARLIER_INSTANCE}(?:人民)?(?:法院|判决|裁定)?"
    rf"|(?!本院|以|[^，：；]{{0,24}}?(?:认为|[诉辩]称){EARLIER_INSTANCE})"  # a party's words about that court
    rf"[^，：；（）、]{{2,24}}?(?:法院|中院|高院){EARLIER_INSTANCE}?"
    "(?:的?(?:[民刑]事)?(?:判决|裁定)书?(?:的..部分)?)?)"
)
_NAME = "(?:(?![的对在还则也又并虽]|向(?!本院))[^，：；。]){0,30}?"
_FOLLOWING = "(?:[如以]下|下列)"
_GROUNDS = (
    "的?(?:主要)?(?:请求|(?:事实[和与及])?理由|意见)(?:[及和与、][^，：]{0,24}?(?:理由|意见))?"
    "(?:[是为称有：，]|如下|主要)"
)
_RESPONDENT = f"{_PREAMBLE}(?:上述|[二三四两各])?(?:被告|被上诉人|被申请人)"

_REASONING = [
    Rule(
        "triggers.court_holds",
        "认为",
        ["本院认为，", "对此，本院经审查认为，", "三、合议庭认为，"],
        ["原告认为，本院有管辖权"],
        lead=f"(?:[^：；]{{0,70}}，(?=本院)|.{{1,2}}、|【)??(?:[本我]院|本庭|本?合议庭|本院赔偿委员会){_AFTER_HEARING}",
    ),
    Rule(
        "triggers.held_on_review",
        "经(?:本院)?(?:审查|审理|复查|再审|合议庭评议)，?(?:本院)?认为|法院认为[，：]",
        ["经审查认为，", "法院认为："],
        ["一审法院认为，"],
        lead=AT_START,
    ),
    Rule(
        "triggers.reasons_follow",
        "(?:评判|评析|[评分论阐]述|分析|判决理由)[^，：；]{0,4}如下",
        ["对争议焦点，本院评析如下："],
        ["鉴定人分析如下："],
        lead="[^：；]{0,120}本院[^，：；]{0,20}",
    ),
    Rule("triggers.reasons_heading", "裁判理由", ["三、裁判理由与结果"], ["据此，其裁判理由有误"], lead="[^，]{0,16}"),
]
_REPLY = [
    Rule(
        "triggers.takes_up_point",
        "(?:所提|提出|辩称|辩解|辩护|上诉|诉称|所称)[^。]*?(?:意见|理由|辩解|问题|主张)(?:[，：]|。?$)(?![^，：]*辩称)",
        ["关于辩护人所提严某系从犯的意见，"],
        ["对原告提出的主张，被告辩称"],
        lead=rf"(?:（?[一二三四五六\d][、.）])?(?:关于|对于|针对|对|就){_SPEAKER}",
    ),
    Rule("triggers.on_inquiry", "经查[，：]", ["经查，该款未还"], ["经查明"], lead=AT_START),
    Rule(
        "triggers.answers_point",
        "，经查，|，本院(?:依法)?(?:不予|予以)(?:采[纳信]|支持)",
        ["严某称其自首，经查，不实", "该主张无据，本院不予支持"],
        ["请求本院予以支持"],
        lead="[^。]*?",
    ),
]
_FACTS = [
    Rule(
        "triggers.court_finds",
        "查[明实](?!的事实[，。]?$)",
        ["经审理查明：", "庭审后，本院另查明，"],
        ["根据查明的事实，"],
        lead=f"(?:[^：；]{{0,30}}，)??(?:本院|法院)?(?:[二再]审)?{_AFTER_HEARING}(?:本院)?(?:[另还再现]|补充)?",
    ),
    Rule(
        "triggers.also_finds",
        "另查[，：]|本院在[^，]{2,6}中查明|本案查明",
        ["另查，", "本院在执行中查明，", "本案查明的事实如下"],
        ["另查封房屋一套"],
        lead=AT_START,
    ),
    Rule(
        "triggers.court_confirms",
        "认定|确认",
        ["本院经审理认定，", "经复核确认："],
        ["经交警认定，"],
        lead="(?:本院)?经(?:本院)?(?:[二再]审)?(?:审理|复核)(?:，对[^，]{0,20})?",
    ),
    Rule(
        "triggers.charged_and_found",
        "指控[并及，]{1,2}(?:经|本院)[^，：]{0,6}查明",
        ["公诉机关指控并经本院审理查明："],
        ["公诉机关指控，经过如下"],
        lead="[^，：]{0,24}",
    ),
    Rule(
        "triggers.court_lists_facts",
        f"本院{IN_CLAUSE}{{0,24}}(?:认定|确认|查明){IN_CLAUSE}{{0,10}}(?:如下|以下|下列|事实)",
        ["根据上述证据，本院认定事实如下："],
        ["本院认定该合同有效"],
        lead="(?:[^：；]{0,90}，)??",
    ),
    Rule(
        "triggers.facts_follow",
        f"(?:认定|确认)(?:本案)?(?:{_FOLLOWING}(?:法律|案件)?事实|(?:法律|案件)?事实如下)",
        ["综合证据，可以确认以下事实："],
        ["一审认定事实清楚"],
        lead="(?:[^：；]{0,90}，)??(?:可以?)?",
    ),
]
_LOWER_COURT = [
    Rule(
        "triggers.lower_court_holds",
        "查明|认定|确认|认为|判决[：如]|裁定[：如]|据此|遂|依[照据]《|审理",
        [
            *("一审法院查明，", "原判认定，", "原审确认以下事实", "白鹭县人民法院认为，", "一审判决：", "原审裁定如下"),
            *("原判据此作出判决", "一审法院遂判令", "原审依照《民法典》", "白鹭县人民法院审理韩某一案"),
        ],
        ["本院查明，", "陆某不服，认为一审法院认定事实不清", "陆某不服，以一审法院认定有误为由上诉"],
        lead=f"{_PREAMBLE}{_OTHER_COURT}、?(?:(?:根据|依据|经)[^。：]{{0,50}}?)?{_AFTER_HEARING}",
    ),
    Rule(
        "triggers.lower_court_acts",
        "(?<=[判决定审院书分])(?:根据|依据|[经以在将对])",
        ["原判根据上述事实，", "一审法院对证据作了审查"],
        ["本院对证据作了审查"],
        lead=_OTHER_COURT,
    ),
    Rule(
        "triggers.sued_below",
        f"向{EARLIER_INSTANCE}(?:(?:人民)?法院)?(?:提[起出])?(?:起?诉|请求)",
        ["韩某向一审法院起诉请求："],
        ["韩某向本院起诉"],
        lead=_SPEAKER,
    ),
    Rule(
        "triggers.plaintiff_below",
        f"[一原]审原告{_SPEAKER}(?<![上申])诉称",
        ["原审原告韩某诉称，"],
        ["原审原告韩某上诉称，"],
        lead="(?:[^，]{4,11}日，)?",
    ),
    Rule(
        "triggers.pleaded_below",
        f"{EARLIER_INSTANCE}(?:法院|中|时|期间)?的?(?:诉称|起诉|诉讼?请|答?辩称|述称|反诉)",
        ["陆某在一审中辩称，"],
        ["陆某辩称，一审正确"],
        lead=_SPEAKER,
    ),
]
_RETRIAL = [
    Rule(
        "triggers.petition_grounds",
        f"(?:申请再审|再审申请|再审|申诉)(?:时?称|诉称|认为|提出|{_GROUNDS}|请求(?:撤销|依法))",
        ["乔某申请再审称，", "乔某申诉的主要理由是："],
        ["再审申请人乔某，女"],
        lead=_ANY_SPEAKER,
    ),
    Rule(
        "triggers.petition_lodged",
        "向本院(?:申请再审|申诉|提出申诉)",
        ["乔某不服，向本院申请再审。"],
        ["乔某向本院申请执行"],
        lead=_ANY_SPEAKER,
    ),
]
_APPEAL = [
    Rule(
        "triggers.appeal_grounds",
        f"[上抗]诉(?:称|提出|认为|辩称|诉称|要求|主张|{_GROUNDS}|请求(?:撤销|依法(?!提交)|改判|二审))",
        ["远帆公司上诉请求：", "宣判后，严某上诉提出，"],
        ["当事人围绕上诉请求依法提交了证据"],
        lead=_ANY_SPEAKER,
    ),
    Rule(
        "triggers.appeal_lodged",
        "(?<![未不])提[起出][上抗]诉|(?<![未不])上诉至本院",
        ["严某不服，提出上诉。", "陆某上诉至本院"],
        ["严某未提出上诉"],
        lead=_ANY_SPEAKER,
    ),
    Rule(
        "triggers.appellant_says",
        f"(?:上诉人|抗诉机关){_SPEAKER}(?:诉称|提出|称[：，]|认为[：，])",
        ["上诉人严某提出，"],
        ["被上诉人韩某提出，"],
        lead=_PREAMBLE,
    ),
    Rule(
        "triggers.appellant_objects",
        f"不服{IN_CLAUSE}{{0,12}}，(?:其?认为|称)",
        ["上诉人陆某不服一审判决，认为"],
        ["上诉人陆某不服处罚，申请复议"],
        lead=f"上诉人{_SPEAKER}",
    ),
    Rule(
        "triggers.own_grounds",
        "[上抗]诉(?:称|理由|意见)",
        ["严某不服，认为量刑过重，其上诉理由如下"],
        ["本院对上诉理由不予采纳"],
        lead="(?:[^：]{0,40}，其|其|主要|其主要)?",
    ),
    Rule(
        "triggers.appeals_on_ground",
        "为由，?(?:向本院)?提[起出][上抗]诉",
        ["严某以量刑过重，且系自首为由提出上诉"],
        ["严某以生病为由申请延期"],
        lead=f"{_PREAMBLE}{IN_CLAUSE}{{0,20}}?以[^。]{{4,80}}",
    ),
]
_DEFENCE = [
    Rule(
        "triggers.defends",
        "[辩辨]称|答辩(?:称|并反诉|认为|意见|如下|理由|请求|：|，)|(?<!供述[和与及、])(?<!供述)辩解"
        "|辩护(?:意见|称|认为|提出)|述称",
        ["被告陆某辨称，", "陆某答辩意见如下", "严某辩解其不知情", "乔某的辩护意见是", "第三人述称，"],
        ["被告人严某的供述与辩解"],
        lead=_ANY_SPEAKER,
    ),
    Rule(
        "triggers.responds",
        "陈述意见|(?:提交|发表)(?:书面)?意见(?:称|认为)|[未不无没][^，]{0,16}答辩|(?:服从|同意)[一原]审"
        "|对[一原]审判决(?:没有|无)异议",
        ["韩某陈述意见：", "韩某提交书面意见称，", "陆某未作答辩", "韩某服从一审判决", "韩某对一审判决无异议"],
        ["韩某不同意调解"],
        lead=_ANY_SPEAKER,
    ),
    Rule(
        "triggers.asks_to_affirm",
        "认为[^。]*请求[^。]*维持",
        ["被上诉人韩某认为原判公正，请求维持", "一审第三人乔某认为原判正确，请求驳回上诉，维持原判"],
        ["上诉人陆某认为原判有误，请求维持第一项"],
        lead=f"(?:被上诉人|被申请人|[一原]审(?:第三人|[原被]告(?!人))){_NAME}",
    ),
    Rule(
        "triggers.absent",
        "(?:未[到出]庭|缺席)[^。]{0,40}答辩",
        ["陆某未到庭，亦未提交答辩状"],
        ["陆某未到庭。"],
        lead="[^，]{1,30}",
    ),
    Rule(
        "triggers.defendant_says",
        f"(?:被告(?!人)|被申请人|第三人|申请执行人|被执行人){_NAME}(?:(?<![简下诉])称|陈述)[，：]"
        f"|被告人{_NAME}(?:在[^，]{{2,8}}中亦?[均也]?无异议|认罪认罚。)",
        ["被告陆某称，", "被告人严某在庭审中亦无异议"],
        ["被告对原告称，"],
        lead=AT_START,
    ),
    Rule(
        "triggers.admits_but_argues",
        "，[但并]?(?:同时)?辩[称解]",
        ["被告承认借款，但辩称已还"],
        ["原告不认可，辩称有误"],
        lead="(?:[上以][述上]事实，)?(?:被告|[^，]{2,12}承认)[^：]{0,80}",
    ),
    Rule(
        "triggers.counsel_argues",
        f"辩护人{_SPEAKER}(?:提出|认为|意见|[无有]异议)",
        ["其辩护人提出，"],
        ["辩护人乔某到庭"],
        lead=f"{_PREAMBLE}{IN_CLAUSE}{{0,24}}",
    ),
    Rule(
        "triggers.no_answer",
        "[未不][^，]{0,16}答辩",
        ["被告陆某经传唤，在期限内未答辩"],
        ["原告经传唤，未答辩"],
        lead=f"{_RESPONDENT}[^。]{{0,60}}",
    ),
    Rule(
        "triggers.admits",
        f"承认{_SPEAKER}(?:事实|请求)",
        ["被告承认原告主张的事实"],
        ["原告承认被告所述事实"],
        lead=_RESPONDENT + _SPEAKER,
    ),
    Rule(
        "triggers.plea",
        "(?:指控|诉讼请求|起诉)[^。]{0,50}(?:异议|不讳|认罪)",
        ["被告人严某对指控的事实无异议"],
        ["被告对该证据无异议"],
        lead=f"{_RESPONDENT}{IN_CLAUSE}{{0,30}}对{IN_CLAUSE}{{0,30}}",
    ),
]
_CLAIMS = [
    Rule(
        "triggers.sues_here",
        "(?:(?:诉至|诉来|诉诸)[本法]院|向本院提起诉讼)，?(?:请求|要求)",
        ["催要未果，故诉至法院，请求还款"],
        ["借贷纠纷一案，韩某诉至本院，请求还款"],
        lead="(?:(?!一案|受理)[^：]){0,100}",
    ),
    Rule(
        "triggers.claimant_says",
        f"(?<![简下])称[，：]|诉求：|请求(?:法院)?(?:依法)?判[令决]|提出(?:{_FOLLOWING}|诉请)请求|诉讼请求[为是]，",
        ["申请人韩某称，", "案外人乔某称，", "原告诉求：", "原告请求法院判令", "原告提出如下请求", "原告诉讼请求为，"],
        ["原告对被告称，"],
        lead=f"(?:原告|(?:复议)?申请人|异议人|起诉人|案外人|利害关系人){_NAME}",
    ),
    Rule(
        "triggers.other_claimant",
        f"执行机关{_NAME}(?:提出|认为)，|附带民事诉讼原告人{_NAME}(?:要求|请求)",
        ["执行机关白鹭监狱提出，", "附带民事诉讼原告人韩某要求赔偿"],
        ["执行机关白鹭监狱。"],
        lead=AT_START,
    ),
    Rule(
        "triggers.claims",
        f"诉称|起诉(?:称|认为|请求|要求)|提出{_FOLLOWING}?的?诉讼请求|诉讼请求(?:为|是|如下)?："
        "|诉请(?:判令|：)|(?<!答辩并)反诉请求|申请(?:复议)?称|异议称|向本院提出(?:申请|请求)[：，]",
        [
            *("原告诉称，", "韩某起诉要求还款", "韩某向本院提出诉讼请求", "韩某的诉讼请求：", "韩某诉请判令"),
            *("陆某反诉请求判令", "韩某申请复议称，", "乔某异议称，", "韩某向本院提出申请，"),
        ],
        ["驳回韩某的诉讼请求。"],
        lead=_ANY_SPEAKER,
    ),
    Rule(
        "triggers.claims_heading",
        "原告的?诉讼请求：",
        ["案件事实：一、原告的诉讼请求："],
        ["判决如下：驳回原告的诉讼请求："],
        lead="[^，：]{0,12}：(?:.、)?",
    ),
    Rule(
        "triggers.charges",
        "指控|控诉",
        ["公诉机关指控：", "自诉人韩某控诉，"],
        ["严某否认指控"],
        lead=f"{_PREAMBLE}{IN_CLAUSE}{{0,30}}(?:公诉机关|检察院|分院|起诉书|自诉人){_SPEAKER}",
    ),
]
_PROSECUTOR = [
    Rule(
        "triggers.prosecutor_argues",
        f"检察(?:[院员]|机关){IN_CLAUSE}{{0,16}}(?:意见|认为|提出|建议)",
        ["出庭检察员认为，"],
        ["检察员孟某出庭"],
        lead=f"{_PREAMBLE}{IN_CLAUSE}{{0,24}}",
    )
]
_EVIDENCE = [
    Rule(
        "triggers.evidence_heard",
        "当事人围绕|经(?:庭审|当庭|审理)?(?:举证|质证)|(?:本案)?的?争议的?焦点",
        ["当事人围绕诉讼请求提交了证据", "经庭审质证，", "本案争议焦点是"],
        ["该证据未经质证"],
        lead=AT_START,
    ),
    Rule(
        "triggers.supports_claim",
        "(?:为了?(?:支持|证明|证实)|就其|针对|围绕)[^：；]{0,40}(?:提[交供]|出示|举[证示出])",
        ["韩某为证明其主张，提交了借条"],
        ["韩某提交了借条"],
        lead="[^：；]{0,50}",
    ),
    Rule(
        "triggers.evidence_follows",
        f"(?:提[交供]|出示|举[证示出]){IN_CLAUSE}{{0,10}}(?:{_FOLLOWING}{IN_CLAUSE}{{0,4}}证据|证据(?:有|如下))",
        ["韩某提交了以下证据："],
        ["陆某未提交证据"],
        lead="[^：；]{0,40}",
    ),
    Rule(
        "triggers.proved_by",
        "(?:上述|以上)(?:犯罪)?事实，?[^。]{0,60}有",
        ["上述事实，有借条为证"],
        ["上述事实清楚"],
        lead="(?:认定)?",
    ),
    Rule(
        "triggers.evidence_on_review",
        "[二再]审(?:审理)?(?:中|期间|过程中)，[^。]{0,40}证据",
        ["本院二审期间，双方未提交新证据"],
        ["一审中，韩某提交了证据"],
        lead="(?:本院|在)?",
    ),
]
_HEARING = [
    Rule(
        "triggers.hearing",
        "审[理查]终结|合议庭|[到出]庭(?:参加|支持|履行|应诉)|开庭(?:进行了?)?审理|简易程序",
        ["现已审理终结", "本院依法组成合议庭", "双方到庭参加诉讼", "公开开庭审理了本案", "依法适用简易程序"],
        ["韩某称：本案应开庭审理"],
        lead="[^：]{0,150}",
    ),
    Rule(
        "triggers.commutation_proposed",
        "报[送请]本院(?:审[理核查]|裁定)|提[出请][^，。]{0,12}(?:减刑|假释)",
        ["白鹭监狱于同日报送本院审理", "执行机关提出减刑建议"],
        ["本院曾裁定减刑一年"],
        lead="[^：]{0,150}",
    ),
]

# The first trigger that matches counts.
TRIGGERS: dict[Trigger, RuleSet] = {
    "reasoning": RuleSet(_REASONING),
    "reply": RuleSet(_REPLY),
    "facts": RuleSet(_FACTS),
    "lower_court": RuleSet(_LOWER_COURT),
    "retrial": RuleSet(_RETRIAL),
    "appeal": RuleSet(_APPEAL),
    "defence": RuleSet(_DEFENCE),
    "claims": RuleSet(_CLAIMS),
    "prosecutor": RuleSet(_PROSECUTOR),
    "evidence": RuleSet(_EVIDENCE),
    "hearing": RuleSet(_HEARING),
}
_ALL_TRIGGERS = RuleSet(rule for rules in TRIGGERS.values() for rule in rules.rules)
_FOUND_BELOW = Rule(
    "triggers.found_below",
    "[一原初重]审|原判|该院|[中高]院",
    ["一审中，经审理查明", "据原判，经查明", "该院受理后，经审理查明", "青岚中院开庭，查明"],
    ["一审后，本院查明"],
    lead="(?!.*本院).*?",
)
_SUMS_UP_PLEADINGS = Rule(  # the court names the pleadings only to draw the issues from them
    "triggers.sums_up_pleadings",
    "焦点|争议的?问题",
    ["综合上诉理由与第三人的陈述意见，本案的焦点为：", "根据上诉请求及答辩意见，双方争议的问题是"],
    ["韩某辩称，本案的焦点是", "根据韩某的答辩意见，该款已还"],
    lead="(?:本院)?(?:综合|根据|结合|依据|归纳)[^：]*?",
)
_PLEADS: tuple[Trigger, ...] = ("retrial", "appeal", "defence", "claims", "prosecutor")
_APPEALS_AFTER_GROUNDS = Rule(
    "triggers.appeals_after_grounds", "(?:为由|理由)[^。]{0,12}[上抗]诉", ["等为由，提出上诉。"], ["上诉理由。"]
)
_CLOSING = 24  # the characters at a sentence's end in which an appeal may follow its grounds


class TriggerMatch(NamedTuple):
    trigger: Trigger
    rule: Rule


def match_trigger(sentence: str) -> TriggerMatch | None:
    """Return the trigger with which the sentence opens, and the rule that found it."""
    opening = sentence[:OPENING]
    first = _ALL_TRIGGERS.any_pattern.search(opening)  # most sentences have no trigger's phrase at all
    for trigger, rules in TRIGGERS.items():
        if first and (rule_match := rules.find(opening, first.start())):
            rule, match = rule_match
            if trigger == "facts" and _FOUND_BELOW.find(match[0]):
                return TriggerMatch("lower_court", _FOUND_BELOW)
            if trigger in _PLEADS and _SUMS_UP_PLEADINGS.find(opening):
                return TriggerMatch("evidence", _SUMS_UP_PLEADINGS)
            return TriggerMatch(trigger, rule)
    if _APPEALS_AFTER_GROUNDS.find(sentence[-_CLOSING:]):
        return TriggerMatch("appeal", _APPEALS_AFTER_GROUNDS)
    return None


def trigger_of(sentence: str) -> Trigger | None:
    """Return the trigger with which the sentence opens, if it has one."""
    match = match_trigger(sentence)
    return match.trigger if match else None
