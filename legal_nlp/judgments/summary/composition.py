"""Put a summary together: the case from its fields, the selected excerpts, and the whole ruling."""

from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.records import Fields, Label, Outcome, Part, Party
from legal_nlp.judgments.rules.outcome import RETRIAL_ORDERED
from legal_nlp.judgments.summary.selection import Draft, Selector

CAPTIONS: dict[Label, str] = {
    "case": "【案件】",
    "lower_court": "【原审裁判】",
    "claim": "【诉方主张】",
    "defence": "【辩方意见】",
    "finding": "【法院认定】",
    "ruling": "【裁判结果】",
    "other": "",
}
AGREEMENT_CAPTION = "【调解协议】"
OUTCOMES: dict[Outcome, str] = {
    "granted": "支持诉请",
    "partly_granted": "部分支持诉请",
    "dismissed": "驳回",
    "withdrawn": "撤诉",
    "settled": "调解",
    "convicted": "有罪",
    "acquitted": "无罪",
    "affirmed": "维持原裁判",
    "changed": "撤销或变更原裁判",
    "remanded": "发回或指令审理",
    "refused": "驳回申请",
}
APPROVAL_OUTCOMES: dict[Outcome, str] = {"affirmed": "核准", "refused": "不予核准"}  # of a sentence that needs approval
MIN_BUDGET, MAX_BUDGET = 340, 480  # characters besides the ruling: a longer judgment gets more
PARTIES_BUDGET = 70  # characters for their names
MAX_ROLES, MAX_CAUSES = 4, 6


class Composition(NamedTuple):
    """A summary, and where it comes from."""

    text: str  # all the parts, each on a new line after its caption
    parts: list[Part]
    spans: list[range]  # in the document, of what it was made from


def _sides(parties: list[Party]) -> tuple[str, list[Party]]:
    """Return the parties listed by role, as far as they fit, and those that are listed."""
    by_role: dict[str, list[Party]] = {}
    for party in parties:
        by_role.setdefault(party.role, []).append(party)
    sides, listed = [], []
    for role, members in islice(by_role.items(), MAX_ROLES):
        budget, shown = PARTIES_BUDGET // min(len(by_role), MAX_ROLES), members[:1]
        for party in members[1:]:
            if sum(len(member.name) for member in (*shown, party)) > budget:
                break
            shown.append(party)
        names = "、".join(party.name for party in shown)
        sides.append(f"{role}：{names}等" if len(shown) < len(members) else f"{role}：{names}")
        listed += shown
    if len(by_role) > MAX_ROLES:
        sides.append("等")
    return "；".join(sides), listed


def _cause(cause: str) -> str:
    causes = cause.split("罪、")
    return cause if len(causes) <= MAX_CAUSES else "罪、".join(causes[:MAX_CAUSES]) + "罪等"


def _date(fields: Fields) -> str | None:
    if fields.date:
        return f"{fields.date.year}年{fields.date.month}月{fields.date.day}日"
    return f"{fields.year}年" if fields.year else None


def _outcome(parsed: ParsedJudgment, fields: Fields) -> str | None:
    ruling = parsed.doc.words(parsed.ruling or range(0))
    if fields.outcome == "other" and RETRIAL_ORDERED.find(ruling):
        return "决定再审"
    outcomes = OUTCOMES | APPROVAL_OUTCOMES if "核准" in ruling[:4] else OUTCOMES
    return outcomes.get(fields.outcome) if fields.outcome else None


def _case(parsed: ParsedJudgment, fields: Fields) -> tuple[str, list[range]]:
    """Return the part that is written from the fields, and the spans of the document that they were read at."""
    doc, title = parsed.doc, parsed.layout.title
    sides, listed = _sides(fields.parties)
    details = {
        "案由": fields.cause and _cause(fields.cause),
        "裁判日期": _date(fields),
        "结果": _outcome(parsed, fields),
    }
    sentences = [
        doc.written(title) if title else "",
        "".join(filter(None, [fields.court, fields.case_number, None if parsed.layout.published else fields.type])),
        sides,
        *(f"{name}：{value}" for name, value in details.items() if value),
    ]
    spans = [range(place.start, place.end) for place in fields.places if place.field != "instance"]
    spans += [range(party.start, party.end) for party in listed]
    if title:
        spans.append(range(*doc.locate(title)))
    return "".join(f"{sentence}。" for sentence in sentences if sentence), spans


def _is_abstractive(draft: Draft, source: str) -> bool:
    """Return whether the model wrote in its own words, rather than choosing among the document's."""
    opening, drawn_on = draft.text[:2000], "".join(source[span.start : span.stop] for span in draft.spans)
    return LCSseq.similarity(opening, drawn_on[:20_000]) < 0.7 * len(opening)


def _disjoint(spans: list[range]) -> list[range]:
    """Return the spans in order, with those that overlap or touch joined."""
    runs: list[range] = []
    for span in sorted(spans, key=lambda span: span.start):
        if runs and span.start <= runs[-1].stop:
            runs[-1] = range(runs[-1].start, max(runs[-1].stop, span.stop))
        else:
            runs.append(span)
    return runs


def compose(parsed: ParsedJudgment, draft: Draft) -> Composition:
    """Return the summary of a judgment, guided by a model's draft. The ruling is always whole and verbatim."""
    doc, fields = parsed.doc, parsed.fields()
    selector = Selector(parsed, fields, draft)
    case, spans = _case(parsed, fields)
    excerpts = selector.parts(min(MIN_BUDGET + len(doc.source) // 25, MAX_BUDGET) - len(case))
    if not excerpts and not parsed.ruling:
        sentences = [] if _is_abstractive(draft, doc.source) else selector.sentences(MAX_BUDGET)
        if not sentences:
            return Composition(draft.text, [Part("other", draft.text)], draft.spans)
        excerpts = {"other": sentences}
    parts = [Part("case", case)] if case else []
    parts += [Part(label, selector.excerpter.text(runs)) for label, runs in excerpts.items()]
    quoted = [run for runs in excerpts.values() for run in runs]
    if parsed.ruling:
        parts.append(Part("ruling", doc.verbatim(parsed.ruling)))
        quoted.append(parsed.ruling)
    spans += [range(*doc.locate(run)) for run in selector.excerpter.merged(quoted)]
    captions = CAPTIONS | {"ruling": AGREEMENT_CAPTION} if parsed.layout.settled else CAPTIONS
    return Composition("\n".join(captions[part.label] + part.text for part in parts), parts, _disjoint(spans))
