"""The sections of a judgment as a court issues it."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from legal_nlp.judgments.ending import Opener, closing, last_opener, signature_of
from legal_nlp.judgments.heading import heading_of, instance_of
from legal_nlp.judgments.normalize import NormalizedText
from legal_nlp.judgments.parties import ROLE, Entry, entries, instance_by_role
from legal_nlp.judgments.records import Instance, SectionName
from legal_nlp.judgments.rules.triggers import OPENING, trigger_of
from legal_nlp.judgments.voices import Turn, turns

LONGEST_TITLE = 200  # characters

_PROCEDURE = re.compile(
    r"[一两二]案|纠纷案?[，。]|提起公诉|起诉书|向本院(?:提|申|起诉|递交)|本院[^。]{0,30}(?:受理|立案|收到)"
    r"|审[理查]终结|诉至本院"
)
_CUSTODY = re.compile("拘留|逮捕|取保候审|监视居住|羁押|释放|判处|抓获|服刑")
_SURELY_PROCEDURE = re.compile("提起公诉|起诉书|指控|一案，|本院[^。]{0,30}受理|上诉[。，]")
_INTRODUCES = re.compile(
    rf"{ROLE}(?:：|[^，：]{{2,40}}(?:，(?:男|女|住|.族|[曾又]|\d{{4}}年.{{2,7}}生)|[原被]告：|法定代表人|。))"
)
_NAMES_SIDES = re.compile(
    r"(?<![被审诉（系、])(?:原告|上诉人|再审申请人|申请人)(?:（[^（）]*+）)?：?"
    r"(?:(?!原告|法定|委托)[^，：（]|（[^（）]*+）){2,80}?[与诉因]"
)
_AFTER_EARLIER_RULING = re.compile(
    r"(?<![^\n。])(?:本院(?:经审[查理]|再审)?认为|(?:一审|原审)?宣判后|[^。\n]{0,40}(?:上诉称|上诉请求：|申请再审称))"
)
_FINAL = re.compile("本(?:判决|裁定)[为系是]终审")
_GIVES_REASONS = re.compile("本院(?:经审[理查])?认为|依[照据].{0,8}《|本院予以确认")
# A pleading, an indictment or an arbitrator's award has parties and set phrases too, but no court speaks in it.
_NOT_BY_A_COURT = re.compile(
    "(?m)^[^，。：]{0,30}(?:[诉辩]状|(?:起诉|抗诉|申请|申诉|意见|裁决)书|[理护]词)$|^此致(?:\\n|[^，。]{2,20}法院)"
)
_REVIEW = re.compile("原审|一审|原判|复核")


@dataclass
class Layout:
    """Places in a `NormalizedText`."""

    turns: list[Turn] = field(default_factory=list)
    court: range | None = None
    type: range | None = None
    case_number: range | None = None
    instance: tuple[Instance, range] | None = None
    date: re.Match[str] | None = None
    parties: list[Entry] = field(default_factory=list)
    settled: bool = False  # the ruling is the parties' agreement
    published: bool = False  # an editor's report of a case
    title: range | None = None  # of such a report

    def sections(self, doc: NormalizedText) -> list[tuple[SectionName, range]]:
        """They cover the doc. None is empty, and no two neighbours have one name."""
        starts: list[Turn] = []
        for turn, following in pairwise([*self.turns, Turn(len(doc.text), "other")]):
            if doc.trimmed(range(turn.start, following.start)) and not (starts and starts[-1].name == turn.name):
                starts.append(Turn(doc.trimmed(range(turn.start, following.start)).start if starts else 0, turn.name))
        ends = [*(turn.start for turn in starts[1:]), len(doc.text)]
        return [(turn.name, range(turn.start, end)) for turn, end in zip(starts, ends, strict=False)]


def _body_start(doc: NormalizedText, place: range) -> tuple[int, bool]:
    """The first sentence after the parties, and whether it tells how the case came to court."""
    for sentence in doc.sentences_in(place):
        words = doc.words(sentence)
        if (
            _CUSTODY.search(words)
            and not _SURELY_PROCEDURE.search(words)
            and not words.startswith(("本院认为", "经审", "原判"))
        ):
            continue
        if brought := _PROCEDURE.search(words):
            # With no full stop after the last party, the list runs on into this sentence.
            sides = _NAMES_SIDES.search(words, max(brought.start() - 2 * OPENING, 1), brought.start())
            clause = words.rfind("，", 0, brought.start()) + 1
            return sentence.start + ((sides.start() if sides else clause) if _INTRODUCES.match(words) else 0), True
        if _INTRODUCES.match(words) and not re.search("[诉辩]称", words[:OPENING]):
            continue
        if (cue := trigger_of(words)) and not re.match("[^，]{0,12}(?:辩护人|代理人|负责人)[^，]{0,12}，", words):
            return sentence.start, cue == "hearing"
    return place.stop, False


def _instance(doc: NormalizedText, layout: Layout) -> tuple[Instance, range] | None:
    if layout.case_number and (instance := instance_of(doc.words(layout.case_number))):
        return instance, layout.case_number
    told = [(instance, party.role) for party in layout.parties if (instance := instance_by_role(doc.words(party.role)))]
    return min(told, key=lambda each: ("再审", "二审", "一审").index(each[0]), default=None)


def _stage(doc: NormalizedText, layout: Layout, body: range) -> Instance | None:
    """The instance to read the body by, where the document names none: is there a lower court to tell apart?"""
    if layout.instance:
        return layout.instance[0]
    if doc.unquoted.find("申请再审称", body.start, body.stop) >= 0:
        return "再审"
    return "二审" if _REVIEW.search(doc.unquoted, 0, body.stop) else None


def _is_earlier(doc: NormalizedText, rest: range) -> bool:
    """Whether the decision that `rest` starts with is a lower court's: it is named so, or the case goes on after it."""
    sentence = doc.unquoted[doc.sentence_at(rest.start - 1).start : rest.start]
    if re.search("(?:^|，)(?:据此|故|遂)?(?:一审|原审)(?:法院)?(?:据此|依法|遂)?(?:判决|裁定)(?:如下)?：$", sentence):
        return True
    final = _FINAL.search(doc.unquoted, rest.start, rest.stop)
    return bool(_AFTER_EARLIER_RULING.search(doc.unquoted, rest.start, final.start() if final else rest.stop))


