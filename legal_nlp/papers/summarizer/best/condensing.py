"""A civil judgment's clauses as summaries word them: parties by their roles, and set phrases shortened.

No rule adds or changes a figure.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from legal_nlp.papers.summarizer.units import LONGEST, units

_PARTY = re.compile(
    r"(?<![^。，；\s])(原告|被告)(?:（[^（）]{1,12}）)?[：:]?\s*([^\s，,。；：:（(、]{2,30})(?=[，,。（(]|$)", re.M
)
_NO_NAME = re.compile("[原被]告|纠纷|诉|辩|称|未|到庭|请求|提[出交供]")
_OPENING = re.compile(r"诉称|诉讼请求|纠纷|审理")  # the parties are listed before any of these
_CAUSES = "民间借贷|借款合同|租赁合同|劳动合同|劳务合同|买卖合同|侵权责任|继承|离婚|合同"
_PHRASES = {
    rf"^.*?({_CAUSES})纠纷一案[，,。]?$": r"原被告系\1纠纷。",
    "判决如下[：:]": "判决：",
    "之规定": "的规定",
    "向本院提出诉讼请求": "提出诉讼请求",
    r"(?:于|在|自)?本?判决书?(?:生效|发生法律效力)(?:之日起|之后|后|之日)?[\d一二三四五六七八九十]{1,3}[日天]内": "",
    r"（(?![一二三四五六七八九十\d]+）)[^（）]{1,60}）": "",
    r"^\d[、.．](?!\d)": "",
    "经审理查明": "经查明",
    "原、被告": "原被告",
}


class Clause(NamedTuple):
    place: range
    text: str  # reworded


def sole_parties(text: str) -> dict[str, str]:
    """By name, the role of each party that has its role to itself. Among several, a name still says who is meant."""
    opening, names = _OPENING.search(text), defaultdict(set)
    for role, name in _PARTY.findall(text[: opening.start()] if opening else ""):
        if not _NO_NAME.search(name):
            names[role].add(name)
    sole = {name: role for role, own in names.items() if len(own) == 1 for name in own}
    return {
        name: role
        for name, role in sole.items()
        if not re.search(f"{re.escape(name)}、(?![原被]告)|[二三两]{role}", text)
    }


def _clauses(text: str) -> list[range]:
    """Courts break the line after 判决如下： and the like, and the data sets don't. So a colon ends no clause."""
    places: list[range] = []
    for place in units(text, "clause"):
        announced = places and text[places[-1][-1]] in "：:" and len(places[-1]) + len(place) <= LONGEST
        places.append(range(places.pop().start, place.stop) if announced else place)
    return places


def condensed(text: str) -> list[Clause]:
    roles, found = sole_parties(text), []
    for place in _clauses(text):
        clause = "".join(line.strip() for line in text[place.start : place.stop].split("\n"))
        for name, role in roles.items():
            clause = re.sub(f"(?:{role}[：:]?)?{re.escape(name)}", role, clause)
        for phrase, shorter in _PHRASES.items():
            clause = re.sub(phrase, shorter, clause)
        if any(map(str.isalnum, clause)) and clause[:-1] not in ("原告", "被告"):
            found.append(Clause(place, clause))
    return found
