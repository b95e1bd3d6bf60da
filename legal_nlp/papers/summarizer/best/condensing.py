"""A civil judgment's clauses as summaries word them: parties by their roles, and set phrases shortened.

No rule changes a name, a cause, a figure or a negation, and no clause ends inside a number or a bracket.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.records import Party
from legal_nlp.papers.summarizer.units import LONGEST
from legal_nlp.text.sentences import whole_clauses, whole_numbers

_ROLES = ("原告", "被告")
_MOST_PARTIES = 200  # with more, every name stays
_PHRASES = {
    "判决如下[：:]": "判决：",
    "之规定": "的规定",
    "向本院提出诉讼请求": "提出诉讼请求",
    r"(?<![至到自从过])(?:于|在|限)本?判决书?(?:生效|发生法律效力)(?:之日起|之后|后|之日)?"
    r"[\d一二三四五六七八九十]{1,3}[日天]内": "",
    r"[（(](?:以?下简?称|简称)[^（()）]{1,40}[）)]": "",
    r"^\d[、.．](?!\d)": "",
    "经审理查明": "经查明",
    "原、被告": "原被告",
}
_ANNOUNCES = re.compile("(?:[：:]|(?:称|认为|查明|请求)[，,])$")
_ANSWERS = re.compile("本[院庭](?:依法)?(?:不予|予以)|不予|应予")
# A name is part of a longer one, or is somebody else's.
_GOES_ON = r"[某×ＸXx*＊甲乙丙丁戊]|\d(?![\d.,，年月万千百元%])|[^，。；、与和向的在]{0,8}(?:分公司|[分支]行|项目部)"
_SOMEONE_ELSE = "(?<![原被]告)(?<!证人)(?<!案外人)(?<!第三人)(?<![某×])"


class Clause(NamedTuple):
    span: range
    text: str  # reworded


class Roles:
    """Replaces a party's name by its role, if no other party has that role."""

    def __init__(self, parties: Sequence[Party]) -> None:
        names = [party.name for party in parties]
        self.of: dict[str, str] = {}
        for role in _ROLES if len(parties) <= _MOST_PARTIES else ():
            holders = [party for party in parties if role in party.role]
            if len(holders) == 1 and holders[0].role == role and names.count(holders[0].name) == 1:
                self.of[holders[0].name] = role
        # Longest first, so that another party's longer name is passed over whole.
        listed = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        self._named = re.compile(rf"(?:(?P<role>[原被]告)[：:]?|{_SOMEONE_ELSE})(?P<name>(?>{listed}))(?!{_GOES_ON})")

    def _role(self, named: re.Match[str]) -> str:
        role = self.of.get(named["name"])
        # Two characters alone may begin a stranger's name.
        is_party = named["role"] == role if named["role"] else len(named["name"]) > 2
        return role if role and is_party else named[0]

    def replace_names(self, clause: str) -> str:
        return self._named.sub(self._role, clause) if self.of else clause


def _clauses(text: str) -> list[range]:
    """Split a text into clauses. Words such as 被告辩称， stay with what they announce, and
    本院不予支持 with what it answers.
    """
    spans: list[range] = []
    before = ""
    for span in whole_clauses(text):
        words = text[span.start : span.stop]
        if not (stripped := words.strip()):
            continue
        span = span[len(words) - len(words.lstrip()) :][: len(stripped)]
        belongs = _ANNOUNCES.search(before[-4:]) or (before.endswith(("，", ",")) and _ANSWERS.match(stripped))
        if belongs and span.stop - spans[-1].start <= LONGEST:
            span = range(spans.pop().start, span.stop)
        while len(span) > 2 * LONGEST:  # with no punctuation
            spans.append(range(span.start, whole_numbers(text, span[:LONGEST]).stop))
            span = range(spans[-1].stop, span.stop)
        spans.append(span)
        before = stripped
    return spans


def condensed(judgment: ParsedJudgment) -> list[Clause]:
    """Return the judgment's clauses, each reworded."""
    text, fields, clauses = judgment.doc.source, judgment.fields(), []
    roles = Roles(fields.parties)
    sued = {party.role for party in fields.parties} == set(_ROLES) and (fields.cause or "").endswith("纠纷")
    cause_at = next((span.start for span in fields.places if span.field == "cause" and sued), -1)
    for span in _clauses(text):
        clause = roles.replace_names("".join(line.strip() for line in text[span.start : span.stop].split("\n")))
        if cause_at in span and re.search("纠纷一?案?[，,。]?$", clause):
            clause = f"原被告系{fields.cause}。"
        for phrase, shorter in _PHRASES.items():
            clause = re.sub(phrase, shorter, clause)
        if any(map(str.isalnum, clause)) and clause[:-1] not in _ROLES:
            clauses.append(Clause(span, clause))
    return clauses
