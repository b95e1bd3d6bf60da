"""The parts of a summary, put together: the case from its fields, the chosen passages, and the whole ruling."""

from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from legal_nlp.judgments.parser import ParsedJudgment
from legal_nlp.judgments.records import Label, Part
from legal_nlp.judgments.summary.choosing import Chooser, Draft

CAPTIONS: dict[Label, str] = {
    "case": "【案件】",
    "lower_court": "【原审裁判】",
    "claim": "【诉方主张】",
    "defence": "【辩方意见】",
    "finding": "【法院认定】",
    "ruling": "【裁判结果】",
    "other": "",
}
AGREEMENT = "【调解协议】"
SHORTEST, LONGEST = 340, 480  # characters besides the ruling: a longer judgment gets more
PARTIES = 70  # characters for their names
ROLES, CHARGES = 4, 6  # the most that are listed


class Composed(NamedTuple):
    text: str  # all the parts, each on a new line after its caption
    parts: list[Part]
    places: list[range]  # in the document, of what it was made from


def _case(judgment: ParsedJudgment) -> tuple[str, list[range]]:
    """Put together from the fields, with the places that they stand at."""
    doc, layout, causes = judgment.doc, judgment.layout, judgment.cause[:CHARGES]
    title = [layout.title] if layout.title else []
    heading = [
        place for place in (layout.court, layout.case_number, None if layout.published else layout.type) if place
    ]
    by_role: dict[str, list[range]] = {}
    for party in layout.parties:
        by_role.setdefault(doc.written(party.role), []).append(party.name)
    sides, used = [], [*title, *heading, *causes]
    for role, names in islice(by_role.items(), ROLES):
        room = PARTIES // min(len(by_role), ROLES)
        shown = names[:1] + [name for n, name in enumerate(names[1:9], 2) if sum(map(len, names[:n])) <= room]
        sides.append(f"{role}：{'、'.join(map(doc.written, shown))}{'等' * (len(shown) < len(names))}")
        used += shown
    sentences = [
        *map(doc.written, title),
        "".join(map(doc.written, heading)),
        "；".join(sides) + "；等" * (len(by_role) > ROLES),
        "案由：" * bool(causes) + "、".join(map(doc.written, causes)) + "等" * (len(judgment.cause) > CHARGES),
    ]
    return "".join(f"{sentence}。" for sentence in sentences if sentence), used


def _in_own_words(draft: Draft, source: str) -> bool:
    """As a generator writes, where other models choose among the document's words."""
    opening, drawn_on = draft.text[:2000], "".join(source[place.start : place.stop] for place in draft.places)
    return LCSseq.similarity(opening, drawn_on[:20_000]) < 0.7 * len(opening)


def compose(judgment: ParsedJudgment, draft: Draft) -> Composed:
    """The ruling is whole and verbatim, whatever the model made of it."""
    doc, chooser = judgment.doc, Chooser(judgment, draft)
    case, used = _case(judgment)
    passages = chooser.parts(min(SHORTEST + len(doc.source) // 25, LONGEST) - len(case))
    if not passages and not judgment.ruling:
        if _in_own_words(draft, doc.source) or not (sentences := chooser.sentences(LONGEST)):
            return Composed(draft.text, [Part("other", draft.text)], draft.places)
        passages = {"other": sentences}
    parts = [Part("case", case)] if case else []
    parts += [Part(label, chooser.quoter.text(runs)) for label, runs in passages.items()]
    used += [run for runs in passages.values() for run in runs]
    if judgment.ruling:
        parts.append(Part("ruling", doc.verbatim(judgment.ruling)))
        used.append(judgment.ruling)
    captions = CAPTIONS | {"ruling": AGREEMENT} if judgment.layout.settled else CAPTIONS
    text = "\n".join(captions[part.label] + part.text for part in parts)
    return Composed(text, parts, [range(*doc.locate(run)) for run in chooser.quoter.merged(used)])
