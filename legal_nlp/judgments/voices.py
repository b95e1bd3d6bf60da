"""Whose words the body of a judgment gives. A cue means different things at different points, and on appeal."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from legal_nlp.judgments.cues import OPENING, Cue, cue_of
from legal_nlp.judgments.page import Page
from legal_nlp.judgments.records import Instance, SectionName

_PLEADINGS = ("claims", "defence")
_FINDS_FACTS = re.compile("(?!根据|结合|从|关于)[^。]*?(?:(?:审理|本院|审)查明(?!的)|事实如下|[如以]下事实)")
_ABOUT_EVIDENCE = re.compile("(?![^。]*(?:构成|焦点))[^。]{0,80}(?:证据|证言|真实性|关联性|证明力|采信)")
_RULED = re.compile("(?:规定，?|[一原]审(?:法院)?|据此，?)(?:判决|裁定)(?:如下)?：")
_BRINGS_CASE = re.compile("一案|提起公诉|提起(?:刑事)?附带")
_HAS_CONTENT = re.compile("称|请求|理由|认为|意见|为由|提出[^上抗]|查明|指控[：，]|判决[：如]")
# A party's grounds often begin by naming what the lower court did, and go on to call it wrong.
_DISPUTES = re.compile("错误|不清|不当|不足|有误|违[法反]|不符|正确|清楚|无异议|属实|依据。|不公|过[重轻高低]|矛盾")
_ANNOUNCES = re.compile("[^，：]{0,60}(?:查明|认定|认为|事实|如下|请求|称|判决|指控)[：，]")


class Turn(NamedTuple):
    start: int
    name: SectionName


class Cued(NamedTuple):
    start: int
    cue: Cue
    words: str
    opens_paragraph: bool


def _reasoning_start(cued: list[Cued], earlier_rulings: list[int]) -> int | None:
    """本院认为 is also said of single exhibits, before the facts are found, and in words copied from a lower court."""
    opinions = [each for each in cued if each.cue == "reasoning"]
    if not opinions:
        return None
    found = (each.start for each in cued if each.cue == "facts" and _FINDS_FACTS.match(each.words))
    facts = next((start for start in found if start < opinions[-1].start), -1)
    heard = max((each.start for each in cued if each.cue in ("appeal", "retrial") and each < opinions[-1]), default=0)
    below = max((start for start in earlier_rulings if start < heard), default=-1)
    later = [each for each in opinions if each.start > max(facts, below)]
    plain = [each for each in later if each.opens_paragraph and not re.match(".+，本院认为", each.words)]
    if not plain or "焦点" in later[0].words:
        plain = later
    return next((each for each in plain if not _ABOUT_EVIDENCE.match(each.words)), plain[0]).start


def _at_first_instance(state: SectionName, sentence: Cued) -> SectionName:
    _, cue, words, opens_paragraph = sentence
    if cue == "lower_court":  # a report of a case says 法院 for 本院
        return "facts" if re.match("[^，]{0,4}法院[^，]{0,4}查明", words) else state
    if cue == "reply":
        return "reasoning" if state == "facts" or re.search("经查|本院", words) else state
    if cue in ("facts", "reasoning"):
        pleaded = re.search("未|没有|不|请求", words.partition("查明")[0][-12:])
        return state if state in _PLEADINGS and pleaded and "查明" in words else "facts"
    if cue == "evidence":
        return "facts" if state in _PLEADINGS or (state == "procedure" and opens_paragraph) else state
    if cue not in ("claims", "defence") or state == "reasoning":
        return state
    if state == "procedure":
        return state if _BRINGS_CASE.search(words) and not _HAS_CONTENT.search(words) else cue
    if cue == "claims":
        return cue if _ANNOUNCES.match(words) and not re.search("[对于]|^原告诉称的", words[:3]) else state
    return state if state == "facts" and not re.search("辩称|辩护", words[:60]) else cue


def _on_review(state: SectionName, sentence: Cued, instance: Instance, protested: bool) -> SectionName:
    """A case is `protested` if the prosecution brought it up, so that the accused is the one who answers."""
    _, cue, words, _ = sentence
    if cue == "hearing":
        return "procedure" if state == "lower_court" and "本院" in words else state
    if cue == "reply" and state == "lower_court":
        return state
    if (
        state == "procedure"
        and not _HAS_CONTENT.search(words)
        and not re.match("[原一]审(?![原被]告|自诉|附带|第三)|原判|经", words)
    ):
        return state
    if cue == "retrial" or (cue == "appeal" and (instance == "二审" or "抗诉" in words)):
        if re.match("[^，：]{0,8}被(?:上诉|申请)人|[^，：]*(?:答辩|针对)", words):
            return state if state == "reasoning" else "defence"
        if state == "lower_court":  # its findings may tell of an appeal in another case
            return "claims" if re.search("称|理由|为由|请求|本院|宣判|提出[^上]|认为|^[上抗]诉", words) else state
        announced = re.search("[上抗申]诉称|再审称|：", words) and state != "reasoning"
        return "claims" if announced or state in ("procedure", "claims") else state
    if cue in ("lower_court", "appeal") or (instance == "再审" and re.match("(?:本院)?二审", words)):
        argued = _DISPUTES.search(words[:60]) and not re.match("[^，]*(?:查明|认为|判决)[：，]", words)
        quoted = state in (*_PLEADINGS, "facts", "reasoning") and (argued or not _ANNOUNCES.match(words))
        return state if quoted else "lower_court"
    if state == "lower_court":
        own = re.search("本院|二审" if instance == "二审" else "本院|再审", words[:40]) or words.startswith(
            "经审理查明"
        )
        if cue == "defence" and instance == "二审" and re.match("被上诉人[^，]*(?:答辩|辩称)", words):
            return state if re.search("[原一]审", words[:30]) else cue
        return "facts" if own and cue in ("facts", "evidence") else state
    if cue == "prosecutor":
        return ("claims" if protested else "defence") if state in _PLEADINGS else state
    if state == "claims" and cue == "defence" and "辩护" in words[:40] and not protested:
        return state  # the appellant's own counsel
    if state == "procedure" and cue in _PLEADINGS and re.search("原告|被告|公诉机关|指控", words[:60]):
        return "lower_court"
    return _at_first_instance(state, sentence)


def turns(page: Page, body: range, instance: Instance | None, state: SectionName) -> Iterator[Turn]:
    """Each change of section in the text between the parties and the ruling."""
    cued = [
        Cued(sentence.start, cue, page.words(sentence)[:OPENING], page.opens_paragraph(sentence.start))
        for sentence in page.sentences_in(body)
        if (cue := cue_of(page.words(sentence)))
    ]
    if instance == "再审":  # the same court may have heard the appeal
        cued = [each._replace(cue="lower_court") if each.words.startswith("本院二审") else each for each in cued]
    reasoning = _reasoning_start(cued, [each.start() for each in _RULED.finditer(page.own, body.start, body.stop)])
    protested = "抗诉机关" in page.own[: body.stop]
    for sentence in cued:
        if sentence.start == reasoning:
            yield Turn(sentence.start, "reasoning")
            return
        if instance == "二审" or instance == "再审":
            following = _on_review(state, sentence, instance, protested)
        else:
            following = _at_first_instance(state, sentence)
        if following != state:
            yield Turn(sentence.start, state := following)
        elif state == "procedure" and re.search("审[理查]终结。$", sentence.words):
            yield Turn(sentence.start + len(sentence.words), "other")  # unless the next sentence says whose it is
