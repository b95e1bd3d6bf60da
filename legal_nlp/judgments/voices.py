"""Whose words the body of a judgment gives, by the set phrases that open each turn."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from legal_nlp.judgments.page import Page
from legal_nlp.judgments.records import Instance, SectionName

OPENING = 160  # characters of a sentence, within which it says who speaks

Cue = Literal[
    "reasoning", "facts", "evidence", "lower_court", "earlier_self", "retrial", "appeal", "claims", "defence", "hearing"
]
_WHO = r"(?:[^，：；（]|（[^（）]{0,60}）){0,90}?"  # a speaker: no clause ends before the verb
_LEAD = (
    r"(?:(?:[^，：；]{0,14}(?:中|期间|后|时|上|据此|为此|故|现)|[^，：；]{0,50}不服[^，：；]{0,40}"
    r"|[^，：；]{0,40}(?:提[起出]上诉|申请再审|提出抗诉))，){0,3}"
)
_HEARD = "(?:经过?)?(?:依法|公开|开庭|庭审|重新){0,2}(?:审理|审查|复查|再审|重审|二审|复核)?后?，?"
_FINDS = "(?:查明|认定|确认|认为)"
_EARLIER = "(?:原?[一二]审|原审|原再审|初审|重审)"
_CUES: dict[Cue, str] = {
    "reasoning": rf"(?:综上(?:所述)?，|[^，：；]{{0,24}}，(?=本院认为))?"
    rf"(?:(?:本院|本庭|本?合议庭|本委){_HEARD}(?:二审|再审)?认为"
    rf"|经(?:本院)?(?:审查|审理|复查|再审|合议庭评议)，?(?:本院)?认为|本院(?:经审查|审查)(?=，)|本院评[判析述]如下)",
    "earlier_self": rf"本院(?:原审|一审|原[一二再]审|于[^，]{{0,14}}作出){_HEARD}",
    "facts": rf"(?:[^：；]{{0,70}}，)??(?:(?:本院|法院)?(?:[二再]审)?{_HEARD}(?:本院)?(?:查明|查实)(?!的事实[，。]?$)"
    r"|经(?:本院)?(?:[二再]审)?审理(?:认定|确认)"
    r"|本院[^，：；]{0,20}(?:认定|确认|查明)[^，：；]{0,10}(?:如下|以下|下列|事实)"
    r"|(?:认定|确认)(?:本案)?(?:[如以]下(?:法律|案件)?事实|(?:法律|案件)?事实如下))",
    "lower_court": rf"{_LEAD}(?:原判决?|原裁定|{_EARLIER}(?:人民)?(?:法院|判决|裁定)?"
    rf"|(?!本院)[^，：；（）、]{{2,24}}?(?:法院|中院|高院){_EARLIER}?(?:判决|裁定)?)"
    rf"(?:(?:根据|依据|经)[^。：]{{0,50}}?)?{_HEARD}(?:{_FINDS}|判决[：如]|裁定[：如]|据此|遂|依[照据]《|审理)"
    rf"|{_WHO}(?:向{_EARLIER}(?:人民)?法院(?:提[起出])?(?:起?诉|请求)"
    rf"|{_EARLIER}(?:法院|中|时|期间)?(?:的)?(?:诉称|起诉|诉讼?请|答?辩称|述称|反诉))",
    "retrial": rf"{_LEAD}{_WHO}(?:申请再审(?:称|时称|请求|认为|提出|的?主要|的?理由)"
    r"|再审(?:申请)?(?:称|请求|理由|诉称)|申诉(?:称|提出|认为|请求|的?理由)|向本院申[请诉])",
    "appeal": rf"{_LEAD}{_WHO}(?:上诉(?:称|请求|提出|认为|辩称|诉称|要求|主张|的?(?:主要)?(?:理由|意见))|提[起出]上诉"
    rf"|抗诉(?:称|认为|提出|意见|理由|请求)|提[出起]抗诉|不服[^，]{{0,30}}，[^，]{{0,30}}上诉)"
    rf"|(?:{_LEAD}|抗诉机关)(?:上诉人|抗诉机关){_WHO}(?:诉称|提出|称|认为|以)"
    rf"|{_LEAD}{_WHO}以[^。]{{4,140}}(?:上诉|抗诉)",
    "defence": rf"{_LEAD}{_WHO}(?:[答抗]?辩称|答辩(?:认为|意见|如下|理由|请求|：|，)|辩解|辩护(?:意见|称|认为|提出)"
    r"|述称|陈述(?:称|意见)|(?:提交|发表)(?:书面)?意见(?:称|认为)"
    rf"|[未不][^，]{{0,16}}答辩|服从[一原]审|同意[一原]审)"
    rf"|{_LEAD}[^，：；]{{0,24}}辩护人{_WHO}(?:提出|认为|意见|[无有]异议)"
    rf"|{_LEAD}(?:上述|[二三四两各])?(?:被告|被上诉人|被申请人){_WHO}"
    rf"(?:(?:[未不][^，]{{0,12}}，){{1,2}}[^，]{{0,4}}[未不][^，]{{0,16}}答辩"
    rf"|对{_WHO}(?:指控|诉讼请求|起诉){_WHO}(?:异议|不讳|认罪)|承认{_WHO}(?:事实|请求))",
    "claims": rf"{_LEAD}{_WHO}(?:诉称|起诉(?:称|认为|请求|要求)|提出(?:如下|以下|的)?诉讼请求"
    r"|诉讼请求(?:为|是|如下)?：|诉请(?:判令|：)|反诉(?:称|请求)|申请(?:称|请求)|提出异议称"
    rf"|(?:公诉机关|检察院|分院|起诉书|自诉人){_WHO}(?:指控|控诉|认为))",
    "evidence": r"当事人围绕|[^：；]{0,50}(?:为(?:了)?(?:支持|证明|证实)|就其|针对)[^：；]{0,40}"
    r"(?:提[交供]|出示|举[证示出])"
    r"|[^：；]{0,40}(?:提[交供]|出示|举[证示出])[^，：；]{0,10}(?:[如以]下|下列)[^，：；]{0,4}证据"
    r"|经(?:庭审|当庭|审理)?(?:举证|质证)"
    r"|[^，：；]{0,40}[未没][^，：；]{0,8}提[交供][^，：；]{0,6}证据"
    r"|(?:认定)?(?:上述|以上)(?:犯罪)?事实，?[^。]{0,60}有"
    r"|(?:本院)?[二再]审(?:审理)?(?:中|期间|过程中)，[^。]{0,40}证据"
    r"|(?:本案)?(?:的)?争议的?焦点",
    "hearing": r"[^：]{0,150}(?:(?:审理|审查)终结|合议庭|[到出]庭(?:参加|支持|履行|应诉)|开庭(?:进行了?)?审理"
    r"|简易程序)",
}
_PATTERNS = {cue: re.compile(pattern) for cue, pattern in _CUES.items()}
_ANY_CUE = re.compile("认|查|称|诉|辩|请|判|裁|证|审|庭|述|意见|异议|指控|焦点|评")
_ABOUT_EVIDENCE = re.compile(r"[^。]{0,80}(?:证据|证言|真实性|关联性|证明力|采信)")
_LOWER_VOICE = re.compile(rf"{_EARLIER}|原判|(?<!本)法院")


class Turn(NamedTuple):
    start: int
    name: SectionName


def cue_of(sentence: str) -> Cue | None:
    opening = sentence[:OPENING]
    if not _ANY_CUE.search(opening):
        return None
    for cue, pattern in _PATTERNS.items():
        if match := pattern.match(opening):
            if cue == "facts" and "本院" not in match[0] and _LOWER_VOICE.search(match[0].replace("二审", "")):
                return "lower_court"
            return cue
    return None


def _reasoning_start(page: Page, cued: list[tuple[range, Cue]]) -> int | None:
    """The court also says 本院认为 of single exhibits, before it finds the facts. Its reasoning comes after those."""
    opinions = [sentence for sentence, cue in cued if cue == "reasoning"]
    if not opinions:
        return None
    findings = [
        sentence.start
        for sentence, cue in cued
        if cue == "facts"
        and sentence.start < opinions[-1].start
        and re.search("审理查明|事实如下|[如以]下事实|本院查明|审查明", page.words(sentence)[:OPENING])
        and not re.search("^(?:根据|结合|从|关于)[^，]*查明|查明的", page.words(sentence)[:OPENING])
    ]
    later = [each for each in opinions if each.start > (findings[0] if findings else -1)]
    plain = [each for each in later if page.opens_paragraph(each.start) and "，本院" not in page.words(each)[:26]]
    proper = (
        each for each in plain or later if not _ABOUT_EVIDENCE.match(page.words(each)) or "构成" in page.words(each)
    )
    return next(proper, (plain or later)[-1 if findings[1:] else 0]).start


def _next(state: SectionName, cue: Cue, instance: Instance | None, sentence: str) -> SectionName:
    """The section that a sentence with this cue opens, or goes on with."""
    reviewing = instance in ("二审", "再审")
    if cue == "hearing":
        return "procedure" if reviewing and state in ("claims", "lower_court") and "本院" in sentence else state
    if cue == "retrial" or (cue == "appeal" and (instance != "再审" or "抗诉" in sentence)):
        if state == "procedure" and not re.search("称|请求|理由|认为|意见|为由|提出[^上抗]", sentence):
            return state
        if re.match("[^，]{0,8}被(?:上诉|申请)人[^，]*(?:辩|针对)", sentence):
            return "defence"
        return "claims" if reviewing else state
    if cue in ("lower_court", "earlier_self", "appeal"):
        if not reviewing:
            return "facts" if re.match("[^，]{0,4}法院[^，]{0,4}查明", sentence) else state
        if state == "procedure" and not re.search("查明|认定|认为|称|请|判决[：如]", sentence):
            return state
        # A party's grounds often begin by naming what the lower court did, and go on to call it wrong.
        disputed = re.search(
            "错误|不清|不当|不足|有误|违[法反]|不符|正确|清楚|无异议|属实|依据。|不公|过[重轻高低]", sentence
        )
        announced = re.match(r"[^，：]*(?:查明|认定|认为|事实|如下|请求|称|判决)[：，]", sentence)
        return state if state in ("claims", "defence", "facts") and (disputed or not announced) else "lower_court"
    if state == "lower_court":
        own = re.search("本院|二审" if instance == "二审" else "本院(?!二审)|再审", sentence[:40])
        return "facts" if (cue in ("facts", "evidence") and own) or re.match("经审理查明", sentence) else state
    if cue == "facts":
        if instance == "再审" and re.match("(?:本院)?二审", sentence):
            return "lower_court"
        return (
            state
            if state in ("claims", "defence") and re.search("未|没有|不|请求", sentence.partition("查明")[0][-12:])
            else "facts"
        )
    if cue == "evidence":
        return "facts"
    if cue == "reasoning":
        return "facts"
    if (
        state == "procedure"
        and re.search("提起公诉|一案|提起(?:刑事)?附带", sentence)
        and not re.search("指控[：，]|诉称", sentence)
    ):
        return state
    if reviewing and state == "procedure":
        return "lower_court" if re.search("原告|被告(?!人)|公诉机关|指控", sentence) else cue
    if (
        cue == "claims"
        and state == "defence"
        and not re.match(r"[^，：]*(?:诉称|请求|指控|反诉称|认为)[：，]", sentence)
    ):
        return state
    return state if state == "facts" and not re.search("[诉辩]称|诉讼请求：|指控[：，]|辩护", sentence[:60]) else cue


def turns(page: Page, body: range, instance: Instance | None, state: SectionName) -> Iterator[Turn]:
    """Each change of section in the text between the parties and the ruling."""
    cued = [(each, cue) for each in page.sentences_in(body) if (cue := cue_of(page.words(each)))]
    if instance == "再审":  # the same court may have heard the appeal
        cued = [(each, "earlier_self" if page.words(each).startswith("本院二审") else cue) for each, cue in cued]
    reasoning = _reasoning_start(page, cued)
    for sentence, cue in cued:
        if sentence.start == reasoning:
            yield Turn(sentence.start, "reasoning")
            return
        if (following := _next(state, cue, instance, page.words(sentence)[:OPENING])) != state:
            yield Turn(sentence.start, state := following)
