"""The list of the parties, which follows the heading."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from legal_nlp.judgments.page import Page
from legal_nlp.judgments.records import Instance

_STAGE = (
    "原审|原一审|原二审|[一二再]审|原|[本反]诉|刑事|附带民事(?:公益)?(?:诉讼)?|附带诉讼|民事诉讼|公益诉讼|共同|追加"
    "|第[一二三四五六七八九]"
)
_PLAIN_ROLE = (
    rf"(?:{_STAGE}){{0,4}}"
    "(?:被?申请(?:再审|执行|复议|追加|保全)?人|被?上诉(?:人|单位)|被?申诉(?:人|单位)"
    "|[原被]告(?:人(?!民|[寿保][财保])|单位)?|第三人|被执行人|被害人"
    "|(?:公诉|抗诉|[复]议|赔偿义务|执行|支持起诉|申请)机关|自诉人|起诉人|反诉人|被反诉人|赔偿请求人"
    "|(?:复议|执行)申请人|异议人|案外人|利害关系人|罪犯)"
)
ROLE = rf"{_PLAIN_ROLE}(?:[暨兼、]{_PLAIN_ROLE})?(?:（[^（）\n]{{1,50}}）)?"
# A bracket inside a name, as in 云杉（青禾）设备有限公司, belongs to it. One after it gives another name or a remark.
_LETTER = (
    r"(?:(?!住所|住址|(?:委托|法定)(?:诉讼)?代[理表]人|辩护人|[原被]告|被?上诉人|因涉嫌|因犯"
    r"|因本案)[^，。；：（）、\n])"
)
_INNER = rf"（(?!以下|下称|简称|[又曾原别绰化小自系即]|外号)[^，。；：（）\n]{{1,12}}）(?!男|女|系|于){_LETTER}"
_NAME = (
    rf"{_LETTER}(?:{_LETTER}|{_INNER}|(?<=[A-Za-z.])，(?= ?[A-Za-z])){{0,90}}+"
    r"(?:（(?:有限|特殊普通|普通)合伙）|（集团）)?"
)
_ENTRY = re.compile(
    rf"(?P<role>{ROLE})(?:[一二三四五六七八九\d](?=：))?[：，]?\n?(?P<names>{_NAME}(?:、{_NAME}){{0,30}})"
)
_ENTRY_START = re.compile(rf"(?:^|(?<=[；\n。])|(?={ROLE}：)(?<![审诉请被暨兼、（]))(?={ROLE})")
_NOT_A_NAME = re.compile(
    r"^(?:的|之|系|均|于|在|因|共同|自|现|曾?因|到案|[及与和]其?$)|代理|辩护|代表人|负责人|之[父母妻夫子女兄弟姐妹]"
    r"|的|[诉辩]称|\d年\d|到庭|纠纷"
)
_REMARK = re.compile(
    r"(?<=..)(?:[男女]$|[男女]\d|(?:系|现住|户籍|统一社会|组织机构|身份证|地址|出生|\d{4}年))|[.,]$(?<![a-zA-Z].)"
)


class Entry(NamedTuple):
    role: range
    name: range


def entries(page: Page, place: range) -> Iterator[Entry]:
    """Their lawyers, representatives and relatives are no parties."""
    listed, seen, reached = page.text[place.start : place.stop], set(), 0
    for start in _ENTRY_START.finditer(listed):
        if start.start() < reached or not (entry := _ENTRY.match(listed, start.start())):
            continue
        reached, at = entry.end(), place.start + entry.start("names")
        if "代理人" in entry["role"] and "（" not in entry["role"]:
            continue
        followed = listed[entry.end() : entry.end() + 4]
        for name in entry["names"].split("、"):
            own = name[: remark.start()] if (remark := _REMARK.search(name)) else name
            represents = re.match("委托|法定|辩护", followed) and re.search("(?:共同|的|之|[二三四两])$", name)
            if len(own) > 1 and not _NOT_A_NAME.search(own) and not represents and (entry["role"], own) not in seen:
                seen.add((entry["role"], own))
                role = range(place.start + entry.start("role"), place.start + entry.end("role"))
                yield Entry(role, range(at, at + len(own)))
            at += len(name) + 1


def instance_by_role(role: str) -> Instance | None:
    """What one party's role tells of the instance."""
    own = role.partition("（")[0]
    if re.fullmatch("再审申请人|申请再审人|申诉人", own):
        return "再审"
    if own in ("上诉人", "上诉单位"):
        return "二审"
    return "一审" if own in ("原告", "公诉机关", "自诉人") and "审" not in role else None
