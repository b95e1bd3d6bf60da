"""Guiding cases and those of the People's Court Case Library, which an editor has set under headings."""

import re
from collections.abc import Iterator

from legal_nlp.judgments.heading import CASE_NUMBER, COURT, instance_of
from legal_nlp.judgments.layout import Layout
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.records import SectionName
from legal_nlp.judgments.voices import Turn, turns
from legal_nlp.text.numerals import DATE, YEAR

_HEADINGS: dict[str, SectionName] = {
    **dict.fromkeys(
        ["裁判要点", "裁判要旨", "裁判摘要", "执行实施要点", "执行要点", "执行要旨", "典型意义"], "headnote"
    ),
    **dict.fromkeys(["基本案情", "简要案情"], "facts"),
    **dict.fromkeys(["裁判结果", "执行结果", "处理结果", "调解结果"], "ruling"),
    **dict.fromkeys(["裁判理由", "执行理由"], "reasoning"),
    **dict.fromkeys(["相关法条", "关联索引"], "appendix"),
}
_HEADING = re.compile(
    rf"(?:(?<![^\n。）条款项】])(?:[（一二三四五六、）]{{2,3}})?|[【\[]|(?=裁判要点|基本案情)(?<![的案，]))"
    rf"({'|'.join(_HEADINGS)})(?![，。的是为如])[】\]]?：?"
)
_DECISION = re.compile(
    rf"(?:(?<![^\n。，；])(?:{YEAR}年[\d月日]{{0,6}}，?)?(?:[一二再]审法院)?(?P<court>{COURT})[^，。：]{{0,50}}?"
    r"(?:日，)?)?"
    rf"(?:(?:作出|以)(?P<number>{CASE_NUMBER})?)?(?:刑事附带民事(?:公益诉讼)?|行政赔偿|民事|刑事|行政|执行|国家赔偿)?"
    r"(?:判决|裁定|调解|决定)书?(?:[：，]\n?|(?=驳回|维持))"
)
_TITLE = re.compile(r"(?<![^\n号\d：])[^\n：\d][^\n：]{3,80}?案(?=[\n—（]|关键词|$)")
_DATE = re.compile(DATE)
_AFTERWARDS = re.compile(
    r"(?<![^\n。])[^。\n]{0,12}"
    r"(?:宣判后|判决后|(?:判决|裁定)(?:作出|送达|生效)后，|[已现]发生法律效力|已生效|[已均]未?提?[出起]?上诉)"
)


def _is_decision(match: re.Match[str]) -> bool:
    """As opposed to the mention of one, as in 不服某法院判决，提起上诉."""
    mentions = re.search("不服|撤销|维持|依据|根据|执行(?!裁定)|对", match[0]) and not re.search("作出|日以", match[0])
    before = match.string[max(match.start() - 30, 0) : match.start()].rpartition("。")[2]
    return bool(match["court"] or (match["number"] and not re.search("撤销|维持|不服", before))) and not mentions


def _decided(doc: NormalizedText, place: range, layout: Layout, otherwise: SectionName) -> Iterator[Turn]:
    """The report tells of each court in turn. The last decision is the ruling."""
    decisions = [each for each in _DECISION.finditer(doc.unquoted, place.start, place.stop) if _is_decision(each)]
    if not decisions:
        yield Turn(place.start, otherwise)
        return
    last = decisions[-1]
    yield Turn(place.start, "procedure" if otherwise == "ruling" else otherwise)
    reviewed = re.search("[上抗申]诉|再审|复议|复核|提审", doc.unquoted[place.start : last.end()])
    if reviewed and (len(decisions) > 1 or otherwise == "ruling"):
        first = doc.sentence_at(decisions[0].start()).start if len(decisions) > 1 else place.start
        yield Turn(max(first, place.start), "lower_court")
    yield Turn(last.start(), "procedure")
    yield Turn(last.end(), "ruling")
    if afterwards := _AFTERWARDS.search(doc.unquoted, last.end() + 1, place.stop):
        yield Turn(afterwards.start(), "procedure")
    layout.court = range(*last.span("court")) if last["court"] else None
    layout.date = _DATE.search(doc.unquoted, last.start(), last.end())
    if last["number"]:
        layout.case_number = range(*last.span("number"))
        layout.instance = (instance, layout.case_number) if (instance := instance_of(last["number"])) else None


def published_layout(doc: NormalizedText) -> Layout | None:
    """None for any other document."""
    headings: dict[SectionName, re.Match[str]] = {}
    for match in _HEADING.finditer(doc.unquoted):
        headings.setdefault(_HEADINGS[match[1]], match)
    if "facts" not in headings or not headings.keys() & {"ruling", "reasoning"}:
        return None
    if "本院认为" in doc.unquoted[: headings["facts"].start()]:
        return None
    layout = Layout([Turn(0, "heading")], published=True)
    ends = [*(match.start() for match in headings.values()), len(doc.text)][1:]
    for (name, match), end in zip(headings.items(), ends, strict=True):
        place = range(match.end(), end)
        layout.turns.append(Turn(match.start(), "procedure" if name == "ruling" else name))
        if name == "ruling":
            layout.turns += _decided(doc, place, layout, name)
        elif name == "facts":
            decided = [] if "ruling" in headings else list(_decided(doc, place, layout, name))[1:]
            told = range(place.start, decided[0].start if decided else end)
            layout.turns += [*turns(doc, told, "一审", name), *decided]
    kind = re.search("指导性?案例", doc.unquoted[: layout.turns[1].start])
    layout.type = range(*kind.span()) if kind else None
    title = _TITLE.search(doc.text, 0, layout.turns[1].start)
    layout.title = range(*title.span()) if title else None
    return layout
