"""Answer a question from a judgment's fields, or say where a model should look."""

import re
from collections.abc import Sequence
from typing import get_args

from legal_nlp.judgments.fields import FIELDS
from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.questions.decision_answers import answer_about_decision
from legal_nlp.judgments.questions.decision_topics import decision_query
from legal_nlp.judgments.questions.field_answer import FieldAnswer, answer_at
from legal_nlp.judgments.questions.topics import topic_of
from legal_nlp.judgments.records import Fields, Instance, Party, SectionName, Sum, Term
from legal_nlp.judgments.rules.fragments import ROLE

_BEFORE_ROLE = "(?:原审|[一二]审|原|本诉|共同|追加|刑事|第[一二三四五六七八九])*"
_ROLE_WORDS = {"原告": "原告人?|自诉人|起诉人", "被告": "被告(?:人|单位)?", "申请人": "(?:再审)?申请(?:再审|执行)?人"}
_JOINED = rf"(?:（[^（）]{{0,40}}）)?(?:[、，和及与]|以及)(?:{ROLE})?"

_HOW_MUCH = re.compile("多少|几[年个天元万]|多[久长]|[金数]额|刑期|[什何啥].?刑")
_ANOTHER_CASE = re.compile(
    r"曾|原审|原判|[一二]审|[另同]案|前[科罪案]|[此之以]前|原来|判[处决]?过|改判前|生效判决|上次|仲裁|局|\d{4}|号"
)
_ASKED_FOR = re.compile("请求|诉请|诉求|主张|要求|索赔")
_CLAIMED = re.compile(
    "原告方?(?:起诉|诉讼)?(?:请求|诉请|诉求|要求|索赔)(?!.*(?:支持|获|得到|认定|判了|最[终后]|变更|增加))"
)
_PROPOSED = re.compile("(?:请求|要求|申请)法院|建议|希望|想(?!知道|问|了解)|认为|应.?判|可以?判|最[高低多少]")
_ORDERED = re.compile("(?<![审评谈研])判(?!断|决书|文书|决?[中里前后时])|裁定(?![书中里前后时])")
_NOT_AWARDED = re.compile("生效|上诉(?![费人])|冻结|查封|羁押")
_UPHELD = re.compile("法院.*(?:支持|认定|酌定|确定)|获.?支持|得到支持")
# A ruling gives the total, and the reasons give its parts.
_ITEMISED = re.compile("误工|护理|医[疗药]|营养|交通费|伙食|[残伤][疾残]|抚慰|丧葬|生活费|损失|比例|责任|算|依据|认定")
_COSTS = re.compile("受理费|诉讼费|上诉费|保全费|公告费|鉴定费|案件费")
_OWN_WORDS: tuple[SectionName, ...] = ("facts", "reasoning", "ruling", "costs")


def _has_role(written: str, role: str) -> bool:
    return bool(re.fullmatch(f"{_BEFORE_ROLE}(?:{_ROLE_WORDS.get(role, role)})", written))


def _parties(parties: Sequence[Party], role: str) -> list[Party]:
    """Return those who have the role in this court or below or, failing that, in a joined civil suit."""
    if role == "当事人":
        return list(parties)
    roles = {party: re.split("[（）、，暨兼]", party.role) for party in parties}
    direct = [party for party in parties if any(_has_role(written, role) for written in roles[party])]
    joined = re.compile(".*附带民事(?:公益)?(?:诉讼)?")
    return direct or [party for party in parties if any(_has_role(joined.sub("", own), role) for own in roles[party])]


def _together(text: str, spans: Sequence[range]) -> range:
    """Return a list of just these names if the text has one, or else the span from the first to the last."""
    names = list(dict.fromkeys(text[span.start : span.stop] for span in spans))
    if len(names) == len(spans) > 1 and (listed := re.search(_JOINED.join(map(re.escape, names)), text)):
        return range(*listed.span())
    return range(spans[0].start, spans[-1].stop)


def asks_for_field(question: str) -> bool:
    """Return whether the fields may answer the question, whatever the judgment."""
    instances = (None, *get_args(Instance))
    return any(topic_of(question, instance) or decision_query(question, instance) for instance in instances)


def answer_in(judgment: ParsedJudgment, fields: Fields, question: str) -> FieldAnswer | None:
    """Return the answer that the fields give, or None if the question is one for a model."""
    topic, doc = topic_of(question, fields.instance), judgment.doc
    if not topic:
        return answer_about_decision(judgment, fields, question)
    if topic == "ruling":
        whole = [range(fields.ruling.start, fields.ruling.end)] if fields.ruling else []
        return FieldAnswer("span", "ruling", whole, whole) if whole else None
    if topic == "charge" and not (fields.cause or "").endswith("罪"):
        return FieldAnswer("unanswerable", "cause") if fields.cause else None
    name = "cause" if topic == "charge" else topic
    if name in FIELDS:
        spans = [range(place.start, place.end) for place in fields.places if place.field == name]
        return answer_at(doc, name, [_together(doc.source, spans)]) if spans else None
    spans = [range(party.start, party.end) for party in _parties(fields.parties, topic)]
    return answer_at(doc, "parties", [_together(doc.source, spans)] if spans else []) if fields.parties else None


def _sections_for(question: str) -> tuple[SectionName, ...]:
    if not _HOW_MUCH.search(question) or any(pattern.search(question) for pattern in (_ANOTHER_CASE, _PROPOSED)):
        return ()
    if _UPHELD.search(question):
        return _OWN_WORDS
    if _ASKED_FOR.search(question) or _NOT_AWARDED.search(question) or not _ORDERED.search(question):
        return ()
    if _ITEMISED.search(question):
        return _OWN_WORDS
    return ("ruling", "costs") if _COSTS.search(question) else ("ruling",)


def where_to_read(fields: Fields, question: str) -> range | None:
    """Return the part of the judgment in which a model should look, or None for all of it.

    How much the court awarded is read in the court's own words, and how much the plaintiff claimed is read in the
    claim, since each has other sums.
    """
    claims = [range(section.start, section.end) for section in fields.sections if section.name == "claims"]
    if len(claims) == 1 and fields.instance == "一审" and _CLAIMED.match(question) and _HOW_MUCH.search(question):
        return claims[0]
    names = _sections_for(question)
    if not (names and fields.ruling):
        return None
    last = max(i for i, section in enumerate(fields.sections) if section.name in names)
    gaps = [i + 1 for i, section in enumerate(fields.sections[:last]) if section.name not in names]
    return range(fields.sections[max(gaps, default=0)].start, fields.sections[last].end)


def is_set_aside(fields: Fields, span: range) -> bool:
    """Return whether the span has a sum or a term that the ruling repeats only to quash, change or refuse."""
    items = fields.ruling.items if fields.ruling else []
    figures: list[Sum | Term] = [figure for item in items for listed in (item.sums, item.terms) for figure in listed]
    return any(figure.set_aside and figure.start < span.stop and span.start < figure.end for figure in figures)
