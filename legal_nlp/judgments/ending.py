"""The end of a judgment: where its ruling starts, and the costs, the appeal notice and the signature after it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import SectionName
from legal_nlp.judgments.voices import Turn
from legal_nlp.text.numerals import DATE, SMALL, YEAR

_JUDGE = "(?:代理?|助理)?(?:审判[长员]|人民陪审员|(?<![^\n。])院长)"
_CLERK = "(?:代理?|见习|实习)?书记员|法官助理|速录员|本件与原本|执行员|（院印）"
_DAY = rf"{YEAR}年(?:{SMALL}|元)月{SMALL}日"
_SIGNATURE = re.compile(
    rf"(?<![由与和及理代助])(?:（此页无正文）\n?)?{_JUDGE}"
    rf"(?=(?:(?!担任|独任|组成|适用|审理|参加|记录)[^。，]){{0,200}}?"
    rf"(?:(?<![于在]){_DAY}(?![^\n]{{0,20}}[，作])|{_CLERK}|\Z))"
    rf"|(?<![^\n。]){_DAY}(?=[\n、]?(?:{_CLERK}|\Z))"
)
_SIGNED = re.compile(rf"[^。]{{0,300}}?(?:{DATE})")
_CLERKS = re.compile(rf"(?:[\n、]?(?:{_CLERK}|{_JUDGE})(?:：\n)?(?:(?!附|{_CLERK})[^\n。，《]){{0,12}}){{0,12}}")
_OPENER = re.compile(
    r"(?P<ruled>(?:判决|裁定|决定|判处|裁决|裁判)(?:意见|结果|主文)?(?:如下|以下)"
    r"|[作做发]出?[如以]下(?:判决|裁定|决定|支付令))[：，。；]?"
    r"|(?P<agreed>达成了?(?:[如以]下|下列)(?:调解|和解)?(?:协议|意见)|协议(?:内容)?如下"
    r"|达成了?(?:一致)?的?(?:调解|和解)?(?:协议|意见)(?=：)|调解如下)[：，。]?"
    r"|(?:规定|[一二三四五六七八九十百\d）][条款项]|决定|据此)，?(?:本院|本案)?(?:现|特|拟|依法|缺席){0,2}"
    r"(?:(?:判决|裁定)(?:[：，]|(?=\n|驳回|准许|被告|撤销|一、))|：(?=\n?(?:一、|驳回|准许|被告)))"
)
_BASIS = re.compile("依[照据]|根据|规定|综上|据此")
_IN_RULING = re.compile("撤销|维持|变更")
_OF_ANOTHER = re.compile(
    "(?:(?:请求|要求|恳请|诉请|建议)(?:人民法院|法院|贵院|法庭)?|[该其](?:行政)?(?:处罚|复议|仲裁|[民刑]事)?|仲裁[^，]{0,4})(?:依法)?$"
)
_CITES = re.compile("依[照据]")
_MEDIATES = re.compile("本院[^，]{0,6}调解")
_FEE = "(?:受理|诉讼|保全|公告|申请|上诉|邮寄送达)费"
_COSTS = re.compile(
    r"[^，。]{0,40}?(?:如|若|逾期|负有)[^。]{0,60}?(?:[未不]能?[按在依]|逾期|[未不]履行)[^。]{0,140}(?:迟延|延迟|加倍)"
    rf"|(?:(?![赔补]偿|[支给偿]付|返还|驳回|撤销|维持|变更)[^，。]){{0,30}}?(?:{_FEE}|案件费)"
    r"|(?:本案)?(?:鉴定|评估)费.{0,40}[负承]担|本案(?:不|免)予?[收交征]"
)
_NOTICE = re.compile(
    r"（?(?:(?:当事人|双方|[原被]告|各方)?[如若]果?(?:当事人|[原被]告|双方)?(?:不服|对本(?:判决|裁定)[^，]{0,4}不服)"
    r"|不服本(?:判决|裁定|决定)|案外人、当事人对本?裁定不服|被申请人如有异议"
    r"|本(?:判决|裁定|决定|案)书?(?:为|系|是|即为|实行)[^，。]{0,8}(?:终审|发生法律效力)"
    r"|本(?:裁定|决定|调解)书?[^。]{0,30}(?:法律效力|生效|立即执行|立即开始执行)[。，]"
    r"|本调解(?:书|协议)[^。]{0,40}效力|双方当事人一致同意[^。]{0,60}效力|特此通知)"
)
_CONFIRMED = re.compile(r"(?:上述|以上|该)(?:调解)?协议[^。]{0,60}(?:确认|效力)")
_APPENDIX = re.compile("附(?!带|加)[^。]{0,20}(?:法律|法条|条文|《)|附[：录]?$")
_STILL_RULING = re.compile(
    r"(?:[一二三四五六七八九十]{1,3}、|（[一二三四五六七八九十]{1,3}）)(?![一二三]审)|驳回|准许|撤销|维持"
    r"|被告人.{1,12}犯"
    r"|(?!如|若|[^。]*(?:受理费|诉讼费|保全费|公告费|鉴定费|预交|垫付|负担|迟延))由?[原被]告[^，]{0,40}"
    r"(?:支付|给付|赔偿|偿还|返还)"
)


class Opener(NamedTuple):
    end: int
    agreed: bool  # it opens a settlement


class Signature(NamedTuple):
    start: int
    end: int
    date: re.Match[str] | None


def signature_of(doc: NormalizedText, start: int) -> Signature | None:
    """The first one. What follows it is appended, be it another court's judgment."""
    if not (found := _SIGNATURE.search(doc.unquoted, start)):
        return None
    dated = _SIGNED.match(doc.unquoted, found.start())
    clerks = _CLERKS.match(doc.unquoted, dated.end() if dated else found.start())
    return Signature(found.start(), clerks.end() if clerks else found.end(), dated)


