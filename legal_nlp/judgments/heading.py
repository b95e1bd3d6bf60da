"""A judgment's first lines: the court, the type of document and the case number."""

import re
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parties import ROLE
from legal_nlp.judgments.records import Instance

REACH = 3000  # characters, since a saved web page has its menus first

_PLACE_NAME = r"(?:(?![书案网]|审理|不服)(?:[^\W\d_]|×))"
COURT = rf"{_PLACE_NAME}{{2,32}}?法院(?:{_PLACE_NAME}{{2,14}}?分院|赔偿委员会)?"
CASE_NUMBER = (
    r"[（〔\[［【﹝][\dXx×]{4}[）〕\]］】﹞][^，。；：\n号]{1,30}?[\dXx×*一二三四五六七八九十]号"
    r"(?:之[一二三四五六七八九十]{1,3}|-\d{1,2})?"
)
_FIELD = "刑事附带民事(?:公益诉讼)?|行政附带民事|行政赔偿|国家赔偿|司法救助|民事|刑事|行政|执行|赔偿"
_TYPE = rf"(?:{_FIELD})?(?:判决书|裁定书|调解书|决定书)|(?:驳回(?:申诉|再审申请))?通知书|支付令"
_NEXT = rf"(?=[\n、]|$|[^，。\n]{{1,8}}字第|{CASE_NUMBER}|{ROLE}|案号)"
_ALONE = r"(?:^|(?<=[\n书案网、）\d，/>]))"

_COURT_AND_TYPE = re.compile(rf"{_ALONE}(?P<court>{COURT})[\n、]?(?P<type>{_TYPE}){_NEXT}")
_COURT_LINE = re.compile(rf"(?:{_ALONE}|(?<=法院：))({COURT}){_NEXT}")
_TYPE_LINE = re.compile(rf"({_TYPE}){_NEXT}")
_OWN_NUMBER = re.compile(rf"(?:^|(?<=[\n书令、：])|(?<=案号)|(?<=法院))({CASE_NUMBER})(?![民刑行执].{{0,6}}[判裁调])")
_FIRST_PARTY = re.compile(rf"(?:^|(?<=[\n号书、]))(?:{ROLE})(?![^\n。，]{{0,120}}(?:{_TYPE}))")
_STRAY_WORD = re.compile(r"(\S{2,8})(?<![省市区县州盟旗国团])\s+(?=\S{2,3}省|\S{2,5}自治区|(?:北京|上海|天津|重庆)市)")
_INSTANCES: list[tuple[str, Instance]] = [("再", "再审"), ("初", "一审"), ("终", "二审"), ("[申监提抗]", "再审")]


class Heading(NamedTuple):
    end: int
    court: range | None
    type: range | None
    case_number: range | None


def _place(match: re.Match[str] | None, group: int | str = 1) -> range | None:
    return range(*match.span(group)) if match else None


def _court(doc: NormalizedText, place: range | None) -> range | None:
    """Less a word that stands apart before the province, such as a typist's 终稿."""
    if place and (stray := _STRAY_WORD.match(doc.verbatim(place))):
        return place[len(stray[1]) :]
    return place


def _prose_start(text: str, start: int) -> int:
    """The first party, or the line with the first full stop."""
    stop = text.find("。", start, start + REACH)
    stop = min(len(text), start + REACH) if stop < 0 else stop
    line = max(text.rfind("\n", start, stop) + 1, start)
    party = _FIRST_PARTY.search(text, start, stop)
    if party:
        return party.start()
    number = _OWN_NUMBER.match(text, line + text.startswith("、", line))  # with no line break after it
    return number.end() if number else line


def heading_of(doc: NormalizedText) -> Heading:
    text = doc.text
    if both := _COURT_AND_TYPE.search(text, 0, REACH):
        end = _prose_start(text, both.end())
        number = _OWN_NUMBER.search(text, both.end(), end) or _OWN_NUMBER.search(text, 0, both.start())
        return Heading(end, _court(doc, _place(both, "court")), _place(both, "type"), _place(number))
    end = _prose_start(text, 0)
    kinds = list(_TYPE_LINE.finditer(text, 0, end))
    court, number = _COURT_LINE.search(text, 0, end), _OWN_NUMBER.search(text, 0, end)
    return Heading(end, _court(doc, _place(court)), _place(kinds[-1] if kinds else None), _place(number))


def instance_of(case_number: str) -> Instance | None:
    """By the characters that the Supreme People's Court prescribes. Enforcement and the like have none."""
    if re.search("执|赔|破|辖(?!终)", case_number) and not re.search("[行民]赔?[初终再申]", case_number):
        return None
    return next((instance for mark, instance in _INSTANCES if re.search(mark, case_number)), None)
