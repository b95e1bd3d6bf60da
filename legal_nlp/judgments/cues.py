"""The set phrases with which a sentence of a judgment says whose turn it is."""

import re
from typing import Literal

OPENING = 160  # characters of a sentence, within which it says who speaks

Cue = Literal[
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

_CLAUSE = "[^，：；]"
_WHO = r"(?:[^，：；（]|（[^（）]{0,60}+）){0,90}?"  # a speaker: no clause ends before the verb
# What may come before the speaker: 庭审中， or 甲不服一审判决，
_LEAD = (
    rf"(?:(?:{_CLAUSE}{{0,14}}(?:中|期间|后|时|综上|综上所述|据此|为此|故)|{_CLAUSE}{{0,50}}不服[^，：；称]{{0,40}}+"
    rf"|{_CLAUSE}{{0,40}}(?:提[起出]上诉|申请再审|提出抗诉)|针对{_CLAUSE}{{0,40}}+)，){{0,3}}"
)
_HEARD = "(?:经过?)?(?:依法|公开|开庭|庭审|重新|二审|再审){0,2}(?:审理|审查|复查|再审|重审|二审|复核)?后?，?"
EARLIER = "(?:原?[一二]审|原审|原再审|初审|重审)"
_OTHER_COURT = (
    rf"(?:原判决?|原裁定|本院(?:原|一|原[一二再])审|{EARLIER}(?:人民)?(?:法院|判决|裁定)?"
    rf"|(?!本院)[^，：；（）、]{{2,24}}?(?:法院|中院|高院){EARLIER}?(?:判决|裁定)?)"
)
_LISTED = "(?:[如以]下|下列)"
_GROUNDS = "的?(?:主要)?(?:请求|理由|意见)(?:[及和与、][^，：]{0,24}?(?:理由|意见))?(?:[是为称有：，]|如下|主要)"

# The first cue that matches at a sentence's start counts.
_PHRASES: dict[Cue, list[str]] = {
    "reasoning": [
        rf"(?:[^：；]{{0,70}}，(?=本院)|.{{1,2}}、)??(?:[本我]院|本庭|本?合议庭|本院赔偿委员会){_HEARD}认为",
        "经(?:本院)?(?:审查|审理|复查|再审|合议庭评议)，?(?:本院)?认为",
        "[^：；]{0,120}本院[^，：；]{0,20}(?:评判|评析|评述|分析|论述|阐述)[^，：；]{0,4}如下|[^，]{0,16}裁判理由",
    ],
    "reply": [  # the court takes up a party's point
        rf"(?:（?[一二三四五六\d][、.）])?(?:关于|对于|针对|对|就){_WHO}(?:所提|提出|辩称|辩解|辩护|上诉|诉称|所称)"
        r"[^。]*?(?:意见|理由|辩解|问题|主张)(?:[，：]|。?$)(?![^，：]*辩称)",
        "经查[，：]|[^。]*?，(?:经查，|本院(?:依法)?(?:不予|予以)(?:采[纳信]|支持))",
    ],
    "facts": [
        rf"(?:[^：；]{{0,30}}，)??(?:本院|法院)?(?:[二再]审)?{_HEARD}(?:本院)?[另还再]?查[明实](?!的事实[，。]?$)",
        "(?:本院)?经(?:本院)?(?:[二再]审)?(?:审理|复核)(?:，对[^，]{0,20})?(?:认定|确认)|本案查明"
        "|[^，：]{0,24}指控[并及，]{1,2}(?:经|本院)[^，：]{0,6}查明",
        rf"(?:[^：；]{{0,90}}，)??本院{_CLAUSE}{{0,24}}(?:认定|确认|查明){_CLAUSE}{{0,10}}(?:如下|以下|下列|事实)",
        rf"(?:[^：；]{{0,90}}，)??(?:可以?)?(?:认定|确认)(?:本案)?"
        rf"(?:{_LISTED}(?:法律|案件)?事实|(?:法律|案件)?事实如下)",
    ],
    "lower_court": [
        rf"{_LEAD}{_OTHER_COURT}、?(?:(?:根据|依据|经)[^。：]{{0,50}}?)?{_HEARD}"
        "(?:查明|认定|确认|认为|判决[：如]|裁定[：如]|据此|遂|依[照据]《|审理)",
        rf"{_OTHER_COURT}(?:根据|依据|经|以|在|将|对)",
        rf"{_WHO}向{EARLIER}(?:(?:人民)?法院)?(?:提[起出])?(?:起?诉|请求)",
        rf"{_WHO}{EARLIER}(?:法院|中|时|期间)?的?(?:诉称|起诉|诉讼?请|答?辩称|述称|反诉)",
    ],
    "retrial": [
        rf"{_LEAD}{_WHO}(?:申请再审|再审申请|再审|申诉)(?:时?称|诉称|认为|提出|{_GROUNDS}|请求(?:撤销|依法))",
        rf"{_LEAD}{_WHO}向本院(?:申请再审|申诉|提出申诉)",
    ],
    "appeal": [
        rf"{_LEAD}{_WHO}[上抗]诉(?:称|提出|认为|辩称|诉称|要求|主张|{_GROUNDS}|请求(?:撤销|依法(?!提交)|改判|二审))",
        rf"{_LEAD}{_WHO}(?<![未不])提[起出][上抗]诉",
        rf"{_LEAD}(?:上诉人|抗诉机关){_WHO}(?:诉称|提出|称[：，]|认为[：，])",
        "(?:[^：]{0,40}，其|其|主要|其主要)?[上抗]诉(?:称|理由|意见)",
        rf"{_LEAD}以[^。]{{4,80}}为由，?(?:向本院)?提[起出][上抗]诉",
    ],
    "defence": [
        rf"{_LEAD}{_WHO}(?:辩称|答辩(?:称|并反诉|认为|意见|如下|理由|请求|：|，)|(?<!供述[和与及、])(?<!供述)辩解"
        r"|辩护(?:意见|称|认为|提出)|述称)",
        rf"{_LEAD}{_WHO}(?:陈述意见|(?:提交|发表)(?:书面)?意见(?:称|认为)|[未不][^，]{{0,16}}答辩"
        r"|(?:服从|同意)[一原]审)",
        "[^，]{2,30}(?:未到庭|缺席)[^。]{0,40}答辩",
        "(?:[上以][述上]事实，)?(?:被告|[^，]{2,12}承认)[^：]{0,80}，[但并]?(?:同时)?辩[称解]",
        rf"{_LEAD}{_CLAUSE}{{0,24}}辩护人{_WHO}(?:提出|认为|意见|[无有]异议)",
        rf"{_LEAD}(?:上述|[二三四两各])?(?:被告|被上诉人|被申请人)"
        rf"(?:[^。]{{0,60}}[未不][^，]{{0,16}}答辩|{_WHO}承认{_WHO}(?:事实|请求)"
        rf"|{_CLAUSE}{{0,30}}对{_CLAUSE}{{0,30}}(?:指控|诉讼请求|起诉)[^。]{{0,50}}(?:异议|不讳|认罪))",
    ],
    "claims": [
        "(?:(?!一案|受理)[^：]){0,100}(?:诉至|诉来|诉诸)[本法]院，?(?:请求|要求)",
        rf"{_LEAD}{_WHO}(?:诉称|起诉(?:称|认为|请求|要求)|提出{_LISTED}?的?诉讼请求|诉讼请求(?:为|是|如下)?：)"
        r"|[^，：]{0,12}：(?:.、)?原告的?诉讼请求：",
        rf"{_LEAD}{_WHO}(?:诉请(?:判令|：)|(?<!答辩并)反诉(?:称|请求)|申请称|异议称|向本院提出(?:申请|请求)[：，])",
        rf"{_LEAD}{_CLAUSE}{{0,30}}(?:公诉机关|检察院|分院|起诉书|自诉人){_WHO}(?:指控|控诉)",
    ],
    "prosecutor": [rf"{_LEAD}{_CLAUSE}{{0,24}}检察(?:[院员]|机关){_CLAUSE}{{0,16}}(?:意见|认为|提出|建议)"],
    "evidence": [
        "当事人围绕|经(?:庭审|当庭|审理)?(?:举证|质证)|(?:本案)?的?争议的?焦点",
        "[^：；]{0,50}(?:为了?(?:支持|证明|证实)|就其|针对|围绕)[^：；]{0,40}(?:提[交供]|出示|举[证示出])",
        rf"[^：；]{{0,40}}(?:提[交供]|出示|举[证示出]){_CLAUSE}{{0,10}}"
        rf"(?:{_LISTED}{_CLAUSE}{{0,4}}证据|证据(?:有|如下))",
        "(?:认定)?(?:上述|以上)(?:犯罪)?事实，?[^。]{0,60}有",
        "(?:本院|在)?[二再]审(?:审理)?(?:中|期间|过程中)，[^。]{0,40}证据",
    ],
    "hearing": ["[^：]{0,150}(?:审[理查]终结|合议庭|[到出]庭(?:参加|支持|履行|应诉)|开庭(?:进行了?)?审理|简易程序)"],
}
_PATTERNS = {cue: re.compile("|".join(phrases)) for cue, phrases in _PHRASES.items()}
# A cue's patterns are tried only on a sentence with one of its words, which saves most of the time.
_WORDS: dict[Cue, re.Pattern[str]] = {
    "reasoning": re.compile("认为|如下|理由"),
    "reply": re.compile("[对关就]|经查|本院"),
    "facts": re.compile("查[明实]|认定|确认"),
    "lower_court": re.compile("[一二原初重再]审|原[判裁]|[法中高]院"),
    "retrial": re.compile("再审|申诉"),
    "appeal": re.compile("[上抗]诉"),
    "defence": re.compile("辩|述称|意见|[一原]审|承认|异议|不讳|认罪"),
    "claims": re.compile("诉|称|指控|提出"),
    "prosecutor": re.compile("检察"),
    "evidence": re.compile("证|焦点|事实|提[交供]|出示|举"),
    "hearing": re.compile("终结|庭|程序"),
}
_APPEALS_AFTER_GROUNDS = re.compile("(?:为由|理由)[^。]{0,12}[上抗]诉")
_LOWER_VOICE = re.compile("[一原初重]审|原判|人民法院|该院|[中高]院")


def cue_of(sentence: str) -> Cue | None:
    opening = sentence[:OPENING]
    for cue, pattern in _PATTERNS.items():
        if _WORDS[cue].search(opening) and (match := pattern.match(opening)):
            return "lower_court" if cue == "facts" and "本院" not in match[0] and _LOWER_VOICE.search(match[0]) else cue
    return "appeal" if _APPEALS_AFTER_GROUNDS.search(sentence[-24:]) else None