def last_opener(doc: NormalizedText, body: range, mediated: bool) -> Opener | None:
    """The last words that announce a decision. A settlement counts only if this court brought it about."""
    ruled: list[re.Match[str]] = []
    agreed: list[re.Match[str]] = []
    loose: list[re.Match[str]] = []  # without 如下
    opinion = doc.unquoted.rfind("本院认为", body.start, body.stop)
    for match in _OPENER.finditer(doc.unquoted, body.start, body.stop):
        before = doc.unquoted[max(match.start() - 60, body.start) : match.start()].rpartition("。")[2]
        if match["ruled"]:
            repeated = ruled and _IN_RULING.search(before) and not _BASIS.search(before)
            if not repeated and not _OF_ANOTHER.search(before):
                ruled.append(match)
        elif not match["agreed"]:
            founded = match[0].startswith("规定") and _CITES.search(before) and not _IN_RULING.search(before)
            (ruled if founded and ruled and ruled[-1].start() > opinion else loose).append(match)
        elif mediated or _MEDIATES.search(before):
            agreed.append(match)
    earlier = [match.start() for match in ruled] + ([] if mediated else [opinion])
    if agreed and agreed[-1].start() > max(earlier, default=-1):
        return Opener(agreed[-1].end(), True)
    if mediated:  # any decision in it is a lower court's
        return None
    if loose and (not ruled or ruled[-1].start() < opinion):
        ruled += [match for match in loose if match.start() > opinion][-1:]
    return Opener(ruled[-1].end(), False) if ruled else None


def _closing_name(sentence: str) -> SectionName | None:
    if _NOTICE.match(sentence):
        return "appeal_notice"
    if _CONFIRMED.match(sentence):
        return "reasoning"
    return "costs" if _COSTS.match(sentence) else None


def closing(doc: NormalizedText, place: range) -> Iterator[Turn]:
    """The sections of what follows the opener. Costs that stand among the ruling's items stay in the ruling."""
    pieces = [
        range(sentence.start + piece.start(), sentence.start + piece.end())
        for sentence in doc.sentences_in(place)
        for piece in re.finditer("[^；]+；?", doc.words(sentence))
    ]
    appended = next((n for n, piece in enumerate(pieces) if n and _APPENDIX.match(doc.words(piece))), len(pieces))
    names = [_closing_name(doc.words(piece)[:300]) for piece in pieces[:appended]]
    noticed = names.index("appeal_notice") if "appeal_notice" in names else len(names)
    items = [n for n, piece in enumerate(pieces[:noticed]) if _STILL_RULING.match(doc.words(piece))]
    state: SectionName = "ruling"
    yield Turn(place.start, state)
    for number in range(max([0, *items]) + 1, appended):
        if (name := names[number]) and name != state:
            yield Turn(pieces[number].start, state := name)
    yield from (Turn(piece.start, "appendix") for piece in pieces[appended:][:1])
