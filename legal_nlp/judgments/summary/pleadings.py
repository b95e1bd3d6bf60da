"""What each party says and asks for, and what the courts below decided."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.rules.triggers import OPENING, trigger_of

_SPEAKER = re.compile("[^：]{0,110}?(?:称|指控|请求|提出|认为|理由|意见|辩解)(?:是|为|如下)?[：，]")
_NEW_SPEAKER = re.compile(
    r"(?!对|关于|针对|[\d一二三四五六]+[、.]|[^，]*[诉辩]称的)[^：]{0,60}?"
    "(?:[诉辩辨述]称|再审称|意见称|[^，]{2}上诉(?:请求|提出)|辩护人[^，]{0,12}(?:提出|意见)|未[^，]{0,12}答辩)"
)
_REQUEST = re.compile(
    "(?:请求|要求|诉请|恳请|请)(?:[一二]审)?(?:人民)?(?:法院|法庭|贵院|本院)?[：，]?(?:[1一][、.])?(?:依法)?(?:予以)?"
    "(?:判[令如]|判[决处](?!。)|驳回|撤销|改判|维持|确认|再审|发回)"
    "|诉讼请求(?:为|是|如下)?[：，]|(?:[上申]诉|再审)请求[：，]|请求："
    "|(?:诉至|诉诸|诉来|起诉|提起诉讼)[^。]{0,30}(?:请求|要求|依法|判令)"
    "|(?:应当?以|构成)[^。，]{2,40}罪[^。]{0,12}追究|(?:请求|建议)[^。]{0,20}(?:从轻|减轻|缓刑|无罪)"
)
_AMENDS = re.compile(
    "(?<![未不意])(?:变更|增加|放弃|撤回|减少|明确)[^。，；]{0,30}(?:诉讼请求|诉请|请求为)|(?:请求|诉请)(?:变更|明确)为"
)
_GROUNDS = re.compile("(?:主要)?(?:事实[和与及、]?)?理由")
_NUMBERED = re.compile(r"（?[\d一二三四五六七八九十]{1,2}[、.）](?![一二三]审)")
_ADDS_UP = re.compile("[^，。]{0,10}(?:[合共总]计|总共)")
_ANOTHER_SPEAKS = re.compile(
    "[辩辨述]称[：，]|(?<![向至请求])本院|经(?:审理?)?查|不予采|予以采|[上以][述上]事实|^[且并]有.{0,40}证"
    "|(?:作出|以（).{0,40}(?:判决|裁定)，驳回上诉"
)
_SILENT = re.compile("[^称：]{0,80}[未不没][^称：]{0,30}答辩[^称：]*+$")
_DECIDES = re.compile(
    "(?:判决|裁定)(?:如下[：，]?|书?：|，?(?=驳回|准许|撤销|维持|确认|责令|变更|宣告|被告|一、)|，(?=认定))|(?:遂|故|据此|依法)，?判[决令]"
    "|(?<=规定，)(?:判[决令]|裁定|(?=驳回|(?:认定)?被告人[^，]{2,12}犯))"
    "|(?=(?:认定|以|对|判处)[^，。]{0,40}(?:罪，?(?:分别)?判处|有期徒刑|拘役))"
)
_NOT_DECIDED = re.compile("请求|要求|建议|曾因|[诉辩]称|应当?$|可以?$")
_SENTENCED = re.compile("被告人(?:(?!被告人|《|规定).)*$")  # a sentence is passed on someone
_LATE_PAYMENT = re.compile("(?<=[，。）])如果?未按[^。]{0,120}加倍")
_ORDERS = re.compile("[（驳被附]|[^，]{0,30}(?:赔偿|支付|判处)")
_AFTER_DECISION = re.compile(
    "[^。；]{0,24}(?:受理费|诉讼费)|如果?[^。]{0,30}未|[^。]{0,40}(?:不服|上诉[称期请要提]|提[起出][上抗]诉)"
    "|(?:[一原二]审)?(?:宣判|判决)(?:生效)?后|本院|[上以][述上]事实|[该本]判决[已生现]"
)


class Pleading(NamedTuple):
    """One party's turn."""

    speaker: range  # such as 原告诉称：
    request: range  # empty where it asks for nothing
    statement: range  # from the speaker on, as far as the words are surely this party's
    amendment: range  # the sentence in which it changes its request, if it does


def _with_its_items(doc: NormalizedText, sentences: list[range]) -> range:
    """The first sentence, and those that go on with its list or add it up."""
    last = sentences[0]
    for following in sentences[1:]:
        words = doc.words(following)
        listed = _NUMBERED.match(words) or _ADDS_UP.match(words) or doc.unquoted[last.stop - 1] in "：；"
        if _GROUNDS.match(words) or not listed:
            break
        last = following
    return range(sentences[0].start, last.stop)


