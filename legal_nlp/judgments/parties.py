"""The list of the parties, which follows the heading."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import Instance

_STAGE = (
    "原审|(?:一、)?原?[一二再]审|原|[本反]诉|共同|追加|第[一二三四五六七八九]"
    "|刑事|附带民事(?:公益)?(?:诉讼)?|附带诉讼|(?:民事|公益)诉讼"
)
_STANDING = (
    "[原被]告(?:人(?!民|[寿保][财保])|单位)?|第三人|被?(?:上诉|申诉)(?:人|单位)|被?申请(?:再审|执行|复议|追加|保全)?人"
    "|(?:公诉|抗诉|复议|赔偿义务|执行|支持起诉|申请)机关|被害人|自诉人|起诉人|被?反诉人|罪犯"
    "|被执行人|赔偿请求人|(?:复议|执行)申请人|异议人|案外人|利害关系人"
)
_PLAIN_ROLE = rf"(?:(?:{_STAGE})、?){{0,4}}(?:{_STANDING})"
ROLE = rf"{_PLAIN_ROLE}(?:[暨兼、]{_PLAIN_ROLE}|[暨兼](?:法定|诉讼)代[理表]人)?(?:（[^（）\n]{{1,50}}）)?"

_AFTER_NAME = "住所|住址|(?:委托|法定)(?:诉讼)?代[理表]人|(?:主要)?负责人|经营者|辩护人|曾?因涉嫌|曾?因犯|曾因|因本案"
_LETTER = (
    rf"(?:(?!{_AFTER_NAME}|(?:[原一二]审)?"
    r"(?:[原被]告|被?上诉人|第三人|附带民事|再审申请人|被申请人))[^，。；：（）、\n])"
)
# A bracket inside a name, as in 云杉（青禾）设备有限公司, belongs to it. One after it gives another name or a remark.
_INNER = rf"（(?!以下|下称|简称|[又曾原别绰化小自系即]|外号)[^，。；：（）\n]{{1,12}}）(?!男|女|系|于){_LETTER}"
_NAME = rf"{_LETTER}(?:{_LETTER}|{_INNER}|(?<=[A-Za-z.])，(?=[A-Za-z])){{0,90}}+(?:（(?:[^（）]{{2,4}}合伙|集团)）)?"
_ENTRY = re.compile(
    rf"(?P<role>{ROLE})(?:[一二三四五六七八九\d](?=：))?[：，]?\n?(?:自报名?)?(?P<names>{_NAME}(?:、{_NAME}){{0,30}})"
)
# A list that has lost its line breaks may have no punctuation either.
_ENTRY_START = re.compile(
    rf"(?<![^\n。；.，、])(?={ROLE})|(?<![审诉请被暨兼（])(?={ROLE}：)"
    r"|(?<![审诉被暨兼（系为是的与及和二两三四五六各列述上位名本案讼原对向因])(?=[原被]告|第三人|被?上诉人)"
)
_NOT_A_NAME = re.compile(
    r"^(?:之|系|均|在|因|共同|现|曾因|到案|[员职]工|职员|公司|单位|法务|经理|所在|本人|[父母]亲|丈夫|妻子"
    r"|[儿女][子儿]|亲属|提[出请]|建议|报送)"
    r"|[及与]其?$|代理|辩护|代表人|负责人|之[父母妻夫子女兄弟姐妹]|(?<!美)的"
    r"|[诉辩]称|\d年\d|到庭|纠纷|认为|犯.+罪|夫妇"
)
_REMARK = re.compile(
    r"(?<=..)(?:[男女]\d|系(?!统|列)|现住|户籍|统一社会|组织机构|身份证|地址|出生|于?\d{4}年)|(?<![a-zA-Z])\.$"
)


class Entry(NamedTuple):
    role: range
    name: range


def _name(written: str, following: str) -> str:
    """Less what a typist ran on after it. Empty, if the words are no party's name."""
    name = written[: remark.start()] if (remark := _REMARK.search(written)) else written
    if len(name) > 2 and name[-1] in "男女" and not re.match("，[男女]", following):
        name = name[:-1]
    represents = re.match("、?(?:委托|法定|辩护)", following) and re.search("(?:共同|诉讼|之|[二两])$", name)
    if re.fullmatch(".的.{1,2}", name) and re.match("，[男女]", following):  # a Yi name
        return name
    return "" if not re.match("..|[甲乙丙丁戊A-Z]", name) or represents or _NOT_A_NAME.search(name) else name


def entries(doc: NormalizedText, place: range) -> Iterator[Entry]:
    """Their lawyers, representatives and relatives are no parties. Two parties may have one masked name."""
    listed, names, introductions, reached = doc.text[place.start : place.stop], set(), set(), 0
    for start in _ENTRY_START.finditer(listed):
        if start.start() < reached or not (entry := _ENTRY.match(listed, start.start())):
            continue
        if re.search("(?:系|上[述列]|以上|[二两三四及])、$", listed[max(entry.start() - 3, 0) : entry.start()]):
            continue
        reached, at = entry.end(), entry.start("names")
        role = range(place.start + entry.start("role"), place.start + entry.end("role"))
        for written in entry["names"].split("、"):
            following = listed[at + len(written) : at + len(written) + 20]
            name = _name(written, following)
            introduced = name == written and re.match("[，。（；\n]|$", following)
            if name and (name not in names or introduced) and (entry["role"], name, following) not in introductions:
                names.add(name)
                introductions.add((entry["role"], name, following))
                yield Entry(role, range(place.start + at, place.start + at + len(name)))
            at += len(written) + 1


def instance_by_role(role: str) -> Instance | None:
    """What one party's role tells of the instance."""
    own = role.partition("（")[0]
    if own in ("再审申请人", "申请再审人", "申诉人"):
        return "再审"
    if own in ("上诉人", "上诉单位"):
        return "二审"
    return "一审" if own in ("原告", "公诉机关", "自诉人") and "审" not in role else None