def _middle(doc: NormalizedText, layout: Layout, first: Turn, opener: Opener | None, end: int) -> list[Turn]:
    """The sections between the parties and the signature, which starts at `end` if there is one."""
    body = range(first.start, opener.end if opener else end)
    middle = [first, *turns(doc, body, _stage(doc, layout, body), "procedure")]
    if not opener:
        return middle
    if not (end < len(doc.text) or opener.agreed or _FINAL.search(doc.unquoted, opener.end)):
        # The text breaks off, maybe in words that were copied from the lower court.
        names = [turn.name for turn in middle]
        if "claims" not in names and names[-2:] == ["lower_court", "reasoning"]:
            middle.pop()
        if middle[-1].name == "lower_court":
            return middle
    basis = Turn(
        max(doc.sentence_at(opener.end - 1).start, middle[-1].start), "procedure" if opener.agreed else "reasoning"
    )
    return [*middle, basis, *closing(doc, range(opener.end, end))]


def layout_of(doc: NormalizedText) -> Layout:
    """With no turns, if nothing but a stray phrase suggests a judgment."""
    heading = heading_of(doc)
    if not heading.type and _NOT_BY_A_COURT.search(
        f"{doc.unquoted[: heading.end][:LONGEST_TITLE]}\n{doc.unquoted[-80:]}"
    ):
        return Layout()
    layout = Layout([], heading.court, heading.type, heading.case_number)
    signature = signature_of(doc, heading.end)
    end = signature.start if signature else len(doc.text)
    opener = last_opener(doc, range(heading.end, end), "调解" in doc.words(heading.type or range(0)))
    if opener and _is_earlier(doc, range(opener.end, end)):
        opener = None
    start, procedure = _body_start(doc, range(heading.end, opener.end if opener else end))
    if opener:
        start = min(start, max(doc.sentence_at(opener.end - 1).start, heading.end))
    layout.parties = list(entries(doc, range(heading.end, start)))
    layout.instance = _instance(doc, layout)

    middle = _middle(doc, layout, Turn(start, "procedure" if procedure else "other"), opener, end)
    layout.settled = bool(opener and opener.agreed)

    headed = heading.court and (heading.type or heading.case_number)
    signs = {turn.name for turn in middle} - {"other", "costs", "appeal_notice"}
    reasoned = "ruling" in signs and _GIVES_REASONS.search(doc.unquoted)
    if not (headed or reasoned or (layout.parties and signs) or len(signs) > 2):
        return Layout()
    titled = headed or heading.end <= LONGEST_TITLE
    layout.turns = [Turn(0, "heading" if titled else "other")]
    layout.turns += [Turn(heading.end, "parties" if layout.parties else "other"), *middle]
    if signature:
        layout.date = signature.date
        layout.turns += [Turn(signature.start, "signature"), Turn(signature.end, "appendix")]
    return layout