def _request(doc: NormalizedText, sentences: list[range], speaker: range) -> range:
    """The one that follows the speaker's name or, failing that, the last. It takes in its numbered items."""
    asking = [
        (n, found)
        for n, each in enumerate(sentences)
        if (found := _REQUEST.search(doc.unquoted, each.start, each.stop))
    ]
    if not asking or not speaker:
        return range(0)
    number, found = asking[0] if asking[0][1].start() <= speaker.stop else asking[-1]
    asked = _with_its_items(doc, sentences[number:])
    return range(max(doc.unquoted.rfind("，", asked.start, found.start()) + 1, asked.start), asked.stop)


def _pleading(doc: NormalizedText, turn: list[range]) -> Pleading:
    first = turn[0]
    rest = [] if _SILENT.match(doc.words(first)) else turn[1:]
    own = [first, *takewhile(lambda sentence: not _ANOTHER_SPEAKS.search(doc.words(sentence)), rest)]
    named = _SPEAKER.match(doc.unquoted, first.start, first.stop)
    speaker, end = range(first.start, named.end() if named else first.start), first.stop
    for sentence in own[1:]:
        # Outside a charge, a new paragraph that tells of a date may be the court's own account.
        dated = doc.opens_paragraph(sentence.start) and re.match(r"\d{4}年", doc.words(sentence))
        if dated and end > speaker.stop and "指控" not in doc.words(speaker):
            break
        end = sentence.stop
    amending = [n for n, each in enumerate(own) if n and _AMENDS.search(doc.words(each)[:OPENING])]
    amendment = _with_its_items(doc, own[amending[-1] :]) if amending else range(0)
    request = _request(doc, own[: amending[-1]] if amending else own, speaker)
    return Pleading(speaker, request, range(first.start, end), amendment)


def _turns(doc: NormalizedText, place: range) -> Iterator[list[range]]:
    turn: list[range] = []
    for sentence in doc.sentences_in(place):
        if turn and _NEW_SPEAKER.match(doc.words(sentence)) and trigger_of(doc.words(sentence)):
            yield turn
            turn = []
        turn.append(sentence)
    yield turn


def pleadings(doc: NormalizedText, places: list[range]) -> Iterator[Pleading]:
    """Less those that announce a speaker and give no words."""
    found = (_pleading(doc, turn) for place in places for turn in _turns(doc, place) if turn)
    return (pleading for pleading in found if doc.unquoted[pleading.statement.stop - 1] != "：")


def _decisions(doc: NormalizedText, place: range, own_section: bool) -> Iterator[range]:
    sentences, reached = doc.sentences_in(place), place.start
    for number, sentence in enumerate(sentences):
        if sentence.start < reached or not (decides := _DECIDES.search(doc.unquoted, sentence.start, sentence.stop)):
            continue
        lead = doc.unquoted[sentence.start : decides.start()]
        if _NOT_DECIDED.search(lead[-40:]) and "规定" not in lead[-6:]:
            continue
        reached, announced = sentence.stop, own_section and (re.search("如下|：", decides[0]) or "规定" in lead[-6:])
        for following in sentences[number + 1 : number + 40]:
            words = doc.words(following)
            listed = _NUMBERED.match(words)
            goes_on = announced or doc.unquoted[reached - 1] in "：；" or _ORDERS.match(words)
            if not listed and (not goes_on or _AFTER_DECISION.match(words) or trigger_of(words) == "lower_court"):
                break
            reached = following.stop
        accused = None if decides[0] else _SENTENCED.search(lead[-60:])
        kept = len(lead) if len(lead) < 12 else len(accused[0]) if accused else 0
        warning = _LATE_PAYMENT.search(doc.unquoted, decides.end(), reached)
        last = warning and not _NUMBERED.search(doc.unquoted, warning.end(), reached)
        yield range(decides.start() - kept, warning.start() if warning and last else reached)


def earlier_decisions(judgment: ParsedJudgment) -> list[range]:
    """Less the costs. A criminal appeal may tell of the decision along with its procedure."""
    instance = judgment.layout.instance
    unreviewed = judgment.layout.published or (instance and instance[0] == "一审")
    if unreviewed and not judgment.spans("lower_court"):
        return []
    told_in = ("lower_court", "procedure", "other") if instance else ("lower_court", "procedure")
    ours = judgment.ruling.start if judgment.ruling else None
    return [
        decision
        for name, place in judgment.section_spans
        if name in told_in and place.stop != ours
        for decision in _decisions(judgment.doc, place, name == "lower_court")
    ]
